"""`weft report` and `weft redact`."""
import ipaddress
import json
import re
import shlex
from html.parser import HTMLParser

import pytest
from exports import demo, save
from made_up_logs import job as sound_start, warn
from weft_paths import DATA, weft, weft_json

DEMOS = re.findall(r"^ +demo:(\S+)", weft("demo").stdout, re.MULTILINE)
RESULTS = """\
#  Rank  0 Group  0 Pid 1 on dgx01 device  0 [0x18] NVIDIA H100 80GB HBM3
#  Rank  1 Group  0 Pid 2 on stranger7 device  0 [0x18] NVIDIA H100 80GB HBM3
#  size count type redop root time algbw busbw #wrong time algbw busbw #wrong
  536870912 134217728 float sum -1 178957 3.00 3.00 0 178957 3.00 3.00 0
 1073741824 268435456 float sum -1 357914 3.00 3.00 0 357914 3.00 3.00 0
# Avg bus bandwidth    : 3
"""


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.links, self.rows, self.words = set(), [], [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("href", "src") or name.startswith("on")]
        if tag == "tr":
            self.rows.append([])
        if tag == "td":
            self.rows[-1].append(len(self.words))

    def handle_endtag(self, tag):
        if tag == "td":
            self.rows[-1][-1] = self.words[self.rows[-1][-1]:]

    def handle_data(self, data):
        self.words += data


def report(*arguments, status=0):
    return weft("report", *arguments, "-o", "-", status=status).stdout


def identifiers(snapshot):
    """Every host name, address and GUID, as the snapshot spells it."""
    found = set()
    for node in snapshot["nodes"]:
        found |= {node[key] for key in ("name", "hostname", "scheduler_name") if key in node}
        found |= {address.split("/")[0] for netdev in node.get("netdevs", []) for address in netdev.get("addrs", [])}
        for hca in node.get("hcas", []):
            found |= {hca[key] for key in ("guid", "system_guid") if key in hca}
            found |= {gid["gid"] for port in hca["ports"] for gid in port.get("gids", [])}
    return found - {"127.0.0.1", "::1", "localhost", "0000:0000:0000:0000", "fe80" + ":0000" * 7}


def leaks(names, text):
    return set(re.findall(r"[\w.:-]*\w", text)) & names


def judgement(*arguments, names=None):
    def renamed(nodes):
        return sorted(names[node] for node in nodes) if names else sorted(nodes)

    verdict = weft_json("check", *arguments, status=None)
    return [sorted((entry["rule"], entry.get("severity"), entry.get("consequences"), renamed(entry["nodes"]))
                   for entry in verdict[key]) for key in ("findings", "unchecked")]


def redact(source, folder):
    weft("redact", source, "-o", folder / "redacted.json", "--names", folder / "names")
    return folder / "redacted.json", dict(line.split("\t") for line in (folder / "names").read_text().splitlines())


def test_the_report_stands_alone_and_lists_each_bad_port():
    page = Page(report("demo:dgx-faults", status=1))
    assert "svg" in page.tags and not page.tags & {"script", "link", "img", "iframe"}
    assert all(link.startswith("#") for link in page.links)
    assert "Not ready: 3 errors" in page.words
    snapshot = demo("dgx-faults")
    pci = {(node["name"], hca["name"]): hca["pci"] for node in snapshot["nodes"] for hca in node["hcas"]}
    for port in [("dgx03", "mlx5_4"), ("dgx06", "mlx5_9"), ("dgx07", "mlx5_0"), ("dgx12", "mlx5_10"),
                 ("dgx15", "mlx5_3")]:
        assert [*port, "1", pci[port]] in [row[:4] for row in page.rows]
    assert any(row[:1] == ["NCCL_IB_HCA"] and len(row[2]) > 20 for row in page.rows), "a setting with its reason"


def test_a_healthy_cluster_is_not_called_measured(tmp_path):
    assert "the fabric was not measured" in report("demo:dgx-roce")
    (tmp_path / "out.txt").write_text(RESULTS)
    assert "speed of TCP" in report("demo:dgx-roce", "--measured", tmp_path / "out.txt", status=1)
    (tmp_path / "out.txt").write_text("nothing")
    assert "out.txt: holds no results" in weft("report", "demo:roce", "--measured", tmp_path / "out.txt", "-o", "-",
                                               status=2).stderr


