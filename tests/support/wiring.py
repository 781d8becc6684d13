"""What Weft finds in a fabric."""
import json

from ibfabric import RAILS, Fabric
from weft_paths import weft, weft_json


def imported(folder, *texts):
    """The path of a snapshot made of these pastes."""
    for number, text in enumerate(texts):
        (folder / f"paste{number}.txt").write_text(text if isinstance(text, str) else json.dumps(text))
    (folder / "c.json").unlink(missing_ok=True)
    weft("import", *(folder / f"paste{number}.txt" for number in range(len(texts))), "-o", folder / "c.json")
    return folder / "c.json"


def verdict(cluster):
    return weft_json("check", "--cluster", cluster, status=None)


def alarms(cluster):
    return [finding for finding in verdict(cluster)["findings"] if finding["severity"] != "note"]


def causes(cluster):
    return sorted((finding["rule"], finding["nodes"]) for finding in alarms(cluster))


def grouped(guid):
    return ":".join(f"{guid:016x}"[start:start + 4] for start in range(0, 16, 4))


def bare_nodes(count):
    """The first nodes of the demo, without its switches, and with the GUIDs of a simulated fabric."""
    cluster = json.loads(weft("demo", "superpod").stdout)
    nodes = cluster["nodes"][:count]
    fabric = Fabric([node["name"] for node in nodes], [], [])
    for node in nodes:
        for hca in (hca for hca in node["hcas"] if hca["name"] in RAILS):
            guid, port = fabric.guid(node["name"], hca["name"]), hca["ports"][0]
            hca["guid"], port["gids"][0]["gid"] = grouped(guid), "fe80::" + grouped(guid + 1)
            del port["peer"]
    return {"format": cluster["format"], "version": 1, "nodes": nodes}
