#include "verify/FollowUp.h"

#include "base/HostRange.h"
#include "base/Shell.h"
#include "base/Words.h"
#include "catalog/Secrets.h"

namespace weft {

std::optional<Plan> planWithoutBadNodes(Plan plan, const verify::Summary& summary) {
    const std::string listed = plan.answers["nodelist"];
    Names nodes = listed.empty() ? summary.nodes : expandHosts(listed).value_or(Names());
    const auto isBad = [&summary](const std::string& node) {
        return std::ranges::count(summary.exclude, node, &verify::NodeNote::node) > 0;
    };
    if (std::erase_if(nodes, isBad) == 0 || nodes.empty())
        return std::nullopt;
    plan.answers["nodelist"] = foldHosts(nodes);
    if (const auto count = plan.answers.find("nodes");
        count != plan.answers.end() && parseNumber<std::size_t>(count->second) > nodes.size())
        plan.answers.erase(count);
    return plan;
}

std::optional<Plan> planWithChange(Plan plan, const verify::Experiment& experiment) {
    if (experiment.advice != verify::Experiment::Conclusion::Adopt || experiment.change.ends_with(valueNotShown))
        return std::nullopt;
    if (!hasText(experiment.change, "="))
        return std::exchange(plan.answers["sharp"], "yes") == "yes" ? std::nullopt : std::optional(plan);
    const Names before = readWords(plan.answers["set"]).value_or(Names());
    Names after = before;
    // The recipe's settings are named together; one change of the user's may have blanks in its value.
    const auto words = splitWords(experiment.change);
    const bool isSeveral = std::ranges::all_of(words, [](std::string_view word) { return hasText(word, "="); });
    for (const std::string& change : isSeveral ? Names(words.begin(), words.end()) : Names{experiment.change}) {
        const std::string name = change.substr(0, change.find('=') + 1);
        std::erase_if(after, [&](const std::string& old) { return old.starts_with(name) && old != change; });
        if (!contains(after, change))
            after.push_back(change);
    }
    plan.answers["set"] = shellWords(after);
    return after == before ? std::nullopt : std::optional(plan);
}

} // namespace weft
