#pragma once

#include "base/Error.h"
#include "model/Cluster.h"
#include "report/Table.h"

namespace weft {

// Differences side by side. Nodes with the same difference share a row.
struct SideBySide {
    std::string summary; // one sentence
    std::string basis;   // what was set beside what
    Table::Mark mark = Table::Mark::None;
    Table table;
    std::vector<Names> nodes; // of each row
};

struct ComparedSide {
    const Cluster* cluster = nullptr;
    std::string name;
};

// A host's view stands left of a job's, and otherwise the earlier left of the later; in doubt, `first` is left.
SideBySide compareSnapshots(ComparedSide first, ComparedSide second);
Result<SideBySide> compareWithPeers(const Cluster& cluster);
// The rows of a comparison with peers that concern one node.
Table differencesOf(const SideBySide& peers, const std::string& node);

} // namespace weft
