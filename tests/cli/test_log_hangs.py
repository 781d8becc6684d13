"""When a job hangs or dies, the finding names the rank, the node and the port."""
import json

import pytest
from exports import demo
from made_up_logs import PROGRESS, alarms, info, job, notes, read, start, warn
from weft_paths import weft, weft_json

WATCHDOG = ("[rank0]:[E105 10:00:00.1 ProcessGroupNCCL.cpp:632] [Rank 0] Watchdog caught collective operation timeout: "
            "WorkNCCL(SeqNum=8, OpType=ALLREDUCE) ran for 600010 milliseconds before timing out.\n")
DOWN = "NET/IB : mlx5_1:1 Got non-fatal async event: port error(10)"
UP = "NET/IB : mlx5_1:1 Got non-fatal async event: port active(9)"


def words(finding):
    return " ".join([finding["message"], *finding["evidence"]])


def ras(state="OK", errors="", warnings=""):
    return ("Communicators... (0.01s)\n=============\n\n"
            "Group     Comms     Nodes     Ranks     Ranks     Ranks    Status  Errors\n"
            f"    0         1         2         8        16        16   RUNNING  {state:>6}\n\n"
            f"Errors\n======\n\n{errors}\nWarnings\n========\n\n{warnings}\n")


def member(rank, state="", node="10.0.0.2"):
    return f"  Rank {rank}{state} -- GPU {rank % 8} managed by process {500 + rank} on node {node}\n"


def counts(most, odd, node="10.0.0.2"):
    return ras("MISMATCH", warnings="#0-0 (00c0ffee00c0ffee) MISMATCH\n"
               "  Communicator ranks have different AllGather operation counts\n"
               f"  15 ranks have launched up to operation {most}\n"
               + member(9, f" has launched up to operation {odd}", node))


@pytest.mark.parametrize("text, severity, message", [
    (counts(70, 69), "warning", "the other ranks wait for rank 9"),
    (counts(70, 69) + WATCHDOG, "error", "the other ranks wait for rank 9"),
    (counts(70, 69) + PROGRESS, "note", "the other ranks wait for rank 9"),
    (counts(70, 69) * 2, "error", "the job stands still, and waits for rank 9"),
    (counts(70, 69) * 2 + ras(), "error", "the job stands still, and waits for rank 9"),
    (counts(70, 69) + counts(90, 89), "note", "the last report caught rank 9 out of step")])
@pytest.mark.parametrize("prefix", ["", "[pod/watch-0/main] "])
def test_ras_names_the_rank_whose_count_differs(text, severity, message, prefix):
    report = read(job() + PROGRESS + "".join(prefix + line for line in text.splitlines(keepends=True)))
    [finding] = report["findings"]
    assert (finding["rule"], finding["severity"], finding["message"]) == ("rank-lagging", severity, message)
    assert finding["nodes"] == ["gpu02"] and "rank 9 on gpu02: GPU 1, process 509, at AllGather" in words(finding)
    assert report["shows_enough"]


def test_a_rank_that_is_ahead_is_not_blamed():
    [finding] = read(job() + PROGRESS + counts(70, 71))["findings"]
    assert (finding["message"], finding["nodes"]) == ("most ranks have not launched a collective that rank 9 did", [])
    assert "rank 9 on gpu02" in words(finding)


def ras_json(odd=(), missing=(), prefix=""):
    def rank(number, count=70, **status):
        return {"rank": number, "host": f"10.0.0.{number + 1}", "pid": 500 + number, "cuda_dev": 0,
                "status": {"init_state": 0, "async_error": 0, "abort_flag": False} | status,
                "collective_counts": {"Reduce": 0, "AllReduce": count}}
    gone = [{"rank": 1, "host": "10.0.0.2", "pid": 501, "status": {"unresponsive": True, "considered_dead": is_dead}}
            for is_dead in missing]
    ranks = [rank(0), *([] if gone else [rank(1, **dict(odd))]), rank(2)]
    parts = [{"hash": name, "ranks": ranks, "missing_ranks": gone} for name in ("0xa", "0xb")]
    text = json.dumps({"communicators_count": 2, "communicators": parts, "ras": {"timeouts_count": 0}}, indent=2)
    return "".join(f"{prefix}{line}\n" for line in text.splitlines())


