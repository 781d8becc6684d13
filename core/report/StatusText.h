#pragma once

#include "assess/Assessment.h"
#include "assess/Picks.h"
#include "report/Table.h"

// The signs and words for what assess/ has decided.
namespace weft {

// What is good has none, so that the rest stands out.
Table::Mark markOf(Level level);
Table::Mark markOf(Standing standing);
Table::Mark markOf(const Reading& reading);
Table::Mark markOf(const Pick& pick);
// For a terminal: . ! X - and ?
char signOf(Level level);

// "57 of 64 nodes are ready; 3 degraded, 2 broken and 2 unreachable."
std::string readinessSummary(const Assessment& assessment);
// "broken: the rail `mlx5_4` is not active", with at most `most` reasons.
std::string statusText(const RosterEntry& node, std::size_t most = 3);
// ", measured and drained", to follow the state; or nothing.
std::string marksText(const RosterEntry& node);
// Of a node that has a fault from an earlier look.
std::string whyNotSeenAgain(const Node& node);

// Each once.
std::string joinClauses(const Names& clauses);
// A clause for each finding.
Names reasonsOf(const Status& status);
// For the header of an export: the readiness, and a sentence for each reason why some of `kept` are not good.
Names notesOnKeptNodes(const Assessment& assessment, const std::vector<const Node*>& kept);

} // namespace weft
