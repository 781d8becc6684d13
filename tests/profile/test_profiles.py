"""Recommendations, the vendors' recipes, plans, and profiles of the user's own."""
import os

import pytest
from exports import DGX_RAILS, PROFILES, demo, export, prose_of, save, settings
from weft_paths import ROOT, weft, weft_json

UCX_ON_TCP = {"UCX_TLS": "tcp", "UCX_NET_DEVICES": "eth0"}
COREWEAVE = {"NCCL_SOCKET_IFNAME": "eth0", "NCCL_IB_HCA": "ibp", "OMPI_MCA_coll_hcoll_enable": "0", **UCX_ON_TCP}
RECIPES = {
    "coreweave-ib": COREWEAVE | {"NCCL_NET_PLUGIN": "none", "NCCL_NET": "IB"},
    "coreweave-ib-sharp": COREWEAVE | {"NCCL_COLLNET_ENABLE": "1", "SHARP_COLL_ENABLE_PCI_RELAXED_ORDERING": "1"},
    "coreweave-roce": COREWEAVE | {"NCCL_IB_ADDR_FAMILY": "AF_INET6", "NCCL_IB_TC": "96",
                                   "LD_LIBRARY_PATH": "/opt/hpcx/nccl_spectrum-x_plugin/lib",
                                   "NCCL_CUMEM_ENABLE": "1", "NCCL_MNNVL_ENABLE": "1", "NCCL_NET_GDR_C2C": "1"},
    "pcie": {"NCCL_DEBUG": "WARN"},
    "lumi-slingshot": {
        "NCCL_SOCKET_IFNAME": "hsn0,hsn1,hsn2,hsn3", "NCCL_NET_GDR_LEVEL": "PHB", "NCCL_NET": "AWS Libfabric",
        "NCCL_CROSS_NIC": "1", "HSA_FORCE_FINE_GRAIN_PCIE": "1", "FI_MR_CACHE_MONITOR": "userfaultfd",
        "FI_CXI_DISABLE_HOST_REGISTER": "1", "FI_CXI_DEFAULT_CQ_SIZE": "131072", "FI_CXI_DEFAULT_TX_SIZE": "2048",
        "FI_CXI_RX_MATCH_MODE": "hybrid"},
    "oci-roce": {
        "NCCL_IB_HCA": "=" + ",".join(f"mlx5_{i}" for i in range(18) if i not in (2, 11)), "NCCL_SOCKET_IFNAME": "eth0",
        "NCCL_NET": "IB", "NCCL_IB_ADDR_FAMILY": "AF_INET", "NCCL_IB_TC": "41", "NCCL_IB_SL": "0",
        "NCCL_IB_TIMEOUT": "22",
        "NCCL_IB_SPLIT_DATA_ON_QPS": "0", "NCCL_CUMEM_ENABLE": "0", "NCCL_IGNORE_CPU_AFFINITY": "1", **UCX_ON_TCP},
}


def fits(cluster, **options):
    return {profile["id"]: profile["fits"] for profile in weft_json("recommend", cluster, **options)["profiles"]}


def reasons(cluster, profile):
    return next(one["reasons"] for one in weft_json("recommend", cluster)["profiles"] if one["id"] == profile)


@pytest.mark.parametrize("profile", PROFILES)
def test_each_demo_is_recognised(profile):
    ranked = weft_json("recommend", f"demo:{profile}")["profiles"]
    assert sorted(one["id"] for one in ranked) == PROFILES and all(one["reasons"] for one in ranked)
    assert (ranked[0]["id"], ranked[0]["fits"]) == (profile.removesuffix("-sharp"), "yes")
    assert all(setting["reason"] and setting["source"] and setting["nodes"] for setting in ranked[0]["settings"])
    assert sum(one["fits"] == "yes" for one in ranked) <= 2
    assert {one["id"]: one["fits"] for one in ranked}["coreweave-ib-sharp"] != "yes"


