#pragma once

#include "fabric/Nics.h"

// Which of a node's ports people think of as one thing.
namespace weft {

// A port between the planes of its device, which is always down.
bool isSparePort(const NodeNics& node, const Nic& nic);

// The node's NICs in order, without spare ports. The planes of a device are one group, and so are the ports that
// manage NVSwitches, and a run of virtual functions that are no rails.
std::vector<std::vector<const Nic*>> groupNics(const NodeNics& node);

// The number of the cable socket that it shares with other devices, where its family says that they do.
std::optional<int> sharedSocketOf(const NodeNics& node, const Nic& nic);

} // namespace weft
