#include "probe/Readers.h"

#include <fmt/format.h>

namespace weft::probe {
namespace {

constexpr std::string_view rdmaClass = "/sys/class/infiniband/";

// "4: ACTIVE" and "5: LinkUp" without their numbers.
std::optional<std::string> stateName(const FileSet& files, std::string_view path) {
    const auto text = textOf(files, path);
    return text ? std::optional(std::string(trim(std::string_view(*text).substr(text->find(':') + 1)))) : text;
}

void readGids(const FileSet& files, Port& port) {
    port.gids.emplace();
    for (const auto& [slot, lines] : filesBelow(files, "gids/")) {
        const auto index = parseNumber(slot);
        const auto value = Address::parse(trim(lines.front()));
        if (!index || !value) {
            port.gidsPartial = true;
            continue;
        }
        Gid gid{.index = *index,
                .value = *value,
                .type = parseEnum<GidType>(textOf(files, fmt::format("gid_attrs/types/{}", slot)).value_or("")),
                .netdev = textOf(files, fmt::format("gid_attrs/ndevs/{}", slot))};
        if (!gid.netdev && port.linkLayer == LinkLayer::InfiniBand)
            gid.netdev = "";
        port.gids->push_back(std::move(gid));
    }
    std::ranges::sort(*port.gids, {}, &Gid::index);
}

Port portFrom(int number, const FileSet& files) {
    Port port{.number = number,
              .state = parseEnum<PortState>(stateName(files, "state").value_or("")),
              .physicalState = stateName(files, "phys_state"),
              .linkLayer = parseEnum<LinkLayer>(textOf(files, "link_layer").value_or("")),
              .rate = leadingDecimal(textOf(files, "rate").value_or(""))};
    if (port.linkLayer == LinkLayer::InfiniBand)
        port.lid = numberOf(files, "lid");
    if (const auto slots = numberOf(files, "gid_slots"); slots > 0) {
        port.gidSlots = slots;
        readGids(files, port);
    }
    for (const std::string_view folder : {"hw_counters/", "counters/"})
        for (const auto& [name, lines] : filesBelow(files, folder))
            if (const auto count = parseNumber<std::int64_t>(trim(lines.front())))
                port.counters[std::string(name)] = *count;
    return port;
}

// Only NVIDIA's own driver has the file. It is empty until a class is forced, and may hold rules for single peers.
std::optional<int> forcedTrafficClass(const Capture& capture, const Hca& hca, const FileSet& files, int port) {
    constexpr std::string_view global = "Global tclass=";
    const std::string path = fmt::format("tc/{}/traffic_class", port);
    if (const auto text = textOf(files, path))
        return text->starts_with(global) ? parseNumber(std::string_view(*text).substr(global.size())) : std::nullopt;
    return capture.exists(fmt::format("{}{}/{}", rdmaClass, hca.name, path)) ? std::optional(-1) : std::nullopt;
}

// A RoCE port's first GID belongs to its own interface, or to the bond above it. IPoIB is found by PCI function.
std::optional<std::string> netdevBehind(const Node& node, const Hca& hca, const Port& port, const FileSet& net) {
    const Gid* first = port.gid(0);
    const Netdev* named = first && first->netdev ? node.netdev(*first->netdev) : nullptr;
    if (named && (named->pci == hca.pci || named->kind == NetdevKind::Bond)) // a Pod's eth0 is not the host's
        return named->name;
    for (const Netdev& netdev : items(node.netdevs))
        if (hca.pci && netdev.pci == hca.pci &&
            (hca.ports.size() == 1 || numberOf(net, netdev.name + "/dev_port") == port.number - 1))
            return hasText(hca.name, "_bond") ? netdev.master.value_or(netdev.name) : netdev.name;
    return std::nullopt;
}

Hca hcaFrom(const Capture& capture, const std::string& name, const FileSet& files) {
    Hca hca{.name = name,
            .firmware = textOf(files, "fw_ver"),
            .guid = textOf(files, "node_guid"),
            .systemGuid = textOf(files, "sys_image_guid")};
    const FileSet ports = filesBelow(files, "ports/");
    for (const std::string& folder : foldersOf(ports)) {
        if (const auto number = parseNumber<std::uint8_t>(folder)) {
            Port& port = hca.ports.emplace_back(portFrom(*number, filesBelow(ports, folder + "/")));
            port.trafficClass = forcedTrafficClass(capture, hca, files, port.number);
            port.netdev = textOf(files, "parent");
        }
    }
    return hca;
}

void placeOnPci(const Capture& capture, Node& node) {
    const auto links = capture.links("links");
    const FileSet net = capture.files("net");
    for (Hca& hca : *node.hcas) {
        const std::string path = std::string(rdmaClass) + hca.name;
        if (const auto home = links.find(path); home != links.end())
            hca.pci = pciOwner(home->second);
        if (const auto driver = links.find(path + "/device/driver"); driver != links.end())
            hca.driver = baseName(driver->second);
        if (const PciDevice* device = hca.pci ? node.pciDevice(*hca.pci) : nullptr) {
            hca.vendor = device->vendor;
            hca.device = device->device;
            hca.numaNode = device->numaNode;
            // A guest sees no physical function above its virtual one.
            if (const bool hasParent = capture.exists(path + "/device/physfn");
                hasParent || node.virtualMachine == false)
                hca.virtualFunction = hasParent;
        }
        for (Port& port : hca.ports)
            if (!port.netdev)
                port.netdev = netdevBehind(node, hca, port, net);
    }
}

void readDeviceFiles(const Capture& capture, Node& node) {
    node.rdmaDeviceFiles.emplace();
    for (const std::string_view path : capture.lines("present"))
        if (path.starts_with("/dev/infiniband/"))
            node.rdmaDeviceFiles->emplace_back(baseName(path));
    sortUnique(*node.rdmaDeviceFiles);
    const FileSet verbs = filesBelow(capture.files("system"), "/sys/class/infiniband_verbs/");
    for (Hca& hca : *node.hcas)
        hca.canOpen = std::ranges::any_of(capture.lines("usable"), [&](std::string_view path) {
            return textOf(verbs, std::string(baseName(path)) + "/ibdev") == hca.name;
        });
}

void readActiveMtus(const Capture& capture, Node& node) {
    std::string_view device;
    std::optional<int> number;
    for (const std::string_view line : capture.lines("ibv_devinfo")) {
        const auto words = splitWords(line);
        device = wordAfter(words, "hca_id:").value_or(device);
        if (const auto port = wordAfter(words, "port:"))
            number = parseNumber(*port);
        const auto mtu = wordAfter(words, "active_mtu:");
        if (Hca* hca = mtu ? const_cast<Hca*>(node.hca(device)) : nullptr)
            for (Port& port : hca->ports)
                if (port.number == number)
                    port.activeMtu = parseNumber(*mtu);
    }
    if (!capture.section("ibv_devinfo"))
        node.unknown["active_mtu"] = capture.whyMissing("ibv_devinfo", "ibv_devinfo");
}

// Only some functions of a card carry the mark. grep's status says nothing here: it fails when none does.
void readVpd(const Capture& capture, Node& node) {
    const auto slotOf = [](const Hca& hca) { return hca.pci ? hca.pci->substr(0, hca.pci->rfind('.')) : hca.name; };
    std::map<std::string, bool> slots;
    for (const Section& section : capture.sections())
        for (const std::string_view line : section.name == "vpd" ? section.lines : Lines())
            if (const auto parts = split(line, '/'); const Hca* hca = parts.size() > 1 ? node.hca(parts[1]) : nullptr)
                slots[slotOf(*hca)] |= !line.ends_with(":0");
    for (Hca& hca : *node.hcas)
        if (const auto slot = slots.find(slotOf(hca)); slot != slots.end())
            hca.managesNvSwitch = slot->second;
    if (slots.empty())
        node.unknown["manages_nvswitch"] = "no card's VPD was read, which takes root or --sudo";
}

} // namespace

void readRdma(const Capture& capture, Node& node) {
    if (!capture.exists("/sys/class/net")) {
        node.unknown["hcas"] = "/sys is not mounted";
        return;
    }
    const FileSet files = capture.files("rdma");
    node.hcas.emplace();
    for (const std::string& name : foldersOf(files))
        node.hcas->push_back(hcaFrom(capture, name, filesBelow(files, name + "/")));
    readDeviceFiles(capture, node);
    if (node.hcas->empty() && !capture.exists("/sys/class/infiniband"))
        return;
    if (const auto isShared = textOf(capture.files("system"), "/sys/module/ib_core/parameters/netns_mode"))
        node.rdmaNamespaceMode = isShared == "Y" ? "shared" : "exclusive";
    else
        node.unknown["rdma_namespace_mode"] = "this kernel's ib_core has no netns_mode";
    if (node.hcas->empty())
        return;
    placeOnPci(capture, node);
    readActiveMtus(capture, node);
    readVpd(capture, node);
}

} // namespace weft::probe
