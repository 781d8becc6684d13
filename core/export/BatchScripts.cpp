#include "base/HostRange.h"
#include "base/ImageName.h"
#include "base/Shell.h"
#include "export/Preflight.h"
#include "export/Script.h"
#include "export/Writers.h"

#include <fmt/format.h>

// Slurm and Docker. Both carry the settings into each task as a shell function, so that they are made where the rank
// runs: after the image's own variables, with the image's paths, and with the node's own name.
namespace weft {
namespace {

Lines taskFunctions(const ResolvedPlan& resolved, const Lines& extraSetUp, const Lines& ranks) {
    Lines text;
    text.comment("Runs in each task, inside any container, where nothing can drop or override a setting.");
    text.add(
        shellFunction("fabric_settings", settingsCode(resolved.instructions, launch::shellNodeName).add(extraSetUp)));
    if (resolved.answer("preflight") == "yes")
        text.blank().add(preflightFunction(resolved, launch::shellNodeName, false));
    return text.blank().add(shellFunction("launch", ranks));
}

// `starter`, and then `bash` with these functions, which it calls in turn.
Lines callingInBash(Names starter, const Names& functions, std::string_view bash = "bash -c") {
    starter.push_back(fmt::format(R"({} "$(declare -f {}); {}")", bash, join(functions, " "), join(functions, "; ")));
    return Lines().command(starter);
}

Lines sbatchLines(const ResolvedPlan& resolved, const launch::Launch& launch) {
    const std::pair<const char*, std::string> options[] = {
        {"job-name", resolved.answer("name")},
        {"account", resolved.answer("account")},
        {"partition", resolved.answer("partition")},
        {"nodes", resolved.answer("nodes")},
        {"nodelist", foldHosts(resolved.pinned)},
        {"exclude", foldHosts(resolved.excluded)},
        {"ntasks-per-node", std::to_string(launch.tasksPerNode())},
        {"gpus-per-node", resolved.answer("gpus-per-node")},
        {"cpus-per-task", resolved.answer("cpus-per-task")},
        {"time", resolved.answer("time")},
    };
    Lines lines;
    for (const auto& [name, value] : options)
        if (!value.empty())
            lines.add(fmt::format("#SBATCH --{}={}", name, value));
    lines.add("#SBATCH --exclusive");
    for (const std::string& option : resolved.words("sbatch-options"))
        lines.add("#SBATCH " + option);
    return lines;
}

} // namespace

Result<Draft> writeSlurm(ResolvedPlan& resolved) {
    const launch::Launch launch = launch::launchOf(resolved);
    if (const auto bound = checkMounts(launch); !bound)
        return fail(bound.error());
    std::ranges::move(slurmNotes(launch), std::back_inserter(resolved.notes));
    if (launch.instances.size() > 1)
        noteMissingRouter(resolved, "PREFILL_URL", "DECODE_URL");
    const std::string fileName = resolved.answer("name") + ".sbatch";
    Lines text =
        scriptHeader(resolved, "#!/bin/bash", "A Slurm job",
                     launch.launcher == "server"
                         ? "Submit it with sbatch. Its output says where it takes requests, which it does from "
                           "anyone who can reach the node unless the command says otherwise."
                         : "Submit it with sbatch.");
    text.blank().add(sbatchLines(resolved, launch)).blank().add("set -eo pipefail").add(launch::modulesCode(resolved));

    Lines limits;
    if (usesRdma(resolved.fabric))
        limits.comment("Slurm hands down the limit of the shell that submitted the job.")
            .add("ulimit -l unlimited 2>/dev/null || ulimit -S -l hard");
    text.blank().add(taskFunctions(resolved, limits, taskCode(launch, launch::srunTask))).blank();
    text.add(rendezvousCode(launch));
    if (launch.runtime != "none")
        text.add(settingsCode(resolved.earlyInstructions(), launch::shellNodeName));

    text.blank();
    if (const std::string tidy = tidyCode(launch); !tidy.empty())
        text.add("trap " + shellWord(tidy) + " EXIT");
    text.add(fetchImageCode(launch));
    if (launch.runtime == "pyxis" && pyxisImage(launch.image) != launch.image)
        text.comment("The image is " + launch.image + ", written as pyxis and enroot want it.");
    text.comment("With --export=ALL, the tasks get these variables even after sbatch --export=NONE.");
    if (resolved.answer("preflight") == "yes")
        text.add(callingInBash(srunCheckWords(launch), {"fabric_settings", "preflight"}));
    text.add(callingInBash(srunWords(launch), {"fabric_settings", "launch"}));
    return Draft{text.text(), resolved.instructions, fileName};
}

Result<Draft> writeDocker(ResolvedPlan& resolved) {
    const launch::Launch launch = launch::launchOf(resolved);
    if (const auto bound = checkMounts(launch); !bound)
        return fail(bound.error());
    noteLoneBenchmark(resolved);
    const bool meetsPeers = resolved.number("nodes") > 1;
    Lines text =
        scriptHeader(resolved, "#!/bin/bash", "A Docker job",
                     meetsPeers ? fmt::format("Run it on each of {} nodes, with NODE_RANK counting from 0, and "
                                              "with MASTER_ADDR naming the node whose NODE_RANK is 0.",
                                              resolved.number("nodes"))
                                : "Run it on the node.");
    text.blank().add("set -eo pipefail").blank();
    if (meetsPeers)
        text.addCode(R"sh(
            : "${NODE_RANK:?is the number of this node, from 0}" "${MASTER_ADDR:?is the address of node 0}"
            export NODE_RANK MASTER_ADDR MASTER_PORT="${MASTER_PORT:-29500}")sh");
    else
        text.add(R"(export NODE_RANK=0 MASTER_ADDR=127.0.0.1 MASTER_PORT="${MASTER_PORT:-29500}")");
    text.blank().add(taskFunctions(resolved, {}, nodeCode(launch, "$NODE_RANK", resolved.answer("nodes")))).blank();
    if (resolved.fabric != FabricKind::SingleNode)
        text.comment("On the host's network, because a bridge has no GID and no address that other nodes can reach.");
    Names functions{"fabric_settings", "preflight", "launch"};
    if (resolved.answer("preflight") != "yes")
        std::erase(functions, "preflight");
    text.add(callingInBash(
        dockerWords(launch, resolved.answer("name"), usesRdma(resolved.fabric), resolved.earlyInstructions()),
        functions, "-c"));
    return Draft{text.text(), resolved.instructions, resolved.answer("name") + ".sh", true};
}

} // namespace weft
