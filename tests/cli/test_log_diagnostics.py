"""What NCCL prints from 2.31: the results of its own diagnostics, and notices at the level ATTN."""
import pytest
from exports import export_demo
from made_up_logs import PROGRESS, alarms, job, notes, read, start, warn

RUN = job(4, version="2.32.3")
OF_ALL = "across 4 ranks in comm 0xabc"


def results(*lines):
    return "".join(f"gpu01:40 NCCL DIAG {line}\n" for line in ("=== RAS Diagnostics ===", *lines))


def notice(node, message):
    return warn(node, message).replace("NCCL WARN", "NCCL ATTN")


def test_checks_that_pass_or_cannot_run_leave_a_run_sound():
    report = read(RUN + results(
        f"[OK]   ECC: no uncorrected volatile errors {OF_ALL}", f"[INFO] GPU inventory: unavailable via NVML {OF_ALL}",
        "[OK]   Xid/SXid: no events requiring immediate attention across 4 hosts",
        "[INFO] net bw: required external tool missing in comm 0xabc",
        "[INFO] net bw: setup failed on rank 2 in comm 0xabc",
        "[INFO] p2p: temporarily enabled context-wide CUDA peer access rank=3 cudaDev=3; avoid concurrent CUDA use",
        "RAS diagnostics completed in 38.4 ms across 4 ranks") + PROGRESS)
    assert report["findings"] == []
    assert [entry["reason"] for entry in report["unchecked"] if entry["rule"] == "nccl-diagnostic"] == [
        "NCCL could not finish its own check of `GPU inventory` and `net bw`"]


@pytest.mark.parametrize("line, rule, nodes", [
    (f"ECC: uncorrected volatile errors on rank(s) {{1,3}} (worst=2) {OF_ALL}", "gpu-fault", ["gpu02", "gpu04"]),
    (f"NVLink: inactive link(s) on rank(s) {{2}} {OF_ALL}", "nvlink-fault", ["gpu03"]),
    ("NVLink: inactive link(s) on rank(s) {1} across 2 ranks in comm 0xdef", "nvlink-fault", []),
    ("Xid 79 detected 1 time on host gpu03. Restart the affected application.", "gpu-fault", ["gpu03"]),
    (f"CUDA driver version: mismatch {OF_ALL}, rank(s) {{3}} differ from rank 0 (13000)", "nccl-diagnostic", ["gpu04"]),
    ("net bw: same-nic rank 2 (gpu03): 91.0 Gbit/s, >30% off median 380.2 Gbit/s in comm 0xabc", "nccl-diagnostic",
     ["gpu03"]),
    ("p2p: only 10/12 GPU-to-GPU peer accesses passed verification", "nccl-diagnostic", []),
    (f"NCCL environment: mismatch {OF_ALL} for NCCL_PROTO", "env-differs-across-ranks", []),
    ("a check of tomorrow: something is amiss", "nccl-diagnostic", [])])
def test_a_problem_is_laid_on_the_ranks_that_it_names_and_not_on_rank_0(line, rule, nodes):
    report = read(RUN + results("[INFO] " + line) + PROGRESS)
    assert [(finding["rule"], finding["nodes"]) for finding in report["findings"]] == [(rule, nodes)]
    assert alarms(report) == [rule]


def test_results_that_differ_only_in_a_rank_all_count():
    lines = [f"[INFO] NVLink: inactive link(s) on rank(s) {{{rank}}} {OF_ALL}" for rank in (1, 2, 3)]
    assert read(RUN + results(*lines))["findings"][0]["nodes"] == ["gpu02", "gpu03", "gpu04"]


def test_a_nodes_own_devices_may_differ():
    report = read(RUN + results(f"[INFO] NCCL environment: mismatch {OF_ALL} for NCCL_IB_HCA",
                                "[INFO] NCCL environment: NCCL_IB_HCA=mlx5_1 on rank(s) {2}",
                                "[INFO] NCCL environment: 1 NCCL_* env var(s) differ across ranks in comm 0xabc"))
    assert (alarms(report), notes(report)) == ([], ["nccl-diagnostic"])


@pytest.mark.parametrize("message, rules", [
    ("Invalid value auto for NCCL_IB_GID_INDEX, using default -1.", ["value-invalid"]),
    ("Mismatched NCCL git versions detected: rank 0 fingerprint 0x1, rank 1 fingerprint 0x2", ["version-mismatch"]),
    ("MNNVL busId 0x801000 NVLink fabric health reports DEGRADED_BANDWIDTH (healthMask 0x1)", ["nvlink-fault"]),
    ("Peer 10.0.0.9<4000> closed before socket hello, discarding", ["foreign-connection"]),
    ("words of a later release", ["unexplained-warning"]),
    ("External tuner plugin libnccl-tuner.so is unsupported", [])])
def test_a_notice_is_read_like_the_same_words_at_another_level(message, rules):
    report = read(RUN + notice(2, message) + PROGRESS)
    assert [(finding["rule"], finding["nodes"]) for finding in report["findings"]] == [
        (rule, ["gpu02"]) for rule in rules]


def test_notices_alone_show_the_fall_to_tcp_unless_that_was_forbidden():
    no_ib = "Failed to initialize NET plugin IB"
    harmless = "RMA/Socket : rma_socket requires GDRCopy; and GDR Copy is not available"
    assert alarms(read("".join(notice(node, no_ib) + warn(node, harmless) for node in (1, 2)))) == ["socket-fallback"]
    stopped = "".join(notice(node, no_ib) + warn(node, "Failed to initialize any NET plugin") for node in (1, 2))
    assert alarms(read(stopped)) == ["start-fails"]


def test_a_gid_that_cannot_be_read_explains_the_fall_to_tcp():
    text = "".join(warn(node, "Call to ibv_query_gid failed with error Invalid argument errno 22") +
                   start(node, network="Socket", ports=None, version="2.32.3") for node in (1, 2))
    assert "NCCL_IB_GID_INDEX" in str(read(text + PROGRESS)["findings"][0]["fix"])


def test_a_release_that_is_newer_than_any_known_is_called_so():
    assert "newer than any release that Weft knows" in " ".join(read(job(version="2.40.1"))["assumptions"])


@pytest.mark.parametrize("target, options, command, runs_them", [
    ("slurm", [], [], True), ("slurm", ["--nccl", "2.30"], [], False), ("slurm", [], ["train.py"], False),
    ("slurm", ["--answer", "debug=yes"], ["train.py"], True), ("slurm", ["--answer", "diagnostics=no"], [], False),
    ("env", [], [], False)])
def test_a_first_job_turns_the_diagnostics_on(target, options, command, runs_them):
    text = export_demo("roce", target, *options, command=command)
    assert ("export NCCL_RUN_DIAGNOSTICS=1" in text, "export NCCL_RUN_RAS_DIAGNOSTICS=1" in text) == (runs_them,) * 2
