#pragma once

#include "model/Cluster.h"

// Keeps a cluster's switches and its nodes' ports in step.
namespace weft {

// A scan takes the place of what was known of its subnets, unless that is newer. Other subnets stay.
void addScan(Cluster& cluster, std::vector<Switch> scan);
// The scans and the cabling plan of `later`.
void takeCabling(Cluster& cluster, const Cluster& later);

// Call it once nodes or scans have changed. It makes the Ethernet switches anew from the nodes' neighbours, finds each
// scanned adapter among the nodes, and gives their ports their peers.
void joinSwitches(Cluster& cluster);

// Where nothing was seen of any node, the hosts that the scans name become the nodes. Returns the new ones.
Names addHostsOfScans(Cluster& cluster);

// Letters, digits and . _ - only, so that it is one word in any text.
std::string plainSwitchName(std::string_view name);

} // namespace weft
