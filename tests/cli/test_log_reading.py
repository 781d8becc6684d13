"""`weft log` reads output as people have it, and what it reads is what NCCL chose."""
import gzip
import json
import os
import subprocess

import pytest
from made_up_logs import PROGRESS, alarms, completion, info, job, read, start, warn
from weft_paths import DATA, SHARED, WEFT, weft, weft_json

FAILED = job(early=["NCCL_IB_HCA set to mlx5", "NCCL_IB_TC set by environment to 106."]) + warn(2, completion(1))


def each_line(wrap):
    return lambda text: "".join(wrap(line) + "\n" for line in text.splitlines()).encode()


def essence(report):
    return report["processes"], [(finding["rule"], finding["message"], finding["nodes"], finding["evidence"])
                                 for finding in report["findings"]]


FORMS = {
    "srun": each_line(lambda line: f" 3: {line}"),
    "mpirun": each_line(lambda line: f"[1,3]<stdout>:{line}"),
    "torchrun": each_line(lambda line: f"[default0]:[rank3]:{line}"),
    "ray": each_line(lambda line: f"\x1b[36m(Worker pid=7, ip=10.0.0.9)\x1b[0m {line}"
                                  "\x1b[32m [repeated 7x across cluster]\x1b[0m"),
    "kubectl": each_line(lambda line: f"[pod/train-0/main] {line}"),
    "docker": each_line(lambda line: json.dumps({"log": line + "\n", "stream": "stdout"}).replace("<", "\\u003c")),
    "indented export": each_line(lambda line: json.dumps({"textPayload": line, "severity": "INFO"}, indent=2)),
    "cri": each_line(lambda line: f"2026-01-05T10:00:00Z stdout P {line[:40]}\n"
                                  f"2026-01-05T10:00:00Z stdout F {line[40:]}"),
    "progress bar": each_line(lambda line: f" 10%|#  | 1/10 [00:01<00:09, 1.0it/s]\r{line}"),
    "crlf and bom": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "holes": lambda text: b"\0" * 5000 + text.encode(),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_reads_like_the_plain_one(form, tmp_path):
    (tmp_path / "job.log").write_bytes(FORMS[form](FAILED))
    assert essence(weft_json("log", tmp_path / "job.log", status=1)) == essence(read(FAILED))


def test_what_a_rank_chose_is_rebuilt():
    gid = "NET/IB: NCCL Dev 1 IbDev 1 Port 1 qpn 203 mtu 5 GID 3 (0/901640AFFFF0000) fifoRkey=0x1 fifoLkey=0x1"
    early = ["NET/Plugin: Loaded net plugin NCCL RDMA Plugin v9 (v9)", "NCCL_IB_TC set by environment to 106."]
    assert read(job(network="IBext_v9", early=early, late=[gid]))["processes"][1] == {
        "run": 0, "host": "gpu02", "pid": 40, "ranks": [1], "nccl": "2.27.7", "bootstrap": "eno1",
        "address": "10.0.0.2", "network": "IBext_v9", "plugin": "NCCL RDMA Plugin v9 (v9)",
        "ports": [{"device": "mlx5_0", "port": 1, "link_layer": "Ethernet"},
                  {"device": "mlx5_1", "port": 1, "link_layer": "Ethernet", "gid_index": 3, "gid": "10.100.1.9",
                   "mtu": 4096}],
        "gpudirect": True, "init_complete": True, "settings": {"NCCL_IB_TC": "106"}}


@pytest.mark.parametrize("line", ["RCCL version 2.20.5+hip6.2 HEAD:45b618a+", "RCCL version : 2.20.5-HEAD:454349e"])
def test_rccl_names_itself(line):
    assert read(info(1, "Using network IB", line))["processes"][0]["rccl"] == "2.20.5"


def test_ranks_that_write_at_once_are_told_apart():
    first, second = start(1).splitlines(), start(2).splitlines()
    mixed = [first[0], second[0], *(a + b for a, b in zip(first[1:], second[1:]))]
    assert read("\n".join(mixed))["processes"] == read(job())["processes"]


def test_text_stuck_to_a_hosts_name_makes_no_new_host():
    text = start(1, 1, network="Socket") + "Loading the checkpoint" + info(1, "Connected all trees")
    assert [process["host"] for process in read(text)["processes"]] == ["gpu01"]


def test_a_folder_holds_a_file_for_each_rank(tmp_path):
    (tmp_path / "nccl.gpu01.40").write_text(start(1))
    (tmp_path / "more").mkdir()
    (tmp_path / "more/nccl.gpu02.40.gz").write_bytes(gzip.compress(start(2, network="IBext_v9").encode()))
    (tmp_path / "core").write_bytes(b"\x7fELF\0\0\0")
    (finding,) = weft_json("log", tmp_path, status=1)["findings"]
    assert (finding["rule"], finding["file"], finding["line"]) == ("plugin-mismatch", f"{tmp_path}/nccl.gpu01.40", 4)


def test_separate_runs_are_not_compared_with_each_other(tmp_path):
    (tmp_path / "a.log").write_text(job(early=["NCCL_PROTO set by environment to Simple"]))
    (tmp_path / "b.log").write_text(job(comm="0xdef", version="2.28.9", network="IBext_v9"))
    report = weft_json("log", tmp_path)
    assert not alarms(report)
    assert [process["run"] for process in report["processes"]] == [0, 0, 1, 1]


def test_a_warning_that_only_pytorch_quotes_is_read():
    report = read("[rank3]: torch.distributed.DistBackendError: NCCL error in: a.cpp:1, remote process exited\n"
                  f"[rank3]: Last error:\n[rank3]: {completion(1, status=4)}\n")
    assert alarms(report) == ["completion-error"]
    assert report["findings"][0]["consequences"] == ["job-failed"]


@pytest.mark.parametrize("text", [
    "", PROGRESS, "NCCL version 2.21.5+cuda12.4\n" + PROGRESS,
    info(1, "NET/IB : Using [0]mlx5_0:1/IB [RO]; OOB eno1:10.0.0.1<0>"),
    start(1, 4), job().replace("Connected all rings", ""),
    job() + info(1, "comm 0x55 rank 0 nranks 2 cudaDev 0 busId 1b000 - Abort COMPLETE")], ids=range(7))
def test_a_log_that_shows_too_little_says_how_to_get_more(text):
    report = read(text)
    assert not report["shows_enough"] and report["unchecked"]
    assert report["summary"].startswith("The log shows too little")
    assert "NCCL_DEBUG_SUBSYS=INIT,BOOTSTRAP,ENV,NET,GRAPH" in report["findings"][-1]["fix"]["text"]
    weft("log", "-", "--strict", input=text, status=1)


def test_a_sound_run_is_called_sound():
    report = read(job() + PROGRESS)
    assert (report["findings"], report["summary"]) == ([], "No fault in this log: the ranks use RoCE.")


def test_gzip_that_is_cut_short_is_read_as_far_as_it_goes(tmp_path):
    (tmp_path / "job.gz").write_bytes(gzip.compress((job() + os.urandom(400_000).hex()).encode())[:-2000])
    report = weft_json("log", tmp_path / "job.gz", status=4)
    assert len(report["processes"]) == 2 and "the rest of the file" in report["summary"]


def test_input_that_cannot_be_read_is_named(tmp_path):
    (tmp_path / "job.xz").write_bytes(b"\xfd7zXZ\0\0\4")
    (tmp_path / "empty").mkdir()
    for name, cause in (("job.xz", "is not text"), ("absent", "cannot read"), ("empty", "holds no text file")):
        assert f"{tmp_path / name}: {cause}" in weft("log", tmp_path / name, status=2).stderr
    assert "has none" in weft("log", "-", "--svg", tmp_path / "plot.svg", input=job(), status=2).stderr


def test_a_log_cannot_steer_the_terminal():
    text = job() + warn(1, "odd \x07\x9b thing \x1b]0;title\x07")
    assert not {"\x07", "\x9b", "\x1b"} & set(weft("log", "-", input=text, status=4).stdout)


def test_the_odd_ranks_come_first_and_alike_ones_fold():
    text = "".join(start(node, 9, version="2.28.9" if node == 7 else "2.27.7") for node in range(1, 10))
    rows = weft("log", "-", input=text, status=1).stdout.split("What each rank chose\n")[1].splitlines()[1:3]
    assert [row.split()[:4] for row in rows] == [["x", "gpu07", "6", "version"],
                                                 ["gpu[01-06,08-09]", "0-5,7-8", "2.27.7", "eno1"]]


@pytest.mark.parametrize("piece, errors", [(b"x" * 2**20, 0), (warn(1, completion(2)).encode() * 500, 50_000)],
                         ids=["one endless line", "one warning without end"])
def test_memory_does_not_grow_with_the_log(piece, errors):
    with subprocess.Popen([WEFT, "log", "-", "--json"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as reader:
        peaks = []
        for _ in range(2):
            for _ in range(50):
                reader.stdin.write(piece)
            reader.stdin.flush()
            with open(f"/proc/{reader.pid}/status") as status:
                peaks += [int(line.split()[1]) for line in status if line.startswith("VmHWM")]
        report = json.loads(reader.communicate()[0])
    assert peaks[1] - peaks[0] < 1024
    assert report["findings"][0]["line_count"] == errors


def oracle_runs():
    return [json.loads(line) for line in (DATA / "oracle/logs/index.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("run", oracle_runs(), ids=[run["file"] for run in oracle_runs()])
def test_what_nccls_own_code_printed_equals_the_prediction(run, tmp_path):
    node = json.loads((DATA / f"oracle/nodes/{run['node']}.json").read_text())
    (tmp_path / "cluster.json").write_text(json.dumps({"format": "weft-snapshot", "version": 1, "nodes": [node]}))
    settings = [f"--set={name}={value}" for name, value in run["env"].items()]
    prediction = weft_json("predict", tmp_path / "cluster.json", "--nccl", run["nccl"], *settings, status=None)
    (predicted,) = prediction["nodes"]
    report = weft_json("log", DATA / "oracle/logs" / run["file"], status=None)
    (seen,) = report["processes"]

    assert (seen.get("bootstrap"), seen.get("network")) == (predicted["bootstrap"], predicted["network"])
    gids = {(port["device"], port["port"]): port["gid_index"] for port in predicted.get("ports", [])}
    assert sorted((port["device"], port["port"]) for port in seen.get("ports", [])) == sorted(gids)
    for port in seen.get("ports", []) if "NET" in run["env"].get("NCCL_DEBUG_SUBSYS", "") else []:
        assert port["gid_index"] == gids[port["device"], port["port"]]
    assert seen["settings"].items() <= run["env"].items()
    fails = predicted["network"] is None or None in gids.values()
    assert fails == any(finding["severity"] == "error" for finding in report["findings"])


@pytest.mark.shared
@pytest.mark.parametrize("name, hosts, processes, network, version", [
    ("efa-two-nodes.log", 2, 16, "AWS Libfabric", "2.9.9"),
    ("one-gpu-no-rdma-2.29.7.log", 1, 1, "Socket", "2.29.7"),
    ("roce-one-node-2.27.7.log", 1, 1, "IB", "2.27.7")])
def test_real_logs_read_correctly_and_raise_no_alarm(name, hosts, processes, network, version):
    report = weft_json("log", SHARED / "public/nccl-log" / name)
    assert not alarms(report)
    assert len({process["host"] for process in report["processes"]}) == hosts
    assert [process["network"] for process in report["processes"]] == [network] * processes
    assert report["processes"][0]["nccl"] == version
