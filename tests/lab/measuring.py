"""Runs `weft verify` and `weft tune` on small nodes, among stand-ins for the tools that need GPUs or RDMA hardware."""
import contextlib
import json
import os
import shutil
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import yaml
from exports import container_process, demo, save
from fakenode import dgx
from probing import environment, wait_for
from weft_paths import WEFT, weft

STAND_INS = Path(__file__).parent / "stand-ins"
RAILS = {"mlx5_0": "enp24s0np0", "mlx5_1": "enp64s0np0"}


def small_node(name, index, rack=0, **options):
    """Two GPUs and two rails. Rail R of rack K is 10.(20+K).R.0/24."""
    node = dgx(name, index, storage=False, **options)
    node |= {"hcas": node["hcas"][:2], "gpus": node["gpus"][:2], "netdevs": node["netdevs"][:3], "other_pci": []}
    text = json.dumps(node).replace('"10.20.', f'"10.{20 + rack}.').replace("ffff:0a14:", f"ffff:0a{20 + rack:02x}:")
    return json.loads(text)


def wire_rails(lab, names, racks=1):
    """Each rail answers only for its own address, and has a route to the same rail of every rack."""
    for name in names:
        space = lab.spaces[name]
        subprocess.run(["nsenter", f"--target={space.pid}", "--net", "sh", "-c",
                        "echo 1 >/proc/sys/net/ipv4/conf/all/arp_ignore"], check=True)
        space.ip([f"route add 10.{20 + rack}.{rail}.0/24 dev {netdev} metric 5"
                  for rack in range(racks) for rail, netdev in enumerate(RAILS.values())])


def processes(lab, names):
    """What runs on the nodes, by its id out here."""
    spaces = {os.readlink(f"/proc/{lab.spaces[name].pid}/ns/pid_for_children") for name in names}
    found = {}
    for entry in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError):
            if os.readlink(f"/proc/{entry}/ns/pid") in spaces and (line := Path(f"/proc/{entry}/cmdline").read_text()):
                found[entry] = line.replace("\0", " ")[:80]
    return found


class Run:
    def __init__(self, folder, status, said):
        self.folder, self.status, self.said = folder, status, said
        path = folder / "summary.json"
        self.summary = json.loads(path.read_text()) if path.exists() else {}
        self.rungs = {rung["rung"]: rung for rung in self.summary.get("rungs", [])}
        self.excluded = [entry["node"] for entry in self.summary.get("exclude", [])]

    def statuses(self):
        return {name: rung["status"] for name, rung in self.rungs.items() if rung["status"] != "skipped"}


class Tester:
    """A user with a snapshot of the lab's nodes, and the stand-ins where the nodes can reach them."""
    __test__ = False

    def __init__(self, lab, names, snapshot, folder, env=None, wrap=None):
        self.lab, self.names, self.snapshot, self.folder = lab, names, snapshot, folder
        self.env, self.wrap, self.count = env or environment(), wrap or lab.wrap, 0
        self.tools = lab.dir / f"tools-{folder.name}"
        shutil.copytree(STAND_INS, self.tools)
        self.state = self.tools / "state"
        self.state.mkdir()
        self.state.chmod(0o777)
        cluster = json.loads(snapshot.read_text())  # the lab has no nvidia-smi to say that there is no NVLink
        for gpu in (gpu for node in cluster["nodes"] for gpu in node["gpus"]):
            gpu["nvlinks"] = {}
        snapshot.write_text(json.dumps(cluster))
        self._before = processes(lab, names)

    def plant(self, *files):
        for name in files:
            (self.state / name).touch()

    def install(self, name, script):
        (self.tools / name).write_text(f"#!/bin/bash\n{script}\n")
        (self.tools / name).chmod(0o755)

    def command(self, verb, *arguments, stand_ins=True):
        self.count += 1
        self.output = self.folder / f"run-{self.count}"
        return self.wrap([WEFT, verb, "--cluster", self.snapshot, "-F", self.lab.ssh_config, "-o", self.output,
                          *["--nccl-tests", self.tools] * stand_ins, *arguments])

    def start(self, verb, *arguments, **options):
        return subprocess.Popen(self.command(verb, "--yes", *arguments, **options), env=self.env, text=True,
                                stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                                start_new_session=True)

    def finish(self, process, status):
        said = process.communicate(timeout=400)[0]
        assert status in (None, process.returncode), said
        return Run(self.output, process.returncode, said)

    def run(self, verb, *arguments, status=0, **options):
        return self.finish(self.start(verb, *arguments, **options), status)

    def ranks(self):
        """The environment of each rank so far."""
        return [dict(line.partition("=")[::2] for line in path.read_text().splitlines())
                for path in self.state.glob("job-*/env-*")]

    def leftovers(self):
        return [line for pid, line in processes(self.lab, self.names).items() if pid not in self._before]

    def assert_nothing_is_left(self):
        with contextlib.suppress(AssertionError):
            wait_for(lambda: not self.leftovers(), 30)
        assert self.leftovers() == []


