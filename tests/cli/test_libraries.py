"""NVSHMEM, Mooncake, NIXL and Gloo: checked against the nodes, mended, and exported."""
import json
import re

import pytest
from exports import demo, save
from weft_paths import weft, weft_json

EXPERTS = "vllm serve m --nnodes 2 --enable-expert-parallel --all2all-backend deepep_low_latency"
CACHE = "python3 -m sglang.launch_server --disaggregation-mode prefill"
NIXL = """vllm serve m --kv-transfer-config '{"kv_connector":"NixlConnector","kv_role":"kv_both"}'"""
CONNECTOR = ("""vllm serve m --kv-transfer-config '{"kv_connector":"MooncakeConnector","""
             """"kv_connector_extra_config":{"device_name":"%s"}}'""")
TRAINING = "python train.py"
RAILS = "mlx5_0,mlx5_1,mlx5_2,mlx5_3"
CLASSES = "NVSHMEM_IB_TRAFFIC_CLASS=106 MC_IB_TC=106"
SIDE_CHANNEL = "VLLM_NIXL_SIDE_CHANNEL_HOST"


def script(folder, settings, command, nodes=2):
    job = folder / "job.sbatch"
    job.write_text(f"#!/bin/bash\n#SBATCH --nodes={nodes}\n#SBATCH --gpus-per-node=4\n#SBATCH --ntasks-per-node=1\n"
                   f"export OMP_NUM_THREADS=1 {settings}\nsrun {command}\n")
    return job


def pod(folder, env, command=NIXL, host="false"):
    job = folder / "pod.yaml"
    job.write_text(f"""apiVersion: v1
kind: Pod
metadata: {{name: server}}
spec:
  hostNetwork: {host}
  containers:
    - name: server
      image: server:1
      command: [sh, -c, {json.dumps(command)}]
      env:
{env}
      resources:
        limits: {{nvidia.com/gpu: 1, rdma/ib: 1}}
""")
    return job


def verdict(job, cluster):
    nodes = ["--cluster", f"demo:{cluster}" if isinstance(cluster, str) else cluster] if cluster else []
    return weft_json("check", job, *nodes, status=None)


def alarms(job, cluster):
    return sorted({f"{found['severity']} {found['rule']}" for found in verdict(job, cluster)["findings"]
                   if found["severity"] != "note" and re.match("library-|gloo-|own-|unknown-variable", found["rule"])})


def mend(job, cluster):
    """A demo's values are written into no job."""
    weft("check", job, "--cluster", save(job.parent, demo(cluster) | {"synthetic": False}), "--fix", status=None)


