#include "launch/Launch.h"

#include "base/ImageName.h"
#include "base/Shell.h"

#include <fmt/format.h>

namespace weft::launch {
namespace {

Names bindMounts(Names mounts) {
    for (std::string& mount : mounts)
        mount += hasText(mount, ":") ? "" : ":" + mount;
    return mounts;
}

// On a file system that the nodes share, as the folder of a job's output is.
constexpr const char* pulledImage = R"("$PWD/weft-$SLURM_JOB_ID.sif")";

bool pullsImage(const Launch& launch) {
    const bool isApptainer = launch.runtime == "apptainer" || launch.runtime == "singularity";
    return isApptainer && (hasText(launch.image, "://") || !isImageFile(launch.image));
}

// A shell looks for a bare name only on the PATH, and runs only what is executable. torchrun brings its own Python.
Names withInterpreter(Names command, const std::string& launcher) {
    const std::string program = command.empty() ? "" : command[0];
    if (program.ends_with(".py") && launcher != "torchrun")
        command.insert(command.begin(), "python3");
    else if (program.ends_with(".sh") && !hasText(program, "/"))
        command.insert(command.begin(), "bash");
    return command;
}

// Those of srun's options that decide where a task goes.
Names layoutOptions(const Names& options) {
    Names kept;
    bool isValue = false;
    for (const std::string& option : options) {
        const bool isLayout = option.starts_with("--distribution") || option.starts_with("-m");
        if (isLayout || isValue)
            kept.push_back(shellWord(option));
        isValue = option == "--distribution" || option == "-m";
    }
    return kept;
}

Lines taskAddressCode(const Launch& launch, std::int64_t task, std::string_view variable) {
    Names step = layoutOptions(launch.srunOptions);
    step.insert(step.begin(), "first=$(srun --mpi=none --export=ALL");
    step.emplace_back(R"(sh -c 'echo "task $SLURM_PROCID $SLURMD_NODENAME"' |)");
    step.push_back(fmt::format("sed -n 's/.*task {} //p')", task));
    return Lines{"# shellcheck disable=SC2016"}
        .command(step)
        .add(fmt::format(R"sh({}=$(scontrol show node "$first" | sed -n 's/.*NodeAddr=\([^ ]*\).*/\1/p') || true)sh",
                         variable))
        .add(fmt::format(R"(export {0}="${{{0}:-$first}}")", variable));
}

Names stepWords(const Launch& launch, Names words) {
    words.insert(words.begin(), {"srun", "--export=ALL"});
    // From 22.05 to 23.11, srun does not inherit it.
    if (!launch.cpusPerTask.empty())
        words.push_back("--cpus-per-task=" + launch.cpusPerTask);
    std::ranges::transform(launch.srunOptions, std::back_inserter(words), shellWord);
    std::ranges::copy(containerWords(launch), std::back_inserter(words));
    return words;
}

std::optional<std::string> problemOfCommand(const Names& command, const std::string& launcher) {
    if (command.empty() && !launcher.empty())
        return fmt::format("the launcher {} has no command to start; give one after `--`", quote(launcher));
    if (command.empty())
        return std::nullopt;
    const std::string program(baseName(command[0]));
    if (program.empty() || (command[0].starts_with('-') && (command[0] != "-m" || launcher != "torchrun")))
        return fmt::format("the command starts with {}, which is not a program", quote(command[0]));
    if (launcher == "torchrun" && hasText(join(command, " "), "$$"))
        return "torchrun turns `$$` in an argument into `$`; `--launcher tasks` passes it on as it is";
    return std::nullopt;
}

} // namespace

Launch Launch::only(const Instance& instance) const {
    Launch part = *this;
    part.command = withInterpreter(instance.command, launcher);
    part.instances = {instance};
    part.nodes = instance.nodes;
    return part;
}

Launch launchOf(const ResolvedPlan& resolved) {
    const bool isLeftAlone = resolved.fabric == FabricKind::SingleNode ||
                             resolved.instruction("OMPI_MCA_btl_tcp_if_include") ||
                             resolved.instruction("OMPI_MCA_btl_tcp_if_exclude");
    return {.command = withInterpreter(resolved.instances.front().command, resolved.answer("launcher")),
            .launcher = resolved.answer("launcher"),
            .instances = resolved.instances,
            .nodes = resolved.number("nodes"),
            .gpusPerNode = resolved.number("gpus-per-node"),
            .mpiInterface = isLeftAlone ? PerNode(1) : resolved.netdev,
            .netdev = resolved.netdev,
            .runtime = resolved.answer("container"),
            .image = resolved.answer("image"),
            .mounts = resolved.mounts,
            .hasAmdGpus = resolved.answer("gpu-vendor") == "amd",
            .mpiPlugin = resolved.answer("mpi"),
            .cpusPerTask = resolved.answer("cpus-per-task"),
            .srunOptions = resolved.srunOptions};
}

std::optional<std::string> commandProblem(const ResolvedPlan& resolved) {
    for (const Instance& instance : resolved.instances)
        if (auto problem = problemOfCommand(instance.command, resolved.answer("launcher")))
            return problem;
    return std::nullopt;
}

Result<void> checkMounts(const Launch& launch) {
    for (const std::string& mount : launch.mounts)
        if (!mount.starts_with('/') && launch.runtime != "none")
            return fail(fmt::format("the mount {} does not start with a path on the host", quote(mount)));
    return {};
}

Names slurmNotes(const Launch& launch) {
    if (pullsImage(launch))
        return {"The image is pulled into the job's folder, which the nodes must share, and is removed afterwards. "
                "A .sif file as the image saves that time."};
    return {};
}

Lines fetchImageCode(const Launch& launch) {
    if (!pullsImage(launch))
        return {};
    const std::string address = hasText(launch.image, "://") ? launch.image : "docker://" + launch.image;
    return Lines()
        .comment("Once, since tasks that all fetch it can spoil the cache and reach the registry's limit.")
        .command({launch.runtime + " pull --force", pulledImage, shellWord(address)});
}

std::string tidyCode(const Launch& launch, const Names& placement) {
    if (pullsImage(launch))
        return fmt::format("rm -f {}", pulledImage);
    if (launch.runtime == "pyxis" && launch.keepsContainer)
        return fmt::format(R"(srun --mpi=none {} enroot remove --force "pyxis_job-$SLURM_JOB_ID")",
                           join(placement, " "));
    return {};
}

Lines rendezvousCode(const Launch& launch) {
    Lines code;
    code.comment("The ranks meet at rank 0, which need not be on the first node of the list, at a port that differs "
                 "from job to job. A node's name in Slurm need not be its address.");
    code.add(taskAddressCode(launch, 0, "MASTER_ADDR")).add("export MASTER_PORT=$((20000 + SLURM_JOB_ID % 10000))");
    if (launch.instances.size() > 1 && launch.instances.back().nodes > 1)
        code.add(taskAddressCode(launch, launch.instances.front().nodes, "DECODE_ADDR"));
    return code;
}

Names srunWords(const Launch& launch, const Names& placement) {
    Names words = placement;
    words.emplace_back("--kill-on-bad-exit=1");
    if (!launch.mpiPlugin.empty())
        words.push_back("--mpi=" + launch.mpiPlugin);
    if (!launch.hasTaskPerGpu() && launch.cpusPerTask.empty() && !hasText(join(launch.srunOptions, " "), "--cpu-bind"))
        words.emplace_back("--cpu-bind=none");
    return stepWords(launch, words);
}

// A check ends by itself, and killing its step can lose the line that names the fault.
Names srunCheckWords(const Launch& launch) {
    return stepWords(launch, {"--kill-on-bad-exit=0", R"(--ntasks="$SLURM_JOB_NUM_NODES")", "--ntasks-per-node=1"});
}

Names containerWords(const Launch& launch) {
    const std::string& image = launch.image;
    Names words;
    if (launch.runtime == "pyxis") {
        words = {"--container-image=" + shellWord(pyxisImage(image)), "--container-env=MASTER_ADDR,MASTER_PORT"};
        // pyxis itself removes only a container that has no name, and does so even when the job is cancelled.
        if (launch.keepsContainer)
            words.emplace_back(R"(--container-name="job-$SLURM_JOB_ID")");
        if (!launch.mounts.empty())
            words.push_back("--container-mounts=" + shellWord(join(bindMounts(launch.mounts), ",")));
    } else if (launch.runtime != "none") {
        words = {launch.runtime + (launch.hasAmdGpus ? " exec --rocm" : " exec --nv")};
        for (const std::string& mount : bindMounts(launch.mounts))
            words.push_back("--bind " + shellWord(mount));
        words.push_back(pullsImage(launch) ? pulledImage : shellWord(image));
    }
    return words;
}

Names dockerWords(const Launch& launch, const std::string& name, bool usesRdma, const std::vector<Instruction>& early) {
    Names words{"docker run", "--rm", "--name " + name, "--network host", "--ipc host"};
    if (launch.hasAmdGpus)
        words.insert(words.end(), {"--device /dev/kfd", "--device /dev/dri", "--group-add video"});
    else
        words.emplace_back("--gpus all");
    if (usesRdma)
        words.insert(words.end(), {"--device /dev/infiniband", "--ulimit memlock=-1", "--cap-add IPC_LOCK"});
    words.insert(words.end(), {"--cap-add SYS_NICE", "--env NODE_RANK", "--env MASTER_ADDR", "--env MASTER_PORT"});
    for (const Instruction& one : early)
        words.push_back("--env " + shellWord(one.name + "=" + one.values.back().value));
    for (const std::string& mount : bindMounts(launch.mounts))
        words.push_back("--volume " + shellWord(mount));
    // The image's own entrypoint may never run its arguments.
    words.insert(words.end(), {"--entrypoint bash", shellWord(launch.image)});
    return words;
}

Names mpirunArguments(const Launch& launch) {
    return {"--allow-run-as-root",
            "-np",
            std::to_string(launch.tasksPerNode() * launch.nodes),
            "--map-by",
            fmt::format("ppr:{}:node", launch.tasksPerNode()),
            "--bind-to",
            "none"};
}

} // namespace weft::launch
