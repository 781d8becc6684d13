"""What `weft log` makes of each fault: its cause, its consequences and its onset."""
import json

import pytest
from made_up_logs import PORTS, PROGRESS, alarms, completion, info, job, notes, read, start, warn
from weft_paths import weft

PEER = "Got completion from peer 10.0.0.2<4000> with"
MODIFY = ("Call to ibv_modify_qp failed with {}, on dev mlx5_0:1, curr state INIT, next state RTR, "
          "local GID index 3, local GID {}, remote GID {}")
UCX = "[1767607200.413207] [gpu01:40:0]     ucp_context.c:1190 UCX  "
TIMEOUT = "[rank0]: [Rank 0] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=1) ran for 600000 ms\n"


@pytest.mark.parametrize("message, rule, words", [
    (f"NET/IB : {PEER} error 12, opcode 0, len 0, vendor err 129 (Recv)", "completion-error", "RETRY_EXC_ERR"),
    (f"NET/IB : {PEER} status=4 opcode=0 len=0 vendor err 81 (Send)", "completion-error", "GPU memory"),
    (f"NET/IB: {PEER} status=IBV_WC_REM_ACCESS_ERR(10) opcode=IBV_WC_SEND(0) reqSize=0 vendor_err=136 req_type=Send "
     "hca mlx5_1", "completion-error", "status 10"),
    (f"NET/IB: {PEER} status=IBV_WC_WR_FLUSH_ERR(5) opcode=IBV_WC_SEND(0) vendor_err=249  hca mlx5_1",
     "completion-error", "already failed"),
    (f"NET/IB : {PEER} status=12 opcode=0 len=0 vendor err 129 (Recv) localGid fe80::1 remoteGidsfe80::2",
     "gid-not-routable", "link-local"),
    ("Call to ibv_modify_qp failed with error Connection timed out errno 110", "qp-connect-failed", "did not resolve"),
    ("Call to ibv_modify_qp failed with error Invalid argument", "qp-connect-failed", "errno 22"),
    (MODIFY.format("101 Network is unreachable", "::ffff:10.1.0.1", "::ffff:10.2.0.1"), "qp-connect-failed", "route"),
    (MODIFY.format("61 No data available", "::", "::ffff:10.2.0.1"), "gid-empty", "no entry"),
    (MODIFY.format("110 Connection timed out", "fe80::1", "fe80::2"), "gid-not-routable", "link-local"),
    (MODIFY.format("22 Invalid argument", "fd00::1", "::ffff:10.2.0.1"), "gid-differs-across-nodes", "kinds"),
    ("Call to ibv_create_cq failed with error Cannot allocate memory", "memlock-low", "lock"),
    ("Call to ibv_reg_mr_iova2 failed with error Bad address", "memory-registration-failed", "registered"),
    ("NET/Socket : no interface found", "ifname-no-match", "no interface"),
    ("NET/IB : No IP interface found.", "ifname-no-match", "no interface"),
    ("NET/Socket : No usable listening interface found", "bootstrap-unreachable", "NCCL_COMM_ID"),
    ("Error: network AWS Libfabric not found.", "plugin-missing", "AWS Libfabric"),
    ("Failed to initialize any NET plugin", "start-fails", "no network"),
    ("socketPollConnect: Connect to 10.0.0.2<5> returned 113(No route to host) errno 115(Operation now in progress)",
     "bootstrap-unreachable", "no route"),
    ("socketStartConnect: exceeded timeouts (3)", "bootstrap-unreachable", "timed out"),
    ("ncclOsSocketPollConnect: connect to 10.0.0.2<5> returned Connection refused, exceeded error retry count after "
     "35 attempts", "bootstrap-unreachable", "refused"),
    ("socketProgress: Connection closed by remote peer gpu02.example<5>", "peer-lost", "closed"),
    ("socketProgressOpt: Call to recv from 10.0.0.2<5> failed : Connection reset by peer", "peer-lost", "closed"),
    ("socketFinalizeAccept: wrong magic 1 != 2", "foreign-connection", "handshake"),
    ("NET/IB : Can't merge net devices with different link_layer.", "hca-mixed-link-layer", "both"),
    ("NET/IB : Attempted to connect incompatible devices: [0]a:1/IB and [1]b:1/RoCE.", "hca-mixed-link-layer", "both"),
    ("TOPO/NET : Tried merging multiple devices together and failed", "start-fails", "fuse"),
    ("Error: failed to extend /dev/shm/nccl-a to 9637892 bytes", "shm-too-small", "/dev/shm"),
    ("Error while attaching to shared memory segment /dev/shm/nccl-a (size 1)", "shm-vanished", "vanished"),
    ("Duplicate GPU detected : rank 0 and rank 1 both on CUDA device 1b000", "gpu-shared", "same GPU"),
    ("Multiple Ranks are using the same GPU/Partition.", "gpu-shared", "same GPU"),
    ("Mismatched NCCL version detected : rank 0 version 22707 rank 1 version 22809", "version-mismatch", "versions"),
    ('Unrecognized element token "Direct" when parsing "Direct"', "value-invalid", "setting"),
    ("No algorithm/protocol available for function Broadcast", "algorithm-too-narrow", "no algorithm"),
    ("Message truncated : received 1024 bytes instead of 256", "ranks-disagree", "size"),
    ("Failed to bind NVLink SHARP (NVLS) Multicast memory of size 2", "nvlink-setup-failed", "multicast"),
    ("MNNVL (cliqueSize 8) is available but not working on this system.", "nvlink-setup-failed", "between nodes"),
    ("Cuda failure 2 'out of memory'", "cuda-error", "GPU"),
    ("NET/IB : mlx5_0:1 Got async error event: port error", "hca-port-down", "went down"),
    ("NET/IB : mlx5_0:1 async fatal event: local catastrophic error", "adapter-failed", "catastrophic"),
    ("communicator encountered a fatal error (detected in ncclIbTest)", "job-failed", "gave up"),
    ("Something new went wrong", "unexplained-warning", "Something new")])
