#pragma once

#include "export/Writers.h"

namespace weft {

// Reads an export as any job's file is read, and fails unless each of `nodes` gets what was meant.
// The settings of the result carry their reasons.
Result<Job> readBack(const Draft& draft, const std::vector<const Node*>& nodes);

} // namespace weft
