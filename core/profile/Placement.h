#pragma once

#include "profile/ResolvedPlan.h"

namespace weft {

// Fills in where the job may run and where it may not, and says so.
void placeJob(Answers& answers, ResolvedPlan& resolved);

// With no device plugin to hand them over, only a privileged container may open a Pod's RDMA devices.
bool needsPrivilege(const ResolvedPlan& resolved);

} // namespace weft
