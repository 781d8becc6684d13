"""`weft show` and `weft role`."""
import json
from xml.etree import ElementTree

import pytest
from exports import demo
from weft_paths import weft, weft_json


@pytest.fixture
def snapshot():
    return demo("dgx-roce")


def test_the_matrix_names_each_odd_port_beside_its_rail():
    text = weft("show", "demo:dgx-faults").stdout
    assert "5 of 128 ports" in text and "synthetic" in text
    assert "dgx06 mlx5_9: 200 Gb/s (rail: 400 Gb/s)" in text
    assert "dgx03 mlx5_4: down (rail: active)" in text
    assert "2 other nodes have a fault" in text and "! dgx13: PCIe ACS" in text


def test_json_folds_alike_nodes():
    shown = weft_json("show", "demo:dgx-faults")
    assert [len(row["nodes"]) for row in shown["rows"]] == [1, 1, 1, 1, 1, 1, 1, 9]
    assert {row["nodes"][0]: row["standing"] for row in shown["rows"][-4:]} == {
        "dgx13": "odd", "dgx15": "odd", "dgx10": "odd", "dgx01": "usual"}
    assert shown["rows"][0]["cells"][shown["rails"].index("mlx5_4")]["state"] == {"text": "down", "standing": "broken"}


def test_a_node_has_its_gid_marked():
    text = weft("show", "demo:dgx-faults", "--node", "dgx10").stdout
    table = text.split("GIDs of mlx5_5\n")[1].split("\n\n")[0]
    assert [line.split()[1] for line in table.splitlines() if line.startswith("*")] == ["5"]


def test_rails_that_a_plugin_drives_are_not_called_skipped():
    text = weft("show", "demo:aws-efa", "--node", "p5-01").stdout
    assert text.count("left to the plugin") == 32 and "skipped" not in text


def test_an_export_names_the_nodes_that_it_keeps_and_that_are_not_good(snapshot):
    def header():
        return weft("export", "slurm", "--cluster", "-", input=json.dumps(snapshot)).stdout.replace("\n#  ", "")

    assert "# - Kept" not in header()
    snapshot["nodes"][3]["hcas"][0]["ports"][0]["rate"] = 200
    del snapshot["nodes"][0]["pci"]
    assert "# - Kept despite a fault: dgx04 (degraded: `mlx5_0` is at 200 Gb/s" in header()
    assert "# - Kept, though checked only in part: dgx01 " in header()


def test_a_fault_beside_the_rails_leads_the_summary(snapshot):
    snapshot["nodes"][1]["gpus"][0]["known_to_driver"] = False
    shown = weft_json("show", "-", input=json.dumps(snapshot))
    assert shown["summary"].startswith("1 node has a fault; all ")
    assert (shown["rows"][0]["nodes"], shown["rows"][0]["standing"]) == (["dgx02"], "broken")


def test_nodes_that_did_not_answer_exit_3(snapshot):
    text = json.dumps({**snapshot, "unreachable": [{"name": "gone", "reason": "connection refused"}]})
    assert "gone did not answer: connection refused" in weft("show", "-", input=text, status=3).stdout
    assert "connection refused" in weft("show", "-", "--node", "gone", input=text, status=3).stderr
    assert "no node is called" in weft("show", "-", "--node", "other", input=text, status=2).stderr


def test_a_node_of_which_nothing_is_known_is_not_called_healthy():
    text = json.dumps({"format": "weft-snapshot", "version": 1, "nodes": [{"name": "n"}]})
    assert "unknown" in weft_json("show", "-", input=text)["summary"]
    assert "is unknown" in weft("show", "-", "--node", "n", input=text).stdout


def test_odd_names_stay_text(snapshot, tmp_path):
    snapshot["nodes"][0]["hcas"][0]["name"] = "<b>&\"\x1b[31m"
    done = weft("show", "-", "--node", snapshot["nodes"][0]["name"], "--svg", tmp_path / "n.svg",
                input=json.dumps(snapshot))
    assert "\x1b" not in done.stdout
    words = [element.text for element in ElementTree.parse(tmp_path / "n.svg").iter()]
    assert "<b>&\"\\x1b[31m" in words and "GPU 7" in words


def test_a_role_is_saved_and_can_be_taken_back(tmp_path):
    path = tmp_path / "c.json"
    rails = weft_json("show", "demo:dgx-roce")["rails"]
    weft("role", "demo:dgx-roce", "mlx5_0=storage", "-o", path)
    assert weft_json("show", path)["rails"] == rails[1:]
    weft("role", path, "mlx5_0=auto")
    assert weft_json("show", path)["rails"] == rails


@pytest.mark.parametrize("arguments, complaint", [
    (["mlx5_0=fast"], "with a role of compute"),
    (["mlx5_0=storage", "mlx9=storage"], "no RDMA device is called `mlx9`"),
    (["mlx5_0=storage", "--nodelist", "nowhere"], "`nowhere`"),
    (["mlx5_0=storage", "--nodelist", ","], "names no node"),
])
def test_a_bad_role_leaves_the_file_alone(snapshot, tmp_path, arguments, complaint):
    path = tmp_path / "c.json"
    path.write_text(json.dumps(snapshot))
    assert complaint in weft("role", path, *arguments, status=2).stderr
    assert path.read_text() == json.dumps(snapshot)


def test_the_matrix_is_grouped_by_rack():
    racks = weft_json("show", "demo:dgx-faults")["racks"]
    assert len(racks) > 1 and sorted(node for rack in racks for node in rack["nodes"]) == [
        f"dgx{i:02}" for i in range(1, 17)]
    text = weft("show", "demo:dgx-faults").stdout
    home = next(rack for rack in racks if "dgx12" in rack["nodes"])
    section = text.split(f"{home['name']} ({len(home['nodes'])} nodes)")[1].split(" nodes)")[0]
    assert "!no address" in section and "!down" not in section
    assert "Nothing in the snapshot divides" in weft("show", "demo:pcie", "--by-rack").stdout
