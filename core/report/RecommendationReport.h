#pragma once

#include "profile/Recommendation.h"

#include <nlohmann/json_fwd.hpp>

namespace weft {

std::string adviceText(const std::vector<RankedProfile>& advice);
nlohmann::ordered_json adviceJson(const std::vector<RankedProfile>& advice);

} // namespace weft
