#include "jobfile/Reading.h"

using namespace weft;
using namespace weft::test;

namespace {

// `container` and `spec` are entries of flow mappings.
std::string podTemplate(const std::string& container, const std::string& spec = {}, const std::string& metadata = {}) {
    return fmt::format("metadata: {{{}}}, spec: {{{} containers: [{{name: main, image: 'a:1', {}}}]}}", metadata, spec,
                       container);
}

Job podWith(const std::string& container, const std::string& spec = {}, const std::string& metadata = {}) {
    return jobIn("{kind: Pod, " + podTemplate(container, spec, metadata) + "}", "pod.yaml");
}

std::string mpiJob(const std::string& version, const std::string& launcher, const std::string& worker) {
    return "{apiVersion: kubeflow.org/" + version + ", kind: MPIJob, spec: {mpiReplicaSpecs: {Launcher: {template: {" +
           podTemplate(launcher) + "}}, Worker: {replicas: 4, template: {" + podTemplate(worker) + "}}}}}";
}

} // namespace

TEST_CASE("a Pod's env is expanded as Kubernetes does it") {
    const Job job = jobIn(R"yaml(kind: Pod
spec:
  containers:
  - name: sidecar
  - name: work
    resources: {limits: {nvidia.com/gpu: 8}}
    env:
    - {name: BASE, value: "ml\x785"}
    - name: NCCL_A
      value: $(BASE)_0,$$(BASE)
    - name: NCCL_B
      value: 1
    - name: LD_LIBRARY_PATH
      value: '/a:$LD_LIBRARY_PATH'
    - {name: NCCL_C, value: $(LATER)}
    - {name: NCCL_D, valueFrom: {secretKeyRef: {name: s, key: k}}}
    - {name: NCCL_E, value: "off"}
)yaml",
                          "pod.yaml");
    CHECK(fate(job, "NCCL_A") == "mlx5_0,$(BASE)");
    CHECK(fate(job, "NCCL_D") == "?");
    CHECK(writtenAt(job, job.setting("BASE")->valueSpan) == "\"ml\\x785\"");
    CHECK(writtenAt(job, job.setting("NCCL_A")->nameSpan) == "NCCL_A");
    REQUIRE(job.syntaxIssues.size() == 3);
    CHECK(job.syntaxIssues[0].kind == SyntaxIssue::Kind::ValueNotString);
    CHECK(writtenAt(job, job.syntaxIssues[1].where) == "'/a:$LD_LIBRARY_PATH'");
    CHECK(job.syntaxIssues[1].text == "$LD_LIBRARY_PATH");
    CHECK(job.syntaxIssues[2].name == "NCCL_C");
    CHECK(job.nodeCount == 1);
    CHECK(job.gpusPerNode == 8);
}

TEST_CASE("the shell inside a command is followed, with spans in the manifest") {
    const Job job = jobIn("\xef\xbb\xbf" + replaceAll(R"yaml(kind: Pod
spec:
  containers:
  - env:
    - {name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
    command: [bash, -c]
    args:
    - |
      export P=/a"$${P:+:$$P}"
      case "$NODE" in
        gpu01) export NCCL_A='x y' ;;
      esac
      case $HOSTNAME in gpu01) export NCCL_B=1 ;; esac
      exec torchrun --nnodes=2 t.py
)yaml",
                                                      "\n", "\r\n"),
                          "pod.yaml");
    CHECK(fate(job, "P") == "prepend /a");
    CHECK(fate(job, "NCCL_A") == "x y");
    CHECK(fate(job, "NCCL_A", "gpu02") == "none");
    CHECK(fate(job, "NCCL_B") == "?"); // a Pod has its own name
    CHECK(writtenAt(job, job.setting("NCCL_A")->valueSpan) == "'x y'");
    CHECK(job.setting("NCCL_A")->valueSpan.line == 11);
    CHECK(job.nodeCount == 2);
    CHECK(job.syntaxIssues.empty());
}

