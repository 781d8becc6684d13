"""Saved clusters and the work list, fed with snapshots."""
import json
import re
import subprocess

import pytest
from weft_paths import WEFT, weft, weft_json


def snapshot(tmp_path, name, change=None, demo="dgx-roce"):
    cluster = json.loads(weft("demo", demo).stdout)
    del cluster["synthetic"], cluster["name"]
    for node in cluster["nodes"]:
        node.pop("seen", None)
    if change:
        change(cluster)
    (tmp_path / name).write_text(json.dumps(cluster))
    return tmp_path / name


def port(cluster, node, device):
    own = next(each for each in cluster["nodes"] if each["name"] == node)
    return next(hca for hca in own["hcas"] if hca["name"] == device)["ports"][0]


def two_faults(cluster):
    port(cluster, "dgx02", "mlx5_4")["state"] = "DOWN"
    port(cluster, "dgx03", "mlx5_0")["rate"] = 200


def silence(cluster, name):
    cluster["nodes"] = [node for node in cluster["nodes"] if node["name"] != name]
    cluster["unreachable"] = [{"name": name, "reason": "connection refused"}]


def states(source):
    return {entry["node"]: (entry["state"], entry["reasons"])
            for entry in weft_json("show", source, status=None)["status"]}


def places(items):
    return sorted((item["cause"], fault["node"], fault["port"]) for item in items for fault in item["faults"])


@pytest.fixture
def lab(tmp_path):
    weft("import", snapshot(tmp_path, "first.json", two_faults), "-o", "@lab")
    return "@lab"


def test_every_command_that_takes_a_cluster_takes_a_saved_one(lab, tmp_path):
    file = tmp_path / "first.json"
    for command in (["show", "{}"], ["check", "--cluster", "{}"], ["predict", "{}"], ["recommend", "{}"],
                    ["diff", "{}"],
                    ["export", "slurm", "--cluster", "{}"], ["redact", "{}", "-o", "-"], ["repair", "{}"]):
        saved, plain = (weft(*[word.format(source) for word in command], status=None) for source in (lab, file))
        assert (saved.returncode, saved.stdout.replace(lab, str(file))) == (plain.returncode,
                                                                            plain.stdout) != (2, ""), command
    assert [(each["name"], each["nodes"], each["snapshots"])
            for each in weft_json("clusters")["clusters"]] == [("lab", 4, 1)]


def test_one_status_is_in_show_the_report_and_the_export(lab):
    assert states(lab) == {"dgx01": ("ready", []), "dgx02": ("broken", ["hca-port-down"]),
                           "dgx03": ("degraded", ["hca-rate-mismatch"]), "dgx04": ("ready", [])}
    for command in (["show", lab], ["report", lab, "-o", "-"], ["export", "slurm", "--cluster", lab], ["clusters"]):
        assert "2 of 4 nodes are ready; 1 degraded, 1 broken." in weft(*command, status=None).stdout
    assert "dgx03" in weft("show", lab, "--where", "status:degraded").stdout
    assert [each["node"]
            for each in weft_json("show", lab, "--where", "dgx[01-02] status:ready")["status"]] == ["dgx01"]
    assert "`borken`" in weft("show", lab, "--where", "status:borken", status=2).stderr


def test_the_status_of_every_demo_follows_from_its_findings():
    for demo in weft_json("demo")["demos"]:
        findings = weft_json("check", "--cluster", "demo:" + demo["name"], status=None)["findings"]
        for node, (state, _) in states("demo:" + demo["name"]).items():
            own = {each["severity"] for each in findings if node in each.get("nodes", [node])}
            assert state == ("broken" if "error" in own else "degraded" if "warning" in own else "ready"), (demo, node)


