"""A usual cause is not given where the job, the nodes or the log rule it out, and the log outranks the prediction."""
import json

import pytest
from exports import demo
from made_up_logs import PROGRESS, alarms, completion, info, job, notes, read, start, warn
from weft_paths import weft_json

NO_MEMORY = "Call to ibv_reg_mr_iova2 failed with error Cannot allocate memory"
NO_FILES = "Call to socket failed: Too many open files"
NO_SHM = "Error: failed to extend /dev/shm/nccl-a to 9637892 bytes, error: No space left on device (28)"
EFA = "NET/OFI Request 0x7f completed with error. RC: 113. Error: 15 ({}). Completed length: 0"
NO_NAME = ("[W311 08:20:04.1 socket.cpp:767] [c10d] The IPv6 network addresses of (head, 29500) cannot be retrieved "
           "(gai error: -2 - Name or service not known).\n")
SEGFAULT = "srun: error: gpu01: task 0: Segmentation fault (core dumped)\n"
RAILS = " ".join(f"[{number}]mlx5_{number}:1/RoCE" for number in range(4))


@pytest.fixture(name="given")
def given_fixture(tmp_path):
    """The arguments for a job's script, and for the demo `roce`, whose nodes `change` has changed."""
    def given(script=None, change=None):
        arguments = []
        if script:
            (tmp_path / "job.sh").write_text(f"#!/bin/bash\n{script}\n")
            arguments += ["--job", tmp_path / "job.sh"]
        if change:
            snapshot = demo("roce")
            for node in snapshot["nodes"]:
                change(node)
            (tmp_path / "cluster.json").write_text(json.dumps(snapshot))
            arguments += ["--cluster", tmp_path / "cluster.json"]
        return arguments
    return given


def first(report):
    finding = report["findings"][0]
    return finding["rule"], finding["fix"]["text"]


def as_it_is(_node):
    pass


def port_of(node, device):
    return next(hca for hca in node["hcas"] if hca["name"] == device)["ports"][0]


@pytest.mark.parametrize("script, message, rule, words", [
    ("srun ./app", NO_MEMORY, "memlock-low", "raise `ulimit -l`"),
    ("ulimit -l unlimited\nsrun ./app", NO_MEMORY, "memory-registration-failed", "dmesg"),
    ("ulimit -l unlimited\nmpirun -H a,b ./app", NO_MEMORY, "memlock-low", "raise `ulimit -l`"),
    ("docker run --cap-add IPC_LOCK image ./app", NO_MEMORY, "memory-registration-failed", "dmesg"),
    ("docker run --cap-add IPC_LOCK --user 7 image ./app", NO_MEMORY, "memlock-low", "raise `ulimit -l`"),
    ("ulimit -n 1024\nsrun ./app", NO_FILES, "system-error", "raise `ulimit -n`"),
    ("docker run --ulimit nofile=1048576 image ./app", NO_FILES, "system-error", "never closed"),
    ("docker run --shm-size 128m image ./app", NO_SHM, "shm-too-small", "--shm-size"),
    ("docker run --shm-size 16g image ./app", NO_SHM, "system-error", "df /dev/shm"),
    ("docker run --ipc host image ./app", NO_SHM, "system-error", "df /dev/shm")])
def test_a_limit_that_the_job_lifts_is_not_blamed(given, script, message, rule, words):
    found, fix = first(read(job() + warn(1, message), *given(script)))
    assert (found, words in fix) == (rule, True)


def test_a_limit_that_could_not_be_lifted_is_blamed(given):
    refusal = "job.sh: line 2: ulimit: max locked memory: cannot modify limit: Operation not permitted\n"
    report = read(refusal + job() + warn(1, NO_MEMORY), *given("ulimit -l unlimited\nsrun ./app"))
    assert first(report)[0] == "memlock-low"


def test_a_logins_limit_does_not_speak_for_the_job(given):
    assert first(read(job() + warn(1, NO_MEMORY), *given(change=as_it_is)))[0] == "memlock-low"


