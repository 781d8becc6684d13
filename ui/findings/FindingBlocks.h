#pragma once

#include "assess/Assessment.h"
#include "ui/widgets/Article.h"

namespace weft::ui {

// Its nodes, evidence, effect and fix. With the job that the fix edits, also the diff.
QList<Block> findingTerms(const Finding& finding, const Job* job);
// Each cause of a node's or a port's status, with what to do. A link's target is its rule.
QList<Block> statusBlocks(const Status& status, const RosterEntry& node);

// A job whose file ends in a slash stands for a folder, whose files are named from there.
std::string withinFolder(const std::string& text, const Job* job);

} // namespace weft::ui
