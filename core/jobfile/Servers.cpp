#include "jobfile/Servers.h"

#include "jobfile/Handover.h"
#include "jobfile/Programs.h"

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

} // namespace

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
    takeWholeAllocation(state);
    state.placement.ranks.isCounted = false;
    if (program.isCluster)
        shell.launches().ray = std::make_shared<const State>(state);
    else if (program.ray)
        joinRay(shell, program);
    noteProgram(shell, words.front(), Confidence::Certain);
}

} // namespace weft::jobfile
