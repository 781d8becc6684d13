"""Runs `weft probe` in a lab as a user would: with or without a terminal, and with an ssh config of their own."""
import contextlib
import json
import os
import pty
import re
import select
import shutil
import subprocess
import time
from dataclasses import dataclass

from weft_paths import WEFT

CLIENTS = ["libssh", "openssh"]
PROMPT = re.compile(r"(assword:|passphrase for key '.*':|no\)\?) $")


@dataclass
class Probed:
    status: int
    said: str
    snapshot: dict

    @property
    def nodes(self):
        return {node["name"]: node for node in self.snapshot.get("nodes", [])}

    @property
    def failed(self):
        return {node["name"]: node["reason"] for node in self.snapshot.get("unreachable", [])}


def environment(**added):
    return {k: v for k, v in os.environ.items() if not k.startswith(("SSH_", "DISPLAY"))} | added


def wait_for(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)


def read_terminal(terminal):
    assert select.select([terminal], [], [], 90)[0], "nothing more was said"
    with contextlib.suppress(OSError):
        return os.read(terminal, 65536).decode(errors="replace")
    return ""


def converse(argv, answers, env):
    """Types `answers` at the prompts of a real terminal. Every one must be asked for, and nothing more."""
    answers, said = list(answers), ""
    ours, theirs = pty.openpty()
    with subprocess.Popen(["setsid", "--ctty", "--wait", *map(str, argv)], stdin=theirs, stdout=theirs, stderr=theirs,
                          env=env) as process, open(ours, "wb", buffering=0) as keyboard:
        os.close(theirs)
        while text := read_terminal(ours):
            said += text
            if PROMPT.search(said):
                assert answers, f"one prompt too many:\n{said}"
                keyboard.write(answers.pop(0).encode() + b"\n")
        process.wait(30)
    assert not answers, f"never asked for {answers}:\n{said}"
    return process.returncode, said


class Operator:
    """A user with their own copy of the lab's ssh config and known hosts, in `folder`."""

    def __init__(self, lab, folder):
        self.lab, self.folder = lab, folder
        self.output, self.config, self.known_hosts = (folder / name for name in ("out.json", "config", "known_hosts"))
        shutil.copy(lab.known_hosts, self.known_hosts)
        self.config.write_text(lab.ssh_config.read_text().replace(str(lab.known_hosts), str(self.known_hosts)))
        self.env = environment()
        self._log_starts = {server: len(lab.log(server)) for server in lab.spaces}

    def prepend(self, text):
        self.config.write_text(f"{text}\n{self.config.read_text()}")

    def use_key(self, path):
        self.config.write_text(self.config.read_text().replace(str(self.lab.identity), str(path)))

    def logged(self, text, *servers):
        """How often the servers have logged `text` since this user came."""
        return sum(self.lab.log(name)[self._log_starts[name]:].count(text) for name in servers or self.lab.spaces)

    def logins(self, *servers):
        return sum(self.logged(f"Accepted {method}", *servers) for method in ("publickey", "password", "keyboard"))

    def command(self, *arguments):
        return self.lab.wrap([WEFT, "probe", "-F", self.config, "-o", self.output, *arguments])

    def result(self, status, said):
        return Probed(status, said, json.loads(self.output.read_text()) if self.output.exists() else {})

    def probe(self, *arguments, status=0, answers=None):
        if answers is None:
            done = subprocess.run(self.command(*arguments), stdin=subprocess.DEVNULL, capture_output=True, text=True,
                                  env=self.env, timeout=120, start_new_session=True)
            probed = self.result(done.returncode, done.stderr)
        else:
            probed = self.result(*converse(self.command(*arguments), answers, self.env))
        assert probed.status == status, probed.said
        return probed

    def keygen(self, name, *options):
        path = self.folder / name
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", path, *options], check=True)
        return path

    @contextlib.contextmanager
    def agent(self, *keys):
        socket = self.lab.dir / ".client/agent"
        with subprocess.Popen(["ssh-agent", "-D", "-a", socket], stdout=subprocess.DEVNULL) as agent:
            try:
                wait_for(socket.exists)
                self.env["SSH_AUTH_SOCK"] = str(socket)
                subprocess.run(["ssh-add", "-q", *keys], env=self.env, check=True)
                yield
            finally:
                agent.terminate()
