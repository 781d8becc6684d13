#include "report/ReportContent.h"

#include "catalog/Catalog.h"
#include "catalog/Explanations.h"
#include "catalog/Secrets.h"
#include "verify/Proof.h"

#include <set>

namespace weft {
namespace {

std::string remarkOn(const Setting& setting) {
    std::string unknown = setting.value ? "" : "(known only at run time)";
    switch (setting.operation) {
    case Operation::Unset: return "(unset)";
    case Operation::Prepend: return unknown + " (in front)";
    case Operation::Append: return unknown + " (behind)";
    default: return unknown;
    }
}

} // namespace

// A job's other variables may be secrets, whoever set them.
std::vector<ReportedSetting> reportedSettings(const Job& job, const Cluster& cluster) {
    std::vector<ReportedSetting> settings;
    for (const Setting& setting : job.settings) {
        const Variable* known = findVariable(setting.name);
        const VariableText* text = findVariableText(setting.name);
        if (setting.operation == Operation::Source ? setting.reason.empty() : !mayShowValueOf(setting.name))
            continue;
        ReportedSetting& shown =
            settings.emplace_back(ReportedSetting{setting.operation == Operation::Source ? "source" : setting.name,
                                                  setting.value.value_or(""), remarkOn(setting)});
        shown.reason = setting.reach != Reach::EveryRank ? "It does not reach every rank. " : "";
        shown.reason += !setting.reason.empty() ? setting.reason : text ? text->does : known ? known->note : "";
        if (setting.nodes == NodeFilter())
            continue;
        for (const Node& node : cluster.nodes)
            if (setting.nodes.admits(node.jobName()))
                shown.nodes.push_back(node.name);
        if (shown.nodes.empty())
            settings.pop_back();
    }
    return settings;
}

void countProvenNodes(ReportContent& content, const Cluster& cluster, const Job& job) {
    std::map<std::string, const Node*> known;
    for (const Node& node : cluster.nodes)
        known.emplace(node.jobName(), &node);
    std::set<std::string> proven;
    std::set<std::string> foreign;
    for (const verify::Summary& summary : content.verified) {
        const auto highest = summary.nodes.size() == 1   ? verify::Rung::NcclNode
                             : summary.nodes.size() == 2 ? verify::Rung::NcclPairs
                                                         : verify::Rung::NcclAll;
        const bool reachedTop = std::ranges::any_of(summary.rungs, [highest](const verify::RungResult& rung) {
            return rung.rung >= highest && rung.standing == verify::Standing::Passed;
        });
        std::vector<const Node*> tested;
        for (const std::string& node : summary.nodes) {
            if (known.contains(node))
                tested.push_back(known[node]);
            else
                foreign.insert(node);
        }
        if (tested.empty() || summary.rungs.empty())
            continue;
        const auto proof = verify::proofOf(summary, verify::statesOf(tested), verify::fabricSettingsOn(job, tested));
        std::ranges::copy(proof.otherSettings, std::back_inserter(content.untestedVariables));
        std::ranges::copy(proof.lapsed, std::back_inserter(content.lapsed));
        if (reachedTop && (summary.nodes.size() > 1 || known.size() == 1))
            proven.insert(proof.holdsFor.begin(), proof.holdsFor.end());
    }
    std::erase_if(content.lapsed, [&proven](const verify::NodeNote& note) { return proven.contains(note.node); });
    sortUnique(content.untestedVariables);
    content.provenNodes = proven.size();
    content.foreignNodes = foreign.size();
}

void dropRepeatedFindings(ReportContent& content) {
    if (!content.onSettings)
        return;
    std::erase_if(content.onSettings->findings, [&content](const Finding& finding) {
        return std::ranges::any_of(content.health.findings, [&finding](const Finding& known) {
            return known.rule == finding.rule && known.message == finding.message && known.nodes == finding.nodes &&
                   known.severity >= finding.severity;
        });
    });
    std::erase_if(content.onSettings->assumptions, [&content](const std::string& assumption) {
        return contains(content.health.assumptions, assumption);
    });
}

std::vector<Finding> furtherFindings(const ReportContent& content) {
    std::vector<Finding> findings;
    const auto isOfPorts = [](const Finding& finding) { // and not of the settings
        return !finding.where && !finding.devices.empty() && (!finding.fix || finding.fix->changes.empty());
    };
    if (content.onSettings)
        std::ranges::copy_if(content.onSettings->findings, std::back_inserter(findings), isOfPorts);
    std::ranges::copy(content.onRuns.findings, std::back_inserter(findings));
    return findings;
}

} // namespace weft
