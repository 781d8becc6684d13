"""The probe from inside a step of real Slurm."""
import contextlib
import signal
import subprocess

import pytest
from ibfabric import SCANNER, on_infiniband
from lab import dgx
from probing import Operator, converse, wait_for
from schedulers import Slurm
from weft_paths import WEFT, weft

pytestmark = pytest.mark.lab


@pytest.fixture(scope="module")
def slurm():
    with Slurm([dgx(f"n{i}", i) | {"programs": SCANNER} for i in (1, 2, 3)]) as running:
        running.run(["scontrol", "update", "NodeName=n3", "State=DRAIN", "Reason=test"], check=True)
        yield running


class SlurmUser(Operator):
    """Works on the login node, unless told to go through it."""

    def __init__(self, slurm, folder):
        super().__init__(slurm.lab, folder)
        self.env = slurm.env

    def command(self, *arguments):
        if "--login" in arguments or "ssh" in arguments:
            return super().command(*arguments)
        return [WEFT, "probe", "-o", self.output, *arguments]


@pytest.fixture
def user(slurm, tmp_path):
    wait_for(lambda: not queue(slurm))
    return SlurmUser(slurm, tmp_path)


def queue(slurm, *options):
    return slurm.run(["squeue", "-h", "-o", "%j", *options]).stdout.split()


@contextlib.contextmanager
def job_on_every_node(slurm):
    job = slurm.run(["sbatch", "--parsable", "-N2", "--exclusive", "-o", "/dev/null", "--wrap", "sleep 99"], check=True)
    try:
        wait_for(lambda: queue(slurm, "-t", "RUNNING"))
        yield job.stdout.strip()
    finally:
        slurm.run(["scancel", job.stdout.strip()])


@pytest.mark.parametrize("way", [[], ["--login", "login"]], ids=["here", "login"])
def test_needs_no_host_names(user, way):
    probed = user.probe("--via", "slurm", "--partition", "gpu", "--time", "2", *way)
    assert "srun " in probed.said and "--partition=gpu --time=2" in probed.said
    assert "2 of the partition's 3" in probed.said
    assert list(probed.nodes) == ["n1", "n2"]
    for name, node in probed.nodes.items():
        assert (node["scheduler_name"], node["seen"]["in"], node["seen"]["via"]) == (name, "slurm", "slurm")
        assert len(node["hcas"]) == 12 and len(node["hcas"][0]["ports"][0]["gids"]) == 4
    assert probed.nodes["n2"]["netdevs"][1]["addrs"] == ["10.0.0.4/24"]


def test_a_scan_of_the_fabric_is_one_more_request(slurm, user):
    user.env = {**slurm.env, "PATH": f"{slurm.dir}/bin:/usr/local/bin:/usr/bin:/bin"}
    with on_infiniband(slurm.lab):
        probed = user.probe("--via", "slurm", "--nodes", "2", "--scan-fabric")
    assert probed.said.count("srun --job-name") == 2 and "--nodelist=n1 " in probed.said
    assert probed.nodes["n2"]["hcas"][0]["ports"][0]["peer"] == {"switch": "leaf", "port": "2"}


def test_a_scan_that_is_declined_is_not_asked_for_again(slurm, user):
    with on_infiniband(slurm.lab):
        probed = user.probe("n[1-2]", "--via", "slurm", "--scan-fabric", answers=["yes", "no"])
    assert "declined" in probed.nodes["n2"]["unknown"]["switches"]


def test_a_step_shows_the_jobs_limits_beside_the_hosts(user, tmp_path):
    user.probe("n1", "--via", "ssh")
    user.output.rename(tmp_path / "host.json")
    limited = ["sh", "-c", 'ulimit -S -l 64; exec "$@"', "sh"]
    subprocess.run([*limited, *user.command("n1", "--via", "slurm", "--srun=--propagate=MEMLOCK")], env=user.env,
                   check=True, stdin=subprocess.DEVNULL)
    table = weft("diff", tmp_path / "host.json", user.output, status=1).stdout.splitlines()
    assert table[0].split()[2:] == ["Old", "(host)", "New", "(slurm)"]
    assert any("memlock limit" in row and row.endswith(" 64 KiB") for row in table)


