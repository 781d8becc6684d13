#pragma once

#include "predict/ucx/UcxChoices.h"
#include "report/ChoiceGroups.h"

#include <nlohmann/json_fwd.hpp>

namespace weft {

// "UCX 1.22 (assumed)"
std::string ucxTitle(const UcxChoices& choices);
// "UCX 1.22 (assumed) will use RDMA on 8 ports."
std::string ucxSummary(const UcxChoices& choices);
// Its way to a peer, then its devices, with ports that have the same GID on one line.
std::vector<ChoiceGroup::Line> ucxLines(const UcxChoices& choices);
nlohmann::ordered_json ucxJson(const UcxChoices& choices);

} // namespace weft
