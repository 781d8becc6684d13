#include "verify/FollowUp.h"

#include "base/HostRange.h"
#include "catalog/Secrets.h"
#include "fabric/Ring.h"
#include "profile/PlanSettings.h"
#include "profile/StatusRule.h"

namespace weft {
namespace {

// It takes two partners that work to put the blame on a node.
constexpr std::size_t partnersNearby = 2;

std::vector<const RosterEntry*> entriesStillBad(const verify::Summary& summary, const Assessment& now) {
    std::set<std::string> blamed;
    for (const verify::NodeNote& note : summary.exclude)
        blamed.insert(note.node);
    std::vector<const RosterEntry*> bad;
    for (const RosterEntry& node : now.roster)
        if (node.facts && !node.facts->measured.failed.empty() && blamed.contains(node.jobName()))
            bad.push_back(&node);
    return bad;
}

// The soundest, from its own rack if that has any, one more from another rack, and one under other leaves.
Names partnersOf(const RosterEntry& node, std::vector<const RosterEntry*> others, const Wiring& wiring) {
    std::ranges::stable_sort(others, {}, [&node](const RosterEntry* other) {
        return std::tuple(other->level(), other->rack != node.rack, !other->isMeasured());
    });
    Names partners;
    for (const RosterEntry* other : std::span(others).first(std::min(others.size(), partnersNearby)))
        partners.push_back(other->jobName());
    const auto far =
        std::ranges::find_if(others, [&node](const RosterEntry* other) { return other->rack != node.rack; });
    if (far != others.end())
        partners.push_back((*far)->jobName());
    const WiredHost* own = wiring.host(node.name);
    const auto beyond = std::ranges::find_if(others, [&](const RosterEntry* other) {
        const WiredHost* host = wiring.host(other->name);
        return own && host && host->unit && host->unit != own->unit;
    });
    if (beyond != others.end())
        partners.push_back((*beyond)->jobName());
    return partners;
}

} // namespace

Names nodesStillBad(const verify::Summary& summary, const Assessment& now) {
    Names names;
    for (const RosterEntry* node : entriesStillBad(summary, now))
        names.push_back(node->jobName());
    return names;
}

std::optional<Plan> planWithoutBadNodes(const Plan& plan, const verify::Summary& summary, const Assessment& now) {
    std::set<Level> levels = levelsLeftOut(plan);
    for (const RosterEntry* node : entriesStillBad(summary, now))
        if (contains(optionalLevels, node->level()))
            levels.insert(node->level());
    const auto remains = [&levels](const RosterEntry& node) { return !node.silence && !levels.contains(node.level()); };
    if (levels == levelsLeftOut(plan) || std::ranges::none_of(now.roster, remains))
        return std::nullopt;
    return leavingOut(plan, levels);
}

Result<Plan> planToTestAgain(Plan plan, const Names& nodes, const Assessment& now) {
    std::vector<const RosterEntry*> wanted;
    for (const std::string& name : nodes) {
        const Node* node = now.cluster.node(name);
        if (!node)
            return fail(now.entry(name) ? quote(name) + " did not answer its last probe; probe it again first"
                                        : "the cluster has no node " + quote(name));
        wanted.push_back(now.entry(node->name));
    }
    std::vector<const RosterEntry*> others;
    for (const RosterEntry& node : now.roster)
        if (!node.silence && node.level() != Level::Error && !contains(wanted, &node))
            others.push_back(&node);
    Names tested;
    for (const RosterEntry* node : wanted) {
        tested.push_back(node->jobName());
        std::ranges::move(partnersOf(*node, others, now.wiring), std::back_inserter(tested));
    }
    plan.answers.erase("nodes");
    plan.answers["nodelist"] = foldHosts(tested);
    // Without a switch, a port has no partner but the one at the other end of its cable.
    if (Ring::find(now.fabric))
        plan.answers.erase("nodelist");
    return plan;
}

std::optional<Plan> planWithChange(Plan plan, const verify::Experiment& experiment) {
    if (experiment.advice != verify::Experiment::Conclusion::Adopt || experiment.change.ends_with(valueNotShown))
        return std::nullopt;
    if (!hasText(experiment.change, "="))
        return std::exchange(plan.answers["sharp"], "yes") == "yes" ? std::nullopt : std::optional(plan);
    // The recipe's settings are named together; one change of the user's may have blanks in its value.
    const auto words = splitWords(experiment.change);
    const bool isSeveral = std::ranges::all_of(words, [](std::string_view word) { return hasText(word, "="); });
    return planWithSettings(std::move(plan), isSeveral ? Names(words.begin(), words.end()) : Names{experiment.change});
}

} // namespace weft