def test_the_list_says_what_was_mended_what_is_left_and_what_is_new(lab, tmp_path):
    def later(cluster):
        port(cluster, "dgx03", "mlx5_0")["rate"] = 200
        port(cluster, "dgx04", "mlx5_9")["state"] = "DOWN"
        port(cluster, "dgx01", "mlx5_3")["counters"]["link_downed"] = 7
    assert "1 mended, 1 new, 1 left" in weft("import", snapshot(tmp_path, "b.json", later), "-o", lab).stderr
    work = weft_json("repair", lab, status=1)
    assert places(work["mended"]) == [("hca-port-down", "dgx02", "mlx5_4")]
    assert [(item["cause"], item["faults"][0]["new"]) for item in work["work"]] == [
        ("hca-port-down", True), ("hca-rate-mismatch", False)]
    grown = [{"node": "dgx01", "port": "mlx5_3", "counter": "link_downed", "from": 0, "to": 7}]
    assert work["counters"] == grown
    assert [(each["nodes"]["ready"], each["counters"])
            for each in weft_json("history", lab)["history"]] == [(2, []), (2, grown)]
    assert states("@lab~1")["dgx02"][0] == "broken"
    assert {"dgx02", "dgx04"} <= {each["node"] for each in weft_json("diff", "@lab~1", lab, status=1)["changes"]}
    assert "only 2 snapshots" in weft("show", "@lab~2", status=2).stderr


def test_a_slow_port_that_goes_down_was_not_mended(lab, tmp_path):
    def worse(cluster):
        two_faults(cluster)
        port(cluster, "dgx03", "mlx5_0")["state"] = "DOWN"
    weft("import", snapshot(tmp_path, "b.json", worse), "-o", lab)
    work = weft_json("repair", lab, status=1)
    assert work["mended"] == [] and [item["nodes"] for item in work["work"]] == [["dgx02", "dgx03"]]


@pytest.mark.parametrize("node, state, unread", [
    ("dgx13", "degraded", lambda node: [device.pop("acs_redirects", None) for device in node["pci"]]),
    ("dgx15", "degraded", lambda node: [device.pop("current_link_width", None) for device in node["pci"]]),
    ("dgx12", "broken", lambda node: [hca["ports"][0].pop("gids", None) for hca in node["hcas"]]),
    ("dgx15", "degraded", lambda node: node.pop("pci")),
    ("dgx13", "broken", lambda node: node["gpus"].clear())])
def test_a_look_that_reads_less_mends_nothing(tmp_path, node, state, unread):
    weft("import", snapshot(tmp_path, "a.json", demo="dgx-faults"), "-o", "@lab")
    less = snapshot(tmp_path, "b.json", lambda cluster: unread(cluster["nodes"][int(node[3:]) - 1]), "dgx-faults")
    for _ in range(2):
        assert " 0 mended" in weft("import", less, "-o", "@lab").stderr
        assert states("@lab")[node][0] == state


@pytest.mark.parametrize("setting", ["NCCL_DEBUG=INFO", "NCCL_IB_TIMEOUT=22", "TORCH_NCCL_ASYNC_ERROR_HANDLING=1"])
def test_a_setting_does_not_bring_a_broken_node_back(setting):
    assert "Left out: dgx07" in weft("export", "slurm", "--cluster", "demo:dgx-faults", "--nccl", "2.27", "--set",
                                     setting).stdout


def test_no_node_is_left_out_for_what_follows_from_a_setting():
    done = weft("export", "slurm", "--cluster", "demo:dgx-faults", "--nccl", "2.27", "--set", "NCCL_IB_GID_INDEX=3",
                status=1)
    assert "dgx10" in done.stderr and "mtu-mismatch" not in done.stderr


@pytest.mark.parametrize("words", [["--", "train.py", "--pass", "hunter2"],
                                   ["--", "./get", "-H", "Authorization:Bearer_hunter2"],
                                   ["--", "./get", "-phunter2"], ["--", "login", "me", "hunter2"],
                                   ["--image", "me:hunter2@registry.example/x:1"]])
def test_no_password_of_a_command_or_an_image_is_kept(lab, store, words):
    weft("export", "slurm", "--cluster", lab, "--save-plan", lab, *words)
    assert "hunter2" not in (store / "lab/plan.yaml").read_text()


def test_each_fault_of_a_cause_gets_its_own_advice(tmp_path):
    def lose_gpus(cluster):
        cluster["nodes"][0]["gpus"].pop()
        cluster["nodes"][1]["gpus"][0]["known_to_driver"] = False
    text = weft("repair", snapshot(tmp_path, "a.json", lose_gpus), status=1).stdout
    assert "to do on dgx01: look for the GPU in `lspci`" in text and "to do on dgx02: look for an Xid" in text


