#include "export/ReadBack.h"

#include "jobfile/JobFile.h"
#include "launch/Ranks.h"

#include <fmt/format.h>

#include <set>

namespace weft {
namespace {

// By variable, or by path for a script: what is done to it, as text that compares.
using Effects = std::map<std::string, std::string>;

// The launch extends the PATH after the settings, which takes nothing from them.
std::string ownValueOf(const Setting& setting) {
    if (!setting.value)
        return "unknown";
    return quote(setting.name == "PATH" ? replaceAll(*setting.value, launch::benchmarkFolders, "") : *setting.value);
}

Effects effectsOn(const std::string& node, const std::vector<Setting>& settings) {
    Effects effects;
    for (const Setting& setting : settings) {
        if (setting.reach != Reach::EveryRank || !setting.nodes.admits(node))
            continue;
        const std::string value = ownValueOf(setting);
        if (setting.operation == Operation::Source)
            effects[value] = "sourced";
        else if (setting.operation == Operation::Unset)
            effects[setting.name] = "unset";
        else if (setting.operation == Operation::Set)
            effects[setting.name] = value;
        // A script may run the same settings in two steps.
        else if (std::string& effect = effects[setting.name]; effect.empty())
            effect = fmt::format("{} {}", nameOf(setting.operation), value);
    }
    return effects;
}

// One node for each combination of branches that the settings have.
Names distinctNodes(const std::vector<const Node*>& nodes, const std::vector<Setting>& written,
                    const std::vector<Setting>& read) {
    std::vector<const NodeFilter*> filters;
    for (const auto* settings : {&written, &read})
        for (const Setting& setting : *settings)
            if (setting.nodes != NodeFilter() &&
                std::ranges::none_of(filters, [&](const NodeFilter* known) { return *known == setting.nodes; }))
                filters.push_back(&setting.nodes);
    Names distinct{"any other node"};
    std::set<std::string> seen;
    for (const Node* node : nodes) {
        const std::string name = node->jobName();
        std::string branches;
        for (const NodeFilter* filter : filters)
            branches += filter->admits(name) ? '1' : '0';
        if (seen.insert(branches).second)
            distinct.push_back(name);
    }
    return distinct;
}

Result<void> holdToWritten(Job& job, const std::vector<Setting>& written, const std::vector<const Node*>& nodes) {
    for (const std::string& node : distinctNodes(nodes, written, job.settings)) {
        Effects read = effectsOn(node, job.settings);
        for (const auto& [name, meant] : effectsOn(node, written))
            if (read[name] != meant)
                return fail(fmt::format("the export does not read back as written: on {}, {} is {} instead of {}",
                                        printable(node), name, read[name].empty() ? "not set" : read[name], meant));
    }
    for (Setting& setting : job.settings) {
        const auto isIt = [&setting](const Setting& one) {
            return one.name == setting.name &&
                   (one.operation == Operation::Unset) == (setting.operation == Operation::Unset);
        };
        if (const auto meant = std::ranges::find_if(written, isIt); meant != written.end()) {
            setting.reason = meant->reason;
            setting.source = meant->source;
        }
    }
    return {};
}

} // namespace

Result<std::vector<Job>> readBack(const Draft& draft, const std::vector<const Node*>& nodes) {
    auto jobs = readJobs(draft.text, draft.fileName);
    if (!jobs)
        return fail("the export cannot be read back: " + jobs.error().text());
    const auto written = settingsOf(draft.delivered, true);
    for (Job& job : *jobs)
        if (const auto held = holdToWritten(job, written, nodes); !held)
            return fail(held.error());
    return jobs;
}

} // namespace weft
