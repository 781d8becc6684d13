"""`weft log` calls a log sound only when it has accounted for all of it."""
import csv
import gzip
import io
import json
import lzma
import textwrap

import pytest
from made_up_logs import PROGRESS, alarms, completion, info, job, read, start, warn
from weft_paths import weft, weft_json

SOUND = job() + PROGRESS
TRACEBACK = 'Traceback (most recent call last):\n  File "a.py", line 1, in f\nTimeoutError: no answer\n'


def not_understood(report):
    return [part for part in report["inputs"] if part["fate"] == "not-understood"]


def judged(data, tmp_path, status):
    (tmp_path / "job.log").write_bytes(data if isinstance(data, bytes) else data.encode())
    return weft_json("log", tmp_path / "job.log", status=status)


def test_lines_that_look_like_a_failure_are_counted_by_kind_and_block_the_pass(tmp_path):
    text = SOUND + "".join(f"{rank}: shard {rank * 7} failed\n" for rank in range(30)) + "ERROR no quorum\n" + PROGRESS
    report = judged(text, tmp_path, status=4)
    first = SOUND.count("\n") + 1
    assert [(part["line"], part["count"]) for part in not_understood(report)] == [(first, 30), (first + 30, 1)]
    assert not report["shows_enough"] and not report["findings"]
    said = weft("log", "-", input=text, status=4).stdout
    assert "No fault" not in said and "No findings" not in said
    assert f"30 lines that look like a failure at standard input:{first}" in said.splitlines()[-1]
    weft("log", "-", "--strict", input=text, status=1)


@pytest.mark.parametrize("lines", [warn(1, "the flux is odd"), TRACEBACK], ids=["unknown warning", "traceback"])
def test_going_on_does_not_make_a_line_harmless(lines, tmp_path):
    assert len(not_understood(judged(SOUND + lines + PROGRESS, tmp_path, status=4))) == 1


def test_a_minor_line_is_harmless_only_if_the_job_went_on(tmp_path):
    line = "run.sh: line 7: numactl: command not found\n"
    assert judged(line + SOUND, tmp_path, status=0)["normal"][0]["text"] == line.strip()
    judged(SOUND + line, tmp_path, status=4)


def test_a_log_in_which_nothing_can_be_judged_is_incomplete(tmp_path):
    judged(PROGRESS, tmp_path, status=4)
    assert not judged(start(1, 4), tmp_path, status=0)["shows_enough"]


@pytest.mark.parametrize("lines, rule", [
    (textwrap.indent(TRACEBACK, "(Worker_TP0 pid=4) ERROR 09-01 10:05:00 [core.py:938] "), "application-error"),
    ("ibrc.cpp:418: non-zero status: 110 ibv_modify_qp failed\nnvshmem initialization failed, exiting\n"
     "srun: error: gpu01: task 0: Exited with exit code 255\n", "library-failed"),
    ("[Rank 0] Received a dump signal due to a collective timeout from  rank 3\n", "job-failed"),
    ("No available shared memory broadcast block found in 60 seconds.\n", "hang-reported")], ids=range(4))
def test_a_death_or_a_hang_is_an_error_that_cites_its_lines(lines, rule, tmp_path):
    report = judged(SOUND + lines, tmp_path, status=1)
    assert alarms(report) == [rule] and report["findings"][0]["line"] > SOUND.count("\n")
    assert not not_understood(report)


STOPS = ("srun: Job step aborted: Waiting up to 32 seconds for job step to finish.\n"
         "srun: error: gpu01: task 0: Terminated\n")
STEP_FAILED = "srun: error: gpu01: task 0: Exited with exit code 1\n"
CRASH = "terminate called after throwing an instance of 'c10::Error'\n"


@pytest.mark.parametrize("lines, message", [
    (STOPS, "the job was told to stop"),
    (TRACEBACK.replace("TimeoutError: no answer", "api.SignalException: Process 4 got signal: 15"),
     "the job was told to stop"),
    (STOPS + "slurmstepd: error: *** JOB 8 ON gpu01 CANCELLED AT 2026-01-05T12:00:00 DUE TO TIME LIMIT ***\n",
     "the scheduler ended the job at its time limit"),
    (STOPS + STEP_FAILED, "the job ended with an error"),
    ("Sending process 5 closing signal SIGTERM\nfailed (exitcode: -9) local_rank: 0\nChildFailedError:\n"
     "train.py FAILED\nFailures:\nRoot Cause (first observed failure):\n", "a rank was killed with SIGKILL"),
    (TRACEBACK.replace("TimeoutError: no answer", "RuntimeError: Socket Timeout"),
     "ranks waited in vain for others at PyTorch's store"),
    ("RuntimeError: CUDA error: unspecified launch failure\n" + CRASH + PROGRESS, "a call to the GPU failed"),
    ("CUDA out of memory\n" + PROGRESS * 5 + CRASH, "the job ended with an error")], ids=range(8))
def test_the_line_that_says_most_of_the_end_of_a_job_leads(lines, message, tmp_path):
    report = judged(SOUND + lines, tmp_path, status=1)
    assert report["findings"][0]["message"] == message and len(alarms(report)) == 1
    assert not not_understood(report)


def test_a_part_of_the_report_of_a_failure_blocks_the_pass_by_itself(tmp_path):
    assert not_understood(judged(SOUND + "train.py FAILED\n" + PROGRESS, tmp_path, status=4))


def test_a_step_that_failed_before_the_job_began_did_not_end_it(tmp_path):
    report = judged(STEP_FAILED + SOUND, tmp_path, status=4)
    assert not alarms(report) and "the step before it" in not_understood(report)[0]["reason"]
    for text in (STEP_FAILED + job(), job() + STEP_FAILED + PROGRESS, CRASH + STEP_FAILED + SOUND):
        judged(text, tmp_path, status=1)


