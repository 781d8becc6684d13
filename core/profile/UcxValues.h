#pragma once

#include "profile/NodeValues.h"

namespace weft {

// The placeholders whose values `ucxValue` gives.
constexpr std::string_view ucxPlaceholders[] = {"ucx-gid-index", "ucx-subnets", "ucx-reach", "ucx-bridge", "ucx-cards"};

// What UCX has to be told on a node, because the job's release, or with none named some release, would choose wrongly.
// It is empty where nothing need be said. `own` is blank where the job will not have the network that was seen.
std::string ucxValue(std::string_view name, const Demands& demands, const NodeValues& own);

} // namespace weft
