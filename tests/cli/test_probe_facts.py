"""The probe returns the facts that real sshd nodes were given."""
import json
import shutil

import pytest
from lab import Lab, dgx
from probing import CLIENTS, Operator
from weft_paths import weft

pytestmark = pytest.mark.lab
PORT = "/sys/class/infiniband/mlx5_0/ports/1"
SHELLS = ["dash", "zsh", "tcsh", "fish"]

MLNX_QOS = """DCBX mode: OS controlled
Priority trust state: dscp
dscp2prio mapping:
\tprio:0 dscp:07,06,05,04,03,02,01,00,
\tprio:3 dscp:31,30,29,28,27,26,25,24,
PFC configuration:
\tpriority    0   1   2   3   4   5   6   7
\tenabled     0   0   0   1   0   0   0   0
"""
TOOLS = {
    "mlnx_qos": f"printf '{MLNX_QOS}'",
    "ucx_info": "echo '# Library version: 1.16.0'",
    "ibv_devinfo": r"printf 'hca_id:\tmlx5_0\n\t\tport:\t1\n\t\t\tactive_mtu:\t\t4096 (5)\n'",
    "sudo": 'shift; exec "$@"',
    "lspci": r"""printf '0000:16:00.0 PCI bridge: A switch (prog-if 00)\n\tCapabilities: [100 v1] Errors\n'
printf '0000:17:00.0 PCI bridge: A switch\n\t\tACSCtl:\tSrcValid+ TransBlk- ReqRedir+ CmpltRedir+\n'""",
    "systemctl": 'shift; for unit; do echo inactive; done; exit 3',
    "nvidia-smi": r"""case $* in
*cliqueId*) echo 'Field "fabric.cliqueId" is not a valid field to query.'; exit 2 ;;
--query*) echo '0, 00000000:1B:00.0, NVIDIA H100 80GB HBM3, 9.0, In Progress, N/A' ;;
'nvlink -s') printf 'GPU 0: H100 (UUID: x)\n\t Link 0: 26.5 GB/s\n\t Link 1: 26.5 GB/s\n\t Link 2: <inactive>\n' ;;
nvlink*) printf 'GPU 0: H100 (UUID: x)\n'; printf '\t Link %s: Remote Device 00000000:07:00.0: Link 4\n' 0 1 ;;
topo*) printf '\t\033[4mGPU0\tNIC0\tCPU Affinity\033[0m\nGPU0\t X \tPXB\t0-55\nNIC Legend:\n  NIC0: mlx5_0\n' ;;
esac""",
}


def given_nodes():
    odd = dgx("odd", 3, gid_index=7, mtu=4200, peermem=False)
    odd["hcas"][0] |= {"link_width": 8, "fw": "28.41.1000"}
    odd["hcas"][0]["ports"][0] |= {"counters": {"symbol_error": 12}}
    ib = dgx("ib", 2, "ib")
    ib["hcas"][0]["ports"][0]["empty_gid"] = "fe80" + ":0000" * 7
    amd = {"name": "amd", "gpus": [{"pci": f"0000:{bus}:00.0", "vendor": "1002", "device": "74a1"}
                                   for bus in ("c1", "c6")]}
    tooled = dgx("tooled", 4) | {"sshd": ["SetEnv PATH=/tmp/bin:/usr/bin:/bin LD_LIBRARY_PATH=/tmp/lib"]}
    shells = [{"name": name, "shell": path} for name in SHELLS if (path := shutil.which(name))]
    return [dgx("roce", 1), ib, odd, amd, tooled, *shells]


@pytest.fixture(scope="module")
def lab():
    with Lab(given_nodes()) as running:
        yield running


@pytest.fixture
def user(lab, tmp_path):
    return Operator(lab, tmp_path)


def assert_holds(seen, given, keys):
    assert {key: seen.get(key) for key in keys if key in given} == {key: given[key] for key in keys if key in given}


def assert_hca_holds(seen, given, paths):
    assert (seen["pci"], seen["numa_node"], seen["can_open"]) == (given["pci"], given["numa"], True)
    assert (seen["vendor"], seen["driver"], seen["fw"]) == ("15b3", "mlx5_core", given.get("fw", "28.39.1002"))
    assert "/".join([*given["bridges"], given["pci"]]) in paths
    assert seen["ports"][0]["gid_slots"] == 256
    assert_holds(seen["ports"][0], given["ports"][0], ["port", "state", "link_layer", "rate", "netdev", "gids"])