# The cluster, the settings, the command, and the one alarm. Each is mended by --fix.
FAULTS = [
    ("roce", f"{CLASSES} NVSHMEM_HCA_LIST=mlx5", EXPERTS, "error library-device-no-match"),
    ("roce", f"{CLASSES} NVSHMEM_HCA_LIST==mlx5_0", EXPERTS, "error library-device-no-match"),
    ("roce", f"{CLASSES} NVSHMEM_HCA_PE_MAPPING=mlx5_0:2:4", EXPERTS, "error library-device-no-match"),
    ("roce", f"{CLASSES} NVSHMEM_HCA_LIST=mlx5_0,mlx5_1,mlx5_9", EXPERTS, "warning library-device-no-match"),
    ("roce", f"{CLASSES} NVSHMEM_HCA_LIST=mlx5_9", TRAINING, "warning library-device-no-match"),
    ("roce", f"{CLASSES} NVSHMEM_HCA_PREFIX=ibp", EXPERTS, "error library-device-no-match"),
    ("coreweave-ib", "", EXPERTS, "warning library-device-no-match"),
    ("roce", f"{CLASSES} MC_TE_FILTERS=mlx5_0:1", CACHE, "error library-device-no-match"),
    ("roce", CLASSES, f"{CACHE} --disaggregation-ib-device {RAILS},mlx5_9", "error library-device-no-match"),
    ("roce", CLASSES, CACHE + """ --disaggregation-ib-device '{"0":"ib0"}'""", "error library-device-no-match"),
    ("roce", CLASSES, CACHE + """ --disaggregation-ib-device='{0:"mlx5_0"}'""", "error library-device-no-match"),
    ("roce", CLASSES, CONNECTOR % "ens1np0", "error library-device-no-match"),
    ("roce", f"{CLASSES} MC_TE_FILTERS=mlx5_4", CACHE, "error library-off-rails"),
    ("roce", f"{CLASSES} NVSHMEM_HCA_LIST={RAILS},mlx5_4", EXPERTS, "warning library-off-rails"),
    ("roce", f"{CLASSES} NVSHMEM_HCA_LIST=mlx5_0:1", EXPERTS, "warning library-off-rails"),
    ("roce", f"{CLASSES} NVSHMEM_IB_GID_INDEX=9", EXPERTS, "error library-gid-unusable"),
    ("roce", f"{CLASSES} MC_GID_INDEX=2", CACHE, "warning library-gid-unusable"),
    ("dgx-roce", f"{CLASSES} MC_GID_INDEX=1", CACHE, "error library-gid-unusable"),
    ("dgx-roce", f"{CLASSES} NVSHMEM_IB_ROCE_VERSION_NUM=1", EXPERTS, "error library-gid-unusable"),
    ("coreweave-ib", "NCCL_IB_GID_INDEX=3", CACHE, "error library-gid-unusable"),
    ("roce", "NCCL_IB_TC=106", EXPERTS, "warning library-class-differs"),
    ("roce", "MC_IB_TC=26", CACHE, "warning library-class-differs"),
    ("roce", f"{CLASSES} NVSHMEM_BOOTSTRAP_UID_SOCK_IFNAME=eth0", EXPERTS, "error library-ifname-unusable"),
    ("roce", f"{CLASSES} NVSHMEM_BOOTSTRAP_UID_SOCK_IFNAME=^docker", EXPERTS, "error library-ifname-unusable"),
    ("roce", f"{CLASSES} NCCL_SOCKET_IFNAME=ens4np0", EXPERTS, "warning library-ifname-unusable"),
    ("roce", f"{CLASSES} GLOO_SOCKET_IFNAME=eno", EXPERTS, "error gloo-no-match"),
    ("roce", "GLOO_SOCKET_IFNAME=^lo", TRAINING, "warning gloo-no-match"),
    ("roce", "GLOO_SOCKET_IFNAME=lo", TRAINING, "error gloo-loopback"),
    ("roce", f"{CLASSES} MC_FORCE_TCP=0", CACHE, "error library-transport-wrong"),
    ("roce", f"{CLASSES} MC_FORCE_TCP=1", CACHE, "error library-transport-wrong"),
    ("roce", f"{CLASSES} MC_FORCE_MNNVL=0", CACHE, "warning library-transport-wrong"),
    ("aws-efa", "", EXPERTS, "error library-transport-wrong"),
    ("aws-efa", "NVSHMEM_REMOTE_TRANSPORT=libfabric", EXPERTS, "error library-transport-wrong"),
    ("aws-efa", "", CACHE, "error library-transport-wrong"),
    ("aws-efa", "", f"{CACHE} --disaggregation-transfer-backend nixl", "warning library-transport-wrong"),
    ("roce", "SGLANG_DISAGGREGATION_NIXL_BACKEND=LIBFABRIC", f"{CACHE} --disaggregation-transfer-backend nixl",
     "error library-transport-wrong"),
    ("b300", CLASSES, CACHE, "warning library-driver-missing"),
    ("roce", f"{CLASSES} VLLM_HOST_IP=127.0.0.1", EXPERTS, "error own-address-unreachable"),
    ("roce", f"{CLASSES} SGLANG_HOST_IP=10.0.0.1", CACHE, "warning own-address-unreachable"),
    ("roce", f"NVSHMEM_HCA_LSIT={RAILS}", TRAINING, "warning unknown-variable"),
    ("roce", "MC_IB_GID_INDEX=3", TRAINING, "warning unknown-variable"),
]


@pytest.mark.parametrize("cluster, settings, command, alarm", FAULTS)
def test_each_fault_is_found_and_mended(tmp_path, cluster, settings, command, alarm):
    job = script(tmp_path, settings, command)
    assert alarms(job, cluster) == [alarm]
    mend(job, cluster)
    assert alarms(job, cluster) == []


@pytest.mark.parametrize("cluster, settings, command, nodes", [
    ("roce", f"{CLASSES} NVSHMEM_HCA_LIST=^mlx5_4,mlx5_9 NVSHMEM_IB_GID_INDEX=3", EXPERTS, 2),
    ("roce", f"{CLASSES} NVSHMEM_HCA_LIST={RAILS},mlx5_9 NVSHMEM_HCA_PE_MAPPING=old:1:8", EXPERTS, 2),
    ("roce", CLASSES, CACHE + """ --disaggregation-ib-device '{"0": "mlx5_0, mlx5_1", "1": "mlx5_2,mlx5_3"}'""", 2),
    ("roce", "NCCL_IB_TC=106 NVSHMEM_SYMMETRIC_SIZE=4G NVSHMEM_DIR=/opt/n NVSHMEM_OF_TOMORROW=1", TRAINING, 2),
    ("roce", "MC_HOST_store=x MC_CONFIG_DIR=/etc/mc VLLM_PORT=1 VLLM_HOST_PORT=2 HOST_IP=x", TRAINING, 2),
    ("roce", "NVSHMEM_HCA_LIST=mlx5_9 GLOO_SOCKET_IFNAME=lo", EXPERTS.replace("--nnodes 2", "-tp 4"), 1),
    ("roce", "", NIXL, 1),
    ("roce", f"{SIDE_CHANNEL}=0.0.0.0", NIXL, 1),
    ("tcp", "MC_FORCE_TCP=1", CACHE, 2),
    ("amd-roce", "", f"{CACHE} --disaggregation-transfer-backend mori --moe-a2a-backend deepep --nnodes 2", 2),
])
def test_what_works_raises_no_alarm(tmp_path, cluster, settings, command, nodes):
    assert alarms(script(tmp_path, settings, command, nodes), cluster) == []