@pytest.mark.parametrize("cluster, profile, expected", [
    ("pcie", "pcie", ["the snapshot has 1 node", "the node has 4 GPUs", "the GPUs have no NVLink or XGMI",
                      "the node has no RDMA rail"]),
    ("amd-roce", "amd-roce", ["the rails are RoCE", "the GPUs are made by AMD",
                              "the rails' NICs are made by Broadcom"]),
    ("roce", "infiniband", ["the rails are RoCE, not InfiniBand"]),
    ("roce", "tcp", ["each node has 4 RDMA rails, where the profile expects none"]),
    ("roce", "pcie", ["the snapshot has 4 nodes, where the profile expects 1"]),
    ("roce", "dgx-roce", ["the DMI field `product_name` is `HGX A100 server`, which the profile does not expect"])])
def test_the_evidence_is_in_plain_sentences(cluster, profile, expected):
    assert reasons(f"demo:{cluster}", profile) == expected


def test_the_evidence_says_when_only_some_nodes_show_it(tmp_path):
    snapshot = demo("roce")
    del snapshot["nodes"][0]["hcas"], snapshot["nodes"][0]["pci"]
    cluster = save(tmp_path, snapshot)
    assert reasons(cluster, "roce") == ["on 3 of 4 nodes, the rails are RoCE"]
    assert reasons(cluster, "tcp") == ["3 of 4 nodes have 4 RDMA rails, where the profile expects none"]


def test_names_alone_are_only_a_hint(tmp_path):
    snapshot = demo("coreweave-ib")
    for node in snapshot["nodes"]:
        del node["labels"]
    found = fits(save(tmp_path, snapshot))
    assert (found["infiniband"], found["coreweave-ib"], found["tcp"]) == ("yes", "maybe", "no")


def test_what_was_not_seen_rules_no_profile_out(tmp_path):
    snapshot = demo("dgx-roce")
    for node in snapshot["nodes"]:
        del node["dmi"]
    ranked = weft_json("recommend", save(tmp_path, snapshot))["profiles"]
    found = {one["id"]: one["fits"] for one in ranked}
    assert (found["roce"], found["dgx-roce"], found["oci-roce"], found["azure-ib"]) == ("yes", "maybe", "maybe", "no")
    assert [one["id"] for one in ranked if one["fits"] == "no" and "not seen" in one["reasons"][0]] == []


def test_nothing_fits_for_certain_when_nothing_was_seen(tmp_path):
    cluster = save(tmp_path, {"format": "weft-snapshot", "version": 1, "nodes": [{"name": "a"}, {"name": "b"}]})
    assert "yes" not in fits(cluster).values()
    refused = weft("export", "env", "--cluster", cluster, status=1)
    assert refused.stdout == "" and "--profile" in refused.stderr and "`ibv_devinfo`" in refused.stderr
    assert "`ibv_devinfo`" in weft_json("recommend", cluster)["question"]
    assert "Settings of" not in weft("recommend", cluster).stdout
    assert "the RDMA devices of a,b" in prose_of(export("env", "--cluster", cluster, "--profile", "roce"))


def test_a_partial_list_of_devices_does_not_show_that_there_is_no_rail(tmp_path):
    snapshot = demo("tcp")
    for node in snapshot["nodes"]:
        node["hcas_partial"] = True
    cluster = save(tmp_path, snapshot)
    assert fits(cluster)["tcp"] == "maybe"
    assert "the rails are unknown" in weft("show", cluster).stdout


def test_googles_machines_without_roce_are_called_unsupported(tmp_path):
    snapshot = demo("gcp-roce")
    for node in snapshot["nodes"]:
        node["hcas"] = []
        node["pci"] = [device for device in node["pci"] if device["vendor"] != "15b3"]
    (gcp,) = [p for p in weft_json("recommend", save(tmp_path, snapshot))["profiles"] if p["id"] == "gcp-roce"]
    assert gcp["fits"] == "no" and "unsupported" in gcp["reasons"][0]


