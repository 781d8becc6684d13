"""Logging in as operators do, against real sshd, with both clients."""
import os
import shutil
import subprocess

import pytest
from lab import Lab
from probing import CLIENTS, Operator, wait_for

pytestmark = pytest.mark.lab
PASSWORD = "s3cret 'pass' \\ $word"
FLEET = "h[001-006]"
both_clients = pytest.mark.parametrize("client", CLIENTS)
INTERACTIVE = ["UsePAM yes", "KbdInteractiveAuthentication yes"]


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    path = tmp_path_factory.mktemp("authority") / "ca"
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", path], check=True)
    return path


@pytest.fixture(scope="module")
def lab():
    """h001 and h002 are the two servers, and so on in turn."""
    with Lab([{"name": "a"}, {"name": "b"}], aliases=6, sshd=["LogLevel DEBUG1"]) as running:
        yield running


@pytest.fixture
def user(lab, tmp_path):
    return Operator(lab, tmp_path)


@pytest.fixture
def own_lab(tmp_path):
    labs = []

    def start(aliases=6, **options):
        labs.append(Lab([{"name": "a"}], aliases=aliases, password=PASSWORD, **options).__enter__())
        return Operator(labs[-1], tmp_path)
    yield start
    for running in labs:
        running.__exit__()


def locked_copy(user):
    key = user.folder / "locked"
    for suffix in ("", ".pub"):
        shutil.copy(f"{user.lab.identity}{suffix}", f"{key}{suffix}")
    subprocess.run(["ssh-keygen", "-q", "-p", "-a", "1", "-N", "open sesame", "-f", key], check=True,
                   stdout=subprocess.DEVNULL)
    return key


def host_key(user, server="a"):
    return " ".join((user.lab.dir / server / "host.pub").read_text().split()[:2])


def test_the_usual_client_is_libssh(user):
    user.probe(FLEET)
    assert user.logins() == user.logged("remote software version libssh") == 6


def test_libssh_needs_no_ssh(user, tmp_path):
    for tool in ("nsenter", "env"):
        (tmp_path / tool).symlink_to(shutil.which(tool))
    user.env["PATH"] = str(tmp_path)
    assert len(user.probe(FLEET).nodes) == 6


@both_clients
def test_agent(user, client):
    user.use_key("none")
    with user.agent(user.lab.identity):
        assert len(user.probe(FLEET, "--ssh-client", client).nodes) == 6


@pytest.mark.parametrize("setting", ["IdentitiesOnly yes", "IdentityAgent SSH_AUTH_SOCK"])
def test_a_crowded_agent_does_not_use_up_the_tries(user, setting):
    user.use_key(locked_copy(user))
    user.prepend(setting)
    with user.agent(*(user.keygen(f"other{i}") for i in range(7)), user.lab.identity):
        assert len(user.probe("h001").nodes) == 1


@both_clients
def test_a_passphrase_is_asked_for_once_and_again_if_wrong(user, client):
    user.use_key(locked_copy(user))
    probed = user.probe(FLEET, "--ssh-client", client, answers=["wrong", "open sesame"])
    assert len(probed.nodes) == 6 and "open sesame" not in probed.said


@both_clients
@pytest.mark.parametrize("method", [["PasswordAuthentication yes"], INTERACTIVE], ids=["password", "interactive"])
def test_passwords(own_lab, client, method):
    user = own_lab(sshd=["PubkeyAuthentication no", *method])
    assert len(user.probe(FLEET, "--ssh-client", client, status=3).failed) == 6
    assert user.logged("Failed ") == 0  # with nobody to ask, none is sent

    assert len(user.probe(FLEET, "--ssh-client", client, answers=["wrong", "wrong"], status=3).failed) == 6
    assert user.logged("Failed password") + user.logged("Failed keyboard-interactive") == 1

    probed = user.probe(FLEET, "--ssh-client", client, answers=["typo", PASSWORD])
    assert len(probed.nodes) == 6
    assert "s3cret" not in probed.said + user.output.read_text()


@both_clients
def test_a_key_and_then_a_question(own_lab, client):
    user = own_lab(sshd=[*INTERACTIVE, "AuthenticationMethods publickey,keyboard-interactive"])
    assert len(user.probe(FLEET, "--ssh-client", client, answers=[PASSWORD]).nodes) == 6


