#pragma once

#include "assess/Assessment.h"
#include "profile/Plan.h"
#include "verify/Summary.h"

// What a run's results do to the plan.
namespace weft {

// The nodes that the run found bad, and that have not passed that test since.
Names nodesStillBad(const verify::Summary& summary, const Assessment& now);
// The plan that stays off every node of their status. Nothing if it does already, or would be left with no node.
std::optional<Plan> planWithoutBadNodes(const Plan& plan, const verify::Summary& summary, const Assessment& now);
// The plan for these nodes and a few sound partners, since a port that sends to itself proves no cable.
Result<Plan> planToTestAgain(Plan plan, const Names& nodes, const Assessment& now);
// The plan with a change that is to be adopted. Nothing for any other, or if the plan has it already.
std::optional<Plan> planWithChange(Plan plan, const verify::Experiment& experiment);

} // namespace weft
