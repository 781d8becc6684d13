"""The probe's script, run here with stand-ins for its tools and a folder for /sys."""
import json
import os
import re
import shutil
import signal
import subprocess

import pytest
from weft_paths import weft


def probe(folder, tools, **env):
    (folder / "bin").mkdir(exist_ok=True)
    for name, text in tools.items():
        (folder / "bin" / name).write_text(f"#!/bin/sh\n{text}\n")
        (folder / "bin" / name).chmod(0o755)
    script = re.sub(r'(?<=[ ="])/sys/', f"{folder}/sys/", weft("probe", "--print-script").stdout)
    with open(folder / "shown", "w") as shown:
        subprocess.run(["sh"], input=script.replace("tool_seconds=10", "tool_seconds=2"), text=True, stdout=shown,
                       env={"PATH": f"{folder}/bin:/usr/bin:/bin", **env}, check=True, timeout=20)
    text = (folder / "shown").read_text().replace(str(folder), "")
    return json.loads(weft("import", "-", "-o", "-", input=text).stdout)["nodes"][0]


def put(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"{text}\n")


def link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(target)


@pytest.mark.parametrize("asked, line, place", [
    ("gpu07", "SwitchName=leaf2 Level=0 LinkSpeed=1 Nodes=gpu[05-08]", "leaf2"),
    ("node=gpu07", "SwitchName=leaf2 Level=0 LinkSpeed=1 Nodes=gpu[05-08]", "leaf2"),
    ("node=gpu07", "BlockName=rack3 BlockIndex=2 Nodes=gpu[01-18] BlockSize=18", "rack3")])
def test_the_leaf_or_block_in_either_syntax_of_scontrol(tmp_path, asked, line, place):
    (tmp_path / "slurm.conf").touch()
    scontrol = f'case "$*" in "show aliases") echo gpu07 ;; "show topology {asked}") echo "{line}" ;; esac'
    node = probe(tmp_path, {"scontrol": scontrol}, SLURM_CONF=str(tmp_path / "slurm.conf"))
    assert node["labels"] == {"slurm/switch": place}


@pytest.mark.parametrize("state, drained", [("IDLE+DRAIN", True), ("MIXED", None)])
def test_a_node_that_slurm_has_drained(tmp_path, state, drained):
    (tmp_path / "slurm.conf").touch()
    scontrol = f"""case "$*" in "show aliases") echo gpu07 ;;
        "show node gpu07") printf 'NodeName=gpu07\\n   State={state} Weight=1\\n   Reason=was DRAINED\\n' ;; esac"""
    node = probe(tmp_path, {"scontrol": scontrol}, SLURM_CONF=str(tmp_path / "slurm.conf"))
    assert node.get("drained_in_slurm") is drained


def test_routing_rules_of_both_families_are_read(tmp_path):
    put(tmp_path / "sys/devices/virtual/net/eth0", {"ifindex": 2, "type": 1})
    link(tmp_path / "sys/class/net/eth0", tmp_path / "sys/devices/virtual/net/eth0")
    ip = 'case $* in "-6 rule") echo "9: from fd00::5 lookup 6" ;; *-batch*) echo "9: from 10.0.0.5 lookup 4" ;; esac'
    assert [rule["table"] for rule in probe(tmp_path, {"ip": ip})["routing_rules"]] == ["4", "6"]


def test_enroot_is_known_by_the_lock_file_that_it_mounts(tmp_path):
    (tmp_path / "mounts").write_text("71 70 0:5 /pyxis_7/.lock /.lock ro,nosuid - tmpfs tmpfs rw\n")
    grep = f'case $* in *mountinfo) exec /bin/grep "$1" "$2" {tmp_path}/mounts ;; esac; exec /bin/grep "$@"'
    assert probe(tmp_path, {}, SLURMD_NODENAME="n1")["seen"]["in"] == "slurm"
    assert probe(tmp_path, {"grep": grep}, SLURMD_NODENAME="n1")["seen"]["in"] == "container"


