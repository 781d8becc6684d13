#!/usr/bin/env python3
"""Times `weft log` on a large log of 1,024 ranks, beside `grep -c 'NCCL WARN'`, which only scans it."""
import argparse
import itertools
import json
import re
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from timing import costs_of

ROOT = Path(__file__).resolve().parents[1]
SAMPLE = ROOT.parent / "shared/public/nccl-log/roce-one-node-2.27.7.log"
RANKS = 1024
WARNING = ("transport/net_ib.cc:2451 NCCL WARN NET/IB: Got completion from peer 10.1.0.7<40123> with status=12 "
           "opcode=0 len=0 vendor err 129 (Recv) localGid ::ffff:10.2.0.8 remoteGids::ffff:10.2.0.7 hca mlx5_3")


def messages_of(sample: Path) -> list[str]:
    """The messages of a real log, without their prefix."""
    return re.findall(r"^\S+ \[\d\] (NCCL INFO .*)$", sample.read_text(), re.MULTILINE)


def as_rank(message: str, rank: int) -> str:
    if "anks " in message:
        message = re.sub(r"rank \d+ (n[rR]anks) \d+", rf"rank {rank} \1 {RANKS}", message)
        message = re.sub(r"nNodes \d+", f"nNodes {RANKS // 8}", message)
    return f"{rank:4}: gpu{rank // 8:03}:{4000 + rank}:{9000 + rank} [{rank % 8}] {message}\n"


def real_lines(messages: list[str]) -> Iterator[str]:
    """Every rank prints the sample, interleaved line by line, again and again."""
    for message in itertools.cycle(messages):
        yield "".join(as_rank(message, rank) for rank in range(RANKS))


def warnings(_: list[str]) -> Iterator[str]:
    return itertools.repeat("".join(as_rank(WARNING, rank) for rank in range(RANKS)))


def container_records(messages: list[str]) -> Iterator[str]:
    for lines in real_lines(messages):
        yield "".join(json.dumps({"log": line, "stream": "stdout", "time": "2026-01-05T10:00:00.000000001Z"}) + "\n"
                      for line in lines.splitlines(keepends=True))


def training_output(_: list[str]) -> Iterator[str]:
    return itertools.repeat("".join(f"{rank:4}: [2026-01-05 10:00:00] iteration 120/5000 | loss: 2.87 | grad norm: 0.41"
                                    " | learning rate: 3.0E-04 | 11.31 s/it\n" for rank in range(RANKS)))


def one_line(_: list[str]) -> Iterator[str]:
    return itertools.repeat("x" * 2**20)


KINDS: dict[str, Callable[[list[str]], Iterator[str]]] = {
    "real": real_lines, "warnings": warnings, "json": container_records, "training": training_output, "line": one_line}


def write_log(pieces: Iterator[str], size: int, path: Path) -> None:
    with path.open("w") as file:
        while size > 0:
            size -= file.write(next(pieces))


def compare(weft: Path, kind: str, log: Path, runs: int) -> None:
    commands = {"grep -c": ["grep", "-c", "NCCL WARN", str(log)], "weft log": [str(weft), "log", str(log)]}
    costs = costs_of(commands, runs, statuses=(0, 1))
    grep = costs["grep -c"]
    print(f"{kind}: {log.stat().st_size / 1e9:.2f} GB, median of {runs}")
    for name, cost in costs.items():
        print(f"  {name:<10}{cost.wall:7.2f} s {cost.wall / grep.wall:5.1f} times grep"
              f"{cost.cpu:7.2f} s of CPU {cost.cpu / grep.cpu:5.1f} times grep{cost.peak_bytes / 1e6:7.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weft", type=Path, default=ROOT / "build/bin/weft")
    parser.add_argument("--sample", type=Path, default=SAMPLE, help="a real log, printed with NCCL_DEBUG=INFO")
    parser.add_argument("--kinds", nargs="+", choices=list(KINDS), default=["real"])
    parser.add_argument("--megabytes", type=int, default=1000)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the last log")
    options = parser.parse_args()
    messages = messages_of(options.sample) if options.sample.is_file() else []
    if not messages:
        raise SystemExit(f"{options.sample} has no `NCCL INFO` lines; give --sample a real log")
    with tempfile.TemporaryDirectory() as folder:
        log = (options.keep or Path(folder)) / "job.log"
        for kind in options.kinds:
            write_log(KINDS[kind](messages), options.megabytes * 10**6, log)
            compare(options.weft, kind, log, options.runs)


if __name__ == "__main__":
    main()
