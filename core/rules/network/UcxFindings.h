#pragma once

#include "predict/ucx/UcxChoices.h"
#include "predict/ucx/UcxLoad.h"
#include "rules/PredictedJob.h"

namespace weft {

// What one release's choices on one node mean for a job with this cargo.
std::vector<Finding> ucxFindings(const UcxChoices& choices, const UcxCargo& cargo, const View& view,
                                 const PredictedJob& predicted);

// For a job whose release is not known, from the findings under each of `knownUcxReleases()`. What holds only for some
// of them becomes a note that names those.
std::vector<Finding> ucxFindingsOfAnyRelease(const std::vector<std::vector<Finding>>& byRelease);

} // namespace weft
