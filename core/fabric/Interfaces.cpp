#include "fabric/Interfaces.h"

#include <set>

namespace weft {
namespace {

bool startsWithAny(std::string_view name, std::initializer_list<std::string_view> prefixes) {
    return std::ranges::any_of(prefixes, [name](std::string_view prefix) { return name.starts_with(prefix); });
}

// Docker names a user's network "br-" and twelve hex digits; a site's own bridge may well lead outside.
bool isDockerNetwork(std::string_view name) {
    return name.starts_with("br-") && name.size() == 15 && name.find_first_not_of("0123456789abcdef", 3) == name.npos;
}

} // namespace

std::optional<std::string_view> whyVirtual(const Netdev& netdev) {
    const std::string_view name = netdev.name;
    if (name == "lo" || netdev.kind == NetdevKind::Loopback)
        return "the loopback";
    const auto isV4 = [](const Prefix& own) { return own.address.isV4(); };
    const auto isRealV4 = [](const Prefix& own) { return own.address.isV4() && !own.address.isLinkLocal(); };
    if (std::ranges::any_of(items(netdev.addresses), isV4) && std::ranges::none_of(*netdev.addresses, isRealV4))
        return "an interface whose only IPv4 address is link-local";
    if (netdev.defaultRoute == true)
        return std::nullopt;
    if (startsWithAny(name, {"docker", "virbr", "cni", "podman", "lxcbr", "lxdbr", "nerdctl"}) || isDockerNetwork(name))
        return "a container bridge";
    if (startsWithAny(name, {"veth", "cali", "lxc", "vnet"}))
        return "the host's end of a container's link";
    if (startsWithAny(name, {"kube-ipvs", "nodelocaldns", "dummy"}))
        return "a dummy interface";
    return std::nullopt;
}

const Prefix* firstAddress(const Netdev& netdev) {
    const auto addresses = items(netdev.addresses);
    const auto v4 = std::ranges::find_if(addresses, [](const Prefix& own) { return own.address.isV4(); });
    return v4 != addresses.end() ? &*v4 : addresses.empty() ? nullptr : &addresses.front();
}

const Netdev* managementInterface(const NodeNics& node) {
    const auto merit = [&node](const Netdev& netdev) {
        const auto nic = std::ranges::find(node.nics, &netdev, &Nic::netdev);
        const Role role = nic == node.nics.end() ? Role::FrontEnd : nic->role;
        const bool isOverlay =
            startsWithAny(netdev.name, {"flannel", "tun", "cilium", "vxlan", "tailscale", "wg", "usb"});
        return std::tuple(netdev.defaultRoute == true, !isOverlay, role != Role::Compute, role == Role::FrontEnd,
                          !netdev.name.starts_with("ib"), firstAddress(netdev)->address.isV4());
    };
    const Netdev* best = nullptr;
    for (const Netdev& netdev : items(node.node->netdevs)) {
        const Prefix* address = firstAddress(netdev);
        if (netdev.up == false || !address || address->address.isLinkLocal() || whyVirtual(netdev))
            continue;
        if (!best || merit(netdev) > merit(*best))
            best = &netdev;
    }
    return best;
}

void markDefaultRoutes(Node& node) {
    std::set<std::string> byFamily[2];
    for (const Route& route : *node.routes)
        if (route.to.length == 0 && !route.table && route.netdev)
            byFamily[route.to.address.isV4() ? 0 : 1].insert(*route.netdev);
    for (Netdev& netdev : *node.netdevs)
        netdev.defaultRoute = byFamily[byFamily[0].empty() ? 1 : 0].contains(netdev.name);
}

} // namespace weft