TEST_CASE("a Pod's network, devices, limits and nodes") {
    const Container bare = *podWith("").container;
    CHECK(bare.attachment == Attachment::Private);
    CHECK(bare.hasRdmaDevices == false);
    CHECK(bare.mayLockMemory == false);
    CHECK(bare.hasDefaultShm == true);

    const std::string rdma = "resources: {limits: {rdma/ib: 1}}, securityContext: {capabilities: {add: [IPC_LOCK]}}";
    CHECK(podWith(rdma).container->hasRdmaDevices == true);
    CHECK(podWith(rdma).container->mayLockMemory == true);
    CHECK_FALSE(podWith(rdma, "securityContext: {runAsUser: 1000},").container->mayLockMemory.has_value());
    CHECK_FALSE(podWith("resources: {limits: {example.com/thing: 1}}").container->hasRdmaDevices.has_value());
    CHECK(podWith(rdma, "hostNetwork: true,").container->attachment == Attachment::Host);
    CHECK(podWith("resources: {limits: {nvidia.com/ib_vf: 1}}").container->attachment == Attachment::Sriov);

    const Container multus =
        *podWith(rdma, "", R"(annotations: {k8s.v1.cni.cncf.io/networks: '[{"name": "a"}, {"name": "b"}]'})").container;
    CHECK(multus.attachment == Attachment::Secondary);
    CHECK(multus.networks == Names{"a", "b"});

    const Job placed =
        podWith("volumeMounts: [{name: s, mountPath: /dev/shm}]",
                "volumes: [{name: s, emptyDir: {medium: Memory, sizeLimit: 2Gi}}], affinity: {nodeAffinity: "
                "{requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: "
                "[{key: kubernetes.io/hostname, operator: NotIn, values: [gpu09]}]}]}}}, nodeName: gpu01,");
    CHECK(placed.container->hasDefaultShm == false);
    CHECK(placed.container->shmKib == 2 * 1024 * 1024);
    CHECK(placed.nodes == Names{"gpu01"});
    CHECK(placed.excludedNodes == Names{"gpu09"});
}

TEST_CASE("each kind's replicas give the node count") {
    const std::string pod = "{" + podTemplate("env: [{name: NCCL_A, value: x}]") + "}";
    const auto nodes = [&](const std::string& manifest) {
        const Job job = jobIn(replaceAll(manifest, "POD", pod), "job.yaml");
        return fate(job, "NCCL_A") == "x" ? job.nodeCount.value_or(0) : -1;
    };
    CHECK(nodes("{kind: Job, spec: {parallelism: 3, template: POD}}") == 3);
    CHECK(nodes("{kind: StatefulSet, spec: {replicas: 4, template: POD}}") == 4);
    CHECK(nodes("{kind: Deployment, spec: {replicas: $N, template: POD}}") == 0);
    CHECK(nodes("{kind: PyTorchJob, spec: {pytorchReplicaSpecs: {Master: &m {template: POD}, Worker: {<<: *m, "
                "replicas: 4}}}}") == 5);
    CHECK(nodes("{kind: JobSet, spec: {replicatedJobs: [{name: w, replicas: 2, template: {spec: {parallelism: 3, "
                "template: POD}}}]}}") == 6);
    CHECK(nodes("{kind: LeaderWorkerSet, spec: {replicas: 9, leaderWorkerTemplate: {size: 7, leaderTemplate: POD, "
                "workerTemplate: POD}}}") == 7);
    CHECK(nodes("{kind: TrainJob, spec: {trainer: {numNodes: 8, env: [{name: NCCL_A, value: x}]}}}") == 8);
    CHECK(nodes("kind: Service\n---\n{kind: Deployment, spec: {template: {spec: {containers: [{name: etcd}]}}}}\n---\n"
                "{kind: List, items: [{kind: Job, spec: {parallelism: 2, template: POD}}]}") == 2);
}

