#include "catalog/Programs.h"
#include "jobfile/ApplyFixes.h"
#include "jobfile/JobFile.h"
#include "report/TrafficText.h"
#include "support/Catch.h"
#include "support/Fixtures.h"
#include "tasks/Check.h"

using namespace weft;

namespace {

using ScriptCases = std::initializer_list<std::pair<std::string, std::string>>;

const std::string onTwoNodes = "#SBATCH --nodes=2\n";
const std::string withNixl = R"( --kv-transfer-config '{"kv_connector":"NixlConnector"}')";

Verdict verdictOnScript(const std::string& script, const Cluster& cluster) {
    auto jobs = test::must(readJobs("#!/bin/bash\n" + script + "\n", "job.sh"));
    return test::must(
        checkJobs(jobs, {.cluster = &cluster, .nccl = Version::parse("2.28"), .ucx = Version::parse("1.18")}));
}

std::string faultsOfScript(const std::string& script, const Cluster& cluster) {
    const Verdict verdict = verdictOnScript(script, cluster);
    Names faults;
    for (const Finding& finding : verdict.findings)
        if (finding.severity != Severity::Note)
            faults.push_back(finding.rule);
    if (!verdict.understoodAll())
        faults.emplace_back("not-understood");
    sortUnique(faults);
    return join(faults, " ");
}

void requireFaults(const char* demo, ScriptCases cases) {
    const Cluster cluster = test::demo(demo);
    for (const auto& [script, expected] : cases) {
        INFO(script);
        CHECK(faultsOfScript(script, cluster) == expected);
    }
}

} // namespace

TEST_CASE("each program's first way of starting finds its own entry") {
    for (const Program& program : allPrograms()) {
        const std::string form = replaceAll(program.startedAs.front(), "*", "x");
        const auto words = splitWords(form);
        CHECK(programOf(invocationOf({words.begin(), words.end()})) == &program);
    }
    CHECK(programOf(invocationOf({"/usr/bin/python3", "-u", "-m", "sglang.launch_server"}))->name == "SGLang");
    CHECK_FALSE(programOf(invocationOf({"vllm", "bench", "serve"})));
    CHECK(entrypointOf("mirror.example:5000/vllm/vllm-openai:v1@sha256:0") == Names{"vllm", "serve"});
    CHECK(entrypointOf("example/trainer:vllm-openai").empty());
}

TEST_CASE("a job's traffic follows from its program's options and variables") {
    const Cluster cluster = test::demo("infiniband");
    const std::string sglang = "python3 -m sglang.launch_server --model-path m";
    for (const auto& [script, expected] : ScriptCases{
             {"vllm serve m", "vLLM: nothing between GPUs"},
             {"vllm serve $MODEL -tp 8", "vLLM: collectives over NCCL within a node"},
             {"vllm serve m --tensor_parallel_size=8 -pp 2", "vLLM: collectives over NCCL between nodes"},
             {"vllm serve m -tp 8 $MORE", "vLLM: collectives over NCCL"},
             {onTwoNodes + "srun vllm serve m -tp 8", "vLLM: collectives over NCCL within a node"},
             {onTwoNodes + "srun vllm serve m" + withNixl, "vLLM: the cache over UCX between nodes"},
             {onTwoNodes + "srun -N1 vllm serve m --kv_transfer_config.kv_connector MooncakeConnector",
              "vLLM: the cache over Mooncake between nodes"},
             {"vllm serve m --kv-transfer-config \"$KV\"", "vLLM: perhaps the cache over UCX"},
             {"vllm serve m" + withNixl + " &\nvllm serve m --port 8001" + withNixl,
              "vLLM: the cache over UCX within a node"},
             {"vllm serve m -dp 16 -dpl 8 --data-parallel-address $A --all2all-backend deepep_low_latency",
              "vLLM: collectives over NCCL; expert traffic over NVSHMEM"},
             {"docker run --gpus all vllm/vllm-openai:latest m -tp 2", "vLLM: collectives over NCCL within a node"},
             {"nohup uv run --with x vllm serve m -tp 2", "vLLM: collectives over NCCL within a node"},
             {sglang + " --tp 16 --nnodes 2 --moe-a2a-backend deepep",
              "SGLang: collectives over NCCL between nodes; expert traffic over NVSHMEM between nodes"},
             {sglang + " --disaggregation-mode decode", "SGLang: the cache over Mooncake"},
             {"SGLANG_DISAGGREGATION_NIXL_BACKEND=LIBFABRIC " + sglang +
                  " --disaggregation-mode prefill --disaggregation-transfer-backend nixl",
              "SGLang: the cache over libfabric"},
             {onTwoNodes + "srun osu_latency D D",
              "OSU Micro-Benchmarks: MPI's data in GPU memory over UCX between nodes"},
             {onTwoNodes + "mpirun --mca pml ob1 osu_bw", "OSU Micro-Benchmarks: MPI's data over MPI between nodes"},
         }) {
        INFO(script);
        CHECK(join(trafficLines(verdictOnScript(script, cluster)), "\n") == "job.sh, " + expected);
    }
}