def test_nodes_that_cannot_run_are_rows_and_are_not_waited_for(user):
    probed = user.probe("n[1-4]", "--via", "slurm", status=3)
    assert list(probed.nodes) == ["n1", "n2"]
    assert probed.failed == {"n3": "Slurm has it as drained", "n4": "Slurm lists no such node"}


def test_a_request_that_slurm_refuses(user):
    assert "nowhere" in user.probe("--via", "slurm", "--partition", "nowhere", status=2).said
    assert "not available" in user.probe("--via", "slurm", "--gpus-per-node", "9", status=2).said
    assert "not running" in user.probe("--via", "slurm", "--jobid", "9999", status=2).said
    assert not user.output.exists()


def test_on_a_terminal_it_asks_before_spending(slurm, user):
    jobs = len(queue(slurm, "-t", "all"))
    status, said = converse(user.command("--via", "slurm", "-N", "1"), ["no"], user.env)
    assert status == 2 and "--nodes=1" in said and len(queue(slurm, "-t", "all")) == jobs
    assert len(user.probe("--via", "slurm", "-N", "1", answers=["yes"]).nodes) == 1


def test_inside_a_running_job(slurm, user):
    with job_on_every_node(slurm) as job:
        assert list(user.probe("--via", "slurm", "--jobid", job).nodes) == ["n1", "n2"]


@pytest.mark.parametrize("way", [[], ["--login", "login"]], ids=["here", "login"])
def test_waits_visibly_and_leaves_the_queue_when_cancelled(slurm, user, way):
    with job_on_every_node(slurm):
        with subprocess.Popen(user.command("--via", "slurm", *way), env=user.env, stdin=subprocess.DEVNULL,
                              stderr=subprocess.PIPE, text=True) as process:
            assert any("queued and waiting" in line for line in process.stderr)
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == 130
        wait_for(lambda: "weft-probe" not in queue(slurm))
    assert not user.output.exists()


def test_a_partition_names_the_hosts_for_ssh(user):
    nodes = user.probe("--via", "ssh", "--partition", "gpu").nodes
    assert [(name, node["scheduler_name"], node["seen"]["in"]) for name, node in nodes.items()] == [
        (name, name, "host") for name in ("n1", "n2", "n3")]


def test_a_line_that_srun_cuts_is_read_whole(user, tmp_path):
    prolog = tmp_path / "prolog"
    unstarted = [f"ip-10-1-{number}-a" for number in range(100)]
    prolog.write_text(f"#!/bin/sh\necho export SLURM_STEP_NODELIST={','.join(unstarted)},n1,n2\n")
    prolog.chmod(0o755)
    probed = user.probe("--via", "slurm", f"--srun=--task-prolog={prolog}", status=3)
    assert list(probed.nodes) == ["n1", "n2"] and sorted(probed.failed) == sorted(unstarted)


def test_a_node_under_maintenance_in_a_partition_of_its_own(slurm, user):
    slurm.run(["scontrol", "create", "PartitionName=repair", "Nodes=n2"], check=True)
    slurm.run(["scontrol", "update", "PartitionName=gpu", "Nodes=n1,n3"], check=True)
    slurm.run(["scontrol", "create", "reservation", "ReservationName=fix", "StartTime=now", "Duration=10", "Users=root",
               "Flags=maint", "Nodes=n2"], check=True)
    try:
        wait_for(lambda: "maint" in slurm.run(["sinfo", "-hN", "-o", "%T"]).stdout)
        assert list(user.probe("n2", "--via", "slurm", "--srun=--reservation=fix").nodes) == ["n2"]
        assert "has it as maint" in user.probe("n2", "--via", "slurm", status=3).said
    finally:
        slurm.run(["scontrol", "delete", "ReservationName=fix"])
        slurm.run(["scontrol", "update", "PartitionName=gpu", "Nodes=n[1-3]"])
        slurm.run(["scontrol", "delete", "PartitionName=repair"])
