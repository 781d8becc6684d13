#include "fabric/Nics.h"

#include <fmt/format.h>

namespace weft {

std::string rateText(double gigabits) { return fmt::format("{:g} Gb/s", gigabits); }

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

const CardModel* Nic::model(const Node& node) const {
    if (hca)
        return cardModelOf(hca->vendor, hca->device);
    const PciDevice* card = netdev->pci ? node.pciDevice(*netdev->pci) : nullptr;
    return card ? cardModelOf(card->vendor, card->device) : nullptr;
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
        const CardModel* model = cardModelOf(device.vendor, device.device);
        return device.pciClass.value_or("").starts_with("02") &&
               (device.vendor == mellanoxVendor || (model && model->isRdmaNic) || device.pciClass->starts_with("0207"));
    };
    if (!nics.empty() || !items(node->hcas).empty() || std::ranges::any_of(items(node->pci), isAdapter))
        return true;
    return node->hcas && !node->hcasPartial ? std::optional(false) : std::nullopt;
}

const NodeNics& Fabric::of(const Node& node) const {
    return nodes.at(static_cast<std::size_t>(&node - nodes.front().node));
}

bool isEfa(const Hca& hca) {
    if (hca.vendor || hca.driver) {
        const Maker* maker = makerOf(hca);
        return maker && maker->only == Technology::Efa;
    }
    return (hca.name.starts_with("rdmap") || hca.name.starts_with("efa_")) &&
           std::ranges::all_of(hca.ports, [](const Port& port) {
               return port.linkLayer.value_or(LinkLayer::Unspecified) == LinkLayer::Unspecified;
           });
}

bool isSlingshot(const Node& node, const Netdev& netdev) {
    if (netdev.kind == NetdevKind::Vlan || hasText(netdev.name, "."))
        return false;
    const bool hasUsualName = netdev.name.starts_with("hsn") || netdev.name.starts_with("cxi");
    if (const PciDevice* card = netdev.pci ? node.pciDevice(*netdev.pci) : nullptr; card && card->vendor) {
        const CardModel* model = cardModelOf(card->vendor, card->device);
        return model && model->only == Technology::Slingshot;
    }
    // Without the card, go by the habit. Slingshot 10 has ConnectX cards under the same names, and those are RoCE.
    return hasUsualName && std::ranges::none_of(items(node.hcas), [&](const Hca& hca) {
               return std::ranges::any_of(hca.ports, [&](const Port& port) { return node.netdevOf(port) == &netdev; });
           });
}

bool isManagementSubDevice(const Node& node, const Hca& hca) {
    if (hca.canOpen == true)
        return false;
    // Whoever makes one names it, so the name counts only where its PCI function was not seen.
    if (!hca.pci)
        return matchesPattern(hca.name, "smi[0-9]*") || matchesPattern(hca.name, "*[_-]smi*");
    return std::ranges::any_of(items(node.hcas), [&](const Hca& parent) {
        return parent.pci == hca.pci && parent.ports.size() == 1 && hca.ports.size() > 1;
    });
}

} // namespace weft
