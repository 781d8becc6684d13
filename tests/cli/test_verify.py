"""`weft verify` and `weft tune` where no server is needed: on demos, and on this machine with the stand-in."""
import json

import pytest
from exports import PROFILES, demo, save
from measuring import Workstation
from weft_paths import weft, weft_json


@pytest.mark.parametrize("profile", PROFILES)
def test_every_demo_can_be_shown(profile):
    shown = weft_json("verify", "--cluster", f"demo:{profile}", "--profile", profile, "--dry-run")
    assert len(shown["steps"]) == 8 and "demo" in shown["refusal"]
    assert any("all_reduce_perf" in step.get("command", "") for step in shown["steps"])


def test_a_node_is_tested_again_with_sound_partners_whatever_the_plan_leaves_out():
    options = ("--cluster", "demo:dgx-faults", "--dry-run", "--answer", "leave-out=degraded")
    where = weft_json("verify", *options, "--again", "dgx06")["where"]
    assert "4 nodes (dgx[01,05-06,08])" in where
    assert "no node `dgx99`" in weft("verify", *options, "--again", "dgx99", status=2).stderr


def test_the_preview_has_the_predicted_gid_and_ucx_only_where_it_is_used():
    def commands(*options):
        return weft("verify", "--cluster", "demo:dgx-roce", "--dry-run", *options).stdout
    assert "ib_write_bw -d mlx5_0 -i 1 -x 3 " in commands() and "ucx_perftest" not in commands()
    assert " -x 5 " in commands("--set", "NCCL_IB_GID_INDEX=5")
    assert "UCX_NET_DEVICES=mlx5_0:1 ucx_perftest" in commands("--answer", "ucx=rdma")
    assert " --pkey_index=2 " in commands("--set", "NCCL_IB_PKEY=2")


def test_a_pods_virtual_functions_are_not_taken_for_the_hosts_devices():
    said = weft("verify", "--cluster", "demo:oci-roce", "--profile", "oci-roce", "--via", "kubectl", "--image", "x",
                "--attachment", "sriov", "--dry-run").stdout
    assert "ib_write_bw -d" not in said and "virtual functions" in said


@pytest.mark.parametrize("arguments", [["verify"], ["verify", "--via", "slurm"], ["tune", "--try", "NCCL_MIN_CTAS=8"]])
def test_a_demo_is_never_run_against_even_from_a_file(tmp_path, arguments):
    for cluster in ("demo:dgx-roce", save(tmp_path, demo("dgx-roce"))):
        done = weft(*arguments, "--cluster", cluster, "--yes", "-o", tmp_path / "run", status=2,
                    env={"PATH": str(tmp_path)})
        assert "invented" in done.stderr and not (tmp_path / "run").exists()


@pytest.mark.parametrize("arguments, complaint", [
    (["verify", "--rung", "pong"], "there is no rung `pong`"),
    (["verify", "--timeout", "0"], "time limit"),
    (["verify", "--jobid", "3"], "need --via slurm"),
    (["verify", "--via", "local"], "this machine"),
    (["verify", "--via", "kubectl"], "`image`"),
    (["verify", "--answer", "colour=red"], "no question `colour`"),
    (["tune"], "say what to try"),
    (["tune", "--try", "NCCL_ALGO"], "NAME=VALUE"),
    (["tune", "--try", "NCCL_IB_HCA=nothing"], "cannot work"),
    (["tune", "--try", "A=1", "--repeats", "2"], "3 to 30 repeats"),
    (["tune", "--recipe", "sharp"], "SHARP needs InfiniBand"),
    (["tune", "--recipe", "luck"], "no recipe"),
])
def test_bad_requests_say_why(arguments, complaint):
    assert complaint in weft(*arguments, "--cluster", "demo:dgx-roce", "--dry-run", status=2).stderr


@pytest.fixture
def here(tmp_path):
    return Workstation(tmp_path)


def test_one_machine_climbs_one_rung_and_keeps_its_results(here):
    run = here.run("verify")
    assert run.statuses() == {"nccl-node": "passed"}
    assert "exists already" in here.run("verify", status=2).said
    assert json.loads((here.output / "summary.json").read_text()) == run.summary


def test_a_good_figure_does_not_hide_a_warning_in_the_log(here):
    (here.state / "port-down").touch()
    run = here.run("verify")
    assert run.statuses() == {"nccl-node": "warning"} and "a port went down" in run.said


def test_the_pcie_recipe_is_tried_a_setting_at_a_time(here):
    (here.state / "gains").write_text("NCCL_ALGO=Ring 1.004\nNCCL_PROTO=Simple 1.1\nNCCL_NTHREADS=64 0.6\n")
    run = here.run("tune", "--recipe", "pcie", "--repeats", "3")
    assert [one["advice"] for one in run.summary["experiments"]] == ["within-noise", "adopt", "slower", "slower"]
    assert run.summary["headline"] == "the gain exceeds the noise for `NCCL_PROTO=Simple`"
    logs = [one["log"] for experiment in run.summary["experiments"]
            for one in experiment["baseline"] + experiment["changed"]]
    assert len(set(logs)) == 24
    assert len(weft_json("log", here.output / logs[-1])["results"]) == 1


def test_a_gain_within_the_noise_is_not_recommended(here):
    (here.state / "gains").write_text("NCCL_MIN_CTAS=8 1.04\nNCCL_MIN_CTAS=16 0\n")
    (here.state / "noise").write_text("\n".join(["1", "1", "1.05", "0.96", "1.03", "0.98", "1.02", "1", "1"]) + "\n")
    run = here.run("tune", "--try", "NCCL_MIN_CTAS=8", "--try", "NCCL_MIN_CTAS=16", "--repeats", "3")
    noisy, broken = run.summary["experiments"]
    assert noisy["advice"] == "within-noise" and 3 < noisy["gain_percent"] < noisy["noise_percent"]
    assert broken["advice"] == "breaks"


def test_tuning_without_the_benchmark_is_not_a_result(here):
    (here.tools / "all_reduce_perf").unlink()
    assert here.run("tune", "--recipe", "pcie", status=4).summary["headline"] == "4 changes not measured"


def test_a_run_vouches_in_a_report_only_for_the_settings_that_it_had(here, tmp_path):
    here.run("verify")
    (tmp_path / "job.sh").write_text("export NCCL_MIN_CTAS=8\n")

    def verdict(*options):
        return weft("report", here.snapshot, "--measured", here.output, "-o", "-", *options).stdout
    assert "passed on every node" in verdict()
    other = verdict("--job", tmp_path / "job.sh")
    assert "measured with other settings" in other and "passed on every node" not in other
    snapshot = json.loads(here.snapshot.read_text())
    snapshot["nodes"][0]["kernel"] = "9.9.9"
    here.snapshot.write_text(json.dumps(snapshot))
    assert "software and limits" in verdict() and "passed on every node" not in verdict()