def test_each_warning_is_decoded(message, rule, words):
    text = job() + warn(1, message)
    report = read(text)
    assert alarms(report) == [rule]
    first = report["findings"][0]
    assert words in first["message"]
    assert (first["line"], first["nodes"]) == (text.count("\n"), ["gpu01"])
    weft("explain", rule)


@pytest.mark.parametrize("line, rules", [
    (UCX + "WARN  network device 'mlx5_0' is not available, please use one or more of: 'mlx5_0:1'(ib)",
     ["ucx-device-no-match"]),
    (UCX + "WARN  transport 'roce' is not available, please use one or more of: cma, mm", ["ucx-tls-invalid"]),
    (UCX + "ERROR no usable transports/devices (asked rc on network:eth0 )", ["ucx-tls-invalid"]),
    (UCX + "ERROR The TLs list is empty. Please specify the transports", ["ucx-tls-invalid"]),
    (UCX + "ERROR Invalid value for IB_SL: 'x'. Expected: unsigned", ["value-invalid"]),
    (UCX + "ERROR no active messages transport to <no debug data>: self/memory", ["ucx-unreachable"]),
    (UCX + "WARN  unused environment variable: UCX_NET_DEVICE (maybe: UCX_NET_DEVICES?)", ["unknown-variable"]),
    (UCX + "WARN  unused env variable: UCX_HOME (set UCX_WARN_UNUSED_ENV_VARS=n to suppress this warning)", []),
    (UCX + "DEBUG no rma transport to self: network device down", []),
    (UCX + "ERROR send completion with error: remote operation error [qpn 0x1 wrid 0x2 vendor_err 0x89]",
     ["rdma-core-too-old"]),
    ("[gpu01:40:0:40] ib_mlx5_log.c:171  Transport retry count exceeded on mlx5_0:1/RoCE (synd 0x15 vend 0x81 "
     "hw_synd 0/0)", ["completion-error"]),
    ("RuntimeError: [enforce fail at gloo/transport/tcp/device.cc:83] ifa != nullptr. Unable to find address for: ib",
     ["gloo-no-match"]),
    ("[0] NCCL INFO transport selected: socket <- FALLBACK", ["log-not-from-nccl"]),
    ("[0] NCCL INFO Channel 00: 0 [mlx5_0]    <- NIC mlx5_0 assigned to channel 0", ["log-not-from-nccl"]),
    ("[0] NCCL INFO Using 8 channels, Ring", ["log-not-from-nccl"]),
    ("[rank3]: ProcessGroupNCCL's watchdog got stuck for 600 seconds without making progress", ["job-failed"]),
    ("E0304 10:11:12.123 140 api.py:833] failed (exitcode: -9) local_rank: 0 (pid: 40) of binary", ["job-failed"]),
    ("XlaRuntimeError: INTERNAL: NCCL operation ncclGroupEnd() failed: unhandled system error", ["job-failed"]),
    ("watchdog thread terminated with exception: CUDA error: uncorrectable NVLink error", ["nvlink-fault"]),
    ("srun: error: gpu02: task 1: Out Of Memory\n" + warn(1, completion(2)), ["out-of-memory"]),
    ("hint: grep for NCCL WARN in the log", [])])