TEST_CASE("traffic through a library that Weft does not know is not understood") {
    const auto with = [](const std::string& connector) {
        return R"(vllm serve m --kv-transfer-config '{"kv_connector":")" + connector + R"("}')";
    };
    const std::string experts = onTwoNodes + "export NCCL_IB_HCA=^=mlx5_1,mlx5_7\n"
                                             "srun vllm serve m --nnodes 2 -tp 8 -dp 2 --all2all-backend ";
    const std::string sglang = "python3 -m sglang.launch_server --disaggregation-mode prefill";
    const std::string backend = sglang + " --disaggregation-transfer-backend ";
    requireFaults("infiniband", {{with("OtherConnector"), "not-understood"},
                                 {"#SBATCH --nodes=1\n" + with("MoRIIOConnector"), "not-understood"},
                                 {"vllm serve m --kv_transfer_config.kv_connector=Other", "not-understood"},
                                 {with("OtherConnector") + " &\n" + with("OtherConnector") + " --port 8001", ""},
                                 {with("OffloadingConnector"), ""},
                                 {with(R"(MyOffloadingConnector","kv_connector_module_path":"mine)"), "not-understood"},
                                 {with("LMCacheConnectorV1"), ""},
                                 {"LMCACHE_CONFIG_FILE=pd.yaml " + with("LMCacheConnectorV1"), "not-understood"},
                                 {experts + "mori", "not-understood"},
                                 {experts + "allgather_reducescatter", ""},
                                 {"vllm serve m -tp 8 --all2all-backend mori", ""},
                                 {sglang, ""},
                                 {backend + "mooncake", ""},
                                 {backend + "fake", ""},
                                 {backend + "mori", "not-understood"},
                                 {backend + "$BACKEND", "not-understood"}});
    const Verdict verdict = verdictOnScript("\n" + with("OtherConnector"), test::demo("infiniband"));
    CHECK(trafficLines(verdict) == Names{"job.sh, vLLM: the cache over an unknown library"});
    CHECK(verdict.inputs.back().where.line == 3);
}

TEST_CASE("NCCL's rules count only where NCCL crosses the fabric") {
    const std::string wrong = onTwoNodes + "export NCCL_IB_HCA=mlx5_99\n";
    requireFaults("roce", {{wrong + "srun python train.py", "hca-no-match"},
                           {wrong + "srun osu_bw", ""},
                           {wrong + "srun nixlbench", ""},
                           {wrong + "srun vllm serve m -tp 2", ""},
                           {wrong + "srun vllm serve m -tp 2 --nnodes 2 --master-addr $A", "hca-no-match"},
                           {wrong + "srun osu_bw\nsrun python train.py", "hca-no-match"},
                           {wrong + "srun python train.py\nsrun vllm serve m", "hca-no-match"}});
    const std::string noRdma = onTwoNodes + "export NCCL_IB_DISABLE=1\n";
    requireFaults("nvl72", {{noRdma + "srun python train.py", "rdma-disabled"},
                            {"#SBATCH -w tray[01-02]\n" + noRdma + "srun python train.py", ""},
                            {"#SBATCH -w tray[18-19]\n" + noRdma + "srun python train.py", "rdma-disabled"},
                            {"#SBATCH -w tray[01-02]\n" + noRdma + "NCCL_MNNVL_ENABLE=0 srun python train.py",
                             "rdma-disabled setting-harms-machine"}});
}

