"""A node's ucx.conf reaches its ranks as UCX reads it."""
import json

import pytest
from weft_paths import weft, weft_json

SYSTEM = "/etc/ucx/ucx.conf"
HOME = "/home/alice/ucx.conf"
SECTIONS = """UCX_IB_SL=1
[Alice's AMD nodes]
CPU vendor=amd
UCX_TLS=roce
[Milan]
CPU model=Milan
UCX_NET_DEVICES=mlx5_0:1
UCX_GDR_COPY_LAT=30ns
[DGX]
Product name=DGX*
UCX_IB_SL=2
"""


def snapshot(folder, files, ucx="1.18.1", **facts):
    node = {"name": "gpu01", "libraries": [{"name": "ucx", "version": ucx}], **facts,
            "config_files": [{"path": path, "text": text} for path, text in files.items()]}
    (folder / "c.json").write_text(json.dumps({"format": "weft-snapshot", "version": 1, "nodes": [node]}))
    return folder / "c.json"


def lines_in_effect(cluster, node="gpu01"):
    shown = weft("show", cluster, "--node", node, status=None).stdout
    return [line.split("ucx.conf")[1].strip() for line in shown.splitlines() if "ucx.conf" in line]


def check(folder, cluster, script=""):
    (folder / "job.sh").write_text(f"#!/bin/sh\n{script}\nmpirun ./train\n")
    return weft_json("check", folder / "job.sh", "--cluster", cluster, status=None)


def files_blamed(report):
    return [finding["file"] for finding in report["findings"] if "`roce`" in finding["message"]]


@pytest.mark.parametrize("text, lines", [
    ("\ufeffUCX_TLS = rc,sm ; why\r\n# UCX_IB_SL=1\r\n", ["UCX_TLS=rc,sm"]),
    ("UCX_TLS=tcp\nUCX_TLS: \"rc\"\n", ['UCX_TLS="rc"']),
    ("UCX_TLS=rc,\n  tcp\n", ["UCX_TLS=tcp"]),
    ("export UCX_TLS=rc\nNCCL_IB_DISABLE=1\n", [])])
def test_the_syntax_is_ucxs_own(tmp_path, text, lines):
    assert lines_in_effect(snapshot(tmp_path, {SYSTEM: text})) == lines


@pytest.mark.parametrize("facts, lines", [
    ({"cpu_vendor": "GenuineIntel", "dmi": {"product_name": "DGXH100"}}, ["UCX_IB_SL=2"]),
    ({"cpu_vendor": "AuthenticAMD", "dmi": {"product_name": "R760"}},
     ["UCX_IB_SL=1", "UCX_TLS=roce", "UCX_NET_DEVICES, if its section is for this node"]),
    ({"cpu_vendor": "arm"}, ["UCX_IB_SL, if its section is for this node"]),
    ({"cpu_vendor": "arm", "ucx": "1.16.0"},
     ["UCX_TLS=roce", "UCX_NET_DEVICES=mlx5_0:1", "UCX_GDR_COPY_LAT=30ns", "UCX_IB_SL=2"])])
def test_a_section_holds_only_on_its_machines(tmp_path, facts, lines):
    assert lines_in_effect(snapshot(tmp_path, {SYSTEM: SECTIONS}, **facts)) == lines


def test_the_environment_beats_the_users_file_which_beats_the_systems(tmp_path):
    cluster = snapshot(tmp_path, {HOME: "UCX_TLS=roce\n", SYSTEM: "UCX_TLS=roce\n"})
    assert files_blamed(check(tmp_path, cluster)) == [HOME]
    assert files_blamed(check(tmp_path, cluster, "export NCCL_CONF_FILE=/x")) == [HOME]
    assert not files_blamed(check(tmp_path, cluster, "export UCX_TLS=tcp"))
    assert "UCX_CONFIG_DIR" in json.dumps(check(tmp_path, cluster, "export UCX_CONFIG_DIR=/site")["unchecked"])


def test_redaction_keeps_the_sections_and_hides_their_names(tmp_path):
    cluster = snapshot(tmp_path, {HOME: SECTIONS}, cpu_vendor="AuthenticAMD")
    copy = tmp_path / "copy.json"
    copy.write_text(weft("redact", cluster).stdout)
    assert "alice" not in copy.read_text().lower()
    assert lines_in_effect(copy, "node01") == lines_in_effect(cluster) != []


def test_a_ucx_conf_is_checked_by_itself(tmp_path):
    (tmp_path / "ucx.conf").write_text("UCX_TLS = tcp\r\nUCX_TLS = roce\r\n")
    findings = weft_json("check", tmp_path / "ucx.conf", status=None)["findings"]
    assert [(finding["rule"], finding["line"]) for finding in findings] == [("ucx-tls-invalid", 2)]
