#pragma once

#include "model/Cluster.h"
#include "model/Error.h"

namespace weft {

constexpr std::string_view demoPrefix = "demo:";

struct Demo {
    std::string name;
    std::string description;
};

// The synthetic clusters in resources/demos.
std::vector<Demo> demos();
Result<Cluster> demoCluster(std::string_view name);

} // namespace weft
