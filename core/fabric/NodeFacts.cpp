#include "fabric/NodeFacts.h"

#include "fabric/Nics.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace weft {
namespace {

std::string factText(const std::string& text) { return text; }
std::string factText(bool value) { return value ? "yes" : "no"; }
std::string factText(int value) { return std::to_string(value); }
std::string factText(const std::vector<int>& list) {
    return list.empty() ? "none" : fmt::format("{}", fmt::join(list, ","));
}
template <class Enum>
    requires std::is_enum_v<Enum>
std::string factText(Enum value) {
    return std::string(nameOf(value));
}

std::optional<std::string> rateIfSeen(const std::optional<double>& rate) {
    return rate ? std::optional(rateText(*rate)) : std::nullopt;
}

std::optional<std::string> sizeText(const std::optional<std::int64_t>& kib) {
    return !kib ? std::nullopt : std::optional(*kib == unlimited ? "unlimited" : fmt::format("{} KiB", *kib));
}

// Adds the facts of one part of a node.
class FactWriter {
public:
    FactWriter(NodeFacts& facts, std::string key, std::string label)
        : m_facts(facts), m_key(std::move(key)), m_label(std::move(label)) {}

    FactWriter part(const std::string& key, std::string label) const {
        return {m_facts, m_key + "/" + key, std::move(label)};
    }
    const std::string& label() const { return m_label; }

    template <class T>
    void add(std::string_view name, const std::optional<T>& value, FactScope scope = FactScope::Fleet) const {
        if (value)
            m_facts.byKey[fmt::format("{}/{}", m_key, name)] = {what(name), factText(*value), scope};
    }
    void addMember(std::string_view list, const std::string& key, std::string_view name, std::string value,
                   FactScope scope = FactScope::Fleet) const {
        m_facts.byKey[fmt::format("{}/{}/{}", m_key, list, key)] = {what(name), std::move(value), scope,
                                                                    fmt::format("{}/{}", m_key, list)};
    }
    void markWhole(std::string_view list, bool isWhole) const {
        if (isWhole)
            m_facts.wholeLists.insert(fmt::format("{}/{}", m_key, list));
    }

private:
    std::string what(std::string_view name) const {
        return m_label.empty() ? std::string(name) : fmt::format("{} {}", m_label, name);
    }

