#include "fabric/Bootstrap.h"

#include "fabric/Interfaces.h"

namespace weft {
namespace {

const Prefix* usableAddress(const NodeNics& node, const Netdev& netdev) {
    const Prefix* own = firstAddress(netdev);
    const bool isUsable =
        own && netdev.up != false && (own->address.isV4() || !own->address.isLinkLocal()) && !whyVirtual(node, netdev);
    return isUsable ? own : nullptr;
}

// A paste may tie a port to its interface only by the address in its GID.
Role roleBehind(const NodeNics& node, const Netdev& netdev, const Address& own) {
    if (const Nic* nic = nicBehind(node, netdev))
        return nic->role;
    for (const Nic& nic : node.nics)
        if (!nic.netdev && nic.port && std::ranges::count(items(nic.port->gids), own, &Gid::value) > 0)
            return nic.role;
    return Role::FrontEnd;
}

} // namespace

BootstrapPicker::BootstrapPicker(std::span<const NodeNics* const> nodes) {
    for (const NodeNics* node : nodes.size() > 1 ? nodes : nodes.first(0)) {
        std::set<Prefix> subnets;
        for (const Netdev& netdev : items(node->node->netdevs))
            if (const Prefix* own = usableAddress(*node, netdev); own && subnets.insert(own->network()).second)
                m_addresses[own->network()].insert(own->address);
        m_nodes += subnets.empty() ? 0 : 1;
    }
}

bool BootstrapPicker::joinsAllNodes(const Prefix& own) const {
    const auto found = m_addresses.find(own.network());
    return m_nodes > 1 && found != m_addresses.end() && found->second.size() == m_nodes;
}

BootstrapPick BootstrapPicker::on(const NodeNics& node) const {
    using Merit = std::array<bool, 11>;
    Merit best{};
    BootstrapPick pick;
    for (const Netdev& netdev : items(node.node->netdevs)) {
        const Prefix* own = usableAddress(node, netdev);
        if (!own)
            continue;
        const Role role = roleBehind(node, netdev, own->address);
        const bool isDefault = netdev.defaultRoute == true;
        const bool isPrivate = !isPublic(own->address);
        const bool isReal = !isOverlay(netdev);
        const bool isIpoib = netdev.name.starts_with("ib");
        const bool isPlain = isReal && role == Role::FrontEnd && !isIpoib;
        const bool joinsAll = joinsAllNodes(*own);
        const bool mayJoinAll =
            joinsAll || (m_nodes < 2 && netdev.kind != NetdevKind::Bridge) || hasGateway(*node.node, netdev);
        const Merit merit{!own->address.isLinkLocal(),
                          isDefault && isPrivate,
                          isPlain && isPrivate && mayJoinAll,
                          isDefault,
                          isReal,
                          role != Role::Compute,
                          role == Role::FrontEnd,
                          !isIpoib,
                          mayJoinAll,
                          own->address.isV4(),
                          !netdev.name.starts_with("wl")};
        const bool isSettled = isDefault || joinsAll || (role == Role::Compute && m_nodes < 2);
        if (!pick.netdev || merit > best) {
            best = merit;
            pick = {&netdev};
        } else if (merit == best && !isSettled && !joinsAllNodes(*firstAddress(*pick.netdev)) &&
                   !own->contains(firstAddress(*pick.netdev)->address)) {
            pick.rivals.push_back(&netdev);
        }
    }
    return pick;
}

} // namespace weft