@pytest.mark.parametrize("text, message", [
    (ras_json(), None),
    (ras_json({"count": 69}) + ras_json(), None),
    (ras_json({"count": 69}), "the other ranks wait for rank 1"),
    (ras_json({"count": 69}, prefix="0: ") * 2, "the job stands still, and waits for rank 1"),
    (ras_json({"async_error": 6}), "NCCL has an error on rank 1"),
    (ras_json({"init_state": 7}), "RAS shows rank 1 in another state"),
    (ras_json(missing=[False]), "rank 1 did not answer"),
    (ras_json(missing=[True]), "rank 1 died"),
    (json.dumps({"event": "PEER_DEAD", "peer": {"host": "10.0.0.2", "pid": 501}, "details": ""}, indent=2),
     "a process died")])
def test_the_json_of_ras_is_read_as_its_text_is(text, message):
    report = read(job(3) + PROGRESS + text)
    assert report["shows_enough"] and len(report["findings"]) == bool(message)
    assert all(message in one["message"] and one["nodes"] == ["gpu02"] for one in report["findings"])


@pytest.mark.parametrize("text", [ras(), counts(70, 69) + ras(), "All 16 ranks have finished\n",
                                  "PEER_NEW: Process 509 on node 10.0.0.2 managing GPU 1\n"])
def test_a_sound_report_of_ras_is_quiet(text):
    assert read(job() + PROGRESS + text)["summary"].startswith("No fault")


def test_a_report_in_its_own_file_is_not_outlived_by_the_jobs_progress(tmp_path):
    (tmp_path / "job.log").write_text(job() + PROGRESS * 40)
    (tmp_path / "ras.txt").write_text(counts(70, 69))
    assert alarms(weft_json("log", tmp_path, status=None)) == ["rank-lagging"]


def test_the_cluster_tells_whose_address_it_is():
    node = demo("roce")["nodes"][1]
    address = node["netdevs"][1]["addrs"][0].split("/")[0]
    finding = read(counts(70, 69, address), "--cluster", "demo:roce")["findings"][0]
    assert finding["nodes"] == [node["name"]] and address in words(finding)


GONE = "  Process 509 on node 10.0.0.2 managing GPU 1\n"
INCOMPLETE = "#0-0 (00c0ffee00c0ffee) INCOMPLETE\n  Missing communicator data from 1 rank\n" + member(9)
DIFFERENT = "#0-0 (00c0ffee00c0ffee) MISMATCH\n  Communicator ranks have different "


@pytest.mark.parametrize("text, message, nodes", [
    (ras("INCOMPLETE", "DEAD\n  1 job process is considered dead (unreachable via the RAS network)\n" + GONE
         + INCOMPLETE), "rank 9 died", ["gpu02"]),
    (ras("INCOMPLETE", "INCOMPLETE\n  Missing communicator data from 1 job process\n" + GONE + INCOMPLETE,
         "TIMEOUT\n  Encountered 2 communication timeouts while gathering communicator data\n"),
     "rank 9 did not answer", ["gpu02"]),
    (ras("INCOMPLETE", "DEAD\n  1 job process is considered dead (unreachable via the RAS network)\n" + GONE
         + INCOMPLETE.replace(member(9), "  The missing rank: 9\n")), "rank 9 died", ["gpu02"]),
    (ras("ERROR", "#0-0 (00c0ffee00c0ffee) ERROR\n  Asynchronous error on 1 rank\n"
         + member(9, " reported unhandled system error")), "error on rank 9", ["gpu02"]),
    (ras("MISMATCH", "", DIFFERENT + "status\n  15 ranks have status RUNNING\n" + member(9, " has status INIT")),
     "rank 9 in another state", ["gpu02"]),
    (ras("MISMATCH", "", DIFFERENT + "Reduce operation counts\n  14 ranks have launched up to operation 3\n"
         "  2 ranks have not launched any operations\n" + member(2, node="10.0.0.1") + member(9)),
     "wait for ranks 2 and 9", ["gpu01", "gpu02"]),
    (ras("MISMATCH", "", DIFFERENT + "Reduce operation counts\n  8 ranks have launched up to operation 3\n"
         "  8 ranks have launched up to operation 4\n"), "wait for some ranks", []),
    ("PEER_DEAD:" + GONE[1:], "a process died", ["gpu02"]),
    (ras("ERROR,MISMATCH"), "something is wrong", []),
    (ras("MISMATCH"), "something is wrong", [])])
