#pragma once

#include "report/FabricMap.h"

namespace weft {

// The design, its faults, and the cables that `choice` lights.
std::string fabricJson(const FabricMap& map, const FabricChoice& choice);

} // namespace weft
