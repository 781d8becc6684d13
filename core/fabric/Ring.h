#pragma once

#include "fabric/Nics.h"

namespace weft {

// A live RoCE rail, and what its address shows of where it leads.
struct RingPort {
    const Nic* nic = nullptr;
    Prefix address;
    const NodeNics* peer = nullptr; // null when the cable leads to none of these nodes
    const Nic* peerNic = nullptr;
};

// Nodes that are cabled to each other without a switch, so that a port reaches only one neighbour.
// A chain counts too, and so do two nodes out of a ring. A plain pair does not: it works like a switched one.
class Ring {
public:
    // Nothing unless the addresses show a ring: each subnet is then a cable, with at most two nodes in it.
    static std::optional<Ring> find(std::span<const NodeNics* const> nodes);
    static std::optional<Ring> find(const Fabric& fabric);

    std::span<const RingPort> portsOf(const NodeNics& node) const;
    const RingPort* port(const NodeNics& node, const Nic& nic) const;
    std::vector<const NodeNics*> neighboursOf(const NodeNics& node) const;
    // Whether comparing that many bits of two addresses tells which ports share a cable.
    bool isToldApartBy(int prefixLength) const;
    // The longest prefix of its subnets.
    int prefixLength() const;

private:
    std::map<const NodeNics*, std::vector<RingPort>> m_ports;
};

// What NCCL compares unless NCCL_IB_SUBNET_PREFIX_LEN says otherwise.
constexpr int usualSubnetPrefixLength = 24;

} // namespace weft