def test_the_lines_around_a_tests_table_count_and_their_words_are_redacted(tmp_path):
    (tmp_path / "out.txt").write_text(
        sound_start() + RESULTS + warn(2, "NET/IB : mlx5_0:1 Got async error event: port error")
        + warn(1, "odd with vault7")
        + "gpu01: Test NCCL failure common.cu:1005 'Connection closed by remote peer vault8<4000>'\n")
    arguments = ["demo:roce", "--measured", tmp_path / "out.txt"]
    plain, hidden = report(*arguments, status=1), report(*arguments, "--redact", status=1)
    assert "a port went down" in plain and "a port went down" in hidden
    assert "vault" in plain and not re.search("vault|gpu0", hidden)


@pytest.mark.parametrize("nodes, rung, verdict", [
    (["gpu01", "gpu02", "gpu03", "gpu04"], "nccl-all", "passed on every node"),
    (["gpu01", "gpu02", "gpu03", "gpu04"], "mtu", "measured only in part"),
    (["gpu01", "gpu02", "gpu03"], "nccl-all", "measured only in part"),
    (["n1", "n2", "n3", "n4"], "nccl-all", "was not measured"),
])
def test_only_a_whole_run_on_these_nodes_proves_them(tmp_path, nodes, rung, verdict):
    exported = weft("export", "env", "--cluster", "demo:roce").stdout
    settings = [shlex.split(line)[1] for line in re.findall(r"^export (?:NCCL|UCX)_(?!DEBUG).*", exported, re.M)]
    (tmp_path / "summary.json").write_text(json.dumps({
        "format": "weft-measurements", "version": 1, "nodes": nodes, "settings": settings,
        "rungs": [{"rung": rung, "status": "passed"}]}))
    assert verdict in report("demo:roce", "--measured", tmp_path)


def test_a_snapshot_without_nodes_is_not_proven_by_a_run_elsewhere(tmp_path):
    (tmp_path / "job.sh").write_text("#!/bin/bash\nsrun ./train\n")
    (tmp_path / "summary.json").write_text(json.dumps({
        "format": "weft-measurements", "version": 1, "nodes": ["a", "b"],
        "rungs": [{"rung": "nccl-all", "status": "passed"}]}))
    empty = save(tmp_path, {"format": "weft-snapshot", "version": 1, "nodes": []})
    assert "the snapshot holds no node" in report(empty, "--job", tmp_path / "job.sh", "--measured", tmp_path)


def test_nodes_that_did_not_answer_count_against_it(tmp_path):
    snapshot = demo("roce")
    snapshot["unreachable"] = [{"name": "gpu99", "reason": "connection refused by alice@bastion"}]
    (tmp_path / "c.json").write_text(json.dumps(snapshot))
    assert "Not known to be ready" in report(tmp_path / "c.json", status=3)
    assert not re.search("gpu99|alice|bastion", report(tmp_path / "c.json", "--redact", status=3))


def test_text_from_nodes_stays_text(tmp_path):
    odd = '</td><script>"&'
    text = weft("demo", "dgx-faults").stdout.replace("dgx03", json.dumps(odd)[1:-1])
    (tmp_path / "c.json").write_text(text.replace("mlx5_4", "<img src=x>"))
    page = Page(report(tmp_path / "c.json", status=1))
    assert not page.tags & {"script", "img"}
    assert [odd, "<img src=x>"] in [row[:2] for row in page.rows]


def test_a_redacted_report_hides_what_jobs_and_results_name(tmp_path):
    (tmp_path / "dgx01.txt").write_text(RESULTS)
    (tmp_path / "apollo.sh").write_text("#SBATCH --nodelist=dgx[01-04]\nexport HF_TOKEN=hush MASTER_ADDR=headnode\n"
                                        "export NCCL_IB_ADDR_RANGE=198.51.100.0/24 NCCL_IB_HCA=ibp\nsrun train\n")
    arguments = ["demo:dgx-faults", "--job", tmp_path / "apollo.sh", "--measured", tmp_path / "dgx01.txt"]
    plain, hidden = report(*arguments, status=1), report(*arguments, "--redact", status=1)
    assert "hush" not in plain
    assert not re.search(r"dgx[\d[-]|stranger|headnode|198\.51\.100|apollo", hidden)
    assert not leaks(identifiers(demo("dgx-faults")), hidden)
    rules = re.compile(r"(?:error|warning|note) <code>[\w-]+")
    assert rules.findall(hidden) == rules.findall(plain) != []