TEST_CASE("templates that differ are judged one by one") {
    const auto jobs =
        must(readJobs("{kind: PyTorchJob, metadata: {name: t}, spec: {pytorchReplicaSpecs: {Master: {template: {" +
                          podTemplate("env: [{name: NCCL_A, value: x}]") + "}}, Worker: {template: {" +
                          replaceAll(podTemplate(""), "a:1", "a:2") + "}}}}}",
                      "job.yaml"));
    REQUIRE(jobs.size() == 2);
    CHECK(jobs[1].name == "PyTorchJob/t (Worker)");
    CHECK(fate(jobs[0], "NCCL_A") == "x");
    CHECK(fate(jobs[1], "NCCL_A") == "not forwarded");
    CHECK(jobs[1].container->images == Names{"a:1", "a:2"});
    CHECK(jobs[1].nodeCount == 2);
}

TEST_CASE("an MPIJob's ranks have the workers' devices and only what mpirun forwards") {
    const std::string launcher =
        "env: [{name: NCCL_A, value: a}, {name: NCCL_B, value: b}], command: [mpirun], args: [-np, '8', "
        "-x, NCCL_A, -x, NCCL_C=c, bash, -c, 'case $NODE in gpu01) export NCCL_E=e;; esac; ./app']";
    const std::string worker =
        "env: [{name: NCCL_D, value: d}, {name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}], "
        "command: [sshd, -o, 'SetEnv=NODE=$(NODE)'], resources: {limits: {rdma/ib: 1}}";
    const Job job = jobIn(mpiJob("v2beta1", launcher, worker), "job.yaml");
    CHECK(fate(job, "NCCL_A") == "a");
    CHECK(fate(job, "NCCL_B") == "not forwarded");
    CHECK(fate(job, "NCCL_C") == "c");
    CHECK(fate(job, "NCCL_D") == "not forwarded");
    CHECK(fate(job, "NCCL_E") == "e");
    CHECK(job.nodeCount == 4);
    CHECK(job.launcher == Launcher::Mpirun);
    CHECK(job.container->hasRdmaDevices == true);
    CHECK(fate(jobIn(mpiJob("v1", launcher, worker), "job.yaml"), "NCCL_D") == "d");
}

TEST_CASE("a ConfigMap in one file serves a workload in another") {
    const TemporaryFolder folder;
    const std::string map =
        folder.write("map.yaml", "kind: ConfigMap\nmetadata: {name: m}\ndata:\n  NCCL_A: a\n  NCCL_B: b\n"
                                 "  nccl.conf: |\n    NCCL_C=c\n  run.sh: |\n    export NCCL_D=d\n    ./app\n");
    const std::string pod = folder.write(
        "pod.yaml",
        "{kind: Pod, " +
            podTemplate(
                "envFrom: [{configMapRef: {name: m}}], env: [{name: NCCL_B, value: own}], command: [/s/run.sh], "
                "volumeMounts: [{name: v, mountPath: /s}, {name: v, mountPath: /etc/nccl.conf, subPath: nccl.conf}]",
                "volumes: [{name: v, configMap: {name: m}}],") +
            "}");
    const auto jobs = must(loadJobs({pod, map}));
    REQUIRE(jobs.size() == 1);
    CHECK(fate(jobs[0], "NCCL_A") == "a");
    CHECK(fate(jobs[0], "NCCL_B") == "own");
    CHECK(fate(jobs[0], "NCCL_D") == "d");
    CHECK(jobs[0].setting("NCCL_C")->layer == Layer::ConfigFile);
    CHECK(writtenAt(jobs[0], jobs[0].setting("NCCL_C")->valueSpan) == "c");
    CHECK(contains(unreadIn(must(loadJobs({pod})).front()), "ConfigMap m"));
    CHECK(fate(must(loadJobs({map})).front(), "NCCL_A") == "a");
}
