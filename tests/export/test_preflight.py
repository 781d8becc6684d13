"""A node's own check, without a snapshot: it must find the ports, GIDs and plugin that NCCL would take."""
import ipaddress
import json
import re
import subprocess

import pytest
from exports import container_process, export, pod_templates
from fakenode import Tree
from weft_paths import DATA

VECTORS = [json.loads(line) for line in (DATA / "oracle/vectors.jsonl").read_text().splitlines()]
NODES = {path.stem: json.loads(path.read_text()) for path in sorted((DATA / "oracle/nodes").glob("*.json"))}
CHOOSING = ("NCCL_IB_HCA", "NCCL_IB_GID_INDEX", "NCCL_IB_ADDR_FAMILY", "NCCL_IB_ADDR_RANGE", "NCCL_IB_ROCE_VERSION_NUM")


def write_devices(folder, node):
    tree = Tree(folder / "sys", node)
    (folder / "dev/infiniband").mkdir(parents=True)
    for number, hca in enumerate(node.get("hcas", [])):
        tree.hca(number, hca)
        (folder / f"dev/infiniband/uverbs{number}").touch()


def check(folder, *options, **variables):
    """What the exported health check says of the node in `folder`."""
    script = export("healthcheck", "--min-memlock", "0", "--force", *options, status=None)
    script = re.sub(r"/(sys/class|dev/infiniband)", r"./\1", script)
    return subprocess.run(["bash", "-c", script, "healthcheck", "--plugin"], cwd=folder, capture_output=True, text=True,
                          env={"PATH": "/usr/bin:/bin", "HOME": folder, "SLURMD_NODENAME": "n1", **variables}).stdout


def port_of(node, taken):
    hca = next(hca for hca in node["hcas"] if hca["name"] == taken["device"])
    return next(port for port in hca["ports"] if port["port"] == taken["port"]), len(hca["ports"]) > 1


def serves(port, index, env):
    """Whether that entry crosses routers, in the version of RoCE that the job asks for."""
    gid = next((gid for gid in port["gids"] if gid["index"] == index), None)
    asks_for_v1 = env.get("NCCL_IB_ROCE_VERSION_NUM") == "1" and int(env.get("NCCL_IB_GID_INDEX", -1)) < 0
    if not gid or not gid["type"].endswith("v1" if asks_for_v1 else "v2"):
        return False
    address = ipaddress.IPv6Address(gid["gid"])
    return not (address.ipv4_mapped or address).is_link_local


def lacks_a_named_port(env, taken):
    """NCCL goes on without it, and the check does not."""
    hcas = env.get("NCCL_IB_HCA", "")
    named = [entry.split(":")[:2] for entry in hcas[1:].split(",")] if hcas.startswith("=") else []
    return any(re.fullmatch(r"\w+", name) and not any(
        one["device"] == name and number in ([], [str(one["port"])]) for one in taken) for name, *number in named)


def cases_on(name):
    """One vector for each choice of ports and GIDs."""
    cases = {}
    for vector in (vector for vector in VECTORS if vector["node"] == name):
        env = {key: value for key, value in vector["env"].items() if key in CHOOSING and value}
        expect = vector["expect"]
        chooses = expect["ports"] or (expect["bootstrap"] and not {"NCCL_NET", "NCCL_IB_DISABLE"} & {*vector["env"]})
        if chooses:
            cases[repr((env, expect["ports"]))] = vector["id"], vector["nccl"], env, expect["ports"]
    return cases.values()


@pytest.mark.parametrize("name", filter(cases_on, NODES))
def test_it_passes_just_where_nccl_takes_working_ports_and_names_those(name, tmp_path):
    node = NODES[name]
    write_devices(tmp_path, node)
    wrong = []
    for vector, nccl, env, ports in cases_on(name):
        taken = [(one, *port_of(node, one)) for one in ports]
        is_roce = any(port["link_layer"] == "Ethernet" for _, port, _ in taken)
        unset_index = ["--answer", "gid-index=0"] * (is_roce and nccl < "2.21")
        said = check(tmp_path, "--profile", "roce" if is_roce else "infiniband", "--nccl", nccl, *unset_index,
                     *(word for key, value in env.items() for word in ("--set", f"{key}={value}")))
        works = taken and not lacks_a_named_port(env, ports) and (
            not is_roce or all(serves(port, one["gid_index"], env) for one, port, _ in taken))
        expected = {one["device"] + f":{one['port']}" * has_more: str(one["gid_index"]) if is_roce else None
                    for one, _, has_more in taken} if works else None
        passed = re.fullmatch(r"n1: ok, no plugin needed, rails (.*), (?:GID (.*)|no GID needed)\n", said)
        found = passed and dict(zip(passed[1].split(), passed[2].split() if passed[2] else [None] * 999))
        if found != expected or not said.startswith("n1: "):
            wrong.append(f"{vector} {nccl} {env}: {said.strip()}, not {expected}")
    assert not wrong, "\n".join(wrong)


