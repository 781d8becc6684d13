"""`weft import`, on real tools' output where this machine has the tools."""
import gzip
import json
import shutil
import socket
import subprocess

import pytest
from weft_paths import ROOT, weft, weft_json

SAMPLE = ROOT / "tests/import/every-tool.txt"
LINK = "link mlx5_0/1 state ACTIVE physical_state LINK_UP netdev ens1\n"


def imported(text, *options):
    return json.loads(weft("import", "-", "-o", "-", *options, input=text).stdout)["nodes"]


def transcript(*commands):
    outputs = [subprocess.run(command, shell=True, capture_output=True, text=True) for command in commands]
    return "".join(f"$ {done.args}\n{done.stdout}{done.stderr}" for done in outputs) + "$ \n"


def test_it_says_what_it_understood_and_skipped(tmp_path):
    paste = tmp_path / "node-gpu01.txt"
    paste.write_text("$ uptime\n up 3 days\n$ rdma link\n" + LINK)
    said = weft("import", paste, "-o", tmp_path / "c.json").stdout
    assert f"{paste}:4: gpu01: rdma link: 1 port" in said
    assert f"{paste}:2: gpu01: uptime: 1 line" in said
    assert "add `ip addr`" in said
    report = weft_json("import", paste, "-o", tmp_path / "c.json")
    assert report["nodes"] == ["gpu01"] and report["skipped"][0]["what"] == "uptime"


def test_the_node_and_the_place_can_be_given():
    [node] = imported(LINK, "--node", "a", "--seen-in", "pod")
    assert (node["name"], node["seen"]["in"]) == ("a", "pod")


def test_a_snapshot_can_be_added_to_in_place(tmp_path):
    snapshot = tmp_path / "c.json.gz"
    weft("import", SAMPLE, "-o", snapshot)
    weft("import", snapshot, "-", "-o", snapshot, input="me@second:~$ rdma link\n" + LINK)
    assert [node["name"] for node in json.loads(gzip.decompress(snapshot.read_bytes()))["nodes"]] == ["n", "second"]


@pytest.mark.parametrize("content, cause", [
    (b"\x7fELF\0\0", "binary"), (b"", "holds nothing"), (b"Dear colleague,\n", "nothing here describes a node"),
    (b'{"kind": "List", "items": [', "cut short"), (b'<system version="1">\n<cpu', "cut short"),
    (gzip.compress(LINK.encode() * 100, mtime=0)[:-20], "in.txt")], ids=range(6))
def test_bad_input_leaves_the_output_alone(tmp_path, content, cause):
    paste, output = tmp_path / "in.txt", tmp_path / "c.json"
    paste.write_bytes(content)
    output.write_text("old")
    error = weft("import", paste, "-o", output, status=2).stderr
    assert "in.txt" in error and cause in error
    assert output.read_text() == "old"


def test_a_paste_is_not_overwritten_by_its_snapshot(tmp_path):
    paste = tmp_path / "in.txt"
    paste.write_text(LINK)
    weft("import", paste, "-o", paste, status=2)
    assert paste.read_text() == LINK


@pytest.mark.parametrize("arguments", [
    [], [SAMPLE], [SAMPLE, "-o", "-", "--seen-in", "vm"], [SAMPLE, "-o", "-", "--json"]])
def test_bad_usage(arguments):
    assert weft("import", *arguments, status=2).stdout == ""


@pytest.mark.skipif(not shutil.which("ip"), reason="needs iproute2")
def test_every_form_of_this_machines_ip_agrees_with_the_kernel():
    def interfaces(*commands):
        [node] = imported(transcript(*commands))
        assert not node.get("netdevs_partial")
        return [(netdev["name"], netdev["up"], netdev["addrs"]) for netdev in node["netdevs"]]

    expected = interfaces("ip -j addr")
    assert [name for name, _, _ in expected] == [name for _, name in socket.if_nameindex()]
    for commands in (["ip addr"], ["ip -br addr"], ["ip -d -s addr"], ["ip -c addr"], ["ip -j -p addr"],
                     ["ip -o link", "ip -o addr"]):
        assert interfaces(*commands) == expected, commands


def test_the_suggested_commands_and_the_probe_agree_on_this_machine():
    [pasted] = imported(transcript(*weft("import", "--print-commands").stdout.splitlines()))
    script = weft("probe", "--print-script").stdout
    [probed] = imported(subprocess.run(["sh"], input=script, capture_output=True, text=True).stdout)
    assert pasted["memlock_kib"] == probed["memlock_kib"]
    assert pasted.get("shm_kib") == probed.get("shm_kib")
    assert pasted["name"] == probed["name"]


def config_space(address, vendor, device, pci_class, buses=None):
    """A device as `lspci -x` dumps it; `buses` makes it a bridge."""
    space = bytearray(64)
    space[0:4] = vendor.to_bytes(2, "little") + device.to_bytes(2, "little")
    space[10:12] = pci_class.to_bytes(2, "little")
    if buses:
        space[14] = 1
        space[24:27] = int(address[:2], 16), *buses
    return f"{address} x\n" + "".join(f"{at:02x}: {space[at:at + 16].hex(' ')}\n" for at in range(0, 64, 16)) + "\n"


@pytest.mark.skipif(not shutil.which("lspci"), reason="needs pciutils")
@pytest.mark.parametrize("options", ["-vvv", "-v -nn -D", "-vv -n", "-tv", "-tvnn", "-PP"])
def test_every_form_of_the_real_lspci_gives_the_same_tree(tmp_path, options):
    dump = tmp_path / "dump"
    dump.write_text("".join(config_space(*device) for device in [
        ("00:00.0", 0x8086, 0x09a2, 0x0600), ("00:01.0", 0x8086, 0x352a, 0x0604, (1, 4)),
        ("01:00.0", 0x1000, 0xc030, 0x0604, (2, 4)), ("02:00.0", 0x1000, 0xc030, 0x0604, (3, 3)),
        ("02:01.0", 0x1000, 0xc030, 0x0604, (4, 4)), ("03:00.0", 0x10de, 0x20b0, 0x0302),
        ("04:00.0", 0x15b3, 0x1021, 0x0207), ("04:00.1", 0x15b3, 0x1021, 0x0207),
        ("80:01.0", 0x8086, 0x352a, 0x0604, (0x81, 0x81)), ("81:00.0", 0x10de, 0x20b0, 0x0302)]))
    [node] = imported(transcript(f"lspci -F {dump} {options}"))
    paths = {device["path"] for device in node["pci"]}
    assert [gpu["pci"] for gpu in node["gpus"]] == ["0000:03:00.0", "0000:81:00.0"]
    assert "pci0000:00/0000:00:01.0/0000:01:00.0/0000:02:01.0/0000:04:00.1" in paths
    assert "pci0000:80/0000:80:01.0/0000:81:00.0" in paths