def test_waiting_is_no_hang_when_start_up_went_on(tmp_path):
    waits = "No available shared memory broadcast block found in 60 seconds.\n"
    assert not alarms(judged(waits + job(), tmp_path, status=0))


def test_what_nccl_says_at_its_end_is_normal(tmp_path):
    judged(SOUND + info(1, "socketProgressOpt: abort called", "RAS thread terminating"), tmp_path, status=0)


def test_a_host_in_brackets_is_not_taken_for_a_prefix(tmp_path):
    line = "ERROR no way to [gpu01]:29500 from here"
    assert line in not_understood(judged(SOUND + f"[rank1]:{line}\n", tmp_path, status=4))[0]["reason"]


def test_ranks_that_crash_in_start_up_are_not_said_to_hang():
    crash = "srun: error: gpu01: task 0: Bus error (core dumped)\n"
    finding = read(job(finishes=False) + crash)["findings"][0]
    assert finding["rule"] == "start-up-crash" and "init-stuck" not in finding["consequences"]
    timeout = "Watchdog caught collective operation timeout\n"
    assert alarms(read(job(finishes=False) + timeout + crash)) == ["init-stuck"]


def test_every_file_of_a_folder_is_read_or_named(tmp_path):
    folder = tmp_path / "logs"
    (folder / ".more").mkdir(parents=True)
    (folder / "job.out").write_text(start(1) + PROGRESS)
    (folder / ".more/job.log").write_text(start(2))
    (folder / "job.sbatch").write_text("echo failed\n")
    (folder / "latest").symlink_to(".more")
    report = weft_json("log", folder)
    assert len(report["processes"]) == 2 and "job.sbatch" in report["assumptions"][0]
    (folder / "job.err.xz").write_bytes(lzma.compress(b"ERROR"))
    (folder / "gone.log").symlink_to("nowhere")
    (folder / "outside").symlink_to(tmp_path)
    assert sorted(part["file"] for part in not_understood(weft_json("log", folder, status=4))) == [
        f"{folder}/{name}" for name in ("gone.log", "job.err.xz", "outside")]


LATER = warn(2, completion(1))


@pytest.mark.parametrize("data", [
    SOUND.encode() + LATER.encode("utf-16-le"), SOUND.encode() + LATER.encode("utf-16"),
    SOUND.encode("utf-16") + LATER.encode(), SOUND.encode() + gzip.compress(LATER.encode(), mtime=0)], ids=range(4))
def test_a_part_in_another_encoding_is_not_understood(data, tmp_path):
    assert not_understood(judged(data, tmp_path, status=4))


@pytest.mark.parametrize("wrap", [
    lambda text: json.dumps({"logs": text}), lambda text: json.dumps({"result": {"output": text}}, indent=1),
    lambda text: json.dumps(text.splitlines()), lambda text: json.dumps(text.splitlines(), indent=1), json.dumps,
    lambda text: json.dumps({"events": [{"message": line} for line in text.splitlines()]})], ids=range(6))
def test_output_in_json_is_read_under_any_key(wrap, tmp_path):
    assert judged(wrap(SOUND), tmp_path, status=0)["processes"] == read(SOUND)["processes"]
    assert alarms(judged(wrap(SOUND + TRACEBACK), tmp_path, status=1)) == ["application-error"]


def as_csv(text):
    rows = io.StringIO()
    csv.writer(rows, quoting=csv.QUOTE_NONNUMERIC).writerows((line, at) for at, line in enumerate(text.splitlines()))
    return rows.getvalue()


@pytest.mark.parametrize("wrap", [as_csv, repr, lambda text: text.replace("\n", "<br>\n"),
                                  lambda text: text.replace("\n", " stream=stdout\n")], ids=range(4))
@pytest.mark.parametrize("network", ["IB", "Socket"])
def test_an_unknown_wrapping_gives_neither_an_alarm_nor_a_pass(wrap, network, tmp_path):
    report = judged(wrap(job(network=network) + PROGRESS), tmp_path, status=4)
    assert not report["findings"] and "wrapping" in not_understood(report)[0]["reason"]


def broken_at(width, line):
    return [line[at:at + width].rstrip() for at in range(0, len(line), width)]


@pytest.mark.parametrize("width", [60, 72, 79, 80, 81, 100, 120])
@pytest.mark.parametrize("pieces", [broken_at, lambda width, line: textwrap.wrap(line, width, break_on_hyphens=False)],
                         ids=["terminal", "mail"])
def test_lines_broken_at_a_width_are_joined(pieces, width):
    text = SOUND + LATER
    report = read("".join(piece + "\n" for line in text.splitlines() for piece in pieces(width, line)))
    assert (report["processes"], alarms(report)) == (read(text)["processes"], ["completion-error"])


@pytest.mark.parametrize("before", ["nranks 2 cudaDev 0 nvmlDev 0 busId 1b000 commId 0xabc - Init COMPLETE", "COMPLETE",
                                    "RDMA\n", "/GDRDMA", "B\n", "ple\n", ".7+cuda", "2<0>\n"])
def test_a_line_that_another_writer_tears_raises_no_alarm(before):
    first, second = (start(node, early=["NCCL_PROTO set by environment to Simple"]) for node in (1, 2))
    at = second.index(before)
    assert not alarms(read(first + second[:at] + info(1, "Connected all trees") + second[at:]))


def test_ranks_past_the_limit_are_said_not_to_be_compared():
    text = "".join(f"n{rank // 8}:{rank}:1 [0] NCCL INFO Using network IB\n" for rank in range(65_540))
    said = weft("log", "-", input=text, status=4).stdout
    assert "further ranks at standard input:65537" in said.splitlines()[-1] and "name their network" not in said