@both_clients
def test_unknown_keys_are_asked_about_once(user, client):
    user.known_hosts.write_text("# no final newline" + "\n" * (client == "openssh"))
    user.prepend("HashKnownHosts yes")
    refused = user.probe(FLEET, "--ssh-client", client, answers=["no"], status=3)
    assert all("unknown" in reason for reason in refused.failed.values()) and user.logins() == 0
    fingerprint = subprocess.check_output(["ssh-keygen", "-lf", user.lab.dir / "a/host.pub"], text=True).split()[1]
    assert "h[001,003,005]" in refused.said and fingerprint in refused.said

    user.probe(FLEET, "--ssh-client", client, answers=["once"])
    assert "ssh-ed25519" not in user.known_hosts.read_text()
    user.probe(FLEET, "--ssh-client", client, "--fanout", "1", answers=["yes"])
    assert user.known_hosts.read_text().count("\n|1|") == 6
    for other in CLIENTS:
        user.probe(FLEET, "--ssh-client", other)


@both_clients
def test_strictness_is_the_users(user, client):
    user.known_hosts.write_text("")
    user.prepend("Host h001\n StrictHostKeyChecking yes\nHost h002\n StrictHostKeyChecking accept-new")
    assert list(user.probe("h001,h002", "--ssh-client", client, answers=[], status=3).failed) == ["h001"]
    assert list(user.probe("h003", "--ssh-client", client, "--accept-new-keys").nodes) == ["h003"]


@both_clients
def test_a_changed_or_revoked_key_is_refused_whatever_the_config_says(user, client):
    user.prepend("StrictHostKeyChecking no")
    user.known_hosts.write_text(f"[127.1.0.1]:2201 {host_key(user, 'b')}\n[127.1.0.2]:2202 {host_key(user, 'b')}\n"
                                f"@revoked * {host_key(user, 'b')}\n")
    failed = user.probe("h001,h002", "--ssh-client", client, "--accept-new-keys", status=3).failed
    assert "changed" in failed["h001"] and "revoked" in failed["h002"]
    assert user.logins() == 0


def test_a_key_of_another_type_on_record_is_no_change(own_lab):
    user = own_lab(sshd=["HostKey /tmp/ecdsa"])
    key = user.keygen("ecdsa", "-t", "ecdsa")
    shutil.copy(key, user.lab.dir / "a/tmp")
    user.known_hosts.write_text(f"[127.1.0.*]:2201 {key.with_suffix('.pub').read_text()}")
    user.probe("h001", "--ssh-client", "libssh")
    user.known_hosts.write_text(f"[127.1.0.*]:2201 {user.keygen('x', '-t', 'ecdsa').with_suffix('.pub').read_text()}")
    assert "changed" in user.probe("h001", "--ssh-client", "libssh", status=3).said


def test_config_that_libssh_alone_would_misread(user):
    second = user.folder / "second hosts"
    second.write_text(f"my-alias {host_key(user)}\n")
    (user.folder / "first.conf").write_text("Host * !gpu_1\n  User denied\n")
    (user.folder / "second.conf").write_text(
        f"Match originalhost gpu_1\n  HostName 127.1.0.1\n  Port 2201\n  User weft\n  HostKeyAlias my-alias\n"
        f'  IdentityFile {user.lab.identity}\n  UserKnownHostsFile {user.known_hosts} "{second}"\n')
    user.config.write_text(f"Include {user.folder}/first.conf {user.folder}/second.conf\n")
    assert user.probe("gpu_1", "--ssh-client", "libssh").nodes["gpu_1"]["hostname"] == "a"


def test_a_token_or_an_agent_that_libssh_would_drop_goes_to_ssh(user):
    with user.agent(user.lab.identity):
        plain = user.config.read_text()
        user.prepend("ForwardAgent yes")
        user.probe("h001")
        assert user.logged("auth-agent-req") > 0
    user.config.write_text(plain)
    shutil.copy(user.lab.identity, user.folder / f"id_{os.uname().nodename.split('.')[0]}")
    user.use_key(user.folder / "id_%L")
    user.probe("h001")
    assert "cannot honour %L" in user.probe("h001", "--ssh-client", "libssh", status=3).said


def test_the_reason_of_a_pam_module_is_shown(own_lab):
    user = own_lab(aliases=1, sshd=["UsePAM yes"])
    for said, shown in ("Access denied: you have no active jobs on this node", "--via slurm"), ("Closed today",) * 2:
        (user.lab.dir / "a/etc/pam.d/sshd").write_text(
            f"account required pam_echo.so {said}\naccount required pam_deny.so\n")
        for client in CLIENTS:
            assert shown in user.probe("h001", "--ssh-client", client, status=3).said


