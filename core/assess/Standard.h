#pragma once

#include "base/Error.h"
#include "model/Cluster.h"

namespace weft {

// A family's file that holds nodes like `node` to what it has. A node with an error finding is refused.
Result<std::string> standardText(const Cluster& cluster, const Node& node, const std::string& id);
// Writes it to the site's folder, never over another, and reads the folder again. Returns the path.
Result<std::string> saveStandard(const Cluster& cluster, const Node& node, const std::string& id);

} // namespace weft
