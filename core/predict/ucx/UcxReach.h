#pragma once

#include "predict/ucx/UcxDevices.h"

namespace weft {

// Adds the network over which `own` reaches `peer`. Without one, the peer is a node like itself.
UcxChoices reachWithUcx(const OpenedUcx& own, const OpenedUcx* peer);

} // namespace weft
