#include "base/YamlText.h"
#include "export/PodTemplate.h"
#include "export/RankProcess.h"

#include <fmt/format.h>

// The Kubernetes kinds in which each Pod starts its own ranks.
namespace weft {
namespace {

Lines jobProcess(const ResolvedPlan& resolved, const PodPlace& place) {
    return rankProcess(resolved, launch::launchOf(resolved), place);
}

Lines indexedJobSpec(const ResolvedPlan& resolved, const std::string& master, const Lines& extraPodSpec) {
    Lines spec{"completionMode: Indexed",
               "completions: " + resolved.answer("nodes"),
               "parallelism: " + resolved.answer("nodes"),
               "# A Pod that restarts alone cannot rejoin the others.",
               "backoffLimit: 0",
               "template:"};
    const Lines process = jobProcess(resolved, {"$JOB_COMPLETION_INDEX", master});
    return spec.add(fabricPodTemplate(resolved, "main", process, Lines{"restartPolicy: Never"}.add(extraPodSpec)), 2);
}

} // namespace

Result<Draft> writePod(ResolvedPlan& resolved) {
    Lines pod = objectHead(resolved, "v1", "Pod");
    pod.add(networkAnnotations(resolved), 2).add("spec:").add("  restartPolicy: Never");
    return manifest(resolved, "A Pod",
                    pod.add(fabricPodSpec(resolved, "main", jobProcess(resolved, {"0", "127.0.0.1"})), 2));
}

Result<Draft> writeIndexedJob(ResolvedPlan& resolved) {
    noteLoneBenchmark(resolved);
    const std::string name = resolved.answer("name");
    Lines objects = objectHead(resolved, "v1", "Service", false);
    objects.add({"spec:", "  # Gives each Pod a name in DNS, even before it is ready.", "  clusterIP: None",
                 "  publishNotReadyAddresses: true", "  selector:", "    " + jobLabel(resolved), "---"});
    objects.add(objectHead(resolved, "batch/v1", "Job")).add("spec:");
    objects.add(indexedJobSpec(resolved, fmt::format("{0}-0.{0}", name), {"subdomain: " + yamlScalar(name)}), 2);
    return manifest(resolved, "An Indexed Job and its Service", objects);
}

Result<Draft> writeJobSet(ResolvedPlan& resolved) {
    noteLoneBenchmark(resolved);
    Lines set = objectHead(resolved, "jobset.x-k8s.io/v1alpha2", "JobSet");
    set.add({"spec:", "  network:", "    enableDNSHostnames: true", "    publishNotReadyAddresses: true",
             "  replicatedJobs:", "    - name: node", "      replicas: 1", "      template:", "        spec:"});
    set.add(indexedJobSpec(resolved, fmt::format("{0}-node-0-0.{0}", resolved.answer("name")), {}), 10);
    return manifest(resolved, "A JobSet", set);
}

Result<Draft> writePyTorchJob(ResolvedPlan& resolved) {
    noteLoneBenchmark(resolved);
    const std::int64_t workers = resolved.number("nodes") - 1;
    Lines job = objectHead(resolved, "kubeflow.org/v1", "PyTorchJob");
    job.add({"spec:", "  nprocPerNode: " + yamlQuoted(resolved.answer("gpus-per-node")),
             "  runPolicy:", "    # Or the other Pods keep their GPUs after one has failed.",
             "    cleanPodPolicy: Running", "  pytorchReplicaSpecs:",
             "    # The operator sets MASTER_ADDR and MASTER_PORT, and RANK to the number of the Pod.",
             "    Master:", "      replicas: 1", "      restartPolicy: Never",
             workers > 0 ? "      template: &pod" : "      template:"});
    job.add(fabricPodTemplate(resolved, "pytorch", jobProcess(resolved, {"$RANK"}), {}), 8);
    if (workers > 0)
        job.add({"    Worker:", fmt::format("      replicas: {}", workers), "      restartPolicy: Never",
                 "      template: *pod"});
    return manifest(resolved, "A PyTorchJob for version 1 of Kubeflow's training operator (Trainer 2 has none)", job);
}

Result<Draft> writeTrainJob(ResolvedPlan& resolved) {
    noteLoneBenchmark(resolved);
    constexpr std::string_view version = "trainer.kubeflow.org/v1alpha1";
    Lines objects = objectHead(resolved, version, "TrainingRuntime", false);
    objects.add({"    trainer.kubeflow.org/framework: torch",
                 "spec:", "  mlPolicy:", "    numNodes: " + resolved.answer("nodes"), "    torch: {}",
                 "  template:", "    spec:", "      replicatedJobs:", "        - name: node",
                 "          template:", "            metadata:", "              labels:",
                 "                trainer.kubeflow.org/trainjob-ancestor-step: trainer",
                 "            spec:", "              # A Pod that restarts alone cannot rejoin the others.",
                 "              backoffLimit: 0", "              template:"});
    const Lines process = jobProcess(resolved, {"$PET_NODE_RANK", "$PET_MASTER_ADDR", "$PET_MASTER_PORT"});
    objects.add(fabricPodTemplate(resolved, "node", process, {"restartPolicy: Never"}), 16).add("---");
    objects.add(objectHead(resolved, version, "TrainJob"));
    objects.add({"spec:", "  runtimeRef:", "    name: " + yamlScalar(resolved.answer("name")),
                 "    kind: TrainingRuntime", "  # Without this section, the Pods are not given their PET_ variables.",
                 "  trainer:", "    numNodes: " + resolved.answer("nodes"),
                 "    numProcPerNode: " + resolved.answer("gpus-per-node")});
    return manifest(resolved, "A TrainJob and its TrainingRuntime, for Kubeflow Trainer 2", objects);
}

} // namespace weft
