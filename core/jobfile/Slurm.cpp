#include "jobfile/Programs.h"

#include "base/HostRange.h"
#include "jobfile/Directives.h"

namespace weft::jobfile {
namespace {

// The last number of "8", "h100:8", "gpu:h100:8" or "2-4".
std::optional<int> lastCount(std::string_view text) {
    const auto count = parseNumber(text.substr(text.find_last_of(":-") + 1));
    return count > 0 ? count : std::nullopt;
}

std::optional<int> gpusAskedFor(const Options& options, std::optional<int> nodes) {
    if (options.has("gpus-per-node"))
        return lastCount(options.text("gpus-per-node"));
    const std::string resources = options.text("gres");
    for (const std::string_view resource : split(resources, ','))
        if (resource.starts_with("gpu:"))
            return lastCount(resource);
    const auto perTask = lastCount(options.text("gpus-per-task"));
    const auto tasks = options.number("ntasks-per-node");
    if (perTask && tasks && *perTask <= INT32_MAX / *tasks)
        return *perTask * *tasks;
    const auto total = lastCount(options.text("G gpus"));
    return total && nodes && *total % *nodes == 0 ? std::optional(*total / *nodes) : std::nullopt;
}

// A name with a slash is a file of names.
Names hostsIn(const Options& options, std::string_view option) {
    const Field* list = options.last(option);
    return list && list->text.isKnown() && !hasText(list->chars(), "/") ? expandHosts(list->chars()).value_or(Names{})
                                                                        : Names{};
}

void takeSize(Interpreter& shell, const Options& options) {
    Placement& placement = shell.state().placement;
    placement.scheduler = placement.scheduler == Scheduler::None ? Scheduler::Slurm : placement.scheduler;
    const auto tasks = options.number("n ntasks");
    const auto perNode = options.number("ntasks-per-node tasks-per-node");
    const Names named = hostsIn(options, "w nodelist");
    auto nodes = lastCount(options.text("N nodes"));
    if (!options.has("N nodes") && tasks && (perNode || tasks == 1))
        nodes = (*tasks - 1) / perNode.value_or(1) + 1;
    if (!named.empty())
        placement.nodes = named;
    if (nodes || (!named.empty() && !options.has("N nodes")))
        placement.nodeCount = nodes.value_or(static_cast<int>(named.size()));
    if (options.has("n ntasks ntasks-per-node tasks-per-node ntasks-per-gpu")) {
        placement.ranks.tasks = tasks;
        placement.ranks.tasksPerNode = perNode;
        placement.ranks.isCounted = tasks || (perNode && !options.has("n ntasks"));
    }
    if (options.has("x exclude"))
        placement.excludedNodes = hostsIn(options, "x exclude");
    if (const auto gpus = gpusAskedFor(options, placement.nodeCount))
        placement.gpusPerNode = gpus;
    shell.spend(placement.nodes.size() + placement.excludedNodes.size());
}

// Commas separate, except inside quotes that reach Slurm.
Fields exportItems(const Field& list) {
    Fields items(1);
    char quote = 0;
    for (std::size_t at = 0; at < list.text.size(); ++at) {
        const char c = list.chars()[at];
        if (quote == 0 && c == ',')
            items.emplace_back();
        else if ((c == '"' || c == '\'') && (quote == 0 || quote == c))
            quote = quote == 0 ? c : '\0';
        else
            items.back().text.append(list.text, at, 1);
    }
    return items;
}

void applyExport(Interpreter& shell, const Field& list, std::string_view why) {
    const Fields items = exportItems(list);
    const auto has = [&](std::string_view name) {
        return std::ranges::any_of(items, [&](const Field& item) { return equalIgnoringCase(item.chars(), name); });
    };
    const bool inDoubt =
        std::ranges::any_of(items, [](const Field& item) { return item.text.symbolAt(0).has_value(); });
    if (!has("ALL"))
        loseOrDoubt(
            shell.state(), [&](const auto& name) { return !has(name) && !name.starts_with("SLURM_"); }, inDoubt, why);
    for (const Field& item : items)
        exportAssignment(shell, item);
}

void allocate(Interpreter& shell, const Options& options) {
    takeSize(shell, options);
    const Placement placement = shell.state().placement;
    const auto give = [&](std::string_view names, std::optional<int> value) {
        for (const std::string_view name : value ? splitWords(names) : splitWords(""))
            shell.give(std::string(name), Traced(std::to_string(*value)));
    };
    give("SLURM_NNODES SLURM_JOB_NUM_NODES",
         hasText(options.text("N nodes"), "-") ? std::nullopt : placement.nodeCount);
    give("SLURM_GPUS_ON_NODE", placement.gpusPerNode);
    give("SLURM_GPUS_PER_NODE", options.number("gpus-per-node"));
    give("SLURM_NTASKS_PER_NODE", options.number("ntasks-per-node"));
    give("SLURM_NTASKS", options.number("n ntasks"));
    if (const Field* list = options.last("export")) {
        applyExport(shell, *list, "sbatch passes on only what its --export names");
        Names names;
        for (const Field& item : exportItems(*list))
            names.push_back(item.chars().substr(0, item.chars().find('=')));
        shell.give("SLURM_EXPORT_ENV", Traced(join(names, ",")));
    }
    if (options.has("container-image container-name")) {
        Fields noCommand;
        enterPyxis(shell, options, noCommand);
    }
}

} // namespace

void readBatchDirectives(Interpreter& shell, const Traced& script) {
    Options options({}, slurmSyntax);
    options.given = batchDirectives(shell, script, false);
    if (!options.given.empty())
        allocate(shell, options);
}

void startSbatch(Interpreter& shell, Arguments words) {
    Options options(words.subspan(1), slurmSyntax);
    if (baseName(words.front().chars()) == "salloc") {
        allocate(shell, options);
        return startProgram(shell, options.rest, Start::Directly);
    }
    const Field& name = options.rest.empty() ? words.front() : options.rest.front();
    const auto script = options.last("wrap")   ? options.last("wrap")->text
                        : options.rest.empty() ? shell.input()
                                               : shell.readText(name.text);
    if (script) {
        const auto directives = batchDirectives(shell, *script, !options.has("wrap"));
        options.given.insert(options.given.begin(), directives.begin(), directives.end());
    }
    allocate(shell, options);
    if (!script) {
        shell.noteUnread(name);
        return noteProgram(shell, words.front(), Confidence::Program);
    }
    const Arguments arguments = options.rest.subspan(options.rest.empty() ? 0 : 1);
    shell.runInNewShell(*script, name, std::make_shared<Fields>(arguments.begin(), arguments.end()));
}

void startSrun(Interpreter& shell, Arguments words) {
    const Options options(words.subspan(1), slurmSyntax);
    if (options.has("h help V version"))
        return;
    const bool inAllocation = shell.state().placement.scheduler == Scheduler::Slurm;
    Fields command = spreadOverNodes(shell, Launcher::Srun, words.front(), options.rest);
    // A step on one chosen node of an allocation is one of several, such as the head of a Ray cluster.
    const bool meetsOthers = shell.launches().task != 0 && shell.state().find("MASTER_ADDR");
    Placement& placement = shell.state().placement;
    if (inAllocation && (options.number("N nodes") == 1 || options.number("n ntasks") == 1) &&
        (options.has("w nodelist r relative") || meetsOthers)) {
        placement.isOnChosenNode = true;
        placement.ranks.tasksOfStep = options.number("n ntasks ntasks-per-node");
    } else {
        takeSize(shell, options);
        noteTooFewNodes(shell, words.front(),
                        parseNumber(shell.state().knownValue("SLURM_JOB_NUM_NODES").value_or("")));
        const auto tasks = options.number("n ntasks");
        placement.ranks.tasksOfStep = options.has("n ntasks") ? std::nullopt : placement.ranks.tasksPerNode;
        if (tasks && placement.nodeCount > 0)
            placement.ranks.tasksOfStep = *tasks / *placement.nodeCount;
    }
    if (const Field* list = options.last("export"))
        applyExport(shell, *list, "srun passes on only what its --export names");
    else if (const auto inherited = shell.state().knownValue("SLURM_EXPORT_ENV"))
        applyExport(shell,
                    {Traced(*inherited).append(options.isIncomplete() ? Traced(",").append(Traced::hole()) : Traced())},
                    "srun inherits the batch job's --export, which leaves it out; `srun --export=ALL` passes it on");
    if (options.has("container-image container-name"))
        enterPyxis(shell, options, command);
    if (command.empty())
        return noteProgram(shell, words.front(), Confidence::Faint);
    startProgram(shell, command, Start::Directly);
}

} // namespace weft::jobfile
