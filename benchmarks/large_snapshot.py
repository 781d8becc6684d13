#!/usr/bin/env python3
"""Times `weft check` and `weft export` on a large snapshot, beside `jq empty`, which only parses it.

With weft-gui and test-ui beside weft, it also times the window's opening against `weft check`, and finds the longest
stalls of the window's thread, and how soon the export and the what-if follow a key. These draw off screen, unless
QT_QPA_PLATFORM says otherwise.
"""
import argparse
import json
import os
import re
import shutil
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from timing import costs_of

ROOT = Path(__file__).resolve().parents[1]
NODES_PER_RACK = 32
JOB = """#!/bin/bash
export NCCL_IB_HCA='=mlx5_0,mlx5_3,mlx5_4,mlx5_5,mlx5_6,mlx5_9,mlx5_10,mlx5_11'
export NCCL_SOCKET_IFNAME=eno3 NCCL_IB_TC=106
srun python train.py
"""


def renumbered(template: str, index: int) -> str:
    """The demo's first node, with a name, addresses and GIDs of its own."""
    rack, host = divmod(index, NODES_PER_RACK)
    text = template.replace("dgx01", f"dgx{index:05}")
    text = re.sub(r"\b10\.(2\d)\.1\.(\d+)", lambda m: f"10.{m[1]}.{rack}.{host + 11 if m[2] == '11' else m[2]}", text)
    text = re.sub(r"\b10\.(0|40)\.(\d)\.11/24",
                  lambda m: f"10.{int(m[1]) + 100 * int(m[2])}.{rack}.{host + 11}/16", text)
    text = re.sub(r"ffff:0a(\w\w):\w{4}", lambda m: f"ffff:0a{m[1]}:{rack:02x}{host + 11:02x}", text)
    return re.sub(r"(c2ff:fe\w\w):0001", lambda m: f"{m[1]}:{index:04x}", text)


def write_snapshot(weft: Path, count: int, path: Path,
                   change: Callable[[str, int], str] = lambda node, _: node) -> None:
    demo = json.loads(subprocess.run([weft, "demo", "dgx-roce"], capture_output=True, check=True).stdout)
    template = json.dumps(demo["nodes"][0], separators=(",", ":"))
    with path.open("w") as file:
        file.write('{"format":"weft-snapshot","version":1,"nodes":[\n')
        for index in range(count):
            file.write(",\n" * bool(index) + change(renumbered(template, index), index))
        file.write("\n]}\n")


def write_scan(count: int, path: Path) -> None:
    """`ibnetdiscover` on three tiers of 64-port switches, with 8 rails and one pair of cables swapped."""
    records: dict[tuple[str, int], list[str]] = {}
    titles: dict[tuple[str, int], str] = {}
    numbers: dict[str, int] = {}

    def connect(one: str, other: str) -> None:
        ends = []
        for name in (one, other):
            key = ("H" if " " in name else "S", 0xa088c20300000000 + numbers.setdefault(name, len(numbers)))
            titles[key] = name if " " in name else f"MF0;{name}:MQM9700/U1"
            ends.append((key, len(records.setdefault(key, [])) + 1))
        for (near, port), (far, far_port) in (ends, ends[::-1]):
            records[near].append(f'[{port}]\t"{far[0]}-{far[1]:016x}"[{far_port}]\t\t# "{titles[far]}" lid 7 4xNDR\n')

    for index in range(count):
        unit, place = divmod(index, NODES_PER_RACK)
        for rail, device in enumerate((3, 0, 4, 5, 6, 9, 10, 11) if index == 7 else (0, 3, 4, 5, 6, 9, 10, 11)):
            spine = f"spine-{unit // 32}-{rail}-{place}"
            connect(f"dgx{index:05} mlx5_{device}", f"leaf-{unit}-{rail}")
            connect(f"leaf-{unit}-{rail}", spine)
            connect(spine, f"core-{place}-{unit % 32 // 2}")
    with path.open("w") as file:
        for (kind, guid), lines in records.items():
            file.write(f"\nvendid=0x2c9\ndevid=0xd2f2\nsysimgguid={guid:#x}\n"
                       f"{'switch' if kind == 'S' else 'ca'}guid={guid:#x}\n{'Switch' if kind == 'S' else 'Ca'}"
                       f'\t{len(lines)} "{kind}-{guid:016x}"\t\t# "{titles[kind, guid]}"\n' + "".join(lines))


