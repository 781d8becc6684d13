"""A rail-optimised InfiniBand fabric under ibsim and OpenSM, read by the real diagnostic tools.

    fabric = Fabric.rail_optimised(units=2, hosts_per_unit=8)
    fabric.swap_cables(("gpu03", "mlx5_3"), ("gpu03", "mlx5_4"))
    print(fabric.read()["ibnetdiscover"])

Needs root and Debian's ibsim-utils, libumad2sim0, opensm and infiniband-diags. Everything runs in
namespaces made here, which end with the call.
"""
from __future__ import annotations

import contextlib
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from lab import Lab

RAILS = [f"mlx5_{n}" for n in (0, 3, 4, 5, 6, 9, 10, 11)]  # a DGX H100's compute NICs
End = tuple[str, str]  # (host, device), or (switch, port number)
# Run with $1 = a folder holding `net`. ibsim listens on abstract sockets, so it needs a network of its own.
SCRIPT = """cd "$1"; ibsim -s -n -N 20000 -S 2000 -P 200000 net >ibsim.log 2>&1 &
for try in $(seq 100); do grep -q 'Network simulator ready' ibsim.log && break; sleep .1; done
OSM_CACHE_DIR=. OSM_TMP_DIR=. ibsim-run opensm --once -f opensm.log >/dev/null 2>&1
for tool in ibnetdiscover iblinkinfo; do ibsim-run $tool >$tool.txt 2>$tool.err; done
ibsim-run iblinkinfo --line >lines.txt 2>/dev/null; ibsim-run ibnetdiscover --ports >ports.txt 2>/dev/null"""


@dataclass
class Cable:
    a: End
    b: End
    link: str = "4xHDR"  # ibsim 0.10 knows no faster rate


@dataclass
class Fabric:
    hosts: list[str]
    switches: list[str]
    cables: list[Cable]
    rails: list[str] = field(default_factory=lambda: RAILS)
    named: bool = True  # whether adapters describe themselves as "HOST DEVICE"; from the factory they do not

    @staticmethod
    def rail_optimised(units: int, hosts_per_unit: int, spines: int = 4, prefix: str = "gpu") -> Fabric:
        """Each unit has a leaf for each rail, with as many cables up as down."""
        hosts = [f"{prefix}{n + 1:02}" for n in range(units * hosts_per_unit)]
        leaves = [f"leaf-{unit + 1}-{rail}" for unit in range(units) for rail in range(len(RAILS))]
        tops = [f"spine-{n + 1}" for n in range(spines)]
        cables = [Cable((host, device), (leaves[n // hosts_per_unit * len(RAILS) + rail], str(n % hosts_per_unit + 1)))
                  for n, host in enumerate(hosts) for rail, device in enumerate(RAILS)]
        used = dict.fromkeys(tops, 0)
        for leaf in leaves:
            for up in range(hosts_per_unit):
                top = tops[up % spines]
                used[top] += 1
                cables.append(Cable((leaf, str(33 + up)), (top, str(used[top]))))
        return Fabric(hosts, leaves + tops, cables)

    def cable(self, end: End) -> Cable:
        return next(c for c in self.cables if end in (c.a, c.b))

    def swap_cables(self, one: End, other: End) -> None:
        first, second = self.cable(one), self.cable(other)
        first.b, second.b = second.b, first.b

    def guid(self, host: str, device: str) -> int:
        """The adapter's GUID. ibsim gives its port the next number."""
        return 0xA288C2FFFE000000 + (self.hosts.index(host) << 8) + 2 * self.rails.index(device)

    def _node(self, end: End) -> tuple[str, str]:
        if end[0] in self.switches:
            return f"S-{0xFC6A1C0300000000 + (self.switches.index(end[0]) << 8):016x}", end[1]
        return f"H-{self.guid(*end):016x}", "1"

    def text(self) -> str:
        """The fabric as ibsim reads it. Its first adapter is where the tools run."""
        ports: dict[str, list[str]] = {}
        titles = {}
        for cable in self.cables:
            for near, far in ((cable.a, cable.b), (cable.b, cable.a)):
                (node, port), (peer, peer_port) = self._node(near), self._node(far)
                ports.setdefault(node, []).append(f'[{port}]\t"{peer}"[{peer_port}]\t\t# lid 0 {cable.link}\n')
                titles[node] = (f"MF0;{near[0]}:MQM8700/U1" if node[0] == "S"
                                else " ".join(near) if self.named else "MT4123 ConnectX6   Mellanox Technologies")
        return "\n".join(
            f"vendid=0x2c9\ndevid={'0xd2f0' if node[0] == 'S' else '0x101b'}\nsysimgguid=0x{node[2:]}\n"
            + (f"switchguid=0x{node[2:]}\nSwitch\t80" if node[0] == "S" else f"caguid=0x{node[2:]}\nCa\t1")
            + f' "{node}"\t\t# "{titles[node]}"\n' + "".join(lines) for node, lines in ports.items())

    def scan(self) -> str:
        """In the form of `ibnetdiscover`, without ibsim."""
        titles, records = {}, {}
        for cable in self.cables:
            for end in (cable.a, cable.b):
                titles[end] = f"MF0;{end[0]}:MQM8700/U1" if end[0] in self.switches else " ".join(end)
            for near, far in ((cable.a, cable.b), (cable.b, cable.a)):
                (node, port), (peer, peer_port) = self._node(near), self._node(far)
                heading = f'{"Switch" if node[0] == "S" else "Ca"}\t80 "{node}"\t\t# "{titles[near]}"\n'
                records.setdefault(node, [heading]).append(
                    f'[{port}]\t"{peer}"[{peer_port}]\t\t# "{titles[far]}" lid 1 {cable.link}\n')
        return "\n".join("".join(records[node]) for node in sorted(records, reverse=True))

    def read(self) -> dict[str, str]:
        """What each real tool prints."""
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "net").write_text(self.text())
            subprocess.run(["unshare", "--net", "--pid", "--kill-child", "sh", "-c", SCRIPT, "sim", folder],
                           timeout=300, check=True)
            printed = {path.stem: path.read_text() for path in Path(folder).glob("*.txt")}
        # ibsim's ports claim twelve lanes, which no real one has. Elsewhere "Could be" marks a degraded link.
        printed["iblinkinfo"] = printed["iblinkinfo"].replace("Could be 12X )", " )").replace("Could be 12X ", "")
        return printed


# For a node's "programs". It shows one switch, with `mlx5_0` of n1 and n2.
SCANNER = {"ibnetdiscover": "cat <<'END'\n" + Fabric(
    ["n1", "n2"], ["leaf"], [Cable((f"n{n}", "mlx5_0"), ("leaf", str(n))) for n in (1, 2)]).scan() + "END\n"}


@contextlib.contextmanager
def on_infiniband(lab: Lab) -> Iterator[None]:
    """For a while, the ports that SCANNER shows are InfiniBand."""
    def set_link_layer(name: str) -> None:
        for node in ("n1", "n2"):
            lab.write(node, "/sys/class/infiniband/mlx5_0/ports/1/link_layer", name + "\n")
    set_link_layer("InfiniBand")
    try:
        yield
    finally:
        set_link_layer("Ethernet")
