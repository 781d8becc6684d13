#pragma once

#include "fabric/Nics.h"
#include "profile/Recommendation.h"
#include "tasks/Export.h"

namespace weft {

// All that a wizard shows for a plan that may still be incomplete.
struct PlanPreview {
    Plan plan;       // with its profile and target settled, unless `made` lacks a profile
    Profile profile; // before the machine has added to it
    std::vector<Recommendation> profiles;
    Export made;
};

// A plan that names no profile gets one that fits the nodes, or a generic one without nodes. A plan whose profile
// does not offer its target gets one that suits the nodes.
Result<PlanPreview> previewPlan(Plan plan, const PlanGround& ground);
// What other answers make of `earlier`, at once and unchecked: see draftOn(). `earlier` has a profile, and is of
// `ground`.
Export draftAnswers(std::map<std::string, std::string> answers, const PlanPreview& earlier, const PlanGround& ground);

} // namespace weft
