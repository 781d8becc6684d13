#pragma once

#include "model/Cluster.h"

namespace weft {

// A look that could not read a fact does not show that its fault is gone. Gives the nodes of `later` the facts of
// `earlier` that they lack and without which one of its findings would vanish, whatever the rule, and records that in
// Node::kept. A host that had GPUs and has none is marked as having lost them, since it is no login node.
void keepUnreadFaults(const Cluster& earlier, Cluster& later);

} // namespace weft
