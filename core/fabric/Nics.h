#pragma once

#include "catalog/Chips.h"

namespace weft {

struct Family;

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
    bool isGuess = false;   // the facts would allow another role
    int twin = 0;           // how many devices before it have the same PCI address
    int rail = -1;          // for a compute NIC: the same number on every node

    const std::optional<std::string>& pci() const { return hca ? hca->pci : netdev->pci; }
    std::optional<bool> isUp() const;
    std::optional<double> rate() const;
    // Null when its ids were not seen, or the tables lack them.
    const CardModel* model(const Node& node) const;
    // The MTU that RDMA uses: 4096 on a 9000-byte interface, 1024 on a 1500-byte one.
    std::optional<int> rdmaMtu() const;
};

// What the PCI bus shows of a node whose RDMA devices were not seen.
struct CardsOnBus {
    Technology technology = Technology::Unknown;
    int rails = 0;
    int others = 0; // RDMA functions that are no rails
};

struct NodeNics {
    const Node* node = nullptr;
    std::vector<Nic> nics; // in PCI order
    int expectedRails = 0; // as many as the nodes built like it have between them
    int wholeRails = 0;    // as many as its family or its GPUs call for; 0 when nothing says
    CardsOnBus onBus;
    const Family* family = nullptr; // null for a machine that no file in resources/hardware or of the site describes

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

std::string rateText(double gigabits);

bool isEfa(const Hca& hca);
bool isSlingshot(const Node& node, const Netdev& netdev);
// The management sub-device of a port with planes. sysfs lists it, and verbs never does.
bool isManagementSubDevice(const Node& node, const Hca& hca);

} // namespace weft
