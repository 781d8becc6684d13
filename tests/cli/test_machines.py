"""Published captures of real machines, through import, check and export."""
import csv
import json
import re

import pytest
from weft_paths import SHARED, weft, weft_json

pytestmark = pytest.mark.shared
FOLDER = SHARED / "public/machines"
CANNOT_SHOW_THE_FABRIC = {
    "smi-topo-aws-p3.txt", "smi-topo-aws-p4d.txt", "smi-topo-aws-p5.txt", "topo-aws-p5.xml", "lspci-a10-guest.txt",
    "topo-oci-a100-flattened.xml", "topo-azure-nc-a100.xml", "topo-mi250x-sockets.xml", "topo-b200-flat-guest.xml"}
CANNOT_NAME_THE_RAILS = {"lspci-gb200.txt"}
PROFILES = {"infiniband": {"infiniband"}, "roce": {"roce", "amd-roce"}, "efa": {"aws-efa"},
            "slingshot": {"lumi-slingshot"}, "none": {"pcie", "tcp"}}


def captures():
    if not FOLDER.is_dir():
        return [pytest.param(None, id="none")]
    with open(FOLDER / "SOURCES.tsv") as table:
        return [pytest.param(row, id=row["file"]) for row in csv.DictReader(table, delimiter="\t")]


def listed(cell):
    return set() if cell == "-" else set(cell.split(","))


def exported(text):
    return {name: value.strip("'") for name, value in re.findall(r"^export (\w+)=(.*)$", text, re.MULTILINE)}


@pytest.fixture
def cluster(tmp_path, capture):
    weft("import", FOLDER / capture["file"], "-o", tmp_path / "cluster.json")
    return tmp_path / "cluster.json"


@pytest.mark.parametrize("capture", captures())
def test_the_rails_and_the_faults_are_those_of_the_machine(capture, cluster):
    assert set(weft_json("show", cluster).get("rails", [])) == listed(capture["rails"])
    findings = weft_json("check", "--cluster", cluster, status=None)["findings"]
    alarms = [finding for finding in findings if finding["severity"] != "note"]
    assert {finding["rule"] for finding in alarms} <= {"hca-port-down"}
    assert {device for finding in alarms for device in finding["devices"]} == listed(capture["faults"])


@pytest.mark.parametrize("capture", captures())
def test_the_export_is_for_the_machines_fabric_or_is_a_question(capture, cluster):
    done = weft("export", "env", "--cluster", cluster, status=None)
    best = json.loads(weft("recommend", cluster, "--json").stdout)["profiles"][0]
    if capture["file"] in CANNOT_SHOW_THE_FABRIC:
        assert (done.returncode, done.stdout, best["fits"]) == (1, "", "maybe")
        assert "--profile" in done.stderr and "`ibv_devinfo`" in done.stderr
        return
    assert best["id"] in PROFILES[capture["fabric"]] and best["fits"] == "yes"
    if capture["file"] in CANNOT_NAME_THE_RAILS:
        assert (done.returncode, done.stdout) == (1, "")
        assert "--answer hcas=" in done.stderr and "/sys/class/infiniband" in done.stderr
        return
    if listed(capture["faults"]):
        assert (done.returncode, done.stdout) == (1, "") and "is down" in done.stderr
        done = weft("export", "env", "--cluster", cluster, "--force", status=1)
    else:
        assert done.returncode == 0, done.stderr
    settings = exported(done.stdout)
    assert (settings.get("FI_PROVIDER") == "efa") == (capture["fabric"] == "efa")
    verbs_rails = listed(capture["rails"]) if capture["fabric"] in ("infiniband", "roce") else set()
    assert listed(settings.get("NCCL_IB_HCA", "=-").removeprefix("=")) == verbs_rails
    assert "cxi" not in settings.get("NCCL_SOCKET_IFNAME", "")