TEST_CASE("a dead rail counts for any library, whatever NCCL is told") {
    const Verdict verdict = verdictOnScript("#SBATCH -N16\nexport NCCL_IB_DISABLE=1 NCCL_IB_HCA=none\nsrun osu_bw",
                                            test::demo("dgx-faults"));
    const auto down = std::ranges::find(verdict.findings, "hca-port-down", &Finding::rule);
    REQUIRE(down != verdict.findings.end());
    CHECK(down->severity == Severity::Error);
}

TEST_CASE("whole words of each program say what UCX carries") {
    const std::string start = onTwoNodes + "export NCCL_IB_HCA=mlx5_ib UCX_TLS=";
    const Cluster cluster = test::demo("infiniband");
    for (const auto& [script, expected] :
         ScriptCases{{"tcp,cuda\nsrun python -m cache.server --transport nixl", "ucx-off-rails"},
                     {"tcp,cuda\nsrun python -m cache.server --name nixl-test", ""},
                     {"rc,sm\nsrun osu_latency D D", "ucx-tls-invalid"},
                     {"rc,sm\nsrun osu_bw -d cuda", "ucx-tls-invalid"},
                     {"rc,sm\nsrun osu_latency H H", ""},
                     {"rc,sm\nsrun ./solver -d cudadata", ""},
                     {"rc,sm\nsrun ./solver -d cuda", ""}}) {
        INFO(script);
        const std::string faults = faultsOfScript(start + script, cluster);
        CHECK(faults.substr(std::min(faults.find("ucx"), faults.size())) == expected);
    }
}

TEST_CASE("Ray's workers have what `ray start` had, and what the program copies") {
    const std::string ray = "srun -N1 ray start --head --block &\nsrun -N1 ray start --address=$HEAD --block &\n";
    const std::string right = onTwoNodes + "export NCCL_IB_HCA=ibp\n";
    const std::string server = "vllm serve m -tp 16";
    requireFaults(
        "coreweave-ib",
        {{right + ray + server, ""},
         {onTwoNodes + "export NCCL_IB_HCA=none\n" + ray + "NCCL_IB_HCA=ibp " + server, ""},
         {onTwoNodes + "export NCCL_IB_HCA=mlx5_99\n" + ray + "wait", "hca-no-match"},
         {onTwoNodes + ray + "export NCCL_IB_HCA=ibp\n" + server, ""},
         {onTwoNodes + ray + "export NCCL_IB_HCA=mlx5_99\n" + server, "hca-no-match"},
         {right + ray + "export FI_LOG_LEVEL=warn\n" + server, "variable-not-exported"},
         {right + ray + "export FI_LOG_LEVEL=warn VLLM_RAY_EXTRA_ENV_VAR_PREFIXES_TO_COPY=A_,FI_\n" + server, ""},
         {right + ray + "export NCCL_IB_TIMEOUT=22\npython3 train.py", "variable-not-exported"},
         {right + ray + "export NCCL_IB_TIMEOUT=22\nray job submit -- python3 train.py", "variable-not-exported"},
         {right + ray +
              R"(ray job submit --runtime-env-json "{\"env_vars\": {\"A\": \"$A\", \"NCCL_NET\": \"Socket\"}}" -- python3 a.py)",
          "rdma-disabled"}});
}

