#pragma once

#include "fabric/Nics.h"

namespace weft {

// Where the probe keeps the node's leaf switch or block in Slurm's topology, among Node::labels.
constexpr const char* slurmSwitchLabel = "slurm/switch";

struct Rack {
    std::string name;               // a label's value, a switch, a subnet, or "unknown"; not yet printable
    std::vector<std::size_t> nodes; // places in Fabric::nodes
};

// Nodes that reach each other without leaving their leaf switch or subnet, as far as a snapshot shows.
struct Racks {
    std::vector<Rack> racks;         // in natural order, with the unknown last; one, unnamed, if nothing divides them
    std::vector<std::size_t> rackOf; // for each of Fabric::nodes, its place in `racks`
    std::string basis;               // "Slurm's topology", "the rails' subnets"; empty if nothing divides them

    bool areSeveral() const { return racks.size() > 1; }
};

// By the first of these that divides the nodes: labels, Slurm's topology, the rails' subnets, NVLink domains, the
// management subnet.
Racks findRacks(const Fabric& fabric);

} // namespace weft