class Workstation:
    """This machine, as a snapshot that gives it the GPUs of the PCIe demo."""

    def __init__(self, folder):
        snapshot = demo("pcie")
        del snapshot["synthetic"]
        own = socket.gethostname().split(".")[0]
        snapshot["nodes"][0] |= dict.fromkeys(["name", "hostname", "scheduler_name"], own)
        self.snapshot, self.tools, self.output = save(folder, snapshot), folder / "tools", folder / "run"
        shutil.copytree(STAND_INS, self.tools)
        self.state = self.tools / "state"
        self.state.mkdir()

    def run(self, *arguments, status=0):
        done = weft(*arguments, "--cluster", self.snapshot, "--via", "local", "--nccl-tests", self.tools, "--yes",
                    "-o", self.output, status=status)
        return Run(self.output, done.returncode, done.stdout + done.stderr)


def waiting(folder):
    script = (folder / "run-jobs.sh").read_text()
    return [path for path in sorted((folder / "jobs").glob("*.yaml")) if f"run {path.stem} " in script]


def start_pods(user, manifest):
    """Runs each Pod's command on its node until it has ended its tests, and saves what kubectl would print."""
    user.install("getent", "true")  # the Service's names
    user.install("sleep", '[ "${1%.*}" -gt 60 ] || exec /bin/sleep "$1"')  # a Pod stays until it is deleted

    def start(pod):
        term = pod["spec"]["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]
        node, = term["nodeSelectorTerms"][0]["matchExpressions"][0]["values"]
        argv, env = container_process(pod["spec"]["containers"][0], node)
        env["PATH"] = f"{user.tools}:/usr/bin:/bin"
        return subprocess.run([*user.lab.spaces[node].enter(), "setsid", "-w", *argv], env=env, capture_output=True,
                              text=True, stdin=subprocess.DEVNULL, timeout=200).stdout
    pods = [item for item in yaml.safe_load_all(manifest.read_text()) if item["kind"] == "Pod"]
    with ThreadPoolExecutor(len(pods)) as threads:
        manifest.with_suffix(".out").write_text("".join(threads.map(start, pods)))


def start_inner_sshd(lab, name):
    """Lets nodes log in to each other, as mpirun does."""
    space = lab.spaces[name]
    sshd = ["/usr/sbin/sshd", "-D", "-f", lab.dir / name / "sshd_config"]
    space.children.append(subprocess.Popen([*space.enter(), *sshd], env={"PATH": "/usr/bin:/bin"},
                                           stdin=subprocess.DEVNULL))
    wait_for(lambda: subprocess.check_output([*space.enter(), "ss", "-Hltn", "sport = 22"]))
    home = lab.dir / name / "home/weft"
    shutil.copy(lab.identity, home / "id")
    os.chown(home / "id", 2000, 2000)


INNER_SSH = ('exec /usr/bin/ssh -i ~/id -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null -o LogLevel=ERROR'
             ' -o KexAlgorithms=curve25519-sha256 "$@"')


def user_over_ssh(lab, folder):
    wire_rails(lab, lab.names)
    for name in lab.names:
        start_inner_sshd(lab, name)
    lab.run([WEFT, "probe", *lab.names, "-F", lab.ssh_config, "-o", folder / "cluster.json"], check=True)
    user = Tester(lab, lab.names, folder / "cluster.json", folder)
    user.install("ssh", INNER_SSH)
    return user


def user_in_slurm(slurm, folder):
    slurm.run([WEFT, "probe", "--via", "slurm", *slurm.names, "-o", folder / "cluster.json"], check=True)
    return Tester(slurm.lab, slurm.names, folder / "cluster.json", folder, slurm.env, lambda argv: list(map(str, argv)))


def assert_a_death_is_survived(user):
    """Of four nodes, the third crashes while all run together."""
    user.plant("hang")
    process = user.start("verify", "--rung", "nccl-all", "--timeout", "20")
    wait_for(lambda: user.leftovers().count("sleep 600 ") == 8, 120)
    (user.state / "hang").unlink()
    user.lab.crash("n3")
    run = user.finish(process, 1)
    assert run.excluded == ["n3"] and "n3: it stopped answering during the tests" in run.said
    assert run.rungs["nccl-all"]["measurements"][0]["nodes"] == ["n1", "n2", "n4"]
    assert run.rungs["nccl-all"]["measurements"][0]["status"] == "passed"
