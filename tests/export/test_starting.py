"""What a valid export needs besides, in order to start: an interpreter, a usable image name, and nodes that take it."""
import json
import sys

import pytest
import yaml
from exports import KUBERNETES, Ranks, code_of, demo, export, export_demo, pod_templates, prose_of, save
from weft_paths import weft

# The shape of torchrun's parser: abbreviations are allowed, and two of its options start with --log.
TORCHRUN = f"""exec {sys.executable} - "$@" <<'END'
import argparse, os
parser = argparse.ArgumentParser()
for name in "nnodes nproc_per_node node_rank master_addr master_port log_dir logs_specs".split():
    parser.add_argument("--" + name)
parser.add_argument("-m", action="store_true")
parser.add_argument("script")
parser.add_argument("rest", nargs=argparse.REMAINDER)
given = parser.parse_args()
os.execvp("record", ["record", str(given.m), given.script, *given.rest])
END
"""


@pytest.mark.parametrize("command, seen", [(["train.py"], ["False", "train.py"]), (["-m", "a.b"], ["True", "a.b"])])
def test_torchrun_leaves_the_scripts_options_alone(command, seen, tmp_path):
    ranks = Ranks(tmp_path)
    ranks.install("torchrun", TORCHRUN)
    (rank,) = ranks.run("slurm", export_demo("tcp", "slurm", "--no-preflight", command=[*command, "--log", "out"]))
    assert rank["ARGV"] == [*seen, "--log", "out"]


@pytest.mark.parametrize("target, launcher, script", [
    ("pod", "once", "train.py"), ("mpijob", "tasks", "train.py"), ("slurm", "tasks", "./train.py"),
    ("docker", "once", "train.sh"), ("jobset", "torchrun", "train.sh")])
def test_a_script_in_the_jobs_folder_gets_its_interpreter(target, launcher, script, tmp_path):
    (tmp_path / "train.py").write_text("import os, sys\nos.execvp('record', sys.argv)\n")
    (tmp_path / "train.sh").write_text('exec record "$@"\n')
    text = export_demo("tcp", target, "--no-preflight", "--launcher", launcher, command=[script, "--lr", "1"])
    assert [rank["ARGV"] for rank in Ranks(tmp_path).run(target, text)] == [["--lr", "1"]]


@pytest.mark.parametrize("image, given", [
    ("tests.sqsh", "./tests.sqsh"), ("my.images/tests.sqsh", "./my.images/tests.sqsh"), ("/a/b.sqsh", "/a/b.sqsh"),
    ("ubuntu:24.04", "ubuntu:24.04"), ("r.example:50/a@sha256:12", "'r.example:50#a:sha256:12'"),
    ("a:1@sha256:12", "a:sha256:12")])
def test_pyxis_gets_an_image_that_it_reads_as_meant_and_keeps_no_container(image, given):
    text = export_demo("tcp", "slurm", "--image", image)
    assert f"--container-image={given} " in code_of(text) and "--container-name" not in text


def test_a_script_that_no_argument_could_hold_is_refused(tmp_path):
    done = weft("export", "slurm", "--profile", "tcp", "--force", "--", "x", *["y" * 50_000] * 3, status=1)
    assert done.stdout == "" and "too long for one script" in done.stderr
    snapshot = demo("roce")
    model = json.dumps(snapshot["nodes"][0])
    snapshot["nodes"] = [json.loads(model.replace("mlx5_", f"rocex{i:04}{'0' * 50}")) | {
        "name": f"n{i}", "hostname": f"n{i}", "scheduler_name": f"n{i}"} for i in range(220)]
    done = weft("export", "slurm", "--cluster", save(tmp_path, snapshot), "--force", status=1)
    assert done.stdout == "" and "too many nodes differ" in done.stderr


