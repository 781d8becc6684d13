"""The ladder and tuning in an allocation of real Slurm."""
import signal
from pathlib import Path

import pytest
from exports import PYXIS, STAND_INS
from measuring import Tester, assert_a_death_is_survived, small_node, user_in_slurm, wire_rails
from probing import wait_for
from schedulers import Slurm
from weft_paths import WEFT, weft, weft_json

pytestmark = pytest.mark.lab
NAMES = [f"n{i}" for i in range(1, 7)]


@pytest.fixture(scope="module")
def slurm():
    switches = ["SwitchName=leaf1 Nodes=n[1-3]", "SwitchName=leaf2 Nodes=n[4-6]", "SwitchName=spine Switches=leaf[1-2]"]
    with Slurm([small_node(name, i + 1) for i, name in enumerate(NAMES)], topology=switches) as running:
        wire_rails(running.lab, NAMES)
        running.run([WEFT, "probe", "--via", "slurm", *NAMES, "-o", running.dir / "cluster.json"], check=True)
        yield running


def queue(slurm):
    return slurm.run(["squeue", "--noheader", "--format=%j %T"]).stdout.splitlines()


@pytest.fixture
def user(slurm, tmp_path):
    wait_for(lambda: not queue(slurm))
    user = Tester(slurm.lab, NAMES, slurm.dir / "cluster.json", tmp_path, slurm.env, lambda argv: list(map(str, argv)))
    yield user
    wait_for(lambda: not queue(slurm))


def test_one_allocation_serves_the_whole_ladder_and_racks_are_slurms(user):
    run = user.run("verify", "--nodelist", "n[2-5]")
    assert set(run.statuses().values()) == {"passed"} and len(run.statuses()) == 7
    assert run.summary["racks"] == [{"name": "leaf1", "nodes": ["n2", "n3"]}, {"name": "leaf2", "nodes": ["n4", "n5"]}]
    assert "salloc --job-name=weft-verify --exclusive --nodes=4" in run.said
    assert len({rank["SLURM_JOB_ID"] for rank in user.ranks()}) == 1
    read = weft_json("log", run.folder / run.rungs["nccl-all"]["measurements"][0]["log"], "--cluster", user.snapshot)
    assert "other settings" not in weft("report", user.snapshot, "--measured", run.folder, "-o", "-",
                                        status=None).stdout
    assert len(read["results"]) == 1 and [one for one in read["findings"] if one["severity"] != "note"] == []
    user.assert_nothing_is_left()


def test_the_probe_over_ssh_also_reads_the_topology(slurm, tmp_path):
    slurm.lab.run([WEFT, "probe", "n4", "-F", slurm.lab.ssh_config, "-o", tmp_path / "one.json"], check=True)
    assert '"labels":{"slurm/switch":"leaf2"}' in (tmp_path / "one.json").read_text()


def test_a_broken_node_is_isolated_by_pairs_and_the_rest_run_together(user):
    user.plant("broken-n5")
    run = user.run("verify", "--rung", "nccl-pairs,nccl-all", status=1)
    assert run.excluded == ["n5"] and run.statuses() == {"nccl-pairs": "failed", "nccl-all": "passed"}


def test_a_slow_node_among_all_is_narrowed_down_by_halves(user):
    user.plant("slow-n2")
    run = user.run("verify", "--rung", "nccl-all", status=1)
    assert run.excluded == ["n2"] and len(run.rungs["nccl-all"]["measurements"]) <= 8
    assert "the others do well together" in run.said


def test_a_fall_back_to_tcp_fails_whatever_the_figures(user):
    user.plant("tcp")
    assert "TCP" in user.run("verify", "--rung", "nccl-all", "--nodelist", "n[1-2]", status=1).said


def test_a_drained_node_is_not_waited_for(user, slurm):
    slurm.run(["scontrol", "update", "NodeName=n6", "State=DRAIN", "Reason=test"], check=True)
    try:
        run = user.run("verify", "--rung", "bootstrap", "--nodelist", "n[4-6]", status=3)
    finally:
        slurm.run(["scontrol", "update", "NodeName=n6", "State=RESUME"], check=True)
    assert run.summary["unreachable"] == [{"node": "n6", "reason": "Slurm has it as drained", "ports": []}]


def test_the_ranks_run_in_the_plans_container(user, slurm):
    user.install("srun", PYXIS.replace("/usr/bin/srun", str(slurm.dir / "bin/srun")))
    user.env = slurm.env | {"PATH": f"{user.tools}:{slurm.env['PATH']}"}
    user.install("enroot", f'echo "$SLURMD_NODENAME $*" >>{user.tools}/removed\n')
    user.run("verify", "--rung", "nccl-all", "--nodelist", "n[1-2]", "--image", "registry.example/tests:1")
    assert sorted(line.rstrip("0123456789") for line in (user.tools / "removed").read_text().splitlines()) == [
        "n1 remove --force pyxis_job-", "n2 remove --force pyxis_job-"]
    assert {(rank["STAND_IN_IMAGE"], rank["NCCL_SOCKET_IFNAME"]) for rank in user.ranks()} == {
        ("registry.example#tests:1", "eno1")}


