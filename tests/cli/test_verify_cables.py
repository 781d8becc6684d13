"""The ladder and the health check on direct cables, a ring, planes and an NVLink domain."""
import contextlib
import re
import subprocess

import pytest
from exports import export, settings
from lab import Lab
from machines import spark_pair, spark_ring, tray, with_planes
from measuring import INNER_SSH, Tester, start_inner_sshd
from weft_paths import WEFT

pytestmark = pytest.mark.lab
FABRIC_RUNGS = [word for rung in ("bootstrap", "mtu", "cross-rail", "perftest") for word in ("--rung", rung)]


@contextlib.contextmanager
def user_of(nodes, folder):
    with Lab(nodes) as lab:
        lab.run([WEFT, "probe", *lab.names, "-F", lab.ssh_config, "-o", folder / "cluster.json"], check=True)
        probed = (folder / "cluster.json").read_text()
        user = Tester(lab, lab.names, folder / "cluster.json", folder)
        user.snapshot.write_text(probed)
        yield user


def perftest_ends(user):
    """The two ends of each run, as "HOST DEVICE:PORT GID"."""
    runs = {}
    for line in (user.state / "perftest").read_text().splitlines():
        host, device, port, gid, meeting, server = re.fullmatch(
            r"(\S+) -d (\S+) -i (\d+) -x (\d+) .*-p (\d+) .*?([\d.]*)", line).groups()
        peer = next((node["name"] for node in user.lab.nodes if f"{server}/24" in node["netdevs"][0]["addrs"]), host)
        runs.setdefault((peer, meeting), set()).add(f"{host} {device}:{port} {gid}")
    return sorted(tuple(sorted(ends)) for ends in runs.values())


def health(user, *options):
    script = export("healthcheck", "--min-memlock", "64", *options)
    return subprocess.run([*user.lab.spaces[user.names[0]].enter(), "env", "-i", "/bin/bash", "-s"], input=script,
                          capture_output=True, text=True, timeout=60).stdout


@pytest.mark.parametrize("addresses, gid", [((), "3"), (("", ""), "1")])
def test_a_cable_with_link_local_addresses_passes(tmp_path, addresses, gid):
    with user_of(spark_pair(*addresses), tmp_path) as user:
        run = user.run("verify", *FABRIC_RUNGS)
        assert run.statuses() == dict.fromkeys(["bootstrap", "mtu", "perftest"], "passed")
        assert {test["value"] for test in run.rungs["mtu"]["measurements"]} == {9000}
        assert perftest_ends(user) == [(f"spark1 {device}:1 {gid}", f"spark2 {device}:1 {gid}")
                                       for device in ("roceP2p1s0f1", "rocep1s0f1")]
        assert health(user, "--cluster", user.snapshot).endswith(f"GID {gid} {gid}\n")
        if not addresses:
            user.run("verify", "--rung", "bootstrap", "--answer", "interface=enp1s0f1np1")


def test_each_cable_of_a_ring_is_tried_from_end_to_end(tmp_path):
    with user_of(spark_ring(), tmp_path) as user:
        found = settings("--cluster", user.snapshot)
        assert (found["NCCL_IB_SUBNET_AWARE_ROUTING"], found["NCCL_IB_SUBNET_PREFIX_LEN"]) == ("1", "30")
        assert user.run("verify", *FABRIC_RUNGS).statuses() == dict.fromkeys(["bootstrap", "mtu", "perftest"], "passed")
        assert perftest_ends(user) == sorted(
            tuple(sorted([f"spark{i + 1} {half}f0:1 3", f"spark{(i + 1) % 3 + 1} {half}f1:1 3"]))
            for i in range(3) for half in ("rocep1s0", "roceP2p1s0"))
        with user.lab.rewired([("spark2", "enp1s0f1np1")], mtu=1500):
            run = user.run("verify", "--rung", "mtu", status=1)
        (conclusion,) = run.rungs["mtu"]["conclusions"]
        assert conclusion.startswith("the cable from `rocep1s0f0` of spark1 to `rocep1s0f1` of spark2 fails")


def test_only_the_live_ports_of_a_card_with_planes_are_tried(tmp_path):
    with user_of([with_planes("n1", 1), with_planes("n2", 2)], tmp_path) as user:
        for name in user.names:  # a port then answers only for its own plane
            subprocess.run([*user.lab.spaces[name].enter(), "sh", "-c",
                            "echo 2 >/proc/sys/net/ipv4/conf/all/arp_ignore"], check=True)
        live = [f"roce_r{rail}:{port}" for rail in (0, 1) for port in (3, 6, 9, 12)]
        assert set(user.run("verify", *FABRIC_RUNGS).statuses().values()) == {"passed"}
        assert perftest_ends(user) == sorted((f"n1 {port} 3", f"n2 {port} 3") for port in live)
        assert f"rails {' '.join(live)}, GID" in health(user, "--cluster", user.snapshot)
        assert "rails roce_r0:3 roce_r1:6, GID" in health(user, "--profile", "roce",
                                                          "--answer", "hcas=roce_r0:3,roce_r1:6")
        user.lab.write("n1", "/sys/class/infiniband/roce_r1/ports/9/state", "1: DOWN\n")
        assert health(user, "--cluster", user.snapshot) == "n1: rail roce_r1:9 is down\n"


def test_a_collective_within_an_nvlink_domain_is_no_proof_of_the_network(tmp_path):
    with user_of([tray("tray1", 1, rack=0), tray("tray2", 2, rack=0)], tmp_path) as user:
        for name in user.names:
            start_inner_sshd(user.lab, name)
        user.install("ssh", INNER_SSH)
        (user.state / "gains").write_text("NCCL_MNNVL_ENABLE=1 9\nNCCL_MNNVL_ENABLE=0 2\n")
        within = user.run("verify", "--rung", "nccl-pairs").rungs["nccl-pairs"]
        assert (within["status"], within["measurements"][0]["status"]) == ("warning", "passed")
        assert "does not prove the network" in within["conclusions"][0]
        apart = user.run("verify", "--rung", "nccl-pairs", "--set", "NCCL_MNNVL_ENABLE=0")
        assert "(4 rails of 400 Gb/s)" in apart.rungs["nccl-pairs"]["measurements"][0]["detail"]
        assert "prove the network" not in apart.said
