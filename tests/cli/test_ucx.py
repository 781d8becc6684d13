"""UCX on the command line: predicted, supposed, exported and reported."""
import json
import re

import pytest
from exports import PROFILES, demo, save
from weft_paths import DATA, weft, weft_json

VERBS_PROFILES = [name for name in PROFILES if name not in ("aws-efa", "lumi-slingshot", "pcie", "tcp")]


def pair(folder, name):
    nodes = [json.loads((DATA / "oracle/ucx" / side / f"{name}.json").read_text()) for side in ("nodes", "twins")]
    return save(folder, {"format": "weft-snapshot", "version": 1, "nodes": nodes})


def exported(folder, cluster, *options):
    job = folder / "job.sh"
    job.write_text(weft("export", "env", "--cluster", cluster, *options).stdout)
    return job


def networks(cluster, job, release):
    nodes = weft_json("predict", cluster, "--job", job, "--ucx", release, status=None)["nodes"]
    return {node["ucx"].get("network") for node in nodes}


def test_predict_shows_ucx_only_where_the_job_may_use_it():
    assert "ucx" not in weft_json("predict", "demo:roce")["nodes"][0]
    said = weft_json("predict", "demo:roce", "--ucx", "1.18.1", "--set", "UCX_NET_DEVICES=mlx5_1:1")["nodes"][0]["ucx"]
    assert {key: said[key] for key in ("starts", "network", "devices", "transports", "ports")} == {
        "starts": True, "network": "rdma", "devices": ["mlx5_1:1"], "transports": ["dc", "rc", "ud"],
        "ports": [{"device": "mlx5_1", "port": 1, "gid_index": 3}]}
    text = weft("predict", "demo:roce", "--set", "UCX_TLS=roce", status=1).stdout
    assert "does not start" in text and "assumed: the job uses UCX" in text


def test_what_if_tells_a_change_of_ucx_and_no_more():
    [change] = weft_json("predict", "demo:roce", "--set", "UCX_IB_GID_INDEX=7", "--changes")["changes"]
    assert (change["what"], change["new"]) == ("UCX", "TCP") and change["old"].startswith("RDMA")
    changes = weft_json("predict", "demo:infiniband", "--port-down", "all:mlx5_0", "--changes")["changes"]
    assert changes and "UCX" not in [change["what"] for change in changes]


@pytest.mark.parametrize("profile", VERBS_PROFILES)
def test_each_profile_puts_ucx_where_it_was_asked_to(tmp_path, profile):
    for answer, network in (("tcp", "tcp"), ("gpu", "rdma")):
        job = exported(tmp_path, f"demo:{profile}", "--profile", profile, "--answer", f"ucx={answer}")
        assert networks(f"demo:{profile}", job, "1.19") == {network}


@pytest.mark.parametrize("nodes, release, needed", [
    ("roce-routed-v6", "1.16", ["UCX_IB_GID_INDEX=3"]), ("roce-routed-v6", "1.20", ["UCX_IB_ROCE_SUBNETS"]),
    ("roce-routed-v6", "1.22", []), ("roce-routed-default", "1.19", ["UCX_IB_ROCE_REACHABILITY_MODE=all"]),
    ("roce-routed-default", "1.20", [])])
def test_an_export_says_only_what_the_release_needs_and_without_one_suits_all(tmp_path, nodes, release, needed):
    cluster, options = pair(tmp_path, nodes), ("--profile", "roce", "--answer", "ucx=rdma")
    job = exported(tmp_path, cluster, *options, "--ucx", release)
    lines = re.findall(r"^export UCX_IB_(?:GID|ROCE).*", job.read_text(), re.MULTILINE)
    assert len(lines) == len(needed) and all(part in line for part, line in zip(needed, lines))
    assert networks(cluster, job, release) == {"rdma"}
    assert networks(cluster, exported(tmp_path, cluster, *options), release) == {"rdma"}


def test_an_export_takes_the_nodes_release_and_lets_ucx_use_a_bridge(tmp_path):
    snapshot = demo("infiniband")
    for node in snapshot["nodes"]:
        node["libraries"].append({"name": "ucx", "version": "1.17.0"})
        next(netdev for netdev in node["netdevs"] if netdev["default_route"])["kind"] = "bridge"
    cluster = save(tmp_path, snapshot)
    assert networks(cluster, exported(tmp_path, cluster), "1.17") == {"tcp"}
    refused = weft("export", "env", "--cluster", cluster, "--answer", "ucx=rdma", "--set", "UCX_NET_DEVICES=mlx5_0",
                   status=1)
    assert "only from UCX 1.21" in refused.stderr


@pytest.mark.parametrize("lines, expected", [
    ("""export UCX_TLS=tcp,cuda\nsrun vllm serve m --kv-transfer-config '{"kv_connector":"NixlConnector"}'""",
     ["ucx-off-rails"]),
    ("export UCX_TLS=tcp,cuda VLLM_NIXL_SIDE_CHANNEL_HOST=127.0.0.1\nsrun vllm serve m", []),
    ("export UCX_TLS=^cuda\nsrun python3 -m sglang.launch_server --disaggregation-transfer-backend nixl",
     ["ucx-tls-invalid"]),
    ("export UCX_TLS=rc,rocm\nsrun bash -c 'osu_bw -d cuda D D'", ["ucx-tls-invalid"]),
    ("export UCX_TLS=tcp\nsrun all_reduce_perf\nsrun osu_bw", ["ucx-off-rails"]),
    ("mpirun --mca pml ob1 -x UCX_TLS=tcp osu_bw", []),
    ("export UCX_IB_GID_INDEX=1\nsrun osu_bw", ["ucx-gid-unusable"]),
    ("export UCX_TLS=^gga\nsrun osu_bw", [])])
def test_the_job_shows_what_ucx_carries(tmp_path, lines, expected):
    (tmp_path / "job.sh").write_text(f"#!/bin/bash\n#SBATCH -N 4\n{lines}\n")
    said = weft_json("check", tmp_path / "job.sh", "--cluster", "demo:dgx-roce", "--ucx", "1.18", status=None)
    assert [finding["rule"] for finding in said["findings"] if finding["rule"].startswith("ucx")] == expected


def test_a_server_without_an_rdma_device_sends_its_cache_over_tcp(tmp_path):
    container = {"name": "server", "image": "server:1", "env": [{"name": "UCX_TLS", "value": "all"}],
                 "command": ["vllm", "serve", "--connector", "nixl"], "resources": {"limits": {"nvidia.com/gpu": 1}}}
    pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "prefill"}, "spec": {"containers": [container]}}
    (tmp_path / "pod.json").write_text(json.dumps(pod))
    said = weft_json("check", tmp_path / "pod.json", "--cluster", "demo:infiniband", status=1)
    effects = {finding["rule"]: finding["effect"] for finding in said["findings"]}
    assert "the cache will go over TCP" in effects["rdma-resource-missing"] and "ucx-off-rails" not in effects


def test_the_report_has_both_libraries_choices(tmp_path):
    weft("report", "demo:roce", "--ucx", "1.18", "-o", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "What the libraries choose" in page and "UCX 1.18" in page and "NET/IB" in page


def test_bad_words_are_refused(tmp_path):
    (tmp_path / "job.env").write_text("UCX_TLS=tcp\n")
    assert "gpu-memory" in weft("check", tmp_path / "job.env", "--ucx-carries", "data", status=2).stderr
    assert "not a version of UCX" in weft("predict", "demo:roce", "--ucx", "2.21", status=2).stderr
