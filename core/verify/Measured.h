#pragma once

#include "model/Cluster.h"
#include "verify/Summary.h"

namespace weft::verify {

// Enters a run into Node::measured of the nodes that it tested. Give the runs oldest first.
// A failure stays until the node passes the same test; a pass counts while the node is as it was.
void enterRun(Cluster& cluster, const Summary& run);

// Whether it tested any of them.
bool ranOn(const Summary& run, const Cluster& cluster);

} // namespace weft::verify
