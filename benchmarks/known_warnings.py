#!/usr/bin/env python3
"""The share of NCCL's warnings that `weft log` knows, for each release and area.

Every WARN in a checkout's tags is rendered with plausible arguments, and read as a log of its own. It is known when
a rule other than unexplained-warning takes it, or Weft says why it is harmless. The system's error in a message is one
that Weft's tables do not have, so that it is the message that counts.
"""
import argparse
import io
import json
import re
import subprocess
import tarfile
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

# The first that fits a file's path below src/. The last holds what `--areas all` adds.
AREAS = {
    "verbs": r"transport/(net_ib|gdaki)|(misc|include)/(ibv|mlx5)",
    "sockets": r"transport/net_socket|misc/(ipc)?socket|os/linux_(ipc)?socket",
    "proxy": r"proxy\.cc|transport(/net|/coll_net)?\.cc",
    "bootstrap": r"bootstrap\.cc",
    "topology": r"graph/",
    "plugins": r"plugin/|net\.cc|misc/tuner",
    "init": r"init\.cc|mnnvl\.cc|os/linux|misc/shmutils|transport/|include/checks",
    "other": r"",
}
STRING = r'"(?:[^"\\]|\\.)*"'
CALL = re.compile(rf'\bWARN\(\s*((?:{STRING}\s*|#?\w+\s*(?="))+)((?:{STRING}|[^";])*)\)\s*;')
CONVERSION = re.compile(r"%[-+ #0-9.*]*(?:hh|h|ll|l|z|j|t)?([a-zA-Z%])")
# What an argument of %s prints, by its text.
WORDS = [
    (r"strerror|gai_|errstr", "Input/output error"),
    (r"SocketToString", "10.0.0.2<40123>"),
    (r"__func__|funcName", "ncclCall"),
    (r"[dD]evName|->name", "mlx5_0"),
    (r'"([^"]+)"', None),
    (r"^name$", "NCCL_NTHREADS"),
    (r"shmPath", "/dev/shm/nccl-aB3dE9"),
]
# The name that a macro puts into its message, by the file.
CALLS = {"ibvwrap": "ibv_create_qp", "mlx5dv": "mlx5dv_create_qp", "nvmlwrap": "nvmlDeviceGetIndex"}


class Warn(NamedTuple):
    path: str
    text: str


def arguments_of(text: str) -> list[str]:
    arguments, depth = [""], 0
    for token in re.findall(rf"{STRING}|.", text, re.DOTALL):
        depth += (token in "([") - (token in ")]")
        if token == "," and depth == 0:
            arguments.append("")
        else:
            arguments[-1] += token
    return [argument.strip() for argument in arguments[1:]]


def word_for(argument: str) -> str:
    for pattern, word in WORDS:
        if match := re.search(pattern, argument):
            return word or match[1]
    return "some"


def rendered(path: str, literals: str, rest: str) -> str:
    call = next((name for part, name in CALLS.items() if part in path), "setsockopt")
    pieces = re.findall(rf"{STRING}|#?\w+", literals)
    text = "".join(piece[1:-1] if piece[0] == '"' else "lx" if piece.startswith("PRI") else call for piece in pieces)
    arguments = iter(arguments_of(rest))

    def value(match: re.Match[str]) -> str:
        if match[1] in "%m":
            return "%" if match[1] == "%" else word_for("strerror")
        argument = next(arguments, "")
        return word_for(argument) if match[1] == "s" else {"p": "0x55d0c4a0", "x": "1b000", "c": "x"}.get(match[1], "3")

    return CONVERSION.sub(value, text).replace('\\"', '"').split("\\n")[0].strip()


def warnings_in(checkout: Path, tag: str) -> Iterator[Warn]:
    archive = subprocess.run(["git", "-C", str(checkout), "archive", tag, "src"], check=True, capture_output=True)
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        for member in files:
            path = member.name.removeprefix("src/")
            source = files.extractfile(member) if path.endswith((".cc", ".h")) and "windows" not in path else None
            code = source.read().decode(errors="replace").replace("\\\n", "") if source else ""
            for call in CALL.finditer(re.sub(r"^\s*//.*", "", code, flags=re.MULTILINE)):
                yield Warn(path, rendered(path, call[1], call[2]))


def releases_in(checkout: Path) -> list[str]:
    """The last tag of each series from 2.18 on."""
    tags = subprocess.run(["git", "-C", str(checkout), "tag", "--sort=version:refname"], check=True,
                          capture_output=True, text=True).stdout.split()
    series = {int(match[1]): tag for tag in tags if (match := re.fullmatch(r"v2\.(\d+)\.\d+-\d+", tag))}
    return [tag for number, tag in series.items() if number >= 18]


def verdict_on(weft: str, warn: Warn) -> str:
    with tempfile.NamedTemporaryFile("w", suffix=".log") as log:
        log.write(f"gpu01:100:100 [0] {warn.path}:10 NCCL WARN {warn.text}\n")
        log.flush()
        report = json.loads(subprocess.run([weft, "log", log.name, "--json"], capture_output=True).stdout)
    findings = [finding for finding in report["findings"] if finding["lines"]]
    if findings:
        return "unknown" if findings[0]["rule"] == "unexplained-warning" else str(findings[0]["rule"])
    return "harmless" if report["normal"] else "unknown"


def area_of(warn: Warn) -> str:
    return next(area for area, pattern in AREAS.items() if re.match(pattern, warn.path))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, help="a clone of NVIDIA/nccl, with its tags")
    parser.add_argument("--weft", default="build/bin/weft")
    parser.add_argument("--areas", choices=["network", "all"], default="network")
    parser.add_argument("--list", action="store_true", help="print each warning, and what Weft makes of it")
    options = parser.parse_args()
    areas = list(AREAS) if options.areas == "all" else list(AREAS)[:-1]
    releases = {tag: {warn for warn in warnings_in(options.checkout, tag) if area_of(warn) in areas}
                for tag in releases_in(options.checkout)}
    releases["any"] = set().union(*releases.values())
    verdicts = {warn: verdict_on(options.weft, warn) for warn in sorted(releases["any"])}
    for warn, verdict in verdicts.items() if options.list else ():
        print(f"{verdict}\t{warn.path}\t{warn.text}")

    def share(warns: list[Warn]) -> str:
        known = sum(verdicts[warn] != "unknown" for warn in warns)
        return f"{known}/{len(warns)} {known / max(len(warns), 1):4.0%}"

    print("".join(f"{title:>14}" for title in ["release", *areas, "all"]))
    for tag, warns in releases.items():
        cells = [share([warn for warn in warns if area_of(warn) == area]) for area in areas]
        print("".join(f"{cell:>14}" for cell in [tag, *cells, share(list(warns))]))
    print(", ".join(f"{verdict} {count}" for verdict, count in Counter(verdicts.values()).most_common()))


if __name__ == "__main__":
    main()