def test_each_part_of_a_report_of_ras_is_read(text, message, nodes):
    report = read(job() + PROGRESS + text)
    [finding] = report["findings"]
    assert message in finding["message"] and finding["nodes"] == nodes and report["shows_enough"]


@pytest.mark.parametrize("text, rule, said", [
    ("Not all ranks joining collective, sequence number: 8\ngroup info: 0:default_pg\ncollective: nccl:all_gather\n"
     "missing ranks: {2}\n", "rank-lagging", "missing from collective 8 (all_gather)"),
    ("Not all ranks joining collective for group 0:pg collective nccl:all_reduce Missing ranks are {2}\n",
     "rank-lagging", "wait for rank 2"),
    ("error msg: Culprit rank 2; Error type: SIZE_OR_SYNTAX_MISMATCH, Expected input sizes differ\n",
     "ranks-disagree", "SIZE_OR_SYNTAX_MISMATCH"),
    ("error msg: Culprit rank 2; Error type: COLLECTIVE_STATE_MISMATCH, Expected state: 'completed'\n",
     "rank-lagging", "another state"),
    ("expected ranks: {%s}\nerror msg: " % ", ".join(map(str, range(2, 99))) + ", ".join(
        f"Culprit rank {rank}; Error type: COLLECTIVE_DTYPE_MISMATCH, dtypes differ" for rank in range(3, 99)) + "\n",
     "ranks-disagree", "rank 2 called"),
    ("We cannot decide on this collective entry because we missed FR dumps from ranks ({2}) so\n",
     "rank-lagging", "no dump from rank 2"),
    ("Not all ranks joining collective, sequence number: 8\ncollective: xccl:reduce\nmissing ranks: {2}\n",
     "rank-lagging", "collective 8 (reduce)"),
    ("[rank0]:\t [2] finished collective #7, but didn't join collective #8 (count from 1)\n",
     "rank-lagging", "missing from collective 8"),
    ("\t - [2] joined but didn't finish collective #7 (count from 1)\n", "rank-lagging", "never finished"),
    ("\t - To our best knowledge, ranks [2] are the lagging ranks that caused this timeout.\n",
     "rank-lagging", "every collective")])
def test_pytorch_names_the_rank_and_the_log_its_host(text, rule, said):
    [finding] = read(job(3) + PROGRESS + WATCHDOG + text)["findings"]
    assert (finding["rule"], finding["nodes"], finding["consequences"]) == (rule, ["gpu03"], ["job-failed"])
    assert said in words(finding)
    alone = read(start(1, 3) + text)["findings"][0]
    assert alone["nodes"] == [] and "whose host the log does not show" in words(alone)


@pytest.mark.parametrize("snapshot, nodes", [("", []), ("\t #7 started ranks:\n", []),
                                             ("\t #8 started ranks:\n", ["gpu01", "gpu02"])])
def test_ranks_that_are_all_in_one_collective_do_not_lag(snapshot, nodes):
    text = "\t - [0, 1] joined but didn't finish collective #7 (count from 1)\n" + snapshot
    finding = read(job(3) + PROGRESS + text * 2)["findings"][0]
    assert finding["nodes"] == nodes and ("every rank began" in finding["message"]) == (not nodes)


def test_a_lagging_node_is_sent_to_repair_only_on_request(tmp_path):
    cluster = demo("roce")
    node = cluster["nodes"][1]
    (tmp_path / "hang.out").write_text(counts(70, 69, node["netdevs"][1]["addrs"][0].split("/")[0]) * 2)
    weft("import", "-", "-o", "@lab", input=json.dumps(cluster))
    for options, broken in (([], []), (["--to-repair"], [node["name"]])):
        weft("log", tmp_path / "hang.out", "--cluster", "@lab", *options, status=1)
        status = weft_json("show", "@lab", status=None)["status"]
        assert [one["node"] for one in status if one["state"] == "broken"] == broken
    assert "@NAME" in weft("log", tmp_path / "hang.out", "--cluster", "demo:roce", "--to-repair", status=2).stderr