def test_lines_of_other_programs_are_read(line, rules):
    assert alarms(read(job() + line + "\n")) == rules


def test_a_tutorials_lines_are_answered_with_the_real_ones():
    first = read("[0] NCCL INFO transport selected: NET\n")["findings"][0]
    assert "Using network Socket" in first["fix"]["text"] and "via NET/IB/0" in first["fix"]["text"]


def on_tcp(*early, ports=""):
    return job(network="Socket", ports=ports, early=early)


def speeds(*rates):
    return [f"NET/IB : Made virtual device [{i}] name=mlx5_{i} speed={rate}000 ndevs=1" for i, rate in enumerate(rates)]


def queue_pair(mtu=5, gid="0/901640AFFFF0000"):
    return [f"NET/IB: NCCL Dev 0 IbDev 0 Port 1 qpn 200 mtu {mtu} GID 3 ({gid}) fifoRkey=0x1 fifoLkey=0x1"]


FIXED_GID = ["NCCL_IB_GID_INDEX set by environment to 3."]
SILENT = {
    "socket-fallback": on_tcp(),
    "socket-fallback in libfabric": job(network="Libfabric", ports=None, early=["NET/OFI Selected Provider is tcp"]),
    "rdma-disabled": on_tcp("NCCL_IB_DISABLE set by environment to 1.", ports=None),
    "verbs-library-missing": on_tcp("Count not open libibverbs.so", "Count not open libibverbs.so.1", ports=None),
    "verbs-library-missing provider": "libibverbs: Warning: Driver bnxt_re does not support the kernel ABI of 6\n"
                                      + on_tcp(),
    "hca-no-match": on_tcp("NCCL_IB_HCA set to eno1"),
    "plugin-missing": on_tcp("NET/Socket : Using [0]hsn0:10.1.0.1<0>"),
    "plugin-mismatch": start(1, network="IBext_v8") + start(2),
    "version-mismatch": start(1) + start(2, version="2.28.9"),
    "gdr-off": job(direct=""),
    "gdr-off by level": job(direct="", early=["NCCL_NET_GDR_LEVEL set by environment to LOC"]),
    "gdr-off on one sender": (start(1) + start(2, direct="")).replace("[receive]", "[send]"),
    "init-stuck": job(finishes=False),
    "ifname-virtual": job(bootstrap="docker0:172.17.0.1"),
    "ifname-virtual in Docker": job(bootstrap="eth0:172.17.0.2", finishes=False) + TIMEOUT,
    "ifname-on-fabric": job(bootstrap="ib0:fe80::1%ib0", finishes=False) + TIMEOUT,
    "bootstrap-unreachable": job() + info(2, "socketPollConnect: connect returned No route to host, retrying (1/34)"),
    "hca-port-down": start(1) + start(2, ports=PORTS.split()[0]),
    "rail-missing": start(1) + start(2, ports="[0]mlx5_7:1/RoCE"),
    "hca-mixed-link-layer": job(ports="[0]mlx5_0:1/IB [1]mlx5_1:1/RoCE"),
    "hca-rate-mismatch": start(1, early=speeds(400, 400)) + start(2, early=speeds(400, 200)),
    "mtu-mismatch": start(1, late=queue_pair()) + start(2, late=queue_pair(mtu=3)),
    "gid-differs-across-nodes": start(1, early=FIXED_GID, late=queue_pair())
    + start(2, early=FIXED_GID, late=queue_pair(gid="80FE/1")),
    "env-differs-across-ranks": start(1, early=["NCCL_BUFFSIZE set by environment to 8388608."])
    + start(2, early=["NCCL_BUFFSIZE set by environment to 4194304."]),
    "variable-not-exported": start(1, early=["NCCL_SOCKET_IFNAME set by environment to eno1"]) + start(2),
    "value-out-of-range": job(late=["NCCL_IB_RETRY_CNT set by environment to 13."]),
    "value-out-of-range and status 12": job(late=["NCCL_IB_RETRY_CNT set by environment to 8."])
    + warn(1, completion(2)),
    "sharp-unavailable": job(early=["NCCL_COLLNET_ENABLE set by environment to 1."]),
}


