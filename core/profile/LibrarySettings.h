#pragma once

#include "profile/ResolvedPlan.h"

namespace weft {

// What NCCL is told in `settled`, for each other library that the plan's commands use. Names that are there already
// are left alone.
std::vector<Instruction> librarySettings(Answers& answers, const std::vector<Instruction>& settled);

} // namespace weft
