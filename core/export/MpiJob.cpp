#include "base/YamlText.h"
#include "export/PodTemplate.h"
#include "export/Preflight.h"
#include "export/Script.h"
#include "export/Writers.h"

#include <fmt/format.h>

// Ranks are children of sshd, which gives them neither the worker's `env` nor the image's. So all goes through mpirun.
namespace weft {
namespace {

// On the host's network, port 22 is the node's own. Elsewhere, images differ in the port that they expect.
constexpr int spareSshPort = 2222;
constexpr const char* operatorsHostfile = "/etc/mpi/hostfile";

Lines argumentItems(const Names& words) {
    Lines items;
    for (const std::string& word : words)
        items.add("- " + yamlScalar(replaceAll(word, "$", "$$")));
    return items;
}

Lines rankScript(const ResolvedPlan& resolved, const launch::Launch& launch, const std::vector<Instruction>& scripted) {
    Lines script = lintDirective(resolved).add(settingsCode(scripted, launch::mpirunTask.node));
    script.blank().add(gidLookupCode(resolved, launch::mpirunTask.node));
    if (resolved.answer("preflight") == "yes") {
        script.blank().add(preflightFunction(resolved, launch::mpirunTask.node, true));
        script.add(R"(if [ "${OMPI_COMM_WORLD_LOCAL_RANK:-0}" = 0 ]; then preflight; else preflight >/dev/null; fi)");
    }
    return script.blank().add(taskCode(launch, launch::mpirunTask));
}

Lines launcherArguments(const ResolvedPlan& resolved) {
    const launch::Launch launch = launch::launchOf(resolved);
    Lines items = argumentItems(mpirunArguments(launch));
    items.comment("Open MPI 5 does not read the variable by which the operator names it.");
    items.add(argumentItems({"--hostfile", operatorsHostfile}));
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

// Its arguments are mpirun's.
Lines launcherScript() {
    Lines script;
    script.comment("The operator mounts a read-only key, and no known hosts.");
    script.add(
        fmt::format("options='-p {} -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null'", spareSshPort));
    script.addCode(R"sh(
        options="$options -o BatchMode=yes -o LogLevel=ERROR -o ConnectTimeout=20"
        # The same for Open MPI 4 and 5.
        export OMPI_MCA_plm_rsh_args="$options" PRTE_MCA_plm_ssh_args="$options"
        export OMPI_MCA_plm_rsh_no_tree_spawn=1 PRTE_MCA_plm_ssh_no_tree_spawn=1
        export PRTE_MCA_prte_keep_fqdn_hostnames=1
        # A worker's name can reach DNS late, and mpirun tries it only once.
        while read -r worker _; do
            SECONDS=0
            # shellcheck disable=SC2086
            until said=$(ssh -n $options "$worker" true 2>&1); do
                if [ "$SECONDS" -ge 300 ]; then
                    echo "weft: $worker did not answer in 300 s: $said" >&2
                    exit 1
                fi
                sleep 2
            done)sh");
    return script.add(fmt::format("done <{}", operatorsHostfile)).add(R"(exec mpirun "$@")");
}

Lines launcherSpec(const ResolvedPlan& resolved) {
    Lines spec;
    if (resolved.attachment == Attachment::Host)
        spec.comment("Not on the host's network, where mpirun would take a worker of its node for itself.");
    spec.add(selectorAndTolerations(resolved));
    spec.add({"containers:", "  - name: launcher", "    image: " + yamlQuoted(resolved.answer("image"))});
    spec.add({"    command:", "      - bash", "      - -c"})
        .add(scriptItem(launcherScript()), 6)
        .add("      - launcher");
    return spec.add("    args:").add(launcherArguments(resolved), 6);
}

Lines workerScript() {
    Lines script;
    script.comment("A distribution's sshd wants this folder and a host key, and refuses the open folder in which the "
                   "operator mounts its key. Open MPI's daemon needs the image's paths.");
    script.add("mkdir -p /run/sshd");
    return script.command({"exec /usr/sbin/sshd -De", fmt::format("-p {}", spareSshPort), "-h /root/.ssh/id_rsa",
                           "-o StrictModes=no",
                           R"(-o "SetEnv=NODE_NAME=$NODE_NAME \"PATH=$PATH\" \"LD_LIBRARY_PATH=$LD_LIBRARY_PATH\"")"});
}

Lines workerProcess(const ResolvedPlan& resolved) {
    std::vector<Instruction> early = splitSettings(resolved).listed;
    std::erase_if(early, [](const Instruction& one) { return !one.early; });
    Lines process = hostPortLines(resolved, {spareSshPort});
    process.add("env:").add(envItems(early), 2).add(nodeNameItem(), 2);
    return process.add("command: [bash, -c]").add("args:").add(scriptItem(workerScript()), 2);
}

} // namespace

Result<Draft> writeMpiJob(ResolvedPlan& resolved) {
    Lines text = objectHead(resolved, "kubeflow.org/v2beta1", "MPIJob");
    text.add({"spec:", "  slotsPerWorker: " + resolved.answer("gpus-per-node"),
              "  launcherCreationPolicy: WaitForWorkersReady", "  runPolicy:", "    cleanPodPolicy: Running",
              "    backoffLimit: 0", "  mpiReplicaSpecs:", "    Launcher:", "      replicas: 1",
              "      restartPolicy: Never", "      template:", "        spec:"});
    text.add(launcherSpec(resolved), 10);
    text.add({"    Worker:", "      replicas: " + resolved.answer("nodes"), "      template:"});
    text.add(fabricPodTemplate(resolved, "worker", workerProcess(resolved), {}), 8);
    return manifest(resolved, "An MPIJob", text,
                    "The image needs Open MPI 4 or 5, ssh and sshd, and must run as root.");
}

} // namespace weft