@pytest.mark.parametrize("name", SILENT)
def test_faults_that_print_no_warning_are_found(name):
    assert alarms(read(SILENT[name])) == name.split()[:1]


def test_a_stuck_start_names_the_ranks_that_never_came():
    first = read(start(1, 4, finishes=False) + start(2, 4, finishes=False) + TIMEOUT)["findings"][0]
    assert (first["rule"], first["severity"], first["consequences"]) == ("init-stuck", "error", ["job-failed"])
    assert "ranks 2-3" in first["evidence"][0]


@pytest.mark.parametrize("message", [
    "NET/IB : mlx5_0:1 Got async event : client reregistration",
    "NET/IB : mlx5_0:1 Got non-fatal async event: SM change(13)",
    "NET/IB : mlx5_0:1 GID table changed",
    "NET/IB : Unable to open device mlx5_5",
    "NET/IB : Attempted to merge incompatible devices: [0]a:1/IB and [1]b:1/RoCE.",
    "NET/IB : SHARP coll init error: Cannot create SHARP job(-11)",
    "NET/OFI aws-ofi-nccl initialization failed",
    "socketFinalizeAccept: wrong magic 1 != 2",
    "NUMA auto balancing enabled which can lead to variability in the RCCL performance!",
    "Something new and harmless"])
def test_a_warning_that_the_run_survives_is_explained_and_no_alarm(message):
    report = read(job() + warn(1, message) + PROGRESS)
    assert not alarms(report)
    assert [entry["line"] for entry in report["normal"] + report["findings"]] == [job().count("\n") + 2]


def test_a_line_is_normal_only_where_it_does_no_harm():
    early = ["Failed to open libibverbs.so[.1]"]
    alone = read(start(1, 1, network="Socket", ports=None, early=early))
    assert not alone["findings"] and [entry["line"] for entry in alone["normal"]] == [1]
    assert not read(on_tcp(*early, ports=None))["normal"]


def test_the_first_cause_leads_whatever_the_order_of_the_lines():
    report = read(job(3) + warn(1, completion(3, status=5)) + warn(2, completion(3)) + TIMEOUT
                  + warn(2, "socketProgress: Connection closed by remote peer 10.0.0.3<5>")
                  + warn(3, "Cuda failure 2 'out of memory'"))
    (first,) = report["findings"]
    assert (first["rule"], first["nodes"]) == ("cuda-error", ["gpu03"])
    assert first["consequences"] == ["completion-error", "job-failed", "peer-lost"]


def test_a_programs_own_exception_explains_the_closed_connections():
    (first,) = read(job() + warn(1, "socketProgress: Connection closed by remote peer 10.0.0.2<5>") + TIMEOUT
                    + "[rank1]: Traceback (most recent call last):\n[rank1]: KeyError: 'labels'\n")["findings"]
    assert (first["rule"], first["nodes"]) == ("application-error", ["gpu02"])
    assert first["evidence"] == ["KeyError: 'labels'"]


def test_the_wall_clock_is_no_error_in_a_job_that_was_working():
    limit = "slurmstepd: error: *** JOB 881 ON gpu01 CANCELLED AT 2026-01-05T12:00:00 DUE TO TIME LIMIT ***\n"
    assert [read(job() + text + limit)["findings"][0]["severity"] for text in (PROGRESS, "")] == ["warning", "error"]


def test_times_decide_between_two_causes():
    text = (job() + warn(1, "Cuda failure 700 'illegal access'", "10:05:00")
            + warn(2, "Duplicate GPU detected : rank 0 and rank 1 both on CUDA device 1b000", "10:00:00"))
    assert alarms(read(text)) == ["gpu-shared", "cuda-error"]


def test_a_flap_explains_the_errors_after_it():
    events = [warn(2, f"NET/IB : mlx5_0:1 Got async event : port {state}") for state in ("error", "active")]
    (first,) = read(job() + PROGRESS + "".join(events) + warn(1, completion(2)))["findings"]
    assert (first["rule"], first["devices"], first["consequences"]) == ("link-flap", ["mlx5_0"], ["completion-error"])


