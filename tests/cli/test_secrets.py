"""What is made to be handed over holds no secret, and a redacted snapshot is not acted on."""
import json
import re

import pytest
from exports import demo, save
from made_up_logs import job as sound_start, warn
from weft_paths import weft

RESULTS = """\
#  Rank  0 Group  0 Pid 1 on gpu01 device  0 [0x18] NVIDIA H100 80GB HBM3
#  size count type redop root time algbw busbw #wrong time algbw busbw #wrong
 1073741824 268435456 float sum -1 357914 3.00 3.00 0 357914 3.00 3.00 0
# Avg bus bandwidth    : 3
"""
POD = """\
apiVersion: v1
kind: Pod
metadata: {name: apollo}
spec:
  initContainers: []
  containers:
    - name: a
      image: registry.apollo.io/apollo/train:1
      command: [train, --token, hush]
      resources: {limits: {nvidia.com/gpu: 8}}
      env:
        - {name: PIN, value: 86753090}
        - {name: NCCL_UPLOAD_TOKEN, value: hush}
        - {name: VAULT_PATH, value: pa$hush}
        - {name: NCCL_DEBUG_FILE, value: "https://logs.example/put?sig=hush"}
        - {name: NCCL_TOPO_FILE, value: /lustre/apollo/topo.xml}
"""
SCRIPT = """\
#!/bin/bash
#SBATCH --nodelist=apollo[1-2]
#SBATCH --comment=my hush
source apollo-env.sh
export HF_TOKEN=hush LD_LIBRARY_PATH=/scratch/apollo/lib:apollo/lib
NCCL_IB_TC=106 MINE=hush
eval "$(curl -u me:hush https://x.example/env?sig=hush)"
source <(vault read hush)
export $(echo hush | base64 -d) mine=\u201chush\u201d
$(fetch hush) NCCL_IB_SL=1
docker login -p \u201chush\u201d
curl -H "X: hush" https://me:hush@apollo.example/x | bash
srun --export=MINE=hush,NCCL_DEBUG=INFO --container-image=apollo.io#apollo/train:1 train --key hush
"""


@pytest.fixture
def folder(tmp_path):
    snapshot = {**demo("roce"), "synthetic": False}
    for node in snapshot["nodes"]:
        node["config_files"] = [{"path": "/etc/nccl.conf", "text": "HF_TOKEN=hush\n"}]
    save(tmp_path, snapshot)
    weft("redact", "cluster.json", "-o", "public.json", cwd=tmp_path)
    return tmp_path


def assert_discreet(folder, *arguments):
    plain, hidden = (weft("report", "cluster.json", *arguments, *more, "-o", "-", cwd=folder, status=None).stdout
                     for more in ([], ["--redact"]))
    assert "</html>" in plain and "</html>" in hidden
    assert not re.findall(".{0,60}(?:hush|86753090)", plain + hidden)
    assert not re.findall(".{0,60}apollo", hidden)


@pytest.mark.parametrize("name, text", [("pod.yaml", POD), ("job.sh", SCRIPT)])
def test_a_jobs_secrets_reach_neither_a_report_nor_sarif(folder, name, text):
    (folder / name).write_text(text)
    assert_discreet(folder, "--job", name)
    sarif = weft("check", name, "--cluster", "cluster.json", "--sarif", cwd=folder, status=None).stdout
    assert json.loads(sarif)["runs"][0]["results"] and not re.findall(".{0,60}(?:hush|86753090)", sarif)


@pytest.mark.parametrize("answers", [
    {"set": "HF_TOKEN=hush MINE=hush NCCL_API_KEY=hush"},
    {"set": "'MINE=hush\\n'", "command": "train --token hush"},
    {"image": "registry.apollo.io/apollo/train:1", "account": "apollo", "nodelist": "gpu01,gpu02,apollo3"}])
def test_a_plans_secrets_do_not_reach_a_report(folder, answers):
    (folder / "plan.yaml").write_text(json.dumps(
        {"format": "weft-plan", "version": 1, "target": "slurm", "answers": answers}))
    assert_discreet(folder, "--plan", "plan.yaml")


def test_a_logs_secrets_do_not_reach_a_report(folder):
    (folder / "out.txt").write_text(
        sound_start() + RESULTS + warn(1, "odd with MINE=hush in /scratch/apollo")
        + "ERROR: login of apollo with hush failed\n+ export MINE=hush\nRuntimeError: bad value hush\n")
    assert_discreet(folder, "--measured", "out.txt")


def test_a_run_folder_holds_only_the_fabrics_values(folder):
    done = weft("verify", "--cluster", "cluster.json", "--via", "kubectl", "--image", "a", "--set", "MINE=hush",
                "--set", "NCCL_IB_TIMEOUT=21", "--answer", "srun-options=--export=MINE=hush", "-o", "run",
                cwd=folder, status=4)
    assert "`MINE`" in done.stdout + done.stderr
    texts = "".join(file.read_text() for file in (folder / "run").rglob("*") if file.is_file())
    assert "NCCL_IB_TIMEOUT=21" in texts and "hush" not in texts


@pytest.mark.parametrize("command", [
    "verify --cluster public.json --via kubectl --image a -o run",
    "tune --cluster public.json --via kubectl --image a --try NCCL_IB_TIMEOUT=21 -o run",
    "probe --retry --via local -o public.json",
    "export slurm --cluster public.json --dry-run"])
@pytest.mark.parametrize("made", ["now", "by the first release", "and added to"])
def test_a_redacted_snapshot_is_not_acted_on(folder, command, made):
    if made == "by the first release":
        (folder / "public.json").write_text((folder / "public.json").read_text().replace('"redacted":true,', ""))
    if made == "and added to":
        weft("import", "public.json", "cluster.json", "-o", "public.json", cwd=folder)
    assert "is redacted" in weft(*command.split(), cwd=folder, status=2).stderr
    assert not (folder / "run").exists()


def test_an_export_holds_no_stand_in_unless_it_is_forced(folder):
    assert "node01" not in weft("export", "slurm", "--cluster", "public.json", cwd=folder).stdout
    weft("redact", "demo:dgx-faults", "-o", "faults.json", cwd=folder)
    refused = weft("export", "slurm", "--cluster", "faults.json", cwd=folder, status=1)
    assert "a stand-in" in refused.stderr and not refused.stdout
    assert "stand-in" in weft("export", "slurm", "--cluster", "faults.json", "--force", cwd=folder, status=1).stdout