@pytest.mark.parametrize("target", KUBERNETES[1:])
def test_two_pods_never_share_a_node(target):
    text = export_demo("roce", target, command=["train.py"])
    pod = pod_templates(text)[-1]
    (term,) = pod["spec"]["affinity"]["podAntiAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]
    assert term == {"topologyKey": "kubernetes.io/hostname",
                    "labelSelector": {"matchLabels": pod["metadata"]["labels"]}}
    port = {"mpijob": [{"containerPort": 2222}], "pytorchjob": None, "trainjob": None}.get(
        target, [{"containerPort": 29500}])
    assert pod["spec"]["containers"][0].get("ports") == port
    if target in ("mpijob", "pytorchjob"):
        assert yaml.safe_load(text)["spec"]["runPolicy"]["cleanPodPolicy"] == "Running"


@pytest.mark.parametrize("target", KUBERNETES)
def test_a_privileged_pod_takes_the_whole_node(target):
    half = ("export", target, "--cluster", "demo:dgx-roce", "--image", "x", "--answer", "gpus-per-node=4")
    assert "may run on another job's" in weft(*half, status=1).stderr
    assert "privileged" not in weft(*half, "--answer", "rdma-resource=rdma/rails").stdout


def with_node_objects(folder, *specs):
    snapshot = demo("roce") | {"synthetic": False}
    objects = [{"kind": "Node", "metadata": {"name": node["name"]}} | spec
               for node, spec in zip(snapshot["nodes"], specs)]
    (folder / "nodes.json").write_text(json.dumps({"kind": "List", "items": objects}))
    weft("import", save(folder, snapshot), folder / "nodes.json", "-o", folder / "both.json")
    return folder / "both.json"


def taint(key, effect="NoSchedule", **more):
    return {"spec": {"taints": [{"key": key, "effect": effect, **more}]}}


def test_a_node_that_takes_no_pod_is_left_out(tmp_path):
    cluster = with_node_objects(tmp_path, {"spec": {"unschedulable": True}},
                                {"status": {"conditions": [{"type": "Ready", "status": "Unknown"}]}},
                                taint("team", value="red"), taint("spot", "PreferNoSchedule"))
    text = export("jobset", "--cluster", cluster)
    for reason in ("gpu01 (is cordoned)", "gpu02 (is not Ready", "gpu03 (has the taint `team=red:NoSchedule`"):
        assert f"Left out: {reason}" in prose_of(text)
    assert "Left out: gpu04" not in text and "Left out" not in export("slurm", "--cluster", cluster)
    for toleration, fits in ("team", True), ("team=red:NoSchedule", True), ("team=blue", False):
        text = export("jobset", "--cluster", cluster, "--answer", f"tolerations={toleration}")
        assert ("Left out: gpu03" not in text) == fits


def test_the_taint_of_gpu_nodes_is_tolerated_unasked(tmp_path):
    text = export("pod", "--cluster", with_node_objects(tmp_path, *[taint("nvidia.com/gpu", value="present")] * 4))
    assert pod_templates(text)[0]["spec"]["tolerations"] == [{"key": "nvidia.com/gpu", "operator": "Exists"}]
    assert "Left out" not in text


@pytest.mark.parametrize("has_gpus", (True, False))
def test_a_host_that_slurm_does_not_know_is_in_none_of_its_options(has_gpus, tmp_path):
    snapshot = demo("roce") | {"synthetic": False}
    login, *others = snapshot["nodes"]
    for node in others:
        node["scheduler_name"] = node["name"]
    login.pop("scheduler_name", None)
    login |= {"unknown_to_slurm": True} | ({} if has_gpus else {"gpus": []})
    text = export("slurm", "--cluster", save(tmp_path, snapshot))
    assert "Left out: gpu01 (is not one of Slurm's nodes)" in prose_of(text)
    assert "--nodelist=gpu[02-04]" in text and "--exclude" not in text


@pytest.mark.parametrize("answer, status, is_unknown", [("", 0, True), ("gpu1\n", 0, False), ("", 1, False)])
def test_only_slurms_own_silence_marks_a_host_as_unknown_to_it(answer, status, is_unknown, tmp_path):
    (tmp_path / "probe.txt").write_text(f"@weft begin 1\n@weft slurm-names\n{answer}\n@weft status {status}\n"
                                        "@weft system\n/proc/sys/kernel/hostname:host1\n@weft end\n")
    weft("import", tmp_path / "probe.txt", "-o", tmp_path / "cluster.json")
    (node,) = json.loads((tmp_path / "cluster.json").read_text())["nodes"]
    assert node.get("unknown_to_slurm", False) == is_unknown


def test_a_silent_pods_name_is_not_taken_for_a_nodes(tmp_path):
    snapshot = demo("infiniband") | {"synthetic": False, "unreachable": [{"name": "probe-9", "reason": "timed out"}]}
    for number, node in enumerate(snapshot["nodes"]):
        node |= {"scheduler_name": node["name"], "name": f"probe-{number}", "seen": {"in": "pod"}}
    text = export("jobset", "--cluster", save(tmp_path, snapshot), "--nodes", "2", "--attachment", "host", status=None)
    assert "probe-9" not in code_of(text) and "may land on their Nodes, which are not known: probe-9" in prose_of(text)


@pytest.mark.parametrize("target", ["slurm", "docker", "pod"])
def test_the_default_job_keeps_the_users_path_in_front_and_logs_its_network(target, tmp_path):
    ranks = Ranks(tmp_path)
    path = f"/site/bin:{ranks.path}"
    done = ranks.start(target, export(target, "--profile", "tcp", "--no-preflight", "--set", f"PATH={path}"))
    assert done.returncode == 0, done.stderr
    rank = ranks.take()[0]
    assert rank["PATH"].startswith(path + ":/opt/nccl-tests/build") and rank["NCCL_DEBUG"] == "INFO"


def with_odd_node(folder, **names):
    """The second node's management interface has a name of its own."""
    snapshot = demo("roce")
    snapshot["nodes"][1] = json.loads(json.dumps(snapshot["nodes"][1]).replace("eno1np0", "eno9")) | names
    return save(folder, snapshot), snapshot["nodes"][0]["hostname"]


@pytest.mark.parametrize("target", ["env", "docker"])
@pytest.mark.parametrize("names, host", [
    ({"scheduler_name": "queue-7", "hostname": "rack2-n7.example"}, "rack2-n7"),
    ({"scheduler_name": "rack2-n7.example", "hostname": "probe-pod", "seen": {"in": "pod"}}, "rack2-n7")])
def test_without_a_scheduler_a_node_gets_its_value_by_its_host_name(target, names, host, tmp_path):
    cluster, usual = with_odd_node(tmp_path, **names)
    text = export(target, "--cluster", cluster, "--profile", "roce", "--no-preflight", command=["record"])
    assert ("must print rack2-n7" in prose_of(text)) == ("seen" in names)
    ranks = Ranks(tmp_path)
    for name, interface in ((host, "eno9"), (usual, "eno1np0")):
        ranks.install("hostname", f"echo {name}")
        assert ranks.start(target, text, node="").returncode == 0
        assert {rank["NCCL_SOCKET_IFNAME"] for rank in ranks.take()} == {interface}


def test_nodes_that_differ_and_share_a_host_name_get_no_file_that_goes_by_it(tmp_path):
    cluster, _ = with_odd_node(tmp_path, scheduler_name="queue-7", hostname=demo("roce")["nodes"][0]["hostname"])
    assert "both go by the name" in weft("export", "env", "--cluster", cluster, "--force", status=1).stderr
    assert "queue-7)" in export("slurm", "--cluster", cluster, "--force")
