#pragma once

#include "logs/RunLog.h"

namespace weft {

// What a log shows its ranks to use.
struct NetworkUse {
    Names networks; // "InfiniBand", "RoCE", "TCP", or a plugin's name
    Names rails;    // of runs on several nodes
    bool crossesNodes = false;
    std::size_t runs = 0;
};

NetworkUse networkUseOf(const logs::RunLog& log);

} // namespace weft
