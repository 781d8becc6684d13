#include "fabric/Interfaces.h"

#include "fabric/Bootstrap.h"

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

std::optional<std::string_view> whyVirtual(const NodeNics& node, const Netdev& netdev) {
    const auto why = whyVirtual(netdev);
    const Nic* nic = why ? nicBehind(node, netdev) : nullptr;
    return nic && nic->technology != Technology::InfiniBand && !netdev.name.starts_with("ib") ? std::nullopt : why;
}

bool isOverlay(const Netdev& netdev) {
    return startsWithAny(netdev.name, {"flannel", "tun", "cilium", "vxlan", "tailscale", "wg", "zt", "usb"});
}

bool isPublic(const Address& address) {
    static const std::array ranges{*Prefix::parse("10.0.0.0/8"), *Prefix::parse("172.16.0.0/12"),
                                   *Prefix::parse("192.168.0.0/16"), *Prefix::parse("100.64.0.0/10"),
                                   *Prefix::parse("fc00::/7")};
    return !address.isLinkLocal() && !address.isLoopback() &&
           std::ranges::none_of(ranges, [&address](const Prefix& range) { return range.contains(address); });
}

bool hasGateway(const Node& node, const Netdev& netdev) {
    return std::ranges::any_of(items(node.routes),
                               [&netdev](const Route& route) { return route.via && route.netdev == netdev.name; });
}

bool lacksRouteTo(const Node& node, const Netdev& netdev, const Address& peer) {
    const auto leadsThere = [&](const Route& route) { return route.netdev == netdev.name && route.to.contains(peer); };
    const auto isOnLink = [&](const Prefix& own) { return own.contains(peer); };
    return node.routes && netdev.defaultRoute != true && std::ranges::none_of(items(netdev.addresses), isOnLink) &&
           std::ranges::none_of(*node.routes, leadsThere);
}

const Nic* nicBehind(const NodeNics& node, const Netdev& netdev) {
    const auto found = std::ranges::find(node.nics, &netdev, &Nic::netdev);
    return found == node.nics.end() ? nullptr : &*found;
}

const Prefix* firstAddress(const Netdev& netdev) {
    const auto addresses = items(netdev.addresses);
    const auto v4 = std::ranges::find_if(addresses, [](const Prefix& own) { return own.address.isV4(); });
    return v4 != addresses.end() ? &*v4 : addresses.empty() ? nullptr : &addresses.front();
}

const Netdev* managementInterface(const NodeNics& node) { return BootstrapPicker().on(node).netdev; }

void markDefaultRoutes(Node& node) {
    std::set<std::string> byFamily[2];
    for (const Route& route : *node.routes)
        if (route.to.length == 0 && !route.table && route.netdev)
            byFamily[route.to.address.isV4() ? 0 : 1].insert(*route.netdev);
    for (Netdev& netdev : *node.netdevs)
        netdev.defaultRoute = byFamily[byFamily[0].empty() ? 1 : 0].contains(netdev.name);
}

} // namespace weft
