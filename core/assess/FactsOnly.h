#pragma once

#include "assess/Assessment.h"

namespace weft {

// For a learner who is to find the fault: no rule is run, and no value is pointed out for differing from its rail.
// A port that is down or absent still shows as such.
AssessmentPtr assessFactsOnly(Cluster cluster);

} // namespace weft
