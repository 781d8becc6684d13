"""What a release stored opens in every later one. tests/data/stored/1 was written by commit 7cdbf75."""
import shutil

import pytest
from weft_paths import DATA, weft, weft_json


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(DATA / "stored/1", tmp_path / "stored")


def test_a_snapshot_keeps_its_rails_and_its_roles(stored):
    assert len(weft_json("show", stored / "snapshot.json.gz")["rails"]) == 16
    nics = weft_json("show", stored / "snapshot.json.gz", "--node", "oci-02")["nics"]
    assert {"name": "mlx5_2", "role": "storage", "why": "set by the user"} in nics


def test_a_plan_and_its_profile_give_the_same_settings(stored):
    text = weft("export", "--plan", stored / "plan.yaml", "--cluster", stored / "snapshot.json.gz").stdout
    assert "NCCL_IB_QPS_PER_CONNECTION=2\n" in text and "NCCL_IGNORE_CPU_AFFINITY=1\n" in text and "train.py" in text
    assert "NCCL_CUMEM_ENABLE" not in text


def test_a_lab_loads_and_progress_is_kept(stored):
    (stored / "weft").mkdir()
    (stored / "progress.json").rename(stored / "weft/progress.json")
    course = weft_json("learn", "--labs", stored / "labs", env={"XDG_STATE_HOME": str(stored)})
    labs = {lab["id"]: lab for lab in course["labs"]}
    assert labs["slow-link"]["rules"] == ["hca-rate-mismatch"]
    assert (labs["silent-tcp"]["attempts"], labs["silent-tcp"]["hints_taken"]) == (1, 1)


def test_a_verify_run_is_read(stored):
    summary = weft_json("verify", "--read", stored / "verify-run", status=4)
    assert (summary["nodes"], summary["jobs_to_run"]) == (["oci-01", "oci-02"], 1)
