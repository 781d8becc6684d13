#pragma once

#include "rules/LoggedRun.h"

namespace weft::logs {

// Adds to the finding what its transport errors have in common, and how they began.
void describePattern(LogFinding& logFinding, const Events& errors, const LoggedRun& logged);

} // namespace weft::logs
