#pragma once

#include "model/Choices.h"
#include "model/View.h"

namespace weft {

// NCCL's search for IP interfaces. The transports use all that it finds, and the bootstrap normally the first.
Choice<std::vector<const Netdev*>> searchInterfaces(const View& view);

Choice<std::string> chooseBootstrap(const View& view, const Choice<std::vector<const Netdev*>>& search);

// NCCL ignores a value of one character, as it does an empty one.
const std::string* effectiveIfname(const View& view);

} // namespace weft
