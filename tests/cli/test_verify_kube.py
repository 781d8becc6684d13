"""Kubernetes test jobs: a real API server takes them, and their Pods' own commands run on the lab's nodes.

The lab has no kubelet that starts Pods, so `start_pods` does it, and no operator, so an MPIJob is only validated.
"""
import json
import os
import signal
import subprocess

import pytest
from exports import IMAGE, demo, save
from lab import Lab
from measuring import Run, Tester, small_node, start_pods, waiting, wire_rails
from probing import wait_for
from schedulers import KubeApi
from weft_paths import SHARED, WEFT, weft

NAMES = ["n1", "n2", "n3"]


def real_looking(folder, profile):
    snapshot = demo(profile)
    del snapshot["synthetic"]
    return save(folder, snapshot)


def write_jobs(folder, snapshot, *options, verb="verify"):
    done = weft(verb, "--via", "kubectl", "--cluster", snapshot, "--image", IMAGE, "-o", folder / "run", *options,
                status=4)
    return Run(folder / "run", 4, done.stdout)


@pytest.mark.kube
@pytest.mark.shared
def test_the_api_server_takes_every_job_and_the_script_leaves_none_behind(tmp_path):
    with KubeApi() as api:
        api.install_crds(next((SHARED / "crds").glob("*mpi*")).read_text())
        for profile in ("dgx-roce", "coreweave-ib"):
            (tmp_path / profile).mkdir()
            run = write_jobs(tmp_path / profile, real_looking(tmp_path / profile, profile), "--profile", profile)
            assert run.summary["status"] == "not-checked" and run.summary["jobs_to_run"] == len(waiting(run.folder)) > 5
            done = api.apply("---\n".join(path.read_text() for path in waiting(run.folder)))
            assert done.returncode == 0, done.stderr
            assert {item["kind"] for item in json.loads(done.stdout)["items"]} == {"Service", "Pod", "MPIJob"}

        def left():
            return api.run([*api.kubectl, "get", "pods,services", "-l", "app.kubernetes.io/name", "-o", "name"]).stdout
        with subprocess.Popen([run.folder / "run-jobs.sh"], env=api.env, start_new_session=True) as script:
            wait_for(lambda: list((run.folder / "jobs").glob("*.part")), 90)
            assert "pod/" in left()
            os.killpg(script.pid, signal.SIGTERM)
            assert script.wait(90) == 130
        assert left() == "" and not list((run.folder / "jobs").glob("*.out"))


@pytest.mark.lab
def test_the_logs_are_judged_and_call_for_further_jobs(tmp_path):
    with Lab([small_node(name, i + 1) for i, name in enumerate(NAMES)]) as lab:
        wire_rails(lab, NAMES)
        assert lab.run([WEFT, "probe", *NAMES, "-F", lab.ssh_config, "-o", tmp_path / "cluster.json"]).returncode == 0
        user = Tester(lab, NAMES, tmp_path / "cluster.json", tmp_path)
        user.plant("slow-n3-mlx5_0")
        run = write_jobs(tmp_path, user.snapshot, "--attachment", "host", "--rung", "bootstrap,mtu,perftest,nccl-node")
        assert "run-jobs.sh" in run.said and set(run.statuses().values()) == {"not-checked"}
        assert weft("verify", "--read", run.folder, status=4).stdout == run.said
        for _ in range(2):
            for manifest in waiting(run.folder):
                start_pods(user, manifest)
            run = Run(run.folder, 1, weft("verify", "--read", run.folder, status=1).stdout)
    assert run.statuses() == {"bootstrap": "passed", "mtu": "passed", "perftest": "slow", "nccl-node": "passed"}
    assert run.excluded == ["n3"] and run.summary["jobs_to_run"] == 0
    for log in run.folder.rglob("*.out"):
        log.write_text(log.read_text().replace(" on n1 device", " on n2 device"))
    assert "its log is of a run on n2" in weft("verify", "--read", run.folder, status=None).stdout


def test_an_mpijobs_log_is_read_and_an_empty_one_proves_nothing(tmp_path):
    run = write_jobs(tmp_path, real_looking(tmp_path, "coreweave-ib"), "--recipe", "sharp", "--repeats", "3",
                     verb="tune")
    texts = [path.read_text() for path in waiting(run.folder)]
    assert len(texts) == 6 and sum("NCCL_COLLNET_ENABLE=1" in text for text in texts) == 3
    snapshot = json.loads((run.folder / "cluster.json").read_text())
    hosts = [node["name"] for node in snapshot["nodes"] for _ in node["gpus"]]
    for path, text in zip(waiting(run.folder), texts):
        speed = 440 if "NCCL_COLLNET_ENABLE=1" in text else 370
        half = f"  40000  {speed * len(hosts) / 2 / (len(hosts) - 1):.2f}  {speed}  0"
        path.with_suffix(".out").write_text("\r\n".join([
            "# nThread 1 nGpus 1 minBytes 8 maxBytes 8589934592 step: 2(factor)",
            *(f"#  Rank {rank} Group  0 Pid 1 on {host} device 0 [0x1b] H100" for rank, host in enumerate(hosts)),
            "#  size  count  type  redop  root  time  algbw  busbw #wrong  time  algbw  busbw #wrong",
            f"  8589934592  2147483648  float  sum  -1{half}{half}",
            "# Out of bounds values : 0 OK", "# Avg bus bandwidth    : 1.5", ""]))
    said = weft("tune", "--read", run.folder, status=4).stdout
    assert "370 GB/s became 440" in said and "do not show SHARP in use" in said
    path.with_suffix(".out").write_text("")
    assert "its log is empty" in weft("tune", "--read", run.folder, status=4).stdout
