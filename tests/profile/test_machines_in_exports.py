"""What the machine needs, what the fabric needs and what the site wants, in one export; and no export from a guess."""
import os

import pytest
from exports import demo, export, prose_of, save, settings
from weft_paths import ROOT, weft, weft_json

OCI = {"chassis_asset_tag": "OracleCloud.com"}
AZURE = {"chassis_asset_tag": "7783-7084-3265-9085-8269-3286-77"}


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    for name in ("hardware", "profiles"):
        (tmp_path / "weft" / name).mkdir(parents=True)
    return tmp_path / "weft"


def moved(tmp_path, name, dmi):
    snapshot = demo(name)
    for node in snapshot["nodes"]:
        node["dmi"] = dmi
        node.pop("labels", None)
    return save(tmp_path, snapshot)


def alarms(cluster):
    findings = weft_json("check", "--cluster", cluster, status=None)["findings"]
    return {finding["rule"]: finding["nodes"] for finding in findings if finding["severity"] != "note"}


def test_a_rack_gets_its_clouds_fabric_and_its_own_nvlink(tmp_path):
    found = settings("--cluster", moved(tmp_path, "coreweave-roce", OCI))
    assert (found["NCCL_IB_TIMEOUT"], found["NCCL_CUMEM_ENABLE"], found["NCCL_NET_PLUGIN"]) == ("22", "1", "none")
    found = settings("--cluster", moved(tmp_path, "nvl72", AZURE))
    assert (found["NCCL_IB_SL"], found["NCCL_MNNVL_ENABLE"], found.get("NCCL_TOPO_FILE")) == ("1", "1", None)


def test_the_nics_maker_decides_on_the_plugin_in_a_cloud_too(tmp_path):
    snapshot = demo("amd-roce")
    for node in snapshot["nodes"]:
        node["dmi"] = OCI
        for hca in node["hcas"]:
            hca |= {"vendor": "1dd8", "device": "1002", "driver": "ionic"}
    found = settings("--cluster", save(tmp_path, snapshot), "--profile", "oci-roce")
    assert found["NCCL_NET_PLUGIN"] == "librccl-anp.so" and "NCCL_NET" not in found


def test_a_clouds_recipe_is_not_given_to_other_machines(tmp_path):
    cluster = moved(tmp_path, "roce", {"product_name": "Google Compute Engine"})
    assert weft_json("recommend", cluster)["profiles"][0]["id"] == "roce"


def test_without_a_cluster_no_shape_is_assumed():
    for profile in ("oci-roce", "dgx-roce"):
        assert not {"NCCL_IB_HCA", "NCCL_CUMEM_ENABLE"} & settings("--profile", profile).keys()
    assert "NCCL_TOPO_FILE" not in settings("--profile", "azure-ib")
    assert "ndv5" in settings("--profile", "azure-ib", "--answer", "machine=azure-nd-h100-v5")["NCCL_TOPO_FILE"]
    assert settings("--profile", "dgx-roce", "--answer", "model=B200")["NCCL_IB_HCA"].startswith("=mlx5_4,mlx5_7")
    assert "no machine family" in weft("export", "env", "--profile", "roce", "--answer", "machine=x", status=2).stderr


def test_open_rails_are_one_question(tmp_path):
    ports = [{"state": "ACTIVE", "link_layer": "InfiniBand", "rate": 400}]
    node = {"name": "a", "gpus": [{}] * 8, "hcas": [{"name": f"mlx5_{i}", "ports": ports} for i in range(10)]}
    cluster = save(tmp_path, {"format": "weft-snapshot", "version": 1, "nodes": [node]})
    refused = weft("export", "env", "--cluster", cluster, status=1)
    assert refused.stdout == "" and "--answer hcas=" in refused.stderr and "`nvidia-smi topo -m`" in refused.stderr
    assert any("`weft role`" in one["reason"] for one in weft_json("check", "--cluster", cluster)["unchecked"])
    assert settings("--cluster", cluster, "--answer", "hcas=^=mlx5_8,mlx5_9")["NCCL_IB_HCA"] == "^=mlx5_8,mlx5_9"


def test_cards_without_a_driver_do_not_make_a_tcp_cluster(tmp_path):
    snapshot = demo("infiniband")
    for node in snapshot["nodes"]:
        node["hcas"] = []
    assert "has no InfiniBand rail" in weft("export", "env", "--cluster", save(tmp_path, snapshot), status=1).stderr


