#include "fabric/RailAddresses.h"

namespace weft {
namespace {

Addressing addressingOf(const Address& address) {
    return !address.isLinkLocal() ? Addressing::Routable
           : address.isV4()       ? Addressing::SelfAssigned
                                  : Addressing::LinkLocal;
}

// A Pod's table may still list the host's entries.
bool isHostsEntry(const Node& node, const Gid& gid) {
    return node.seen.in == Place::Pod && node.netdevs && !node.netdevsPartial && gid.netdev && !gid.netdev->empty() &&
           !node.netdev(*gid.netdev);
}

std::optional<Addressing> bestAddressing(const NodeNics& node) {
    std::optional<Addressing> best;
    const auto take = [&best](const Address& address) {
        if (!address.isZero())
            best = std::min(best.value_or(Addressing::LinkLocal), addressingOf(address));
    };
    for (const Nic* rail : node.rails()) {
        if (!rail->port || rail->technology == Technology::InfiniBand || rail->isUp() == false)
            continue;
        const bool sawWholeTable = rail->port->gids && !rail->port->gidsPartial;
        for (const Gid& gid : items(rail->port->gids))
            if (!isHostsEntry(*node.node, gid) && (sawWholeTable || !gid.value.isLinkLocal() || gid.value.isV4()))
                take(gid.value);
        // The addresses may be on a VLAN above the port's own interface.
        const bool sawAllInterfaces = !node.node->netdevsPartial && rail->netdev && !rail->netdev->master;
        const auto isChild = [rail](const Netdev& other) {
            return other.kind == NetdevKind::Vlan || other.name.starts_with(rail->netdev->name + ".");
        };
        if (!sawWholeTable && sawAllInterfaces && std::ranges::none_of(items(node.node->netdevs), isChild))
            for (const Prefix& own : items(rail->netdev->addresses))
                take(own.address);
    }
    return best;
}

} // namespace

std::span<const std::string_view> spellings(Addressing) {
    static constexpr std::string_view names[] = {"routable", "self-assigned", "link-local"};
    return names;
}

std::optional<Addressing> usualAddressing(const std::vector<const NodeNics*>& nodes) {
    std::array<std::size_t, 3> counts{};
    for (const NodeNics* node : nodes)
        if (const auto best = bestAddressing(*node))
            ++counts.at(static_cast<std::size_t>(*best));
    const auto* const most = std::ranges::max_element(counts);
    return *most > 0 ? std::optional(static_cast<Addressing>(most - counts.data())) : std::nullopt;
}

bool isFabricGid(const Node& node, const Gid& gid, Addressing addressing, bool ipv6) {
    return gid.type == GidType::V2 && !gid.value.isZero() && addressingOf(gid.value) == addressing &&
           (addressing != Addressing::Routable || gid.value.isV4() != ipv6) && !isHostsEntry(node, gid);
}

std::string describeFabricGid(Addressing addressing, bool ipv6) {
    if (addressing == Addressing::Routable)
        return ipv6 ? "routable RoCE v2 GID for IPv6" : "routable RoCE v2 GID for IPv4";
    return addressing == Addressing::SelfAssigned ? "RoCE v2 GID in 169.254/16" : "RoCE v2 GID in fe80::/64";
}

std::optional<int> commonFabricGid(const Node& node, const std::vector<const Nic*>& rails, Addressing addressing,
                                   bool ipv6) {
    if (rails.empty() || !rails.front()->port)
        return std::nullopt;
    for (const Gid& candidate : items(rails.front()->port->gids)) {
        const auto serves = [&](const Nic* rail) {
            const Gid* gid = rail->port ? rail->port->gid(candidate.index) : nullptr;
            return gid && isFabricGid(node, *gid, addressing, ipv6);
        };
        if (std::ranges::all_of(rails, serves))
            return candidate.index;
    }
    return std::nullopt;
}

std::optional<bool> hasRoutableRails(const NodeNics& node, bool ipv6) {
    const auto isRoutableHere = [&](const Gid& gid) {
        return isFabricGid(*node.node, gid, Addressing::Routable, ipv6);
    };
    std::optional<bool> routable;
    for (const Nic* rail : node.rails())
        if (rail->port && rail->port->gids && rail->isUp() != false)
            routable = routable.value_or(true) && std::ranges::any_of(*rail->port->gids, isRoutableHere);
    return routable;
}

} // namespace weft
