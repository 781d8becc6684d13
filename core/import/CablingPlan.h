#pragma once

#include "base/Error.h"
#include "model/Cluster.h"

namespace weft::paste {

// A table with a cable on each row, under headings for both ends and their ports. Nothing for any other text.
std::optional<Result<std::vector<PlannedCable>>> readCablingPlan(std::string_view text, const std::string& file);

} // namespace weft::paste