def test_a_node_that_is_drained_is_marked_and_keeps_its_status(tmp_path):
    def drain(cluster):
        cluster["nodes"][0]["drained_in_slurm"] = True
        cluster["nodes"][1]["taints"] = [{"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule"}]
    file = snapshot(tmp_path, "a.json", drain)
    assert [(each["node"], each["state"]) for each in weft_json("show", file, "--where", "drained:yes")["status"]] == [
        ("dgx01", "ready"), ("dgx02", "ready")]
    assert re.search(r"drained +dgx\[01-02]", weft("show", file).stdout)


def test_nodes_are_grouped_by_what_they_differ_in(tmp_path):
    def kernels(cluster):
        for node, kernel in zip(cluster["nodes"], ["5.15", "6.8", "6.8"]):
            node["kernel"] = kernel
    rows = weft("show", snapshot(tmp_path, "a.json", kernels), "--by", "kernel").stdout.splitlines()[1:]
    assert [" ".join(row.split()) for row in rows] == ["6.8 2 dgx[02-03]", "5.15 1 dgx01", "not seen 1 dgx04"]
    assert "`firmware`" in weft("show", "demo:roce", "--by", "colour", status=2).stderr


def test_a_node_that_stops_answering_keeps_its_last_faults(lab, tmp_path):
    for _ in range(2):
        weft("import", snapshot(tmp_path, "b.json", lambda cluster: silence(cluster, "dgx02")), "-o", lab)
        assert states(lab)["dgx02"] == ("unreachable", ["hca-port-down"])
    work = weft_json("repair", lab, status=1)
    assert work["mended"] == [] and not work["work"][0]["faults"][0]["seen_again"]
    assert "mlx5_4" in weft("show", lab, "--node", "dgx02", status=3).stdout
    assert "dgx02" not in weft("redact", lab, "-o", "-").stdout + weft("report", lab, "--redact", "-o", "-",
                                                                       status=None).stdout


def test_roles_outlive_new_snapshots_and_add_none(lab, tmp_path):
    weft("role", lab, "mlx5_11=storage")
    weft("import", snapshot(tmp_path, "b.json", lambda cluster: silence(cluster, "dgx02")), "-o", lab)
    weft("import", snapshot(tmp_path, "c.json"), "-o", lab)
    assert "mlx5_11" not in weft_json("show", lab)["rails"] and weft_json("clusters")["clusters"][0]["snapshots"] == 3
    assert {state for state, _ in states(lab).values()} == {"ready"}
    weft("role", lab, "mlx5_11=auto")
    assert "mlx5_11" in weft_json("show", lab)["rails"]


def test_a_plan_stays_with_its_cluster_and_no_secret_is_kept(lab, store, tmp_path):
    def with_token(cluster):
        cluster["nodes"][0]["config_files"] = [{"path": "/etc/nccl.conf",
                                                "text": "NCCL_DEBUG=WARN\nAPI_TOKEN=hunter2\n"}]
    weft("import", snapshot(tmp_path, "b.json", with_token), "-o", "@other")
    said = weft("export", "slurm", "--cluster", lab, "--answer", "traffic-class=162", "--set", "HF_TOKEN=hunter2",
                "--save-plan", lab, "--", "train.py", "--api-key", "hunter2").stderr
    assert "without `HF_TOKEN` and `command`" in said
    assert "NCCL_IB_TC=162" in weft("export", "--cluster", lab).stdout
    assert "162" not in weft("export", "slurm", "--cluster", "@other").stdout
    assert not [path for path in store.rglob("*") if path.is_file() and b"hunter2" in path.read_bytes()]


def test_a_fault_is_accepted_only_with_a_reason_and_keeps_its_status(lab):
    weft("repair", lab, "--accept", "hca-port-down", status=2)
    work = weft_json("repair", lab, "--accept", "hca-port-down", "--reason", "spare card")
    assert work["accepted"][0]["faults"][0]["reason"] == "spare card" and len(work["work"]) == 1
    assert states(lab)["dgx02"][0] == "broken" and "dgx02" not in weft("repair", lab, "--drain").stdout
    assert weft_json("repair", lab, "--reopen", "hca-port-down", status=1)["accepted"] == []


