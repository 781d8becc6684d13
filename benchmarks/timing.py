"""Times commands against each other."""
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Container
from typing import NamedTuple


class Cost(NamedTuple):
    wall: float
    cpu: float
    peak_bytes: int


def run_once(command: list[str], statuses: Container[int]) -> Cost:
    began = time.perf_counter()
    # Writing to /dev/null, grep would stop at its first match.
    with tempfile.TemporaryFile() as output, subprocess.Popen(command, stdout=output, stderr=output) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in statuses:
        raise SystemExit(f"{' '.join(command)} failed")
    return Cost(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)


def costs_of(commands: dict[str, list[str]], runs: int, statuses: Container[int] = (0,)) -> dict[str, Cost]:
    """The median times and the highest peak of each command. They take turns, so that all meet the same machine."""
    rounds = [[run_once(command, statuses) for command in commands.values()] for _ in range(runs)]
    return {name: Cost(statistics.median(cost.wall for cost in costs), statistics.median(cost.cpu for cost in costs),
                       max(cost.peak_bytes for cost in costs))
            for name, costs in zip(commands, zip(*rounds))}