def ring_of_errors(times):
    return "".join(warn(node, completion(node % 4 + 1, port=f"mlx5_{node % 2}"), at)
                   for node, at in enumerate(times, 1))


def started_at(text, time):
    return "".join(f"2026-01-05T{time}Z {line}\n" for line in text.splitlines())


AT_ONCE = ring_of_errors(["12:00:01", "12:00:03", "12:00:02", "12:00:09"])


@pytest.mark.parametrize("text, onset, common", [
    (job(4) + PROGRESS + AT_ONCE, "sudden", None),
    (started_at(job(4), "09:00:00") + AT_ONCE, "sudden", None),
    (started_at(job(4), "11:59:20") + AT_ONCE, "from-start", None),
    (job(4) + ring_of_errors([""] * 4), None, None),
    (job(4) + PROGRESS + ring_of_errors(["12:00:01", "13:00:03", "14:00:02", "15:00:09"]), None, None),
    (job(4) + PROGRESS + "".join(warn(node, completion(3), "12:00:00") for node in (1, 2, 4)), "one-node",
     {"host": "gpu03", "peer": "gpu03", "port": "mlx5_0"}),
    (job(4) + warn(2, completion(1), "12:00:00") + warn(2, completion(3, port="mlx5_1"), "13:00:00"), "steady",
     {"host": "gpu02"}),
    ("".join(job(4, comm=f"0x{pid}", pid=pid) + warn(2, completion(1), pid=pid) for pid in (40, 50)), "steady", None),
], ids=range(8))
def test_the_onset_tells_the_fabric_from_one_node(text, onset, common):
    (first,) = read(text)["findings"]
    assert (first.get("onset"), first.get("common")) == (onset, common)


IFNAME = "NCCL_SOCKET_IFNAME set by environment to eno1"


def on_demo(**options):
    return job(**options).replace("eno1:", "eno1np0:")


def job_file(folder, hcas):
    (folder / "job.sh").write_text(f"#!/bin/bash\nexport NCCL_IB_HCA={hcas} NCCL_SOCKET_IFNAME=eno1\nsrun train\n")
    return ["--cluster", "demo:roce", "--job", folder / "job.sh"]


def test_with_the_cluster_and_the_job_the_setting_is_corrected(tmp_path):
    text = on_demo(network="Socket", ports="", early=[IFNAME, "NCCL_IB_HCA set to mlx4"])
    report = read(text, *job_file(tmp_path, "mlx4"))
    first = report["findings"][0]
    assert (first["rule"], first["line"], first["consequences"]) == ("hca-no-match", 2, ["socket-fallback"])
    assert "=mlx5_0,mlx5_1,mlx5_2,mlx5_3" in first["fix"]["edits"][0]["replacement"]
    assert all(row["agrees"] for row in report["comparison"])


def test_a_setting_that_the_log_does_not_show_is_no_departure(tmp_path):
    assert not alarms(read(on_demo(), *job_file(tmp_path, "=mlx5_0,mlx5_1")))


def test_a_run_that_departs_from_its_job_is_reported(tmp_path):
    report = read(on_demo(early=[IFNAME, "NCCL_IB_HCA set to mlx5_0,mlx5_1"]), *job_file(tmp_path, "mlx5"))
    assert set(alarms(report)) == {"prediction-differs"}
    differences = {row["what"]: (row["predicted"], row["happened"])
                   for row in report["comparison"] if row.get("agrees") is False}
    assert differences == {"ports": ("mlx5_[0-4] RoCE", "mlx5_[0-1] RoCE"), "NCCL_IB_HCA": ("mlx5", "mlx5_0,mlx5_1")}


def test_tcp_is_no_fault_on_nodes_known_to_have_no_rdma():
    report = read(on_tcp(), "--cluster", "demo:tcp")
    assert not alarms(report) and "socket-fallback" in notes(report)


def results(gigabytes):
    ranks = "".join(f"#  Rank {i} Group 0 Pid 40 on gpu0{i + 1} device 0 [0x1b] NVIDIA H100\n" for i in range(2))
    rows = "".join(f"{size} {size // 4} float sum -1" + f" {size / gigabytes / 1e3:.1f} {gigabytes} {gigabytes} 0" * 2
                   + "\n" for size in (2**30, 2**31))
    return (f"# nThread 1 nGpus 1 minBytes {2**30} maxBytes {2**31} step: 2(factor)\n{ranks}"
            f"#  size count type redop root time algbw busbw #wrong time algbw busbw #wrong\n{rows}"
            "# Out of bounds values : 0 OK\n# Avg bus bandwidth    : 1\n")


