"""NVLink between nodes, as `show`, `predict`, `report` and `log` tell of it."""
import pytest
from exports import demo, save
from made_up_logs import PROGRESS, alarms, info, job, notes, read, start, warn
from weft_paths import weft, weft_json


@pytest.fixture
def straggling(tmp_path):
    """The demo, in which a GPU of tray07 has not joined its fabric."""
    cluster = demo("nvl72")
    cluster["nodes"][6]["gpus"][2]["fabric"] = {"state": "In Progress"}
    return save(tmp_path, cluster)


def test_show_lists_the_family_and_the_domains(straggling):
    shown = weft_json("show", straggling)
    assert [family["title"] for family in shown["families"]] == ["GB200 NVL72 tray"]
    assert [(len(domain["nodes"]), domain["nodes"][0]) for domain in shown["nvlink_domains"]] == [
        (17, "tray01"), (18, "tray19")]
    assert [(group["state"], group["nodes"]) for group in shown["nvlink_outside"]] == [("not-joined", ["tray07"])]
    assert "2 NVLink domains of 17 to 18 nodes; 1 node is in no NVLink domain." in weft("show", straggling).stdout
    assert "nvlink_domains" not in weft_json("show", "demo:b300")


def test_a_node_shows_how_it_reaches_each_other(straggling):
    lines = weft("show", straggling, "--node", "tray01").stdout.split("To other nodes\n")[1].splitlines()[1:4]
    assert [line[2:].split()[:2] for line in lines] == [
        ["tray07", "network"], ["tray[02-06,08-18]", "NVLink"], ["tray[19-36]", "network"]]


def test_the_report_has_the_domains_and_redacts_their_ids():
    uuid = weft_json("show", "demo:nvl72")["nvlink_domains"][0]["cluster_uuid"]
    page = weft("report", "demo:nvl72", "-o", "-", status=None).stdout
    assert "GB200 NVL72 tray" in page and uuid in page and page.count("NVLink switch trays") == 1
    redacted = weft("report", "demo:nvl72", "--redact", "-o", "-", status=None).stdout
    assert "2 NVLink domains of 18 nodes" in redacted and uuid not in redacted and "tray19" not in redacted


@pytest.mark.parametrize("cluster, nodes, options, link", [
    ("nvl72", "tray01,tray18", (), "NVLink"),
    ("nvl72", "tray[18-19]", (), "network"),
    ("nvl72", "tray01,tray18", ("--set", "NCCL_CUMEM_ENABLE=0"), "network"),
    ("b300", "b300-01,b300-02", (), "network"),
])
def test_predict_between_two_nodes(cluster, nodes, options, link):
    assert weft_json("predict", f"demo:{cluster}", "--between", nodes, *options)["link"] == link


@pytest.mark.parametrize("nodes, words", [
    ("tray01", "two different nodes"), ("tray01,tray01", "two different nodes"), ("tray[01-03]", "two different nodes"),
    ("tray01,tray99", "no node `tray99`")])
def test_between_takes_two_known_nodes(nodes, words):
    assert words in weft("predict", "demo:nvl72", "--between", nodes, status=2).stderr


def test_a_missing_channel_is_a_predicted_failure(tmp_path):
    cluster = demo("nvl72")
    cluster["nodes"][1]["imex_channels"] = []
    pair = weft_json("predict", save(tmp_path, cluster), "--between", "tray01,tray02", status=1)
    assert pair["link"] is None and "on tray02, there is no IMEX channel" in pair["reasons"]["link"]


def test_one_straggler_takes_nvlink_from_its_whole_job(straggling, tmp_path):
    def links(nodes):
        script = tmp_path / "job.sbatch"
        script.write_text(f"#!/bin/bash\n#SBATCH --nodelist={nodes}\nsrun torchrun train.py\n")
        return {node["within_domain"] for node in weft_json("predict", straggling, "--job", script)["nodes"]}
    assert links("tray[01-06]") == {"NVLink"} and links("tray[01-07]") == {"network"}


def test_a_what_if_shows_the_loss_of_nvlink():
    changes = weft_json("predict", "demo:nvl72", "--set", "NCCL_MNNVL_ENABLE=0", "--changes")["changes"]
    assert [(change["old"], change["new"]) for change in changes] == [("NVLink", "network")]


def fabric(uuid="5e4a.9b1f", state=3):
    return f"MNNVL busId 0x801000 fabric UUID {uuid} cliqueId 0x7ffe state {state} healthMask 0xaa"


def test_a_log_shows_nvlink_unused_and_why():
    report = read(job(early=[fabric(), "NCCL_CUMEM_ENABLE set by environment to 0."]) + PROGRESS)
    assert alarms(report) == ["nvlink-unused"] and "`NCCL_CUMEM_ENABLE` is 0" in report["findings"][0]["message"]
    report = read(start(1, early=[fabric()]) + start(2, early=[fabric("0.0", state=2)]) + PROGRESS)
    assert alarms(report) == ["nvlink-unused"] and report["findings"][0]["nodes"] == ["gpu02"]


