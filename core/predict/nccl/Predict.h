#pragma once

#include "model/Choices.h"
#include "model/View.h"

namespace weft {

// What NCCL picks at start-up: bootstrap interface, network, ports and a GID for each port.
Choices predict(const View& view);

} // namespace weft
