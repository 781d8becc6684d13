#pragma once

#include "base/Error.h"
#include "fabric/Diff.h"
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

// Only the table and its nodes. `before` and `after` head the two sides.
SideBySide tabulateDifferences(const std::vector<Difference>& differences, const std::string& before,
                               const std::string& after);
std::string diffJson(const std::vector<Difference>& differences);

// A host's view stands left of a job's, and otherwise the earlier left of the later; in doubt, `first` is left.
SideBySide compareSnapshots(ComparedSide first, ComparedSide second);
Result<SideBySide> compareWithPeers(const Cluster& cluster);
// The rows of a comparison with peers that concern one node.
Table differencesOf(const SideBySide& peers, const std::string& node);

} // namespace weft