@pytest.mark.parametrize("first, second", [("0.0", "0.0"), ("5e4a.9b1f", "77.12")])
def test_nodes_that_share_no_domain_are_right_to_use_the_network(first, second):
    assert alarms(read(start(1, early=[fabric(first)]) + start(2, early=[fabric(second)]) + PROGRESS)) == []


def test_a_job_within_a_domain_needs_neither_rdma_nor_gpudirect():
    text = "".join(info(node, f"Bootstrap: Using eno1:10.0.0.{node}<0>", "NCCL version 2.27.7+cuda12.9",
                        "Using network Socket", "MNNVL 1 cliqueId 7ffe cliqueSize 2 cliqueRank 0",
                        f"comm 0x55 rank {node - 1} nranks 2 cudaDev 0 busId 1b000 commId 0xabc - Init COMPLETE",
                        "Channel 00/0 : 0[0] -> 1[0] via P2P/MNNVL", "Connected all rings") for node in (1, 2))
    report = read(text + PROGRESS)
    assert alarms(report) == [] and "gdr-off" not in [entry["rule"] for entry in report["unchecked"]]


@pytest.mark.parametrize("message, advice", [
    ("MNNVL (cliqueSize 8) is available but not working on this system. Check the IMEX configuration", "nvidia-imex"),
    ("MNNVL is not supported on this system", "NCCL_CUMEM_ENABLE")])
def test_a_failure_of_nvlink_between_nodes_is_named(message, advice):
    report = read(job(finishes=False) + warn(1, message))
    assert alarms(report)[0] == "nvlink-setup-failed" and advice in str(report["findings"][0]["fix"])


def test_a_gpu_that_cannot_have_gpudirect_gets_only_a_note(tmp_path):
    text = job(direct="") + PROGRESS
    assert alarms(read(text)) == ["gdr-off"]
    named = "".join(f"#  Rank  {n - 1} Group  0 Pid 40 on gpu0{n} device  0 [000f:01:00] NVIDIA GB10\n" for n in (1, 2))
    assert "gdr-off" in notes(read(named + text)) and "gdr-off" not in alarms(read(named + text))
    report = read(job(direct="", ports="[0]rocep1s0f1:1/RoCE [1]roceP2p1s0f1:1/RoCE") + PROGRESS)
    assert alarms(report) == [] and "gdr-off" in notes(report)
    sparks = demo("sparks")
    for node, name in zip(sparks["nodes"], ("gpu01", "gpu02")):
        node.update(name=name, hostname=name)
    assert "gdr-off" not in alarms(read(text, "--cluster", save(tmp_path, sparks)))


def test_a_spark_has_nothing_to_look_at():
    text = weft("show", "demo:sparks", "--node", "spark1").stdout
    assert not [line for line in text.splitlines() if line.startswith(("!", "x "))] and "to look at" not in text


CLAIMANT = """{kind: JobSet, spec: {replicatedJobs: [{template: {spec: {parallelism: 4, template: {spec: {
  resourceClaims: [CLAIM], affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [
    {topologyKey: nvidia.com/gpu.clique}]}},
  containers: [{command: [torchrun, t.py], env: [ENV], resources: {limits: {nvidia.com/gpu: 4}, claims: [OWN]}}]}}}}}]}}
"""
DOMAIN = "---\n{kind: ComputeDomain, spec: {channel: {resourceClaimTemplate: {name: channel}}}}\n"


def check_claimant(folder, claims, env="", others=""):
    text = CLAIMANT.replace("CLAIM", "{name: c, resourceClaimTemplateName: channel}" * claims)
    (folder / "job.yaml").write_text(text.replace("OWN", "{name: c}" * claims).replace("ENV", env) + others)
    report = weft_json("check", folder / "job.yaml", "--cluster", "demo:nvl72", status=None)
    return ({finding["rule"] for finding in report["findings"] if finding["severity"] != "note"},
            {entry["rule"] for entry in report["unchecked"]})


def test_a_pod_needs_the_channel_of_a_compute_domain_and_then_no_rdma(tmp_path):
    needs = {"imex-channel-missing", "rdma-resource-missing"}
    assert not needs & set.union(*check_claimant(tmp_path, True, others=DOMAIN))
    assert "imex-channel-missing" in check_claimant(tmp_path, False)[0]
    found, unchecked = check_claimant(tmp_path, True)
    assert not needs & found and needs <= unchecked
    found, _ = check_claimant(tmp_path, False, env="{name: NCCL_MNNVL_ENABLE, value: '0'}")
    assert needs & found == {"rdma-resource-missing"}
