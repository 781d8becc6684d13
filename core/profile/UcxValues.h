#pragma once

#include "profile/NodeValues.h"

namespace weft {

// The placeholders whose values `ucxValues` gives.
constexpr std::string_view ucxPlaceholders[] = {"ucx-gid-index", "ucx-subnets", "ucx-reach", "ucx-bridge", "ucx-cards"};

// What UCX has to be told on a node, because the job's release, or with none named some release, would choose wrongly.
// A value is empty where nothing need be said. `node` is null where the job will not have the network that was seen.
std::map<std::string, std::string, std::less<>>
ucxValues(const Demands& demands, const Node* node, const std::vector<const Nic*>& rails, const Netdev* interface);

} // namespace weft
