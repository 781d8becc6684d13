#include "launch/Ranks.h"

#include "base/Embedded.h"
#include "base/Shell.h"
#include "launch/Serving.h"

#include <fmt/format.h>

namespace weft::launch {
namespace {

Lines execLine(Names words, const Names& command) {
    words.insert(words.begin(), "exec");
    for (const std::string& word : command)
        words.push_back(shellWord(word));
    return Lines().command(words);
}

std::string inQuotes(std::string_view expression) {
    return hasText(expression, "$") ? fmt::format("\"{}\"", expression) : std::string(expression);
}

Lines torchrunCode(const Launch& launch, std::string_view nodeRank, std::string_view nodeCount) {
    const Names& command = launch.command;
    // With underscores, which every release of PyTorch accepts.
    Names words{"torchrun",
                "--nnodes=" + inQuotes(nodeCount),
                "--nproc_per_node=" + std::to_string(launch.gpusPerNode),
                "--node_rank=" + inQuotes(nodeRank),
                R"(--master_addr="$MASTER_ADDR")",
                R"(--master_port="$MASTER_PORT")"};
    const bool isModule = command[0] == "-m";
    if (isModule || !command[0].ends_with(".py"))
        words.emplace_back(isModule ? "-m" : "--no_python");
    // Or torchrun takes the script's options for abbreviations of its own.
    words.emplace_back("--");
    return execLine(words, Names(command.begin() + (isModule ? 1 : 0), command.end()));
}

Lines taskLoopCode(const Launch& launch, std::string_view nodeRank, std::string_view nodeCount) {
    const std::int64_t gpus = launch.gpusPerNode;
    const auto bare = [](std::string_view expression) { return replaceAll(expression, "$", ""); };
    Lines code;
    code.comment("One process for each GPU. The first to fail ends the container.");
    code.add("trap 'exit 1' USR1").add(fmt::format("main_pid=$BASHPID node_rank={}", nodeRank));
    code.add(fmt::format("export WORLD_SIZE=$(({} * {})) LOCAL_WORLD_SIZE={}", bare(nodeCount), gpus, gpus));
    code.add(fmt::format("for ((gpu = 0; gpu < {}; gpu++)); do", gpus));
    code.add(fmt::format("    export LOCAL_RANK=$gpu RANK=$((node_rank * {} + gpu))", gpus));
    Names words{"(exec"};
    for (const std::string& word : launch.command)
        words.push_back(shellWord(word));
    words.back() += ")";
    words.emplace_back(R"(|| kill -USR1 "$main_pid" &)");
    return code.add(Lines().command(words), 4).add("done").add("wait");
}

// Empty unless the command is a program of nccl-tests.
Lines pathCode(const Launch& launch) {
    if (!launch.command.empty() && (!launch.command[0].ends_with("_perf") || hasText(launch.command[0], "/")))
        return {};
    return Lines()
        .comment("Vendors' images have nccl-tests in these folders, and not on the path.")
        .add(benchmarkPathCode());
}

// Runs nccl-tests if it is there. Otherwise the code that follows starts `withOwnTest`.
Lines benchmarkCode(std::int64_t gpus) {
    return Lines()
        .comment("So that the test's log tells which network and rails it used.")
        .add(R"(export NCCL_DEBUG="${NCCL_DEBUG:-INFO}")")
        .add("if command -v all_reduce_perf >/dev/null; then")
        .add(execLine({}, benchmarkWords("all_reduce_perf", gpus, "2G")), 4)
        .add("fi")
        .comment("Without nccl-tests, PyTorch makes the same test.");
}

Launch withOwnTest(Launch launch) {
    launch.launcher = "tasks";
    launch.command = {"python3", "-c", "\n" + std::string(embedded("resources/all_reduce.py").value_or(""))};
    return launch;
}

Lines rankCode(const Launch& launch, const Task& task) {
    Lines code{fmt::format("export RANK={} LOCAL_RANK={}", task.rank, task.localRank),
               fmt::format("export WORLD_SIZE={} LOCAL_WORLD_SIZE={}", task.count, launch.gpusPerNode)};
    return code.add(execLine({}, launch.command));
}

} // namespace

Lines taskCode(const Launch& launch, const Task& task) {
    const bool mayUseMpi = launch.launcher != "torchrun" && launch.launcher != "server";
    Lines code = mayUseMpi ? mpiInterfaceCode(launch, task.node) : Lines();
    if (!launch.hasTaskPerGpu())
        return code.add(nodeCode(launch, task.rank, task.count, task.node));
    code.add(pathCode(launch));
    if (!launch.command.empty())
        return code.add(rankCode(launch, task));
    code.comment("nccl-tests must be built with MPI, or each task reports one rank.").add(benchmarkCode(1));
    return code.add(rankCode(withOwnTest(launch), task));
}

Lines nodeCode(const Launch& launch, std::string_view nodeRank, std::string_view nodeCount, std::string_view nodeName) {
    Lines code = pathCode(launch).add(ownAddressCode(launch, nodeName));
    if (launch.instances.front().server)
        return code.add(serverCode(launch, nodeRank));
    if (launch.launcher.empty())
        return code.add(benchmarkCode(launch.gpusPerNode)).add(taskLoopCode(withOwnTest(launch), nodeRank, nodeCount));
    if (launch.launcher == "torchrun")
        return code.add(torchrunCode(launch, nodeRank, nodeCount));
    if (launch.launcher == "tasks")
        return code.add(taskLoopCode(launch, nodeRank, nodeCount));
    if (nodeCount != "1")
        code.add(fmt::format("export NODE_RANK={} NNODES={}", nodeRank, nodeCount));
    return code.add(execLine({}, launch.command));
}

// Each node names only its own, since Open MPI refuses a name that the node lacks.
Lines mpiInterfaceCode(const Launch& launch, std::string_view nodeName) {
    if (launch.mpiInterface.back().value.empty() || launch.nodes == 1)
        return {};
    return Lines()
        .comment("Open MPI tries every interface, and a bridge that leads nowhere hangs it.")
        .add("unset OMPI_MCA_btl_tcp_if_exclude # it refuses the two together")
        .add(byNode(launch.mpiInterface, nodeName,
                    [](const std::string& name) { return "export OMPI_MCA_btl_tcp_if_include=" + name; }));
}

Lines modulesCode(const ResolvedPlan& resolved) {
    Lines code;
    for (const std::string& module : resolved.words("modules"))
        code.add((module.starts_with('/') ? "module use " : "module load ") + shellWord(module));
    return code;
}

std::string benchmarkPathCode(const std::string& folder) {
    return fmt::format(R"(export PATH={}"$PATH"{})", folder.empty() ? "" : shellWord(folder) + ":", benchmarkFolders);
}

Names benchmarkWords(const std::string& program, std::int64_t gpus, const std::string& largest) {
    return {program, "-b", "8", "-e", largest, "-f", "2", "-g", std::to_string(gpus)};
}

Lines byNode(const PerNode& values, std::string_view nodeName,
             const std::function<std::string(const std::string&)>& statement) {
    if (values.size() == 1)
        return {statement(values[0].value)};
    Lines code{fmt::format("case {} in", nodeName)};
    for (const Branch& branch : values) {
        Names words;
        for (const std::string& node : branch.nodes)
            words.push_back(node == "esac" ? "'esac' |" : node + " |");
        if (words.empty())
            words.emplace_back("* |");
        words.back().replace(words.back().size() - 2, 2, ")");
        words.push_back(branch.value.empty() ? ";;" : statement(branch.value) + " ;;");
        code.add(Lines().command(words), 4);
    }
    return code.add("esac");
}

} // namespace weft::launch
