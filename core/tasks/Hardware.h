#pragma once

#include "catalog/Families.h"
#include "tasks/Explain.h"

namespace weft {

// What a whole node of the family has, and what a job on it gets. A mistake in its `job` is an error with its line.
Result<Explanation> explainFamily(const Family& family);

// A family's file that holds nodes like `node` to what it has. A node with an error finding is refused.
Result<std::string> standardText(const Cluster& cluster, const Node& node, const std::string& id);
// Writes it to the site's folder, never over another, and reads the folder again. Returns the path.
Result<std::string> saveStandard(const Cluster& cluster, const Node& node, const std::string& id);

} // namespace weft
