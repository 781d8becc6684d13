#pragma once

#include "model/Choices.h"
#include "model/View.h"

namespace weft {

// The index that NCCL reads from this port's table when it connects.
Choice<int> chooseGid(const View& view, const Port& port);

// "RoCE v2, IPv4", "RoCE v1, link-local".
std::string kindOf(const Gid& gid);
// One line on an entry: why NCCL takes it, or why it does not.
std::string explainGid(const View& view, const Port& port, const Gid& gid);

} // namespace weft
