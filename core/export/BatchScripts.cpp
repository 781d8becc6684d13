#include "base/HostRange.h"
#include "base/Shell.h"
#include "export/Preflight.h"
#include "export/Script.h"
#include "export/Writers.h"
#include "launch/Ranks.h"

#include <fmt/format.h>

// Slurm and Docker. Both carry the settings into each task as a shell function, so that they are made where the rank
// runs: after the image's own variables, with the image's paths, and with the node's own name.
namespace weft {
namespace {

void appendWords(Names& words, const Names& more) { words.insert(words.end(), more.begin(), more.end()); }

Lines taskFunctions(const ResolvedPlan& resolved, const Lines& extraSetUp, const Lines& launch) {
    Lines text;
    text.comment("Runs in each task, inside any container, where nothing can drop or override a setting.");
    text.add(shellFunction("fabric_settings", settingsCode(resolved.instructions, shellNodeName).add(extraSetUp)));
    if (resolved.answer("preflight") == "yes")
        text.blank().add(preflightFunction(resolved, shellNodeName, false));
    return text.blank().add(shellFunction("launch", launch));
}

// `bash -c` with these functions, which it calls in turn.
Names inBash(const Names& functions) {
    return {"bash", "-c", fmt::format(R"("$(declare -f {}); {}")", join(functions, " "), join(functions, "; "))};
}

Result<Names> bindMounts(const ResolvedPlan& resolved) {
    Names mounts;
    for (const std::string& mount : resolved.mounts) {
        if (!mount.starts_with('/'))
            return fail(fmt::format("the mount {} does not start with a path on the host", quote(mount)));
        mounts.push_back(hasText(mount, ":") ? mount : mount + ":" + mount);
    }
    return mounts;
}

bool isImageFile(std::string_view image) {
    return image.starts_with('/') || image.starts_with('.') || image.ends_with(".sqsh") || image.ends_with(".sif");
}

// enroot separates the registry with #.
std::string pyxisImage(std::string image) {
    const auto slash = image.find('/');
    if (!isImageFile(image) && !hasText(image, "#") && !hasText(image, "://") && slash != image.npos &&
        image.find_first_of(".:") < slash)
        image[slash] = '#';
    return image;
}

Names containerWords(const ResolvedPlan& resolved, const Names& mounts) {
    const std::string runtime = resolved.answer("container");
    const std::string image = resolved.answer("image");
    Names words;
    if (runtime == "pyxis") {
        words = {"--container-image=" + shellWord(pyxisImage(image)), R"(--container-name="job-$SLURM_JOB_ID")",
                 "--container-env=MASTER_ADDR,MASTER_PORT"};
        if (!mounts.empty())
            words.push_back("--container-mounts=" + shellWord(join(mounts, ",")));
    } else if (runtime != "none") {
        words = {runtime + (resolved.answer("gpu-vendor") == "amd" ? " exec --rocm" : " exec --nv")};
        for (const std::string& mount : mounts)
            words.push_back("--bind " + shellWord(mount));
        words.push_back(shellWord(isImageFile(image) || hasText(image, "://") ? image : "docker://" + image));
    }
    return words;
}

Lines sbatchLines(const ResolvedPlan& resolved) {
    const std::string gpus = resolved.answer("gpus-per-node");
    const std::pair<const char*, std::string> options[] = {
        {"job-name", resolved.answer("name")},
        {"account", resolved.answer("account")},
        {"partition", resolved.answer("partition")},
        {"nodes", resolved.answer("nodes")},
        {"nodelist", foldHosts(resolved.pinned)},
        {"exclude", foldHosts(resolved.excluded)},
        {"ntasks-per-node", startsTaskPerGpu(resolved) ? gpus : "1"},
        {"gpus-per-node", gpus},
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

std::vector<Instruction> earlyInstructions(const ResolvedPlan& resolved) {
    std::vector<Instruction> early;
    std::ranges::copy_if(resolved.instructions, std::back_inserter(early),
                         [](const Instruction& one) { return one.early && one.operation == Operation::Set; });
    return early;
}

Lines srunSteps(const ResolvedPlan& resolved, const Names& container) {
    const auto step = [&](const Names& own, const char* function) {
        // A preflight ends by itself, and killing its step can lose the line that names the fault.
        const bool killsOthers = std::string_view(function) != "preflight";
        Names words{"srun", "--export=ALL", killsOthers ? "--kill-on-bad-exit=1" : "--kill-on-bad-exit=0"};
        appendWords(words, own);
        // From 22.05 to 23.11, srun does not inherit it.
        if (const std::string cpus = resolved.answer("cpus-per-task"); !cpus.empty())
            words.push_back("--cpus-per-task=" + cpus);
        for (const std::string& option : resolved.srunOptions)
            words.push_back(shellWord(option));
        appendWords(words, container);
        words.push_back(join(inBash({"fabric_settings", function}), " "));
        return Lines().command(words);
    };
    Names own;
    if (const std::string mpi = resolved.answer("mpi"); !mpi.empty())
        own.push_back("--mpi=" + mpi);
    const bool isBound = hasText(join(resolved.srunOptions, " "), "--cpu-bind") || resolved.number("cpus-per-task") > 0;
    if (!startsTaskPerGpu(resolved) && !isBound)
        own.emplace_back("--cpu-bind=none");
    Lines steps;
    steps.comment("With --export=ALL, the tasks get these variables even after sbatch --export=NONE.");
    if (resolved.answer("preflight") == "yes")
        steps.add(step({R"(--ntasks="$SLURM_JOB_NUM_NODES")", "--ntasks-per-node=1"}, "preflight"));
    return steps.add(step(own, "launch"));
}

Names dockerWords(const ResolvedPlan& resolved, const Names& mounts) {
    Names words{"docker run", "--rm", "--name " + resolved.answer("name"), "--network host", "--ipc host"};
    if (resolved.answer("gpu-vendor") == "amd")
        appendWords(words, {"--device /dev/kfd", "--device /dev/dri", "--group-add video"});
    else
        words.emplace_back("--gpus all");
    if (usesRdma(resolved.fabric))
        appendWords(words, {"--device /dev/infiniband", "--ulimit memlock=-1", "--cap-add IPC_LOCK"});
    appendWords(words, {"--cap-add SYS_NICE", "--env NODE_RANK", "--env MASTER_ADDR", "--env MASTER_PORT"});
    for (const Instruction& early : earlyInstructions(resolved))
        words.push_back("--env " + shellWord(early.name + "=" + early.values.back().value));
    for (const std::string& mount : mounts)
        words.push_back("--volume " + shellWord(mount));
    words.push_back(shellWord(resolved.answer("image")));
    return words;
}

} // namespace

Result<Names> srunContainerWords(const ResolvedPlan& resolved) {
    if (resolved.answer("container") == "none")
        return Names();
    return bindMounts(resolved).map([&resolved](const Names& mounts) { return containerWords(resolved, mounts); });
}

Result<Draft> writeSlurm(ResolvedPlan& resolved) {
    const bool hasContainer = resolved.answer("container") != "none";
    const auto container = srunContainerWords(resolved);
    if (!container)
        return fail(container.error());
    const std::string fileName = resolved.answer("name") + ".sbatch";
    Lines text = scriptHeader(resolved, "#!/bin/bash", "A Slurm job", "Submit it with sbatch.");
    text.blank().add(sbatchLines(resolved)).blank().add("set -eo pipefail");
    for (const std::string& module : resolved.words("modules"))
        text.add((module.starts_with('/') ? "module use " : "module load ") + module);

    Lines limits;
    if (usesRdma(resolved.fabric))
        limits.comment("Slurm hands down the limit of the shell that submitted the job.")
            .add("ulimit -l unlimited 2>/dev/null || ulimit -S -l hard");
    const Lines launch = startsTaskPerGpu(resolved)
                             ? rankCode(resolved, "$SLURM_PROCID", "$SLURM_LOCALID", "$SLURM_NTASKS")
                             : nodeCode(resolved, "$SLURM_PROCID", "$SLURM_NTASKS");
    text.blank().add(taskFunctions(resolved, limits, launch)).blank();
    text.comment("The ranks meet on the first node, at a port that differs from job to job.").addCode(R"sh(
        MASTER_ADDR=$(scontrol show hostnames "$SLURM_JOB_NODELIST" | sed -n 1p)
        MASTER_PORT=$((20000 + SLURM_JOB_ID % 10000))
        export MASTER_ADDR MASTER_PORT)sh");
    if (hasContainer)
        text.add(settingsCode(earlyInstructions(resolved), shellNodeName));

    text.blank();
    if (const std::string image = resolved.answer("image");
        resolved.answer("container") == "pyxis" && pyxisImage(image) != image)
        text.comment("The image is " + image + "; pyxis wants a # after the registry.");
    text.add(srunSteps(resolved, *container));
    return Draft{text.text(), resolved.instructions, fileName};
}

Result<Draft> writeDocker(ResolvedPlan& resolved) {
    const auto mounts = bindMounts(resolved);
    if (!mounts)
        return fail(mounts.error());
    noteLoneBenchmark(resolved);
    const bool meetsPeers = resolved.number("nodes") > 1 && !resolved.words("command").empty();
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
    text.blank().add(taskFunctions(resolved, {}, nodeCode(resolved, "$NODE_RANK", resolved.answer("nodes")))).blank();
    if (resolved.fabric != FabricKind::SingleNode)
        text.comment("On the host's network, because a bridge has no GID and no address that other nodes can reach.");
    Names functions{"fabric_settings", "preflight", "launch"};
    if (resolved.answer("preflight") != "yes")
        std::erase(functions, "preflight");
    Names words = dockerWords(resolved, *mounts);
    words.push_back(join(inBash(functions), " "));
    return Draft{text.command(words).text(), resolved.instructions, resolved.answer("name") + ".sh", true};
}

} // namespace weft
