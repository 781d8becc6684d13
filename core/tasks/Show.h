#pragma once

#include "assess/Assessment.h"
#include "base/Error.h"

namespace weft {

// The error tells a node that did not answer from one that was never asked.
Result<const NodeNics*> findNode(const Assessment& assessment, std::string_view name);

// What a verdict on a cluster says of one node.
Verdict verdictOn(const Verdict& verdict, const std::string& node);

} // namespace weft
