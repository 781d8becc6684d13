"""`weft check` and `weft predict`: output, exit codes and fixing."""
import json

import pytest
from exports import demo, save
from weft_paths import DATA, weft, weft_json

GOOD = "export NCCL_IB_HCA='=mlx5_0,mlx5_1,mlx5_2,mlx5_3'\nexport NCCL_IB_TC=106\n"


def script(folder, text):
    path = folder / "job.sh"
    path.write_text(text)
    return path


def snapshot(folder, nodes, **more):
    path = folder / "cluster.json"
    path.write_text(json.dumps({"format": "weft-snapshot", "version": 1, "nodes": nodes, **more}))
    return path


def node_in_rack(rack):
    link_local, routable = f"fe80::e42:a1ff:fe5b:{rack}", f"::ffff:10.20.{rack}.5"
    gids = [{"index": index, "gid": gid, "type": "RoCE v2" if index % 2 else "IB/RoCE v1", "netdev": "eth2"}
            for index, gid in enumerate([link_local, link_local, routable, routable])]
    return {"name": f"rack{rack}",
            "netdevs": [{"name": "eno1", "up": True, "addrs": [f"10.0.0.{rack}/24"], "default_route": True},
                        {"name": "eth2", "up": True, "addrs": [f"10.20.{rack}.5/24"]}],
            "hcas": [{"name": "mlx5_0",
                      "ports": [{"port": 1, "state": "ACTIVE", "link_layer": "Ethernet", "gids": gids}]}]}


def test_the_gid_across_racks_depends_on_the_version(tmp_path):
    cluster = snapshot(tmp_path, [node_in_rack(3), node_in_rack(4)])
    for version, index in (("2.18", 0), ("2.21", 3)):
        nodes = weft_json("predict", cluster, "--nccl", version)["nodes"]
        assert [node["ports"] for node in nodes] == [[{"device": "mlx5_0", "port": 1, "gid_index": index}]] * 2
    report = weft_json("check", script(tmp_path, "export NCCL_IB_GID_INDEX=1\n"), "--cluster", cluster, status=1)
    assert [(f["rule"], f["line"], f["nodes"]) for f in report["findings"]] == [
        ("gid-not-routable", 1, ["rack3", "rack4"])]


def test_a_diagnostic_points_at_the_value(tmp_path):
    job = script(tmp_path, "#!/bin/bash\n\texport NCCL_IB_RETRY_CNT=10 # more is better\n")
    lines = weft("check", job, status=1).stdout.splitlines()
    assert lines[0] == "error[value-out-of-range]: `NCCL_IB_RETRY_CNT` is 10, above its maximum of 7"
    assert lines[3].index("^^") == lines[2].index("10")


def test_exit_codes(tmp_path):
    good = script(tmp_path, GOOD)
    weft("check", good, "--cluster", "demo:roce", status=0)
    weft("check", good, "--strict", status=1)
    weft("check", "--cluster", "demo:dgx-faults", status=1)
    weft("check", status=2)
    weft("check", good, "--nccl", "latest", status=2)
    assert "absent.sh: cannot read" in weft("check", tmp_path / "absent.sh", status=2).stderr
    partial = snapshot(tmp_path, [node_in_rack(3)], unreachable=[{"name": "rack4", "reason": "refused"}])
    assert "did not answer: rack4" in weft("check", "--cluster", partial, status=3).stdout
    weft("predict", partial, status=3)
    weft("predict", partial, "--set", "NCCL_SOCKET_IFNAME=none", status=1)


def test_an_unknown_choice_is_left_out_and_a_failing_one_is_null(tmp_path):
    (blank,) = weft_json("predict", snapshot(tmp_path, [{"name": "a"}]))["nodes"]
    assert "network" not in blank and "ibv_devinfo" in blank["unknown"]["network"]
    assert weft_json("predict", "demo:tcp", "--set", "NCCL_NET=IB", status=1)["nodes"][0]["network"] is None


def test_fixing_goes_on_until_no_hidden_fault_is_left(tmp_path):
    text = "#!/bin/bash\nexport NCCL_IB_HAC=ibp # rails\nexport NCCL_DEBUG=INFO NCCL_IB_TC=106\nsrun ./train\n"
    job = script(tmp_path, text)
    nodes = save(tmp_path, {**demo("roce"), "synthetic": False})
    assert "-export NCCL_IB_HAC=ibp" in weft("check", job, "--cluster", nodes, "--diff", status=1).stdout
    assert job.read_text() == text
    weft("check", job, "--cluster", nodes, "--fix")
    findings = weft_json("check", job, "--cluster", "demo:roce", "--nccl", "2.27")["findings"]
    assert [finding["rule"] for finding in findings] == ["debug-left-on"]
    assert job.read_text() == text.replace("HAC=ibp", "HCA='=mlx5_0,mlx5_1,mlx5_2,mlx5_3'")


