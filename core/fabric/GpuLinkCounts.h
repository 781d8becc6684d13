#pragma once

#include "fabric/Nics.h"

namespace weft {

// How many NVLinks or xGMI links each GPU has up, from whichever tool was seen.
struct GpuLinkCounts {
    std::vector<std::optional<int>> ofGpu; // in the node's order
    bool isSwitched = false;               // they lead to NVSwitches
    bool isPaired = false;                 // they are bridges, each between two GPUs
};

GpuLinkCounts countGpuLinks(const NodeNics& nics);

} // namespace weft
