#pragma once

#include "model/Cluster.h"

namespace weft {

enum class Technology : std::uint8_t { Unknown, InfiniBand, Roce, Slingshot, Efa };

// One port of RDMA hardware. Pointers lead into its Node.
struct Nic {
    std::string name;         // the verbs device, or on Slingshot the interface
    std::string label;        // the name, with ":port" when the device has several
    const Hca* hca = nullptr; // null on Slingshot, as is `port`
    const Port* port = nullptr;
    const Netdev* netdev = nullptr;
    Technology technology = Technology::Unknown;
    Role role = Role::Compute;
    std::string_view why;   // the evidence for the role
    bool besideGpu = false; // under the same PCIe switch
    int rail = -1;          // for a compute NIC: the same number on every node

    std::optional<bool> isUp() const;
    std::optional<double> rate() const;
    // The MTU that RDMA uses: 4096 on a 9000-byte interface, 1024 on a 1500-byte one.
    std::optional<int> rdmaMtu() const;
};

struct NodeNics {
    const Node* node = nullptr;
    std::vector<Nic> nics; // in PCI order
    int expectedRails = 0; // as many as the nodes built like it have between them

    std::vector<const Nic*> rails() const;
    const Nic* find(const Port& port) const;
    // Unknown when the node's devices were not seen.
    std::optional<bool> hasRdmaHardware() const;
};

// The NICs of a cluster, with the roles that its nodes agree on: a rail that is down or slow on one node
// is still a rail.
struct Fabric {
    std::vector<NodeNics> nodes;                 // in the cluster's order
    Names rails;                                 // by number, each under the label that most nodes give it
    Technology technology = Technology::Unknown; // of most rails

    const NodeNics& of(const Node& node) const;
};

// Points into `cluster`, which must outlive it.
Fabric surveyFabric(const Cluster& cluster);

bool isEfa(const Hca& hca);
bool isSlingshot(const Node& node, const Netdev& netdev);

std::string_view nameOf(Technology technology);

} // namespace weft
