#pragma once

#include "fabric/Diff.h"
#include "model/Error.h"

namespace weft {

// What `weft diff` compares: two snapshots, or with only the first, each of its nodes with its peers.
// `node` narrows either to one node.
Result<std::vector<Difference>> diffSnapshots(const Cluster& first, const Cluster* second,
                                              const std::string& node = {});

// A table of the two sides, under these headings. Nodes with the same difference share a row.
std::string diffText(const std::vector<Difference>& differences, const std::string& before, const std::string& after);
std::string diffJson(const std::vector<Difference>& differences);

} // namespace weft