def test_a_slow_result_follows_from_what_the_log_shows(tmp_path):
    first = read(on_tcp() + results(1.5), "--cluster", "demo:roce", "--svg", tmp_path / "plot.svg")
    assert (alarms(first), first["findings"][0]["consequences"]) == (["socket-fallback"], ["bandwidth-tcp-speed"])
    assert "<svg" in (tmp_path / "plot.svg").read_text()
    on_rdma = read(job(early=["NCCL_IB_HCA set to =mlx5_0,mlx5_1"]) + results(1.5), "--cluster", "demo:roce")
    assert "bandwidth-low" in json.dumps(on_rdma["findings"]) and "speed of TCP" not in json.dumps(on_rdma)


def test_sharp_that_starts_and_gets_no_tree_is_not_blamed_on_the_manager():
    asked = job(network="IBext", early=["NCCL_COLLNET_ENABLE set by environment to 1."],
                late=["SHARP rank 0/2 initialized on mlx5_0:1"])
    assert alarms(read(asked + warn(1, "SHARP int8,uint8,bfloat16 Datatypes not supported"))) == []
    report = read(asked + warn(1, "SHARP group create: Streaming Tree lock failed(-18)"))
    assert alarms(report) == ["sharp-unavailable"] and "gave no tree" in json.dumps(report["findings"][0])


def test_a_stray_line_among_a_tests_output_is_no_rank():
    listed = "".join(f"#  Rank {rank} Pid 7 on gpu01 device {rank} [0x00] A100\n" for rank in range(2))
    assert [one["host"] for one in read(listed + info(9, "Launch mode Parallel"))["processes"]] == ["gpu01"]
    assert len(read(listed + info(9, "Using network Socket"))["processes"]) == 2


@pytest.mark.parametrize("line, rule", [
    ("[gpu01:40] *** Process received signal ***", "job-failed"),
    ("prterun noticed that process rank 1 with PID 40 on node gpu01 exited on\nsignal 6 (Aborted).", "job-failed"),
    ("libfabric:40:1767607200::efa:cq:efa_rdm_txe_handle_error():737<warn> err: 5, message: Invalid address",
     "completion-error"),
    (UCX + "ERROR [cep 0x60] got error event RDMA_CM_EVENT_DEVICE_REMOVAL", "adapter-failed"),
    (UCX + "WARN  IB Async event on mlx5_1: port error on port 1", "hca-port-down"),
    (warn(1, "NET/OFI Unable to register memory (type = 2) for device 0. RC: -22"), "memory-registration-failed"),
    ("gpu01:40:78 [0] transport/nvls.cc:244 NCCL WARN Cuda failure 1 'invalid argument'", "nvlink-setup-failed"),
    ("gpu01:40:78 [0] misc/shmutils.cc:103 NCCL WARN Cuda failure 'invalid argument'"
     + warn(1, "Error while creating shared memory segment /dev/shm/nccl-a (size 1)"), "shm-too-small"),
    (info(1, "Channel 01/0 : 1[0] -> 0[0] [receive] via NET/IB/1"), "gdr-off"),
    ("NCCL operation x failed: Last NCCL warning(error) log entry (may be unrelated) 'No such node'.",
     "unexplained-warning"),
    ("Memory access fault by GPU node-4 (Agent handle: 0x55) on address 0x7f.", "cuda-error"),
    ("NVRM: Xid (PCI:0000:1b:00): 79, GPU has fallen off the bus.", "gpu-fault"),
    (warn(1, "hipIpcGetMemHandle failed : invalid argument"), "cuda-error"),
    ("mlx5: gpu01: got completion with error:", "completion-error"),
    ("F0105 10:00:00.1 40 buffer.cc:12] Check failed: size > 0", "application-error"),
    ("/job.sh: line 12:    40 Killed                  python train.py", "job-failed"),
    ("/job.sh: line 12:    40 Aborted                 (core dumped) python train.py", "job-failed"),
    ("[ERROR] [launch.py:322:sigkill_handler] ['python', 't.py'] exits with return code = -9", "job-failed"),
    ("W0105 spawn.py:169] Terminating process 40 via signal SIGTERM", "job-failed"),
    ("ray.exceptions.ActorDiedError: The actor died", "job-failed"),
    ("[1767607200.1] [gpu01:40 :0] ud_ep.c:255  Fatal: UD endpoint 0x1: unhandled timeout error", "ucx-connect-failed"),
    ("Killed 3 idle workers; caught signal 10, saving a checkpoint", None),
    ("# Out of bounds values : 2 FAILED\nsrun: error: gpu01: task 0: Exited with exit code 1", "test-data-wrong"),
    (PROGRESS + warn(1, "[Service thread] Could not receive type from localRank 2, res=3, closed=0")
     + warn(1, "[Proxy Service 2] Failed to execute operation Close from rank 2, retcode 3"), None),
    (warn(1, "Something new") + ':::MLLOG {"namespace": "", "key": "eval_accuracy", "value": 0.34}', None),
    ('Traceback (most recent call last):\n  File "util.py", line 300, in _run_finalizers\nOSError: gone', None),
    ("Exception ignored in: <function f>\nTraceback (most recent call last):\nOSError: gone", None),
    ("gpu01:40:78 [0] ras/client_support.cc:159 NCCL WARN Call to bind failed: Address already in use", None),
    (UCX + "WARN  IB Async event on mlx5_0: client reregistration on port 1", None),
    ("gpu01:40:78 [0] 34.8 ncclIbTest(), transport/net_ib.cc:2410 NCCL TRACE " + PEER + " status=0 opcode=1", None),
])
def test_what_follows_a_sound_start(line, rule):
    assert alarms(read(job() + line + "\n"))[:1] == [rule] * bool(rule)