def test_both_members_of_a_bond_are_asked(tmp_path):
    top = tmp_path / "sys"
    bond = top / "devices/virtual/net/bond0"
    running = {"type": 1, "flags": "0x1003", "operstate": "up", "speed": 200000}
    put(bond, running | {"ifindex": 4, "bonding/slaves": "leg0 leg1"})
    link(top / "class/net/bond0", bond)
    for number, status in enumerate(["up", "down"]):
        leg = top / f"devices/pci0000:30/0000:31:00.{number}/net/leg{number}"
        put(leg, running | {"ifindex": 2 + number, "bonding_slave/mii_status": status})
        link(top / "class/net" / leg.name, leg)
        link(leg / "master", bond)
        link(bond / f"lower_{leg.name}", leg)
    card = top / "devices/pci0000:30/0000:31:00.0/infiniband/mlx5_bond_0"
    put(card, {"ports/1/state": "4: ACTIVE", "ports/1/link_layer": "Ethernet"})
    link(card / "device", card.parents[1])
    link(top / "class/infiniband/mlx5_bond_0", card)

    node = probe(tmp_path, {"dcb": "echo prio-pfc 0:off 1:off 2:off 3:on 4:off 5:off 6:off 7:off"})
    assert [(dev["name"], dev.get("master"), dev["up"], dev["qos"]["pfc"]) for dev in node["netdevs"]] == [
        ("leg0", "bond0", True, [3]), ("leg1", "bond0", False, [3]), ("bond0", None, True, [3])]
    assert node["hcas"][0]["ports"][0]["netdev"] == "bond0"


def test_a_service_is_found_by_its_program(tmp_path):
    (tmp_path / "nv-fabricmanager").symlink_to(shutil.which("sleep"))
    manager = subprocess.Popen([tmp_path / "nv-fabricmanager", "60"])
    try:
        assert probe(tmp_path, {"nvidia-smi": "exit 9"})["services"]["nvidia-fabricmanager"] is True
    finally:
        manager.kill()
        manager.wait()


def test_an_nvidia_smi_that_cannot_be_killed_does_not_hold_up_the_script(tmp_path):
    put(tmp_path / "sys/bus/pci/devices/0000:01:00.0", {"class": "0x030200", "vendor": "0x10de"})
    smi = f"""case $* in
--query*) echo '0, 00000000:01:00.0, NVIDIA H100, 9.0' ;;
'nvlink -s') setsid sleep 60 & echo $! >{tmp_path}/stuck; wait ;;
esac"""
    try:
        node = probe(tmp_path, {"nvidia-smi": smi})
    finally:
        os.kill(int((tmp_path / "stuck").read_text()), signal.SIGKILL)
    assert node["unknown"]["links_up"] == "`nvidia-smi` did not finish in time"


def ucx_of(node):
    library = next(library for library in node["libraries"] if library["name"] == "ucx")
    return library["version"], library.get("path"), [file["path"] for file in node["config_files"]
                                                     if file["path"].endswith("/ucx.conf")]


@pytest.mark.parametrize("shown, version, own", [
    ("# Library version: 1.18.1\n# Library path: {}/env/bin/../lib/libucs.so.0", "1.18.1", ["/env/etc/ucx/ucx.conf"]),
    ("# Library version: 1.16.0\n# Library path: {}/env/lib/libucs.so.0", "1.16.0",
     ["/env/etc/ucx.conf", "/env/etc/ucx/ucx.conf"])])
def test_the_ucx_on_path_and_its_files_from_the_strongest(tmp_path, shown, version, own):
    put(tmp_path, dict.fromkeys(["other/libucp.so.0", "env/bin/x", "env/lib/libucp.so.0", "env/etc/ucx/ucx.conf",
                                 "env/etc/ucx.conf", "home/ucx.conf", "site/ucx.conf"], "UCX_TLS=rc"))
    node = probe(tmp_path, {"ucx_info": f"echo '{shown.format(tmp_path)}'"}, HOME=f"{tmp_path}/home",
                 UCX_CONFIG_DIR=f"{tmp_path}/site", LD_LIBRARY_PATH=f"{tmp_path}/other")
    assert ucx_of(node) == (version, "/env/lib/libucp.so.0", ["/site/ucx.conf", "/home/ucx.conf", *own])


def test_a_ucx_that_is_not_on_path_is_asked_with_its_own_libraries(tmp_path):
    put(tmp_path, {"hpcx/ucx/lib/libucp.so.0": "", "hpcx/ucx/etc/ucx/ucx.conf": "",
                   "hpcx/ucx/bin/ucx_info": '#!/bin/sh\n[ -d "$LD_LIBRARY_PATH" ] && echo "# Version 1.19.0"'})
    (tmp_path / "hpcx/ucx/bin/ucx_info").chmod(0o755)
    node = probe(tmp_path, {"ucx_info": "exit 127"}, LD_LIBRARY_PATH=f"/nowhere:{tmp_path}/hpcx/ucx/lib")
    assert ucx_of(node) == ("1.19.0", "/hpcx/ucx/lib/libucp.so.0", ["/hpcx/ucx/etc/ucx/ucx.conf"])