@pytest.mark.parametrize("settings, command, cluster, words", [
    ("NVSHMEM_HCA_LIST=$(cat rails)", EXPERTS, "roce", "`NVSHMEM_HCA_LIST` is computed"),
    ("MC_GID_INDEX=$(cat index)", CACHE, "roce", "`MC_GID_INDEX` is computed"),
    ("", f"{CACHE} --disaggregation-ib-device rails.json", "roce", "names a file"),
    ("", EXPERTS, "roce", "PeerMappingOverride"),
    ("NVSHMEM_HCA_LIST=mlx5_0", TRAINING, None, "library-device-no-match"),
])
def test_what_is_not_known_is_unchecked(tmp_path, settings, command, cluster, words):
    assert words in json.dumps(verdict(script(tmp_path, settings, command), cluster)["unchecked"])


@pytest.mark.parametrize("mapping, modules, found", [
    (False, [], ["warning library-driver-missing"]), (True, [], []), (False, ["gdrdrv"], [])])
def test_ibgda_needs_one_of_two_things_on_the_host(tmp_path, mapping, modules, found):
    cluster = demo("roce")
    for node in cluster["nodes"]:
        node.update(peer_mapping=mapping, modules=node["modules"] + modules)
    assert alarms(script(tmp_path, CLASSES, EXPERTS), save(tmp_path, cluster)) == found


@pytest.mark.parametrize("env, host, severity", [
    ("        - name: HF_HOME\n          value: /hf", "false", "error"),
    ("        - {name: HF_HOME, value: /hf}", "true", "warning"),
    (f"        - name: {SIDE_CHANNEL}\n          value: \"0.0.0.0\"", "false", "error"),
    (f"        - {{name: {SIDE_CHANNEL}, value: localhost}}", "false", "error"),
    (f"        - {{name: {SIDE_CHANNEL}, value: 10.1.2.3}}", "false", "warning"),
])
def test_a_pods_side_channel_is_given_the_pods_address(tmp_path, env, host, severity):
    job = pod(tmp_path, env, host=host)
    assert alarms(job, "infiniband") == [f"{severity} own-address-unreachable"]
    mend(job, "infiniband")
    assert "status.podIP" in job.read_text() and alarms(job, "infiniband") == []


def test_nobody_calls_a_decode_server(tmp_path):
    job = pod(tmp_path, "        - {name: HF_HOME, value: /hf}", NIXL.replace("kv_both", "kv_consumer"))
    assert alarms(job, "infiniband") == []


def test_these_variables_are_followed_and_explained(tmp_path):
    job = script(tmp_path, "", TRAINING)
    job.write_text(job.read_text().replace("srun", "NVSHMEM_HCA_LIST=mlx5_0\nsrun"))
    assert [found["rule"] for found in verdict(job, None)["findings"]] == ["variable-not-exported"]
    job.write_text("#!/bin/bash\nstart-elsewhere --env MC_GID_INDEX:3 --with 'MC_IB_TC=5'\n")
    weft("check", job, status=4)
    assert "library-transport-wrong" in weft("explain", "MC_FORCE_TCP").stdout


@pytest.mark.parametrize("cluster, command, options, wanted", [
    ("dgx-roce", EXPERTS, ["--set", "NCCL_IB_TC=106", "--nccl", "2.20"],
     ["NVSHMEM_HCA_LIST=mlx5_0:1,mlx5_3:1,", "NVSHMEM_IB_GID_INDEX=3", "NVSHMEM_IB_TRAFFIC_CLASS=106",
      "NVSHMEM_BOOTSTRAP_UID_SOCK_IFNAME=eno3", "GLOO_SOCKET_IFNAME=eno3"]),
    ("roce", CACHE, ["--set", "MC_IB_TC=104"], [f"MC_TE_FILTERS={RAILS}\n", "MC_IB_TC=104"]),
    ("coreweave-ib", EXPERTS, [], ["NVSHMEM_HCA_PREFIX=ibp"]),
    ("coreweave-roce", f"{CACHE} --moe-a2a-backend deepep", [], ["WITH_NVIDIA_PEERMEM=0", "NVSHMEM_IB_ADDR_FAMILY="]),
    ("aws-efa", f"{CACHE} --moe-a2a-backend deepep", [], ["NVSHMEM_LIBFABRIC_PROVIDER=efa", "MOONCAKE_PROTOCOL=efa"]),
])
def test_a_plan_tells_each_library_what_it_tells_nccl(tmp_path, cluster, command, options, wanted):
    job = tmp_path / "job.sbatch"
    job.write_text(weft("export", "slurm", "--cluster", f"demo:{cluster}", "--nodes", "2", "--launcher", "once",
                        "--answer", f"command={command}", *options).stdout)
    assert [text for text in wanted if text not in job.read_text()] == []
    assert alarms(job, cluster) == []


def test_a_plan_says_nothing_to_a_library_that_is_not_used():
    text = weft("export", "slurm", "--cluster", "demo:roce", "--answer", f"command={TRAINING}").stdout
    assert not re.search("NVSHMEM|MC_", text)
