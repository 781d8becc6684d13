#include "rules/Checks.h"

#include "jobfile/Programs.h"
#include "predict/Groups.h"

#include <fmt/format.h>

// Whether a model server's options fit the nodes that it is started on.
namespace weft {
namespace {

void checkNodesOfServer(const Job& job, const Program& program, const Invocation& server, Reporter& reporter) {
    const auto expected = productOf(server, {program.size->nodes});
    const auto option = server.option(program.size->nodes);
    // A group of Pods is one server. An allocation may hold several, and replicas may have a leader apart.
    const int apart = job.nodesMayBeCopies ? 1 : 0;
    const bool isWrong = isDeclaredGroup(job) ? expected != job.nodeCount
                                              : job.scheduler != Scheduler::None && job.nodeCount > 1 &&
                                                    expected > *job.nodeCount + apart;
    if (option && expected && isWrong)
        reporter.add({.rule = rules::nodeCountMismatch.id(),
                      .severity = isDeclaredGroup(job) ? Severity::Error : Severity::Warning,
                      .message = fmt::format("{} expects {}, and the job has {}", program.name,
                                             counted(static_cast<std::size_t>(*expected), "node"), *job.nodeCount),
                      .where = option->where,
                      .effect = "the server will wait for nodes that never come, or refuse those that do",
                      .fix = Fix{"make the two agree, or take the number from the scheduler"}});
}

void checkGpusOfServer(const PredictedJob& predicted, const Program& program, const Invocation& server,
                       Reporter& reporter) {
    const Job& job = predicted.job();
    const auto gpus = productOf(server, program.size->gpus);
    const auto nodes = predicted.traffic().nodeCount;
    // sbatch may be told to ask for more than the script does, but not for more than a node has.
    std::optional<std::int64_t> most;
    for (const Rank& rank : job.scheduler == Scheduler::Slurm ? predicted.ranks() : std::span<const Rank>())
        if (const auto held = std::ssize(items(rank.node().gpus)); held > 0)
            most = std::max<std::int64_t>(most.value_or(0), held);
    const auto each = job.gpusPerNode ? *job.gpusPerNode : most;
    if (!gpus || !nodes || !each || *gpus <= *nodes * *each)
        return;
    const bool maySuffice = job.scheduler == Scheduler::Slurm && !(most && *gpus > *nodes * *most);
    reporter.add({.rule = rules::nodeCountMismatch.id(),
                  .severity = maySuffice ? Severity::Warning : Severity::Error,
                  .message = fmt::format("{} takes {} GPUs, and has {} with {}", program.name, *gpus,
                                         counted(static_cast<std::size_t>(*nodes), "node"), *each),
                  .where = job.launch,
                  .effect = "the server will not start",
                  .fix = Fix{job.nodeCount > nodes ? "tell it to join its nodes, or make the model less parallel"
                                                   : "give it more nodes or GPUs, or make the model less parallel"}});
}

void checkShareOfNodes(const Program& program, const Invocation& server, Reporter& reporter) {
    Names factors = program.size->gpus;
    factors.push_back(program.size->copies);
    const auto gpus = productOf(server, factors);
    const auto nodes = productOf(server, {program.size->nodes});
    if (gpus > 1 && nodes && *gpus % *nodes != 0)
        reporter.add(
            {.rule = rules::nodeCountMismatch.id(),
             .severity = Severity::Error,
             .message = fmt::format("{} cannot share {} GPUs evenly among {} nodes", program.name, *gpus, *nodes),
             .where = server.option(program.size->nodes).value_or(Argument()).where,
             .effect = "the server will not start",
             .fix = Fix{"make its GPUs a multiple of its nodes"}});
}

void checkMeetingOfServer(const Job& job, const Program& program, const Invocation& server, Reporter& reporter) {
    const auto nodes = productOf(server, {program.size->nodes});
    const auto address = server.option(program.size->meetsAt);
    const bool isLoopback = address && (address->text.starts_with("localhost") || address->text.starts_with("127."));
    const auto rank = server.option("node-rank");
    // A script that reads a rank is for every node, whatever it falls back on.
    const auto isRank = [](const std::string& name) { return hasText(name, "RANK"); };
    const bool isOnlyForFirst =
        rank && rank->isKnown && rank->text == "0" && std::ranges::none_of(job.variablesUsed, isRank);
    if (nodes != 1 && isLoopback && !isOnlyForFirst)
        reporter.add({.rule = rules::rendezvousLoopback.id(),
                      .severity = nodes ? Severity::Error : Severity::Warning,
                      .message = fmt::format("the nodes of {} are told to meet at the loopback", program.name),
                      .where = address->where,
                      .effect = "each node will wait for the others at its own address",
                      .fix = Fix{"name the first node"}});
}

// It also reports for node-count-mismatch and rendezvous-loopback.
void checkServers(const PredictedJob& predicted, Reporter& reporter) {
    const Job& job = predicted.job();
    for (const SyntaxIssue& issue : job.syntaxIssues)
        if (issue.kind == SyntaxIssue::Kind::StartedPerGpu &&
            !(jobfile::startsRanks(issue.name) && contains(job.variablesUsed, "SLURM_LOCALID")))
            reporter.add({.severity = Severity::Error,
                          .message = fmt::format("{} is started {} times on each node", issue.name, issue.text),
                          .where = issue.where,
                          .effect = "it starts its own workers, so the copies fight for the same GPUs and port",
                          .fix = Fix{"start it once on each node, as with `--ntasks-per-node=1`"}});
    for (const Invocation& invocation : job.invocations) {
        if (const Program* program = programOf(invocation); program && program->startsOwnWorkers && program->size) {
            checkNodesOfServer(job, *program, invocation, reporter);
            checkGpusOfServer(predicted, *program, invocation, reporter);
            checkShareOfNodes(*program, invocation, reporter);
            checkMeetingOfServer(job, *program, invocation, reporter);
        }
    }
}

} // namespace

const Rule rules::serverStartedPerGpu{
    .text = {"server-started-per-gpu", "A program that starts its own workers is started several times on a node",
             "vLLM, SGLang, Ray and torchrun each start a worker for every GPU, and listen on a port. A launcher with "
             "a task for each GPU starts as many of them.",
             "#!/bin/bash\n#SBATCH --nodes=1\n#SBATCH --ntasks-per-node=8\nsrun vllm serve model -tp 8",
             "#!/bin/bash\n#SBATCH --nodes=1\n#SBATCH --ntasks-per-node=1\nsrun vllm serve model -tp 8"},
    .onJob = {checkServers}};

} // namespace weft