def compare_fabric(weft: Path, count: int, runs: int, folder: Path) -> None:
    """The scan's hosts are the snapshot's nodes. A snapshot this large is no paste, so the switches are spliced in."""
    scan, wired = folder / "scan.txt", folder / "wired.json"
    write_scan(count, scan)
    read = subprocess.run([weft, "import", scan, "-o", "-"], capture_output=True, check=True).stdout
    with wired.open("wb") as file, (folder / "cluster.json").open("rb") as nodes:
        file.write(b'{"switches":' + read.partition(b'"switches":')[2].rstrip().removesuffix(b"}") + b",")
        nodes.seek(1)
        shutil.copyfileobj(nodes, file)
    costs = costs_of({"check": [str(weft), "check", "--cluster", str(folder / "cluster.json")],
                      "import the scan": [str(weft), "import", str(scan), "-o", "-"],
                      "check with it": [str(weft), "check", "--cluster", str(wired)]}, runs)
    wired.unlink()
    print(f"  a fabric of 8 rails and three tiers, {scan.stat().st_size / 2**20:.0f} MiB of `ibnetdiscover`")
    for name, cost in costs.items():
        print(f"  {name:<16}{cost.wall:7.3f} s {cost.wall / costs['check'].wall:5.2f} of check")


def print_stalls(driver: Path, snapshot: Path, runs: int) -> None:
    stalls: dict[str, list[list[int]]] = {}
    for _ in range(runs):
        done = subprocess.run([driver, "[stalls]"], env={**os.environ, "WEFT_SNAPSHOT": str(snapshot)},
                              capture_output=True, text=True, check=True)
        for activity, *figures in re.findall(r"^stall\t(.+)\t(\d+)\t(\d+)\t(\d+)$", done.stdout, re.MULTILINE):
            stalls.setdefault(activity, []).append([int(figure) for figure in figures])
    print("  the window's thread     longest stall   of it on the CPU   done after")
    for activity, rounds in stalls.items():
        wall, cpu, done_after = (statistics.median(column) for column in zip(*rounds))
        print(f"  {activity:<24}{wall:10.0f} ms{cpu:16.0f} ms{done_after:10.0f} ms")


def print_following(driver: Path, snapshot: Path, runs: int, check_seconds: float) -> None:
    delays: dict[str, list[int]] = {}
    for _ in range(runs):
        done = subprocess.run([driver, "[follows]"], env={**os.environ, "WEFT_SNAPSHOT": str(snapshot)},
                              capture_output=True, text=True, check=True)
        for field, delay in re.findall(r"^follow\t(.+)\t(\d+)$", done.stdout, re.MULTILINE):
            delays.setdefault(field, []).append(int(delay))
    print("  from a key to the screen        median  of check (health)     slowest  of check (health)")
    for field, times in delays.items():
        print(f"  {field:<28}" + "".join(f"{delay:7.0f} ms{delay / 1000 / check_seconds:19.2f}  "
                                         for delay in (statistics.median(times), max(times))).rstrip())


def compare(weft: Path, count: int, runs: int, folder: Path) -> None:
    snapshot, job = folder / "cluster.json", folder / "job.sh"
    write_snapshot(weft, count, snapshot)
    job.write_text(JOB)
    commands = {
        "jq empty": ["jq", "empty", str(snapshot)],
        "check (health)": [str(weft), "check", "--cluster", str(snapshot)],
        "check (job)": [str(weft), "check", str(job), "--cluster", str(snapshot)],
        "export slurm": [str(weft), "export", "slurm", "--cluster", str(snapshot)],
    }
    window = weft.with_name("weft-gui")
    if window.exists():
        commands["window"] = [str(window), str(snapshot), "--screenshot", str(folder / "window.png")]
    costs = costs_of(commands, runs)
    size = snapshot.stat().st_size
    print(f"{count} nodes, {size / 2**20:.0f} MiB, median of {runs}")
    for name, cost in costs.items():
        print(f"  {name:<16}{cost.wall:7.3f} s {cost.wall / costs['jq empty'].wall:5.2f} of jq"
              f"{cost.peak_bytes / 2**20:7.0f} MiB {cost.peak_bytes / size:4.1f} times the file")
    compare_fabric(weft, count, runs, folder)
    if "window" in costs:
        ratio = costs["window"].wall / costs["check (health)"].wall
        print(f"  the window takes {ratio:.2f} times as long as check (health),"
              " from its start to its exit, with findings, plan and a screenshot")
    if weft.with_name("test-ui").exists():
        print_stalls(weft.with_name("test-ui"), snapshot, runs)
        print_following(weft.with_name("test-ui"), snapshot, runs, costs["check (health)"].wall)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weft", type=Path, default=ROOT / "build/bin/weft")
    parser.add_argument("--nodes", type=int, nargs="+", default=[410, 4096])
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the last snapshot")
    options = parser.parse_args()
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as folder:
        for count in options.nodes:
            compare(options.weft, count, options.runs, options.keep or Path(folder))


if __name__ == "__main__":
    main()
