"""`weft run` under real Slurm. The jobs print made-up lines in place of NCCL."""
import contextlib
import json
import os
import pty
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest
from made_up_logs import completion, job, warn
from measuring import Tester, small_node
from probing import wait_for
from schedulers import Slurm
from weft_paths import WEFT, weft, weft_json

pytestmark = pytest.mark.lab
NAMES = ["gpu01", "gpu02"]
SOUND = job()
PORT_DOWN = (job() + warn(2, "NET/IB : mlx5_1:1 Got async error event: port error")
             + warn(1, completion(2, port="mlx5_1")))


@pytest.fixture(scope="module")
def slurm():
    with Slurm([small_node(name, i + 1) for i, name in enumerate(NAMES)]) as running:
        running.snapshot = running.dir / "cluster.json"
        running.run([WEFT, "probe", "--via", "slurm", *NAMES, "-o", running.snapshot], check=True)
        running.run("scontrol create PartitionName=short Nodes=ALL MaxTime=1".split(), check=True)
        yield running


class User:
    def __init__(self, slurm, folder):
        self.slurm, self.folder = slurm, folder
        self.env = slurm.env | {"XDG_DATA_HOME": os.environ["XDG_DATA_HOME"]}

    def write(self, output="", then="", directive=""):
        path = self.folder / "job.sbatch"
        path.write_text(f"#!/bin/bash\n#SBATCH -N2 -Jt {directive}\ncat <<'END'\n{output}END\n{then}\n")
        return path

    def run(self, *arguments, status=0):
        return weft("run", *arguments, status=status, env=self.env, cwd=self.folder)

    def json(self, *arguments, status=0):
        return json.loads(self.run(*arguments, "--json", status=status).stdout)

    def start(self, *arguments, wrap=list, **options):
        self.said = self.folder / "said"
        with self.said.open("w") as out:
            return subprocess.Popen(wrap([WEFT, "run", *arguments]), env=self.env, cwd=self.folder, stdout=out,
                                    stderr=out, **{"stdin": subprocess.DEVNULL, **options})

    def hear(self, words):
        wait_for(lambda: words in self.said.read_text())

    def queue(self):
        return self.slurm.run(["squeue", "--noheader", "--format=%T"]).stdout.split()


@pytest.fixture
def user(slurm, monkeypatch):
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        os.chmod(folder, 0o777)
        monkeypatch.chdir(folder)
        yield User(slurm, Path(folder))
        slurm.run(["scancel", "--name=t"])


def states():
    status = weft_json("show", "@lab", status=None)["status"]
    return {one["node"]: "measured-broken" in one["reasons"] for one in status}


def test_a_sound_job_has_the_verdict_of_its_log(user):
    user.env["SBATCH_WAIT"] = user.env["SBATCH_TIMELIMIT"] = "5"
    done = user.run(user.write(SOUND), "--yes", "--json")
    report = json.loads(done.stdout)
    run = report.pop("run")
    assert (run["state"], run["exit_code"], run["nodes"]) == ("COMPLETED", 0, NAMES)
    assert run["logs"] == [f"{user.folder}/slurm-{run['id']}.out"]
    assert report == weft_json("log", *run["logs"], "--job", user.folder / "job.sbatch")
    assert "RoCE. Rails: mlx5_[0-1]." in run["summary"]
    assert "Connected all rings" in done.stderr and "`SBATCH_TIMELIMIT`" in done.stderr


def test_the_preflight_stops_an_export(user, slurm):
    weft("export", "slurm", "--cluster", slurm.snapshot, "-o", user.folder / "job.sbatch", "--force", "--", "true",
         status=None)
    done = user.run("job.sbatch", "--yes", "--force", status=1)
    assert "weft preflight: gpu0" in done.stdout and "memlock" in done.stdout
    assert "failed with status 1" in done.stdout.splitlines()[-1]


def test_a_failure_counts_against_its_node_until_a_sound_job_uses_that_rail(user, slurm):
    weft("import", slurm.snapshot, "-o", "@lab")
    options = ("--cluster", "@lab", "--yes", "--force")
    report = user.json(user.write(PORT_DOWN, "exit 3"), *options, status=1)
    assert (report["run"]["state"], report["run"]["exit_code"]) == ("FAILED", 3)
    assert report["findings"][0]["rule"] == "hca-port-down"
    assert states() == {"gpu01": False, "gpu02": True}
    assert json.loads(Path(report["run"]["folder"], "nodes.json").read_text())["blamed"][0]["rail"] == "mlx5_1"
    user.json(user.write(job(ports="[0]mlx5_0:1/RoCE")), *options, status=None)
    assert states()["gpu02"]
    user.json(user.write(SOUND), *options, status=None)
    assert states() == {"gpu01": False, "gpu02": False}
    assert [run["state"] for run in user.json("--list", "--cluster", "@lab")["runs"]] == ["FAILED", *["COMPLETED"] * 2]


def test_a_pass_in_verify_also_clears_it(user, slurm):
    weft("import", slurm.snapshot, "-o", "@lab")
    user.json(user.write(PORT_DOWN, "exit 3"), "--cluster", "@lab", "--yes", "--force", status=1)
    assert states()["gpu02"]
    snapshot = Path(shutil.copy(slurm.snapshot, user.folder))
    tester = Tester(slurm.lab, NAMES, snapshot, user.folder, slurm.env, lambda argv: list(map(str, argv)))
    weft("verify", "--read", tester.run("verify", "--rung", "nccl-all").folder, "--cluster", "@lab")
    assert not states()["gpu02"]