@pytest.mark.parametrize("options, cause", [
    (("--answer", "hcas=mlx5_0:1"), "ok, no plugin needed, rails mlx5_0:1, GID 1"),
    (("--answer", "hcas==mlx5_0:1"), "ok, no plugin needed, rails mlx5_0:1, GID 1"),
    (("--answer", "hcas==mlx5_0"), "rail mlx5_0:2 has no routable RoCE v2 GID"),
    (("--answer", "hcas==mlx5_0:1,mlx5_7"), "rail mlx5_7 is missing")])
def test_it_checks_just_the_listed_ports_of_a_card(options, cause, tmp_path):
    addresses = ["fe80" + ":0000" * 6 + ":0001", "0000:" * 5 + "ffff:0a14:000b"]
    gids = [{"index": index, "gid": gid, "type": "RoCE v2"} for index, gid in enumerate(addresses)]
    ports = [{"port": number, "state": "ACTIVE", "link_layer": "Ethernet", "gids": gids[:3 - number]}
             for number in (1, 2)]
    write_devices(tmp_path, {"name": "n1", "hcas": [{"name": "mlx5_0", "ports": ports}]})
    assert check(tmp_path, "--profile", "roce", *options) == f"n1: {cause}\n"


@pytest.mark.parametrize("file, api, nccl, variable, said", [
    ("libnccl-net.so", 10, "2.27", None, "ok, plugin lib/libnccl-net.so,"),
    ("libnccl-net-ofi.so", 10, "2.27", None, "(libnccl-net.so) is not on the library path"),
    ("libnccl-net-ofi.so", 10, "2.27", "ofi", "ok, plugin lib/libnccl-net-ofi.so,"),
    ("libnccl-net-ofi.so", 10, "2.27", "spcx,ofi", "ok, "),
    ("libnccl-net-ofi.so", 10, "2.26", "spcx,ofi", "is not on the library path"),
    ("libnccl-net-ofi.so", 10, "2.21", "lib/libnccl-net-ofi.so", "ok, "),
    ("libnccl-net-ofi.so", 10, "2.20", "libnccl-net-ofi.so", "is not on the library path"),
    ("libnccl-net.so", 10, "2.27", "none", "is not on the library path"),
    ("libnccl-net.so", 10, "2.27", "", "(no file) is not on the library path"),
    ("libnccl-net.so", 5, "2.25", None, "ok, plugin lib/libnccl-net.so,"),
    ("libnccl-net.so", 5, "2.26", None, "too old: its API is v5, below v6"),
    ("libnccl-net.so", 5, None, None, "ok, plugin lib/libnccl-net.so (API v5, which 2.32.3 would not load)")])
def test_the_plugin_is_the_one_that_this_release_opens_and_loads(file, api, nccl, variable, said, tmp_path):
    port = {"port": 1, "state": "ACTIVE", "link_layer": "Unknown"}
    write_devices(tmp_path, {"name": "n1", "hcas": [{"name": "rdmap16s0", "ports": [port]}]})
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib" / file).write_text(f"ncclNetPlugin_v{api}")
    inherited = {} if variable is None else {"NCCL_NET_PLUGIN": variable}
    assert said in check(tmp_path, "--profile", "aws-efa", *(["--nccl", nccl] if nccl else []), LD_LIBRARY_PATH="lib",
                         **inherited)


@pytest.mark.parametrize("given, said", [(2, "rails rdmap0 rdmap1, no GID"), (1, "has no usable device file")])
def test_a_pod_needs_as_many_devices_as_it_asked_for(given, said, tmp_path):
    ports = [{"port": 1, "state": "ACTIVE", "link_layer": "Unknown"}]
    write_devices(tmp_path, {"name": "n1", "hcas": [{"name": f"rdmap{i}", "ports": ports} for i in range(4)]})
    for number in range(given, 4):
        (tmp_path / f"dev/infiniband/uverbs{number}").unlink()
    (tmp_path / "libnccl-net.so").write_text("ncclNetPlugin_v10")
    text = export("pod", "--profile", "aws-efa", "--answer", "rdma-count=2", "--min-memlock", "0", command=["true"])
    argv, env = container_process(pod_templates(text)[0]["spec"]["containers"][0], "n1")
    done = subprocess.run([re.sub(r"/(sys/class|dev/infiniband)", r"./\1", word) for word in argv], cwd=tmp_path,
                          env=env | {"PATH": "/usr/bin:/bin", "LD_LIBRARY_PATH": "."}, capture_output=True, text=True)
    assert said in done.stdout + done.stderr and done.returncode == 2 - given
