"""`weft diff` on a demo cluster that is then changed."""
import copy
import json

import pytest
from exports import demo
from weft_paths import weft, weft_json


@pytest.fixture(scope="module")
def healthy():
    snapshot = demo("dgx-roce")
    for node in snapshot["nodes"]:
        node["hcas"][0]["ports"][0]["counters"] = {"symbol_error": 5, "link_downed": 5, "port_xmit_data": 5}
    return snapshot


@pytest.fixture
def later(healthy):
    return copy.deepcopy(healthy)


@pytest.fixture
def changes(tmp_path):
    def compare(*snapshots, status=1):
        paths = [tmp_path / f"{i}.json" for i in range(len(snapshots))]
        for path, snapshot in zip(paths, snapshots):
            path.write_text(json.dumps(snapshot))
        return [tuple(change.values()) for change in weft_json("diff", *paths, status=status)["changes"]]
    return compare


def port_of(snapshot, node=1):
    return snapshot["nodes"][node]["hcas"][0]["ports"][0]


def test_time_traffic_resets_and_the_unknown_are_no_change(healthy, later, changes):
    port_of(later)["counters"] |= {"port_xmit_data": 10**12, "link_downed": 0}
    later["nodes"][0]["seen"]["at"] = "2030-01-01T00:00:00Z"
    del later["nodes"][2]["hcas"], port_of(later)["gids"], port_of(later)["rate"]
    later["nodes"].reverse()
    assert changes(healthy, later, status=0) == []


def test_ports_rates_firmware_and_error_counters(healthy, later, changes):
    name, firmware = later["nodes"][1]["name"], later["nodes"][1]["hcas"][0]["fw"]
    port_of(later).update(state="DOWN", rate=200)
    port_of(later)["counters"]["symbol_error"] = 90
    later["nodes"][1]["hcas"][0]["fw"] = "28.99.1"
    assert changes(healthy, later) == [
        (name, "mlx5_0 firmware", firmware, "28.99.1"), (name, "mlx5_0 rate", "400 Gb/s", "200 Gb/s"),
        (name, "mlx5_0 state", "ACTIVE", "DOWN"), (name, "mlx5_0 symbol_error", "5", "90")]


def test_a_gid_that_moved_is_one_change(healthy, later, changes):
    port_of(later)["gids"][3]["index"] = 5
    [(_, what, old, new)] = changes(healthy, later)
    assert what.startswith("mlx5_0 GID index of 10.") and (old, new) == ("3", "5")
    assert changes(later) == [(later["nodes"][1]["name"], "mlx5_0 GID index for RoCE v2 over IPv4", "3", "5")]


def test_a_lost_card_shifts_the_names_after_it(healthy, later, changes):
    cards = later["nodes"][0]["hcas"]
    lost = cards.pop(-2)
    old_name, cards[-1]["name"] = cards[-1]["name"], lost["name"]
    assert [change[1:] for change in changes(healthy, later)] == sorted([
        (f"name of the RDMA device at {lost['pci']}", lost["name"], None),
        (f"name of the RDMA device at {cards[-1]['pci']}", old_name, lost["name"])])


def test_nodes_that_came_went_or_did_not_answer(healthy, later, changes):
    gone, silent = later["nodes"].pop()["name"], later["nodes"].pop()["name"]
    later["unreachable"] = [{"name": silent, "reason": "connection refused"}]
    assert changes(healthy, later) == [(silent, "node", "answered", "unreachable: connection refused"),
                                       (gone, "node", "answered", None)]
    assert [change[0] for change in changes(later, healthy)] == [silent, gone]
    assert changes(later, later, status=3) == []


def test_a_pod_is_paired_with_its_host(healthy, later, changes):
    later["nodes"][0] |= {"name": "pod-x", "hostname": "pod-x", "scheduler_name": healthy["nodes"][0]["name"],
                          "memlock_kib": 64}
    assert changes(healthy, later) == [("pod-x", "memlock limit", "unlimited", "64 KiB")]


def test_peers_show_only_the_odd_node(healthy, later, changes):
    assert changes(healthy, status=0) == []
    port_of(later)["rate"] = 100
    later["nodes"][2]["modules"].remove("nvidia_peermem")
    assert changes(later) == [(later["nodes"][1]["name"], "mlx5_0 rate", "400 Gb/s", "100 Gb/s"),
                              (later["nodes"][2]["name"], "module nvidia_peermem", "loaded", None)]


def test_nodes_with_the_same_change_share_a_row(healthy, later, tmp_path):
    for node in later["nodes"]:
        node["hcas"][0]["fw"] = "new\x1b[2J"
    (tmp_path / "old.json").write_text(json.dumps(healthy))
    _, row = weft("diff", tmp_path / "old.json", "-", input=json.dumps(later), status=1).stdout.splitlines()
    assert "[" in row.split()[0] and "\x1b" not in row
    assert "has no node" in weft("diff", tmp_path / "old.json", "--node", "x", status=2).stderr
