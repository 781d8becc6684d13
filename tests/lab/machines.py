"""Lab nodes in the shape of today's machines, after their makers' documents. fakenode.py describes the keys."""
from __future__ import annotations

import ipaddress
from collections.abc import Mapping, Sequence

from fakenode import Node

SPARK_PORTS = {"rocep1s0f0": "enp1s0f0np0", "rocep1s0f1": "enp1s0f1np1",
               "roceP2p1s0f0": "enP2p1s0f0np0", "roceP2p1s0f1": "enP2p1s0f1np1"}
TRAY_RAILS = {"mlx5_0": "0000", "mlx5_1": "0002", "mlx5_4": "0010", "mlx5_5": "0012"}
TOKEN_LINK = {"link_speed": "2.5 GT/s PCIe", "link_width": 1}


def nvidia_smi(model: str, capability: str, gpus: Sequence[Node], fabric: str, links: int) -> str:
    """A stand-in that answers the probe's questions. `fabric` is the state, status, clique and cluster of each GPU."""
    def each_link(text: str) -> str:
        return "".join(f"GPU {i}: NVIDIA {model} (UUID: GPU-{i})\n"
                       + "".join(f"\t Link {link}: {text}\n" for link in range(links)) for i in range(len(gpus)))
    names = [f"GPU{i}" for i in range(len(gpus))]
    answers = {
        "--query-gpu=*fabric.clusterUuid*": "".join(
            f"{i}, 0000{gpu['pci'].upper()}, NVIDIA {model}, {capability}, {fabric}\n" for i, gpu in enumerate(gpus)),
        "'nvlink -s'": each_link("53.125 GB/s"),
        "'nvlink -R'": each_link("Remote Device FFFFFFFF:FF:FF.0: Link 0"),
        "'topo -m'": "\t" + "\t".join(names) + "\tCPU Affinity\n" + "".join(
            "\t".join([row, *(" X " if row == column else f"NV{links}" for column in names), "0-55\n"])
            for row in names)}
    return 'case "$*" in\n' + "".join(f"{asked}) cat <<E\n{text}E\n;;\n" for asked, text in answers.items()) + (
        "*) exit 2 ;;\nesac\n")


def add_roce_port(node: Node, hca: Node, netdev: str, address: str | None, *, rate: int = 200, number: int = 1) -> None:
    """`address` is None for a port without a cable, and empty for one with only its fe80:: address."""
    local = ipaddress.IPv6Address(f"fe80::{node['index'] + 1:x}:{len(node['netdevs']):x}")
    own = [local, *[ipaddress.IPv6Address("::ffff:" + (address or "0.0.0.0").split("/")[0])] * bool(address)]
    gids = [{"index": 2 * i + v2, "gid": gid.packed.hex(":", 2), "type": "RoCE v2" if v2 else "IB/RoCE v1",
             "netdev": netdev} for i, gid in enumerate(own) for v2 in (0, 1)]
    up = address is not None
    hca.setdefault("ports", []).append({"port": number, "state": "ACTIVE" if up else "DOWN", "link_layer": "Ethernet",
                                        "rate": rate if up else 40, "netdev": netdev, "gids": gids})
    node["netdevs"].append({"name": netdev, "up": up, "mtu": 9000, "default_route": False,
                            "addrs": [address] * bool(address) + [f"{local}/64"] * up})


def spark(name: str, index: int, cables: Mapping[str, str]) -> Node:
    """A DGX Spark. `cables` gives the address of each device whose socket has a cable."""
    gpus = [{"pci": "000f:01:00.0", "device": "2e12", "class": "030000", "bridges": ["000f:00:00.0"], **TOKEN_LINK}]
    node: Node = {
        "name": name, "index": index, "hcas": [], "gpus": gpus,
        "dmi": {"sys_vendor": "NVIDIA", "product_name": "NVIDIA_DGX_Spark"},
        "programs": {"nvidia-smi": nvidia_smi("GB10", "12.1", gpus, "N/A, N/A, N/A, N/A", 0)},
        "netdevs": [{"name": "enP7s7", "pci": "0007:01:00.0", "default_route": True,
                     "addrs": [f"10.0.0.{index + 2}/24"]}]}
    for device, netdev in SPARK_PORTS.items():
        domain = "0002" if "P2" in device else "0000"
        node["hcas"].append({"name": device, "pci": f"{domain}:01:00.{device[-1]}", "bridges": [f"{domain}:00:00.0"],
                             "link_width": 4, "max_link_width": 4})
        add_roce_port(node, node["hcas"][-1], netdev, cables.get(device))
    return node


