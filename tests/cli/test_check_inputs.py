"""`weft check` accounts for all that it is given, and says what it did not understand."""
import json
import re

import pytest
from exports import demo, save
from schedulers import Slurm
from weft_paths import weft, weft_json

HANDED = """#!/bin/bash
export NCCL_IB_TC=106 # not NCCL_IB_SL
some-tool submit --runtime-env-json '{"env_vars": {"NCCL_NET": "Socket"}}' -- python3 train.py
"""
POD = """---
kind: Pod
metadata: {name: train-%d}
spec:
  hostNetwork: true
  containers:
    - name: main
      securityContext: {privileged: true}
      resources: {limits: {nvidia.com/gpu: 4}}
      volumeMounts: [{name: shm, mountPath: /dev/shm}]
      env:
        - {name: NCCL_IB_GID_INDEX, value: "0"}
"""


def write(folder, text, name="job.sh"):
    (folder / name).write_bytes(text.encode())
    return folder / name


def alarms(report):
    return [finding["rule"] for finding in report["findings"] if finding["severity"] != "note"]


def test_what_was_not_understood_is_in_every_form_of_the_verdict(tmp_path):
    job = write(tmp_path, HANDED)
    said = weft("check", job, status=4).stdout
    assert "No findings" not in said and "it is handed to `some-tool`" in said
    assert said.splitlines()[-1].endswith(f"not understood: `NCCL_NET` at {job}:3.")
    weft("check", job, "--strict", status=1)

    report = weft_json("check", job, status=4)
    assert [(one["what"], one["line"], one["fate"]) for one in report["inputs"] if one["what"].startswith("NCCL")] == [
        ("NCCL_IB_TC", 2, "judged"), ("NCCL_IB_SL", 2, "harmless"), ("NCCL_NET", 3, "not-understood")]
    assert report["unchecked"][0]["rule"] == "input-not-understood" and "NCCL_NET" in report["unchecked"][0]["reason"]

    run = json.loads(weft("check", job, "--sarif", status=4).stdout)["runs"][0]
    note = run["invocations"][0]["toolExecutionNotifications"][0]
    assert note["level"] == "warning" and note["locations"][0]["physicalLocation"]["region"] == {"startLine": 3}


def test_an_error_beats_it_and_a_comment_excuses_it(tmp_path):
    weft("check", write(tmp_path, HANDED.replace("NCCL_IB_TC=106", "NCCL_IB_RETRY_CNT=20")), status=1)
    excused = write(tmp_path, HANDED.replace("some-tool", "# weft: ignore[input-not-understood] read\nsome-tool"))
    report = weft_json("check", excused)
    assert not report["findings"] and [one["rule"] for one in report["suppressed"]] == ["input-not-understood"]


def test_a_script_that_was_not_given_is_only_unchecked(tmp_path):
    settings = "export NCCL_IB_HCA='=mlx5_0,mlx5_1,mlx5_2,mlx5_3' NCCL_IB_TC=104 NCCL_SOCKET_IFNAME=eno1np0\n"
    options = ["--cluster", "demo:roce", "--nccl", "2.27"]
    weft("check", write(tmp_path, settings + "python train.py\n"), *options, "--strict")
    job = write(tmp_path, settings + "source /site/nccl.sh\npython train.py\n")
    assert "`/site/nccl.sh` was not read" in weft_json("check", job, *options)["unchecked"][0]["reason"]
    weft("check", job, *options, "--strict", status=1)


def test_nodes_of_which_nothing_was_seen_do_not_pass(tmp_path):
    nodes = write(tmp_path, json.dumps({"format": "weft-snapshot", "version": 1, "nodes": [{"name": "a"}]}), "c.json")
    assert weft("check", "--cluster", nodes, status=4).stdout.endswith("not understood: the nodes' network.\n")


def test_a_finding_without_a_line_names_its_file_and_workload(tmp_path):
    named = write(tmp_path, "export NCCL_IB_HCA=ibp\nsrun -N2 ./app\n", "named.sh")
    bare = write(tmp_path, "srun -N2 ./app\n", "bare.sh")
    assert f"--> {bare}\n" in weft("check", named, bare, "--cluster", "demo:coreweave-ib", status=1).stdout
    pods = write(tmp_path, (POD % 1).replace('GID_INDEX, value: "0"', "HCA, value: ibp") + POD % 2, "pods.yaml")
    assert "seen: in `Pod/train-2`" in weft("check", pods, "--cluster", "demo:coreweave-ib", status=1).stdout


def test_the_parts_of_one_job_must_agree(tmp_path):
    step = "NCCL_PROTO=%s srun -w 'gpu[%s]' torchrun --nnodes=4 --rdzv-endpoint=gpu01:1 train.py &\n"
    job = write(tmp_path, step % ("LL", "01-02") + step % ("Simple", "03-04") + "wait\n")
    assert "env-differs-across-ranks" in alarms(weft_json("check", job, status=1))
    role = "{template: {spec: {containers: [{env: [{name: NCCL_ALGO, value: %s}]}]}}}"
    roles = "{kind: PyTorchJob, spec: {pytorchReplicaSpecs: {Master: %s, Worker: %s}}}" % (role % "Ring", role % "Tree")
    assert "env-differs-across-ranks" in alarms(weft_json("check", write(tmp_path, roles, "a.yaml"), status=1))


