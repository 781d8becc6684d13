#include "jobfile/Handover.h"
#include "jobfile/Programs.h"

namespace weft::jobfile {
namespace {

constexpr OptionSyntax mpirunSyntax{
    .withValue =
        "x n np c N H host hosts hostfile machinefile f default-hostfile rankfile rf npernode npersocket ppn "
        "perhost map-by rank-by bind-to cpu-set cpu-list cpu-bind mem-bind depth d cpus-per-proc cpus-per-rank "
        "prefix path wdir wd timeout output output-filename display tune am app launch-agent launcher "
        "launcher-exec bootstrap bootstrap-exec iface genvlist envlist configfile stdin",
    .withTwo = "mca gmca omca pmixmca prtemca genv env",
    .groupsLetters = false};

// Intel MPI and MPICH, which pass on everything.
bool isHydra(const State& state, const Options& options, std::string_view program) {
    if (options.has("x H mca gmca allow-run-as-root npernode N tag-output oversubscribe"))
        return false;
    const auto intel = state.variables.lower_bound("I_MPI_");
    return state.placement.mpiIsHydra || program.starts_with("mpiexec") ||
           options.has("genv env genvall genvnone genvlist envlist envall ppn perhost hosts f") ||
           (intel != state.variables.end() && intel->first.starts_with("I_MPI_"));
}

std::optional<int> ranksPerNode(const Options& options) {
    const std::string mapping = options.text("map-by");
    const auto parts = split(mapping, ':');
    if (parts.size() >= 3 && parts[0] == "ppr" && parts[2] == "node" && parseNumber(parts[1]) > 0)
        return parseNumber(parts[1]);
    return options.number("N npernode ppn perhost");
}

// Returns whether ranks are started on other nodes than this one.
bool takeHosts(Placement& placement, const Options& options) {
    const auto ranks = options.number("n np c");
    auto perNode = ranksPerNode(options);
    Names hosts;
    bool allKnown = true;
    for (const Field& list : options.all("H host hosts")) {
        allKnown = allKnown && list.text.isKnown();
        for (const std::string_view entry : split(list.chars(), ',')) {
            hosts.emplace_back(entry.substr(0, entry.find(':')));
            if (!perNode && hasText(entry, ":") && parseNumber(split(entry, ':').back()) > 0)
                perNode = parseNumber(split(entry, ':').back());
        }
    }
    sortUnique(hosts);
    const auto isLocal = [](const std::string& host) { return isOneOf(host, "localhost 127.0.0.1"); };
    const bool hasList = !hosts.empty() || options.has("hostfile machinefile f default-hostfile rankfile rf app");
    const bool isPlaced =
        placement.scheduler == Scheduler::Slurm || placement.inOtherBatchSystem || placement.mpiWorkers;
    constexpr int mostGpusInOneNode = 8;
    if (!hosts.empty() && allKnown) {
        placement.nodeCount = static_cast<int>(hosts.size());
        placement.nodes = std::ranges::any_of(hosts, isLocal) ? Names{} : hosts;
    } else if (ranks && ranksPerNode(options)) {
        placement.nodeCount = (*ranks - 1) / *perNode + 1;
    } else if (!hasList && !isPlaced && !options.isIncomplete() && ranks && *ranks <= mostGpusInOneNode) {
        placement.nodeCount = 1;
    } else if (hasList && !isPlaced && placement.nodeCount == 1) {
        placement.nodeCount.reset();
    }
    placement.ranks.tasks = ranks;
    placement.ranks.tasksPerNode = perNode;
    placement.ranks.isCounted = ranks || (perNode && !options.has("n np c"));
    if (!placement.gpusPerNode)
        placement.gpusPerNode = !perNode && placement.nodeCount == 1 ? ranks : perNode;
    return placement.mpiWorkers || (hasList && placement.nodeCount != 1);
}

// NAME and NAME=VALUE, as the options and Open MPI's list parameter give them.
Fields forwardedBy(Interpreter& shell, const Options& options) {
    Fields items = options.all("x");
    const auto addList = [&](const Traced& list, char separator) {
        for (Traced& item : list.split(separator))
            items.push_back({std::move(item)});
    };
    if (shell.state().find("OMPI_MCA_mca_base_env_list"))
        addList(shell.valueOf("OMPI_MCA_mca_base_env_list", {}).value_or(Traced()), ';');
    for (const Field& list : options.all("genvlist envlist"))
        addList(list.text, ',');
    for (const Option& option : options.given)
        if (option.values.size() == 2 && option.values[0].chars() == "mca_base_env_list")
            addList(option.values[1].text, ';');
    return items;
}

// Hydra takes both `-genv NAME VALUE` and `-genv NAME=VALUE`.
Fields withSeparateValues(Arguments words) {
    Fields result;
    for (const Field& word : words) {
        const auto assignment = assignmentIn(word);
        if (assignment && !result.empty() && isOneOf(result.back().chars(), "-genv --genv -env --env")) {
            result.push_back({word.text.slice(0, assignment->name.size())});
            result.push_back({*assignment->value, assignment->valuePlace});
        } else {
            result.push_back(word);
        }
    }
    return result;
}

void moveToWorkers(State& state) {
    const auto workers = std::exchange(state.placement.mpiWorkers, nullptr);
    state.placement.container = workers->placement.container;
    for (const auto& [name, variable] : workers->variables)
        if (!state.find(name) && (variable->reach == Reach::EveryRank || !state.variables.contains(name)))
            state.variables[name] = variable;
}

} // namespace

void startMpirun(Interpreter& shell, Arguments words) {
    const Fields arguments = withSeparateValues(words.subspan(1));
    const Options options(arguments, mpirunSyntax);
    if (options.has("version V help"))
        return;
    State& state = shell.state();
    const Fields command = spreadOverNodes(shell, Launcher::Mpirun, words.front(), options.rest);
    const auto workers = state.placement.mpiWorkers ? state.placement.nodeCount : std::nullopt;
    const bool isRemote = takeHosts(state.placement, options);
    noteTooFewNodes(shell, words.front(), workers);
    const bool usesSsh = state.placement.scheduler != Scheduler::Slurm && !state.placement.inOtherBatchSystem;
    const bool isBare = isHydra(state, options, baseName(words.front().chars()))
                            ? options.has("genvnone envnone genvlist envlist")
                            : isRemote && usesSsh;

    const Fields forwarded = forwardedBy(shell, options);
    noteNames(shell, forwarded);
    const auto isLost = [&](const std::string& name) {
        const auto names = [&](const Field& item) { return matchesPattern(name, item.chars()) && item.text.isKnown(); };
        return !startsWithAnyOf(name, "OMPI_ PMIX_ PRTE_") && std::ranges::none_of(forwarded, names);
    };
    const bool inDoubt =
        options.isIncomplete() || options.has("tune am app configfile") ||
        std::ranges::any_of(forwarded, [](const Field& f) { return !f.text.isKnown() && !assignmentIn(f); });
    shell.spend(forwarded.size() * state.variables.size());
    if (isBare)
        loseOrDoubt(state, isLost, inDoubt,
                    options.has("genvnone envnone genvlist envlist")
                        ? "mpirun is told to forward only the names that it is given"
                        : "Open MPI's mpirun forwards to other nodes only the names given with -x");
    if (isRemote && usesSsh)
        state.placement.limits = {};
    if (state.placement.mpiWorkers)
        moveToWorkers(state);
    for (const Field& item : forwarded)
        exportAssignment(shell, item);
    for (const Option& option : options.given) {
        const Fields& pair = option.values;
        if (isOneOf(option.name, "genv env") && pair.size() == 2 && pair[0].text.isKnown())
            shell.assign({.name = pair[0].chars(),
                          .value = pair[1].text,
                          .namePlace = pair[0].place(),
                          .valuePlace = pair[1].place()},
                         true);
    }
    if (command.empty())
        return noteProgram(shell, words.front(), Confidence::Program);
    startProgram(shell, command, Start::Directly);
}

} // namespace weft::jobfile
