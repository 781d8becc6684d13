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
    const Names factors = factorsOf(program, server);
    const auto gpus = productOf(server, factors);
    const auto nodes = productOf(server, {program.size->nodes});
    if (!(gpus > 1) || !(nodes > 1) || mayHaveMoreOptions(server, *program.size))
        return;
    const auto report = [&](Severity severity, std::string message, const char* effect, std::string advice) {
        reporter.add({.rule = rules::nodeCountMismatch.id(),
                      .severity = severity,
                      .message = std::move(message),
                      .where = server.option(program.size->nodes).value_or(Argument()).where,
                      .effect = effect,
                      .fix = Fix{std::move(advice)}});
    };
    if (program.server && !server.option(program.server->copiesShareGpus) &&
        productOf(server, {program.server->copies}) > 1)
        report(Severity::Error, fmt::format("{} cannot spread whole copies of a model over nodes", program.name),
               "the server will not start",
               fmt::format("add `--{}`, or start a server for each copy behind a router",
                           program.server->copiesShareGpus));
    else if (*gpus % *nodes != 0)
        report(Severity::Error,
               fmt::format("{} cannot share {} GPUs evenly among {} nodes", program.name, *gpus, *nodes),
               "the server will not start", "make its GPUs a multiple of its nodes");
    else if (!nestsIn(server, factors, *nodes))
        report(Severity::Warning,
               fmt::format("with {} GPUs on each node, a stage or copy of {} lies partly on two", *gpus / *nodes,
                           program.name),
               "the server may start too few workers, and wait for the rest", "give each node a whole number of them");
}

// The nodes after the first take no requests, and must be told so.
void checkFollower(const Job& job, const Program& program, const Invocation& server, Reporter& reporter) {
    const auto rankOf = [](const Invocation& one) {
        const auto rank = one.option("node-rank");
        return rank && rank->isKnown ? parseNumber(rank->text) : std::nullopt;
    };
    const auto rank = server.option("node-rank");
    const bool follows =
        rank && (rank->isKnown ? rankOf(server) > 0 : std::ranges::count(job.invocations, 0, rankOf) > 0);
    if (!follows || !program.server || program.server->follow.empty() || mayHaveMoreOptions(server, *program.size))
        return;
    const std::string& flag = program.server->follow.front();
    if (!server.option(flag.substr(2) + " " + program.server->eachServes))
        reporter.add(
            {.rule = rules::nodeCountMismatch.id(),
             .severity = Severity::Error,
             .message = fmt::format("{} is started without {} on a node after the first", program.name, quote(flag)),
             .where = rank->where,
             .effect = "it will try to lead there too, and the server will not come up",
             .fix = Fix{fmt::format("add {} where the rank is not 0", quote(flag))}});
}

void checkStartOfWorkers(const PredictedJob& predicted, Reporter& reporter) {
    for (const SyntaxIssue& issue : predicted.job().syntaxIssues)
        if (issue.kind == SyntaxIssue::Kind::WorkersHeldBack && !predicted.traffic().program.empty() &&
            predicted.crossesNodes(Library::Nccl))
            reporter.add({.rule = rules::nodeCountMismatch.id(),
                          .message = "the workers wait for the leader to be ready, and its probe waits for the server",
                          .where = issue.where,
                          .effect = "a server that needs its workers will never come up",
                          .fix = Fix{"use `startupPolicy: LeaderCreated`"}});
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
    checkStartOfWorkers(predicted, reporter);
    for (const Invocation& invocation : job.invocations) {
        if (const Program* program = programOf(invocation); program && program->startsOwnWorkers && program->size) {
            checkNodesOfServer(job, *program, invocation, reporter);
            checkGpusOfServer(predicted, *program, invocation, reporter);
            checkShareOfNodes(*program, invocation, reporter);
            checkFollower(job, *program, invocation, reporter);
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