TEST_CASE("a setting leaves a runtime environment as valid JSON") {
    const auto [before, after] = GENERATE(table<std::string, std::string>({
        {R"({"NCCL_IB_DISABLE": "1"})", "{}"},
        {R"({"NCCL_IB_DISABLE": "1", "A": "b"})", R"({ "A": "b"})"},
        {"{\"A\": \"b\",\n  \"NCCL_IB_DISABLE\" : \"1\"\n}", "{\"A\": \"b\"\n}"},
    }));
    const bool isEscaped = GENERATE(false, true);
    const auto scriptWith = [isEscaped](const std::string& variables) {
        const std::string json = "{\"env_vars\": " + variables + "}";
        return "#!/bin/bash\n" + onTwoNodes + "export NCCL_IB_HCA=ibp\nray start\nray job submit --runtime-env-json " +
               (isEscaped ? '"' + replaceAll(json, "\"", "\\\"") + '"' : "'" + json + "'") + " -- python3 a.py\n";
    };
    const Cluster cluster = test::demo("coreweave-ib");
    auto jobs = test::must(readJobs(scriptWith(before), "job.sh"));
    const Verdict verdict = test::must(checkJobs(jobs, {.cluster = &cluster}));
    CHECK(applyFixes(textsOf(jobs), verdict.findings, FixScope::All).texts.at("job.sh") == scriptWith(after));
}

TEST_CASE("a server's options must fit its nodes") {
    const std::string right = onTwoNodes + "export NCCL_IB_HCA=ibp\n";
    requireFaults(
        "coreweave-ib",
        {{right + "srun vllm serve m --nnodes 2 --master-addr $A", ""},
         {right + "srun vllm serve m --nnodes 4 --master-addr $A", "node-count-mismatch"},
         {right + "srun --gres=gpu:4 vllm serve m -tp 4 -pp 4 --nnodes 2", "node-count-mismatch"},
         {right + "srun tune run --nnodes 4 --nproc_per_node 8 --rdzv_endpoint $A recipe", "node-count-mismatch"},
         {right + "srun sglang serve --nnodes 2 --tp 3 --dist-init-addr $A", "node-count-mismatch"},
         {"VLLM_NIXL_SIDE_CHANNEL_HOST=0.0.0.0 vllm serve m" + withNixl, ""},
         {right + "own() { export VLLM_HOST_IP=$(hostname -i); }\nsrun bash -c \"$(declare -f own); own; vllm serve m "
                  "--nnodes 2\"",
          ""},
         {right + "srun -N3 python train.py", "node-count-mismatch"},
         {right + "sglang serve --nnodes $N --node-rank $R --dist-init-addr localhost:1", "rendezvous-loopback"},
         {right + "export VLLM_HOST_IP=$(hostname -i)\nsrun vllm serve m --nnodes 2", "own-address-unreachable"},
         {right + "srun bash -c 'VLLM_HOST_IP=$(hostname -i) vllm serve m --nnodes 2'", ""},
         {"SGLANG_HOST_IP=127.0.0.1 sglang serve --tp 8 --disaggregation-mode decode --disaggregation-ib-device ibp0",
          "own-address-unreachable"},
         {right + "srun sglang serve --nnodes 2 --dist-init-addr 127.0.0.1:5000", "rendezvous-loopback"},
         {right + "srun --ntasks-per-node=8 vllm serve m", "server-started-per-gpu"},
         {right + "srun --ntasks-per-node=8 bash -c 'vllm serve m --port 800$SLURM_LOCALID'", ""},
         {right + "torchrun --nproc-per-node 8 --no-python vllm serve m", "server-started-per-gpu"}});
}

