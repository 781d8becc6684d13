#include "report/StatusText.h"

#include "base/HostRange.h"

#include <fmt/format.h>

namespace weft {
namespace {

// A rule's message names its port itself.
std::string clauseOf(const Finding& finding) {
    return (finding.rule.empty() && !finding.devices.empty() ? quotedList(finding.devices) + ": " : "") +
           finding.message;
}

} // namespace

Table::Mark markOf(Level level) {
    using enum Table::Mark;
    constexpr std::array marks{None, Unknown, Warning, Warning, Error};
    return marks[static_cast<std::size_t>(level)];
}

Table::Mark markOf(Standing standing) {
    using enum Table::Mark;
    constexpr std::array marks{None, Unknown, Warning, Error, Error};
    return marks[static_cast<std::size_t>(standing)];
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
        clauses.push_back(clauseOf(*finding));
    return clauses;
}

Names notesOnKeptNodes(const Assessment& assessment, const std::vector<const Node*>& kept) {
    std::map<std::string, Names> byReason;
    Names unchecked;
    for (const Node* node : kept) {
        const Status& status = assessment.statusOf({node->name});
        for (const std::string& reason : reasonsOf(status))
            byReason[reason].push_back(node->jobName());
        if (status.level == Level::Unchecked)
            unchecked.push_back(node->jobName());
    }
    Names notes;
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
