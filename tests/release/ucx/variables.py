"""The table of UCX's variables, resources/catalog/ucx-variables.tsv, as read from the releases themselves."""

import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

HERE = Path(__file__).resolve().parent
TABLE = HERE.parents[2] / "resources/catalog/ucx-variables.tsv"
HEADING = "# Written by tests/release/real-ucx.sh. Name, first and last series, readers, syntax, words, default."
READERS = {"UCP context": "ucp", "IB memory domain": "cards", "TCP memory domain": "interfaces", "UCM": "base",
           "UCS global": "base", "UCS global (runtime read-only)": "base",
           "TCP-SOCKCM connection manager": "ucp", "RDMA-CM connection manager": "ucp"}
PREDICTED = {"rc_verbs", "rc_mlx5", "dc_mlx5", "ud_verbs", "ud_mlx5", "tcp", "self", "posix", "sysv", "cma"}

Series = tuple[int, int]
Facts = tuple[str, str, str, str]  # readers, syntax, words, default
Table = dict[Series, dict[str, Facts]]


def series_of(version: str) -> Series:
    major, minor, *_ = version.split(".")
    return int(major), int(minor)


def reader_of(table: str) -> str:
    transport = table.removesuffix(" transport")
    return READERS.get(table) or (transport if transport in PREDICTED else "")


def ask(release: Path, verbs: Path) -> dict[str, Facts]:
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run(["cc", f"-I{release}/include", HERE / "variables.c", f"-L{release}/lib",
                        f"-Wl,-rpath-link,{release}/lib", "-lucp", "-luct", "-lucs", "-o", f"{scratch}/list"],
                       check=True)
        listed = subprocess.run([f"{scratch}/list"], env={"LD_LIBRARY_PATH": f"{release}/lib:{verbs}/lib"},
                                check=True, capture_output=True, text=True).stdout
    rows = defaultdict(list)
    for line in listed.splitlines():
        name, table, syntax, words, default = line.split("\t")
        rows[name].append((reader_of(table), syntax, words, default))
    found = {}
    for name, uses in rows.items():
        uses = [use for use in uses if use[0]] or uses
        syntax, words = uses[0][1:3] if len({use[1:3] for use in uses}) == 1 else ("", "")
        default = uses[0][3] if len({use[3] for use in uses}) == 1 and str(release) not in uses[0][3] else ""
        found[name] = (" ".join(sorted({use[0] for use in uses})), syntax, words, default)
    return found


def read() -> Table:
    _, measured, *rows = TABLE.read_text().splitlines()
    table: Table = {series_of(version): {} for version in measured.split()[1:]}
    for name, first, last, readers, syntax, words, default in (row.split("\t") for row in rows):
        for series, variables in table.items():
            if series_of(first) <= series <= series_of(last):
                variables[name] = (readers, syntax, words, default)
    return table


def write(table: Table) -> None:
    order = sorted(table)
    text = {series: "{}.{}".format(*series) for series in order}
    lines = [HEADING, " ".join(["series", *text.values()])]
    for name in sorted({name for variables in table.values() for name in variables}):
        first = order[0]
        for series, following in zip(order, [*order[1:], None]):
            facts = table[series].get(name)
            if following and table[following].get(name) == facts:
                continue
            if facts:
                lines.append("\t".join([name, text[first], text[series], *facts]))
            first = following or first
    TABLE.write_text("\n".join(lines) + "\n")
