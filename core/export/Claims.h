#pragma once

#include "base/Lines.h"
#include "profile/ResolvedPlan.h"

// What a Pod gets by dynamic resource allocation.
namespace weft {

struct PodClaim {
    std::string name; // within the Pod
    std::string templateName;
};
std::vector<PodClaim> podClaims(const ResolvedPlan& resolved);

// The objects that those claims need and the cluster does not have yet, each followed by `---`.
Lines claimObjects(const ResolvedPlan& resolved);

} // namespace weft