def test_a_sites_profile_has_the_last_word_except_where_it_harms_the_machine(site):
    (site / "profiles/ours.yaml").write_text(
        "extends: infiniband\npriority: 99\ndrop: [NCCL_NET_GDR_C2C]\n"
        "settings: [{set: NCCL_CUMEM_ENABLE, value: 0, reason: Ours.}]\n")
    assert settings("--cluster", "demo:infiniband")["NCCL_CUMEM_ENABLE"] == "0"
    assert not {"NCCL_CUMEM_ENABLE", "NCCL_NET_GDR_C2C"} & settings("--cluster", "demo:nvl72").keys()
    assert "NCCL_CUMEM_ENABLE is left out" in prose_of(export("env", "--cluster", "demo:nvl72"))
    refused = weft("export", "env", "--cluster", "demo:nvl72", "--set", "NCCL_CUMEM_ENABLE=0", status=1)
    assert "setting-harms-machine" in refused.stderr


def test_the_manuals_family_works(site):
    example = (ROOT / "docs/hardware.md").read_text().split("```yaml\n")[1].split("```")[0]
    (site / "hardware/hall-b.yaml").write_text(example)
    assert settings("--cluster", "demo:roce")["NCCL_IB_QPS_PER_CONNECTION"] == "2"
    assert "NCCL_IB_QPS_PER_CONNECTION" not in settings("--cluster", "demo:dgx-roce")
    assert alarms("demo:roce") == {}
    assert "NCCL_P2P_DISABLE=1" in weft("hardware", "hall-b").stdout


def test_a_good_node_becomes_the_standard_for_its_peers(site, tmp_path):
    snapshot = demo("roce")
    for node in snapshot["nodes"]:
        node["hcas"] = [hca for hca in node["hcas"] if hca["name"] not in ("mlx5_2", "mlx5_3")]
    halved = save(tmp_path, snapshot)
    assert alarms(halved) == {}
    weft("hardware", "hall-b", "--save", "demo:roce", "--node", "gpu02")
    assert alarms(halved) == {"rail-missing": [node["name"] for node in snapshot["nodes"]]}
    assert alarms("demo:roce") == alarms("demo:dgx-roce") == {}
    before = (site / "hardware/hall-b.yaml").read_text()
    assert "already" in weft("hardware", "hall-b", "--save", halved, "--node", "gpu02", status=2).stderr
    assert (site / "hardware/hall-b.yaml").read_text() == before


@pytest.mark.parametrize("name", [one["name"] for one in weft_json("demo")["demos"]
                                  if one["name"] not in ("dgx-faults", "superpod")])
def test_every_healthy_machine_meets_its_own_standard(site, name):
    cluster = f"demo:{name}"

    def outcome():
        return weft_json("show", cluster)["rails"], weft_json("recommend", cluster)["profiles"][0]["settings"]

    before = outcome()
    weft("hardware", "ours", "--save", cluster, "--node", demo(name)["nodes"][0]["name"])
    assert "= ours " in weft("export", "env", "--cluster", cluster, "--questions").stdout
    assert outcome() == before
    assert alarms(cluster) == {}


def test_a_broken_node_is_no_standard(site):
    assert "is not active" in weft("hardware", "x", "--save", "demo:dgx-faults", "--node", "dgx03", status=2).stderr
    assert os.listdir(site / "hardware") == []


def test_every_family_can_be_described():
    for family in weft_json("hardware")["families"]:
        assert "Recognised when" in weft("hardware", family["id"]).stdout


@pytest.mark.parametrize("text, line, cause", [
    ("title: x\ngpu: 8\n", 2, "unknown key `gpu`"),
    ("extends: hgx-h101\n", 1, "no machine family is named"),
    ("extends: ours\n", 1, "extends itself"),
    ("recognise: {colour: red}\n", 1, "no fact is named"),
    ("gpus: eight\n", 1, "not a whole number"),
    ("rails:\n  rate: 400G\n", 2, "not a rate"),
    ("rails:\n  at: ['18:00.0']\n", 2, "not a whole PCI address"),
    ("job:\n  settings:\n    - {set: A, value: 1}\n", 3, "`reason` is missing"),
    ("job:\n  questions:\n    - {id: trafic-class, default: 1}\n", 3, "no inherited question")])
def test_a_mistake_in_a_family_is_reported_with_its_line(site, text, line, cause):
    (site / "hardware/ours.yaml").write_text(text)
    error = weft("hardware", status=2).stderr
    assert f"ours.yaml:{line}: " in error and cause in error
