#pragma once

#include "base/Lines.h"
#include "predict/nccl/GidChoice.h"
#include "profile/ResolvedPlan.h"

// Shell code that tells GIDs apart.
namespace weft {

// A pattern for the GIDs in `range`, as sysfs prints them.
std::string rangePattern(const Prefix& range);

// Prints the first index at which each of `$rails` has a GID of the Pod's own, or else calls `stop`.
Lines ownGidCode(const ResolvedPlan& resolved, const GidWish& wish);

} // namespace weft
