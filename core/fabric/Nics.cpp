#include "fabric/Nics.h"

namespace weft {

std::optional<bool> Nic::isUp() const {
    if (!port)
        return netdev->up;
    return port->state ? std::optional(port->state == PortState::Active) : std::nullopt;
}

std::optional<double> Nic::rate() const {
    if (port && port->rate)
        return port->rate;
    return netdev ? netdev->speed : std::nullopt;
}

std::optional<int> Nic::rdmaMtu() const {
    if (port && port->activeMtu)
        return port->activeMtu;
    if (!netdev || !netdev->mtu || (technology != Technology::Roce && technology != Technology::Slingshot))
        return std::nullopt;
    if (technology == Technology::Slingshot)
        return netdev->mtu;
    constexpr int roceHeaders = 96; // what the kernel's iboe_get_mtu sets aside
    int mtu = 4096;
    while (mtu > 256 && mtu + roceHeaders > *netdev->mtu)
        mtu /= 2;
    return mtu;
}

std::vector<const Nic*> NodeNics::rails() const {
    std::vector<const Nic*> found;
    for (const Nic& nic : nics)
        if (nic.role == Role::Compute)
            found.push_back(&nic);
    return found;
}

const Nic* NodeNics::find(const Port& port) const {
    const auto found = std::ranges::find(nics, &port, &Nic::port);
    return found == nics.end() ? nullptr : &*found;
}

std::optional<bool> NodeNics::hasRdmaHardware() const {
    // An adapter whose driver is not loaded shows only on the PCI bus.
    const auto isAdapter = [](const PciDevice& device) {
        const bool isNetworkCard = device.pciClass.value_or("").starts_with("02");
        return isNetworkCard &&
               (device.vendor == "15b3" || device.vendor == "17db" || device.pciClass->starts_with("0207"));
    };
    if (!nics.empty() || !items(node->hcas).empty() || std::ranges::any_of(items(node->pci), isAdapter))
        return true;
    return node->hcas && !node->hcasPartial ? std::optional(false) : std::nullopt;
}

const NodeNics& Fabric::of(const Node& node) const {
    return nodes.at(static_cast<std::size_t>(&node - nodes.front().node));
}

bool isEfa(const Hca& hca) {
    if (hca.vendor || hca.driver)
        return hca.vendor == "1d0f" || hca.driver == "efa";
    return (hca.name.starts_with("rdmap") || hca.name.starts_with("efa_")) &&
           std::ranges::all_of(hca.ports, [](const Port& port) {
               return port.linkLayer.value_or(LinkLayer::Unspecified) == LinkLayer::Unspecified;
           });
}

bool isSlingshot(const Node& node, const Netdev& netdev) {
    // Slingshot 10 has ConnectX cards under the same names, and those are RoCE.
    return netdev.name.starts_with("hsn") && !hasText(netdev.name, ".") &&
           std::ranges::none_of(items(node.hcas), [&](const Hca& hca) {
               return std::ranges::any_of(hca.ports, [&](const Port& port) { return node.netdevOf(port) == &netdev; });
           });
}

std::string_view nameOf(Technology technology) {
    constexpr std::string_view names[] = {"unknown", "InfiniBand", "RoCE", "Slingshot", "EFA"};
    return names[static_cast<std::size_t>(technology)];
}

} // namespace weft
