"""What `weft log` makes of UCX's lines. data/ucx-logs.jsonl is the output of real releases on invented nodes."""
import json
import re
import shlex

import pytest
from made_up_logs import PROGRESS, alarms, job, notes, read
from weft_paths import ROOT

RUNS = [json.loads(line) for line in (ROOT / "tests/data/ucx-logs.jsonl").read_text().splitlines()]
UCX = "[1767607200.413207] [gpu01:40   :0]     ucp_context.c:1190 UCX  "
MPI = "[gpu01:00040] pml_ucx.c:419  Error: "
ABORT = "[gpu01:00040] *** An error occurred in MPI_Init\n"
RETRIES = "Transport retry count exceeded on mlx5_3:1/RoCE (synd 0x15 vend 0x81 hw_synd 0/0)\n"
NO_CUDA = UCX + "WARN  transport 'cuda' is not available, please use one or more of: mm, posix, self, tcp\n"


@pytest.mark.parametrize("run", RUNS, ids=lambda run: run["id"])
def test_real_output_shows_how_the_run_ended(run):
    report = read("\n".join(run["log"]) + "\n")
    errors = [finding for finding in report["findings"] if finding["severity"] == "error"]
    assert not [part for part in report["inputs"] if "does not know" in part["reason"]]
    if run["ending"] == "sound":
        assert not errors
    elif run["ending"] != "falls to TCP" or any("UCX  ERROR" in line for line in run["log"]):
        assert errors and errors[0]["fix"]["text"] and errors[0]["rule"] != "library-failed"
        assert ("failed to start" in errors[0]["effect"]) <= (run["ending"] == "does not start")
    else:
        assert not report["shows_enough"]
    for finding in errors:
        assert set(re.findall(r"could not read `(\w+)`", finding["message"])) <= set(run["env"])


@pytest.mark.parametrize("run", [run for run in RUNS if "Invalid value" in run["log"][0]], ids=lambda run: run["id"])
def test_the_job_tells_which_variable_was_refused(run, tmp_path):
    script = tmp_path / "job.sh"
    script.write_text("".join(f"export {name}={shlex.quote(value)}\n" for name, value in run["env"].items()))
    report = read("\n".join(run["log"]) + "\n", "--job", script)
    assert re.search(r"could not read `(\w+)`", json.dumps(report["findings"]))[1] in run["env"]


@pytest.mark.parametrize("field, after, message, effect", [
    ("TIMEOUT", "iface", "a variable whose name ends in `_TIMEOUT`", "failed to start"),
    ("GPU_DIRECT_RDMA", "MD", "_GPU_DIRECT_RDMA`", "TCP"),
    ("GPU_DIRECT_RDMA", "", "_GPU_DIRECT_RDMA`", "or goes on"),
    ("OF_A_LATER_RELEASE", "", "a variable whose name ends in `_OF_A_LATER_RELEASE`", "or goes on"),
    ("RNDV_THRESH", "", "`UCX_RNDV_THRESH`", "failed to start")])
def test_a_name_without_its_prefix_is_not_guessed(field, after, message, effect):
    text = UCX + f"ERROR Invalid value for {field}: 'x'. Expected: <y|n>\n"
    report = read(text + (UCX + f"ERROR Failed to read {after} config\n") * bool(after))
    assert alarms(report) == ["value-invalid"]
    first = report["findings"][0]
    assert message in first["message"] and effect in first["effect"]
    assert (f"`UCX_{field}`" in json.dumps(first)) == (field == "RNDV_THRESH")


