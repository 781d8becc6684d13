"""A model server is started once on each node, joined, and given what its cache needs."""
import json

import pytest
import yaml
from exports import (DGX_RAILS, KUBERNETES, SERVER_OFFERS, SERVERS, SGLANG, VLLM, Ranks, code_of, container_process,
                     export, export_demo, pod_templates, prose_of)
from weft_paths import weft, weft_json

NIXL = ("--kv-transfer-config", '{"kv_connector": "NixlConnector", "kv_role": "kv_both"}')
TWO_NODES = (*VLLM, "-tp", "8", "-pp", "2")


@pytest.fixture
def ranks(tmp_path):
    made = Ranks(tmp_path)
    for program in ("vllm", "sglang"):
        made.install(program, 'exec record "$@"\n')
    made.install("python3", "echo 192.0.2.7\n")
    for launcher, variable in ("srun", "SLURM_PROCID"), ("mpirun", "OMPI_COMM_WORLD_RANK"):
        made.install(launcher, (made.bin / launcher).read_text().replace(f"{variable}=0", f"{variable}=$RANK"))
    return made


def start(ranks, target, text, node, template=0):
    """What the server on that node is given."""
    place = dict.fromkeys(("RANK", "NODE_RANK", "JOB_COMPLETION_INDEX", "PET_NODE_RANK", "LWS_WORKER_INDEX"), str(node))
    (server,) = ranks.run(target, text, template=template, LWS_LEADER_ADDRESS="leader", MASTER_ADDR="given",
                          MASTER_PORT="29500", **place)
    return server


def option(server, name):
    assert server["ARGV"].count(name) == 1
    return server["ARGV"][server["ARGV"].index(name) + 1]


def serving(target, *options, command, profile="dgx-roce"):
    return export_demo(profile, target, "--no-preflight", *options, command=command)


def refusal(target, *options, command):
    done = weft("export", target, "--cluster", "demo:dgx-roce", "--image", "x", *options, "--", *command, status=1)
    assert done.stdout == ""
    return done.stderr


def complaints(text, folder, profile, name="job.yaml"):
    (folder / name).write_text(text)
    verdict = weft_json("check", folder / name, "--cluster", f"demo:{profile}", status=None)
    return ([finding["rule"] for finding in verdict["findings"] if finding["severity"] != "note"]
            + [one["what"] for one in verdict["inputs"] if one["fate"] == "not-understood"])


@pytest.mark.parametrize("profile, target", SERVER_OFFERS)
def test_a_server_on_a_healthy_cluster_passes_check(profile, target, tmp_path):
    command = (*VLLM, "-tp", "8") if len(profile) % 2 else (*SGLANG, "--tp", "16")
    assert complaints(export_demo(profile, target, command=command), tmp_path, profile) == []


@pytest.mark.parametrize("options, command", [
    ((), TWO_NODES), ((), (*TWO_NODES, "--distributed-executor-backend=ray")),
    (("--answer", "prefill-decode=yes"), (*SGLANG, "--tp", "16"))])
def test_the_slurm_forms_pass_check(options, command, tmp_path):
    assert complaints(export_demo("dgx-roce", "slurm", *options, command=command), tmp_path, "dgx-roce", "a.sh") == []


@pytest.mark.parametrize("target", ("slurm", "docker", "lws", *KUBERNETES[1:]))
def test_every_target_joins_the_nodes(ranks, target):
    text = serving(target, command=(*TWO_NODES, "--api-server-count", "2", "--node-rank=0"))
    first, second = (start(ranks, target, text, node, template=node * (target == "lws")) for node in (0, 1))
    assert [(option(one, "--nnodes"), option(one, "--node-rank")) for one in (first, second)] == [
        ("2", "0"), ("2", "1")]
    assert option(first, "--master-addr") == first["VLLM_HOST_IP"] and option(first, "--host") == "0.0.0.0"
    assert option(second, "--master-addr") == second["MASTER_ADDR"]
    assert option(first, "--master-port") == option(second, "--master-port") != ""
    assert "--headless" in set(second["ARGV"]) - set(first["ARGV"])
    assert "--api-server-count" in set(first["ARGV"]) - set(second["ARGV"])
    assert "torchrun" not in code_of(text) and second["NCCL_IB_HCA"] == DGX_RAILS


