#pragma once

#include "model/Cluster.h"

#include <yaml-cpp/yaml.h>

namespace weft {

// Cables the InfiniBand ports of the nodes as a rail-optimised fabric, if the blueprint has `switches`.
void addDemoSwitches(const YAML::Node& blueprint, Cluster& cluster);

} // namespace weft