def test_every_pod_of_many_is_fixed(tmp_path):
    pods = write(tmp_path, "".join(POD % number for number in range(20)), "pods.yaml")
    save(tmp_path, {**demo("dgx-roce"), "synthetic": False})
    weft("check", pods, "--cluster", tmp_path / "cluster.json", "--fix")
    assert "GID_INDEX, value: \"0\"" not in pods.read_text() and pods.read_text().count("NCCL_IB_TC") == 20


def test_two_fixes_add_a_variable_once(tmp_path):
    job = write(tmp_path, "#!/bin/bash\n#SBATCH --nodes=4\nsrun python3 train.py\n")
    weft("check", job, "--cluster", "demo:dgx-roce", "--against", "dgx-roce", "--fix")
    added = re.findall(r"NCCL_\w+(?==)", job.read_text())
    assert "NCCL_IB_TC" in added and len(added) == len(set(added))


@pytest.mark.lab
def test_a_script_is_an_error_when_sbatch_refuses_it(tmp_path):
    directives = [
        "-N1", "--nodes 1 # one", "--nodes=1-1 --exclusive", "-J 'my job'", "--job=x", "--time 5 -c1",
        "--comment=a\\ b", "--ntasks-per-node=1 --no-requeue", "--export=ALL,A=1", "--mem=0 # it's all",
        "--tasks-per-node=1", "",
        "\u2013nodes=1", "\u2014nodes 1", "--nodes = 1", "--nodes=1 one", "--nodes\u00a01", "-J \u201cmy job\u201d",
        "-J 'my job", "--node=1", "--ntasks_per_node=1", "--exlusive", "--nodes=$N", "-nodes=1", "-c {{cpus}}",
        "--export=ALL, A=1", "--exclusive user", "nodes=1", "-N1 \\"]
    sound = "#!/bin/bash\n#SBATCH -N1\nsrun true\n"
    scripts = [sound.replace("-N1", words) for words in directives] + [
        "\ufeff" + sound, "\n" + sound, " " + sound, sound.partition("\n")[2], sound.replace("\n", "\r\n"),
        sound + "# note\r\n", sound + "#SBATCH too late\n"]
    with Slurm(1) as slurm:
        for script in scripts:
            job = write(tmp_path, script)
            answer = slurm.run(["sbatch", "--test-only", str(job)])
            said = weft("check", job, status=1 if answer.returncode else 0).stdout
            assert bool(answer.returncode) == bool(re.search(r"script-refused|carriage-return", said)), script


@pytest.mark.parametrize("lines, found", [
    ("if probe; then export NCCL_IB_RETRY_CNT=20; else export NCCL_IB_RETRY_CNT=7; fi", ["value-out-of-range"]),
    ("export NCCL_DEBUG=loud; a && export NCCL_DEBUG=WARN; b && unset NCCL_DEBUG", ["value-invalid"]),
    ("export NCCL_IB_TIMEOUT=2; docker run $MORE --privileged --ipc host image:1 ./app; exit", ["retries-too-few"]),
    ("probe && export NCCL_IB_RETRY_CNT=20; export NCCL_IB_RETRY_CNT=$(probe)", []),
    ("declare -ux NCCL_NET_GDR_LEVEL=phb", [])])
def test_a_value_that_the_ranks_may_get_is_judged_and_not_edited(tmp_path, lines, found):
    job = write(tmp_path, f"#!/bin/bash\n{lines}\nsrun python train.py\n")
    report = weft_json("check", job, "--diff")
    assert alarms(report) == found and not report["diff"]


def test_a_launch_that_is_cut_in_two_is_an_error(tmp_path):
    job = write(tmp_path, "mpirun -np 16 \\ \n  -x NCCL_IB_TC=106 ./app\n")
    assert alarms(weft_json("check", job, status=1)) == ["variable-not-exported"]


@pytest.mark.parametrize("name, text", [
    ("Dockerfile", "FROM a\nENV NCCL_TEST_HOME=/t NCCL_SOURCE_TAG=v1\nRUN git checkout ${NCCL_SOURCE_TAG}\n"),
    ("agent.yaml", "{kind: DaemonSet, spec: {template: {spec: {containers: [{name: pause}]}}}}"),
    ("chore.yaml", "{kind: Pod, spec: {containers: [{name: a, command: [kubectl, get, nodes]}]}}")])
def test_what_is_not_for_the_ranks_draws_no_alarm(tmp_path, name, text):
    assert not alarms(weft_json("check", write(tmp_path, text, name)))


@pytest.mark.parametrize("text, cause", [("```yaml\nkind: Pod\n```\n", "backticks"),
                                         ("kind: Pod\nspec:\n\tcontainers:\n\t- a: b\n", "tabs"),
                                         ("apiVersion:\u00a0v1\nkind: Pod\n", "line 1 holds a no-break space")])
def test_a_pasted_manifest_is_refused_with_the_cause(tmp_path, text, cause):
    assert cause in weft("check", write(tmp_path, text, "pod.yaml"), status=2).stderr