@pytest.mark.parametrize("client", CLIENTS)
def test_returns_what_the_nodes_were_given(user, client):
    nodes = user.probe("roce,ib", "odd", "--ssh-client", client).nodes
    assert list(nodes) == ["roce", "ib", "odd"]
    for given in given_nodes()[:3]:
        seen = nodes[given["name"]]
        assert (seen["hostname"], seen["seen"]["in"], seen["seen"]["via"]) == (given["name"], "host", "ssh")
        assert [dev["name"] for dev in seen["netdevs"]] == ["lo"] + [dev["name"] for dev in given["netdevs"]]
        for dev, wanted in zip(seen["netdevs"][1:], given["netdevs"]):
            assert_holds(dev, wanted, ["up", "mtu", "addrs", "default_route"])
        paths = [device["path"].partition("/")[2] for device in seen["pci"]]
        assert [hca["name"] for hca in seen["hcas"]] == [hca["name"] for hca in given["hcas"]]
        for hca, wanted in zip(seen["hcas"], given["hcas"]):
            assert_hca_holds(hca, wanted, paths)
        assert [gpu["pci"] for gpu in seen["gpus"]] == [gpu["pci"] for gpu in given["gpus"]]
        assert ("nvidia_peermem" in seen["modules"]) == bool(given["modules"])
        assert {"to": "0.0.0.0/0", "via": "10.0.0.1", "netdev": "eno1"} in seen["routes"]
        assert (seen["cpu_count"], seen["gpu_driver"], len(seen["rdma_device_files"])) == (112, "550.54.15", 13)
        assert seen["memlock_kib"] != 0 and seen["shm_kib"] > 0
    odd = nodes["odd"]
    assert odd["hcas"][0]["ports"][0]["counters"]["symbol_error"] == 12
    assert "port_xmit_data" not in odd["hcas"][0]["ports"][0]["counters"]
    card = next(device for device in odd["pci"] if device["path"].endswith("0000:18:00.0"))
    assert (card["current_link_width"], card["max_link_width"]) == (8, 16)


def test_what_was_not_seen_is_unknown_with_a_reason(user):
    node = user.probe("roce").nodes["roce"]
    assert "nvlinks" not in node["gpus"][0] and "nvidia-smi" in node["unknown"]["nvlinks"]
    assert not any("acs_redirects" in device for device in node["pci"]) and "--sudo" in node["unknown"]["acs_redirects"]
    assert "iommu" not in node and {"iommu", "qos", "dmi"} <= set(node["unknown"])
    assert not node.get("services") and "hidden" in node["unknown"]["services"]


def test_tools_and_files_add_detail(lab, user):
    for name, script in TOOLS.items():
        lab.write("tooled", f"/tmp/bin/{name}", f"#!/bin/sh\n{script}\n")
        (lab.dir / "tooled/tmp/bin" / name).chmod(0o755)
    card = "/sys/class/infiniband/mlx5_0"
    ecn = {f"/sys/class/net/enp24s0np0/ecn/roce_{side}/enable/{priority}": f"{int(priority == 3)}\n"
           for side in ("np", "rp") for priority in range(8)}
    for path, text in (ecn | {
        f"{card}/tc/1/traffic_class": "Global tclass=106\n", "/sys/class/infiniband/mlx5_3/tc/1/traffic_class": "",
        f"{card}/device/iommu_group/type": "identity\n", f"{card}/device/vpd": "x",
        "/sys/class/infiniband/mlx5_1/device/vpd": "\x01MLX:SMDL=SW_MNG",
        "/sys/class/dmi/id/product_name": "DGXH100\n", "/tmp/lib/libnccl.so.2.21.5": "", "/tmp/lib/libnccl-net.so": "",
        "/home/weft/.nccl.conf": "NCCL_DEBUG=INFO \r\n\n@weft end\n",
    }).items():
        lab.write("tooled", path, text)
    (lab.dir / "tooled/tmp/lib/libnccl.so.2").symlink_to("libnccl.so.2.21.5")

    assert "acs_redirects" in user.probe("tooled").nodes["tooled"]["unknown"]
    node = user.probe("tooled", "--sudo").nodes["tooled"]
    ports = [hca["ports"][0] for hca in node["hcas"]]
    assert [port.get("traffic_class") for port in ports[:4]] == [106, None, None, -1]
    assert ports[0]["active_mtu"] == 4096
    assert [hca.get("manages_nvswitch") for hca in node["hcas"][:4]] == [False, True, True, None]
    assert node["netdevs"][2]["qos"] == {"trust": "dscp", "dscp_priority": [0] * 24 + [3] * 8 + [0] * 32,
                                         "pfc": [3], "ecn": [3]}
    assert_holds(node["gpus"][0], {"model": "NVIDIA H100 80GB HBM3", "sm": 90, "nvlinks": {"0000:07:00.0": 2},
                                   "distances": {"mlx5_0": "PXB"}}, ["model", "sm", "nvlinks", "distances"])
    assert [node["gpus"][0][key] for key in ("links_up", "links_down")] == [2, 1]
    assert node["gpus"][0]["fabric"] == {"state": "In Progress"}
    assert [gpu["known_to_driver"] for gpu in node["gpus"]] == [True] + [False] * 7
    assert (node["services"]["nvidia-fabricmanager"], node["imex_channels"]) == (False, [])
    assert {d["path"][-12:]: d["acs_redirects"] for d in node["pci"] if "acs_redirects" in d} == {
        "0000:16:00.0": False, "0000:17:00.0": True}
    assert (node["iommu"], node["dmi"]) == ("passthrough", {"product_name": "DGXH100"})
    libraries = {library["name"]: library for library in reversed(node["libraries"])}
    assert (libraries["nccl"]["version"], libraries["ucx"]["version"]) == ("2.21.5", "1.16.0")
    assert libraries["plugin"]["path"] == "/tmp/lib/libnccl-net.so"
    assert node["config_files"][0]["text"] == "NCCL_DEBUG=INFO \r\n\n@weft end\n"


