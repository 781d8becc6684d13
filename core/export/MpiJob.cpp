#include "base/YamlText.h"
#include "export/PodTemplate.h"
#include "export/Preflight.h"
#include "export/Script.h"
#include "export/Writers.h"

#include <fmt/format.h>

// Ranks are children of sshd, which gives them neither the worker's `env` nor the image's. So all goes through mpirun.
namespace weft {
namespace {

// On the host's network, port 22 is the node's own.
constexpr int spareSshPort = 2222;

Lines argumentItems(const Names& words) {
    Lines items;
    for (const std::string& word : words)
        items.add("- " + yamlScalar(replaceAll(word, "$", "$$")));
    return items;
}

Lines rankScript(const ResolvedPlan& resolved, const launch::Launch& launch, const std::vector<Instruction>& scripted) {
    Lines script = lintDirective(resolved).add(settingsCode(scripted, launch::mpirunTask.node));
    if (resolved.answer("preflight") == "yes") {
        script.blank().add(preflightFunction(resolved, launch::mpirunTask.node, true));
        script.add(R"(if [ "${OMPI_COMM_WORLD_LOCAL_RANK:-0}" = 0 ]; then preflight; else preflight >/dev/null; fi)");
    }
    return script.blank().add(taskCode(launch, launch::mpirunTask));
}

Lines launcherArguments(const ResolvedPlan& resolved) {
    const launch::Launch launch = launch::launchOf(resolved);
    Lines items = argumentItems(mpirunArguments(launch));
    if (resolved.attachment == Attachment::Host)
        items.add(argumentItems({"-mca", "plm_rsh_args", fmt::format("-p {} -o ConnectionAttempts=10", spareSshPort)}));
    items.comment("sshd starts each rank with a fresh environment, so every variable is passed with -x.");
    const SplitSettings settings = splitSettings(resolved);
    const auto passUnlessSet = [&](const std::string& name, const std::string& suffix) {
        if (std::ranges::count(settings.listed, name, &Instruction::name) == 0)
            items.add(argumentItems({"-x", name + suffix}));
    };
    passUnlessSet("PATH", "");
    passUnlessSet("LD_LIBRARY_PATH", "");
    passUnlessSet("MASTER_ADDR", fmt::format("={0}-worker-0.{0}", resolved.answer("name")));
    passUnlessSet("MASTER_PORT", "=29500");
    for (const Instruction& one : settings.listed)
        items.comment(reasonOf(one)).add(argumentItems({"-x", one.name + "=" + one.values[0].value}));
    return items.add(argumentItems({"bash", "-c"})).add(scriptItem(rankScript(resolved, launch, settings.scripted)));
}

Lines launcherSpec(const ResolvedPlan& resolved) {
    Lines spec = networkAndTolerations(resolved);
    spec.add({"containers:", "  - name: launcher", "    image: " + yamlQuoted(resolved.answer("image"))});
    if (resolved.attachment == Attachment::Host)
        spec.add("    env:")
            .add("      # For Open MPI 5; version 4 takes plm_rsh_args.")
            .add(envItem("PRTE_MCA_plm_ssh_args", fmt::format("-p {}", spareSshPort)), 6);
    return spec.add("    command: [mpirun]").add("    args:").add(launcherArguments(resolved), 6);
}

Lines workerProcess(const ResolvedPlan& resolved) {
    std::vector<Instruction> early = splitSettings(resolved).listed;
    std::erase_if(early, [](const Instruction& one) { return !one.early; });
    Lines process{"env:"};
    process.add(envItems(early), 2).add(nodeNameItem(), 2);
    const std::string port = resolved.attachment == Attachment::Host ? fmt::format(R"(, -p, "{}")", spareSshPort) : "";
    return process.add(
        fmt::format(R"yaml(command: [/usr/sbin/sshd, -De{}, -o, "SetEnv=NODE_NAME=$(NODE_NAME)"])yaml", port));
}

} // namespace

Result<Draft> writeMpiJob(ResolvedPlan& resolved) {
    Lines text =
        headerComment(resolved, "An MPIJob", "Start it with kubectl apply -f. The image needs Open MPI and sshd.");
    text.add(objectHead(resolved, "kubeflow.org/v2beta1", "MPIJob"));
    text.add({"spec:", "  slotsPerWorker: " + resolved.answer("gpus-per-node"),
              "  launcherCreationPolicy: WaitForWorkersReady", "  runPolicy:", "    cleanPodPolicy: Running",
              "    backoffLimit: 0", "  mpiReplicaSpecs:", "    Launcher:", "      replicas: 1",
              "      restartPolicy: Never", "      template:", "        spec:"});
    text.add(launcherSpec(resolved), 10);
    text.add({"    Worker:", "      replicas: " + resolved.answer("nodes"), "      template:"});
    text.add(fabricPodTemplate(resolved, "worker", workerProcess(resolved), {}), 8);
    return Draft{text.text(), resolved.instructions, resolved.answer("name") + ".yaml"};
}

} // namespace weft
