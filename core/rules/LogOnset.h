#pragma once

#include "rules/LoggedRun.h"

namespace weft::logs {

// Adds to the clue what its transport errors have in common, and how they began.
void describePattern(Clue& clue, const Events& errors, const Inquest& inquest);

} // namespace weft::logs
