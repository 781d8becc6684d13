#include "jobfile/Handover.h"
#include "jobfile/Programs.h"
#include "jobfile/Servers.h"

namespace weft::jobfile {
namespace {

void takeCounts(Placement& placement, Launcher launcher, std::optional<int> nodes, std::optional<int> gpus) {
    if (placement.launcher == Launcher::None)
        placement.launcher = launcher;
    if (nodes)
        placement.nodeCount = nodes;
    if (gpus)
        placement.gpusPerNode = gpus;
}

// torchrun hands its ranks the meeting place as MASTER_ADDR. Only a loopback is recorded, which the rules look for.
void noteLoopbackRendezvous(Interpreter& shell, const Options& options) {
    const Field* place = options.last(options.has("rdzv-endpoint") ? "rdzv-endpoint" : "master-addr");
    const bool isFirstNodesOwn = options.text("node-rank") == "0" && shell.state().placement.launcher == Launcher::None;
    if (!place || !place->text.isKnown() || isFirstNodesOwn || options.has("standalone"))
        return;
    const std::string host = place->chars().substr(0, place->chars().find(':'));
    if ((host == "localhost" || host.starts_with("127.")) && shell.state().knownValue("MASTER_ADDR") != host)
        shell.assign({.name = "MASTER_ADDR",
                      .value = place->text.slice(0, host.size()),
                      .namePlace = place->place(),
                      .valuePlace = place->place()},
                     true);
}

// A step on fewer nodes than the allocation may be one of several that together make up the job.
void noteNodeCountClash(State& state, const Options& options) {
    const auto expected = options.has("standalone") ? std::nullopt : options.number("nnodes");
    const auto allocated = parseNumber(state.knownValue("SLURM_JOB_NUM_NODES").value_or(""));
    const bool startsOnAll = state.placement.launcher == Launcher::Srun && state.placement.nodeCount == allocated;
    if (expected > 1 && allocated && (expected > allocated || (expected < allocated && startsOnAll)))
        state.placement.clashingAllocation = allocated;
    if (state.placement.podsAtOnce && expected > state.placement.podsAtOnce)
        state.placement.clashingAllocation = state.placement.podsAtOnce;
}

// Without an address torchrun takes the loopback, whatever MASTER_ADDR says. An operator's Pods are given one.
void noteLoneRendezvous(Interpreter& shell, const Options& options, const Field& program) {
    const State& state = shell.state();
    const auto least = parseNumber(split(options.text("nnodes"), ':').front());
    const bool lacksAddress = !options.has("rdzv-endpoint master-addr") && !options.isIncomplete() &&
                              state.placement.launcher == Launcher::Srun && state.unreadScripts.empty() &&
                              !state.find("PET_MASTER_ADDR") && !state.find("PET_RDZV_ENDPOINT");
    if (least > 1 && (options.has("standalone") || lacksAddress))
        shell.launches().noteIssue({SyntaxIssue::Kind::Standalone, options.has("standalone") ? "--standalone" : "",
                                    std::to_string(*least), shell.sources().span(program.place())});
}

// Where it expects more nodes than the step has, each task is meant to stand for one.
void noteAgentsOnNode(Interpreter& shell, const Field& program, std::optional<int> nodes) {
    const Placement& placement = shell.state().placement;
    const auto agents = placement.ranks.tasksOfStep;
    if (agents > 1 && nodes > 1 && nodes == placement.nodeCount)
        shell.launches().noteIssue({SyntaxIssue::Kind::StartedPerGpu, placement.ranks.invocations.back()->program,
                                    std::to_string(*agents), shell.sources().span(program.place())});
}

// A launch that covers all the nodes that it expects is a whole job, whoever else uses its address.
void noteMeeting(Interpreter& shell, const Options& options, std::optional<int> nodes) {
    Placement& placement = shell.state().placement;
    const bool isWhole =
        placement.launcher == Launcher::Srun && !placement.isOnChosenNode && (!nodes || placement.nodeCount == nodes);
    if (isWhole || nodes == 1 || !options.has("rdzv-endpoint master-addr"))
        return;
    for (const char* option : {"rdzv-endpoint", "rdzv-id", "master-addr", "master-port"})
        placement.meeting += options.last(option) ? shell.keyOf(options.last(option)->text) + " " : " ";
}

} // namespace

void startTorchrun(Interpreter& shell, Arguments words) {
    const Options options(words.subspan(1), {.flags = "standalone m module no-python run-path use-env h help"});
    State& state = shell.state();
    const auto setting = [&](std::string_view option, std::string_view variable) {
        const std::string text = options.has(option) ? options.text(option) : state.knownValue(variable).value_or("");
        const auto most = parseNumber(split(text, ':').back());
        return most > 0 ? most : std::nullopt;
    };
    auto nodes = setting("nnodes", "PET_NNODES");
    const bool isAlone = !options.has("nnodes") && !options.isIncomplete() && !options.rest.empty() &&
                         state.placement.launcher == Launcher::None && !state.placement.nodeCount &&
                         !state.find("PET_NNODES") && !options.has("node-rank rdzv-endpoint master-addr");
    if ((options.has("standalone") && !(nodes > 1)) || isAlone)
        nodes = 1;
    // One pod of several: the count of replicas said nothing about the job.
    else if (!nodes && options.has("nnodes") && state.placement.nodeCount == 1)
        state.placement.nodeCount.reset();
    noteLoopbackRendezvous(shell, options);
    noteLoneRendezvous(shell, options, words.front());
    noteMeeting(shell, options, nodes);
    noteArguments(shell, words);
    noteNodeCountClash(state, options);
    noteAgentsOnNode(shell, words.front(), nodes);
    noteRankOfStep(shell);
    const auto processes = setting("nproc-per-node", "PET_NPROC_PER_NODE");
    takeCounts(state.placement, Launcher::Torchrun, nodes, processes);
    Ranks& ranks = state.placement.ranks;
    ranks.command = options.rest.empty() ? "" : baseName(options.rest.front().chars());
    if (const Program* known = options.rest.empty() ? nullptr : noteInvocation(shell, options.rest)) {
        noteCopiesOnNode(shell, *known, options.rest, processes);
        if (known->needsMpi())
            shell.launches().noteIssue(
                {SyntaxIssue::Kind::WithoutMpi, ranks.command, "", shell.sources().span(options.rest.front().place())});
    }
    ranks.gpusPerTask = processes.value_or(1);
    if (!processes && (options.has("nproc-per-node") || options.isIncomplete() || state.find("PET_NPROC_PER_NODE")))
        ranks.isCounted = false;
    noteProgram(shell, words.front(), Confidence::Certain);
}

void startFramework(Interpreter& shell, Arguments words) {
    const Options options(
        words.subspan(words.size() > 1 && words[1].chars() == "launch" ? 2 : 1),
        {.flags = "multi-gpu use-deepspeed use-fsdp no-python no-local-rank no-ssh force-multi module m",
         .groupsLetters = false});
    const auto nodes = options.number("num-nodes num-machines");
    noteAgentsOnNode(shell, words.front(), nodes);
    takeCounts(shell.state().placement, Launcher::Other, nodes, options.number("num-gpus"));
    shell.state().placement.ranks.command = options.rest.empty() ? "" : baseName(options.rest.front().chars());
    shell.state().placement.ranks.isCounted = false;
    noteArguments(shell, words);
    noteProgram(shell, words.front(), Confidence::Certain);
}

} // namespace weft::jobfile
