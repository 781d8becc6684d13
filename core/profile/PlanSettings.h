#pragma once

#include "profile/Plan.h"

namespace weft {

// With each NAME=VALUE in place of the plan's own value for that name. Nothing if it has them all.
std::optional<Plan> planWithSettings(Plan plan, const Names& assignments);

} // namespace weft
