"""Seeded pairs of nodes and UCX settings, of the kinds that clusters and jobs have."""
import ipaddress

CARDS = {"mlx5_{}": ("15b3", "1021", "mlx5_core"), "ibp{}": ("15b3", "1021", "mlx5_core"),
         "bnxt_re{}": ("14e4", "1760", "bnxt_en")}
TRANSPORTS = ("rc rc rc_v rc_x rc_verbs rc_mlx5 ud ud_v ud_x ud_verbs ud_mlx5 dc dc_x dc_mlx5 ib ib tcp tcp tcp sm shm "
              "self self mm posix cma cuda cuda_copy ud:aux ud_verbs:aux tcp:aux rc:aux \\rc_verbs roce RC all").split()
VALUES = {
    "UCX_IB_GID_INDEX": ["auto", "0", "1", "2", "3", "3", "4", "5", "7", "+3", "1e1", "none"],
    "UCX_IB_ROCE_SUBNETS": ["10.0.0.0/8", "^fe80::/10", "fd00::/8", "^10.0.0.0/8", "::/0", "all",
                            "10.50.0.0/16,fd00::/8", "^", "", "10.0.0.0/33"],
    "UCX_IB_ROCE_REACHABILITY_MODE": ["all", "route", "local_subnet", "subnet"],
    "UCX_IB_ROCE_LOCAL_SUBNET": ["y", "yes", "n", "on", "Y"],
    "UCX_IB_ROCE_SUBNET_PREFIX_LEN": ["8", "16", "24", "48", "inf", "auto", "129"],
    "UCX_IB_GPU_DIRECT_RDMA": ["yes", "off", "maybe", "auto", "2"],
    "UCX_IB_PCI_RELAXED_ORDERING": ["on", "ON", "try", "enabled"],
    "UCX_IB_TRAFFIC_CLASS": ["104", "inf", "cs6"],
    "UCX_IB_SL": ["1", "15", "auto", ""],
    "UCX_IB_PKEY": ["0x7fff", "0xffff", "7fff", "auto"],
    "UCX_TCP_BRIDGE_ENABLE": ["y", "n", "true"],
    "UCX_TCP_AF_PRIO": ["inet6", "inet6,inet", "ipv4", "INET"],
    "UCX_TCP_KEEPIDLE": ["10s", "10sec", "inf", "1h"],
    "UCX_TCP_PORT_RANGE": ["50000-50100", "high"],
    "UCX_TCP_CM_REUSEADDR": ["y", "true"],
    "UCX_RNDV_THRESH": ["0", "64KB", "1MiB", "intra:8k,inter:1m", "1.5k"],
    "UCX_RNDV_SCHEME": ["PUT_ZCOPY", "put", "am"],
    "UCX_ZCOPY_THRESH": ["16384", "16 k", "never"],
    "UCX_MAX_RMA_RAILS": ["4", "four"],
    "UCX_RC_MLX5_TX_QUEUE_LEN": ["512", "big"],
    "UCX_DC_MLX5_NUM_DCI": ["8", "many"],
    "UCX_UD_VERBS_TIMEOUT": ["5m", "5min"],
    "UCX_POSIX_USE_PROC_LINK": ["n", "false"],
    "UCX_MM_FIFO_SIZE": ["128", "large"],
    "UCX_PROTO_INFO": ["n", "true"],
    "UCX_HANDLE_ERRORS": ["bt", "backtrace"],
}


def gids_of(addresses, netdev):
    gids = []
    for text in addresses:
        address = ipaddress.ip_interface(text).ip
        gid = ipaddress.IPv6Address(f"::ffff:{address}" if address.version == 4 else address).exploded
        for kind in ("IB/RoCE v1", "RoCE v2"):
            gids.append({"index": len(gids), "gid": gid, "type": kind, "netdev": netdev})
    return gids


def interface(name, addresses, kind="ethernet", speed=25, **more):
    return {"name": name, "up": True, "mtu": 1500, "addrs": addresses, "default_route": False, "kind": kind,
            "speed": speed, **more}