@pytest.mark.parametrize("text, rule, device", [
    (UCX + "ERROR   ibv_create_ah(dlid=1 sl=0 dgid=fe80::1) for UD mlx5 connect on mlx5_2 failed: No such device\n"
     + MPI + "ucp_ep_create(proc=1) failed: Address not valid\n" + ABORT, "ucx-connect-failed", "mlx5_2"),
    ("ib_device.c:9 UCX ERROR ibv_create_ah(dlid=1) on rocep1s0 failed: Connection timed out\n",
     "ucx-connect-failed", "rocep1s0"),
    (UCX + "ERROR uct_iface_open(rc_verbs/mlx5_0:1) failed: Address not valid\n"
     + MPI + "Failed to create UCP worker\n" + ABORT, "ucx-open-failed", "mlx5_0"),
    (UCX + "ERROR mlx5dv_devx_obj_create(QP) failed on mlx5_4, syndrome 0x1: Remote I/O error\n",
     "ucx-open-failed", "mlx5_4"),
    (UCX + "ERROR mlx5dv_devx_alloc_uar(device=mlx5_1, flags=0x0) type=WC failed: Cannot allocate memory\n",
     "ucx-open-failed", "mlx5_1"),
    (UCX + "ERROR mlx5_1: ibv_create_cq(cqe=4096) failed: Cannot allocate memory : Please set max locked memory\n",
     "memlock-low", "mlx5_1"),
    (UCX + "ERROR ibv_reg_mr(address=0x7f00, length=64, access=0xf) failed: Bad address\n"
     + UCX + "ERROR failed to register user buffer datatype 0x8 address 0x7f00 len 64: Input/output error\n",
     "memory-registration-failed", None),
    (UCX + "ERROR failed to register address 0x7f00 (cuda) length 64 on md[5]=mlx5_7: Input/output error\n",
     "memory-registration-failed", "mlx5_7"),
    (UCX + "ERROR shmget(size=64 flags=0xfb0) for mm_recv_desc failed: Cannot allocate memory\n", "system-error", None),
    (UCX + "ERROR socket create failed: Too many open files\n", "system-error", None),
    (UCX + "DIAG  " + RETRIES + "nixlRemoteDisconnectError: NIXL_ERR_REMOTE_DISCONNECT\n",
     "completion-error", "mlx5_3"),
    (UCX + "ERROR " + RETRIES + UCX + "ERROR RC QP 0x1 wqe[0]: SEND s-e [rqpn 0x2 sgix 0 dgid fe80::2 tc 0]\n",
     "gid-not-routable", None),
    ("[gpu01:40:0:40] ud_ep.c:278  Fatal: UD endpoint 0x55 to <no debug data>: unhandled timeout error\n",
     "ucx-connect-failed", None),
    (UCX + "ERROR tcp_ep 0x55 (state=CONNECTED): send(9) failed: Input/output error\n", "ucx-connect-failed", None),
    (UCX + "ERROR process_vm_readv(pid=7 {0x1,8}-->{0x2,8}) returned -1: Bad address\n", "ucx-lacks-gpu-support", None),
    (NO_CUDA + "nixl._bindings.nixlBackendError: NIXL_ERR_BACKEND\n", "ucx-lacks-gpu-support", None),
    (UCX + "ERROR ibv_query_gid(dev=mlx5_0 port=1 index=300) failed: Invalid argument\n"
     + UCX + "WARN  transport 'rc' is not available, please use one or more of: mm, self, tcp\n"
     + UCX + "ERROR no active messages transport to <no debug data>: self/memory\n", "gid-empty", "mlx5_0"),
    (UCX + "ERROR words of a later release\n", "library-failed", None)])
def test_a_failure_has_one_cause_with_its_device(text, rule, device):
    report = read(text)
    first = report["findings"][0]
    assert alarms(report) == [rule] and first["severity"] == "error" and first["fix"]["text"]
    assert first["devices"] == [device] * bool(device)


@pytest.mark.parametrize("text", [
    NO_CUDA,
    UCX + "WARN  device 'mlx5_0:1' is specified multiple times\n",
    UCX + "WARN  object 0x55 was not returned to mpool ucp_requests\n",
    UCX + "DIAG  WR flushed because QP in error state on mlx5_0:1/IB (synd 0x5 vend 0xf9 hw_synd 0/0)\n",
    UCX + "DEBUG ibv_reg_mr(address=0x1, length=8, access=0xf) failed: Bad address\n"])
def test_harmless_lines_leave_a_run_sound(text):
    report = read(text + job() + PROGRESS)
    assert not alarms(report) and report["shows_enough"]


def test_a_job_that_goes_on_without_ucx_is_warned():
    report = read(UCX + "ERROR uct_iface_open(ud_verbs/mlx5_0:1) failed: Input/output error\n" + job() + PROGRESS)
    assert [(finding["rule"], finding["severity"]) for finding in report["findings"]] == [
        ("ucx-open-failed", "warning")]


@pytest.mark.parametrize("names", [
    "env variables: UCX_NET_DEVICE,UCX_TCP_PORT_RANGE,UCX_IB_SL (set UCX_WARN_UNUSED_ENV_VARS=n to suppress this)",
    "environment variables: UCX_NET_DEVICE (maybe: UCX_NET_DEVICES, UCX_X?); UCX_TCP_PORT_RANGE; UCX_IB_SL"])
def test_each_unused_name_is_judged(names):
    report = read(UCX + f"WARN  unused {names}\n")
    misspelt, rdma = report["findings"][:2]
    assert "`UCX_NET_DEVICES`" in misspelt["fix"]["text"]
    assert "`UCX_IB_SL`" in rdma["message"] and "TCP" in rdma["effect"]
    assert (len(alarms(report)), notes(report).count("unknown-variable")) == (2, 1)


@pytest.mark.parametrize("names, offered, advice", [
    ("devices 'mlx5_0',' mlx5_1:1' are", "'mlx5_0:1'(ib), 'mlx5_1:1'(ib)", "mlx5_0:1,mlx5_1:1"),
    ("device 'mlx5_*' is", "'mlx5_0:1'(ib)", "no wildcards"),
    ("device 'mlx5_0:1' is", "'eth0'(tcp), 'lo'(tcp)", "/dev/infiniband")])
def test_the_devices_on_offer_choose_the_advice(names, offered, advice):
    report = read(UCX + f"WARN  network {names} not available, please use one or more of: {offered}\n")
    assert advice in report["findings"][0]["fix"]["text"]
