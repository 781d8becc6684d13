#pragma once

#include "base/Error.h"
#include "fabric/Diff.h"

namespace weft {

// What `weft diff` compares: two snapshots, or with only the first, each of its nodes with its peers.
// `node` narrows either to one node.
Result<std::vector<Difference>> diffSnapshots(const Cluster& first, const Cluster* second,
                                              const std::string& node = {});

} // namespace weft