def add_rail(node, host, rail, shape):
    """A routed rail has a subnet for each host, and its router at .1 or ::1."""
    name, rack = f"rail{rail}", host if shape["routes"] else 1
    subnets = {"4": (f"10.{50 + rail}.{rack}.", 24, f"10.{50 + rail}.0.0/16", "0.0.0.0/0"),
               "6": (f"fd00:{50 + rail}:{rack}::", 64, f"fd00:{50 + rail}::/32", "::/0"),
               "s": (f"169.254.{rail}.", 24, None, None)}
    addresses = [f"{subnets[family][0]}{20 + host}/{subnets[family][1]}" for family in shape["families"]]
    link_local = f"fe80::{host}:{rail + 1}/64"
    for stem, _, summary, default in (subnets[family] for family in shape["families"] if shape["routes"]):
        if summary:
            route = {"to": summary} if shape["routes"] == "summary" else {"to": default, "table": f"{100 + rail}"}
            node["routes"].append({**route, "via": stem + "1", "netdev": name})
    is_up = rail != shape["down"]
    node["netdevs"].append(interface(name, [*addresses, link_local], "infiniband" if shape["ib"] else "ethernet", 400,
                                     up=is_up))
    vendor, device, driver = CARDS[shape["card"]]
    port = {"port": 1, "state": "ACTIVE" if is_up else "DOWN", "rate": 400, "netdev": name}
    if shape["ib"]:
        port |= {"link_layer": "InfiniBand", "gid_slots": 8, "lid": host * 64 + rail,
                 "gids": gids_of([link_local], "")[:1]}
    else:
        port |= {"link_layer": "Ethernet", "gid_slots": 255, "gids": gids_of([link_local, *addresses], name)}
    node["hcas"].append({"name": shape["card"].format(rail), "pci": f"0000:{16 + rail:02x}:00.0", "vendor": vendor,
                         "device": device, "driver": driver, "ports": [port]})


def invent_pair(dice):
    is_infiniband = dice.random() < 0.25
    shape = {"ib": is_infiniband, "card": dice.choice([*CARDS][:2] if is_infiniband else [*CARDS]),
             "families": dice.choice(["4", ""] if is_infiniband else ["4", "4", "6", "46", "64", "s", ""]),
             "routes": None if is_infiniband else dice.choice([None, "summary", "default"]),
             "rails": dice.choice([0, 1, 2, 2, 3, 3, 4, 26 if is_infiniband else 2]), "down": dice.randrange(12)}
    front_kind, docker_speed = dice.choice(["ethernet", "ethernet", "bridge"]), dice.choice([None, None, 10, 100])
    nodes = []
    for host in (1, 2):
        node = {"name": f"node{host}", "routing_rules": [], "hcas": [],
                "routes": [{"to": "0.0.0.0/0", "via": "10.1.0.1", "netdev": "front0"}],
                "netdevs": [interface("lo", ["127.0.0.1/8", "::1/128"], "loopback", mtu=65536),
                            interface("front0", [f"10.1.0.{20 + host}/24"], front_kind, default_route=True)]}
        for rail in range(shape["rails"]):
            add_rail(node, host, rail, shape)
        if docker_speed:
            node["netdevs"].append(interface("docker0", ["172.17.0.1/16"], "bridge", docker_speed))
        nodes.append(node)
    return nodes


def invent_environment(dice, node):
    def some(names):
        return "^" * (dice.random() < 0.2) + ",".join(dice.choices(names, k=dice.randint(1, 4)))

    cards = [hca["name"] for hca in node["hcas"][:4]] or ["mlx5_0"]
    devices = [*(f"{card}:1" for card in cards * 3), *cards, cards[0][:-1] + "[0-2]:1", "front0", "front0", "all",
               *(netdev["name"] for netdev in node["netdevs"][:4])]
    env = {name: dice.choice(VALUES[name]) for name in dice.sample([*VALUES][:5] * 3 + [*VALUES], dice.randint(0, 2))}
    if dice.random() < 0.6:
        env["UCX_TLS"] = some(TRANSPORTS)
    if dice.random() < 0.5:
        env["UCX_NET_DEVICES"] = some(devices)
    return env
