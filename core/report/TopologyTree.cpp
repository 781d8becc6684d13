#include "report/TopologyTree.h"

#include "fabric/RailMatrix.h"

#include <fmt/format.h>

#include <limits>

namespace weft {
namespace {

using ItemKind = TopologyItem::Kind;

std::string shortAddress(std::string_view pci) { return printable(pci.substr(pci.starts_with("0000:") ? 5 : 0)); }

std::string pcieGeneration(const std::optional<std::string>& speed) {
    constexpr std::array transfers{2.5, 5.0, 8.0, 16.0, 32.0, 64.0};
    const auto found = std::ranges::find(transfers, speed ? leadingDecimal(*speed).value_or(0) : 0);
    return found == transfers.end() ? "" : fmt::format("Gen{}", found - transfers.begin() + 1);
}

// The addresses from the root port down to the device.
std::vector<std::string_view> bridgeChain(const PciDevice& device) {
    auto chain = split(device.path, '/');
    std::erase_if(chain, [](std::string_view part) { return part.starts_with("pci") || !hasText(part, ":"); });
    return chain;
}

class TreeBuilder {
public:
    explicit TreeBuilder(const NodeNics& nics) : m_nics(nics), m_node(*nics.node) {}

    std::vector<TopologyItem> build() && {
        const auto gpus = items(m_node.gpus);
        for (std::size_t i = 0; i < gpus.size(); ++i)
            addGpu(gpus[i], static_cast<int>(i));
        for (const Nic& nic : m_nics.nics)
            addNic(nic);
        std::vector<TopologyItem> tree;
        for (auto& [numa, cpu] : m_cpus)
            tree.push_back(std::move(cpu));
        return tree;
    }

private:
    void addGpu(const Gpu& gpu, int index) {
        TopologyItem item{.kind = ItemKind::Gpu, .title = fmt::format("GPU {}", index), .pci = gpu.pci.value_or("")};
        item.gpu = index;
        if (gpu.model)
            item.details.push_back(printable(replaceAll(*gpu.model, "NVIDIA ", "")));
        int links = 0;
        for (const auto& [peer, count] : gpu.nvlinks.value_or(std::map<std::string, int>()))
            links += std::clamp(count, 0, 1000);
        if (links > 0)
            item.details.push_back(fmt::format("{} x{}", gpu.vendor == "1002" ? "XGMI" : "NVLink", links));
        const auto near = std::ranges::find_if(gpu.distances, [this](const auto& entry) {
            return m_node.hca(entry.first) && (entry.second == "PIX" || entry.second == "PXB");
        });
        parentOf(item, gpu.numaNode, near == gpu.distances.end() ? "" : near->first).children.push_back(item);
    }

    void addNic(const Nic& nic) {
        const auto pci = nic.hca ? nic.hca->pci : nic.netdev ? nic.netdev->pci : std::nullopt;
        const bool isRail = nic.role == Role::Compute;
        TopologyItem item{.kind = isRail ? ItemKind::Rail : ItemKind::OtherNic, .title = printable(nic.label)};
        item.pci = pci.value_or("");
        item.nics = {nic.label};
        item.down = nic.isUp() == false;
        item.details = {item.down    ? "down"
                        : nic.rate() ? rateText(*nic.rate())
                                     : "rate unknown",
                        isRail && nic.rail >= 0 ? fmt::format("rail {}", nic.rail) : std::string(roleTitle(nic.role))};
        auto& siblings = parentOf(item, nic.hca ? nic.hca->numaNode : std::nullopt, neighbourKey(nic.name)).children;
        const bool isSpareFunction = !isRail && nic.hca && nic.hca->virtualFunction == true;
        if (isSpareFunction && m_lastWasSpareFunction && !siblings.empty() && contains(siblings.back().nics, m_last)) {
            siblings.back().nics.push_back(nic.label);
            siblings.back().title = fmt::format("{} VFs", siblings.back().nics.size());
        } else {
            siblings.push_back(std::move(item));
        }
        m_lastWasSpareFunction = isSpareFunction;
        m_last = nic.label;
    }

    // By `nvidia-smi topo -m`: the first NIC close to a GPU that this NIC is close to.
    std::string neighbourKey(const std::string& name) const {
        const auto isClose = [](const auto& entry) { return entry.second == "PIX" || entry.second == "PXB"; };
        for (const Gpu& gpu : items(m_node.gpus))
            if (const auto own = gpu.distances.find(name); own != gpu.distances.end() && isClose(*own))
                for (const auto& entry : gpu.distances)
                    if (isClose(entry) && m_node.hca(entry.first))
                        return entry.first;
        return {};
    }