TEST_CASE("a launch must give every node one start, one rank and a way to the others") {
    const std::string right = onTwoNodes + "export NCCL_IB_HCA=ibp\n";
    const std::string torchrun = "torchrun --nproc-per-node 8 --rdzv-endpoint $A:1 ";
    const std::string perGpu = right + "srun --ntasks-per-node=8 ";
    const std::string ob1 = right + "mpirun -x NCCL_IB_HCA --mca pml ob1 ";
    requireFaults(
        "coreweave-ib",
        {{perGpu + torchrun + "--nnodes 2 a.py", "server-started-per-gpu"},
         {right + "srun --ntasks=16 " + torchrun + "--nnodes 2 a.py", "server-started-per-gpu"},
         {right + "srun --ntasks=2 " + torchrun + "--nnodes 2 a.py", ""},
         {right + "srun apptainer exec x.sif " + torchrun + "--nnodes 2 --node_rank 0 a.py", "node-count-mismatch"},
         {perGpu + "accelerate launch --num_machines 2 a.py", "server-started-per-gpu"},
         {perGpu + "bash -c '[ $SLURM_LOCALID = 0 ] && " + torchrun + "--nnodes 2 a.py'", ""},
         {right + "srun " + torchrun + "--nnodes 2 --node_rank 0 a.py", "node-count-mismatch"},
         {right + "srun " + torchrun + "--nnodes 2 --node_rank 0 --rdzv_backend c10d a.py", ""},
         {right + "srun bash -c '" + torchrun + "--nnodes 2 --node_rank $SLURM_NODEID a.py'", ""},
         {right + "srun vllm serve m --nnodes 2 --node-rank 0", "node-count-mismatch"},
         {right + "srun -N1 -w $A vllm serve m --nnodes 2 --node-rank 0 &\n"
                  "srun -N1 -w $B vllm serve m --nnodes 2 --node-rank 1 --headless",
          ""},
         {right + "srun vllm serve m -tp 16", "node-count-mismatch"},
         {right + "srun sglang serve --tp 8 --dp 2 --nnodes 2", "node-count-mismatch"},
         {right + "srun sglang serve --tp 16 --dp 2 --enable-dp-attention --nnodes 2", ""},
         {right + "srun sglang serve --tp 4 --pp 3 --nnodes 2", "node-count-mismatch"},
         {right + "srun -N1 -w $B vllm serve m --nnodes 2 --node-rank 1", "node-count-mismatch"},
         {right + "srun ./join-ray &\nvllm serve m -tp 16", ""},
         {"export NCCL_IB_HCA=ibp\nvllm serve m -tp 16", ""},
         {"export NCCL_IB_HCA=ibp\nsglang serve --nnodes 2 --node-rank ${RANK:-0} --dist-init-addr 127.0.0.1:1",
          "rendezvous-loopback"},
         {right + "srun " + torchrun + "--nnodes 2 --no-python all_reduce_perf", "mpi-ranks-apart"},
         {ob1 + "--mca btl self,vader python a.py", "mpi-ranks-apart"},
         {ob1 + "--mca btl ^openib all_reduce_perf", ""},
         {right + "mpirun -x NCCL_IB_HCA --mca btl self,vader all_reduce_perf", ""},
         {"docker run --gpus all --ipc host -e NCCL_SOCKET_IFNAME=ib9 vllm/vllm-openai m -tp 2", "ifname-no-match"}});
}

TEST_CASE("a workload's Pods must be as many as its program expects, each with its own rank") {
    const auto pods = [](const std::string& command) {
        return "{spec: {hostIPC: true, containers: [{name: main, args: ['" + command + "'], " +
               (hasText(command, "vllm serve") ? "" : "command: [sh, -c], ") +
               "resources: {limits: {nvidia.com/gpu: 4}}}]}}";
    };
    const auto group = [&](const std::string& workersRank) {
        const std::string server = "sglang serve --nnodes 2 --dist-init-addr $A --node-rank ";
        return "{kind: LeaderWorkerSet, spec: {leaderWorkerTemplate: {size: 2, leaderTemplate: " + pods(server + "0") +
               ", workerTemplate: " + pods(server + workersRank) + "}}}";
    };
    const auto training = [&](const std::string& nodes) {
        return "{kind: PyTorchJob, spec: {pytorchReplicaSpecs: {Worker: {replicas: 2, template: " +
               pods("torchrun --nnodes " + nodes + " a.py") + "}}}}";
    };
    const std::string service = pods("vllm serve m -tp 8");
    const Cluster cluster = test::demo("tcp");
    for (const auto& [manifest, isWrong] : std::initializer_list<std::pair<std::string, bool>>{
             {group("0"), true},
             {group("1"), false},
             {group("$LWS_WORKER_INDEX"), false},
             {training("4"), true},
             {training("2"), false},
             {training("1:4"), false},
             {"{kind: Job, spec: {parallelism: 3, template: " + pods("torchrun --nnodes 4 a.py") + "}}", false},
             {"{kind: LLMInferenceService, spec: {template: " + service.substr(7) + "}", true}}) {
        INFO(manifest);
        auto jobs = test::must(readJobs(manifest, "job.yaml"));
        const Verdict verdict = test::must(checkJobs(jobs, {.cluster = &cluster}));
        CHECK(std::ranges::count(verdict.findings, "node-count-mismatch", &Finding::rule) == (isWrong ? 1 : 0));
    }
}