@pytest.mark.parametrize("error, rules", [("invalid argument", ["nvlink-setup-failed"]),
                                          ("out of memory", ["nvlink-setup-failed", "cuda-error"])])
def test_a_gpu_call_that_fails_after_nvlink_multicast_follows_from_it(error, rules):
    assert alarms(read(job() + warn(1, "Failed to bind NVLink SHARP (NVLS) Multicast memory")
                       + warn(1, f"Cuda failure '{error}'"))) == rules


def test_queue_pairs_that_fail_on_one_remote_gid_have_it_in_common():
    failures = "".join(
        warn(node, "Call to ibv_modify_qp failed with 110 Connection timed out, on dev mlx5_1:1, curr state INIT, next "
                   f"state RTR, local GID index 3, local GID ::ffff:10.1.0.{node}, remote GID ::ffff:10.20.1.13")
        for node in (1, 2))
    assert "in common the peer 10.20.1.13 and" in json.dumps(read(job() + failures)["findings"][0])
    assert "the peer 10.20.1.13 (gpu03)" in json.dumps(read(job() + failures, "--cluster", "demo:roce"))


def test_a_setting_of_all_nodes_does_not_explain_errors_that_lead_to_one():
    def first_rule(peers):
        failures = "".join(warn(node, completion(peer)) for node, peer in peers.items())
        return alarms(read((job(4) + PROGRESS + failures).replace("gpu0", "dgx0"), "--cluster", "demo:dgx-roce"))[0]

    assert first_rule({1: 3, 2: 3, 4: 3}) == "completion-error"
    assert first_rule({1: 2, 2: 3, 3: 4, 4: 1}) == "traffic-class-without-pfc"


def test_processes_that_each_ran_alone_prove_nothing_of_the_fabric():
    alone = "".join(start(1, 1, comm=f"0x{node}").replace("gpu01", f"gpu0{node}") for node in (1, 2))
    assert "says nothing of the fabric" in read(alone)["summary"]
    assert alarms(read("# nThread 1 nGpus 1 minBytes 8 maxBytes 8\n" + alone)) == ["ranks-alone"]


def test_a_torn_prefix_is_no_further_host():
    report = read("envgpu02:40:77 [0] NCCL INFO cudaDriverVersion 12040\n" + job() + "u01:40:77 [0] NCCL INFO Trees\n")
    assert [one["host"] for one in report["processes"]] == ["gpu01", "gpu02"] and report["shows_enough"]


def test_a_later_collective_that_times_out_is_not_a_stuck_start():
    assert alarms(read(start(1) + start(2, finishes=False) + TIMEOUT.replace("SeqNum=1", "SeqNum=3"))) == ["job-failed"]


