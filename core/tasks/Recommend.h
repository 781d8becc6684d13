#pragma once

#include "model/Job.h"
#include "profile/Notes.h"
#include "profile/Recommendation.h"

#include <nlohmann/json_fwd.hpp>

namespace weft {

struct RankedProfile {
    Recommendation recommendation;
    std::optional<std::string> doubt; // why no profile can be taken unasked
    // With the pre-filled answers, on the host's network. Empty for a profile that does not fit.
    std::vector<Setting> settings;
    std::vector<Departure> departures;
    Names nodes; // the job names of those that a setting without a filter applies to
    std::vector<LeftOut> leftOut;
    Names notes;
};

// Every profile, best first. Cheaper, without the settings: rankProfiles.
Result<std::vector<RankedProfile>> recommend(const Cluster& cluster, std::optional<Version> nccl = {});

std::string adviceText(const std::vector<RankedProfile>& advice);
nlohmann::ordered_json adviceJson(const std::vector<RankedProfile>& advice);

} // namespace weft