@pytest.mark.parametrize("kind", [["-t", "ecdsa"], ["-t", "rsa", "-b", "2048", "-m", "PEM", "-N", "open sesame"]])
def test_other_kinds_of_key(user, kind):
    key = user.keygen("other", *kind)
    with (user.lab.dir / "a/keys/weft").open("a") as authorized:
        authorized.write(key.with_suffix(".pub").read_text())
    user.use_key(key)
    user.probe("h001,h003", "--ssh-client", "libssh", answers=["open sesame"] * ("-N" in kind))


def test_user_and_key_from_the_command_line(user):
    user.use_key("none")
    user.prepend("User denied")
    user.probe("h001", status=3)
    user.probe("h001", "-l", "weft", "-i", user.lab.identity)
    user.probe("weft@h001", "-i", user.lab.identity)


def test_user_and_host_certificates(own_lab, authority):
    user = own_lab(sshd=["TrustedUserCAKeys /tmp/ca.pub", "HostCertificate /tmp/host-cert.pub"])
    authority_key = authority.with_suffix(".pub").read_text()
    user.lab.write("a", "/tmp/ca.pub", authority_key)
    key = user.keygen("certified")
    subprocess.run(["ssh-keygen", "-q", "-s", authority, "-I", "me", "-n", "weft", f"{key}.pub"], check=True)
    user.use_key(key)
    user.probe("h001", "--ssh-client", "libssh")

    shutil.copy(user.lab.dir / "a/host.pub", user.lab.dir / "a/tmp")
    subprocess.run(["ssh-keygen", "-q", "-s", authority, "-I", "a", "-h", user.lab.dir / "a/tmp/host.pub"], check=True)
    user.known_hosts.write_text(f"@cert-authority * {authority_key}")
    user.probe("h001")


def test_the_users_own_control_master_is_used(user):
    socket = user.lab.dir / ".client/master"
    user.prepend(f"ControlPath {socket}")
    with subprocess.Popen(user.lab.wrap(["ssh", "-F", user.config, "-MN", "h001"])) as master:
        wait_for(socket.exists)
        user.use_key("none")
        try:
            user.probe("h001")
        finally:
            master.terminate()
    assert user.logins() == 1


@both_clients
def test_a_bastion_gets_one_login_and_one_prompt(own_lab, client):
    user = own_lab(aliases=40, faults={"dead": "refused"},
                   bastion=[*INTERACTIVE, "AuthenticationMethods publickey,keyboard-interactive"])
    probed = user.probe("h[001-040],dead", "--ssh-client", client, answers=[PASSWORD], status=3)
    assert len(probed.nodes) == 40 and probed.failed == {"dead": "connection refused, from the bastion `bastion`"}
    assert user.logins("bastion") == 1


def test_other_ways_to_name_a_bastion(own_lab):
    user = own_lab(bastion=True)
    usual = user.config.read_text()
    direct = usual.replace("  ProxyJump bastion\n", "")
    user.config.write_text(direct)
    user.probe(FLEET, "-J", "weft@bastion:2200")
    user.config.write_text(usual.replace("ProxyJump bastion", f"ProxyCommand ssh -F {user.config} -W %h:%p bastion"))
    user.probe(FLEET)
    assert user.logins("bastion") == 2

    user.config.write_text(user.config.read_text().replace("ProxyCommand ssh", "ProxyCommand env ssh"))
    user.probe("h001")
    user.probe("h001", "--ssh-client", "libssh")


def test_a_chain_of_bastions(own_lab):
    """The second hop is a node, which forwards to a port in its own network."""
    user = own_lab(bastion=True)
    space = user.lab.spaces["a"]
    folder = user.lab.dir / "a"
    inner = subprocess.Popen([*space.enter(), "/usr/sbin/sshd", "-D", "-f", folder / "sshd_config", "-p", "2201",
                              "-E", folder / "inner.log"])
    space.children.append(inner)
    wait_for(lambda: (folder / "inner.log").exists() and "listening" in (folder / "inner.log").read_text())
    user.prepend("Host h002 h003 h004\n  ProxyJump bastion,h001")
    assert len(user.probe("h[002-004]").nodes) == 3
    assert (user.logins("bastion"), user.logins("a")) == (1, 1)


def test_a_bastion_that_refuses_fails_every_host_after_one_try(own_lab):
    user = own_lab(bastion=["PubkeyAuthentication no", "PasswordAuthentication yes"])
    user.known_hosts.write_text("")
    failed = user.probe(FLEET, answers=["yes", "wrong", "wrong"], status=3).failed
    assert len(failed) == 6 and all("bastion `bastion`: permission denied" in reason for reason in failed.values())
    assert user.logged("Failed password", "bastion") == 1