@pytest.mark.parametrize("profile", RECIPES)
def test_a_vendors_recipe_is_kept_with_and_without_a_cluster(profile):
    shape = ["--answer", "shape=H100"] if profile == "oci-roce" else []
    assert settings("--profile", profile, *shape) == RECIPES[profile]
    assert settings("--profile", profile, "--cluster", f"demo:{profile}") == RECIPES[profile]


def test_the_usual_recipes_mistakes_are_explained():
    assert settings("--cluster", "demo:dgx-roce")["NCCL_IB_HCA"] == DGX_RAILS
    assert "NCCL_IB_HCA differs: on a DGX H100, mlx5_0 to mlx5_7" in prose_of(export("env", "--cluster",
                                                                                     "demo:dgx-roce"))
    assert "NCCL_NTHREADS=64 is left out" in weft("recommend", "demo:pcie").stdout


@pytest.mark.parametrize("profile, answers, expected", [
    ("roce", ["debug=yes"], {"NCCL_DEBUG": "INFO"}),
    ("roce", ["ucx=rdma", "intel-mpi=yes"], {"UCX_NET_DEVICES": "mlx5_0:1,mlx5_1:1,mlx5_2:1,mlx5_3:1",
                                             "UCX_IB_TRAFFIC_CLASS": "106", "I_MPI_FABRICS": "shm:ofi"}),
    ("roce", ["queue-pairs=04", "traffic-class="], {"NCCL_IB_QPS_PER_CONNECTION": "4", "NCCL_IB_TC": None}),
    ("infiniband", ["sharp=yes"], {"NCCL_COLLNET_ENABLE": "1", "NCCL_NET": None}),
    ("infiniband", ["nodes=1"], {"NCCL_NET": None}),
    ("pcie", ["algorithm=tree", "debug=yes"], {"NCCL_ALGO": "allreduce:tree", "NCCL_DEBUG": "INFO"}),
    ("pcie", ["algorithm=tree", "nccl=2.23"], {"NCCL_ALGO": "Tree"}),
    ("lumi-slingshot", ["msccl=mscclpp", "rendezvous=yes", "nccl=2.22"], {"RCCL_MSCCLPP_ENABLE": "1",
                                                                          "FI_CXI_RDZV_PROTO": "alt_read"}),
    ("coreweave-roce", ["plugin=no", "benchmark-tuning=yes"], {"NCCL_NET_PLUGIN": "none", "LD_LIBRARY_PATH": None,
                                                               "NCCL_IB_ADDR_RANGE": "fd02::/16"}),
    ("amd-roce", ["nic=pensando"], {"NCCL_NET_PLUGIN": "librccl-anp.so", "NCCL_DMABUF_ENABLE": "0", "NCCL_NET": None})])
def test_an_answer_adds_its_group(profile, answers, expected):
    found = settings("--cluster", f"demo:{profile}", *(word for answer in answers for word in ("--answer", answer)))
    assert {name: found.get(name) for name in expected} == expected


def test_the_questions_are_listed_with_their_answers():
    listing = weft("export", "pod", "--cluster", "demo:dgx-roce", "--questions").stdout
    assert "Which container image? (required)" in listing and "= 106   DSCP 26" in listing
    assert "partition" not in listing
    assert "`image`" in weft("export", "pod", "--cluster", "demo:dgx-roce", status=1).stderr


def test_a_plan_gives_the_same_bytes_and_follows_a_new_probe(tmp_path):
    plan = tmp_path / "plan.yaml"
    text = export("slurm", "--cluster", "demo:dgx-roce", "--nccl", "2.20", "--set", "A=it's\n\"é\" ", "--no-preflight",
                  "--save-plan", plan, command=["train.py", "", "a b"])
    assert weft("export", "--plan", plan, "--cluster", "demo:dgx-roce").stdout == text
    assert "--exclude=" in weft("export", "--plan", plan, "--cluster", "demo:dgx-faults").stdout
    plan.write_text(plan.read_text().replace("version: 1", "version: 2"))
    assert "plan.yaml:3: the plan is of version 2" in weft("export", "--plan", plan, status=2).stderr