@pytest.mark.parametrize("second_device, expected", [(1, []), (2, ["hca-rate-mismatch"])])
def test_a_slow_port_matters_only_if_some_node_connects_through_it(second_device, expected):
    speeds = [f"NET/IB : Made virtual device [{i}] name=mlx5_{i} speed={speed} ndevs=1"
              for i, speed in enumerate([400000, 400000, 100000])]
    report = read(job(ports=PORTS + " [2]mlx5_2:1/RoCE", early=speeds,
                      late=[f"Channel 01/0 : 1[0] -> 0[0] [receive] via NET/IB/{second_device}/GDRDMA"]))
    assert alarms(report) == expected and "hca-rate-mismatch" in alarms(report) + notes(report)


@pytest.mark.parametrize("tag", ["[1,0]<stdout>:", "[prterun-gpu01-7@1,0]<stdout>: ", "[0] "])
def test_a_launchers_tag_inside_a_row_hides_neither_figure_nor_fault(tag):
    header = f"{tag}#  size  count  type  redop  root  time  algbw  busbw #wrong  time  algbw  busbw #wrong\n"
    row = f"{tag}  1073741824  268435456  float  sum  -1{tag}  4575.2  234.69  440.04  0{tag}  4572.1  234.85  440.34  "
    assert read(header + row + "0\n")["results"][0]["plateau"]["busbw"] == pytest.approx(440.19)
    assert alarms(read(header + row + "77\n")) == ["test-data-wrong"]


def test_the_plot_never_overwrites_the_log(tmp_path):
    (tmp_path / "job.log").write_text(job())
    weft("log", tmp_path / "job.log", "--svg", tmp_path / "job.log", status=2)
    assert (tmp_path / "job.log").read_text() == job()


def test_a_self_assigned_bootstrap_address_is_no_fault_once_the_nodes_have_met():
    def pair(**options):
        return "".join(start(node, bootstrap=f"enp1s0f1np1:169.254.7.{node}", **options) for node in (1, 2))
    assert alarms(read(pair())) == []
    assert "ifname-virtual" in alarms(read(pair(finishes=False)))


def test_the_report_and_the_log_name_the_same_fault_of_a_slow_run(tmp_path):
    (tmp_path / "run.out").write_text(job(early=["NCCL_IB_HCA set to =mlx5_0,mlx5_1"]) + results(1.5))
    page = weft("report", "demo:roce", "--measured", tmp_path / "run.out", "-o", "-", status=1).stdout
    assert "bandwidth-low" in page and "bandwidth-tcp-speed" not in page and "speed of TCP" not in page


@pytest.mark.parametrize("setting, grade", [
    ("NCCL_MNNVL_ENABLE set by environment to 0.", "good"),
    ("NCCL_CUMEM_ENABLE set by environment to 0.", "good"),
    ("NCCL_CUMEM_ENABLE set by environment to 1.", "poor"),
])
def test_a_run_that_turns_nvlink_between_nodes_off_is_held_to_its_rails(setting, grade):
    text = (job(early=[setting]) + results(47)).replace("gpu0", "tray0").replace("H100", "GB200")
    assert read(text, "--cluster", "demo:nvl72")["results"][0]["grade"] == grade


@pytest.mark.parametrize("setting, failure, rules", [
    ("NCCL_IB_RETRY_CNT set by environment to 8.", completion(2), ["value-out-of-range"]),
    ("NCCL_IB_RETRY_CNT set by environment to 8.", completion(2, status=4), ["completion-error", "value-out-of-range"]),
    ("NCCL_IB_SL set by environment to 300.", completion(2), ["completion-error", "value-out-of-range"]),
    ("NCCL_IB_SL set by environment to 300.", "Call to ibv_modify_qp failed with error Invalid argument",
     ["value-out-of-range"]),
])
def test_a_value_explains_only_the_failure_that_its_variable_can_cause(setting, failure, rules):
    assert alarms(read(job(early=[setting]) + warn(1, failure))) == rules


def test_a_malformed_nccl_value_does_not_explain_one_that_ucx_refuses():
    text = job(early=["NCCL_IB_HCA set to mlx5_0, mlx5_1"]) + UCX + "ERROR Invalid value for RNDV_THRESH: 'x'\n"
    assert alarms(read(text)).count("value-invalid") == 2
