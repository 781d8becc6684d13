#pragma once

#include "predict/nccl/GpuPaths.h"

namespace weft {

// The chosen ports as the devices that NCCL makes of them, in the order of their first members.
Choice<std::vector<NetDevice>> fusePorts(const View& view, const Choices& choices);

// Why fusing the chosen ports makes NCCL's start-up fail, if it does. Cheap.
std::optional<std::string> whyFusionFails(const View& view, const Choices& choices);

} // namespace weft
