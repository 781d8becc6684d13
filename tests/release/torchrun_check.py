import re

import pytest
from exports import Ranks, export
from schedulers import Slurm
from weft_paths import WEFT, weft_json

pytestmark = pytest.mark.lab
# Under Python 3.11, the torchrun of PyTorch 1.13 crashes on the default of these two options.
TEE_OUTPUT = ("--set", "PET_REDIRECTS=1", "--set", "PET_TEE=1")
PROGRAM = """import os, socket, torch, torch.distributed as dist
dist.init_process_group("gloo")
total = torch.tensor([dist.get_rank() + 1])
dist.all_reduce(total)
os.write(1, f"sum {socket.gethostname()} {dist.get_rank()} {total.item()} {os.environ['NCCL_NET']}\\n".encode())
"""


def test_torchrun_completes_an_all_reduce(tmp_path):
    snapshot, script, program = (tmp_path / name for name in ("cluster.json", "job.sbatch", "reduce.py"))
    program.write_text(PROGRAM)
    with Slurm(2) as slurm:
        assert slurm.lab.run([WEFT, "probe", "n1", "n2", "-F", slurm.lab.ssh_config, "-o", snapshot]).returncode == 0
        script.write_text(export("slurm", "--cluster", snapshot, "--min-memlock", "64", "--answer", "gpus-per-node=2",
                                 *TEE_OUTPUT, command=[program]))
        done = slurm.sbatch(script, cwd=tmp_path, timeout=300)
    assert done.returncode == 0, done.stdout
    assert sorted(re.findall("sum n.*", done.stdout)) == [
        "sum n1 0 10 IB", "sum n1 1 10 IB", "sum n2 2 10 IB", "sum n2 3 10 IB"]


def test_the_default_job_crosses_nodes_and_is_graded(tmp_path):
    script, log = tmp_path / "job.sbatch", tmp_path / "job.out"
    script.write_text(export("slurm", "--profile", "tcp", "--no-preflight", "--nodes", "2", "--answer",
                             "gpus-per-node=2", "--set", "WEFT_BACKEND=gloo").replace("python3", "/usr/bin/python3"))
    with Slurm(2) as slurm:
        done = slurm.sbatch(script, cwd=tmp_path, timeout=500)
    assert done.returncode == 0, done.stdout
    log.write_text(done.stdout)
    (result,) = weft_json("log", log, status=None)["results"]
    assert (result["collective"], result["ranks"], result["nodes"]) == ("all_reduce", 4, 2)
    assert "Out of bounds values : 0 OK" in done.stdout


def test_the_default_job_fails_on_a_wrong_sum_and_without_a_gpu(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("""import torch.distributed as dist
true = dist.all_reduce
def faulty(data):
    true(data)
    if data.shape == (4, 256) and dist.get_rank() == 1:
        data[2, 7] += 1
dist.all_reduce = faulty
""")
    ranks = Ranks(tmp_path)
    (ranks.bin / "all_reduce_perf").unlink()
    text = export("pod", "--profile", "pcie", "--no-preflight", "--answer", "gpus-per-node=2")
    done = ranks.start("pod", text, WEFT_BACKEND="gloo", PYTHONPATH=str(tmp_path))
    assert done.returncode == 1 and "Out of bounds values : 1 FAILED" in done.stdout, done.stderr
    (tmp_path / "job.out").write_text(done.stdout)
    assert weft_json("log", tmp_path / "job.out", status=1)["findings"]
    done = ranks.start("pod", text, CUDA_VISIBLE_DEVICES="")
    assert done.returncode == 1 and "sees no GPU" in done.stderr
