"""Every target of every profile: it exports, lints clean, and gives its ranks the settings."""
import functools
import json
import subprocess

import pytest
import yaml
from exports import (DGX_RAILS, KUBERNETES, NOT_OFFERED, OFFERS, PROFILES, SCRIPTS, SGLANG, VLLM, Ranks, code_of,
                     container_process, demo, export, export_demo, pod_templates, prose_of)
from weft_paths import ROOT, weft, weft_json

JOBS = ("slurm", "docker", *KUBERNETES)
demo_export = functools.cache(export_demo)


@pytest.mark.parametrize("profile, target", OFFERS)
def test_an_export_of_a_healthy_cluster_passes_check(profile, target, tmp_path):
    text = demo_export(profile, target)
    assert "not checked against any node" in text
    file = tmp_path / ("nccl.conf" if target == "nccl-conf" else "job.yaml" if target in KUBERNETES else "job.sh")
    file.write_text(text)
    findings = weft_json("check", file, "--cluster", f"demo:{profile}")["findings"]
    assert [f["message"] for f in findings if f["severity"] != "note"] == []


@pytest.mark.parametrize("profile", NOT_OFFERED)
def test_a_target_that_is_not_offered_is_refused(profile):
    for target in NOT_OFFERED[profile]:
        done = weft("export", target, "--profile", profile, "--image", "x", "--force", status=1)
        assert done.stdout == "" and "does not offer" in done.stderr