    TopologyItem& cpuOf(std::optional<int> numa) {
        const bool known = numa && *numa >= 0;
        TopologyItem& cpu = m_cpus[known ? *numa : std::numeric_limits<int>::max()];
        cpu.title = known ? fmt::format("CPU, NUMA node {}", *numa) : "CPU, NUMA node unknown";
        return cpu;
    }

    // Fills in the item's link, and makes the switches above it.
    TopologyItem& parentOf(TopologyItem& item, std::optional<int> numa, const std::string& neighbour) {
        const PciDevice* device = item.pci.empty() ? nullptr : m_node.pciDevice(item.pci);
        TopologyItem* parent = &cpuOf(device && device->numaNode ? device->numaNode : numa);
        if (device)
            describeLink(item, *device);
        if (!device || !hasText(device->path, "/")) {
            item.linkSeen = false;
            if (neighbour.empty())
                return *parent;
            return switchUnder(groupHome(neighbour, *parent), "near " + neighbour);
        }
        // After the root port, each switch shows as an upstream and a downstream port.
        const auto chain = bridgeChain(*device);
        for (std::size_t i = 1; i + 1 < chain.size(); i += 2)
            parent = &switchUnder(*parent, std::string(chain[i]));
        return *parent;
    }

    // `nvidia-smi` names the NUMA node of GPUs only, so a NIC follows its GPU.
    TopologyItem& groupHome(const std::string& neighbour, TopologyItem& own) {
        TopologyItem& home = *m_groupHomes.try_emplace(neighbour, &own).first->second;
        std::erase_if(m_cpus,
                      [&](const auto& entry) { return &entry.second != &home && entry.second.children.empty(); });
        return home;
    }

    TopologyItem& switchUnder(TopologyItem& parent, const std::string& key) {
        const auto found = std::ranges::find(parent.children, key, &TopologyItem::pci);
        if (found != parent.children.end())
            return *found;
        TopologyItem item{.kind = ItemKind::Switch, .title = "PCIe switch", .pci = key};
        item.linkSeen = !key.starts_with("near ");
        if (item.linkSeen)
            item.details = {shortAddress(key)};
        if (const PciDevice* device = m_node.pciDevice(key))
            describeLink(item, *device);
        return parent.children.emplace_back(std::move(item));
    }

    void describeLink(TopologyItem& item, const PciDevice& device) const {
        // An idle GPU slows its link to save power, so only the most that it can do says anything.
        item.link = pcieGeneration(item.kind == ItemKind::Gpu ? device.maxLinkSpeed : device.linkSpeed);
        if (device.linkWidth.value_or(0) <= 0)
            return;
        const auto chain = bridgeChain(device);
        const PciDevice* port = chain.size() > 1 ? m_node.pciDevice(chain[chain.size() - 2]) : nullptr;
        int offered = device.maxLinkWidth.value_or(0);
        if (port && port->maxLinkWidth)
            offered = std::min(offered, *port->maxLinkWidth);
        item.linkNarrow = *device.linkWidth < offered;
        item.link = item.linkNarrow ? fmt::format("x{} of {}", *device.linkWidth, offered)
                                    : std::string(trim(fmt::format("{} x{}", item.link, *device.linkWidth)));
    }

    const NodeNics& m_nics;
    const Node& m_node;
    std::map<int, TopologyItem> m_cpus;
    std::map<std::string, TopologyItem*> m_groupHomes;
    std::string m_last;
    bool m_lastWasSpareFunction = false;
};

void addItemRows(Table& table, const TopologyItem& item, std::size_t depth) {
    const bool isSwitch = item.kind == ItemKind::Switch;
    table.rows.push_back(
        {{std::string(3 * depth, ' ') + item.title, isSwitch && !item.linkSeen ? "" : shortAddress(item.pci),
          item.linkSeen ? item.link : "bridges not seen", isSwitch ? "" : join(item.details, ", ")},
         item.isDeadRail() ? Table::Mark::Error
         : item.linkNarrow ? Table::Mark::Warning
                           : Table::Mark::None});
    for (const TopologyItem& child : item.children)
        addItemRows(table, child, depth + 1);
}

} // namespace

std::string_view roleTitle(Role role) {
    constexpr std::array titles{"compute", "storage", "front end", "NVSwitch", "unused"};
    return titles[static_cast<std::size_t>(role)];
}

std::vector<TopologyItem> topologyTree(const NodeNics& node) { return TreeBuilder(node).build(); }

Table topologyTable(const std::vector<TopologyItem>& tree) {
    Table table{.columns = {{"Device"}, {"Address", Table::Style::Code}, {"Link"}, {"Details"}}};
    for (const TopologyItem& cpu : tree)
        addItemRows(table, cpu, 0);
    return table;
}

} // namespace weft
