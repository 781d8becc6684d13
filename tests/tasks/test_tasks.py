"""Unusual input to the tasks, through the command line."""
import json
import os

from exports import demo, save
from weft_paths import weft, weft_json

# Runs the step's command as task 1, on the second of two nodes. Task 0 never starts.
SRUN = """#!/bin/sh
for command; do :; done
SLURM_PROCID=1 SLURMD_NODENAME=n2 SLURM_STEP_NODELIST='n[1-2]' sh -c "$command" | sed 's/^/1: /'
echo 'srun: error: n1: task 0: Exited with exit code 1' >&2
exit 1
"""


def test_a_node_whose_task_never_starts_is_a_failure(tmp_path):
    (tmp_path / "srun").write_text(SRUN)
    (tmp_path / "srun").chmod(0o755)
    snapshot = json.loads(weft("probe", "--via", "slurm", "--nodes", 2, "-o", "-", status=3,
                               env={**os.environ, "PATH": f"{tmp_path}:{os.environ['PATH']}"}).stdout)
    assert [[node["name"] for node in snapshot[key]] for key in ("nodes", "unreachable")] == [["n2"], ["n1"]]


def test_a_node_that_two_snapshots_lack_is_counted_once(tmp_path):
    path = save(tmp_path, {**demo("roce"), "unreachable": [{"name": "gone", "reason": "connection refused"}]})
    assert len(json.loads(weft("import", path, path, "-o", "-").stdout)["unreachable"]) == 1


def test_a_node_is_predicted_alike_with_and_without_its_peers():
    snapshot = demo("roce")
    for node in snapshot["nodes"]:
        for device in node["pci"]:
            device.pop("numa_node", None)
    for hca in snapshot["nodes"][-1]["hcas"]:
        hca["numa_node"] = 7
    together = weft_json("predict", "-", input=json.dumps(snapshot))["nodes"]
    del snapshot["nodes"][1:-1]
    snapshot["nodes"].reverse()
    assert weft_json("predict", "-", input=json.dumps(snapshot))["nodes"] == [together[-1], together[0]]


def test_a_profile_need_not_ask_for_the_version(tmp_path):
    (tmp_path / "own.yaml").write_text("title: Own\nextends: roce\nquestions: [{id: nccl, when: {target: pod}}]\n")
    assert "NCCL_IB_HCA" in weft("export", "env", "--cluster", "demo:roce", "--profile", tmp_path / "own.yaml").stdout


def test_the_step_after_a_recommendation_keeps_its_version():
    assert weft("recommend", "demo:roce", "--nccl", "2.18").stdout.endswith("--cluster demo:roce --nccl 2.18\n")
    assert "not a version of NCCL" in weft("recommend", "demo:roce", "--nccl", "1.15", status=2).stderr
