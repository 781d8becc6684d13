"""Slurm's topology.conf, and jobs that keep under few leaves."""
import re

import pytest
from exports import code_of, demo, export, pod_templates, prose_of, save
from fakenode import dgx
from schedulers import Slurm
from switched import nodes_in_units, with_switches
from weft_paths import weft


def topology(folder, cluster, *options):
    text = export("slurm-topology", "--cluster", save(folder, cluster), *options)
    return [line for line in text.splitlines() if line and not line.startswith("#")], prose_of(text)


UNITS = [f"SwitchName=unit{n + 1} Nodes=gpu[{3 * n + 1:02}-{3 * n + 3:02}]" for n in range(4)]
PODS = ["SwitchName=pod1 Switches=unit[1-2]", "SwitchName=pod2 Switches=unit[3-4]"]


@pytest.mark.parametrize("options, above", [
    ({}, ["SwitchName=top Switches=unit[1-4]"]),
    ({"spines": [[0, 1], [2, 3]], "cores": True}, [*PODS, "SwitchName=top Switches=pod[1-2]"]),
    ({"spines": [[0, 1], [2, 3]]}, PODS),
])
def test_the_tree_follows_the_cables(tmp_path, options, above):
    assert topology(tmp_path, nodes_in_units(3, 3, 3, 3, **options))[0] == UNITS + above


def test_every_node_is_in_the_tree_once_under_slurms_name(tmp_path):
    cluster = nodes_in_units(3, 3)
    cluster["nodes"][0]["scheduler_name"] = "slot1"
    cluster["unreachable"] = [{"name": "root@gpu09", "reason": "timed out"}]
    lines, prose = topology(tmp_path, cluster)
    assert lines == ["SwitchName=unit1 Nodes=gpu[02-03],slot1", UNITS[1], "SwitchName=unplaced Nodes=gpu09",
                     "SwitchName=top Switches=unit[1-2],unplaced"]
    assert "no rail of root@gpu09" in prose


def test_no_block_is_smaller_than_the_size_that_slurm_plans_with(tmp_path):
    cluster = demo("nvl72")
    assert topology(tmp_path, cluster)[0] == [
        "BlockName=domain1 Nodes=tray[01-18]", "BlockName=domain2 Nodes=tray[19-36]", "BlockSizes=18"]
    cluster["nodes"][-1]["gpus"][0]["fabric"] = {"state": "Not Started"}
    lines, prose = topology(tmp_path, cluster, "--form", "block")
    assert lines[1:] == ["BlockName=domain2 Nodes=tray[19-35]", "BlockSizes=17"] and "hold them: tray36" in prose


def test_what_cannot_be_known_is_refused(tmp_path):
    odd = nodes_in_units(3, 3)
    odd["nodes"][0]["scheduler_name"] = "a\nSwitchName=b"
    for cluster, options, why in [(demo("roce"), (), "no switch was seen"), (odd, (), "not a host name"),
                                  (demo("nvl72"), ("--form", "tree"), "no switch was seen"),
                                  (nodes_in_units(3, 3), ("--form", "block"), "NVLink domain"),
                                  (nodes_in_units(3, 3) | {"redacted": True}, (), "stand-ins")]:
        done = weft("export", "slurm-topology", "--cluster", save(tmp_path, cluster), *options, status=1)
        assert why in done.stderr and done.stdout == ""
    weft("export", "slurm-topology", "--cluster", "demo:nvl72", "--nodes", "2", status=2)
    weft("export", "slurm", "--cluster", "demo:nvl72", "--form", "block", status=2)


@pytest.mark.lab
def test_real_slurm_takes_the_tree_and_keeps_a_job_in_a_unit(tmp_path):
    nodes = [dgx(f"n{i}", i) for i in range(1, 5)]
    seen = nodes_in_units(2, 2)
    for node, own in zip(seen["nodes"], nodes):
        node |= dict.fromkeys(["name", "hostname", "scheduler_name"], own["name"])
    text = export("slurm-topology", "--cluster", save(tmp_path, with_switches(seen, [["n1", "n3"], ["n2", "n4"]])))
    with Slurm(nodes, topology=text.splitlines()) as slurm:
        shown = slurm.run(["scontrol", "show", "topology"]).stdout
        assert re.findall(r"SwitchName=(\S+) Level=(\d).* Nodes=(\S+)", shown) == [
            ("unit1", "0", "n[1,3]"), ("unit2", "0", "n[2,4]"), ("top", "1", "n[1-4]")]
        where = slurm.run(["srun", "-N2", "--exclusive", "printenv", "SLURM_TOPOLOGY_ADDR"]).stdout.split()
        assert sorted(where) in (["top.unit1.n1", "top.unit1.n3"], ["top.unit2.n2", "top.unit2.n4"])


@pytest.mark.parametrize("options, pinned", [
    (("--nodes", "3"), "gpu[06-08]"),
    (("--nodes", "4"), "gpu[09-12]"),
    (("--nodes", "8"), "gpu[01-08]"),
    (("--nodes", "9"), "gpu[01-05,09-12]"),
    (("--nodes", "3", "--nodelist", "gpu[04-05,07-11]"), "gpu[09-11]"),
    (("--nodes", "3", "--answer", "sbatch-options=--switches=1"), ""),
    (("--nodes", "1"), ""),
])
def test_a_slurm_job_takes_the_fewest_and_smallest_units(tmp_path, options, pinned):
    text = export("slurm", "--cluster", save(tmp_path, nodes_in_units(5, 3, 4)), *options)
    assert "".join(re.findall(r"^#SBATCH --nodelist=(.*)", text, re.M)) == pinned


@pytest.mark.parametrize("nodes, pinned", [("8", "gpu[25-32]"), ("7", "gpu[10-16]"), ("16", "gpu[17-32]")])
def test_a_job_avoids_faults_in_the_cabling_where_that_takes_no_more_units(nodes, pinned):
    assert f"#SBATCH --nodelist={pinned}\n" in export("slurm", "--cluster", "demo:superpod", "--nodes", nodes)


def test_pods_only_prefer_a_unit_and_other_targets_name_it(tmp_path):
    cluster = save(tmp_path, nodes_in_units(5, 3, 4))
    affinity = pod_templates(export("jobset", "--cluster", cluster, "--nodes", "2"))[0]["spec"]["affinity"]
    assert affinity["nodeAffinity"] == {"preferredDuringSchedulingIgnoredDuringExecution": [
        {"weight": 100, "preference": {"matchExpressions": [
            {"key": "kubernetes.io/hostname", "operator": "In", "values": ["gpu06", "gpu07", "gpu08"]}]}}]}
    text = export("docker", "--cluster", cluster, "--nodes", "2")
    assert "fewest uplinks on gpu[06-07]" in prose_of(text) and "gpu06" not in code_of(text)
