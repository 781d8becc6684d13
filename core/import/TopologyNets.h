#pragma once

#include "import/Draft.h"

namespace weft::paste {

// A <net> of a topology file: a network device under the name that NCCL or its plugin gave it.
struct TopologyNet {
    std::string name;
    std::optional<int> number; // `dev`, the order in which NCCL found it
    std::optional<int> port;
    std::optional<double> speed;
    std::string guid;
};

// Adds the nets of one <nic> as RDMA devices or as interfaces. `above` is the <pci> that holds it, or null.
void addTopologyNets(Draft& draft, std::vector<TopologyNet> nets, const PciDevice* above, std::optional<int> numaNode);

} // namespace weft::paste