def test_apptainer_runs_an_image_that_was_pulled_for_the_run(user, slurm):
    user.install("apptainer", STAND_INS["apptainer"])
    user.env = slurm.env | {"PATH": f"{user.tools}:{slurm.env['PATH']}"}
    user.wrap = lambda argv: ["env", f"--chdir={user.tools}", *map(str, argv)]
    user.run("verify", "--rung", "nccl-all", "--nodelist", "n[1-2]", "--image", "a:1",
             "--answer", "container=apptainer")
    assert {rank["STAND_IN_IMAGE"] for rank in user.ranks()} == {"docker://a:1"}
    assert not list(user.tools.glob("*.sif"))


@pytest.mark.parametrize("rung, login, stop", [("nccl-all", False, signal.SIGINT), ("perftest", True, signal.SIGINT),
                                               ("nccl-all", False, signal.SIGKILL)])
def test_no_job_and_no_process_is_left_when_weft_is_stopped(user, slurm, rung, login, stop):
    user.plant("hang", "stubborn")
    if login:
        user.wrap = slurm.lab.wrap
    process = user.start("verify", "--rung", rung, "--nodelist", "n[1-2]", *["--login", "login"] * login)
    wait_for(lambda: "sleep 600 " in user.leftovers(), 120)
    process.send_signal(stop)
    user.finish(process, 130 if stop == signal.SIGINT else -stop)
    user.assert_nothing_is_left()


def test_slurm_is_found_where_only_the_profile_of_the_login_node_has_it(user, slurm):
    user.wrap = slurm.lab.wrap
    home = slurm.lab.dir / "login/home/weft"
    (home / "shells").mkdir()
    for shell in ("sh", "bash"):
        (home / "shells" / shell).symlink_to(f"/bin/{shell}")
    (home / ".bashrc").write_text("[ $BARE ] || export BARE=yes PATH=~/shells\n")
    try:
        run = user.run("verify", "--rung", "bootstrap", "--nodelist", "n[1-2]", "--login", "login")
    finally:
        (home / ".bashrc").unlink()
    assert run.statuses() == {"bootstrap": "passed"}


def test_no_process_is_left_after_a_time_limit(user):
    user.plant("hang", "stubborn")
    run = user.run("verify", "--rung", "nccl-all", "--nodelist", "n[1-2]", "--timeout", "2", status=1)
    assert "ended after 2 s" in run.said
    user.assert_nothing_is_left()


def test_ctrl_c_in_the_queue_takes_the_request_back(user, slurm):
    other = slurm.run(["sbatch", "--parsable", "-w", "n1", "-o", "/dev/null", "--wrap", "sleep 300"]).stdout.strip()
    process = user.start("verify", "--nodelist", "n[1-2]")
    wait_for(lambda: "weft-verify PENDING" in queue(slurm), 120)
    process.send_signal(signal.SIGINT)
    assert user.finish(process, 130).summary["status"] == "not-checked"
    assert "weft-verify PENDING" not in queue(slurm)
    slurm.run(["scancel", other], check=True)


def test_tuning_alternates_over_two_nodes(user):
    (user.state / "gains").write_text("NCCL_BUFFSIZE=8388608 1.05\n")
    run = user.run("tune", "--try", "NCCL_BUFFSIZE=8388608", "--repeats", "3", "--nodelist", "n[1-2]")
    assert [experiment["advice"] for experiment in run.summary["experiments"]] == ["adopt"]
    jobs = (user.state / "runs").read_text().split()
    changed = ["NCCL_BUFFSIZE" in Path(job, "env-3").read_text() for job in jobs[1:]]
    assert changed == [False, True, True, False, False, True]


def test_a_node_that_dies_in_a_test_is_named_and_the_rest_go_on(tmp_path):
    with Slurm([small_node(name, i + 1) for i, name in enumerate(NAMES[:4])]) as slurm:
        assert_a_death_is_survived(user_in_slurm(slurm, tmp_path))


def test_sharp_is_credited_only_when_the_logs_show_it_at_work(tmp_path):
    with Slurm([small_node(name, i + 1, link="ib") for i, name in enumerate(NAMES[:2])]) as slurm:
        user = user_in_slurm(slurm, tmp_path)
        (user.state / "gains").write_text("NCCL_COLLNET_ENABLE=1 1.2\n")
        user.plant("sharp")
        sharp = ("tune", "--recipe", "sharp", "--repeats", "3")
        assert user.run(*sharp).summary["experiments"][0]["advice"] == "adopt"
        assert {(rank.get("NCCL_NET_PLUGIN"), rank.get("SHARP_COLL_ENABLE_PCI_RELAXED_ORDERING"))
                for rank in user.ranks()} >= {("none", None), (None, "1")}
        user.plant("sharp-busy")
        assert "do not show SHARP in use" in user.run(*sharp, status=4).said