def test_a_wrapped_server_that_names_no_size_fills_its_nodes(ranks):
    server = start(ranks, "lws", serving("lws", "--nodes", "3", command=("env", "A=1", *SGLANG)), 2)
    assert [option(server, name) for name in ("--tp-size", "--node-rank", "--dist-init-addr")] == [
        "24", "2", "leader:29500"]


def test_under_once_a_server_is_joined_only_if_it_does_not_fit_on_a_node():
    for command, is_joined in (TWO_NODES, True), ((*VLLM, "-tp", "8"), False):
        assert ("--node-rank" in serving("jobset", "--launcher", "once", "--nodes", "2", command=command)) == is_joined


def test_each_library_of_a_pair_is_told_only_if_it_carries_the_cache():
    assert "MC_" not in serving("prefill-decode", command=SGLANG)
    text = serving("prefill-decode", command=(*SGLANG, "--disaggregation-transfer-backend", "mooncake"))
    assert "MC_TE_FILTERS" in text and "UCX_TLS" not in text


def test_only_the_leader_is_probed_and_takes_requests():
    text = serving("lws", command=(*TWO_NODES, "--port", "9000"))
    service, group = yaml.safe_load_all(text)
    leader, worker = (pod["spec"]["containers"][0] for pod in pod_templates(text))
    assert leader.pop("startupProbe")["httpGet"] == leader.pop("readinessProbe")["httpGet"] == {
        "path": "/health", "port": 9000}
    assert leader == worker and group["spec"]["leaderWorkerTemplate"]["size"] == 2
    assert service["metadata"]["name"] != group["metadata"]["name"] and service["spec"]["ports"][0]["port"] == 9000
    assert service["spec"]["selector"] == {"leaderworkerset.sigs.k8s.io/name": group["metadata"]["name"],
                                           "leaderworkerset.sigs.k8s.io/worker-index": "0"}


@pytest.mark.parametrize("command", [
    ("python3", "-m", "sglang.launch_server"), ("-m", "sglang.launch_server"), ("uv", "run", *VLLM),
    ("bash", "-c", "cd /models && vllm serve x"), ("text-generation-launcher",), ("trtllm-serve", "x")])
def test_no_server_is_put_under_torchrun(command):
    assert "torchrun" not in code_of(serving("jobset", command=command))


@pytest.mark.parametrize("target, options, command, words", [
    ("slurm", ("--launcher", "torchrun"), VLLM, "once for each GPU"),
    ("mpijob", ("--launcher", "tasks"), SGLANG, "once for each GPU"),
    ("slurm", ("--launcher", "server"), ("train.py",), "`once` starts any other"),
    ("pod", (), TWO_NODES, "takes 16 GPUs, and its node has only 8"),
    ("jobset", (), ("trtllm-serve", "x", "--tp_size", "16"), "each copy has only 8"),
    ("lws", ("--nodes", "3"), TWO_NODES, "cannot share evenly"),
    ("lws", (), ("python3", "-m", "vllm.entrypoints.openai.api_server", "-tp", "16"), "start it as `vllm serve`"),
    ("lws", (), (), "`command`"),
    ("prefill-decode", (), (*VLLM, NIXL[0], "{oops"), "not a JSON object"),
    ("prefill-decode", ("--nodes", "1"), VLLM, "none for decode"),
    ("prefill-decode", (), ("python3", "-m", "dynamo.vllm"), "`decode-command`")])
def test_a_server_that_would_not_start_is_refused(target, options, command, words):
    assert words in refusal(target, *options, command=command)


@pytest.mark.parametrize("target", ("slurm", "docker", *KUBERNETES, "lws"))
def test_a_cache_over_nixl_gets_the_rails_and_its_side_channel(ranks, target):
    server = start(ranks, target, serving(target, command=(*VLLM, *NIXL)), 0)
    assert "cuda" in server["UCX_TLS"] and server["UCX_NET_DEVICES"].startswith("mlx5_0:1,")
    assert server["VLLM_NIXL_SIDE_CHANNEL_HOST"] in ("192.0.2.7", "some-node")
    assert option(server, NIXL[0]) == NIXL[1]


