#include "jobfile/Reading.h"

using namespace weft;
using namespace weft::test;

namespace {

// In `text`, SPEC is the spec of a Pod with GPUs and NCCL_A=x, and POD its template. CPU is a template without either.
std::vector<Job> jobsOfKind(std::string text) {
    text = replaceAll(replaceAll(text, "POD", "{spec: SPEC}"), "CPU", "{spec: {containers: [{name: c}]}}");
    text =
        replaceAll(text, "SPEC", "{containers: [{name: main, image: 'a:1', env: [{name: NCCL_A, value: x}], GPUS}]}");
    return must(readJobs(replaceAll(text, "GPUS", "resources: {limits: {nvidia.com/gpu: 8}}"), "job.yaml"));
}

// Of each job: what follows the object's name, its nodes, `*` for copies, and its NCCL_A.
std::string outline(const std::string& text) {
    Names all;
    for (const Job& job : jobsOfKind(text))
        all.push_back(fmt::format("{}:{}{}:{}", job.name.substr(job.name.find('/') + 1),
                                  job.nodeCount ? std::to_string(*job.nodeCount) : "?", job.nodesMayBeCopies ? "*" : "",
                                  fate(job, "NCCL_A")));
    return join(all, " ");
}

Names inputsWith(const std::vector<Job>& jobs, Input::Fate wanted) {
    Names names;
    for (const Job& job : jobs)
        for (const Input& input : job.inputs)
            if (input.fate == wanted)
                names.push_back(input.what);
    return names;
}

Job claimant(const std::string& claim, const std::string& own, const std::string& others) {
    return jobsOfKind("{kind: Pod, spec: {resourceClaims: [{name: c, " + claim +
                      "}], containers: [{resources: {claims: [" + own + "]}}]}}\n---\n" + others)
        .front();
}

std::string claimTemplate(const std::string& requests) {
    return "{kind: ResourceClaimTemplate, metadata: {name: t}, spec: {spec: {devices: {requests: [" + requests +
           "]}}}}";
}

} // namespace

