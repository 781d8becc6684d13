#pragma once

#include "base/Error.h"
#include "fabric/Diff.h"
#include "report/Table.h"

namespace weft {

// What `weft diff` compares: two snapshots, or with only the first, each of its nodes with its peers.
// `node` narrows either to one node.
Result<std::vector<Difference>> diffSnapshots(const Cluster& first, const Cluster* second,
                                              const std::string& node = {});

// Nodes with the same difference share a row.
struct DifferenceTable {
    Table table;
    std::vector<Names> nodes; // of each row
};

// `before` and `after` head the two sides.
DifferenceTable tabulateDifferences(const std::vector<Difference>& differences, const std::string& before,
                                    const std::string& after);
std::string diffJson(const std::vector<Difference>& differences);

} // namespace weft
