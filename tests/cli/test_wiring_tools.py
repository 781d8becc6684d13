"""Reads fabrics with the real tools: infiniband-diags under ibsim, and lldpd between network namespaces."""
import json
import shlex
import subprocess

import pytest
from ibfabric import RAILS, Fabric
from lab import Lab, dgx
from probing import Operator
from wiring import bare_nodes, causes, imported
from weft_paths import weft

pytestmark = pytest.mark.lab
UNIT_2 = [f"gpu{n:02}" for n in range(9, 17)]
FAULTS = [("rails-swapped", ["gpu03"]), ("switch-link-degraded", UNIT_2), ("switch-uplinks-uneven", UNIT_2)]


@pytest.fixture(scope="module")
def printed():
    """The adapters have their descriptions from the factory."""
    made = Fabric.rail_optimised(units=2, hosts_per_unit=8)
    made.named = False
    made.swap_cables(("gpu03", "mlx5_3"), ("gpu03", "mlx5_4"))
    made.cable(("leaf-2-5", "35")).link = "1xHDR"
    made.cables.remove(made.cable(("leaf-2-1", "34")))
    return made.read()


@pytest.mark.parametrize("form", ["ibnetdiscover", "iblinkinfo", "lines", "ports"])
def test_each_form_is_joined_to_the_nodes_by_guid(form, printed, tmp_path):
    path = imported(tmp_path, bare_nodes(16), "root@gpu01:~# ibnetdiscover\n" + printed[form])
    seen = json.loads(path.read_text())
    assert len(seen["switches"]) == 20 and not any(one.get("ports_partial") for one in seen["switches"])
    assert seen["nodes"][9]["hcas"][0]["ports"][0]["peer"] == {"switch": "leaf-2-0", "port": "2"}
    assert causes(path) == FAULTS


# $1 is a folder. The switch's end of the cable lies in a namespace of its own.
LLDP = """cd "$1"; mount -t tmpfs none /run; mkdir /run/lldpd
unshare --net sleep 60 & far=$!
until [ "$(readlink /proc/$far/ns/net)" != "$(readlink /proc/self/ns/net)" ]; do sleep .05; done
ip link add ens1np0 type veth peer name swp7 netns $far; ip link set ens1np0 up
nsenter -t $far -n ip link set swp7 up
printf '%s\\n' 'configure system hostname leaf-9.example' 'configure lldp tx-interval 1' \
    'configure lldp portidsubtype ifname' 'configure system capabilities enabled bridge' \
    'configure lldp custom-tlv oui 00,80,c2 subtype 11 oui-info 08,28' \
    'configure lldp custom-tlv add oui 00,12,0f subtype 4 oui-info 24,00' >/run/switch.conf
lldpd -d 2>node.log &
nsenter -t $far -n lldpd -d -u /run/switch.socket -O /run/switch.conf 2>switch.log &
for try in $(seq 150); do lldpctl -f keyvalue 2>&1 | grep -q 'subtype=11' && break; sleep .1; done
for form in keyvalue plain json json0; do lldpctl -f $form >$form.txt; done
lldpcli show neighbors details >lldpcli.txt"""


def test_each_form_of_real_lldpd(tmp_path):
    subprocess.run(["unshare", "--net", "--pid", "--mount-proc", "--kill-child", "sh", "-c", LLDP, "lldp", tmp_path],
                   timeout=60, check=True)
    for form in ("keyvalue", "plain", "json", "json0", "lldpcli"):
        seen = json.loads(weft("import", tmp_path / f"{form}.txt", "-o", "-").stdout)
        peer = seen["nodes"][0]["netdevs"][0]["peer"]
        assert peer.pop("chassis")
        assert peer == {"switch": "leaf-9.example", "port": "swp7", "largest_frame": 9216, "pfc": [3, 5]}, form


def test_the_probe_scans_only_when_asked_and_once_for_each_subnet(tmp_path):
    """The nodes' `ibnetdiscover` replays what the real one printed."""
    fabric = Fabric.rail_optimised(units=1, hosts_per_unit=2)
    path = {"sshd": ["SetEnv PATH=/tmp/bin:/usr/bin:/bin"]}
    given = [dgx(name, number + 1, "ib") | path for number, name in enumerate(fabric.hosts)]
    others = [f"{node['name']} {hca['name']}" for node in given for hca in node["hcas"] if hca["name"] not in RAILS]
    scan = fabric.read()["ibnetdiscover"] + 'Switch 16 "S-01" # "storage"\n' + "".join(
        f'[{port}] "H-{port + 1:02x}"[1] # "{name}" lid 1 4xHDR\n' for port, name in enumerate(others, 1))

    def install(name, program, script):
        lab.write(name, f"/tmp/bin/{program}", f"#!/bin/sh\n{script}\n")
        (lab.dir / name / "tmp/bin" / program).chmod(0o755)

    def scans():
        return [line for name in fabric.hosts for log in (lab.dir / name / "tmp").glob("scans")
                for line in log.read_text().splitlines()]

    with Lab(given) as lab:
        user = Operator(lab, tmp_path)
        for name in fabric.hosts:
            install(name, "ibnetdiscover", "exit 255")
            install(name, "lldpctl", "echo lldp.eno1.chassis.name=tor-a; echo lldp.eno1.port.ifname=swp9")
        refused = user.probe("gpu01,gpu02", "--scan-fabric").nodes["gpu02"]
        assert "--sudo" in refused["unknown"]["switches"] and refused["hcas"]
        assert "A subnet of gpu[01-02] was not scanned" in weft("fabric", user.output).stdout
        assert [one["peer"]["switch"] for one in refused["netdevs"] if "peer" in one] == ["tor-a"]
        for name in fabric.hosts:
            install(name, "ibnetdiscover", f'echo "$*" >>/tmp/scans; printf %s {shlex.quote(scan)}')
        user.probe("gpu01,gpu02")
        assert scans() == []
        node = user.probe("gpu01,gpu02", "--scan-fabric").nodes["gpu02"]
        assert scans() == ["-C mlx5_0 -P 1"]
        assert node["hcas"][0]["ports"][0]["peer"] == {"switch": "leaf-1-0", "port": "2"}
