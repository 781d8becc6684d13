#!/usr/bin/env python3
"""Times `weft probe` against pdsh and clush on lab hosts, all sending the same script, and times the script itself.

Needs root, an optimised build and an otherwise idle machine:  sudo benchmarks/probe.py
"""
import argparse
import json
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests/lab"))

from lab import Lab, dgx  # noqa: E402

SAME_KEX = "-oKexAlgorithms=curve25519-sha256"


@dataclass
class Cost:
    wall: float
    cpu: float


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(argv: Sequence[str]) -> tuple[Cost, str]:
    """The servers are children of other processes, so their CPU is not counted."""
    began, cpu = time.monotonic(), children_cpu()
    done = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=True)
    return Cost(time.monotonic() - began, children_cpu() - cpu), done.stdout


def median(costs: Sequence[Cost]) -> Cost:
    return Cost(statistics.median(cost.wall for cost in costs), statistics.median(cost.cpu for cost in costs))


def client_commands(lab: Lab, weft: Path, script: Path, fanout: int) -> dict[str, list[str]]:
    """pdsh cannot send standard input, so it and clush read the script from a file that the nodes share."""
    hosts, remote = ",".join(lab.names), f"sh {script}"
    commands = {"weft": [str(weft), "probe", hosts, "-F", str(lab.ssh_config), "--fanout", str(fanout), "-o", "-"]}
    for suffix, kex in (("", ""), (", same key exchange", SAME_KEX)):
        options = f"-F {lab.ssh_config} {kex}"
        commands["pdsh" + suffix] = ["env", f"PDSH_SSH_ARGS_APPEND={options}",
                                     "pdsh", "-R", "ssh", "-l", "weft", "-f", str(fanout), "-w", hosts, remote]
        commands["clush" + suffix] = ["clush", "--nostdin", "-o", options, "-f", str(fanout), "-w", hosts, remote]
    return commands


def time_clients(lab: Lab, commands: dict[str, list[str]], runs: int) -> dict[str, Cost]:
    costs: dict[str, list[Cost]] = {name: [] for name in commands}
    for _ in range(runs):
        for name, command in commands.items():
            cost, output = measure(lab.wrap(command))
            answered = len(json.loads(output)["nodes"]) if name == "weft" else output.count("@weft end")
            if answered != len(lab.names):
                sys.exit(f"{name}: only {answered} of {len(lab.names)} hosts answered")
            costs[name].append(cost)
    return {name: median(runs) for name, runs in costs.items()}


def node_cpu(lab: Lab, command: str, repeats: int = 50) -> float:
    loop = f"for i in $(seq {repeats}); do {command} >/dev/null 2>&1; done; true"
    as_user = ["setpriv", "--reuid=2000", "--regid=2000", "--clear-groups", "env", "-i", "PATH=/usr/bin:/bin"]
    return measure([*lab.spaces["n0"].enter(), *as_user, "sh", "-c", loop])[0].cpu / repeats


def report(what: str, ratio: float, most: float) -> bool:
    print(f"{what:<58}{ratio:6.2f}  (at most {most})")
    return ratio <= most


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weft", type=Path, default=ROOT / "build/bin/weft")
    parser.add_argument("--hosts", type=int, default=256)
    parser.add_argument("--fanout", type=int, default=32)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    weft = options.weft.resolve()

    with Lab([dgx(f"n{i}", i) for i in range(4)], aliases=options.hosts) as lab:
        script = lab.dir / "probe.sh"
        subprocess.run([weft, "probe", "--print-script", "-o", script], check=True)
        script_cpu = node_cpu(lab, f"sh {script}")
        grep_cpu = node_cpu(lab, "grep -r '' /sys/class/infiniband/*/ports")
        costs = time_clients(lab, client_commands(lab, weft, script, options.fanout), options.runs)

    print(f"{'client':<28}{'wall s':>8}{'CPU s':>8}")
    for name, cost in costs.items():
        print(f"{name:<28}{cost.wall:8.1f}{cost.cpu:8.1f}")
    print(f"\nOn a node, the script takes {script_cpu * 1000:.0f} ms of CPU and grep -r {grep_cpu * 1000:.0f} ms.\n")
    ours = costs["weft"]
    usual = min(costs["pdsh"], costs["clush"], key=lambda cost: cost.wall)
    alike = min(cost.wall for name, cost in costs.items() if "same" in name)
    return int(not all([report("wall time, of the faster one at its defaults", ours.wall / usual.wall, 0.6),
                        report("client CPU, of the same", ours.cpu / usual.cpu, 0.1),
                        report("wall time, of the faster one with the same key exchange", ours.wall / alike, 1),
                        report("the script's CPU, of grep's", script_cpu / grep_cpu, 2)]))


if __name__ == "__main__":
    sys.exit(main())