def spark_pair(first: str = "169.254.31.{}/16", second: str = "169.254.41.{}/16") -> list[Node]:
    """One cable between the second sockets. The arguments are the addresses of its two halves."""
    return [spark(f"spark{i}", i, {"rocep1s0f1": first.format(i), "roceP2p1s0f1": second.format(i)}) for i in (1, 2)]


def spark_ring() -> list[Node]:
    """The first socket of each of three leads to the second of the next. Each half of a cable is a /30."""
    def end(cable: int, half: int, host: int) -> str:
        return f"192.168.0.{8 * (cable % 3) + 4 * half + host}/30"
    return [spark(f"spark{i + 1}", i + 1, {"rocep1s0f0": end(i, 0, 1), "roceP2p1s0f0": end(i, 1, 1),
                                           "rocep1s0f1": end(i - 1, 0, 2), "roceP2p1s0f1": end(i - 1, 1, 2)})
            for i in range(3)]


def tray(name: str, index: int, rack: int) -> Node:
    """A GB200 NVL72 compute tray with four InfiniBand rails and two BlueField-3. Each rack is an NVLink domain."""
    def bridges(domain: str) -> list[str]:
        return [f"{domain}:{bus:02x}:00.0" for bus in range(3)]
    gpus = [{"pci": f"{domain}:01:00.0", "device": "2941", "numa": i // 2, "bridges": [f"{domain}:00:00.0"],
             **TOKEN_LINK} for i, domain in enumerate(["0008", "0009", "0018", "0019"])]
    fabric = f"Completed, Success, 32766, {rack + 1:08x}-1111-2222-3333-444455556666"
    node: Node = {
        "name": name, "index": index, "hcas": [], "gpus": gpus, "netdevs": [], "modules": ["nvidia_peermem"],
        "dmi": {"sys_vendor": "NVIDIA", "product_name": "GB200 NVL"},
        "programs": {"nvidia-smi": nvidia_smi("GB200", "10.0", gpus, fabric, 18)},
        "processes": ["kthreadd", "nvidia-imex"], "devices": ["nvidia-caps-imex-channels/channel0"]}
    for device, domain, function, address in [("mlx5_2", "0006", 0, f"10.0.0.{index + 2}/24"),
                                              ("mlx5_3", "0006", 1, None),
                                              ("mlx5_6", "0016", 0, f"10.40.0.{index + 2}/24"),
                                              ("mlx5_7", "0016", 1, None)]:
        node["hcas"].append({"name": device, "pci": f"{domain}:03:00.{function}", "device": "a2dc",
                             "numa": int(domain > "0010"), "bridges": bridges(domain)})
        add_roce_port(node, node["hcas"][-1], f"enP{int(domain, 16)}p3s0f{function}np{function}", address)
    node["netdevs"][0]["default_route"] = True
    for device, domain in TRAY_RAILS.items():
        netdev = f"ibP{int(domain, 16)}p3s0".replace("P0", "")
        gid = {"index": 0, "gid": f"fe80:0000:0000:0000:a088:c203:{index:04x}:{domain}", "type": "IB/RoCE v1"}
        node["hcas"].append({
            "name": device, "pci": f"{domain}:03:00.0", "numa": int(domain >= "0010"), "bridges": bridges(domain),
            "ports": [{"port": 1, "state": "ACTIVE", "link_layer": "InfiniBand", "netdev": netdev, "gids": [gid]}]})
        node["netdevs"].append({"name": netdev, "up": False, "mtu": 2044})
    return node


def with_planes(name: str, index: int) -> Node:
    """Two GPUs, each beside a card of twelve ports. Ports 3, 6, 9 and 12 are planes, which no route joins."""
    node: Node = {"name": name, "index": index, "hcas": [], "gpus": [], "modules": ["nvidia_peermem"],
                  "netdevs": [{"name": "eno1", "default_route": True, "addrs": [f"10.0.0.{index + 2}/24"]}]}
    for rail in range(2):
        def at(bus: int, slot: int = 0) -> str:
            return f"0000:{0x20 * (rail + 1) + bus:02x}:{slot:02x}.0"
        node["gpus"].append({"pci": at(4), "device": "3182", "bridges": [at(0), at(1), at(2, 1)]})
        node["hcas"].append({"name": f"roce_r{rail}", "pci": at(3), "device": "1023", "bridges": [at(0), at(1), at(2)]})
        for port in range(1, 13):
            add_roce_port(node, node["hcas"][-1], f"eth_r{rail}_{port}", number=port,
                          address=None if port % 3 else f"10.{port}.{rail}.{index + 1}/16")
    return node
