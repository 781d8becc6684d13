#pragma once

#include "model/Cluster.h"

namespace weft {

// A look that could not read a fact does not show that its fault is gone. Gives `fresh` the ACS and the narrow links
// of `old` that it did not see, and marks the GPUs as lost if it has none left, since it is no login node.
void keepUnreadFaults(const Node& old, Node& fresh);

} // namespace weft