@pytest.mark.parametrize("text", [
    "{0}\n{1}\n{2}\nmpirun -H a,b ./train\n",
    "export {0} {1} {2}\nmpirun -H a,b ./train\n",
    "export {0}\nexport {1}\nexport {2}\ndocker run --ipc host img:1 ./train\n",
    "#!/bin/sh\n#SBATCH --export=NONE\nexport {0} {1} {2}\nsrun ./train\n",
    "srun ./train\nexport {0}\nexport {1}\nexport {2}\n",
    "mpirun -H a,b \\ \n  -x {0} \\\n  -x {1} -x {2} ./train\n",
])
def test_variables_lost_for_one_reason_are_one_finding_with_one_fix(tmp_path, text):
    settings = ["NCCL_DEBUG=WARN", "NCCL_IB_TC=106", "NCCL_IB_SL=1"]
    job = script(tmp_path, text.format(*settings))
    (finding,) = [f for f in weft_json("check", job, status=None)["findings"] if f["severity"] != "note"]
    assert finding["message"].startswith("`NCCL_DEBUG`, `NCCL_IB_TC` and `NCCL_IB_SL` do not reach")
    weft("check", job, "--fix", status=0)
    assert "variable-not-exported" not in weft("check", job).stdout
    assert all(setting in job.read_text() for setting in settings)


def test_a_comment_on_one_lost_variable_hides_no_other(tmp_path):
    job = script(tmp_path, "NCCL_IB_SL=1 # weft: ignore[variable-not-exported] for later\nNCCL_IB_TC=106\nsrun ./a\n")
    report = weft_json("check", job)
    assert ([finding["line"] for finding in report["findings"]], len(report["suppressed"])) == ([2], 1)


def test_a_comment_suppresses_a_finding(tmp_path):
    job = script(tmp_path, "export NCCL_IB_RETRY_CNT=15 # weft: ignore[value-out-of-range] wraps to 7\n")
    report = weft_json("check", job)
    assert (report["findings"], len(report["suppressed"])) == ([], 1)


def test_gpu_paths_reach_the_command_line(tmp_path):
    for line in (DATA / "oracle/topo/vectors.jsonl").read_text().splitlines():
        vector = json.loads(line)
        cluster = snapshot(tmp_path, [json.loads((DATA / f"oracle/topo/nodes/{vector['node']}.json").read_text())])
        settings = [f"--set={name}={value}" for name, value in vector["env"].items()]
        expected = vector["expect"] or {"nics": None, "gpus": None}
        (node,) = weft_json("predict", cluster, "--nccl", vector["nccl"], *settings,
                            status=0 if vector["expect"] else 1)["nodes"]
        assert {key: node[key] for key in expected} == expected, vector["id"]


def test_a_loopback_in_torchruns_own_flags_is_found():
    def rules(command):
        verdict = weft_json("check", "-", input=f"#!/bin/bash\n#SBATCH --nodes=2\n{command} train.py\n", status=None)
        return [finding["rule"] for finding in verdict["findings"]]

    assert "rendezvous-loopback" in rules("srun torchrun --nnodes 2 --rdzv-endpoint localhost:29500")
    assert "rendezvous-loopback" in rules("srun torchrun --nnodes 2 --master_addr=127.0.0.1")
    assert "rendezvous-loopback" not in rules("srun torchrun --nnodes 2 --rdzv-endpoint gpu01:29500")
    assert "rendezvous-loopback" not in rules("torchrun --nnodes 2 --node-rank 0 --master-addr localhost")


def test_a_finding_links_to_its_lab():
    arguments = ["-", "--cluster", "demo:roce"]
    lab = weft_json("check", *arguments, input="export NCCL_IB_HCA=ibp\n", status=1)["findings"][0]["lab"]
    assert lab in [entry["id"] for entry in weft_json("learn")["labs"]]
    assert f"weft learn start {lab}" in weft("check", *arguments, input="export NCCL_IB_HCA=ibp\n", status=1).stdout


@pytest.mark.parametrize("counts, waits", [("completions: 4, parallelism: 4", False), ("completions: 4", True),
                                           ("completions: 4, parallelism: 2", True), ("completions: 1", False)])
def test_a_job_that_runs_fewer_pods_at_once_than_torchrun_waits_for(tmp_path, counts, waits):
    path = tmp_path / "job.yaml"
    path.write_text(f"apiVersion: batch/v1\nkind: Job\nspec: {{{counts}, template: {{spec: {{containers: [\n"
                    "  {name: a, image: b, command: [torchrun, --nnodes=4, t.py]}]}}}\n")
    rules = [finding["rule"] for finding in weft_json("check", path, status=None)["findings"]]
    assert ("node-count-mismatch" in rules) == waits


@pytest.mark.parametrize("command", [["predict", "demo:roce"], ["export", "env", "--cluster", "demo:roce"]])
def test_cudas_version_is_not_taken_for_nccls(command):
    assert "is not a version of NCCL" in weft(*command, "--nccl", "12.4", status=2).stderr


@pytest.mark.parametrize("line, severity", [
    ("srun python train.py  # fastest in all_reduce_perf", "error"),
    ("echo all_reduce_perf; srun python train.py", "error"),
    ("srun /opt/nccl-tests/all_reduce_perf -g 1", "warning")])
def test_only_what_a_job_runs_counts_as_its_program(tmp_path, line, severity):
    (tmp_path / "job.sh").write_text(f"#!/bin/bash\nexport NCCL_ALGO=Tree\n{line}\n")
    findings = weft_json("check", tmp_path / "job.sh", "--nccl", "2.27", status=None)["findings"]
    assert [one["severity"] for one in findings if one["rule"] == "algorithm-too-narrow"] == [severity]