def test_the_cause_on_the_lagging_rank_comes_first():
    report = read(job() + "srun: error: gpu02: task 1: Out Of Memory\n" + counts(70, 69))
    assert alarms(report) == ["out-of-memory"] and "rank-lagging" in report["findings"][0]["consequences"]


@pytest.mark.parametrize("line, rule, severity, said", [
    ("NVRM: Xid (PCI:0000:3b:00): 45, pid=7, name=python, Ch 00000003 caused by previous Xid 146",
     "nvlink-fault", "error", "Xid 146"),
    ("NVRM: Xid (PCI:0000:3b:00): 74, pid=7, NVLink: fatal error detected on link 2",
     "nvlink-fault", "error", "Xid 74"),
    ("NVRM: Xid (PCI:0000:3b:00): 145, RLW_SRC Nonfatal XC0 i0 Link 02", "nvlink-fault", "warning", "non-fatal"),
    ("nvidia-nvswitch2: SXid (PCI:0000:3b:00.0): 20034, Fatal, Link 4 LTSSM Fault Up",
     "nvlink-fault", "error", "SXid 20034"),
    ("nvidia-nvswitch2: SXid (PCI:0000:3b:00.0): 10003, TSENSE OVERT Threshold reached. Shutting Down",
     "nvlink-fault", "error", "SXid 10003"),
    ("nvidia-nvswitch2: SXid (PCI:0000:3b:00.0): 11012, Correctable, Link 4 ECC", "nvlink-fault", "note", "corrected"),
    ("nvidia-nvswitch2: SXid (PCI:0000:3b:00.0): 12028, Data {0x1}", "nvlink-fault", "warning", "SXid 12028"),
    ("NVRM: GPU 0000:3b:00.0: GPU has fallen off the bus.", "gpu-fault", "error", "PCIe bus"),
    ("NVRM: Xid (PCI:0000:3b:00): 109, pid=7, CTX SWITCH TIMEOUT", "cuda-error", "error", "hung"),
    ("NVRM: Xid (PCI:0000:3b:00): 167, pid=7", "gpu-fault", "error", "stopped answering"),
    ("NVRM: Xid (PCI:0000:3b:00): 48, pid=7, An uncorrectable double bit error", "gpu-fault", "error", "memory"),
    ("NVRM: Xid (PCI:0000:3b:00): 63, pid=7, Row Remapper: New row marked", "gpu-fault", "warning", "faulty cells"),
    ("NVRM: Xid (PCI:0000:3b:00): 119, pid=7, Timeout waiting for RPC from GSP", "gpu-fault", "error", "firmware"),
    ("NVRM: Xid (PCI:0000:3b:00): 31, pid=7, Ch 00000008, MMU Fault", "cuda-error", "error", "bad address"),
    ("NVRM: Xid (PCI:0000:3b:00): 45, pid=7, Ch 00000008", "job-failed", "error", "cleared away"),
    ("NVRM: Xid (PCI:0000:3b:00): 999, pid=7", "cuda-error", "error", "Xid 999")])
@pytest.mark.parametrize("prefix, nodes", [
    ("Jan  5 10:00:00 gpu07 kernel: ", ["gpu07"]), ("gpu07: [812.5] ", ["gpu07"]), ("kernel: ", [])])
def test_an_xid_is_decoded(line, rule, severity, said, prefix, nodes):
    finding = read(prefix + line + "\n")["findings"][0]
    assert (finding["rule"], finding["severity"], finding["nodes"]) == (rule, severity, nodes)
    assert said in words(finding) and "at 0000:3b:00" in words(finding)


@pytest.mark.parametrize("lines", [
    [f"SXid (PCI:0000:3b:00.0): 22013, {part}" for part in ("Data {0x1}", "Non-fatal, Link 4", "Severity 0 Engine")],
    ["NVRM: Xid (PCI:0000:3b:00): 79, GPU has fallen off the bus.", "NVRM: GPU 0000:3b:00.0: has fallen off the bus."]])
def test_the_lines_of_one_xid_are_one_finding(lines):
    report = read(job() + PROGRESS + "".join(f"[812.5] {line}\n" for line in lines))
    [finding] = report["findings"]
    assert report["shows_enough"] and len(finding["evidence"]) == 1 and not finding["consequences"]