TEST_CASE("each kind's Pods form its jobs") {
    const auto [manifest, expected] = GENERATE(table<std::string, std::string>({
        {"kind: Deployment, spec: {replicas: 3, template: POD}", ":3*:x"},
        {"kind: NIMService, spec: {multiNode: {parallelism: {pipeline: 2}}, env: [{name: NCCL_A, value: x}], GPUS}",
         ":2:x"},
        {"kind: Deployment, spec: {replicas: 0, template: POD}", ":?*:x"},
        {"kind: DaemonSet, spec: {template: POD}", ":?*:x"},
        {"kind: CronJob, spec: {jobTemplate: {spec: {parallelism: 2, template: POD}}}", ":2:x"},
        {"kind: Job, spec: {tasks: [{name: a, template: POD}, {name: b, replicas: 3, template: POD}]}", ":4:x"},
        {"kind: TFJob, spec: {tfReplicaSpecs: {PS: {template: CPU}, Worker: {replicas: 2, template: POD}}}", ":2:x"},
        {"kind: LeaderWorkerSet, spec: {replicas: 5, leaderWorkerTemplate: {size: 2, workerTemplate: POD}}", ":2:x"},
        {"kind: DisaggregatedSet, spec: {roles: [{name: a, spec: {leaderWorkerTemplate: {size: 2, workerTemplate: "
         "POD}}},"
         "{name: b, spec: {leaderWorkerTemplate: {workerTemplate: {spec: {containers: [{GPUS}]}}}}}]}",
         "/a:2:x /b:1:none"},
        {"kind: JobSet, spec: {replicatedJobs: [{name: prefill, template: {spec: {template: POD}}}, {name: decode, "
         "replicas: 2, template: {spec: {template: {spec: {containers: [{GPUS}]}}}}}]}",
         "/decode:2:none /prefill:1:x"},
        {"kind: RayCluster, spec: {headGroupSpec: {template: CPU}, workerGroupSpecs: [{replicas: 2, numOfHosts: 2, "
         "template: POD}]}",
         ":4:x"},
        {"kind: RayJob, spec: {rayClusterSpec: {headGroupSpec: {template: POD}, workerGroupSpecs: [{groupName: a, "
         "replicas: 1, template: POD}, {groupName: b, template: POD}]}}",
         ":2:x /b:2:x"},
        {"kind: RayCluster, spec: {enableInTreeAutoscaling: true, workerGroupSpecs: [{replicas: 1, maxReplicas: 9, "
         "template: POD}]}",
         ":?:x"},
        {"kind: RayService, spec: {serveConfigV2: 'applications: [{name: a, runtime_env: {env_vars: {NCCL_A: y}}}, "
         "{name: b}]', rayClusterConfig: {headGroupSpec: {template: POD}}}",
         "/a:1:y /b:1:x"},
        {"kind: RayJob, spec: {clusterSelector: {ray.io/cluster: c}, runtimeEnvYAML: 'env_vars: {NCCL_A: y}'}", ":?:y"},
        {"kind: InferenceService, spec: {predictor: {minReplicas: 4, model: {env: [{name: NCCL_A, value: y}]}}}",
         ":1:y"},
        {"kind: LLMInferenceService, spec: {replicas: 3, parallelism: {data: 32, dataLocal: 8}, template: SPEC, "
         "worker: "
         "SPEC, prefill: {template: {containers: [{name: main, GPUS}]}}}",
         "/decode:4:x /prefill:1:none"},
        {"kind: DynamoGraphDeployment, spec: {envs: [{name: NCCL_A, value: x}], services: {Front: {}, A: {replicas: 4, "
         "multinode: {nodeCount: 2}, resources: {limits: {gpu: '8'}}}, B: {envs: [{name: NCCL_A, value: y}], "
         "resources: {limits: {gpu: '1'}}}}}",
         "/A:2:x /B:1:y"},
        {"kind: DynamoGraphDeployment, spec: {env: [{name: NCCL_A, value: y}], components: [{name: a, podTemplate: "
         "POD},"
         "{name: b, multinode: {nodeCount: 3}, podTemplate: {spec: {containers: [{name: main, GPUS}]}}}]}",
         "/a:1:x /b:3:y"},
        {"kind: PodCliqueSet, spec: {template: {podCliqueScalingGroups: [{name: g, replicas: 5, cliqueNames: [l, w]}], "
         "cliques: [{name: l, spec: {podSpec: SPEC}}, {name: w, spec: {replicas: 2, podSpec: SPEC}}, {name: o, spec: "
         "{replicas: 2, podSpec: SPEC}}]}}",
         "/g:3:x /o:2*:x"},
        {"apiVersion: example.com/v1, kind: Served, spec: {a: {replicas: 2, podSpec: SPEC}, b: {template: POD}}",
         "/a:2*:x /b:?*:x"},
        {"apiVersion: example.com/v1, kind: Wrapper, spec: {parts: [{apiVersion: batch/v1, kind: Job, spec: "
         "{parallelism: 2, template: POD}}]}",
         ":2:x"},
    }));
    CAPTURE(manifest);
    CHECK(outline("{" + manifest + "}") == expected);
    CHECK(inputsWith(jobsOfKind("{" + manifest + "}"), Input::Fate::NotUnderstood).empty());
}

