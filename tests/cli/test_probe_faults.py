"""Each fault costs its own row, and nothing that has arrived is lost."""
import json
import os
import signal
import socket
import subprocess

import pytest
from lab import FAULTS, Lab, dgx
from probing import CLIENTS, Operator, wait_for
from weft_paths import weft

CAUSES = {"refused": "connection refused", "blackhole": "timed out", "silent": "timed out", "hang": "timed out",
          "changed-key": "key has changed", "unknown-key": "key is unknown", "denied": "permission denied",
          "endless": "endless output", "cut": "connection was cut"}


@pytest.fixture(scope="module")
def lab():
    with Lab([dgx("n1", 1), dgx("n2", 2)], faults={fault: fault for fault in FAULTS}) as running:
        yield running


@pytest.fixture
def user(lab, tmp_path):
    return Operator(lab, tmp_path)


def assert_each_fault_is_a_row(user, *options):
    # On a busy machine, endless output takes longer to reach its cap than the others need to time out.
    assert CAUSES["endless"] in user.probe("endless", *options, status=3).failed["endless"]
    faults = [fault for fault in FAULTS if fault != "endless"]
    probed = user.probe("n2", *faults, "--timeout", "6", *options, status=3)
    assert list(probed.nodes) == ["n2", "noisy"] and len(probed.nodes["noisy"]["hcas"]) == 12
    assert list(probed.failed) == [fault for fault in faults if fault != "noisy"]
    for name, reason in probed.failed.items():
        assert CAUSES[name] in reason and reason in probed.said, name


@pytest.mark.lab
@pytest.mark.parametrize("client", CLIENTS)
def test_each_fault_is_one_row_with_its_cause(user, client):
    assert_each_fault_is_a_row(user, "--ssh-client", client)


@pytest.mark.lab
def test_login_fans_out_from_the_head_node(tmp_path):
    """Only the head node has the nodes' config and key."""
    with Lab([dgx("n1", 1), dgx("n2", 2)], faults={fault: fault for fault in FAULTS}, bastion=True) as lab:
        user = Operator(lab, tmp_path)
        home = lab.dir / "bastion/home/weft"
        config = lab.ssh_config.read_text().replace("  ProxyJump bastion\n", "")
        lab.write("bastion", "/home/weft/.ssh/config", config.replace(str(lab.identity), "~/.ssh/key"))
        lab.write("bastion", "/home/weft/.ssh/key", lab.identity.read_text())
        lab.write("bastion", "/home/weft/.bashrc", "printf '0 d\\nWelcome'")
        os.chown(home / ".ssh/key", 2000, 2000)
        (home / ".ssh/key").chmod(0o600)
        user.config.write_text(user.config.read_text().partition("\nHost n1")[0])
        assert_each_fault_is_a_row(user, "--login", "bastion")
        assert user.logins("bastion") == 2  # one for each probe


@pytest.mark.lab
@pytest.mark.parametrize("client", CLIENTS)
def test_ctrl_c_keeps_what_has_arrived(user, client):
    command = user.command("n1,hang,n2", "--fanout", "1", "--timeout", "600", "--ssh-client", client)
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=user.env) as process:
        wait_for(lambda: user.logged("Starting session: command for hang"))
        process.send_signal(signal.SIGINT)
        said = process.communicate(timeout=30)[1]
    probed = user.result(process.returncode, said)
    assert (probed.status, list(probed.nodes), probed.failed) == (130, ["n1"], {"hang": "cancelled", "n2": "cancelled"})


@pytest.mark.lab
def test_a_cancelled_retry_loses_nothing(user):
    first = user.probe("n1,n2,refused", status=3)
    with subprocess.Popen(user.command("--retry", "n1,hang,n2,refused", "--fanout", "1"), env=user.env) as process:
        wait_for(lambda: user.logged("Starting session: command for hang"))
        process.send_signal(signal.SIGTERM)
    second = user.result(process.returncode, "")
    assert second.nodes["n2"] == first.nodes["n2"] and second.failed == first.failed | {"hang": "cancelled"}
    assert "--via ssh" in user.probe("--retry", "--via", "slurm", status=2).said


@pytest.mark.lab
def test_an_agent_that_never_answers_meets_the_deadline(user):
    user.use_key("none")
    silent = user.lab.dir / ".client/silent-agent"
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(silent))
        listener.listen()
        user.env["SSH_AUTH_SOCK"] = str(silent)
        assert "timed out" in user.probe("n1", "--timeout", "2", status=3).failed["n1"]


@pytest.mark.lab
def test_failed_hosts_are_retried_into_the_same_snapshot(user):
    usual = user.config.read_text()
    user.prepend("Host n2\n  Port 2101")
    first = user.probe("n1,n2,refused", status=3)
    user.config.write_text(usual)
    second = user.probe("--retry", status=3)
    assert list(second.nodes) == ["n1", "n2"] and list(second.failed) == ["refused"]
    assert second.nodes["n1"] == first.nodes["n1"] and user.logins("n1") == 1


@pytest.mark.lab
def test_a_probe_in_which_nothing_answered_keeps_the_old_file(user):
    good = user.probe("n1").snapshot
    assert user.probe("refused,nowhere.invalid", status=3).snapshot == good


@pytest.mark.lab
def test_hosts_from_a_hostfile(user, tmp_path):
    (tmp_path / "hosts").write_bytes(b"\xef\xbb\xbf# rack 1\r\nn2 slots=8\r\n\r\nn[1-2]:8 # again\r\n")
    assert list(user.probe("--hostfile", tmp_path / "hosts").nodes) == ["n2", "n1"]


def test_this_machine():
    node = json.loads(weft("probe", "--via", "local", "-o", "-").stdout)["nodes"][0]
    assert (node["hostname"], node["kernel"], node["seen"]["via"]) == (os.uname()[1], os.uname()[2], "local")


@pytest.mark.parametrize("arguments, complaint", [
    ([], "name the hosts"), (["a;b"], "not a host name"), (["a[1-"], "a[1-"), (["a", "--fanout", "0"], "fan-out"),
    (["a", "--timeout", "0"], "timeout"), (["--via", "pigeon"], "--via takes"), (["a", "--via", "local"], "no hosts"),
    (["a", "--jobid", "7"], "need --via slurm"), (["a", "-F", "missing"], "missing: cannot read"),
    (["--hostfile", "missing"], "missing: cannot read"), (["--retry"], "out.json: cannot read")])
def test_bad_usage_touches_no_host_and_no_file(tmp_path, arguments, complaint):
    assert complaint in weft("probe", "-o", "out.json", *arguments, cwd=tmp_path, status=2).stderr
    assert not list(tmp_path.iterdir())
