"""Made-up repositories for `weft check DIR`."""
import os
import subprocess

GOOD = "#!/bin/bash\n#SBATCH --nodes=2\nexport NCCL_IB_TC=106\nsrun python train.py\n"
TCP = GOOD.replace("NCCL_IB_TC=106", "NCCL_IB_DISABLE=1")
TYPO = GOOD.replace("NCCL_IB_TC=106", "NCCL_IB_TIMEOUTT=20")
TEMPLATE = "apiVersion: v1\nkind: ConfigMap\ndata:\n  NCCL_IB_HCA: {{ .Values.hca }}\n"
WAIVER = "waivers:\n  - rule: rdma-disabled\n    paths: [tcp/]\n    reason: the baseline\n"

# A finding of each kind that SARIF can hold, behind characters of two, three and four bytes.
VARIED = {
    ".weft.yaml": "cluster: demo:dgx-roce\n" + WAIVER + "  - {rule: debug-left-on, reason: once needed}\n",
    "tcp/job.sh": TCP,
    "tcp/comment.sh": GOOD.replace("106", "106\nexport NCCL_IB_TIMEOUTT=9 # weft: ignore[unknown-variable] ours"),
    "my jobs/é#1%.sh": "#!/bin/bash\r\nA='é€🚀'; export NCCL_IB_TIMEOUTT=20\r\nsrun python train.py\r\n",
    "mark.env": "\ufeffNCCL_IB_TIMEOUTT=20\n",
    "chart/Chart.yaml": "name: chart\n",
    "chart/templates/env.yaml": TEMPLATE,
}


def lay_out(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def environment(home):
    """Without the settings of whoever runs the tests."""
    return {"PATH": os.environ["PATH"], "HOME": str(home), "GIT_CONFIG_NOSYSTEM": "1"}


def git(folder, *arguments):
    return subprocess.run(["git", "-c", "user.name=a", "-c", "user.email=a@example.org", *arguments], cwd=folder,
                          env=environment(folder.parent), check=True, capture_output=True, text=True).stdout
