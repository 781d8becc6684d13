#pragma once

#include "profile/ResolvedPlan.h"

namespace weft {

// Where no scheduler tells a script its node, it goes by the host's name. This adds that name to each branch that has
// the node, and fails if it would not tell nodes apart whose values differ.
Result<void> addHostNames(ResolvedPlan& resolved);

} // namespace weft