@pytest.mark.parametrize("message, usual, change", [
    ("Call to ibv_reg_mr failed with error Bad address", "peer-memory module",
     lambda node: node.update(modules=["nvidia_peermem"])),
    (completion(2, 1), "MTU", as_it_is),
    ("Failed to bind NVLink SHARP (NVLS) Multicast memory", "check Fabric Manager",
     lambda node: node.update(services={"nvidia-fabricmanager": True}))])
def test_what_the_nodes_rule_out_is_not_advised(given, message, usual, change):
    text = job(ports=RAILS) + warn(1, message)
    assert usual in first(read(text))[1]
    finding = read(text, *given(change=change))["findings"][0]
    assert usual not in finding["fix"]["text"]
    assert any("ruled out" in line for line in finding["evidence"])


@pytest.mark.parametrize("text, usual", [
    (job(ports="[0]mlx5_0:1/IB") + warn(1, completion(2)), "GID"),
    (job() + warn(1, completion(2) + " localGid ::ffff:10.1.0.1 remoteGids::ffff:10.1.0.2"), "GID"),
    (job() + PROGRESS + warn(1, completion(2)), "GID"),
    (job(direct="") + warn(1, completion(2, 4)), "ACS"),
    (job(early=["NCCL_IB_TC set by environment to 106."])
     + warn(1, "Call to ibv_modify_qp failed with error Invalid argument"), "NCCL_IB_GID_INDEX"),
    (job() + PROGRESS + warn(1, EFA.format("Unreachable remote - never received a response")), "allow all traffic")])
def test_what_the_log_rules_out_is_not_advised(text, usual):
    assert usual not in first(read(text))[1]


@pytest.mark.parametrize("reason, rule, words", [
    ("Unreachable remote (never received a response)", "completion-error", "security group"),
    ("Unresponsive receiver (reachable by EFA device but handshake failed)", "completion-error", "outbound rule"),
    ("Unresponsive remote (was previously responsive)", "completion-error", "its process ended"),
    ("Bad queue pair (QP) number (QP does not exist or is in error state)", "peer-lost", "log of the peer"),
    ("unknown error", "completion-error", "FI_LOG_LEVEL")])
def test_libfabrics_reason_decides_the_next_step(reason, rule, words):
    found, fix = first(read(job(network="Libfabric", ports=None) + warn(1, EFA.format(reason))))
    assert (found, words in fix) == (rule, True)


def test_a_name_that_never_resolves_explains_the_timeout():
    timeout = "[E311 08:30:04.2 socket.cpp:1019] [c10d] The client socket has timed out after 600000ms\n"
    report = read(NO_NAME + timeout)
    assert (alarms(report), report["findings"][0]["consequences"]) == (["name-not-resolved"], ["bootstrap-unreachable"])


def test_a_name_that_resolved_later_is_a_note():
    report = read(NO_NAME + job())
    assert (alarms(report), notes(report)) == ([], ["name-not-resolved"])


@pytest.mark.parametrize("limit, version, clique, severity", [
    ("unlimited", "2.27.5", 48, "error"), ("1024", "2.27.5", 48, "error"), ("unlimited", "2.27.5", 0, "warning"),
    (None, "2.27.5", 48, "warning"), (None, "2.27.5", 0, None), ("8192", "2.27.5", 48, None),
    ("unlimited", "2.28.3", 48, None)])
def test_a_crash_in_start_up_is_put_down_to_the_stack_only_where_that_fits(given, limit, version, clique, severity):
    domain = info(1, f"MNNVL 1 cliqueId 7ffe cliqueSize {clique} cliqueRank 0") if clique else ""
    report = read(job(version=version, finishes=False) + domain + SEGFAULT,
                  *given(f"ulimit -s {limit}\nsrun ./app" if limit else None))
    found = [one for one in report["findings"] if one["rule"] == "stack-too-small"]
    assert [one["severity"] for one in found] == [severity] * bool(severity)


@pytest.mark.parametrize("gpu, version, ending, severity", [
    ("B200", "2.22.3", SEGFAULT, "error"), ("GeForce RTX 5090", "2.21.5", "", "warning"),
    ("B200", "2.22.3", PROGRESS, "note"), ("B200", "2.25.1", SEGFAULT, None),
    ("H100 80GB HBM3", "2.18.1", SEGFAULT, None)])