def test_amd_gpus_and_their_xgmi_links(lab, user):
    nodes = "/sys/class/kfd/kfd/topology/nodes"
    lab.write("amd", f"{nodes}/0/properties", "location_id 0\ndomain 0\n")
    for number, bus in ((1, 0xc1), (2, 0xc6)):
        lab.write("amd", f"{nodes}/{number}/properties", f"simd_count 1216\nlocation_id {bus << 8}\ndomain 0\n")
        lab.write("amd", f"{nodes}/{number}/io_links/0/properties", "type 2\nnode_to 0\n")
        lab.write("amd", f"{nodes}/{number}/io_links/1/properties", f"type 11\nnode_to {3 - number}\n")
    node = user.probe("amd").nodes["amd"]
    assert [(gpu["vendor"], gpu["nvlinks"]) for gpu in node["gpus"]] == [("1002", {"0000:c6:00.0": 1}),
                                                                         ("1002", {"0000:c1:00.0": 1})]
    assert node["hcas"] == []


@pytest.mark.parametrize("shell", SHELLS)
def test_any_login_shell_will_do(user, shell):
    if not shutil.which(shell):
        pytest.skip(f"needs {shell}")
    probed = user.probe(shell)
    assert probed.nodes[shell]["hostname"] == shell
    assert f"no GPUs on {shell}: probably a login node" in probed.said


def facts_of(node):
    return {key: value for key, value in node.items() if key != "seen"}


def test_the_script_run_by_hand_imports_as_the_same_node(lab, user, tmp_path):
    by_hand = lab.run(["ssh", "-F", lab.ssh_config, "roce", "sh -s"], input=weft("probe", "--print-script").stdout)
    imported = json.loads(weft("import", "-", "-o", "-", input=by_hand.stdout).stdout)["nodes"][0]
    assert facts_of(imported) == facts_of(user.probe("roce").nodes["roce"])


@pytest.mark.parametrize("without_ip", [False, True])
def test_busybox_alone_shows_the_same(lab, user, without_ip):
    """As in a small image. Where even `ip` is missing, /proc stands in for it."""
    applets = "sh grep ls date df sed timeout" + " ip" * (not without_ip)
    folder = lab.dir / f"roce/tmp/busybox-{without_ip}"
    folder.mkdir()
    for applet in applets.split():
        (folder / applet).symlink_to(shutil.which("busybox"))
    script = weft("probe", "--print-script").stdout.replace('"$PATH:/usr/sbin:/usr/bin:/sbin:/bin"', str(folder))
    if without_ip:  # this busybox finds its applets without a PATH
        script = script.replace("if ! have ip;", "if true;")
    done = lab.run(["ssh", "-F", lab.ssh_config, "roce", f"{folder}/sh -s"], input=script)
    small = json.loads(weft("import", "-", "-o", "-", input=done.stdout).stdout)["nodes"][0]
    usual = user.probe("roce").nodes["roce"]
    for key in ("netdevs", "routes", "hcas", "gpus", "pci", "memlock_kib", "shm_kib"):
        assert small[key] == usual[key], key