TEST_CASE("a TrainJob and its runtime are one job") {
    const std::string trainJob = R"(kind: TrainJob
spec:
  runtimeRef: {name: r, kind: TrainingRuntime}
  trainer:
    command: [torchrun, t.py]
    numProcPerNode: 4
    env: [{name: NCCL_A, value: y}]
    resourcesPerNode: {limits: {rdma/ib: 1}}
  runtimePatches:
  - trainingRuntimeSpec: {template: {spec: {replicatedJobs: [{name: node, template: {spec: {template: {spec: {
      containers: [{name: node, volumeMounts: [{name: s, mountPath: /dev/shm}]}]}}}}}]}}}
)";
    const auto jobs = jobsOfKind(trainJob + R"(---
kind: TrainingRuntime
metadata: {name: r}
spec:
  mlPolicy: {numNodes: 3}
  template: {spec: {replicatedJobs: [{name: node, template: {spec: {template: {spec: {hostNetwork: true,
    containers: [{name: node, GPUS, env: [{name: NCCL_A, value: x}, {name: NCCL_B, value: b}]}]}}}}}]}}
)");
    REQUIRE(jobs.size() == 1);
    const Job& job = jobs.front();
    CHECK(fate(job, "NCCL_A") + fate(job, "NCCL_B") == "yb");
    CHECK(job.nodeCount == 3);
    CHECK(job.gpusPerNode == 4);
    CHECK(job.container->resources.size() == 2);
    CHECK(job.container->attachment == Attachment::Host);
    CHECK(job.container->hasDefaultShm == false);
    CHECK(job.container->mayLockMemory == false);
    CHECK(inputsWith(jobs, Input::Fate::NotUnderstood).empty());

    const auto alone = jobsOfKind(trainJob);
    CHECK(inputsWith(alone, Input::Fate::NotGiven) == Names{"training runtime r"});
    CHECK_FALSE(alone.front().container->mayLockMemory.has_value());
    CHECK(jobsOfKind("{kind: TrainJob, spec: {runtimeRef: {name: r}}}\n---\n{kind: Pod, spec: SPEC}").size() == 2);
}

TEST_CASE("an InferenceService is laid over its runtime") {
    CHECK(outline(R"(kind: InferenceService
spec: {predictor: {model: {runtime: r, GPUS}, workerSpec: {pipelineParallelSize: 3}}}
---
kind: ClusterServingRuntime
metadata: {name: r}
spec:
  containers: [{name: kserve-container, env: [{name: NCCL_A, value: x}]}]
  workerSpec: {tensorParallelSize: 8, containers: [{name: worker-container, GPUS, env: [{name: NCCL_A, value: x}]}]}
)") == ":3:x");
}

TEST_CASE("what an operator adds to its Pods") {
    const std::string ray = R"(kind: RayJob
spec:
  entrypoint: NCCL_ALGO=c python train.py --steps 3
  runtimeEnvYAML: "env_vars:\n  NCCL_B: \"b\"\n"
  rayClusterSpec: {headGroupSpec: {template: CPU}, workerGroupSpecs: [{replicas: 2, rayStartParams: {}, template: POD}]}
)";
    const auto jobs = jobsOfKind(ray);
    const Job& job = jobs.front();
    CHECK(job.container->hasDefaultShm == false);
    CHECK(writtenAt(job, job.setting("NCCL_B")->valueSpan) == R"(\"b\")");
    CHECK(std::ranges::count(job.invocations, "ray", &Invocation::program) == 1);
    CHECK(job.command == "train.py");
    CHECK(inputsWith(jobs, Input::Fate::NotUnderstood) == Names{"NCCL_ALGO"}); // only the driver has it
    CHECK(jobsOfKind(replaceAll(ray, "{}", "{plasma-directory: /tmp}")).front().container->hasDefaultShm == true);

    const Job served =
        jobsOfKind("{kind: LLMInferenceService, metadata: {annotations: {k8s.v1.cni.cncf.io/networks: n}}, "
                   "spec: {parallelism: {tensor: 4}, template: {containers: [{name: main, env: [{name: "
                   "KSERVE_INFER_ROCE, value: 'true'}, {name: VLLM_ADDITIONAL_ARGS, value: --seed 7}]}]}}}")
            .front();
    CHECK(served.command == "vllm");
    CHECK(served.container->networks == Names{"n"});
    CHECK(served.container->shmKib == 1024 * 1024);
    CHECK(fate(served, "NCCL_IB_HCA") == "?");

    const Job worker =
        jobsOfKind("{kind: DynamoGraphDeployment, spec: {services: {A: {multinode: {nodeCount: 2}, resources: "
                   "{limits: {gpu: 8, custom: {rdma/ib: 1}}}, extraPodSpec: {mainContainer: {args: "
                   "['python3 -m dynamo.sglang']}}}}}}")
            .front();
    CHECK(worker.command == "dynamo.sglang");
    CHECK(worker.container->hasRdmaDevices == true);
    CHECK(worker.container->shmKib == 8 * 1024 * 1024);
}