def test_a_release_is_compared_with_its_gpus(gpu, version, ending, severity):
    listed = f"#  Rank  0 Group  0 Pid     40 on      gpu01 device  0 [0x18] NVIDIA {gpu}\n"
    found = [one for one in read(listed + start(1, 1, version=version) + ending)["findings"]
             if one["rule"] == "nccl-older-than-gpus"]
    assert [one["severity"] for one in found] == [severity] * bool(severity)


@pytest.mark.parametrize("version, is_old", [("2.24.3", True), ("2.25.1", False)])
def test_check_compares_the_release_with_the_nodes_gpus(given, version, is_old):
    report = weft_json("check", given("srun ./app")[1], "--cluster", "demo:dgx-b200", "--nccl", version, status=None)
    assert ("nccl-older-than-gpus" in alarms(report)) == is_old


def blamed(report):
    return {one["rule"] for one in report["findings"] if one["severity"] != "note"} - {"prediction-differs"}


def test_a_port_that_no_rank_took_is_not_a_cause(given):
    arguments = given(change=as_it_is)
    assert "mtu-mismatch" in blamed(read(job(ports=RAILS + " [4]mlx5_4:1/RoCE") + warn(1, completion(2)), *arguments))
    assert "mtu-mismatch" not in blamed(read(job(ports=RAILS) + warn(1, completion(2)), *arguments))


@pytest.mark.parametrize("status, cause", [(12, "traffic-class-without-pfc"), (4, "completion-error")])
def test_lost_packets_explain_only_a_peer_that_did_not_answer(given, status, cause):
    assert blamed(read(job(ports=RAILS) + warn(1, completion(2, status)), *given(change=as_it_is))) == {cause}


def test_a_release_that_agrees_on_the_mtu_does_not_fail_by_it(given):
    text = job(ports=RAILS + " [4]mlx5_4:1/RoCE", version="2.28.3") + warn(1, completion(2))
    assert "mtu-mismatch" not in blamed(read(text, *given(change=as_it_is)))


@pytest.mark.parametrize("failed, is_cause", [("mlx5_0", False), ("mlx5_1", True)])
def test_a_port_that_was_down_when_probed_is_a_cause_only_if_its_transfers_failed(given, failed, is_cause):
    def take_down(node):
        if node["name"] == "gpu01":
            port_of(node, "mlx5_1")["state"] = "DOWN"
    text = job(ports=RAILS, early=["NCCL_IB_HCA set to =mlx5_0,mlx5_1,mlx5_2,mlx5_3"])
    text += warn(1, completion(2, port=failed))
    assert ("hca-port-down" in blamed(read(text, *given(change=take_down)))) == is_cause


def test_gids_that_the_error_shows_to_be_routable_are_not_a_cause(given):
    arguments = given("export NCCL_IB_GID_INDEX=1 NCCL_IB_HCA==mlx5_0,mlx5_1,mlx5_2,mlx5_3\nsrun ./app", as_it_is)
    text = job(ports=RAILS) + warn(1, completion(2))
    assert "gid-not-routable" in blamed(read(text, *arguments))
    text = job(ports=RAILS) + warn(1, completion(2) + " localGid ::ffff:10.1.0.1 remoteGids::ffff:10.1.0.2")
    assert "gid-not-routable" not in blamed(read(text, *arguments))


def test_an_interface_that_the_ranks_did_not_bootstrap_on_is_not_a_cause(given):
    text = job(finishes=False) + warn(1, "socketStartConnect: Connect to 10.0.0.2<5> failed : No route to host")
    report = read(text, *given("export NCCL_SOCKET_IFNAME=lo\nsrun ./app", as_it_is))
    assert "ifname-virtual" not in blamed(report) | set(notes(report))


def test_a_loss_of_rdma_is_not_foretold_of_a_run_that_had_it(given):
    report = read(job(ports=RAILS) + PROGRESS, *given("export NCCL_IB_DISABLE=1\nsrun ./app", as_it_is))
    assert "rdma-disabled" not in blamed(report) | set(notes(report))