def test_an_export_is_judged_by_what_it_was_made_for(tmp_path):
    assert "ucx-" in refusal("pod", "--answer", "ucx=tcp", command=(*VLLM, *NIXL))
    text = export_demo("dgx-roce", "env", "--answer", "ucx=gpu")
    assert complaints(text, tmp_path, "dgx-roce", "env.sh") == []
    assert complaints(text.replace(",self,cuda", ",self"), tmp_path, "dgx-roce", "env.sh") != []


@pytest.mark.parametrize("given", [
    NIXL, ("--kv-transfer-config.kv_connector", "NixlConnector"),
    (NIXL[0], json.dumps({"kv_connector": "MultiConnector",
                          "kv_connector_extra_config": {"connectors": [{"kv_connector": "NixlConnector"}]}}))])
def test_on_efa_vllm_has_nixl_use_libfabric(ranks, given):
    server = start(ranks, "pod", serving("pod", command=(*VLLM, *given), profile="aws-efa"), 0)
    config = json.loads(option(server, NIXL[0]))
    nixl = config["kv_connector_extra_config"].get("connectors", [config])[0]
    assert nixl["kv_connector"] == "NixlConnector" and nixl["kv_connector_extra_config"] == {"backends": ["LIBFABRIC"]}


def test_on_efa_sglang_has_nixl_use_libfabric():
    for pod in pod_templates(serving("prefill-decode", command=SGLANG, profile="aws-efa")):
        _, variables = container_process(pod["spec"]["containers"][0], "")
        assert variables["SGLANG_DISAGGREGATION_NIXL_BACKEND"] == "LIBFABRIC"


def test_each_server_of_a_pair_has_its_role_size_and_service(ranks):
    text = serving("prefill-decode", "--answer", "decode-command=" + " ".join(TWO_NODES), command=(*VLLM, "-tp", "8"))
    objects = list(yaml.safe_load_all(text))
    assert [(one["kind"], one["metadata"]["name"]) for one in objects] == [
        ("Service", "serve-prefill-http"), ("Deployment", "serve-prefill"),
        ("Service", "serve-decode-http"), ("LeaderWorkerSet", "serve-decode")]
    assert objects[0]["spec"]["selector"] == objects[1]["spec"]["template"]["metadata"]["labels"]
    prefill, decode = (start(ranks, "prefill-decode", text, 0, template) for template in (0, 1))
    assert [json.loads(option(server, NIXL[0])) for server in (prefill, decode)] == [
        {"kv_connector": "NixlConnector", "kv_role": role} for role in ("kv_producer", "kv_consumer")]
    assert "--nnodes" not in prefill["ARGV"] and option(decode, "--nnodes") == "2"
    assert "no router" in prose_of(text) and "http://serve-decode-http:8000" in prose_of(text)


def test_under_slurm_each_server_of_a_pair_counts_its_own_nodes(ranks):
    ranks.install("scontrol", 'echo "NodeAddr=$3"\n')
    ranks.install("srun", '[ "$1" = --mpi=none ] && exec printf "task %s n%s\\n" 0 0 1 1 2 2 3 3\n'
                  + (ranks.bin / "srun").read_text())
    text = serving("slurm", "--answer", "prefill-decode=yes", command=(*SGLANG, "--tp", "16"))
    servers = [start(ranks, "slurm", text, node) for node in range(4)]
    assert [[option(one, name) for name in ("--disaggregation-mode", "--node-rank", "--dist-init-addr")]
            for one in servers] == [["prefill", "0", "n0:20007"], ["prefill", "1", "n0:20007"],
                                    ["decode", "0", "n2:20007"], ["decode", "1", "n2:20007"]]
    assert "sglang_router" in prose_of(text)


@pytest.mark.parametrize("target", SERVERS)
def test_a_server_that_weft_does_not_know_is_started_as_it_is(ranks, target):
    text = export(target, "--cluster", "demo:infiniband", "--no-preflight", command=(ranks.record, "--port", "9000"))
    server = start(ranks, target, text, 1, template=1)
    assert server["ARGV"] == ["--port", "9000"] and "tcpSocket: {port: 9000}" in text
    expected = {"NODE_RANK": "1", "MASTER_ADDR": "leader"} if target == "lws" else {"SERVER_ROLE": "decode"}
    assert expected.items() <= server.items()