def test_the_sheet_names_rack_node_card_port_and_action_as_text(lab):
    page = weft("repair", lab, "--note", "dgx02=<b>cable ordered", "--sheet", "-", status=1).stdout
    assert re.search(r"Rack 10.*?dgx02.*?mlx5_4,.*?PCI 0000:4f:00.0.*?check its cable.*?&lt;b&gt;cable ordered", page,
                     re.S)


def test_drain_commands_fit_the_scheduler_and_run_nothing_from_a_name(lab, tmp_path):
    assert "scontrol update NodeName=dgx02 State=DRAIN 'Reason=weft: Port down'\n" in weft("repair", lab, "--drain",
                                                                                           status=1).stdout

    def kubernetes(cluster):
        two_faults(cluster)
        cluster["nodes"][0]["allocatable"] = {"nvidia.com/gpu": "8"}
        cluster["nodes"][2]["scheduler_name"] = "x\n$(touch pwned)"
    lines = weft("repair", snapshot(tmp_path, "k.json", kubernetes), "--drain", status=1).stdout.splitlines()
    assert [line for line in lines if not line.startswith("#")] == ["kubectl cordon dgx02  # Port down"]
    weft("redact", lab, "-o", tmp_path / "r.json")
    assert "redacted" in weft("repair", tmp_path / "r.json", "--drain", status=2).stderr


@pytest.mark.parametrize("junk", ["", "{", "[1]", '{"version": 1, "roles": 3, "notes": 3, "access": 3}', "\0\0"])
def test_a_damaged_file_costs_only_itself(lab, store, tmp_path, junk):
    weft("import", snapshot(tmp_path, "b.json"), "-o", lab)
    weft("import", tmp_path / "b.json", "-o", "@other")
    newest = max((store / "lab/snapshots").iterdir())
    for path in (newest, *(store / "lab" / name for name in ("roles.json", "notes.json", "access.json", "plan.yaml"))):
        path.write_text(junk)
    done = weft("show", lab)
    assert "2 of 4 nodes are ready" in done.stdout and newest.name in done.stderr and "roles.json" in done.stderr
    assert "plan.yaml" in weft("export", "slurm", "--cluster", lab).stderr
    weft("role", lab, "mlx5_11=storage")
    assert not junk or (store / "lab/roles.json.~1~").read_text() == junk
    weft("import", tmp_path / "b.json", "-o", lab)
    assert newest.read_text() == junk and states(lab)["dgx02"][0] == "ready"
    for path in (store / "lab/snapshots").iterdir():
        path.write_text(junk)
    assert [("error" in each, each["nodes"]) for each in weft_json("clusters")["clusters"]] == [(True, 0), (False, 4)]


def test_programs_that_write_at_once_lose_nothing(tmp_path):
    def only(number):
        return lambda cluster: cluster.update(nodes=[{**cluster["nodes"][0], "name": f"n{number}",
                                                      "hostname": f"n{number}"}])
    files = [snapshot(tmp_path, f"{number}.json", only(number)) for number in range(8)]
    writers = [subprocess.Popen([WEFT, "import", file, "-o", "@lab"], stdout=subprocess.DEVNULL,
                                stderr=subprocess.DEVNULL)
               for file in files]
    assert [writer.wait() for writer in writers] == [0] * 8
    assert [(each["nodes"], each["snapshots"]) for each in weft_json("clusters")["clusters"]] == [(8, 8)]


@pytest.mark.parametrize("name", ["@", "@../up", "@a/b", "@.hidden", "@-x", "@a b", "@" + "x" * 65])
def test_a_name_cannot_lead_out_of_the_store(tmp_path, store, name):
    assert "cannot name" in weft("import", snapshot(tmp_path, "a.json"), "-o", name, status=2).stderr
    assert not store.parent.exists()


def test_real_nodes_do_not_mix_with_invented_ones_and_removal_is_asked_about(lab):
    assert "do not mix" in weft("demo", "roce", "-o", lab, status=2).stderr
    assert "do not mix" in weft("redact", lab, "-o", lab, status=2).stderr
    assert "there are `@lab`" in weft("show", "@lob", status=2).stderr
    assert "how to reach" in weft("probe", "-o", lab, status=2).stderr
    weft("clusters", "--remove", lab, status=2)
    weft("clusters", "--remove", lab, "--yes")
    assert weft_json("clusters") == {"clusters": []}