    NodeFacts& m_facts;
    std::string m_key;
    std::string m_label;
};

// A GID is known by its value and type, so one that moved is one change. Between nodes only its kind compares.
void addGidFacts(const FactWriter& writer, const Port& port) {
    const bool areTyped = std::ranges::all_of(items(port.gids), [](const Gid& gid) { return gid.type.has_value(); });
    std::map<std::string, std::vector<int>> byValue;
    std::map<std::string, std::vector<int>> byKind;
    for (const Gid& gid : areTyped ? items(port.gids) : std::span<const Gid>()) {
        const std::string_view type = gid.type == GidType::V2 ? "RoCE v2" : "v1";
        byValue[fmt::format("GID index of {} ({})", gid.value.text(), type)].push_back(gid.index);
        if (gid.isRoutable())
            byKind[fmt::format("GID index for RoCE v2 over {}", gid.value.isV4() ? "IPv4" : "IPv6")].push_back(
                gid.index);
    }
    for (const auto& [name, indexes] : byValue)
        writer.addMember("gids", name, name, factText(indexes), FactScope::Own);
    for (const auto& [name, indexes] : byKind)
        writer.addMember("gids", name, name, factText(indexes), FactScope::Summary);
    writer.markWhole("gids", port.gids && !port.gidsPartial && areTyped);
}

// What ordinary traffic moves. The probe reads none of these, but an imported snapshot may hold them.
bool isTrafficCounter(std::string_view name) {
    const std::string text = lower(name);
    const auto has = [&](std::string_view word) { return hasText(text, word); };
    return !has("err") &&
           std::ranges::any_of(
               std::array{"data", "packets", "pkts", "bytes", "wait", "requests", "cnp", "marked", "lifespan"}, has);
}

void addPortFacts(const FactWriter& writer, const Port& port) {
    writer.add("state", port.state);
    writer.add("physical state", port.physicalState);
    writer.add("link layer", port.linkLayer);
    writer.add("rate", rateIfSeen(port.rate));
    writer.add("active MTU", port.activeMtu);
    writer.add("interface", port.netdev);
    if (port.trafficClass)
        writer.add("forced traffic class",
                   std::optional(*port.trafficClass < 0 ? "none" : factText(*port.trafficClass)));
    addGidFacts(writer, port);
    for (const auto& [name, count] : port.counters)
        if (!isTrafficCounter(name))
            writer.add(name, std::optional(std::to_string(count)), FactScope::Counter);
}

void addLinkFacts(const FactWriter& writer, const Node& node, const std::optional<std::string>& address, bool isGpu) {
    const PciDevice* device = address ? node.pciDevice(*address) : nullptr;
    if (device)
        writer.add("PCIe width", device->linkWidth);
    if (device && !isGpu) // an idle GPU slows its link down
        writer.add("PCIe speed", device->linkSpeed);
}

void addHcaFacts(const FactWriter& writer, const Node& node, bool byAddress) {
    writer.markWhole("hcas", node.hcas && !node.hcasPartial);
    std::map<std::string, int> sharing; // sub-functions have their parent's address
    for (const Hca& hca : items(node.hcas)) {
        const std::string key = byAddress ? fmt::format("{}#{}", *hca.pci, sharing[*hca.pci]++) : hca.name;
        writer.addMember("hcas", key, byAddress ? "name of the RDMA device at " + *hca.pci : "RDMA device", hca.name);
        const FactWriter card = writer.part("hca " + key, hca.name);
        card.add("firmware", hca.firmware);
        card.add("GUID", hca.guid, FactScope::Own);
        card.add("can be opened", hca.canOpen);
        addLinkFacts(card, node, hca.pci, false);
        card.markWhole("ports", !hca.ports.empty() && !node.hcasPartial);
        for (const Port& port : hca.ports) {
            const std::string number = std::to_string(port.number);
            card.addMember("ports", number, "port " + number, "present");
            addPortFacts(card.part("port " + number, hca.ports.size() > 1 ? hca.name + ":" + number : hca.name), port);
        }
    }
}

// As "24-31:3 48:6", leaving out those on priority 0.
std::string dscpText(const std::vector<int>& priorities) {
    Names runs;
    for (std::size_t first = 0, last = 0; first < priorities.size(); first = ++last) {
        while (last + 1 < priorities.size() && priorities[last + 1] == priorities[first])
            ++last;
        if (priorities[first] != 0)
            runs.push_back(first == last ? fmt::format("{}:{}", first, priorities[first])
                                         : fmt::format("{}-{}:{}", first, last, priorities[first]));
    }
    return runs.empty() ? "all 0" : join(runs, " ");
}

// The host's ends of Pods' links come and go with the Pods.
bool isPassingInterface(const Netdev& netdev) {
    const auto isOwn = [](const Prefix& prefix) { return !prefix.address.isLinkLocal(); };
    return (netdev.kind == NetdevKind::Veth || netdev.name.starts_with("veth")) &&
           std::ranges::none_of(items(netdev.addresses), isOwn);
}

void addNetdevFacts(const FactWriter& writer, const Node& node) {
    writer.markWhole("netdevs", node.netdevs && !node.netdevsPartial);
    for (const Netdev& netdev : items(node.netdevs)) {
        if (isPassingInterface(netdev))
            continue;
        writer.addMember("netdevs", netdev.name, "interface " + netdev.name, "present");
        const FactWriter own = writer.part("netdev " + netdev.name, netdev.name);
        own.add("up", netdev.up);
        own.add("MTU", netdev.mtu);
        own.add("master", netdev.master);
        own.add("default route", netdev.defaultRoute);
        if (!netdev.pci ||
            std::ranges::count(items(node.hcas), netdev.pci, &Hca::pci) == 0) // else it is the port's rate
            own.add("speed", rateIfSeen(netdev.speed));
        Names addresses;
        for (const Prefix& address : items(netdev.addresses))
            addresses.push_back(address.text());
        sortUnique(addresses);
        if (netdev.addresses)
            own.add("addresses", std::optional(addresses.empty() ? "none" : join(addresses, " ")), FactScope::Own);
        const Qos qos = netdev.qos.value_or(Qos{});
        own.add("trust mode", qos.trust);
        own.add("PFC priorities", qos.pfcPriorities);
        own.add("ECN priorities", qos.ecnPriorities);
        if (qos.dscpPriority)
            own.add("DSCP priorities", std::optional(dscpText(*qos.dscpPriority)));
    }
}

void addGpuFacts(const FactWriter& writer, const Node& node) {
    writer.markWhole("gpus", node.gpus && !node.gpusPartial &&
                                 std::ranges::all_of(*node.gpus, [](const Gpu& gpu) { return gpu.pci.has_value(); }));
    for (const Gpu& gpu : items(node.gpus)) {
        if (!gpu.pci)
            continue;
        const FactWriter own = writer.part("gpu " + *gpu.pci, "GPU " + *gpu.pci);
        writer.addMember("gpus", *gpu.pci, own.label(), "present");
        own.add("device id", gpu.device);
        addLinkFacts(own, node, gpu.pci, true);
        int links = 0;
        for (const auto& [peer, count] : gpu.nvlinks.value_or(std::map<std::string, int>()))
            links += std::clamp(count, 0, 1000);
        own.add("NVLinks", gpu.linksUp || !gpu.nvlinks ? gpu.linksUp : links);
        own.add("links down", gpu.linksDown);
        own.add("known to the driver", gpu.knownToDriver);
        const NvlinkFabric fabric = gpu.fabric.value_or(NvlinkFabric{});
        own.add("fabric state", fabric.state);
        own.add("fabric status", fabric.status);
        own.add("NVLink cluster", fabric.cluster, FactScope::Own); // each rack has its own
        if (fabric.clique)
            own.add("NVLink clique", std::optional(std::to_string(*fabric.clique)), FactScope::Own);
    }
    for (const PciDevice& device : items(node.pci))
        writer.add(fmt::format("ACS redirects at {}", device.address()), device.acsRedirects);
}

void addSystemFacts(const FactWriter& writer, const Node& node) {
    writer.add("kernel", node.kernel);
    writer.add("GPU driver", node.gpuDriver);
    writer.add("IOMMU", node.iommu);
    writer.add("DMA-BUF", node.dmabuf);
    if (node.peerMapping)
        writer.add("peer mapping for IBGDA", node.peerMapping);
    writer.add("memlock limit", sizeText(node.memlockKib));
    writer.add("size of /dev/shm", sizeText(node.shmKib), FactScope::Own);
    writer.add("RDMA namespace mode", node.rdmaNamespaceMode);
    for (const auto& [name, value] : node.sysctls)
        writer.add(name, std::optional(value));
    for (const auto& [name, runs] : node.services)
        writer.add("service " + name, std::optional<std::string>(runs ? "running" : "not running"));
    if (node.imexChannels)
        writer.add("IMEX channels", std::optional(std::to_string(node.imexChannels->size())));
    writer.markWhole("modules", node.modules.has_value());
    for (const std::string& name : items(node.modules))
        if (hasText(name, "peer") || contains(std::array{"nvidia", "amdgpu", "gdrdrv", "ib_uverbs", "rdma_ucm"}, name))
            writer.addMember("modules", name, "module " + name, "loaded");
    writer.markWhole("libraries", node.libraries.has_value());
    for (const LibraryFile& library : items(node.libraries)) {
        writer.addMember("libraries", library.name, "library " + library.name, "present");
        if (node.library(library.name) == &library)
            writer.add(library.name + " version", library.version);
    }
    writer.markWhole("configs", node.configFiles.has_value());
    for (const ConfigFile& file : items(node.configFiles))
        writer.addMember("configs", file.path, file.path, std::string(trim(file.text)));
    for (const auto& [name, amount] : node.allocatable.value_or(std::map<std::string, std::string>()))
        if (hasText(name, "/"))
            writer.addMember("allocatable", name, "allocatable " + name, amount);
    writer.markWhole("allocatable", node.allocatable.has_value());
}

} // namespace

NodePart partOfKey(std::string_view key) {
    return key.starts_with("/hca")      ? NodePart::Rdma
           : key.starts_with("/netdev") ? NodePart::Interfaces
           : key.starts_with("/gpu")    ? NodePart::Gpus
                                        : NodePart::System;
}

NodeFacts factsOf(const Node& node, bool byAddress) {
    NodeFacts facts;
    const FactWriter writer(facts, "", "");
    addHcaFacts(writer, node, byAddress);
    addNetdevFacts(writer, node);
    addGpuFacts(writer, node);
    addSystemFacts(writer, node);
    return facts;
}

} // namespace weft
