"""The Verify page, over real SSH servers, in real Slurm, on this machine, and as Kubernetes jobs."""
import subprocess

import pytest
from lab import Lab
from measuring import Workstation, small_node, start_pods, user_in_slurm, user_over_ssh, waiting
from probing import wait_for
from schedulers import Slurm
from weft_paths import BIN

NAMES = ["n1", "n2", "n3"]


def nodes(**options):
    return [small_node(name, i + 1, **options) for i, name in enumerate(NAMES)]


def window_test(tag, user, folder, *settings):
    return ["env", f"LAB_OUTPUT={folder}", f"LAB_TOOLS={user.tools}", f"LAB_CLUSTER={user.snapshot}", *settings,
            BIN / "test-ui", tag]


def assert_passed(done):
    assert done.returncode == 0 and "All tests passed" in done.stdout, done.stdout + done.stderr


@pytest.mark.lab
def test_the_window_climbs_the_ladder_and_cancel_leaves_nothing(tmp_path):
    with Lab(nodes()) as lab:
        user = user_over_ssh(lab, tmp_path)
        lab.known_hosts.write_text("".join(lab.known_hosts.read_text().splitlines(keepends=True)[1:]))
        user.plant("slow-n3-mlx5_1")
        assert_passed(lab.run(window_test("[verify-ssh]", user, tmp_path, f"LAB_SSH_CONFIG={lab.ssh_config}"),
                              timeout=600))
        user.assert_nothing_is_left()


@pytest.mark.lab
def test_the_window_proves_and_tries_sharp_in_slurm(tmp_path):
    with Slurm(nodes(link="ib")) as slurm:
        user = user_in_slurm(slurm, tmp_path)
        user.plant("sharp")
        (user.state / "gains").write_text("NCCL_COLLNET_ENABLE=1 1.2\n")
        assert_passed(slurm.run(window_test("[verify-slurm]", user, tmp_path), timeout=600))
        wait_for(lambda: not slurm.run(["squeue", "--noheader"]).stdout)


def test_the_window_tunes_this_machine(tmp_path):
    here = Workstation(tmp_path)
    (here.state / "gains").write_text("NCCL_PROTO=Simple 1.1\nNCCL_NTHREADS=64 0.6\n")
    assert_passed(subprocess.run(window_test("[verify-local]", here, tmp_path), capture_output=True, text=True,
                                 timeout=600))


@pytest.mark.lab
def test_the_window_writes_kubernetes_jobs_and_reads_their_logs(tmp_path):
    with Lab(nodes()) as lab:
        user = user_over_ssh(lab, tmp_path)
        with subprocess.Popen(window_test("[verify-kube]", user, tmp_path), stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, text=True) as window:
            wait_for(lambda: list(tmp_path.glob("weft-*/summary.json")) or window.poll() is not None, 120)
            for folder in tmp_path.glob("weft-*"):
                for manifest in waiting(folder):
                    start_pods(user, manifest)
            (tmp_path / "jobs-have-run").touch()
            said = window.communicate(timeout=300)[0]
        assert window.returncode == 0 and "All tests passed" in said, said
