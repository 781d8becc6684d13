#include "fabric/Ring.h"

#include "fabric/Interfaces.h"

namespace weft {
namespace {

std::vector<RingPort> addressedRailsOf(const NodeNics& node) {
    std::vector<RingPort> ports;
    for (const Nic* nic : node.rails()) {
        const Prefix* own = nic->netdev ? firstAddress(*nic->netdev) : nullptr;
        if (own && !own->address.isLinkLocal() && nic->technology == Technology::Roce && nic->isUp() != false)
            ports.push_back({nic, *own});
    }
    return ports;
}

// The ports of one subnet, by node.
using CableEnds = std::map<const NodeNics*, std::vector<RingPort*>>;

// Where a socket is several devices in one subnet, like is taken with like.
void joinCableEnds(const CableEnds::value_type& near, const CableEnds::value_type& far) {
    for (std::size_t i = 0; i < near.second.size(); ++i) {
        near.second[i]->peer = far.first;
        near.second[i]->peerNic = far.second[std::min(i, far.second.size() - 1)]->nic;
    }
}

} // namespace

std::optional<Ring> Ring::find(std::span<const NodeNics* const> nodes) {
    Ring ring;
    std::map<Prefix, CableEnds> subnets;
    for (const NodeNics* node : nodes) {
        for (RingPort& port : ring.m_ports[node] = addressedRailsOf(*node)) {
            CableEnds& ends = subnets[port.address.network()];
            ends[node].push_back(&port);
            if (ends.size() > 2 || hasGateway(*node->node, *port.nic->netdev))
                return std::nullopt;
        }
    }
    for (const auto& [subnet, ends] : subnets) {
        if (ends.size() == 2) {
            joinCableEnds(*ends.begin(), *ends.rbegin());
            joinCableEnds(*ends.rbegin(), *ends.begin());
        }
    }
    const auto leadsAway = [](const RingPort& port) { return !port.peer; };
    const auto isCrossed = [](const RingPort& port) { return port.peer && port.peerNic->rail != port.nic->rail; };
    const auto showsRing = [&](const NodeNics* node) {
        const auto ports = ring.portsOf(*node);
        return ring.neighboursOf(*node).size() > 1 ||
               (std::ranges::any_of(ports, isCrossed) &&
                2 * std::ranges::count_if(ports, leadsAway) >= std::ssize(ports));
    };
    return std::ranges::any_of(nodes, showsRing) ? std::optional(std::move(ring)) : std::nullopt;
}

std::optional<Ring> Ring::find(const Fabric& fabric) {
    std::vector<const NodeNics*> nodes;
    for (const NodeNics& node : fabric.nodes)
        nodes.push_back(&node);
    return find(nodes);
}

std::span<const RingPort> Ring::portsOf(const NodeNics& node) const {
    const auto found = m_ports.find(&node);
    return found == m_ports.end() ? std::span<const RingPort>() : found->second;
}

const RingPort* Ring::port(const NodeNics& node, const Nic& nic) const {
    const auto ports = portsOf(node);
    const auto found = std::ranges::find(ports, &nic, &RingPort::nic);
    return found == ports.end() ? nullptr : &*found;
}

std::vector<const NodeNics*> Ring::neighboursOf(const NodeNics& node) const {
    std::vector<const NodeNics*> neighbours;
    for (const RingPort& port : portsOf(node))
        if (port.peer && !contains(neighbours, port.peer))
            neighbours.push_back(port.peer);
    return neighbours;
}

bool Ring::isToldApartBy(int prefixLength) const {
    std::map<Prefix, Prefix> subnetByCompared;
    std::map<Prefix, Prefix> comparedBySubnet;
    for (const auto& [node, ports] : m_ports) {
        for (const RingPort& port : ports) {
            const Address& own = port.address.address;
            const Prefix subnet = port.address.network();
            const Prefix compared = Prefix{own, own.isV4() ? prefixLength : 64}.network();
            if (subnetByCompared.try_emplace(compared, subnet).first->second != subnet ||
                comparedBySubnet.try_emplace(subnet, compared).first->second != compared)
                return false;
        }
    }
    return true;
}

int Ring::prefixLength() const {
    int longest = 0;
    for (const auto& [node, ports] : m_ports)
        for (const RingPort& port : ports)
            longest = std::max(longest, port.address.address.isV4() ? port.address.length : usualSubnetPrefixLength);
    return longest;
}

} // namespace weft