def test_an_xid_explains_the_jobs_own_errors():
    text = (job() + warn(2, "Cuda failure 719 'unspecified launch failure'") + WATCHDOG
            + "Jan  5 10:00:00 gpu02 kernel: NVRM: Xid (PCI:0000:3b:00): 79, pid=7, GPU has fallen off the bus.\n")
    assert alarms(read(text)) == ["gpu-fault"]


@pytest.mark.parametrize("error, rule", [
    ("802 'system not yet initialized'", "nvlink-setup-failed"),
    ("220 'uncorrectable NVLink error detected during the execution'", "nvlink-fault"),
    ("214 'uncorrectable ECC error encountered'", "gpu-fault")])
def test_cudas_errors_of_hardware_are_told_apart(error, rule):
    assert alarms(read(job() + warn(2, "Cuda failure " + error))) == [rule]
    assert alarms(read(job() + "RuntimeError: CUDA error: " + error.split("'")[1] + "\n")) == [rule]
    assert alarms(read(job() + "gpu02: Test CUDA failure common.cu:9 " + error.split(" ", 1)[1] + "\n")) == [rule]


@pytest.mark.parametrize("events, rule, message", [
    ([DOWN], "hca-port-down", "during the run"),
    ([UP, DOWN], "hca-port-down", "during the run"),
    ([DOWN, UP], "link-flap", "came back"),
    ([DOWN, UP, DOWN], "hca-port-down", "stayed down"),
    ([DOWN, UP] * 4 + [DOWN], "hca-port-down", "stayed down"),
    ([DOWN, UP] * 4, "link-flap", "came back")])
def test_a_ports_last_event_decides(events, rule, message):
    report = read(job() + PROGRESS + "".join(warn(2, event) for event in events))
    [finding] = report["findings"]
    assert finding["rule"] == rule and message in finding["message"]
    assert "gpu02: the port `mlx5_1`" in finding["evidence"] and report["summary"].endswith("(gpu02, mlx5_1).")


def test_each_port_is_named_with_its_own_node():
    [finding] = read(job() + PROGRESS + warn(1, DOWN.replace("mlx5_1", "mlx5_0")) + warn(2, DOWN))["findings"]
    assert {"gpu01: the port `mlx5_0`", "gpu02: the port `mlx5_1`"} <= set(finding["evidence"])


@pytest.mark.parametrize("fused, said", [
    (["mlx5_0+mlx5_1"], "gpu02: the port `mlx5_1`"),
    (["mlx5_0+mlx5_1", "mlx5_2+mlx5_3"], "one of `mlx5_1` and `mlx5_3`"),
    ([], "port 1 of a fused device")])
def test_a_failover_names_the_port_as_far_as_the_log_does(fused, said):
    made = [f"NET/IB : Made virtual device [4] name={name} speed=400000 ndevs=2" for name in fused]
    failed = warn(2, "NET/IB: Device 1 marked as failed. Initiating recovery? No (send comm=0x7f)")
    [finding] = read(job(late=made) + failed + PROGRESS)["findings"]
    assert (finding["severity"], finding["nodes"]) == ("warning", ["gpu02"]) and said in words(finding)


@pytest.mark.parametrize("speeds, rules", [
    ([200000], ["hca-rate-mismatch"]), ([200000, 400000], ["link-flap"]), ([800000], []), (["N/A"], [])])
def test_a_port_that_slows_down_is_named(speeds, rules):
    changes = info(2, *(f"NET/IB : mlx5_1:1 speed change detected: 400000 -> {speed} Mbps" for speed in speeds))
    report = read(job() + changes + PROGRESS)
    assert alarms(report) == rules
    assert all("from 400 to 200 Gb/s" in words(one) and "`mlx5_1`" in words(one) for one in report["findings"])


def test_a_degraded_nvlink_fabric_names_its_node():
    line = ("[2026-01-05 10:00:00] gpu02:40:40 [0] init.cc:9 (fillInfo) NCCL ATTN MNNVL busId 0x1b000 NVLink fabric "
            "health reports DEGRADED_BANDWIDTH (healthMask 0x1)\n")
    [finding] = read(job() + line + PROGRESS)["findings"]
    assert (finding["rule"], finding["severity"], finding["nodes"]) == ("nvlink-fault", "warning", ["gpu02"])


