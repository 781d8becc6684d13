"""A Pod with a macvlan on each rail, and an export started in it."""
import copy
import ipaddress
import re

from exports import Ranks
from fakenode import Tree

MACVLAN = ("--attachment", "macvlan", "--answer", "networks=a b c d", "--answer", "rdma-resource=rdma/shared",
           "--answer", "gpus-per-node=1", "--min-memlock", "0")
TYPES = ("IB/RoCE v1", "RoCE v2")


def add_address(port, address, netdev):
    """Without `netdev`, the address is another Pod's."""
    for kind in TYPES:
        port["gids"].append({"index": len(port["gids"]), "gid": ipaddress.IPv6Address(address).exploded,
                             **({"type": kind, "netdev": netdev} if netdev else {"type": "hidden"})})


def pod_on(host, others=0, hides=True):
    """What verbs shows a Pod that started after `others`. Only NVIDIA's kernel modules hide the host's entries."""
    pod = {"name": host["name"], "seen": {"in": "pod"}, "hcas": copy.deepcopy(host["hcas"]), "netdevs": [
        {"name": "lo", "up": True, "addrs": ["127.0.0.1/8"]}, {"name": "eth0", "up": True, "addrs": ["10.244.0.7/24"]}]}
    for rail, hca in enumerate(pod["hcas"], 1):
        port = hca["ports"][0]
        del port["netdev"]
        if hides:
            port["gids"] = [{"index": gid["index"], "gid": gid["gid"], "type": "hidden"} for gid in port["gids"]]
        for number in range(others + 1):
            for address in (f"fe80::{rail}:{number}", f"::ffff:10.20.{rail}.{100 + number}"):
                add_address(port, address, f"net{rail}" if number == others else None)
        pod["netdevs"].append({"name": f"net{rail}", "up": True, "addrs": [f"10.20.{rail}.{100 + others}/24"]})
    return pod


def start_pod(folder, pod, manifest, target="pod"):
    """Runs the manifest's shell on the Pod's /sys. Returns how it ended, and each rank's environment."""
    shown = copy.deepcopy(pod)
    tree = Tree(folder / "sys", shown)
    (folder / "dev/infiniband").mkdir(parents=True)
    for number, hca in enumerate(shown["hcas"]):
        for port in hca["ports"]:
            port["gids"] = [gid for gid in port["gids"] if gid["type"] != "hidden"]
        tree.hca(number, hca)
        (folder / f"dev/infiniband/uverbs{number}").touch()
    for netdev in shown["netdevs"]:
        (folder / "sys/class/net" / netdev["name"]).mkdir(parents=True)
    ranks = Ranks(folder)
    manifest = re.sub(r"/(sys/class|dev/infiniband)(?=/)", r"./\1", manifest).replace("/etc/mpi/hostfile", "/dev/null")
    return ranks.start(target, manifest, node=pod["name"]), ranks.take()
