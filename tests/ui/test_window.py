"""The window as a program, and under a real X server among real SSH, Slurm and Kubernetes servers."""
import json
import os
import struct
import subprocess

import pytest
from ibfabric import SCANNER, on_infiniband
from lab import Lab, dgx
from schedulers import KubeApi, Slurm
from weft_paths import BIN, WEFT, weft_json

HEADLESS = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")}


def gui(*arguments):
    env = {**HEADLESS, "XDG_DATA_HOME": os.environ["XDG_DATA_HOME"]}
    return subprocess.run([BIN / "weft-gui", *arguments], env=env, capture_output=True, text=True, timeout=120)


def drive(place, tag, *settings):
    """Runs the window's tests of that tag where `place` runs its commands."""
    done = place.run(["env", "QT_QPA_PLATFORM=xcb", *settings, "xvfb-run", "-a", "-s", "-screen 0 1366x768x24",
                      BIN / "test-ui", tag], timeout=500)
    assert done.returncode == 0 and "All tests passed" in done.stdout, done.stdout + done.stderr


def test_a_screenshot_is_taken(tmp_path):
    done = gui("demo:dgx-faults", "--page", "node", "--screenshot", tmp_path / "a.png")
    assert done.returncode == 0, done.stderr
    assert struct.unpack(">II", (tmp_path / "a.png").read_bytes()[16:24]) == (1366, 768)


@pytest.mark.parametrize("arguments, complaint", [
    (["missing.json"], "missing.json"),
    (["--page", "nowhere"], "the pages are cluster, node"),
    (["demo:roce", "--node", "nobody"], "nobody"),
    (["--colour"], "colour"),
])
def test_bad_usage_takes_no_picture(tmp_path, arguments, complaint):
    done = gui(*arguments, "--screenshot", tmp_path / "a.png")
    assert done.returncode == 2 and complaint in done.stderr
    assert not (tmp_path / "a.png").exists()


@pytest.mark.lab
def test_the_whole_loop(tmp_path):
    with Lab([dgx(f"gpu0{i}", i) for i in range(1, 7)]) as lab:
        drive(lab, "[loop]", f"LAB_SSH_CONFIG={lab.ssh_config}", f"LAB_FOLDER={lab.dir}", f"LAB_OUTPUT={tmp_path}")
        assert [lab.log(name).count("Starting session") for name in lab.names] == [2, 3, 2, 2, 2, 2]
        lab.run([WEFT, "probe", *lab.names, "-F", lab.ssh_config, "-o", "@lab"], check=True)
    assert "5 of 6 nodes are ready" in (tmp_path / "job.sbatch").read_text()
    findings = weft_json("check", tmp_path / "job.sbatch", "--cluster", "@lab", status=None)["findings"]
    assert [finding for finding in findings if finding["severity"] == "error"] == []


@pytest.mark.lab
def test_a_fault_that_is_not_read_again():
    with Lab([dgx("gpu01", 1), dgx("gpu02", 2)]) as lab:
        drive(lab, "[unread]", f"LAB_SSH_CONFIG={lab.ssh_config}", f"LAB_FOLDER={lab.dir}")


@pytest.mark.lab
def test_a_scan_of_the_fabric():
    scanner = {"ibnetdiscover": "[ -e /tmp/may-scan ] || exit 255\n" + SCANNER["ibnetdiscover"]}
    with Lab([dgx(f"n{i}", i) | {"programs": scanner} for i in (1, 2)]) as lab, on_infiniband(lab):
        drive(lab, "[scan]", f"LAB_SSH_CONFIG={lab.ssh_config}", f"LAB_FOLDER={lab.dir}")


@pytest.mark.lab
def test_hosts_that_are_slow_strange_or_dead():
    nodes = [dgx(f"gpu0{i}", i) for i in (1, 2, 3)]
    faults = {"gpu03": "unknown-key", "dead": "refused", "stuck": "hang", "locked": "denied"}
    with Lab(nodes, faults=faults, sshd=["PasswordAuthentication yes"], password="open sesame") as lab:
        drive(lab, "[lab]", f"LAB_SSH_CONFIG={lab.ssh_config}", f"LAB_FOLDER={lab.dir}")


@pytest.mark.lab
def test_a_bastion_with_a_one_time_password():
    second_factor = ["UsePAM yes", "KbdInteractiveAuthentication yes",
                     "AuthenticationMethods publickey,keyboard-interactive"]
    with Lab([dgx(f"gpu0{i}", i) for i in (1, 2, 3)], bastion=second_factor, password="314159") as lab:
        drive(lab, "[bastion]", f"LAB_SSH_CONFIG={lab.ssh_config}")
        assert lab.log("bastion").count("Accepted keyboard-interactive") == 1


@pytest.mark.lab
def test_hops_that_break():
    faults = {"gpu03": "unknown-key", "mute": "silent"}
    with Lab([dgx(f"gpu0{i}", i) for i in (1, 2, 3)], bastion=True, faults=faults) as lab:
        drive(lab, "[hops]", f"LAB_SSH_CONFIG={lab.ssh_config}")


@pytest.mark.lab
def test_through_slurm(tmp_path):
    hosts = tmp_path / "hosts.json"
    with Slurm(2) as slurm:
        slurm.lab.run([WEFT, "probe", "n[1-2]", "-F", slurm.lab.ssh_config, "-o", hosts], check=True)
        snapshot = json.loads(hosts.read_text())
        snapshot["nodes"][0]["memlock_kib"] = 64
        hosts.write_text(json.dumps(snapshot))
        drive(slurm, "[slurm]", f"LAB_HOSTS={hosts}")


@pytest.mark.kube
def test_through_kubernetes():
    with Lab([dgx("n1", 1), dgx("n2", 2)]) as lab, KubeApi(lab) as kube:
        drive(kube, "[kube]")
