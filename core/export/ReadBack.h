#pragma once

#include "export/Writers.h"

namespace weft {

// Reads an export as any job's file is read, and fails unless each of its jobs gets what was meant on each of
// `nodes`. The settings of the result carry their reasons.
Result<std::vector<Job>> readBack(const Draft& draft, const std::vector<const Node*>& nodes);

} // namespace weft
