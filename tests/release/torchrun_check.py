import re

import pytest
from exports import export
from schedulers import Slurm
from weft_paths import WEFT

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