TEST_CASE("a leader's server counts for the workers that join its Ray cluster") {
    const std::string set =
        "{kind: LeaderWorkerSet, spec: {leaderWorkerTemplate: {size: 2, leaderTemplate: {spec: {containers: [{GPUS, "
        "command: [sh, -c, 'ray start --head; OWN vllm serve m']}]}}, workerTemplate: {spec: {containers: [{GPUS, "
        "command: [ray, start, --address, $(LWS_LEADER_ADDRESS)]}]}}}}}";
    const auto alike = jobsOfKind(replaceAll(set, "OWN", ""));
    REQUIRE(alike.size() == 1);
    CHECK(std::ranges::count(alike.front().invocations, "vllm", &Invocation::program) == 1);
    const Job worker = jobsOfKind(replaceAll(set, "OWN", "NCCL_A=x")).back();
    CHECK(fate(worker, "NCCL_A") == "x");
}

TEST_CASE("what holds no Pod is harmless only if Weft knows its kind") {
    const auto jobs = jobsOfKind("{apiVersion: example.com/v1, kind: Model, metadata: {name: m}}\n---\n"
                                 "{apiVersion: monitoring.coreos.com/v1, kind: PodMonitor}");
    CHECK(holdsOnlyAccounts(jobs.front()));
    CHECK(inputsWith(jobs, Input::Fate::NotUnderstood) == Names{"Model/m"});
    CHECK(inputsWith(
              jobsOfKind("{kind: RayCluster, spec: {workerGroupSpecs: [{replicas: 2, template: POD}], headGroupSpec: "
                         "{template: {spec: {containers: [{env: [{name: NCCL_ALGO, value: b}]}]}}}}}"),
              Input::Fate::NotUnderstood) == Names{"NCCL_ALGO"});
}

TEST_CASE("a claim brings what its template asks for") {
    const std::string byTemplate = "resourceClaimTemplateName: t";
    const std::string nic = "deviceClassName: dranet, selectors: [{cel: {expression: 'a[\"dra.net\"].rdma == true'}}]";
    for (const std::string& request : {nic, "exactly: {" + nic + "}", "firstAvailable: [{" + nic + "}]"}) {
        const Job job = claimant(byTemplate, "", claimTemplate("{name: n, " + request + "}"));
        CHECK(job.container->hasRdmaDevices == true);
        CHECK(job.container->attachment == Attachment::Secondary);
        CHECK(job.container->hasImexChannel == false);
    }
    const Job gpus = claimant("source: {" + byTemplate + "}", "{name: c}",
                              claimTemplate("{name: g, exactly: {deviceClassName: big, count: 4}}") +
                                  "\n---\n{kind: DeviceClass, metadata: {name: big}, spec: {selectors: [{cel: "
                                  "{expression: device.driver == 'gpu.nvidia.com'}}]}}");
    CHECK(gpus.gpusPerNode == 4);
    CHECK(gpus.container->hasRdmaDevices == false);

    const std::string domain = "{kind: ComputeDomain, spec: {channel: {resourceClaimTemplate: {name: t}}}}";
    const Job channel = claimant(byTemplate, "{name: c}", domain);
    CHECK(channel.container->hasImexChannel == true);
    CHECK(channel.container->hasRdmaDevices == false);
    CHECK(channel.container->attachment == Attachment::Private);
    CHECK(claimant(byTemplate, "", domain).container->hasImexChannel == false); // the container must name it too

    const Job unknown = claimant("resourceClaimName: s", "", "");
    CHECK(inputsWith({unknown}, Input::Fate::NotGiven) == Names{"ResourceClaim s"});
    CHECK_FALSE(unknown.container->hasRdmaDevices.has_value());
    CHECK_FALSE(unknown.container->hasImexChannel.has_value());
    CHECK(unknown.container->attachment == Attachment::Secondary);
}

TEST_CASE("another tool's task is not understood, nor are its settings") {
    const auto jobs = jobsOfKind("name: a\nresources: {accelerators: 'H100:8'}\nrun: NCCL_IB_HCA=x torchrun a.py\n");
    CHECK(inputsWith(jobs, Input::Fate::NotUnderstood) == Names{"task/a", "NCCL_IB_HCA"});
}
