"""On generated nodes, a job's preflight passes just where the predictor gives NCCL working ports, and names those."""
import ipaddress
import random
import re
import subprocess

import pytest
from exports import export, save
from weft_paths import weft_json

LINK_LOCAL = "fe80::1"
ADDRESSES = {"::ffff:10.1.0.5": 8, "::ffff:10.2.0.5": 3, "fd00::5": 3, "::ffff:169.254.0.5": 1}
CHOICES = {
    "NCCL_IB_HCA": ["mlx5", "mlx5_1", "mlx5:1", "^mlx5_1", "^=mlx5_0,mlx5_2", "=mlx5_0,mlx5_1:1", "mlx5_0:2,mlx5_1"],
    "NCCL_IB_ADDR_FAMILY": [None, None, None, "AF_INET", "AF_INET6"],
    "NCCL_IB_ADDR_RANGE": [None, None, None, "10.2.0.0/15", "10.0.0.0/8"],
}
INDEXES = [None, "3.0", None, "0x3", "-1", "03", None, "5", "3rd", None]


def made_port(dice, number, odds):
    """The kernel lists each address twice, and leaves a hole where one was removed."""
    addresses = dice.choices(list(ADDRESSES), ADDRESSES.values(), k=dice.randrange(3)) if dice.random() < odds else [
        "::ffff:10.2.0.5", "fd00::5"]
    first = 2 if dice.random() < odds / 3 else 1
    slots = [(0, LINK_LOCAL), *enumerate(dict.fromkeys(addresses), first)]
    return {"port": number, "state": "DOWN" if dice.random() < odds / 3 else "ACTIVE", "link_layer": "Ethernet",
            "gids": [{"index": 2 * slot + later, "gid": ipaddress.IPv6Address(address).exploded, "type": kind}
                     for slot, address in slots for later, kind in enumerate(["IB/RoCE v1", "RoCE v2"])]}


def made_node(dice, number):
    """The first has more ports than NCCL takes, and faults only among the last."""
    odds = [0] * 32 + [1] * 4 if number == 0 else [dice.choice([0, 0.3, 1])] * dice.randint(1, 4)
    return {"name": f"n{number}", "hcas": [
        {"name": f"mlx5_{card}", "ports": [made_port(dice, port, chance) for port in (1, 2)[:dice.choice([1, 1, 2])]]}
        for card, chance in enumerate(odds)]}


def write_sysfs(folder, node):
    files = {}
    for number, hca in enumerate(node["hcas"]):
        files |= {f"sys/class/infiniband_verbs/uverbs{number}/ibdev": hca["name"], f"dev/infiniband/uverbs{number}": ""}
        for port in hca["ports"]:
            home = f"sys/class/infiniband/{hca['name']}/ports/{port['port']}"
            files |= {f"{home}/state": port["state"], f"{home}/link_layer": port["link_layer"]}
            for gid in port["gids"]:
                files[f"{home}/gids/{gid['index']}"] = gid["gid"]
                files[f"{home}/gid_attrs/types/{gid['index']}"] = gid["type"]
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text + "\n")


def rails_that_work(node, taken, hcas):
    """Each port's name and index, or None if the job would fail or go without a device that it names."""
    rails = []
    for one in taken:
        ports = next(hca["ports"] for hca in node["hcas"] if hca["name"] == one["device"])
        gid = next((gid for gid in ports[one["port"] - 1]["gids"] if gid["index"] == one["gid_index"]), None)
        address = gid and ipaddress.IPv6Address(gid["gid"])
        if not gid or gid["type"] != "RoCE v2" or (address.ipv4_mapped or address).is_link_local:
            return None
        rails.append((one["device"] + f":{one['port']}" * (len(ports) > 1), str(one["gid_index"])))
    held = {one["device"] + suffix for one in taken for suffix in ("", f":{one['port']}")}
    return sorted(rails) if rails and (not hcas.startswith("=") or held >= {*hcas[1:].split(",")}) else None


@pytest.mark.parametrize("seed", range(len(INDEXES)))
def test_it_stops_every_job_that_would_fail_and_none_that_would_run(seed, tmp_path):
    dice = random.Random(seed)
    nodes = [made_node(dice, number) for number in range(12)]
    env = {name: dice.choice(values) for name, values in CHOICES.items()} | {"NCCL_IB_GID_INDEX": INDEXES[seed]}
    env["NCCL_IB_HCA"] = CHOICES["NCCL_IB_HCA"][seed % len(CHOICES["NCCL_IB_HCA"])]
    options = ["--nccl", dice.choice(["2.21.5", "2.26.2", "2.30.7"]),
               *(word for name, value in env.items() if value for word in ("--set", f"{name}={value}"))]
    job = export("slurm", "--profile", "roce", "--min-memlock", "0", "--force", *options, status=None)
    code = "".join(re.findall(r"^(?:fabric_settings|preflight)\(\) \{\n.*?^\}\n", job, re.M | re.S))
    code = "set -eo pipefail\n" + re.sub(r"/(sys/class|dev/infiniband)", r"./\1", code) + "fabric_settings; preflight"
    snapshot = save(tmp_path, {"format": "weft-snapshot", "version": 1, "nodes": nodes})
    for node, predicted in zip(nodes, weft_json("predict", snapshot, *options, status=None)["nodes"], strict=True):
        folder = tmp_path / node["name"]
        write_sysfs(folder, node)
        done = subprocess.run(["bash", "-c", code], cwd=folder, capture_output=True, text=True,
                              env={"PATH": "/usr/bin:/bin", "HOME": folder, "SLURMD_NODENAME": predicted["name"]})
        said = done.stdout + done.stderr
        passed = re.search(r"ok, no plugin needed, rails (.*), GID (.*)", said)
        assert said.startswith(f"weft preflight: {node['name']}: ") and done.returncode == (0 if passed else 1), said
        found = passed and sorted(zip(passed[1].split(), passed[2].split()))
        assert found == rails_that_work(node, predicted["ports"], env["NCCL_IB_HCA"]), (options, said)
