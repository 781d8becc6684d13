#!/usr/bin/env python3
"""Times `weft log` on logs of 1,024 ranks: each kind against an ordinary log, and that against `grep -c`."""
import argparse
import itertools
import json
import random
import re
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from timing import costs_of

ROOT = Path(__file__).resolve().parents[1]
SAMPLE = ROOT.parent / "shared/public/nccl-log/roce-one-node-2.27.7.log"
RANKS = 1024
WARNING = ("{rank:4}: {host}:{pid}:9000 [0] transport/net_ib.cc:2451 NCCL WARN NET/IB: Got completion from peer "
           "10.1.0.7<{port}> with status=12 opcode=0 len=0 vendor err 129 (Recv) localGid ::ffff:10.2.0.8 "
           "remoteGids::ffff:10.2.0.7 hca mlx5_3\n")
TRAINING = ("{rank:4}: [{time}] iteration {step}/5000 | loss: 2.{port} | grad norm: 0.41 | learning rate: 3.0E-04 | "
            "11.31 s/it\n")
UNKNOWN = "{rank:4}: [{time}] ERROR store_client.py:88 request 0x{address} to shard {port} failed, and is sent again\n"
TRACEBACK = ("[rank{rank}]: Traceback (most recent call last):\n"
             + '[rank{rank}]:   File "/opt/venv/lib/python3.12/site-packages/trainer/loop.py", line 92, in run_step\n'
               "[rank{rank}]:     outputs = self.model(batch.inputs, attention_mask=batch.mask)\n" * 3
             + "[rank{rank}]: ValueError: batch {port} has no labels\n")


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


def varied(template: str) -> Callable[[list[str]], Iterator[str]]:
    """Every rank prints the lines, with a time, a port and an address that are never the same."""
    def pieces(_: list[str]) -> Iterator[str]:
        chance = random.Random(1)
        for step in itertools.count():
            yield "".join(template.format(
                rank=rank, host=f"gpu{rank // 8:03}", pid=4000 + rank, step=step, port=chance.randrange(32768, 61000),
                time=f"2026-01-05 10:{step // 60 % 60:02}:{step % 60:02}", address=f"{chance.getrandbits(40):010x}")
                for rank in range(RANKS))
    return pieces


def coloured(messages: list[str]) -> Iterator[str]:
    for lines in real_lines(messages):
        yield "".join(f"\x1b[36m(Worker pid=7)\x1b[0m {line[6:]}" for line in lines.splitlines(keepends=True))


def container_records(messages: list[str]) -> Iterator[str]:
    for lines in real_lines(messages):
        yield "".join(json.dumps({"log": line, "stream": "stdout", "time": "2026-01-05T10:00:00.000000001Z"}) + "\n"
                      for line in lines.splitlines(keepends=True))


def one_line(_: list[str]) -> Iterator[str]:
    return itertools.repeat("x" * 2**20)


KINDS: dict[str, Callable[[list[str]], Iterator[str]]] = {
    "real": real_lines, "warnings": varied(WARNING), "training": varied(TRAINING), "unknown": varied(UNKNOWN),
    "tracebacks": varied(TRACEBACK), "json": container_records, "colour": coloured, "line": one_line}


def write_log(pieces: Iterator[str], size: int, path: Path) -> None:
    with path.open("w") as file:
        while size > 0:
            size -= file.write(next(pieces))


def compare(weft: Path, logs: dict[str, Path], runs: int) -> None:
    commands = {kind: [str(weft), "log", str(log)] for kind, log in logs.items()}
    costs = costs_of({"grep": ["grep", "-c", "NCCL WARN", str(logs["real"])], **commands}, runs, statuses=(0, 1, 4))
    per_byte = {kind: costs[kind].cpu / log.stat().st_size for kind, log in logs.items()}
    print(f"{logs['real'].stat().st_size / 1e6:.0f} MB, CPU time, median of {runs}: the ordinary log takes "
          f"{costs['real'].cpu / costs['grep'].cpu:.1f} times grep")
    for kind in logs:
        print(f"  {kind:<11}{costs[kind].cpu:6.2f} s {per_byte[kind] / per_byte['real']:5.2f} times the ordinary log"
              f"{costs[kind].peak_bytes / 1e6:6.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weft", type=Path, default=ROOT / "build/bin/weft")
    parser.add_argument("--sample", type=Path, default=SAMPLE, help="a real log, printed with NCCL_DEBUG=INFO")
    parser.add_argument("--kinds", nargs="+", choices=list(KINDS), default=list(KINDS))
    parser.add_argument("--megabytes", type=int, nargs="+", default=[100, 1000])
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the last logs")
    options = parser.parse_args()
    messages = messages_of(options.sample) if options.sample.is_file() else []
    if not messages:
        raise SystemExit(f"{options.sample} has no `NCCL INFO` lines; give --sample a real log")
    with tempfile.TemporaryDirectory() as folder:
        logs = {kind: (options.keep or Path(folder)) / f"{kind}.log" for kind in ("real", *options.kinds)}
        for megabytes in options.megabytes:
            for kind, log in logs.items():
                write_log(KINDS[kind](messages), megabytes * 10**6, log)
            compare(options.weft, logs, options.runs)


if __name__ == "__main__":
    main()