@pytest.mark.parametrize("target, options, command, words", [
    ("slurm", (), ("deepspeed", "t.py"), "`deepspeed` would start each many times"),
    ("jobset", (), ("env", "A=1", "accelerate", "launch", "t.py"), "`accelerate` would start each many times"),
    ("slurm", (), ("python3", "-m", "torch.distributed.run", "t.py"), "would start each many times"),
    ("jobset", (), ("osu_bw",), "finds its peers through MPI"),
    ("slurm", ("--launcher", "torchrun"), ("gmx_mpi", "mdrun"), "finds its peers through MPI"),
    ("slurm", (), ("all_reduce_perf", "-g", "8"), "give it `-g 1`"),
    ("slurm", ("--nodes", "4"), ("osu_bw",), "takes exactly two ranks"),
    ("lws", (), (*SGLANG, "--tp", "8", "--dp", "2"), "cannot spread whole copies"),
    ("lws", (), (*TWO_NODES, "--host", "127.0.0.1"), "neither its probes nor its Service"),
    ("slurm", (), ("bash", "-c", "vllm serve m -tp 16"), "vLLM takes 16 GPUs"),
])
def test_a_command_that_the_launcher_would_start_wrongly_is_refused(target, options, command, words):
    assert words in refusal(target, *options, command=command)


def test_an_mpi_program_is_started_by_slurm_itself():
    code = code_of(serving("slurm", command=("osu_allreduce",)))
    assert "--mpi=pmix" in code and "--ntasks-per-node=8" in code and "torchrun" not in code


def test_a_server_that_may_load_nixl_unasked_is_not_held_to_tcp():
    assert "UCX_TLS" not in code_of(serving("slurm", command=("python3", "-m", "dynamo.vllm", "--model", "m")))


@pytest.mark.parametrize("command", [(*VLLM, "-tp", "4", "-dp", "3"), (*SGLANG, "--tp", "4", "--pp", "3")])
def test_no_stage_or_copy_is_split_between_two_nodes(command):
    assert "--nnodes 3" in code_of(serving("slurm", command=command))


def test_the_nodes_share_of_the_copies_is_left_to_the_server():
    text = serving("slurm", command=(*VLLM, "-tp", "8", "-dp", "2", "--data-parallel-size-local", "2"))
    assert "--data-parallel-size-local" not in code_of(text) and "--data-parallel-size-local" in prose_of(text)


@pytest.mark.parametrize("program", ["osu_bw", "nixlbench"])
def test_a_benchmark_between_two_ranks_gets_two(program):
    assert "--nodes=2\n#SBATCH --ntasks-per-node=1\n" in serving("slurm", command=(program,))


def test_a_program_that_is_said_to_send_mpis_data_is_started_by_slurm():
    assert "--mpi=pmix" in code_of(serving("slurm", "--answer", "ucx=rdma", command=("./solver",)))
    assert "torchrun" in code_of(serving("slurm", "--answer", "ucx=rdma", command=("train.py",)))


def test_the_probes_speak_as_the_server_does():
    leader = pod_templates(serving("lws", command=(*TWO_NODES, "--ssl-certfile", "c")))[0]
    assert leader["spec"]["containers"][0]["readinessProbe"]["httpGet"]["scheme"] == "HTTPS"


def faults_of(text, demo):
    found = weft_json("check", "-", "--cluster", f"demo:{demo}", input=text, status=None)["findings"]
    return [one["message"] for one in found if one["severity"] != "note"]


def test_workers_that_wait_for_a_leader_that_waits_for_them_are_found():
    text = serving("lws", command=TWO_NODES).replace("LeaderCreated", "LeaderReady")
    assert faults_of(text, "dgx-roce") == [
        "the workers wait for the leader to be ready, and its probe waits for the server"]


def test_nics_that_a_claim_need_not_bring_raise_no_alarm():
    text = export_demo("infiniband", "jobset", "--attachment", "dra", "--no-preflight")
    assert faults_of(text.replace("name: NCCL_IB_HCA", "name: RAILS"), "infiniband") == []
