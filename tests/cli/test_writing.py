"""No command loses a file, and none leaves a copy that is not needed."""
import json
import subprocess

import pytest
from exports import demo, save
from weft_paths import WEFT, weft

PASTE = "ops@gpu05:~$ rdma link\nlink mlx5_0/1 state ACTIVE physical_state LINK_UP netdev ens1\nops@gpu05:~$ \n"
JOB = "#!/bin/bash\nexport NCCL_IB_HCA=bnxt_re NCCL_IB_RETRY_CNT=20\nsrun ./train\n"

# Each command, and the same with another result.
WRITERS = [
    ("export slurm --cluster cluster.json -o out", "--nodes 2"),
    ("export pod --cluster cluster.json --image a --answer attachment=host --force -o out", "--nccl 2.27"),
    ("export env --cluster cluster.json --save-plan out", "--nccl 2.27"),
    ("report cluster.json -o out", "--redact"),
    ("show cluster.json --svg out", "--node gpu02"),
    ("hardware hall --save cluster.json --node gpu01 -o out", ""),
    ("redact cluster.json -o out", ""),
    ("redact cluster.json --names out", ""),
    ("demo roce -o out", ""),
    ("import paste.txt -o out", "cluster.json"),
    ("role cluster.json mlx5_4=storage -o out", "mlx5_3=unused"),
    ("probe --via local -o out", ""),
    ("probe --print-script -o out", ""),
]


@pytest.fixture
def folder(tmp_path):
    save(tmp_path, {**demo("roce"), "synthetic": False})
    (tmp_path / "paste.txt").write_text(PASTE)
    return tmp_path


def run(folder, command):
    done = weft(*command.split(), cwd=folder, status=None)
    assert done.returncode < 2, done.stderr
    return done


def copies(folder):
    return {file.name: file.read_text() for file in folder.glob("*~")}


@pytest.mark.parametrize("command, variation", WRITERS)
def test_only_what_weft_did_not_write_is_kept(folder, command, variation):
    (folder / "out").write_text("mine\n")
    assert "`out.~1~`" in run(folder, command).stderr
    for again in (command, f"{command} {variation}"):
        assert "Kept" not in run(folder, again).stderr
    edited = (folder / "out").read_text().replace("{", '{"note":1,', 1) + " \n"
    (folder / "out").write_text(edited)
    assert "`out.~2~`" in run(folder, command).stderr
    assert copies(folder) == {"out.~1~": "mine\n", "out.~2~": edited}


@pytest.mark.parametrize("command", ["export env --cluster cluster.json", "import paste.txt", "report cluster.json"])
def test_standard_output_by_its_path_is_standard_output(folder, command):
    (folder / "log").write_text("before\n")
    with open(folder / "log", "a") as log:
        subprocess.run([WEFT, *command.split(), "-o", "/dev/stdout"], cwd=folder, stdout=log, check=True)
    assert (folder / "log").read_text() == "before\n" + run(folder, command + " -o -").stdout


@pytest.mark.parametrize("command, why", [
    ("import paste.txt -o c.json", "it has `gpu[01-04]`"),
    ("import c.json paste.txt --redact -o c.json", "it has the real names"),
    ("demo roce -o c.json", "it has the real names"),
    ("probe --via local -o c.json", "it has `gpu[01-04]`")])
def test_a_snapshot_that_knows_more_is_kept(folder, command, why):
    run(folder, "import cluster.json -o c.json")
    before = (folder / "c.json").read_text()
    assert why in run(folder, command).stderr
    assert copies(folder) == {"c.json.~1~": before}


def test_roles_outlive_a_new_import_and_can_be_taken_back(folder):
    def role():
        return json.loads((folder / "c.json").read_text())["nodes"][0]["hcas"][0].get("role")

    for command in ("import paste.txt -o c.json", "role c.json mlx5_0=storage", "import paste.txt -o c.json"):
        run(folder, command)
    assert role() == "storage"
    run(folder, "role c.json mlx5_0=auto")
    assert role() is None and not copies(folder)


@pytest.mark.parametrize("source", ["demo:roce", "demo.json", "public.json"])
def test_a_fix_takes_nothing_from_invented_nodes(folder, source):
    run(folder, "demo roce -o demo.json")
    run(folder, "redact cluster.json -o public.json")
    (folder / "job.sh").write_text(JOB)
    assert "not written into a job" in weft("check", "job.sh", "--cluster", source, "--fix", cwd=folder,
                                            status=1).stderr
    assert (folder / "job.sh").read_text() == JOB.replace("=20", "=7")


def test_a_profiles_values_for_a_demo_leave_a_copy(folder):
    (folder / "job.sh").write_text(JOB)
    assert "for a demo's nodes" in run(folder, "check job.sh --cluster demo:dgx-roce --against dgx-roce --fix").stderr
    assert copies(folder) == {"job.sh.~1~": JOB}


def test_a_lab_is_fixed_from_its_demo_and_keeps_the_learners_notes(folder):
    run(folder, "learn start silent-tcp lab")
    lab = folder / "lab"
    (job,) = set(lab.iterdir()) - {lab / name for name in ("README.txt", "cluster.json", "lab.json", "nccl.log")}
    weft("learn", "reveal", cwd=lab)
    weft("check", job.name, "--cluster", "cluster.json", "--fix", cwd=lab)
    run(folder, "learn start silent-tcp lab")
    assert "mlx5_" in job.read_text() and not copies(lab)
    (lab / "README.txt").write_text("my notes")
    assert "README.txt.~1~" in run(folder, "learn start silent-tcp lab").stderr
    assert copies(lab) == {"README.txt.~1~": "my notes"}


@pytest.mark.parametrize("target", ["slurm", "env", "nccl-conf", "docker --image a", "mpijob --image a"])
def test_a_forced_export_names_the_rules_that_failed(folder, target):
    command = f"export {target} --cluster cluster.json --answer attachment=host --force"
    done = run(folder, command + " --set NCCL_IB_HCA=ibp")
    header = " ".join(line[1:].strip() for line in done.stdout.splitlines()[:12] if line.startswith("#"))
    assert "Forced against Weft's advice" in header and "hca-no-match" in header
    line = int(done.stderr.split("-->")[1].split(":")[1])
    assert "ibp" in done.stdout.splitlines()[line - 1], "findings point into the text as written"