TEST_CASE("Pods are judged by what their programs send") {
    // The Pod's own keys, its container's, and the expected findings with their severity.
    const auto [demo, pod, container, expected] = GENERATE(table<const char*, std::string, std::string, std::string>({
        {"coreweave-ib", "", "command: [sglang, serve, --tp, '4']", ""},
        {"coreweave-ib", "", "command: [sglang, serve, --tp, '8']", "error node-count-mismatch"},
        {"coreweave-ib", "", "command: [sglang, serve, --nnodes, '4']",
         "error rdma-resource-missing, warning node-count-mismatch"},
        {"coreweave-ib", "", "command: [torchrun, --standalone, serve.py, --role, prefill]",
         "warning rdma-resource-missing"},
        {"nvl72", "resourceClaims: [{name: c, resourceClaimTemplateName: channel}], ",
         "command: [sglang, serve, --nnodes, '2'], env: [{name: NCCL_IB_TC, value: '0'}]",
         "warning rdma-resource-missing"},
        {"sparks", "", "command: [vllm, serve, m, -tp, '4']", "warning gpu-missing"},
        {"coreweave-ib", "", "NIXL", "error rdma-resource-missing"},
        {"nvl72", "", "NIXL", "error rdma-resource-missing"},
        {"nvl72", "resourceClaims: [{name: c, resourceClaimTemplateName: channel}], ", "NIXL",
         "warning rdma-resource-missing"},
    }));
    const std::string program =
        replaceAll(container, "NIXL",
                   "command: [vllm, serve, m, --kv-transfer-config, NixlConnector], "
                   "env: [{name: VLLM_NIXL_SIDE_CHANNEL_HOST, valueFrom: {fieldRef: {fieldPath: status.podIP}}}]");
    auto jobs =
        test::must(readJobs("{kind: ComputeDomain, spec: {channel: {resourceClaimTemplate: {name: channel}}}}\n---\n"
                            "{kind: StatefulSet, spec: {replicas: 2, template: {spec: {hostIPC: true, " +
                                pod + "containers: [{name: a, " + program + ", resources: {claims: [" +
                                (pod.empty() ? "" : "{name: c}") + "], limits: {nvidia.com/gpu: 4}}}]}}}}",
                            "job.yaml"));
    const Cluster cluster = test::demo(demo);
    Names said;
    for (const Finding& finding : test::must(checkJobs(jobs, {.cluster = &cluster})).findings)
        if (finding.severity != Severity::Note)
            said.push_back(std::string(nameOf(finding.severity)) + " " + finding.rule);
    CHECK(join(said, ", ") == expected);
}

TEST_CASE("a Pod's way to the fabric is told from what it asks for") {
    const auto faultsOf = [](const char* demo, const std::string& annotations, const std::string& container) {
        auto jobs = test::must(readJobs("{kind: StatefulSet, spec: {replicas: 2, template: {metadata: {annotations: {" +
                                            annotations + "}}, spec: {containers: [{name: a, " + container + "}]}}}}",
                                        "job.yaml"));
        const Cluster cluster = test::demo(demo);
        Names rules;
        for (const Finding& finding : test::must(checkJobs(jobs, {.cluster = &cluster})).findings)
            rules.push_back(finding.rule);
        return rules;
    };
    const std::string withDevices = "resources: {limits: {nvidia.com/gpu: 8, example.com/rdma: 8}}";
    CHECK(contains(faultsOf("roce", "", withDevices), "gid-empty"));
    CHECK_FALSE(
        contains(faultsOf("roce", "example.com/pod-networks: '[{\"name\": \"rdma\"}]'", withDevices), "gid-empty"));
    CHECK_FALSE(contains(faultsOf("infiniband", "", withDevices), "gid-empty"));
    CHECK(contains(faultsOf("infiniband", "",
                            "volumeMounts: [{mountPath: /dev/infiniband}], resources: {limits: {nvidia.com/gpu: 8}}"),
                   "rdma-resource-missing"));
}