def test_an_array_fails_with_any_of_its_tasks(user):
    script = user.write(then="echo task; exit $SLURM_ARRAY_TASK_ID", directive="--array=0-1")
    run = user.json(script, "--yes", status=1)["run"]
    assert run["exit_code"] == 1 and [Path(path).read_text() for path in run["logs"]] == ["task\n"] * 2


def test_a_programs_own_error_blames_no_node(user, slurm):
    weft("import", slurm.snapshot, "-o", "@lab")
    user.json(user.write(SOUND + warn(2, "Cuda failure 2 'out of memory'"), "exit 1"), "--cluster", "@lab", "--yes",
              "--force", status=1)
    assert states() == {"gpu01": False, "gpu02": False}


def test_nothing_is_submitted_with_an_error_or_unasked(user, slurm):
    faulty = user.write(then="export NCCL_SOCKET_IFNAME=none\nsrun torchrun train.py")
    report = user.json(faulty, "--cluster", slurm.snapshot, "--yes", status=1)
    assert report["run"]["state"] == "REFUSED" and report["findings"][0]["severity"] == "error"
    assert "--yes" in user.run(user.write(), status=2).stderr
    assert "invalid partition" in user.run(user.write(directive="--partition=none"), "--yes", status=1).stderr
    assert user.json("--list") == {"runs": []}


def test_a_job_that_cannot_leave_the_queue_is_told_and_left(user):
    run = user.json(user.write(directive="--partition=short --time=60"), "--yes", status=1)["run"]
    assert run["state"] == "PENDING" and "PartitionTimeLimit" in run["reason"] and user.queue() == ["PENDING"]
    assert "cancelled before it started" in user.run("--cancel", run["id"]).stdout
    assert user.queue() == []


def test_a_job_that_another_cancels_has_failed(user):
    process = user.start(user.write(SOUND, "sleep 60"), "--yes")
    user.hear("Connected all rings")
    user.slurm.run(["scancel", "--partition=gpu"])
    assert process.wait(60) == 1 and "was cancelled" in user.said.read_text().splitlines()[-1]


@pytest.mark.parametrize("answer, left", [(b"no\n", ["PENDING"]), (b"yes\n", [])])
def test_an_interrupt_asks_whether_to_cancel(user, answer, left):
    keyboard, terminal = pty.openpty()
    process = user.start(user.write(directive="--hold"), "--yes", stdin=terminal,
                         wrap=lambda argv: ["setsid", "--ctty", *argv])
    user.hear("it is held")
    os.write(keyboard, b"\x03")
    shown = b""
    while b"Cancel job" not in shown:
        shown += os.read(keyboard, 100)
    os.write(keyboard, answer)
    assert process.wait(60) == 130 and user.queue() == left


def test_a_hang_up_leaves_the_job_and_it_is_taken_up_again(user):
    process = user.start(user.write(SOUND, "until [ -e go ]; do sleep 0.1; done"), "--yes")
    user.hear("Connected all rings")
    process.send_signal(signal.SIGHUP)
    assert process.wait(60) == 130 and user.queue() == ["RUNNING"]
    (user.folder / "go").touch()
    assert user.json("--attach", user.json("--list")["runs"][0]["id"])["run"]["state"] == "COMPLETED"


def test_a_missing_folder_for_the_output_is_named(user):
    done = user.run(user.write(SOUND, directive="--output=none/%j.out"), "--yes", status=1)
    assert "the folder of its output" in done.stdout


def test_a_job_that_slurm_has_forgotten_is_not_called_sound(user):
    run = user.json(user.write(SOUND, "sleep 60"), "--yes", "--detach")["run"]
    record = Path(run["folder"], "run.json")
    record.write_text(json.dumps(json.loads(record.read_text()) | {"id": "9999"}))
    (user.folder / "sacct").write_text("#!/bin/sh\necho Slurm accounting storage is disabled >&2; exit 1\n")
    (user.folder / "sacct").chmod(0o755)
    user.env["PATH"] = f"{user.folder}:{user.env['PATH']}"
    assert user.json("--attach", "9999", status=4)["run"]["state"] == "UNKNOWN"


def test_on_a_login_host_the_output_is_copied_once_without_secrets_and_past_a_cut(user, slurm):
    script = user.write(SOUND, "echo HF_TOKEN=hunter2; printf half; until [ -e go ]; do sleep 0.1; done; echo way",
                        "--output=%N-%j.out")
    process = user.start(script, "--yes", "--login", "login", "-F", slurm.lab.ssh_config, wrap=slurm.lab.wrap)
    user.hear("HF_TOKEN=")

    def cut_its_ssh():
        for task in Path(f"/proc/{process.pid}/task").iterdir():
            with contextlib.suppress(ProcessLookupError, FileNotFoundError):  # a thread or a child has just ended
                for child in (task / "children").read_text().split():
                    os.kill(int(child), signal.SIGKILL)
        return "trying again" in user.said.read_text()
    wait_for(cut_its_ssh, 60)
    (user.folder / "go").touch()
    assert process.wait(60) == 0, user.said.read_text()
    run, = user.json("--list")["runs"]
    assert Path(run["logs"][0]).read_text() == SOUND + "HF_TOKEN=(not shown)\nhalfway\n"
    assert not any("hunter2" in path.read_text() for path in Path(run["folder"]).iterdir())


def test_losing_touch_is_not_a_failure(user):
    run = user.json(user.write(directive="--hold"), "--yes", "--detach")["run"]
    (user.folder / "scontrol").write_text("#!/bin/sh\necho Unable to contact slurm controller >&2; exit 1\n")
    (user.folder / "scontrol").chmod(0o755)
    user.env["PATH"] = f"{user.folder}:{user.env['PATH']}"
    assert "Lost touch" in user.run("--attach", run["id"], status=4).stderr and user.queue() == ["PENDING"]
