#include "launch/Launch.h"

#include "base/Shell.h"

#include <fmt/format.h>

namespace weft::launch {
namespace {

Names bindMounts(Names mounts) {
    for (std::string& mount : mounts)
        mount += hasText(mount, ":") ? "" : ":" + mount;
    return mounts;
}

bool isImageFile(std::string_view image) {
    return image.starts_with('/') || image.starts_with('.') || image.ends_with(".sqsh") || image.ends_with(".sif");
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

} // namespace

Launch launchOf(const ResolvedPlan& resolved) {
    const bool isLeftAlone = resolved.fabric == FabricKind::SingleNode ||
                             resolved.instruction("OMPI_MCA_btl_tcp_if_include") ||
                             resolved.instruction("OMPI_MCA_btl_tcp_if_exclude");
    return {.command = resolved.words("command"),
            .launcher = resolved.answer("launcher"),
            .nodes = resolved.number("nodes"),
            .gpusPerNode = resolved.number("gpus-per-node"),
            .mpiInterface = isLeftAlone ? PerNode(1) : resolved.netdev,
            .runtime = resolved.answer("container"),
            .image = resolved.answer("image"),
            .mounts = resolved.mounts,
            .hasAmdGpus = resolved.answer("gpu-vendor") == "amd",
            .mpiPlugin = resolved.answer("mpi"),
            .cpusPerTask = resolved.answer("cpus-per-task"),
            .srunOptions = resolved.srunOptions};
}

std::optional<std::string> commandProblem(const ResolvedPlan& resolved) {
    const Names command = resolved.words("command");
    const std::string launcher = resolved.answer("launcher");
    if (command.empty() && !launcher.empty())
        return fmt::format("the launcher {} has no command to start; give one after `--`", quote(launcher));
    if (command.empty())
        return std::nullopt;
    const std::string program(baseName(command[0]));
    if (program.empty() || (command[0].starts_with('-') && (command[0] != "-m" || launcher != "torchrun")))
        return fmt::format("the command starts with {}, which is not a program", quote(command[0]));
    if (launcher != "once" && contains(Names{"torchrun", "srun", "mpirun", "mpiexec"}, program))
        return fmt::format("the export starts the ranks itself, so {} would start each many times; leave it out of "
                           "the command, or give `--launcher once`",
                           quote(program));
    if (launcher == "torchrun" && hasText(join(command, " "), "$$"))
        return "torchrun turns `$$` in an argument into `$`; `--launcher tasks` passes it on as it is";
    return std::nullopt;
}

Result<void> checkMounts(const Launch& launch) {
    for (const std::string& mount : launch.mounts)
        if (!mount.starts_with('/') && launch.runtime != "none")
            return fail(fmt::format("the mount {} does not start with a path on the host", quote(mount)));
    return {};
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

std::string pyxisImage(std::string image) {
    const auto slash = image.find('/');
    if (!isImageFile(image) && !hasText(image, "#") && !hasText(image, "://") && slash != image.npos &&
        image.find_first_of(".:") < slash)
        image[slash] = '#';
    return image;
}

Names containerWords(const Launch& launch) {
    const std::string& image = launch.image;
    Names words;
    if (launch.runtime == "pyxis") {
        words = {"--container-image=" + shellWord(pyxisImage(image)), R"(--container-name="job-$SLURM_JOB_ID")",
                 "--container-env=MASTER_ADDR,MASTER_PORT"};
        if (!launch.mounts.empty())
            words.push_back("--container-mounts=" + shellWord(join(bindMounts(launch.mounts), ",")));
    } else if (launch.runtime != "none") {
        words = {launch.runtime + (launch.hasAmdGpus ? " exec --rocm" : " exec --nv")};
        for (const std::string& mount : bindMounts(launch.mounts))
            words.push_back("--bind " + shellWord(mount));
        words.push_back(shellWord(isImageFile(image) || hasText(image, "://") ? image : "docker://" + image));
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
    words.push_back(shellWord(launch.image));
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