@pytest.mark.parametrize("name", DEMOS)
def test_a_redacted_demo_is_judged_alike(name, tmp_path):
    copy, names = redact("demo:" + name, tmp_path)
    assert not leaks(identifiers(demo(name)), copy.read_text())
    assert judgement("--cluster", copy, names=names) == judgement("--cluster", "demo:" + name)
    best = [weft_json("recommend", source)["profiles"][0]["id"] for source in (copy, "demo:" + name)]
    assert best[0] == best[1]


def test_redacted_faults_from_the_field_are_judged_alike(tmp_path):
    jobs = [*DATA.glob("cases/*/job.*"), *DATA.glob("cases/*/nccl.conf")]
    cases = [(job, nodes) for job in jobs if (nodes := sorted(job.parent.glob("node-*.txt")))]
    assert len(cases) > 30
    for job, nodes in cases:
        weft("import", *nodes, "-o", tmp_path / "c.json")
        copy, names = redact(tmp_path / "c.json", tmp_path)
        assert not leaks(identifiers(json.loads((tmp_path / "c.json").read_text())), copy.read_text()), job
        # A job that names its nodes cannot find them under their stand-ins.
        own = [] if any(name in job.read_text() for name in [*names.values(), "--nodelist"]) else [job]
        assert judgement(*own, "--cluster", copy, names=names) == judgement(*own, "--cluster", tmp_path / "c.json"), job


def test_stand_ins_keep_subnets_and_agree_everywhere(tmp_path):
    node = {"name": "203.0.113.9", "hostname": "atlas-7.corp.example",
            "netdevs": [{"name": "enx0c42a1b2c3d4", "addrs": ["203.0.113.9/24", "203.0.113.77/24", "203.0.114.9/24"]}],
            "routes": [{"to": "203.0.113.0/24", "netdev": "enx0c42a1b2c3d4"}],
            "hcas": [{"name": "mlx5_0", "guid": "0c42:a103:00b2:c3d4", "ports": [{"gids": [
                {"index": 0, "gid": "fe80::0c42:a103:00b2:c3d4"}, {"index": 3, "gid": "::ffff:203.0.113.9"}]}]}],
            "labels": {"kubernetes.io/hostname": "atlas-7", "corp.example/rack": "oslo-3", "x/atlas-7": "1"},
            "dmi": {"product_name": "HGX atlas-7"},
            "libraries": [{"name": "nccl", "path": "/home/alice/atlas-7_ip-203-0-113-9/libnccl.so.2"}],
            "config_files": [{"path": "/nfs/alice/.nccl.conf", "text": "# by alice\nNCCL_COMM_ID=atlas-7:80\n"
                              "NCCL_IB_ADDR_RANGE=203.0.113.0/24\nNCCL_SOCKET_IFNAME=enx0c42a1b2c3d4\n"}]}
    (tmp_path / "c.json").write_text(json.dumps({"format": "weft-snapshot", "version": 1, "nodes": [node]}))
    text = weft("redact", tmp_path / "c.json").stdout
    assert text == weft("redact", tmp_path / "c.json").stdout
    assert not re.search(r"203.0.11|atlas|corp|oslo|alice|c3d4", text)
    (node,) = json.loads(text)["nodes"]
    first, second, other = map(ipaddress.ip_interface, node["netdevs"][0]["addrs"])
    assert first.network == second.network == ipaddress.ip_network(node["routes"][0]["to"]) != other.network
    link_local, routable = node["hcas"][0]["ports"][0]["gids"]
    assert link_local["gid"] == "fe80:0000:0000:0000:" + node["hcas"][0]["guid"]
    assert ipaddress.ip_address(routable["gid"]).ipv4_mapped == first.ip
    assert node["config_files"][0]["text"] == (f"#\nNCCL_COMM_ID=node01:80\nNCCL_IB_ADDR_RANGE={first.network}\n"
                                               f"NCCL_SOCKET_IFNAME={node['netdevs'][0]['name']}\n")
