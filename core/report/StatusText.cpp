#include "report/StatusText.h"

#include "base/HostRange.h"

#include <fmt/format.h>

namespace weft {

Table::Mark markOf(Level level) {
    using enum Table::Mark;
    constexpr std::array marks{None, Unknown, Warning, Silent, Error};
    return marks[static_cast<std::size_t>(level)];
}

Table::Mark markOf(Standing standing) {
    using enum Table::Mark;
    constexpr std::array marks{None, Unknown, Warning, Error, Error};
    return marks[static_cast<std::size_t>(standing)];
}

Table::Mark markOf(const Reading& reading) { return reading.isHarmless ? Table::Mark::Note : markOf(reading.standing); }

char signOf(Level level) { return std::string_view(".?!-X")[static_cast<std::size_t>(level)]; }

std::string readinessSummary(const Assessment& assessment) {
    const std::size_t all = assessment.roster.size();
    const std::size_t ready = assessment.count(Level::Good);
    if (!assessment.verdict)
        return fmt::format("{}, not judged.", counted(all, "node"));
    if (all == 1)
        return fmt::format("The one node is {}.", nameOf(assessment.level()));
    if (ready == all)
        return all == 0 ? "There is no node." : fmt::format("All {} nodes are ready.", all);
    Names others;
    for (const Level level : nodeLevels)
        if (level != Level::Good && assessment.count(level) > 0)
            others.push_back(fmt::format("{} {}", assessment.count(level), nameOf(level)));
    return fmt::format("{} of {} nodes {} ready; {}.", ready, all, ready == 1 ? "is" : "are", join(others, ", "));
}

std::string statusText(const RosterEntry& node, std::size_t most) {
    Names reasons = reasonsOf(*node.status);
    if (const std::size_t count = reasons.size(); count > most) {
        reasons.resize(most);
        reasons.push_back("and " + counted(count - most, "more fault"));
    }
    const std::string state(nameOf(node.level()));
    if (node.silence)
        return fmt::format("{}: {}{}{}", state, printable(node.silence->reason),
                           reasons.empty() ? "" : "; when it last answered, ", joinClauses(reasons));
    if (node.level() == Level::Unchecked && node.isJudged && node.facts->hcas && !node.facts->gpus)
        return state + ": its GPUs were not seen, so a rail may be missing";
    if (node.level() == Level::Unchecked)
        return node.isJudged ? state + ": too little was seen to judge its rails" : "not judged";
    return reasons.empty() ? state + marksText(node) : state + ": " + joinClauses(reasons);
}

std::string marksText(const RosterEntry& node) {
    if (node.isMeasured())
        return node.isDrained() ? ", measured and drained" : ", and measured";
    return node.isDrained() ? ", and drained" : "";
}

std::string whyNotSeenAgain(const Node& node) {
    const auto facts = items(node.kept.facts);
    constexpr std::array places{"on the host", "in a Slurm job", "in a container", "in a Pod"};
    if (contains(facts, "in") && node.seen.in)
        return fmt::format("not seen again: it showed {}, and stays until a probe looks there",
                           places[static_cast<std::size_t>(*node.seen.in)]);
    return fmt::format("not seen again: the latest look did not read {}",
                       facts.empty() ? "its peers" : quotedList({facts.begin(), facts.end()}, 4));
}

Table::Mark markOf(const Pick& pick) {
    using enum Table::Mark;
    constexpr std::array marks{None, Muted, Chosen};
    return pick.level == Level::Good ? marks[static_cast<std::size_t>(pick.use)] : markOf(pick.level);
}

std::string joinClauses(const Names& clauses) {
    Names once;
    for (const std::string& clause : clauses)
        if (!contains(once, clause))
            once.push_back(clause);
    return join(once, "; ");
}

Names reasonsOf(const Status& status) {
    Names clauses;
    for (const Finding* finding : status.why)
        clauses.push_back(finding->message);
    return clauses;
}

Names notesOnKeptNodes(const Assessment& assessment, const std::vector<const Node*>& kept) {
    std::map<std::string, Names> byReason;
    Names unchecked;
    for (const Node* node : kept) {
        const RosterEntry& entry = *assessment.entry(node->name);
        for (const std::string& reason : reasonsOf(*entry.status))
            byReason[fmt::format("{}: {}", nameOf(entry.level()), reason)].push_back(node->jobName());
        if (!entry.status->isFaulty() && (entry.level() == Level::Unchecked || entry.isPartlyChecked))
            unchecked.push_back(node->jobName());
    }
    Names notes{readinessSummary(assessment)};
    for (const auto& [reason, nodes] : byReason)
        notes.push_back(fmt::format("Kept despite a fault: {} ({}).", printable(foldHosts(nodes)), reason));
    sortUnique(notes);
    if (!unchecked.empty())
        notes.push_back(
            fmt::format("Kept, though checked only in part: {} (`weft check --cluster` says what is missing).",
                        printable(foldHosts(unchecked))));
    return notes;
}

} // namespace weft
