#include "jobfile/Servers.h"

#include "jobfile/Handover.h"
#include "jobfile/Programs.h"

#include <utility>

namespace weft::jobfile {
namespace {

constexpr std::size_t mostArguments = 512;
constexpr std::size_t longestArgument = 4096;

Argument argumentOf(const Sources& sources, const Field& word) {
    Argument argument{word.chars().substr(0, longestArgument), word.text.isKnown(), sources.span(word.place())};
    std::erase(argument.text, Traced::holeByte);
    // Kubernetes leaves $(NAME) as it is for a name that it does not know, and an operator may yet supply it.
    if (argument.text.starts_with("$(") && argument.text.ends_with(')'))
        return {.isKnown = false, .where = argument.where};
    return argument;
}

// The steps that start a server on a part of an allocation make up one job.
void takeWholeAllocation(State& state) {
    Placement& placement = state.placement;
    if (placement.launcher != Launcher::Srun)
        return;
    const auto allocated = parseNumber(state.knownValue("SLURM_JOB_NUM_NODES").value_or(""));
    if (allocated == placement.nodeCount)
        return;
    placement.nodeCount = allocated;
    placement.nodes.clear();
    placement.excludedNodes.clear();
}

// How many nodes it waits for, where it tells them apart by `--node-rank`.
std::optional<int> rankedNodesOf(const Invocation& invocation) {
    const Program* program = programOf(invocation);
    const auto backend = invocation.option("rdzv-backend");
    const bool isStatic = isTorchrun(invocation.program) && (!backend || backend->text == "static");
    const auto nodes = invocation.option(program && program->size ? program->size->nodes : isStatic ? "nnodes" : "");
    return nodes && nodes->isKnown ? parseNumber(nodes->text) : std::nullopt;
}

} // namespace

std::optional<SyntaxIssue> repeatedRankAmong(const std::vector<Invocation>& invocations) {
    std::optional<SyntaxIssue> issue;
    std::set<std::string> ranks;
    int expected = 0;
    for (const Invocation& invocation : invocations) {
        const auto nodes = rankedNodesOf(invocation);
        const auto rank = invocation.option("node-rank");
        if (!nodes && !rank)
            continue;
        if (!nodes || !rank || !rank->isKnown)
            return std::nullopt;
        ranks.insert(rank->text);
        expected = *nodes;
        const Program* program = programOf(invocation);
        issue = {SyntaxIssue::Kind::RankRepeated, program ? program->name : "torchrun", std::to_string(expected),
                 rank->where};
    }
    return std::cmp_less(ranks.size(), expected) ? issue : std::nullopt;
}

void noteRankOfStep(Interpreter& shell) {
    const Placement& placement = shell.state().placement;
    const auto& chain = placement.ranks.invocations;
    // A script between the two may start it on one node only.
    const auto mayChoose = [](const auto& one) {
        return one->isLauncher && !isOneOf(one->program, "srun env apptainer singularity") &&
               !one->program.starts_with("python");
    };
    if (placement.launcher != Launcher::Srun || placement.isOnChosenNode || !(placement.nodeCount > 1) ||
        placement.ranks.tasks == 1 || std::ranges::any_of(chain, mayChoose))
        return;
    if (const auto issue = repeatedRankAmong({*chain.back()}))
        shell.launches().noteIssue(*issue);
}

const Program* noteInvocation(Interpreter& shell, Arguments words) {
    auto invocation = std::make_shared<Invocation>(Invocation{std::string(baseName(words.front().chars()))});
    std::erase(invocation->program, Traced::holeByte);
    for (const Field& word : words.subspan(1, std::min(words.size() - 1, mostArguments)))
        invocation->arguments.push_back(argumentOf(shell.sources(), word));
    auto& all = shell.state().placement.ranks.invocations;
    if (!all.empty() && !holdsCluster(*all.back())) {
        auto launcher = std::make_shared<Invocation>(*all.back());
        const auto isProgram = [&](const Argument& word) { return baseName(word.text) == invocation->program; };
        launcher->arguments.erase(std::ranges::find_if(launcher->arguments, isProgram), launcher->arguments.end());
        launcher->isLauncher = true;
        all.back() = std::move(launcher);
    }
    all.push_back(invocation);
    return programOf(*invocation);
}

bool startsServer(Arguments words) {
    if (words.size() < 2)
        return false;
    const Program* program = programOf({std::string(baseName(words[0].chars())), {{words[1].chars()}}});
    return program && program->size && !hasText(words[0].chars(), ".");
}

void noteCopiesOnNode(Interpreter& shell, const Program& program, Arguments words, std::optional<int> copies) {
    // Copies that each work out a port of their own are meant.
    const auto port = shell.state().placement.ranks.invocations.back()->option("port");
    if (program.startsOwnWorkers && copies > 1 && (!port || port->isKnown))
        shell.launches().noteIssue({SyntaxIssue::Kind::StartedPerGpu, program.name, std::to_string(*copies),
                                    shell.sources().span(words.front().place())});
}

void startServer(Interpreter& shell, const Program& program, Arguments words) {
    State& state = shell.state();
    noteArguments(shell, words);
    noteCopiesOnNode(shell, program, words, state.placement.ranks.tasksOfStep);
    noteRankOfStep(shell);
    takeWholeAllocation(state);
    state.placement.ranks.isCounted = false;
    if (program.isCluster)
        shell.launches().ray = std::make_shared<const State>(state);
    else if (program.ray)
        joinRay(shell, program);
    noteProgram(shell, words.front(), Confidence::Certain);
}

} // namespace weft::jobfile
