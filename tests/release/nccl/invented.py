"""Seeded nodes and environments, with the slips that people make."""
import ipaddress

INTERFACES = ["eno1", "eno2", "enp3s0", "eth0", "eth1", "eth10", "ib0", "ibp5s0", "bond0", "docker0", "virbr0", "hsn0"]
WORDS = ["auto", "true", "off", "", " ", "-", '"3"', "v2", " 1", "+1", "3x", "08", "0x", "0x3", "3.0", "-1", "-2",
         "4294967299", "99999999999999999999"]
RANGES = ["10.0.0.0/8", "172.20.0.0/16", "10.1.0.5/32", "10.2.0.9/29", "fd00::/16", "2001:db8::/32", "fd00:1::/64",
          "0.0.0.0/0", "10.0.0.0/40"]


def gid_of(address):
    parsed = ipaddress.ip_address(address)
    return ipaddress.IPv6Address(0xffff << 32 | int(parsed) if parsed.version == 4 else parsed).exploded


def roce_gids(dice, rail, hides):
    """Two entries for each address, with holes. With `hides`, some addresses are the host's or another Pod's."""
    addresses = dice.sample([f"10.{rail}.0.5", f"10.{rail}.0.9", f"172.20.{rail}.7", f"169.254.{rail}.3",
                             f"fd00:{rail}::5", f"2001:db8:{rail}::9", f"fe80::b{rail}"], dice.randint(0, 4))
    types = dice.choice([["IB/RoCE v1", "RoCE v2"]] * 6 + [["RoCE v2"], ["RoCE v2", "IB/RoCE v1"]])
    gids, index = [], 0
    for place, address in enumerate([f"fe80::a{rail}", *addresses]):
        is_gone, is_hidden = dice.random() < 0.1, hides and (place == 0 or dice.random() < 0.3)
        for kind in types:
            if not is_gone:
                gids.append({"index": index, "gid": gid_of(address), "type": "hidden" if is_hidden else kind})
            index += 1
    return gids


def infiniband_gids(dice, rail):
    prefixes = ["fe80:0:0:0", *dice.sample(["fec0:0:12:1", "fec0:0:0:2", "fec0:0:34:3"], dice.randint(0, 2))]
    return [{"index": index, "gid": gid_of(f"{prefix}::c{rail}"), "type": "IB/RoCE v1", "netdev": ""}
            for index, prefix in enumerate(prefixes)]


def invent_node(dice, hides=False):
    netdevs = [{"name": "lo", "up": True, "addrs": ["127.0.0.1/8", "::1/128"]}]
    for number, name in enumerate(dice.sample(INTERFACES, dice.randint(1, 5))):
        addresses = [f"192.168.{number}.4/24", f"fd10:{number}::4/64", f"fe80::d{number}/64"]
        netdevs.append({"name": name, "up": dice.random() < 0.85,
                        "addrs": [address for address in addresses if dice.random() < 0.7]})
    layers = ["Ethernet"] if hides else dice.choice([["Ethernet"], ["InfiniBand"], ["Ethernet", "InfiniBand"]])
    hcas = []
    for rail in dice.sample(range(20), dice.choice([0, 1, 2, 3, 4, 4, 6, 8, 14, 18])):
        layer, ports = dice.choice(layers), []
        for number in range(1, dice.choice([1, 1, 1, 1, 2]) + 1):
            ports.append({"port": number, "state": dice.choice(["ACTIVE"] * 8 + ["DOWN", "INIT"]), "rate": 200,
                          "link_layer": layer, "gid_slots": dice.choice([256, 256, 256, 16]),
                          "gids": roce_gids(dice, rail, hides) if layer == "Ethernet" else infiniband_gids(dice, rail)})
        hcas.append({"name": f"mlx5_{rail}", "pci": f"0000:{0x10 + 8 * len(hcas):02x}:00.0", "ports": ports})
    return {"name": "invented", "netdevs": netdevs, "hcas": hcas}


def name_list(dice, names, suffixes):
    chosen = dice.sample(names, dice.choice([1, 2, 3, len(names)]) if len(names) > 2 else len(names))
    shape = dice.choice(suffixes)
    entries = [(name[:-1] if dice.random() < 0.1 else name) + shape(place) for place, name in enumerate(chosen)]
    return dice.choice(["", "", "=", "=", "^", "^=", "=^"]) + dice.choice([","] * 12 + [", ", ",,"]).join(entries)


def invent_environment(dice, node):
    def number(*usual):
        return dice.choice(WORDS if dice.random() < 0.35 else usual)

    ports = [lambda _: ""] * 4 + [lambda _: dice.choice([":1", ":1", ":2", ":", ":x"]),
                                  lambda place: f":1:{place % 4}:{place}", lambda place: f"::{place}",
                                  lambda _: ":::" + dice.choice(["0", "1", "-1", "-2", "16384", "65537", "x"])]
    addresses = [address.split("/")[0] for netdev in node["netdevs"] for address in netdev["addrs"]] + ["10.99.0.1"]
    root = dice.choice([address for address in addresses if not address.startswith("fe80")])
    chances = {
        "NCCL_IB_HCA": (0.5, name_list(dice, [hca["name"] for hca in node.get("hcas", [])] or ["mlx5_0"], ports)),
        "NCCL_SOCKET_IFNAME": (0.35, name_list(dice, [one["name"] for one in node["netdevs"]], [lambda _: ""])),
        "NCCL_SOCKET_FAMILY": (0.1, dice.choice(["AF_INET", "AF_INET6", "af_inet6"])),
        "NCCL_COMM_ID": (0.1, f"[{root}]:6000" if ":" in root else f"{root}:6000"),
        "NCCL_NET": (0.15, dice.choice(["IB", "IB", "ib", "Socket", "RoCE"])),
        "NCCL_IB_DISABLE": (0.12, number("0", "1")),
        "NCCL_IB_GID_INDEX": (0.3, number("0", "1", "3", "5", "20", "255", "256")),
        "NCCL_IB_ADDR_FAMILY": (0.25, dice.choice(["AF_INET", "AF_INET6", "AF_INET6", "IPv6"])),
        "NCCL_IB_ADDR_RANGE": (0.25, dice.choice(RANGES)),
        "NCCL_IB_ROCE_VERSION_NUM": (0.2, number("1", "2")),
        "NCCL_IB_ROUTABLE_FLID_GID_INDEX": (0.15, number("0", "1", "2", "300")),
    }
    return {name: value for name, (chance, value) in chances.items() if dice.random() < chance}
