#include "catalog/Chips.h"
#include "probe/QosText.h"
#include "probe/Readers.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace weft::probe {
namespace {

std::string sectionText(const Capture& capture, std::string_view name, std::string_view argument) {
    return fmt::format("{}\n", fmt::join(capture.lines(name, argument), "\n"));
}

// ECN works on a priority when the NIC both sends congestion notices and reacts to them.
SeenList<int> ecnPrioritiesOf(const FileSet& files) {
    std::vector<int> priorities;
    for (int priority = 0; priority < 8; ++priority) {
        const auto notifies = numberOf(files, fmt::format("ecn/roce_np/enable/{}", priority));
        const auto reacts = numberOf(files, fmt::format("ecn/roce_rp/enable/{}", priority));
        if (!notifies || !reacts)
            return std::nullopt;
        if (notifies == 1 && reacts == 1)
            priorities.push_back(priority);
    }
    return priorities;
}

Qos qosOf(const Capture& capture, const std::string& name, const FileSet& files, bool isMellanox) {
    Qos qos;
    if (auto shown = readMlnxQos(sectionText(capture, "mlnx_qos", name)))
        qos = std::move(*shown);
    else if (auto table = readDcb(sectionText(capture, "dcb-pfc", name) + sectionText(capture, "dcb-app", name)))
        qos = std::move(*table);
    if (const auto trust = textOf(files, "qos/trust"); trust == "dscp" || trust == "pcp")
        qos.trust = trust;
    // mlnx_qos draws the same conclusion from an empty table.
    if (!qos.trust && isMellanox && capture.section("dcb-app", name))
        qos.trust = "pcp";
    qos.ecnPriorities = ecnPrioritiesOf(files);
    return qos;
}

} // namespace

void readQos(const Capture& capture, Node& node) {
    if (!node.netdevs)
        return;
    const FileSet net = capture.files("net");
    for (Netdev& netdev : *node.netdevs) {
        const PciDevice* device = netdev.pci ? node.pciDevice(*netdev.pci) : nullptr;
        Qos qos =
            qosOf(capture, netdev.name, filesBelow(net, netdev.name + "/"), device && device->vendor == mellanoxVendor);
        if (qos != Qos{})
            netdev.qos = std::move(qos);
    }
    for (Netdev& netdev : *node.netdevs)
        if (netdev.kind == NetdevKind::Bond)
            netdev.qos = qosOfMembers(node, netdev);
    for (const Hca& hca : items(node.hcas))
        for (const Port& port : hca.ports)
            if (const Netdev* netdev = node.netdevOf(port);
                netdev && port.linkLayer == LinkLayer::Ethernet && !(netdev->qos && netdev->qos->pfcPriorities))
                node.unknown["qos"] = "neither `mlnx_qos` nor `dcb` showed it for every RoCE interface";
}

} // namespace weft::probe
