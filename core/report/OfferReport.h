#pragma once

#include "collect/Discovery.h"

#include <nlohmann/json_fwd.hpp>

namespace weft {

// Each offer with the command that probes it into a saved cluster, under a name that is free.
std::string offersText(const std::vector<Offer>& offers);
nlohmann::ordered_json offersJson(const Discovered& found);

} // namespace weft
