#include "base/YamlText.h"
#include "export/PodTemplate.h"
#include "export/Preflight.h"
#include "export/Script.h"
#include "export/Writers.h"

#include <fmt/format.h>

// The Kubernetes kinds in which each Pod starts its own ranks.
namespace weft {
namespace {

constexpr std::string_view podNodeName = "$NODE_NAME";
constexpr int masterPort = 29500;
constexpr std::string_view applyUsage = "Start it with kubectl apply -f.";

// `master` is the first Pod's address, or empty when the operator provides it.
Lines rankProcess(const ResolvedPlan& resolved, std::string_view nodeRank, const std::string& master) {
    const SplitSettings settings = splitSettings(resolved);
    Lines script = lintDirective(resolved).add(settingsCode(settings.scripted, podNodeName));
    script.blank().add(gidLookupCode(resolved, podNodeName));
    if (resolved.answer("preflight") == "yes")
        script.blank().add(preflightFunction(resolved, podNodeName, true)).add("preflight");
    const launch::Launch launch = launch::launchOf(resolved);
    script.blank().add(nodeCode(launch, nodeRank, std::to_string(std::max<std::int64_t>(launch.nodes, 1))));

    Lines env = envItems(settings.listed);
    const auto addUnlessSet = [&](const char* name, const Lines& item) {
        if (!resolved.instruction(name))
            env.add(item);
    };
    if (hasText(script.text(), podNodeName))
        env.add(nodeNameItem());
    Lines process;
    if (!master.empty() && (launch.launcher != "once" || launch.nodes > 1)) {
        addUnlessSet("MASTER_ADDR", envItem("MASTER_ADDR", master));
        addUnlessSet("MASTER_PORT", envItem("MASTER_PORT", std::to_string(masterPort)));
        if (launch.nodes > 1 && !resolved.instruction("MASTER_PORT"))
            process = hostPortLines(resolved, masterPort);
    }
    if (!env.empty())
        process.add("env:").add(env, 2);
    return process.add("command: [bash, -c]").add("args:").add(scriptItem(script), 2);
}

Lines indexedJobSpec(const ResolvedPlan& resolved, const std::string& master, const Lines& extraPodSpec) {
    Lines spec{"completionMode: Indexed",
               "completions: " + resolved.answer("nodes"),
               "parallelism: " + resolved.answer("nodes"),
               "# A Pod that restarts alone cannot rejoin the others.",
               "backoffLimit: 0",
               "template:"};
    const Lines process = rankProcess(resolved, "$JOB_COMPLETION_INDEX", master);
    return spec.add(fabricPodTemplate(resolved, "main", process, Lines{"restartPolicy: Never"}.add(extraPodSpec)), 2);
}

Draft manifest(const ResolvedPlan& resolved, std::string_view what, const Lines& objects) {
    return {headerComment(resolved, what, applyUsage).add(objects).text(), resolved.instructions,
            resolved.answer("name") + ".yaml"};
}

} // namespace

Result<Draft> writePod(ResolvedPlan& resolved) {
    Lines pod = objectHead(resolved, "v1", "Pod");
    pod.add(networkAnnotations(resolved), 2).add("spec:").add("  restartPolicy: Never");
    return manifest(resolved, "A Pod",
                    pod.add(fabricPodSpec(resolved, "main", rankProcess(resolved, "0", "127.0.0.1")), 2));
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
    job.add(fabricPodTemplate(resolved, "pytorch", rankProcess(resolved, "$RANK", ""), {}), 8);
    if (workers > 0)
        job.add({"    Worker:", fmt::format("      replicas: {}", workers), "      restartPolicy: Never",
                 "      template: *pod"});
    return manifest(resolved, "A PyTorchJob for version 1 of Kubeflow's training operator (Trainer 2 has none)", job);
}

} // namespace weft
