"""Holds Weft's predictions to released NCCL libraries. tests/release/real-nccl.sh starts it."""
import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from exports import PROFILES, demo, export_demo, save
from invented import invent_environment, invent_node
from library import Nccl, NoAnswer
from macvlan import MACVLAN, pod_on, start_pod
from weft_paths import DATA, ROOT, weft_json

ORACLE = DATA / "oracle"
# With each release that has a file of vectors to itself, these span the ways in which NCCL chooses.
OLDER_RELEASES = ["2.22.3", "2.26.2", "2.29.3", "2.30.7"]
VECTORS_PER_NODE = 5


def releases():
    added = {json.loads(line)["nccl"] for file in ORACLE.glob("vectors-*.jsonl") for line in file.open()}
    return OLDER_RELEASES + sorted(added - {*OLDER_RELEASES})


def snapshot_of(node):
    return {"format": "weft-snapshot", "version": 1, "nodes": [node]}


def predicted(snapshot, version, *options):
    """Weft's choices on each node, as a vector has them."""
    with tempfile.TemporaryDirectory() as folder:
        nodes = weft_json("predict", save(folder, snapshot), "--nccl", version, *options, status=None)["nodes"]
    return {node["name"]: {"bootstrap": node.get("bootstrap", "unknown"), "network": node.get("network", "unknown"),
                           "ports": sorted(node.get("ports", []), key=lambda port: (port["device"], port["port"]))}
            for node in nodes}


def predicted_under(env, node, version):
    options = [f"--set={name}={value}" for name, value in env.items()]
    return predicted(snapshot_of(node), version, *options)[node["name"]]


def agrees(what, chosen, prediction):
    if chosen != prediction:
        print(f"DIFFERS {what}\n  NCCL {json.dumps(chosen)}\n  Weft {json.dumps(prediction)}")
    return chosen == prediction


def tell(nccl, what, results):
    print(f"NCCL {nccl.version}: {sum(results)} of {len(results)} {what} agree", flush=True)
    return bool(results) and all(results)


def environment_after(script, node):
    done = subprocess.run(["bash", "-c", script + "exec env -0"], capture_output=True, text=True, check=True,
                          env={"PATH": "/usr/bin:/bin", "SLURMD_NODENAME": node})
    return dict(entry.split("=", 1) for entry in done.stdout.split("\0")[:-1])


def check_exports(nccl):
    """Each profile's export, run by a shell on each node of its demo. No plugin is here, so none is asked for."""
    results = []
    for profile in PROFILES:
        script, snapshot = export_demo(profile, "env", "--nccl", nccl.version), demo(profile)
        script = re.sub(r"^export NCCL_NET=(?!IB$|Socket$).*", "", script, flags=re.MULTILINE)
        script += "export NCCL_NET_PLUGIN=none\n"
        with tempfile.NamedTemporaryFile("w", suffix=".sh") as job:
            print(script, file=job, flush=True)
            prediction = predicted(snapshot, nccl.version, "--job", job.name)
        for node in snapshot["nodes"]:
            chosen = nccl.choices(node, environment_after(script, node["name"]))
            results.append(agrees(f"{profile} on {node['name']}", chosen, prediction[node["name"]]))
    return tell(nccl, "nodes under their profile's export", results)


def check_macvlan(nccl):
    """The exported Pod connects with its own GIDs, among hidden ones. With nothing set, it does as predicted."""
    pod = pod_on(demo("roce")["nodes"][0], others=1)
    with tempfile.TemporaryDirectory() as folder:
        _, [env] = start_pod(Path(folder), pod, export_demo("roce", "pod", *MACVLAN, "--nccl", nccl.version))
    own = [{"device": hca["name"], "port": 1, "gid_index": hca["ports"][0]["gids"][-1]["index"]}
           for hca in pod["hcas"] if hca["name"] in env["NCCL_IB_HCA"]]
    return tell(nccl, "macvlan Pods", [
        agrees("the exported Pod", nccl.choices(pod, env)["ports"], own),
        agrees("a Pod with no settings", nccl.choices(pod, {}), predicted_under({}, pod, nccl.version))])


def answered(nccl, node, env):
    """None where NCCL crashes, or does not answer the same twice."""
    try:
        first = nccl.choices(node, env)
        return first if first == nccl.choices(node, env) else None
    except NoAnswer as error:
        print(f"no answer: {error}: {json.dumps(env)}")
        return None


def check_invented(nccl, seed, count):
    """In every third node, slots are hidden."""
    results = []
    for number in range(seed, seed + count):
        dice = random.Random(number)
        node = invent_node(dice, hides=number % 3 == 0)
        env = invent_environment(dice, node)
        if chosen := answered(nccl, node, env):
            results.append(agrees(f"seed {number} {json.dumps(env)}", chosen, predicted_under(env, node, nccl.version)))
    return tell(nccl, "invented nodes and settings", results)


def write_vectors(nccl):
    dice, vectors, results = random.Random(nccl.version), [], []
    for file in sorted((ORACLE / "nodes").glob("*.json")):
        node = json.loads(file.read_text())
        for env in [{}] + [invent_environment(dice, node) for _ in range(VECTORS_PER_NODE - 1)]:
            if chosen := answered(nccl, node, env):
                vectors.append({"id": f"{nccl.version}-{len(vectors) + 1}", "nccl": nccl.version, "node": file.stem,
                                "env": env, "expect": chosen})
                results.append(agrees(f"{vectors[-1]['id']} on {file.stem} {json.dumps(env)}", chosen,
                                      predicted_under(env, node, nccl.version)))
    path = ORACLE / f"vectors-{nccl.version}.jsonl"
    path.write_text("".join(json.dumps(vector, separators=(",", ":")) + "\n" for vector in vectors))
    print(f"Wrote {path.relative_to(ROOT)}")
    return tell(nccl, "new vectors", results)


def list_variables(nccl):
    rows = [line.split("\t") for line in (ROOT / "resources/catalog/variables.tsv").read_text().splitlines()]
    listed = {name: last for name, library, _, _, _, _, last, *_ in rows if "NCCL" in library.split(",")}
    read = nccl.variables()
    new, gone = sorted(read - {*listed}), sorted(name for name, last in listed.items() if not last and name not in read)
    print("Variables that the catalog lacks:", " ".join(new) or "none")
    print("Listed as still read, and not in this library:", " ".join(gone) or "none")
    return not new


def main():
    parser = argparse.ArgumentParser(prog="real-nccl.sh", description=__doc__)
    parser.add_argument("--add", metavar="VERSION", help="make a new release's vectors, and list its new variables")
    parser.add_argument("--only", metavar="VERSION", help="check this release alone")
    parser.add_argument("--seed", type=int, default=0, help="of the first invented node")
    parser.add_argument("--count", type=int, default=60, help="of invented nodes, for each release")
    options = parser.parse_args()
    if options.add:
        nccl = Nccl(options.add)
        return all([write_vectors(nccl), list_variables(nccl)])
    results = []
    for nccl in map(Nccl, [options.only] if options.only else releases()):
        results += [check_exports(nccl), check_macvlan(nccl), check_invented(nccl, options.seed, options.count)]
    return all(results)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
