#pragma once

#include "profile/ResolvedPlan.h"

namespace weft {

// Fills in where the job may run and where it may not, and says so.
void placeJob(Answers& answers, ResolvedPlan& resolved);

} // namespace weft
