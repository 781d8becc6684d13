#pragma once

#include "predict/nccl/GpuPaths.h"

namespace weft {

// The chosen ports as the devices that NCCL makes of them, in the order of their first members.
Choice<std::vector<NetDevice>> fusePorts(const View& view, const Choices& choices);

// Ports with one name here are on one rail. Empty for a port that is on none.
std::string railOfPort(const View& view, const NetDevice::Member& port);
int planeOfPort(const View& view, const NetDevice::Member& port);

// Why fusing the chosen ports makes NCCL's start-up fail, if it does. Cheap.
std::optional<std::string> whyFusionFails(const View& view, const Choices& choices);

} // namespace weft
