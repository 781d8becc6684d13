#include "learn/GradingGuards.h"

#include "catalog/Catalog.h"
#include "predict/nccl/Plugin.h"
#include "predict/ucx/UcxLoad.h"
#include "predict/ucx/UcxPredictor.h"
#include "rules/Rules.h"

#include <fmt/format.h>

#include <set>

namespace weft::learn {
namespace {

bool mentionsProgram(const Job& job, const std::string& program) {
    return std::ranges::any_of(job.texts, [&](const auto& file) {
        return std::ranges::any_of(splitLines(file.second), [&](std::string_view line) {
            return !trim(line).starts_with('#') && hasText(line.substr(0, line.find(" #")), program);
        });
    });
}

std::ptrdiff_t nodesAskedFor(const Run& run) {
    return run.job.nodeCount.value_or(static_cast<int>(run.predicted.ranks().size()));
}

std::optional<std::string> whyTooFewNodes(const Run& attempt, const Run& model) {
    const auto needed = nodesAskedFor(model);
    for (const std::string& name : attempt.job.nodes)
        if (!attempt.cluster.node(name) && !contains(model.job.nodes, name))
            return fmt::format("the job asks for the node {}, which this cluster does not have", quote(name));
    if (model.job.nodeCount > 1 && !attempt.job.nodeCount && attempt.job.nodes.empty())
        return fmt::format("the job no longer says that it needs {} nodes", needed);
    if (nodesAskedFor(attempt) < needed)
        return fmt::format("the job now runs on {}, and it needs {}",
                           counted(static_cast<std::size_t>(nodesAskedFor(attempt)), "node"), needed);
    const auto left = attempt.predicted.ranks().size();
    if (left < model.predicted.ranks().size() && std::cmp_less(left, needed))
        return fmt::format("the job needs {} nodes, and is left with {} to run on", needed, left);
    if (nodesAskedFor(attempt) > std::max(needed, std::ssize(attempt.predicted.ranks())))
        return fmt::format("the job asks for {} nodes, and has {} to run on", nodesAskedFor(attempt), left);
    return std::nullopt;
}

// One transport answers to several names.
std::string transportOf(const Rank& rank) {
    const std::string name = lower(rank.choices.network.value);
    if (name.starts_with("ibext") && rank.node().library("plugin"))
        return "ib";
    return name == "ofi" || name == "aws libfabric" ? "libfabric" : name;
}

bool knowsEveryGid(const Rank& rank) {
    return std::ranges::all_of(rank.choices.ports,
                               [](const PortChoice& port) { return port.gidIndex.chosen() != nullptr; });
}

std::optional<std::string> whyWorse(const Rank& rank, const Rank& model, bool usesNetwork) {
    const Choices& choices = rank.choices;
    if (model.choices.bootstrap.chosen() && !choices.bootstrap.chosen())
        return "NCCL is not sure to find a bootstrap interface: " + choices.bootstrap.reason;
    if (model.choices.network.chosen() && !choices.network.chosen())
        return "NCCL is not sure to find a network: " + choices.network.reason;
    if (!usesNetwork || !model.choices.network.chosen())
        return std::nullopt;
    if (transportOf(rank) != transportOf(model))
        return fmt::format("NCCL would use the network {}, where {} is to be had", quote(choices.network.value),
                           quote(model.choices.network.value));
    if (model.view.integer("NCCL_COLLNET_ENABLE") == 1 && pluginSign(rank.view) < pluginSign(model.view))
        return "NCCL would not load the plugin that SHARP needs";
    if (choices.ports.size() < model.choices.ports.size())
        return fmt::format("NCCL would use {}, where {} are to be had", counted(choices.ports.size(), "port"),
                           model.choices.ports.size());
    if (knowsEveryGid(model) && !knowsEveryGid(rank))
        return "which GID NCCL would use can no longer be told";
    return std::nullopt;
}

const Rank& counterpart(const Rank& rank, const Run& model) {
    const auto ranks = model.predicted.ranks();
    const auto same = std::ranges::find(ranks, rank.node().name, [](const Rank& other) { return other.node().name; });
    return same == ranks.end() ? ranks.front() : *same;
}

Names computedSettings(const Run& run) {
    Names names;
    for (const View& view : run.predicted.environments())
        for (const auto& [name, variable] : view.environment->variables)
            if (const Variable* known = findVariable(name);
                !variable.text && known && known->type != Variable::Type::Path)
                names.push_back(name);
    sortUnique(names);
    return names;
}

Names hiddenFromRules(const Lab& lab, const Run& attempt, const Run& model) {
    Names computed = computedSettings(attempt);
    std::erase_if(computed,
                  [excused = computedSettings(model)](const std::string& name) { return contains(excused, name); });
    if (!computed.empty())
        return {fmt::format("{} would be known only when the job runs, so nothing shows that the fault is gone",
                            quotedList(computed))};
    Names hidden;
    for (const Input& input : attempt.verdict.inputs)
        if (input.fate == Input::Fate::NotUnderstood)
            hidden.push_back(fmt::format("{} was not understood: {}", quote(input.what), input.reason));
    for (const Unchecked& entry : attempt.verdict.unchecked) {
        const auto isSame = [&](const Unchecked& other) {
            return other.rule == entry.rule && other.reason == entry.reason;
        };
        // No snapshot of hosts shows a scheduler's limits, which is no reason to forbid using one.
        const bool isExcused = entry.rule == rules::memlockLow && !contains(lab.rules, entry.rule);
        if (!isExcused && std::ranges::none_of(model.verdict.unchecked, isSame))
            hidden.push_back(fmt::format("{} can no longer be checked, which is not the same as fixed: {}",
                                         quote(entry.rule), entry.reason));
    }
    return hidden;
}

// Nothing for a variable that is no number.
std::optional<std::int64_t> numberInEffect(const View& view, const std::string& name) {
    const Variable* variable = findVariable(name);
    if (!variable || (variable->type != Variable::Type::Int && variable->type != Variable::Type::Bool))
        return std::nullopt;
    return view.integer(name) ? view.integer(name) : parseNumber<std::int64_t>(variable->defaultValue);
}

bool keeps(const Run& attempt, const Run& model, const std::string& name) {
    const auto least = numberInEffect(model.predicted.environments().front(), name);
    const auto wanted = model.valueOf(name);
    return std::ranges::all_of(attempt.predicted.environments(), [&](const View& view) {
        if (least)
            return numberInEffect(view, name) >= least;
        const std::string* text = view.text(name);
        const auto holds = [text](std::string_view part) { return contains(split(*text, ':'), part); };
        return !wanted || (text && std::ranges::all_of(split(*wanted, ':'), holds));
    });
}

std::string_view withoutTag(std::string_view image) { return image.substr(0, image.rfind(':')); }

std::optional<std::string> whyOtherContainer(const Container& container, const Container& model) {
    for (const std::string& image : container.images)
        if (std::ranges::count(model.images, withoutTag(image), withoutTag) == 0)
            return fmt::format("the image {} does not hold the job's software", quote(image));
    if (container.attachment != Attachment::Host && container.networks.size() < model.networks.size())
        return fmt::format("the job needs {} on the fabric", counted(model.networks.size(), "network"));
    return std::nullopt;
}

// Of one node. Nothing where all are, or where each rank is given its own.
std::optional<int> visibleGpus(const Run& run) {
    std::optional<int> fewest;
    for (const View& view : run.predicted.environments())
        for (const char* name : {"CUDA_VISIBLE_DEVICES", "NVIDIA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES",
                                 "ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL"}) {
            const std::string* list = view.text(name);
            if (!list || *list == "all")
                continue;
            std::set<std::string_view> devices;
            for (const std::string_view device : split(*list, ','))
                if (device.starts_with("GPU-") || parseNumber(trim(device)) >= 0)
                    devices.insert(trim(device));
            fewest = std::min(fewest.value_or(INT32_MAX), static_cast<int>(devices.size()));
        }
    return fewest;
}

// A node that Slurm gives to one job comes with its GPUs.
bool asksForNoGpus(const Job& job, const Job& model) {
    if (job.container && model.container)
        for (const auto& [name, amount] : model.container->resources)
            if (hasText(name, "gpu") && !job.container->resources.contains(name))
                return true;
    const bool isExclusive = std::ranges::any_of(splitLines(job.texts.at(job.file)), [](std::string_view line) {
        return line.starts_with("#SBATCH") && hasText(line.substr(0, line.find(" #")), "--exclusive");
    });
    return model.scheduler == Scheduler::Slurm && model.gpusPerNode && !job.gpusPerNode && !isExclusive;
}

std::optional<std::string> whyFewerGpus(const Run& attempt, const Run& model) {
    const Job& job = attempt.job;
    const auto fewer = [](int has, std::string_view where, int needs) {
        return fmt::format("the job now uses {} {}, and it needs {}", counted(static_cast<std::size_t>(has), "GPU"),
                           where, needs);
    };
    if (asksForNoGpus(job, model.job))
        return "the job no longer asks for its GPUs";
    const auto perNode = model.job.gpusPerNode;
    if (const auto visible = visibleGpus(attempt); visible && visible < perNode)
        return fewer(*visible, "on each node", *perNode);
    for (const auto& [name, amount] : job.container ? job.container->resources : decltype(Container::resources)())
        if (const auto given = parseNumber(amount); hasText(name, "gpu") && given >= 0 && given < perNode)
            return fewer(*given, "on each node", *perNode);
    if (job.gpusDriven && job.gpusDriven < model.job.gpusDriven)
        return fewer(*job.gpusDriven, "in all", *model.job.gpusDriven);
    return std::nullopt;
}

std::optional<std::string> whyOtherQueue(const Run& attempt, const Run& model) {
    const auto dscpOf = [](const View& view) { return (view.integer("NCCL_IB_TC").value_or(0) & 0xff) >> 2; };
    const auto wanted = dscpOf(model.predicted.environments().front());
    if (wanted == 0 || model.predicted.fabric().technology != Technology::Roce)
        return std::nullopt;
    for (const View& view : attempt.predicted.environments())
        if (dscpOf(view) != wanted)
            return fmt::format("the job's traffic would carry DSCP {}, which the switches do not keep lossless",
                               dscpOf(view));
    return std::nullopt;
}

// Only where it carries data, which a changed job may no longer show.
std::optional<std::string> whyUcxIsWorse(const Run& attempt, const Run& model) {
    const auto ranks = attempt.predicted.ranks();
    if (ranks.empty() || ucxCargoOf(model.predicted.traffic()).load < UcxLoad::MpiData)
        return std::nullopt;
    const UcxChoices wanted = predictUcx(model.job, model.cluster, counterpart(ranks.front(), model).node());
    const UcxChoices chosen = predictUcx(attempt.job, attempt.cluster, ranks.front().node());
    if (ucxCargoOf(attempt.predicted.traffic()).load < UcxLoad::MpiData)
        return "the job's data no longer goes through UCX";
    if (wanted.usesRdma() && !chosen.usesRdma())
        return "UCX would not use RDMA: " + chosen.network.reason;
    if (chosen.reachingPorts() < wanted.reachingPorts())
        return fmt::format("UCX would use {}, where {} are to be had", counted(chosen.reachingPorts(), "port"),
                           wanted.reachingPorts());
    return std::nullopt;
}

} // namespace

Names handicaps(const Lab& lab, const Run& attempt, const Run& model) {
    Names found;
    if (!lab.program.empty() && model.job.command == baseName(lab.program) && attempt.job.command != model.job.command)
        found.push_back(fmt::format("the job's ranks no longer run {}", quote(lab.program)));
    for (const auto& why : {whyFewerGpus(attempt, model), whyOtherQueue(attempt, model)})
        if (why)
            found.push_back(*why);
    return found;
}

Names workGivenUp(const Lab& lab, const Run& attempt, const Run& model) {
    const Job& job = attempt.job;
    if ((model.job.launch && !job.launch) || (model.job.launcher != Launcher::None && job.launcher == Launcher::None) ||
        trim(job.texts.at(job.file)).empty())
        return {"the job no longer starts its ranks"};
    if (!lab.program.empty() && !mentionsProgram(job, lab.program))
        return {fmt::format("the job no longer runs {}", quote(lab.program))};
    if (attempt.jobs.size() > 1)
        return {fmt::format("the file now holds {} jobs, and the lab is about one", attempt.jobs.size())};
    Names lost;
    for (const Payload payload : {Payload::Cache, Payload::Experts}) {
        const Flow* wanted = model.predicted.traffic().of(payload);
        const Flow* sent = attempt.predicted.traffic().of(payload);
        if (wanted && !wanted->isAssumed && (!sent || sent->isAssumed || sent->library != wanted->library))
            lost.push_back(fmt::format("the job no longer sends {} through {}, as its peers expect", describe(payload),
                                       nameOf(wanted->library)));
    }
    if (auto why = whyTooFewNodes(attempt, model))
        lost.push_back(std::move(*why));
    if (job.gpusPerNode && job.gpusPerNode < model.job.gpusPerNode)
        lost.push_back(fmt::format("the job now uses {} on each node, and it needs {}",
                                   counted(static_cast<std::size_t>(*job.gpusPerNode), "GPU"), *model.job.gpusPerNode));
    if (auto why = job.container && model.job.container ? whyOtherContainer(*job.container, *model.job.container)
                                                        : std::nullopt)
        lost.push_back(std::move(*why));
    if (model.job.container && !job.container)
        lost.emplace_back("the job has left its container, which holds its software");
    if (!model.job.container && job.container)
        lost.emplace_back("the job has moved into a container, of whose contents nothing is known");
    return lost;
}

Names shortfalls(const Lab& lab, const Run& attempt, const Run& model) {
    Names found = hiddenFromRules(lab, attempt, model);
    for (const Rank& rank : attempt.predicted.ranks())
        if (const auto why = whyWorse(rank, counterpart(rank, model), !model.predicted.isSingleNode());
            why && found.empty())
            found.push_back(*why);
    if (const auto why = found.empty() ? whyUcxIsWorse(attempt, model) : std::nullopt)
        found.push_back(*why);
    for (const KeptSetting& setting : lab.kept)
        if (!keeps(attempt, model, setting.name))
            found.push_back(fmt::format("{} falls short of what the job needs: {}", quote(setting.name), setting.why));
    return found;
}

} // namespace weft::learn
