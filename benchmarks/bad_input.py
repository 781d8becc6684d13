#!/usr/bin/env python3
"""Times commands on faulty or unlike input, beside sound input of the same size, at a usual size and ten times it."""
import argparse
import json
import re
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from large_snapshot import JOB, ROOT, write_snapshot
from timing import costs_of

POD = """---
apiVersion: v1
kind: Pod
metadata: {{name: worker-{number}}}
spec:
  hostNetwork: true
  containers:
    - name: train
      image: train:1
      command: [torchrun, --nnodes=2, --rdzv-endpoint=worker-0:29500, train.py]
      securityContext: {{capabilities: {{add: [IPC_LOCK]}}}}
      resources: {{limits: {{nvidia.com/gpu: 4, rdma/roce: 1}}}}
      env:
        - {{name: NCCL_IB_HCA, value: "=mlx5_0,mlx5_1,mlx5_2,mlx5_3"}}
        - {{name: NCCL_SOCKET_IFNAME, value: eno1np0}}
        - {{name: NCCL_IB_GID_INDEX, value: "{gid}"}}
"""
LINKS = "".join(f"link mlx5_{rail}/1 state ACTIVE physical_state LINK_UP netdev ens{rail}\n" for rail in range(8))


def with_a_fault(node: str, index: int) -> str:
    """Every fourth node has a port down, and the others a slow port or a small MTU, each with a figure of its own."""
    parsed = json.loads(node)
    port = parsed["hcas"][index // 4 % len(parsed["hcas"])]["ports"][0]
    if index % 4 == 0:
        port.update(state="DOWN", phys_state="Polling")
    elif index % 4 == 1:
        port["rate"] = 25 + index % 300
    else:
        port["active_mtu"] = 1024
        next(netdev for netdev in parsed["netdevs"] if netdev["name"] == port["netdev"])["mtu"] = 1100 + index
    return json.dumps(parsed, separators=(",", ":"))


def unlike_the_others(node: str, index: int) -> str:
    """A PCI domain, a kernel, firmware and a storage card's name of its own."""
    node = re.sub(r"0000:((?!00:02|[0-9a-f]{4})\w\w:\w\w\.\d|\w\w/)", rf"{index + 1:04x}:\1", node)
    node = re.sub(r'("(?:fw|kernel)":"[^"]*)', rf"\1.{index}", node)
    return node.replace('"mlx5_1"', f'"mlx5_s{index}"')


def compare(title: str, commands: dict[str, list[str]], runs: int) -> None:
    costs = costs_of(commands, runs, range(5))
    first = next(iter(costs.values()))
    print(f"  {title:<14}" + "".join(f"{name:>8}{cost.cpu:7.2f} s{cost.cpu / first.cpu:5.1f}x"
                                     f"{cost.peak_bytes / 2**20:6.0f} MiB" for name, cost in costs.items()), flush=True)


def nodes(weft: str, scale: int, runs: int, folder: Path) -> None:
    kinds = {"sound": lambda node, _: node, "faulty": with_a_fault, "unlike": unlike_the_others}
    for kind, change in kinds.items():
        write_snapshot(Path(weft), 300 * scale, folder / kind, change)
    (folder / "job.sh").write_text(JOB)
    print(f"{300 * scale} nodes")
    for title, words in {"diff": ["diff"], "diff of two": ["diff", str(folder / "sound")], "show": ["show"],
                         "check": ["check", "--cluster"], "check JOB": ["check", str(folder / "job.sh"), "--cluster"],
                         "export": ["export", "slurm", "--profile", "dgx-roce", "--cluster"],
                         "report": ["report", "-o", "-"]}.items():
        compare(title, {kind: [weft, *words, str(folder / kind)] for kind in kinds}, runs)


def pods(weft: str, scale: int, runs: int, folder: Path) -> None:
    gids = {"sound": 3, "faulty": 0}
    for kind, gid in gids.items():
        (folder / f"{kind}.yaml").write_text("".join(POD.format(number=i, gid=gid) for i in range(128 * scale)))
    print(f"{128 * scale} Pods")
    compare("check", {kind: [weft, "check", str(folder / f"{kind}.yaml"), "--cluster", "demo:roce", "--nccl", "2.27"]
                      for kind in gids}, runs)


def pastes(weft: str, scale: int, runs: int, folder: Path) -> None:
    texts = {folder / f"node-gpu{i}.txt": f"ops@gpu{i}:~$ rdma link\n{LINKS}" for i in range(1000 * scale)}
    for path, text in {**texts, folder / "all.txt": "".join(texts.values())}.items():
        path.write_text(text)
    print(f"{len(texts)} pastes")
    compare("import", {"one file": [weft, "import", "-o", "-", str(folder / "all.txt")],
                       "many": [weft, "import", "-o", "-", *map(str, texts)]}, runs)


def main() -> None:
    inputs: dict[str, Callable[[str, int, int, Path], None]] = {"nodes": nodes, "pods": pods, "pastes": pastes}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weft", default=str(ROOT / "build/bin/weft"))
    parser.add_argument("--inputs", nargs="+", choices=inputs, default=list(inputs))
    parser.add_argument("--scales", type=int, nargs="+", default=[1, 10])
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the last inputs")
    options = parser.parse_args()
    print(subprocess.run([options.weft, "--version"], capture_output=True, text=True, check=True).stdout.strip(),
          f"- CPU time, median of {options.runs}, and as a multiple of the first kind's")
    for name in options.inputs:
        for scale in options.scales:
            with tempfile.TemporaryDirectory() as folder:
                inputs[name](options.weft, scale, options.runs, options.keep or Path(folder))


if __name__ == "__main__":
    main()
