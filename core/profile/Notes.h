#pragma once

#include "base/Text.h"

namespace weft {

// Where the settings differ from the recipe that people usually arrive with.
struct Departure {
    std::string usual; // "NCCL_IB_GID_INDEX=3"
    std::string ours;  // empty when it was left out
    std::string why;
};

// Nodes that the job stays off, all for the same reason.
struct LeftOut {
    Names nodes;
    std::string why;
};

} // namespace weft
