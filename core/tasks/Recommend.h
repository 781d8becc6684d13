#pragma once

#include "profile/Recommendation.h"

namespace weft {

// Every profile, best first. Cheaper, without the settings: rankProfiles.
Result<std::vector<RankedProfile>> recommend(const Cluster& cluster, std::optional<Version> nccl = {});

} // namespace weft
