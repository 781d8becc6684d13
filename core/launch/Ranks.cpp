#include "launch/Ranks.h"

#include "base/Shell.h"

#include <fmt/format.h>

namespace weft {
namespace {

Names benchmark(std::int64_t gpus) {
    return {"all_reduce_perf", "-b", "8", "-e", "2G", "-f", "2", "-g", std::to_string(gpus)};
}

Lines execLine(Names words, const Names& command) {
    words.insert(words.begin(), "exec");
    for (const std::string& word : command)
        words.push_back(shellWord(word));
    return Lines().command(words);
}

std::string inQuotes(std::string_view expression) {
    return hasText(expression, "$") ? fmt::format("\"{}\"", expression) : std::string(expression);
}

Lines torchrunCode(const ResolvedPlan& resolved, std::string_view nodeRank, std::string_view nodeCount) {
    const Names command = resolved.words("command");
    // With underscores, which every release of PyTorch accepts.
    Names words{"torchrun",
                "--nnodes=" + inQuotes(nodeCount),
                "--nproc_per_node=" + resolved.answer("gpus-per-node"),
                "--node_rank=" + inQuotes(nodeRank),
                R"(--master_addr="$MASTER_ADDR")",
                R"(--master_port="$MASTER_PORT")"};
    if (!command[0].ends_with(".py") && command[0] != "-m")
        words.emplace_back("--no_python");
    return execLine(words, command);
}

Lines taskLoopCode(const ResolvedPlan& resolved, std::string_view nodeRank, std::string_view nodeCount) {
    const std::int64_t gpus = resolved.number("gpus-per-node");
    const auto bare = [](std::string_view expression) { return replaceAll(expression, "$", ""); };
    Lines code;
    code.comment("One process for each GPU. The first to fail ends the container.");
    code.add("trap 'exit 1' USR1").add(fmt::format("main_pid=$BASHPID node_rank={}", nodeRank));
    code.add(fmt::format("export WORLD_SIZE=$(({} * {})) LOCAL_WORLD_SIZE={}", bare(nodeCount), gpus, gpus));
    code.add(fmt::format("for ((gpu = 0; gpu < {}; gpu++)); do", gpus));
    code.add(fmt::format("    export LOCAL_RANK=$gpu RANK=$((node_rank * {} + gpu))", gpus));
    Names words{"(exec"};
    for (const std::string& word : resolved.words("command"))
        words.push_back(shellWord(word));
    words.back() += ")";
    words.emplace_back(R"(|| kill -USR1 "$main_pid" &)");
    return code.add(Lines().command(words), 4).add("done").add("wait");
}

} // namespace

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

bool startsTaskPerGpu(const ResolvedPlan& resolved) {
    return contains(Names{"", "tasks"}, resolved.answer("launcher"));
}

Lines rankCode(const ResolvedPlan& resolved, std::string_view rank, std::string_view localRank, std::string_view size) {
    const Names command = resolved.words("command");
    if (command.empty())
        return Lines()
            .comment("nccl-tests must be built with MPI, or each task reports one rank.")
            .add(execLine({}, benchmark(1)));
    Lines code{fmt::format("export RANK={} LOCAL_RANK={}", rank, localRank),
               fmt::format("export WORLD_SIZE={} LOCAL_WORLD_SIZE={}", size, resolved.answer("gpus-per-node"))};
    return code.add(execLine({}, command));
}

Lines nodeCode(const ResolvedPlan& resolved, std::string_view nodeRank, std::string_view nodeCount) {
    const std::string launcher = resolved.answer("launcher");
    if (launcher.empty())
        return execLine({}, benchmark(resolved.number("gpus-per-node")));
    if (launcher == "torchrun")
        return torchrunCode(resolved, nodeRank, nodeCount);
    if (launcher == "tasks")
        return taskLoopCode(resolved, nodeRank, nodeCount);
    Lines code;
    if (nodeCount != "1")
        code.add(fmt::format("export NODE_RANK={} NNODES={}", nodeRank, nodeCount));
    return code.add(execLine({}, resolved.words("command")));
}

} // namespace weft
