#include "base/YamlText.h"
#include "export/Launch.h"
#include "export/PodTemplate.h"
#include "export/Preflight.h"
#include "export/Script.h"
#include "export/Writers.h"

#include <fmt/format.h>

// The Kubernetes kinds in which each Pod starts its own ranks.
namespace weft {
namespace {

constexpr std::string_view podNodeName = "$NODE_NAME";
constexpr std::string_view applyUsage = "Start it with kubectl apply -f.";

// `master` is the first Pod's address, or empty when the operator provides it.
Lines rankProcess(const Design& design, std::string_view nodeRank, const std::string& master) {
    const SplitSettings settings = splitSettings(design);
    Lines script = lintDirective(design).add(settingsCode(settings.scripted, podNodeName));
    if (design.answer("preflight") == "yes")
        script.blank().add(preflightFunction(design, podNodeName, true)).add("preflight");
    script.blank().add(nodeCode(design, nodeRank, std::to_string(std::max<std::int64_t>(design.number("nodes"), 1))));

    Lines env = envItems(settings.listed);
    const auto addUnlessSet = [&](const char* name, const Lines& item) {
        if (!design.instruction(name))
            env.add(item);
    };
    if (hasText(script.text(), podNodeName))
        env.add(nodeNameItem());
    const std::string launcher = design.answer("launcher");
    if (!master.empty() && !launcher.empty() && (launcher != "once" || design.number("nodes") > 1)) {
        addUnlessSet("MASTER_ADDR", envItem("MASTER_ADDR", master));
        addUnlessSet("MASTER_PORT", envItem("MASTER_PORT", "29500"));
    }
    Lines process;
    if (!env.empty())
        process.add("env:").add(env, 2);
    return process.add("command: [bash, -c]").add("args:").add(scriptItem(script), 2);
}

Lines indexedJobSpec(const Design& design, const std::string& master, const Lines& extraPodSpec) {
    Lines spec{"completionMode: Indexed",
               "completions: " + design.answer("nodes"),
               "parallelism: " + design.answer("nodes"),
               "# A Pod that restarts alone cannot rejoin the others.",
               "backoffLimit: 0",
               "template:"};
    const Lines process = rankProcess(design, "$JOB_COMPLETION_INDEX", master);
    return spec.add(fabricPodTemplate(design, "main", process, Lines{"restartPolicy: Never"}.add(extraPodSpec)), 2);
}

Draft manifest(const Design& design, std::string_view what, const Lines& objects) {
    return {headerComment(design, what, applyUsage).add(objects).text(), design.instructions,
            design.answer("name") + ".yaml"};
}

} // namespace

Result<Draft> writePod(Design& design) {
    Lines pod = objectHead(design, "v1", "Pod");
    pod.add(networkAnnotations(design), 2).add("spec:").add("  restartPolicy: Never");
    return manifest(design, "A Pod", pod.add(fabricPodSpec(design, "main", rankProcess(design, "0", "127.0.0.1")), 2));
}

Result<Draft> writeIndexedJob(Design& design) {
    noteLoneBenchmark(design);
    const std::string name = design.answer("name");
    Lines objects = objectHead(design, "v1", "Service", false);
    objects.add({"spec:", "  # Gives each Pod a name in DNS, even before it is ready.", "  clusterIP: None",
                 "  publishNotReadyAddresses: true", "  selector:", "    " + jobLabel(design), "---"});
    objects.add(objectHead(design, "batch/v1", "Job")).add("spec:");
    objects.add(indexedJobSpec(design, fmt::format("{0}-0.{0}", name), {"subdomain: " + yamlScalar(name)}), 2);
    return manifest(design, "An Indexed Job and its Service", objects);
}

Result<Draft> writeJobSet(Design& design) {
    noteLoneBenchmark(design);
    Lines set = objectHead(design, "jobset.x-k8s.io/v1alpha2", "JobSet");
    set.add({"spec:", "  network:", "    enableDNSHostnames: true", "    publishNotReadyAddresses: true",
             "  replicatedJobs:", "    - name: node", "      replicas: 1", "      template:", "        spec:"});
    set.add(indexedJobSpec(design, fmt::format("{0}-node-0-0.{0}", design.answer("name")), {}), 10);
    return manifest(design, "A JobSet", set);
}

Result<Draft> writePyTorchJob(Design& design) {
    noteLoneBenchmark(design);
    const std::int64_t workers = design.number("nodes") - 1;
    Lines job = objectHead(design, "kubeflow.org/v1", "PyTorchJob");
    job.add({"spec:", "  nprocPerNode: " + yamlQuoted(design.answer("gpus-per-node")), "  pytorchReplicaSpecs:",
             "    # The operator sets MASTER_ADDR and MASTER_PORT, and RANK to the number of the Pod.",
             "    Master:", "      replicas: 1", "      restartPolicy: Never",
             workers > 0 ? "      template: &pod" : "      template:"});
    job.add(fabricPodTemplate(design, "pytorch", rankProcess(design, "$RANK", ""), {}), 8);
    if (workers > 0)
        job.add({"    Worker:", fmt::format("      replicas: {}", workers), "      restartPolicy: Never",
                 "      template: *pod"});
    return manifest(design, "A PyTorchJob", job);
}

} // namespace weft