def test_every_script_passes_shellcheck(tmp_path):
    exports = [(target, demo_export(profile, target)) for profile, target in OFFERS if target in (*SCRIPTS, "pod")]
    for target in JOBS:
        for launcher in ("torchrun", "tasks", "once"):
            exports.append((target, export(target, "--cluster", "demo:dgx-faults", "--nccl", "2.18", "--launcher",
                                           launcher,
                                           command=["train.py", "$HOME", "it's", "“é”", "a\\", "~/x"])))
    exports += [(target, export(target, "--profile", profile))
                for target in ("slurm", "healthcheck") for profile in ("roce", "coreweave-roce", "tcp")]
    ray = ("--distributed-executor-backend", "ray")
    for command, more in ((*VLLM, "-tp", "16"), ()), ((*VLLM, *ray), ("--nodes", "2")), (SGLANG, ("--nodes", "4")):
        split = ("--answer", "prefill-decode=yes") * (command != (*VLLM, *ray))
        exports += [("slurm", export_demo("dgx-roce", "slurm", *more, *split, command=command)),
                    ("lws", export_demo("dgx-roce", "lws", *more, command=command))]
    exports.append(("pod", export_demo("oci-roce", "pod", "--attachment", "sriov", "--force", status=None)))
    scripts = set()
    for target, text in exports:
        if target in (*KUBERNETES, "lws"):
            argv, _ = container_process(pod_templates(text)[0]["spec"]["containers"][0], "node")
            text = "#!/bin/bash\n" + argv[-1]
        scripts.add(text)
    for number, script in enumerate(scripts):
        (tmp_path / f"{number}.sh").write_text(script)
    done = subprocess.run(["shellcheck", *tmp_path.iterdir()], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("profile", PROFILES)
def test_a_profile_alone_exports_and_says_that_it_is_unchecked(profile):
    for target in ("env", "slurm") if profile == "lumi-slingshot" else ("env", "slurm", "pod"):
        instance = ["--answer", "instance=p5"] if (profile, target) == ("aws-efa", "pod") else []
        assert "not checked against any node" in export(target, "--profile", profile, *instance)


@pytest.mark.parametrize("target", ("env", *JOBS))
def test_set_unset_and_prepend_beat_the_image(target, tmp_path):
    ranks = Ranks(tmp_path)
    text = export_demo("coreweave-roce", target, "--no-preflight", command=[ranks.record])
    image = {"NCCL_NET_PLUGIN": "from-image", "LD_LIBRARY_PATH": "/image/lib"}
    for rank in ranks.run(target, text, **image) or [{}]:
        assert rank["NCCL_IB_TC"] == "96" and rank["NCCL_IB_ADDR_FAMILY"] == "AF_INET6"
        assert rank["NCCL_IB_HCA"] == "ibp" and rank["NCCL_SOCKET_IFNAME"] == "eth0"
        assert "NCCL_NET_PLUGIN" not in rank
        assert rank["LD_LIBRARY_PATH"] == "/opt/hpcx/nccl_spectrum-x_plugin/lib:/image/lib"


def test_prepending_to_nothing_leaves_no_empty_element(tmp_path):
    (rank,) = Ranks(tmp_path).run("env", export_demo("coreweave-roce", "env"))
    assert rank["LD_LIBRARY_PATH"] == "/opt/hpcx/nccl_spectrum-x_plugin/lib"


@pytest.mark.parametrize("target", ("env", *JOBS))
def test_a_vendors_script_is_read_and_the_users_value_wins(target, tmp_path):
    ranks = Ranks(tmp_path)
    (tmp_path / "vendor.sh").write_text("export NCCL_IB_TC=52 NCCL_IB_SL=1\n")
    (tmp_path / "site.yaml").write_text(f"extends: roce\nsettings: [{{script: {tmp_path}/vendor.sh, reason: Theirs.}}]")
    text = export(target, "--cluster", "demo:roce", "--profile", tmp_path / "site.yaml", "--set", "NCCL_IB_SL=2",
                  "--no-preflight", command=[ranks.record])
    (rank,) = ranks.run(target, text)
    assert (rank["NCCL_IB_TC"], rank["NCCL_IB_SL"]) == ("52", "2")


@pytest.mark.parametrize("target", ("indexed-job", "jobset", "pytorchjob", "trainjob", "docker"))
def test_each_launcher_numbers_the_ranks(target, tmp_path):
    ranks = Ranks(tmp_path)
    second = {"JOB_COMPLETION_INDEX": "1", "RANK": "1", "NODE_RANK": "1", "MASTER_ADDR": "given",
              "MASTER_PORT": "29500", "PET_NODE_RANK": "1"}
    master = {"indexed-job": "train-0.train", "jobset": "train-node-0-0.train"}.get(target, "given")
    options = ("dgx-roce", target, "--no-preflight", "--nodes", "3", "--launcher")
    (rank,) = ranks.run(target, export_demo(*options, "torchrun", command=[ranks.record, "-x"]), **second)
    assert [rank[f"TORCHRUN_{name}"] for name in ("nnodes", "nproc_per_node", "node_rank", "master_addr")] == [
        "3", "8", "1", master]
    tasks = ranks.run(target, export_demo(*options, "tasks", command=[ranks.record, "-x"]), **second)
    assert sorted((int(r["RANK"]), int(r["LOCAL_RANK"])) for r in tasks) == [(8 + i, i) for i in range(8)]
    assert {(r["WORLD_SIZE"], r["MASTER_ADDR"], r["NCCL_IB_HCA"], *r["ARGV"]) for r in tasks} == {
        ("24", master, DGX_RAILS, "-x")}


def test_one_failed_task_fails_the_container(tmp_path):
    text = export_demo("dgx-roce", "pod", "--no-preflight", "--launcher", "tasks",
                       command=["sh", "-c", 'exit $((LOCAL_RANK == 5 ? 9 : 0))'])
    assert Ranks(tmp_path).start("pod", text).returncode == 1


@pytest.mark.parametrize("target", JOBS)
def test_without_a_command_it_runs_the_benchmark(target, tmp_path):
    text = export_demo("dgx-roce", target, "--no-preflight")
    (rank,) = Ranks(tmp_path).run(target, text)
    assert rank["ARGV"][-2:] == ["-g", "1" if target in ("slurm", "mpijob") else "8"]
    assert ("not the fabric" in prose_of(text)) == (target not in ("slurm", "mpijob", "pod"))


@pytest.mark.parametrize("target", JOBS)
def test_without_nccl_tests_each_gpu_gets_a_rank_of_the_pytorch_test(target, tmp_path):
    ranks = Ranks(tmp_path)
    (ranks.bin / "all_reduce_perf").rename(ranks.bin / "python3")
    given = {"MASTER_ADDR": "given", "MASTER_PORT": "29500"} if target == "pytorchjob" else {}
    started = ranks.run(target, export_demo("dgx-roce", target, "--no-preflight"), **given)
    assert sorted(int(rank["LOCAL_RANK"]) for rank in started) == list(range(1 if target in ("slurm", "mpijob") else 8))
    for rank in started:
        assert rank["ARGV"] == ["-c", "\n" + (ROOT / "resources/all_reduce.py").read_text()]
        assert rank["MASTER_ADDR"] and rank["MASTER_PORT"] and rank["RANK"] and rank["NCCL_IB_HCA"] == DGX_RAILS


@pytest.mark.parametrize("target", JOBS)
def test_nccl_tests_is_looked_for_where_vendors_put_it_and_nothing_else_is(target, tmp_path):
    ranks = Ranks(tmp_path)
    for command, is_searched in ((), True), (["all_reduce_perf"], True), ([ranks.record], False):
        options = ["--launcher", "once"] if is_searched and command and target not in ("slurm", "mpijob") else []
        text = export_demo("dgx-roce", target, "--no-preflight", *options, command=command)
        for rank in ranks.run(target, text) or [{}]:
            assert rank["PATH"].startswith(ranks.path) and ("/opt/nccl-tests/build" in rank["PATH"]) == is_searched


@pytest.mark.parametrize("target", ("slurm", "mpijob"))
@pytest.mark.parametrize("options, included, excluded", [
    (("--cluster", "demo:dgx-roce"), "eno3", None),
    (("--cluster", "demo:dgx-roce", "--set", "NCCL_SOCKET_IFNAME=en"), "eno3", None),
    (("--cluster", "demo:dgx-roce", "--set", "OMPI_MCA_btl_tcp_if_exclude=lo"), None, "lo"),
    (("--profile", "tcp", "--answer", "interface=bond0"), "bond0", None),
    (("--profile", "tcp", "--answer", "interface=bond"), None, None)])
def test_open_mpi_keeps_to_the_bootstrap_interface_where_it_is_known(target, options, included, excluded, tmp_path):
    (rank,) = Ranks(tmp_path).run(target, export(target, *options, "--no-preflight"))
    assert [rank.get(f"OMPI_MCA_btl_tcp_if_{kind}") for kind in ("include", "exclude")] == [included, excluded]


def test_outside_the_hosts_network_nothing_of_the_host_is_named():
    options = ("--attachment", "macvlan", "--answer", "rdma-resource=rdma/rails", "--answer", "networks=a b/c")
    text = export_demo("dgx-roce", "indexed-job", *options)
    (pod,) = pod_templates(text)
    _, env = container_process(pod["spec"]["containers"][0], "node")
    assert env["NCCL_SOCKET_IFNAME"] == "eth0" and env["NCCL_IB_HCA"] == DGX_RAILS
    assert "eno3" not in text and "GID_INDEX=" not in code_of(text) and "hostNetwork" not in pod["spec"]
    assert pod["metadata"]["annotations"] == {"k8s.v1.cni.cncf.io/networks": "a,b/c"}
    assert "Unchecked" in prose_of(text) and "NCCL 2.26 and later" in prose_of(text)
    old = weft("export", "pod", "--cluster", "demo:dgx-roce", "--image", "x", "--nccl", "2.20", "--attachment", "sriov",
               *options[2:], status=1)
    assert old.stdout == "" and "RoCE needs NCCL 2.21" in old.stderr


def test_a_shared_device_alone_is_refused_on_roce():
    done = weft("export", "pod", "--cluster", "demo:roce", "--image", "x", "--attachment", "shared",
                "--answer", "rdma-resource=rdma/x", status=1)
    assert "needs an interface on each rail" in done.stderr


def test_a_claim_takes_the_rails_and_leaves_the_other_nics(tmp_path):
    text = export_demo("dgx-roce", "jobset", "--attachment", "dra")
    template = next(yaml.safe_load_all(text))
    (request,) = template["spec"]["spec"]["devices"]["requests"]
    rails = [hca["pci"] for hca in demo("dgx-roce")["nodes"][0]["hcas"] if hca["name"] in DGX_RAILS[1:].split(",")]
    assert request["exactly"]["count"] == 8
    assert set(json.loads(request["exactly"]["selectors"][0]["cel"]["expression"].split(" in ")[1])) == set(rails)
    (pod,) = pod_templates(text)
    (container,) = pod["spec"]["containers"]
    assert pod["spec"]["resourceClaims"] == [
        {"name": "rails", "resourceClaimTemplateName": template["metadata"]["name"]}]
    assert container["resources"] == {"limits": {"nvidia.com/gpu": 8}, "claims": [{"name": "rails"}]}
    assert "privileged" not in container["securityContext"] and "hostNetwork" not in pod["spec"]
    (tmp_path / "job.yaml").write_text(text)
    findings = weft_json("check", tmp_path / "job.yaml", "--cluster", "demo:dgx-roce")["findings"]
    assert [f["message"] for f in findings if f["severity"] != "note"] == []


def test_virtual_functions_are_counted_and_not_named():
    (pod,) = pod_templates(export("pod", "--profile", "oci-roce", "--attachment", "sriov", "--answer", "shape=H100"))
    (container,) = pod["spec"]["containers"]
    assert container["resources"]["limits"]["nvidia.com/rdma-vf"] == 16
    assert pod["metadata"]["annotations"]["k8s.v1.cni.cncf.io/networks"].split(",") == ["rdma-vf"] * 16
    assert container_process(container, "node")[1]["NCCL_IB_HCA"] == "mlx5"


def test_each_platform_gets_its_resources_and_attachments():
    def pod(profile):
        (template,) = pod_templates(demo_export(profile, "jobset"))
        return template["metadata"].get("annotations", {}), template["spec"], template["spec"]["containers"][0]

    annotations, _, container = pod("coreweave-roce")
    assert annotations["k8s.v1.cni.cncf.io/networks"].split(",") == [
        f"cw-multus/ibs{i}p{j}-macvlan" for i in range(4) for j in range(4)]
    assert container["resources"]["limits"] == {"nvidia.com/gpu": 4, "rdma/ib": 1}
    assert pod("aws-efa")[2]["resources"]["limits"]["vpc.amazonaws.com/efa"] == 32
    assert pod("amd-roce")[2]["resources"]["limits"] == {"amd.com/gpu": 8}
    interfaces = yaml.safe_load(pod("gcp-roce")[0]["networking.gke.io/interfaces"])
    assert interfaces[1:] == [{"interfaceName": f"eth{i + 2}", "network": f"rdma-{i}"} for i in range(8)]
    assert {"path": "/opt/microsoft/ndv5/topo.xml",
            "type": "File"} in [v.get("hostPath") for v in pod("azure-ib")[1]["volumes"]]
    _, spec, container = pod("oci-roce")
    assert spec["hostNetwork"] and spec["dnsPolicy"] == "ClusterFirstWithHostNet"
    assert container["securityContext"] == {"privileged": True, "capabilities": {"add": ["IPC_LOCK"]}}
    assert "securityContext" not in pod("tcp")[2]


def test_an_nccl_conf_holds_bare_values_and_names_what_it_cannot_set():
    text = export_demo("dgx-roce", "nccl-conf")
    assert f"\nNCCL_IB_HCA={DGX_RAILS}\n" in text
    assert "UCX_TLS" not in code_of(text) and "UCX_TLS set to tcp" in prose_of(text)


@pytest.mark.parametrize("command", (["torchrun", "x.py"], ["/usr/bin/mpirun", "x"], ["--flag"], ["x.py", "$$"]))
def test_a_command_that_would_not_start_as_meant_is_refused(command):
    assert weft("export", "slurm", "--profile", "tcp", "--force", "--", *command, status=1).stdout == ""


def test_a_profiles_launcher_without_a_command_is_refused(tmp_path):
    (tmp_path / "site.yaml").write_text("extends: tcp\nquestions: [{id: launcher, when: {target: slurm}}]\n")
    assert "no command to start" in weft("export", "slurm", "--profile", tmp_path / "site.yaml", status=1).stderr
