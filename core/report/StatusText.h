#pragma once

#include "assess/Assessment.h"
#include "assess/Picks.h"
#include "report/Table.h"

// The signs and words for what assess/ has decided.
namespace weft {

// What is good has none, so that the rest stands out.
Table::Mark markOf(Level level);
Table::Mark markOf(Standing standing);
Table::Mark markOf(const Pick& pick);

// Each once.
std::string joinClauses(const Names& clauses);
// A clause for each finding.
Names reasonsOf(const Status& status);
// For the header of an export: a sentence for each reason why some of `kept` are not good.
Names notesOnKeptNodes(const Assessment& assessment, const std::vector<const Node*>& kept);

} // namespace weft
