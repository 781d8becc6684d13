#pragma once

#include "profile/Plan.h"
#include "verify/Summary.h"

// What a run's results do to the plan.
namespace weft {

// The plan without the nodes that the run found bad. Nothing if it has none of them, or would be left with no node.
std::optional<Plan> planWithoutBadNodes(Plan plan, const verify::Summary& summary);
// The plan with a change that is to be adopted. Nothing for any other, or if the plan has it already.
std::optional<Plan> planWithChange(Plan plan, const verify::Experiment& experiment);

} // namespace weft
