"""`weft predict` with a supposed variable, version or dead port."""
import json

import pytest
from exports import demo
from weft_paths import weft, weft_json

DGX = ["predict", "demo:dgx-roce", "--profile", "dgx-roce"]


def changes(*arguments, **options):
    return {change["what"]: change for change in weft_json(*arguments, "--changes", **options)["changes"]}


def test_a_dead_port_moves_its_gpu_on_those_nodes_only():
    shown = weft_json(*DGX, "--port-down", "dgx[01-02]:mlx5_4")
    assert [len(node["ports"]) for node in shown["nodes"]] == [7, 7, 8, 8]
    port, gpu = shown["changes"]
    assert (port["nodes"], port["what"], port["old"], port["new"]) == (["dgx01", "dgx02"], "mlx5_4", "GID 3", "down")
    assert (gpu["what"], gpu["old"]) == ("GPU 2", "mlx5_4 (PIX, GDR)") and "PXN" in gpu["new"]


def test_it_predicts_as_for_a_snapshot_in_which_the_port_is_down(tmp_path):
    snapshot = demo("dgx-roce")
    path = tmp_path / "c.json"
    path.write_text(json.dumps(snapshot))
    supposed = weft_json("predict", path, "--port-down", "dgx02:mlx5_0:1")
    assert path.read_text() == json.dumps(snapshot)
    snapshot["nodes"][1]["hcas"][0]["ports"][0]["state"] = "DOWN"
    assert supposed["nodes"] == weft_json("predict", "-", input=json.dumps(snapshot))["nodes"]


def test_an_older_nccl_takes_a_gid_that_does_not_route():
    change = changes("predict", "demo:dgx-roce", "--nccl", "2.18")["mlx5_0"]
    assert (change["old"], change["new"]) == ("GID 3", "GID 0 (not routable)")


def test_an_empty_gid_slot_is_named():
    assert changes(*DGX, "--set", "NCCL_IB_GID_INDEX=9", status=1)["mlx5_0"]["new"] == "GID 9 (empty slot)"


@pytest.mark.parametrize("options", [[], ["--json"], ["--between", "dgx[01-02]"]])
@pytest.mark.parametrize("setting", ["NCCL_IB_GID_INDEX=9", "NCCL_IB_GID_INDEX=999", "NCCL_SOCKET_IFNAME=none0"])
def test_a_predicted_failure_is_the_exit_status_too(setting, options):
    assert weft(*DGX, "--set", setting, *options, status=1).stdout


def test_without_its_list_nccl_also_takes_the_storage_nics():
    assert changes(*DGX, "--unset", "NCCL_IB_HCA")["mlx5_1"]["new"] == "GID 3 (no rail)"


def test_the_fall_to_tcp_is_the_headline():
    text = weft("predict", "demo:dgx-roce", "--set", "NCCL_IB_DISABLE=1", "--changes").stdout
    assert "4 of 4 nodes" in text.splitlines()[0] and "network: TCP instead of RDMA" in text.splitlines()[0]


def test_a_predicted_failure_exits_1():
    assert changes(*DGX, "--set", "NCCL_SOCKET_IFNAME=none", status=1)["bootstrap"]["new"] == "fails"


def test_a_server_without_rails_shows_its_gpu_pairs():
    assert list(changes("predict", "demo:pcie", "--set", "NCCL_P2P_DISABLE=1")) == ["GPU to GPU"]


def test_a_slingshot_port_takes_the_bootstrap_with_it():
    found = changes("predict", "demo:lumi-slingshot", "--profile", "lumi-slingshot", "--port-down", "all:hsn0")
    assert (found["hsn0"]["new"], found["bootstrap"]["new"]) == ("down", "hsn1")


def test_no_change_is_said():
    assert weft(*DGX, "--set", "NCCL_DEBUG=INFO", "--changes").stdout.startswith("Nothing that Weft predicts")


def test_no_change_does_not_speak_for_nodes_that_did_not_answer():
    text = json.dumps({**demo("roce"), "unreachable": [{"name": "gone", "reason": "connection refused"}]})
    assert "did not answer: gone" in weft("predict", "-", "--set", "A=1", "--changes", input=text, status=3).stdout


@pytest.mark.parametrize("arguments, complaint", [
    (["--port-down", "mlx5_0"], "NODES:DEVICE"),
    (["--port-down", "dgx09:mlx5_0"], "`dgx09`"),
    (["--port-down", "dgx01:mlx5_0:2"], "it has `mlx5_0`"),
    (["--port-down", "all:mlx9"], "`mlx9`"),
    (["--port-down", "dgx[01-:mlx5_0"], "dgx[01-"),
    (["--unset", "A=1"], "`A=1`"),
    (["--set", "NCCL_DEBUG"], "NAME=VALUE"),
    (["--changes"], "needs one of"),
])
def test_bad_input_is_named(arguments, complaint):
    assert complaint in weft(*DGX, *arguments, status=2).stderr


def test_each_clause_of_a_reason_is_given_once():
    shown = weft_json("predict", "demo:dgx-roce", "--profile", "dgx-roce", "--set", "NCCL_P2P_DISABLE=1", "--changes")
    clauses = shown["changes"][0]["reason"].split("; ")
    assert len(clauses) == len(set(clauses)) == 2
