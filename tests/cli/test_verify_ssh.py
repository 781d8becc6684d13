"""The ladder over real sshd, on a real network of namespaces in which faults are planted."""
import json
import re
import signal
import subprocess

import pytest
from lab import Lab
from measuring import (INNER_SSH, RAILS, Run, Tester, assert_a_death_is_survived, small_node, start_inner_sshd,
                       user_over_ssh, wire_rails)
from probing import converse, wait_for
from weft_paths import WEFT, weft

pytestmark = pytest.mark.lab
NAMES = ["n1", "n2", "n3", "n4"]
RAIL0, RAIL1 = RAILS.values()


@pytest.fixture(scope="module")
def lab():
    with Lab([small_node(name, i + 1, rack=i // 2) for i, name in enumerate(NAMES)]) as running:
        wire_rails(running, NAMES, racks=2)
        for name in NAMES:
            start_inner_sshd(running, name)
        done = running.run([WEFT, "probe", *NAMES, "-F", running.ssh_config, "-o", running.dir / "cluster.json"])
        assert done.returncode == 0, done.stderr
        yield running


@pytest.fixture
def user(lab, tmp_path):
    user = Tester(lab, NAMES, lab.dir / "cluster.json", tmp_path)
    user.install("ssh", INNER_SSH)
    return user


def test_a_healthy_fabric_passes_every_rung_with_the_plans_settings(user):
    run = user.run("verify", "--answer", "traffic-class=106", "--set", "ODD=it's $(two) words")
    assert run.statuses() == dict.fromkeys(
        ["bootstrap", "mtu", "cross-rail", "perftest", "nccl-node", "nccl-pairs", "nccl-all"], "passed")
    assert run.summary["racks"] == [{"name": "10.20.0.0/24", "nodes": ["n1", "n2"]},
                                    {"name": "10.21.0.0/24", "nodes": ["n3", "n4"]}]
    assert {test["value"] for test in run.rungs["mtu"]["measurements"]} == {9000}
    assert {test["crosses_racks"] for test in run.rungs["nccl-pairs"]["measurements"]} == {True, False}
    assert all("-x 3 --tclass=106" in line for line in (user.state / "perftest").read_text().splitlines())
    assert {(rank["NCCL_IB_HCA"], rank["NCCL_IB_TC"], rank["ODD"]) for rank in user.ranks()} == {
        ("=mlx5_0,mlx5_1", "106", "it's $(two) words")}
    assert json.loads(weft("verify", "--read", run.folder, "--json").stdout) == run.summary
    user.assert_nothing_is_left()


def test_mpirun_reaches_nodes_whose_names_in_slurm_do_not_resolve(user, tmp_path):
    cluster = json.loads(user.snapshot.read_text())
    for node in cluster["nodes"]:
        node["scheduler_name"] = "slot-" + node["name"]
    user.snapshot = tmp_path / "renamed.json"
    user.snapshot.write_text(json.dumps(cluster))
    assert user.run("verify", "--rung", "nccl-all", "--nodelist", "n[1-2]").statuses() == {"nccl-all": "passed"}
    assert {rank["WEFT_NODE"] for rank in user.ranks()} == {"slot-n1", "slot-n2"}


def test_a_small_mtu_on_one_switch_port_is_found(user, lab):
    with lab.rewired([("n3", RAIL1)], mtu=1500):
        run = user.run("verify", "--rung", "bootstrap,mtu", status=1)
    assert run.statuses() == {"bootstrap": "passed", "mtu": "failed"}
    assert run.rungs["mtu"]["conclusions"] == [
        "n3, `mlx5_1`: fails with every partner: a small MTU on the path: 1500 bytes pass, and 9000 do not"]
    assert run.excluded == ["n3"] and "--exclude=n3" in run.said


def test_a_partition_between_racks_is_found(user, lab):
    with lab.rewired([(name, rail) for name in ("n3", "n4") for rail in (RAIL0, RAIL1)]):
        run = user.run("verify", "--rung", "mtu", status=1)
    assert run.rungs["mtu"]["conclusions"][0].startswith("every rail: works within a rack, fails across racks")
    assert run.excluded == []


def test_a_partition_of_the_bootstrap_network_stops_the_climb(user, lab):
    with lab.rewired([("n1", "eno1"), ("n3", "eno1")]):
        run = user.run("verify", "--rung", "bootstrap,perftest", status=1)
    assert "a partition: works within each of n[1,3] and n[2,4]" in run.rungs["bootstrap"]["conclusions"][0]
    assert run.statuses() == {"bootstrap": "failed", "perftest": "not-checked"}
    assert not (user.state / "perftest").exists()


def test_rails_that_are_apart_matter_unless_the_plan_knows(user, lab):
    with lab.rewired([(name, RAIL1) for name in NAMES]):
        unaware = user.run("verify", "--rung", "mtu,cross-rail")
        aware = user.run("verify", "--rung", "cross-rail", "--answer", "rails-apart=yes")
    assert unaware.statuses() == {"mtu": "passed", "cross-rail": "warning"} and "NCCL_CROSS_NIC=0" in unaware.said
    assert aware.statuses() == {"cross-rail": "passed"} and "do not reach each other" in aware.said


def test_a_slow_rail_and_a_slow_node_are_isolated_and_the_rest_go_on(user):
    user.plant("slow-n2-mlx5_1")
    run = user.run("verify", "--rung", "perftest,nccl-all", status=1)
    assert run.rungs["perftest"]["conclusions"] == [
        "n2, `mlx5_1`: is slow with every partner: 96.2 Gb/s, where others reach 385"]
    assert run.excluded == ["n2"] and run.rungs["nccl-all"]["measurements"][0]["nodes"] == ["n1", "n3", "n4"]
    page = weft("report", user.snapshot, "--measured", run.folder, "-o", "-", status=1).stdout
    assert re.search(r"n2</td>.*?mlx5_1.*?0000:40:00.0.*?was slow in the test", page.split('id="ports"')[1], re.DOTALL)
    assert "other settings" not in page
    user.plant("slow-n4")
    assert user.run("verify", "--rung", "nccl-node", status=1).excluded == ["n4"]


def test_the_real_ucx_perftest_is_started_and_read(user):
    """The nodes' RDMA devices are only files, so it fails on them, and passes only when turned to TCP."""
    ucx = ("verify", "--rung", "ucx", "--answer", "ucx=rdma", "--nodelist", "n[1-2]", "--timeout", "60")
    assert "mlx5_0:1" in user.run(*ucx, status=1).rungs["ucx"]["conclusions"][0]
    user.install("ucx_perftest", 'UCX_TLS=tcp UCX_NET_DEVICES=eno1 exec /usr/bin/ucx_perftest "$@" -n 10')
    tests = user.finish(user.start(*ucx), None).rungs["ucx"]["measurements"]
    assert len(tests) == 2 and all(test["value"] > 0 for test in tests)


def test_a_missing_tool_is_not_checked_and_never_passed(user):
    run = user.run("verify", "--rung", "bootstrap,nccl-node", stand_ins=False, status=4)
    assert run.statuses() == {"bootstrap": "passed", "nccl-node": "not-checked"}
    assert run.summary["status"] == "not-checked" and run.said.splitlines()[-1].startswith("not proven")
    assert "`all_reduce_perf` is not installed" in run.rungs["nccl-node"]["summary"]


def test_ranks_that_do_not_start_or_do_not_meet_prove_nothing(user):
    user.plant("no-mpi")
    pair = ("--rung", "nccl-pairs", "--nodelist", "n[1-2]")
    assert "built with MPI" in user.run("verify", *pair, status=4).said
    user.install("ssh", "echo 'Permission denied (publickey).' >&2; exit 255")
    assert "the ranks did not start: Permission denied" in user.run("verify", *pair, status=4).said


def test_a_node_that_does_not_answer_is_not_passed(user, lab, tmp_path):
    config = tmp_path / "config"
    config.write_text("Host n4\n  Port 2101\n" + lab.ssh_config.read_text())
    command = user.command("verify", "--yes", "--rung", "bootstrap")
    command[command.index("-F") + 1] = config
    done = subprocess.run(command, env=user.env, capture_output=True, text=True, timeout=120)
    run = Run(user.output, done.returncode, done.stdout)
    assert run.status == 3 and run.summary["status"] == "not-checked" and "n4: connection refused" in run.said


def test_it_shows_what_will_run_and_asks_first(user, lab):
    sessions = lab.log("n1").count("Starting session")
    status, said = converse(user.command("verify", "--rung", "bootstrap"), ["no"], user.env)
    assert status == 2 and "ping -c 1 10.0.0." in said and "export NCCL_IB_HCA=" in said
    unasked = subprocess.run(user.command("verify"), stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert unasked.returncode == 2 and "--yes" in unasked.stderr
    assert lab.log("n1").count("Starting session") == sessions and not list(user.folder.iterdir())
    assert converse(user.command("verify", "--rung", "bootstrap"), ["yes"], user.env)[0] == 0


@pytest.mark.parametrize("rung", ["perftest", "nccl-pairs"])
def test_nothing_is_left_after_a_time_limit(user, rung):
    user.plant("hang", "stubborn")
    run = user.run("verify", "--rung", rung, "--nodelist", "n[1-2]", "--timeout", "2", status=1)
    assert "2 s" in run.rungs[rung]["conclusions"][0]
    user.assert_nothing_is_left()


@pytest.mark.parametrize("rung, client, stop", [("perftest", "libssh", signal.SIGINT),
                                                ("nccl-all", "openssh", signal.SIGINT),
                                                ("nccl-all", "libssh", signal.SIGKILL)])
def test_nothing_is_left_when_weft_is_stopped(user, rung, client, stop):
    user.plant("hang", "stubborn")
    process = user.start("verify", "--rung", rung, "--nodelist", "n[1-2]", "--ssh-client", client)
    wait_for(lambda: user.leftovers().count("sleep 600 ") == (1 if rung == "perftest" else 4), 120)
    process.send_signal(stop)
    run = user.finish(process, 130 if stop == signal.SIGINT else -stop)
    assert stop == signal.SIGKILL or (run.summary["cancelled"] and run.statuses() == {rung: "not-checked"})
    user.assert_nothing_is_left()


def test_from_a_login_node(user):
    home = user.lab.dir / "n1/home/weft"
    (home / ".bashrc").write_text(f"PATH={user.tools}:$PATH\n")
    try:
        through = ("--login", "n1", "--nodelist", "n[2-3]")
        run = user.run("verify", "--rung", "mtu,perftest", *through)
        assert run.statuses() == {"mtu": "passed", "perftest": "passed"}
        user.plant("hang")
        process = user.start("verify", "--rung", "perftest", *through)
        wait_for(lambda: "sleep 600 " in user.leftovers(), 120)
        process.send_signal(signal.SIGINT)
        user.finish(process, 130)
        user.assert_nothing_is_left()
    finally:
        (home / ".bashrc").write_text("")


def test_a_node_that_dies_in_a_test_is_named_and_the_rest_go_on(tmp_path):
    with Lab([small_node(name, i + 1) for i, name in enumerate(NAMES)]) as lab:
        assert_a_death_is_survived(user_over_ssh(lab, tmp_path))