def test_a_plan_moves_together_with_its_profile(tmp_path):
    (tmp_path / "old/jobs").mkdir(parents=True)
    (tmp_path / "old/site.yaml").write_text("extends: tcp\n")
    text = export("env", "--profile", "old/site.yaml", "--save-plan", "old/jobs/plan.yaml", cwd=tmp_path)
    (tmp_path / "old").rename(tmp_path / "new")
    assert weft("export", "--plan", tmp_path / "new/jobs/plan.yaml").stdout == text


def test_the_config_folder_adds_and_extends_profiles(tmp_path):
    folder = tmp_path / "weft/profiles"
    folder.mkdir(parents=True)
    (folder / "roce.yaml").write_text("extends: roce\nsettings: [{set: NCCL_IB_SL, value: 3, reason: Ours.}]\n")
    (folder / "site.yaml").write_text("extends: roce\npriority: 99\nquestions: [{id: queue-pairs, default: 2}]\n")
    env = os.environ | {"XDG_CONFIG_HOME": str(tmp_path)}
    assert list(fits("demo:roce", env=env))[:2] == ["site", "roce"]
    text = export("env", "--cluster", "demo:roce", env=env)
    assert "export NCCL_IB_SL=3\n" in text and "export NCCL_IB_QPS_PER_CONNECTION=2\n" in text


@pytest.mark.parametrize("text, line, cause", [
    ("extends: roce\nsetings: []\n", 2, "unknown key `setings`"),
    ("extends: rocky\n", 1, "no profile is named `rocky`"),
    ("extends: site.yaml\n", 1, "extends itself"),
    ("title: x\n", 1, "`fabric` is missing"),
    ("fabric: roce\nfabric: tcp\n", 2, "given twice"),
    ("extends: roce\nsettings:\n  - set: A\n    value: 1\n", 3, "`reason` is missing"),
    ("extends: roce\nsettings:\n  - reason: r\n    set: A B\n", 4, "not the name of a variable"),
    ("extends: roce\nsettings:\n  - reason: r\n    set: A\n    value: '{typo}'\n", 5, "no question or fact is named"),
    ("extends: roce\nsettings:\n  - reason: r\n    set: A\n    value: {hcas}\n", 5, "put it in quotes"),
    ("extends: roce\nquestions:\n  - {id: trafic-class, default: 96}\n", 3, "no inherited question"),
    ("extends: roce\nquestions:\n  - {id: a, text: b, allow: '('}\n", 3, "not a regular expression"),
    ("extends: roce\nrecognise:\n  needs: [{fact: colour, is: red}]\n", 3, "no fact is named"),
    ("extends: roce\nwithout: [slurm, pbs]\n", 2, "`pbs` is not one of"),
    ("extends: roce\ntitle: [open\n", 3, "not valid YAML"),
    ("", 1, "expected YAML keys")])
def test_a_mistake_in_a_profile_is_reported_with_its_line(tmp_path, text, line, cause):
    (tmp_path / "site.yaml").write_text(text)
    error = weft("export", "env", "--profile", tmp_path / "site.yaml", status=2).stderr
    assert f"site.yaml:{line}: " in error and cause in error


def test_the_manuals_example_works(tmp_path):
    example = (ROOT / "docs/profiles.md").read_text().split("```yaml\n")[1].split("```")[0]
    (tmp_path / "hall-b.yaml").write_text(example)
    found = settings("--cluster", "demo:roce", "--profile", tmp_path / "hall-b.yaml", "--answer", "long-run=yes")
    assert (found["NCCL_IB_TC"], found["NCCL_IB_TIMEOUT"]) == ("104", "22")