@pytest.mark.parametrize("reason, rule", [
    ("memlock is 64 KiB, and at least 1048576 are needed", "memlock-low"),
    ("rail mlx5_2 is down", "hca-port-down"),
    ("rail mlx5_2:2 is missing", "rail-missing"),
    ("rail mlx5_2 has no usable device file", "rdma-resource-missing"),
    ("rail mlx5_2 has no routable RoCE v2 GID", "gid-empty"),
    ("the EFA plugin (libnccl-net.so) is not on the library path", "plugin-missing"),
    ("the script /opt/env.sh is missing", "preflight-stopped")])
def test_the_preflights_lines_are_the_cause(reason, rule):
    report = read("0: weft preflight: gpu01: ok, no plugin needed, rails mlx5_2, GID 3\n"
                  f"1: weft preflight: gpu02: {reason}\nsrun: error: gpu02: task 1: Exited with exit code 1\n")
    [finding] = report["findings"]
    assert (finding["rule"], finding["severity"], finding["nodes"]) == (rule, "error", ["gpu02"])
    assert "gpu02: " + reason in finding["evidence"]


def test_a_preflight_that_passes_is_quiet():
    source = 'stop() { echo "weft preflight: $node: $*" >&2; exit 1; }\n'
    passed = "weft preflight: gpu01: ok, plugin /lib/libnccl-net.so, rails mlx5_0, no GID needed\n"
    assert read(source + passed + job() + PROGRESS)["summary"].startswith("No fault")


def pair(number, first, second, fails):
    text = "".join(start(rank, comm=hex(0xa0 + number), pid=100 + number).replace(f"gpu{rank:02}:", f"node{host}:")
                   for rank, host in ((1, first), (2, second)))
    return text + (WATCHDOG if fails else PROGRESS)


@pytest.mark.parametrize("bad, sound, suspects", [
    (["ac", "bc"], ["ab"], ["nodec"]),
    (["ac", "bc", "ad", "bd", "cd"], ["ab"], ["nodec", "noded"]),
    (["ac", "bc", "dc"], ["ab", "ad", "ce"], ["nodec"]),
    (["ac"], ["ab"], []),
    (["ac", "ac", "ac"], ["ab"], []),
    (["ab", "ac", "ad"], [], []),
    (["ab", "ac", "ad"], ["ae"], []),
    (["ac", "bd"], ["ab", "cd"], [])])
def test_the_node_that_bad_runs_share_is_singled_out(tmp_path, bad, sound, suspects):
    for number, hosts in enumerate(bad + sound):
        (tmp_path / f"{number}.log").write_text(pair(number, *hosts, number < len(bad)))
    findings = weft_json("log", tmp_path, status=None)["findings"]
    assert [node for one in findings if one["rule"] == "node-in-bad-runs" for node in one["nodes"]] == suspects


@pytest.mark.parametrize("line, is_sound", [
    ("E0105 10:00:00.123456   812 coordinator.cc:77] Task 3 left the job", False),
    ("E20260105 10:00:00.123456 812 engine.cc:77] Segment 4 left the pool", False),
    ("2026-01-05 10:00:00.123456: E external/xla/service/runner.cc:77] Replica 3 left", False),
    ("[2026-01-05 10:00:00,123 E 812 813] core_worker.cc:77: Node 3 left", False),
    ("I0105 10:00:00.123456   812 coordinator.cc:77] Task E 3 joined the job", True),
    ("E0000 00:00:1767607200.123456 812 cuda_dnn.cc:77] Unable to register cuDNN factory: it is known", True),
    ("step 11 | loss nan", False),
    ("{'train_loss': NaN, 'epoch': 0.2}", False),
    ("step 11 | loss nan\nstep 12 | loss 2.80", True),
    ("step 11 | loss 2.80 | val_loss=nan", True),
    ("loss nanoseconds: many", True)])
def test_an_error_level_or_a_lost_loss_keeps_a_run_from_being_sound(line, is_sound):
    report = read(job() + PROGRESS + line + "\n")
    assert (report["summary"].startswith("No fault"), notes(report)) == (is_sound, [])
