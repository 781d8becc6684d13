#pragma once

#include "fabric/Nics.h"
#include "profile/Recommendation.h"
#include "tasks/Export.h"

namespace weft {

// All that a wizard shows for a plan that may still be incomplete.
struct PlanPreview {
    Plan plan; // with its profile and target settled, unless `made` lacks a profile
    std::vector<Recommendation> profiles;
    Export made;
};

// A plan that names no profile gets one that fits the nodes, or a generic one without nodes. A plan whose profile
// does not offer its target gets one that suits the nodes. `cluster` and `fabric` are both null, or neither.
Result<PlanPreview> previewPlan(Plan plan, const Cluster* cluster, const Fabric* fabric);

} // namespace weft
