#include "report/TopologyTree.h"

#include "base/HostRange.h"
#include "fabric/NvlinkDomains.h"
#include "report/StatusText.h"
#include "report/TopologyFolding.h"
#include "rules/Rules.h"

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

TopologyItem gpuItem(const Gpu& gpu, int index) {
    TopologyItem item{.kind = ItemKind::Gpu, .title = fmt::format("GPU {}", index), .pci = gpu.pci.value_or("")};
    item.gpu = index;
    const GpuModel& model = gpuModelOf(gpu);
    if (gpu.model || !model.name.empty())
        item.details.push_back(gpu.model ? printable(replaceAll(*gpu.model, "NVIDIA ", "")) : model.name);
    int links = 0;
    for (const auto& [peer, count] : gpu.nvlinks.value_or(std::map<std::string, int>()))
        links += std::clamp(count, 0, 1000);
    links = gpu.linksUp.value_or(links);
    const char* kind = isAmd(gpu) ? "XGMI" : "NVLink";
    if (gpu.knownToDriver == false) {
        item.details.emplace_back("lost to driver");
        item.fault = Table::Mark::Error;
    } else if (gpu.fabric &&
               (gpu.fabric->state == FabricState::NotStarted || gpu.fabric->state == FabricState::InProgress) &&
               model.onBaseboard) {
        item.details.emplace_back("not in fabric");
        item.fault = Table::Mark::Error;
    } else if (gpu.linksDown > 0 && model.onBaseboard) {
        item.details.push_back(fmt::format("{}: {} down", kind, *gpu.linksDown));
        item.fault = Table::Mark::Warning;
    } else if (links > 0) {
        item.details.push_back(fmt::format("{} x{}", kind, links));
    } else if (gpu.nvlinks && model.isSuperchip) {
        item.details.push_back(fmt::format("no {}", kind));
    }
    return item;
}

std::string stateOfNics(const std::vector<const Nic*>& group) {
    const auto down = static_cast<std::size_t>(std::ranges::count(group, std::optional(false), &Nic::isUp));
    if (down > 0)
        return down == group.size() ? "down" : fmt::format("{} of {} down", down, group.size());
    const auto [slowest, fastest] = std::ranges::minmax_element(group, {}, &Nic::rate);
    if (!(*slowest)->rate())
        return "rate unknown";
    if ((*slowest)->rate() != (*fastest)->rate())
        return fmt::format("{:g} to {}", *(*slowest)->rate(), rateText(*(*fastest)->rate()));
    return (group.size() > 1 ? fmt::format("{} x ", group.size()) : "") + rateText(*(*slowest)->rate());
}

TopologyItem nicItem(const std::vector<const Nic*>& group) {
    const Nic& first = *group.front();
    const Nic& last = *group.back();
    const bool isRail = first.role == Role::Compute;
    TopologyItem item{.kind = isRail ? ItemKind::Rail : ItemKind::OtherNic};
    item.pci = first.hca || first.netdev ? first.pci().value_or("") : "";
    for (const Nic* nic : group)
        item.nics.push_back(nic->label);
    item.title = group.size() == 1                      ? printable(first.label)
                 : first.hca == last.hca                ? printable(first.name)
                 : first.role == Role::SwitchManagement ? printable(foldHosts(item.nics))
                                                        : fmt::format("{} VFs", group.size());
    item.details = {stateOfNics(group), !isRail || first.rail < 0 ? std::string(roleTitle(first.role))
                                        : group.size() == 1       ? fmt::format("rail {}", first.rail)
                                                                  : fmt::format("rails {}-{}", first.rail, last.rail)};
    return item;
}

std::optional<TopologyItem> nvlinkSwitchesOf(const NodeNics& node) {
    const Membership own = membershipOf(node);
    const bool isLeftOut = own.kind == Membership::Kind::NotJoined;
    if (!own.isExpected && !isLeftOut)
        return std::nullopt;
    TopologyItem item{.kind = ItemKind::NvlinkSwitches, .title = "NVLink switch trays"};
    item.details = {own.hasJoined() ? "to the other nodes of its domain" : isLeftOut ? own.why : "domain not seen"};
    item.fault = isLeftOut ? Table::Mark::Error : Table::Mark::None;
    item.linkSeen = own.kind != Membership::Kind::Unknown;
    return item;
}

class TreeBuilder {
public:
    TreeBuilder(const Assessment& assessment, const NodeNics& nics)
        : m_assessment(assessment), m_nics(nics), m_node(*nics.node) {}

    std::vector<TopologyItem> build() && {
        const auto gpus = items(m_node.gpus);
        for (std::size_t i = 0; i < gpus.size(); ++i)
            addGpu(gpus[i], static_cast<int>(i));
        auto groups = groupNics(m_nics);
        std::ranges::stable_sort(groups, {},
                                 [this](const auto& group) { return sharedSocketOf(m_nics, *group.front()); });
        for (const auto& group : groups)
            addNics(group);
        std::vector<TopologyItem> tree;
        for (auto& [numa, cpu] : m_cpus) {
            foldCardSwitches(cpu);
            tree.push_back(std::move(cpu));
        }
        for (auto& [number, socket] : m_sockets)
            tree.push_back(std::move(socket));
        if (auto switches = nvlinkSwitchesOf(m_nics))
            tree.push_back(std::move(*switches));
        return tree;
    }

private:
    void addGpu(const Gpu& gpu, int index) {
        TopologyItem item = gpuItem(gpu, index);
        const auto near = std::ranges::find_if(gpu.distances, [this](const auto& entry) {
            return m_node.hca(entry.first) && (entry.second == "PIX" || entry.second == "PXB");
        });
        TopologyItem& parent = parentOf(item, gpu.numaNode, near == gpu.distances.end() ? "" : near->first);
        if (gpuModelOf(gpu).isSuperchip) {
            item.link = isAmd(gpu) ? "on chip" : "C2C";
            item.linkSeen = true;
            item.linkNarrow = false;
        }
        parent.children.push_back(std::move(item));
    }

    void addNics(const std::vector<const Nic*>& group) {
        const Nic& first = *group.front();
        TopologyItem item = nicItem(group);
        for (const Nic* nic : group)
            if (const Status& status = m_assessment.statusOf({m_node.name, nic->label}); status.isFaulty())
                item.fault = std::max(item.fault, markOf(status.level));
        if (const auto number = sharedSocketOf(m_nics, first))
            shareSocket(item, first, *number);
        TopologyItem& parent = parentOf(item, first.hca ? first.hca->numaNode : std::nullopt, neighbourKey(first.name));
        parent.children.push_back(std::move(item));
    }

    // Each device reports the rate of the whole cable.
    void shareSocket(TopologyItem& device, const Nic& nic, int number) {
        TopologyItem& socket = m_sockets[number];
        socket.kind = ItemKind::Socket;
        socket.title = fmt::format("Cable socket {}", number);
        socket.socket = device.socket = number;
        if (nic.isUp() == true && nic.rate()) {
            socket.details = {rateText(*nic.rate())};
            device.details.front() = "shares cable";
        } else if (socket.details.empty() && nic.isUp() == false) {
            socket.details = {"no link"};
        }
    }

    // A bridge that is part of a card, and leads to nothing else, is no switch to the reader.
    void foldCardSwitches(TopologyItem& parent) const {
        std::vector<TopologyItem> kept;
        for (TopologyItem& item : parent.children) {
            foldCardSwitches(item);
            const PciDevice* bridge = item.kind == ItemKind::Switch ? m_node.pciDevice(item.pci) : nullptr;
            const auto isOfCard = [&](const TopologyItem& child) {
                const PciDevice* device = child.nics.empty() ? nullptr : m_node.pciDevice(child.pci);
                return device && device->vendor == bridge->vendor;
            };
            if (!bridge || !bridge->vendor || !std::ranges::all_of(item.children, isOfCard)) {
                kept.push_back(std::move(item));
                continue;
            }
            for (TopologyItem& child : item.children) {
                if (!child.linkNarrow && !item.link.empty())
                    std::tie(child.link, child.linkNarrow) = std::pair(item.link, item.linkNarrow);
                kept.push_back(std::move(child));
            }
        }
        parent.children = std::move(kept);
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
        if (const PciDevice* device = m_node.pciDevice(key)) {
            describeLink(item, *device);
            markAcs(item, *device);
        }
        return parent.children.emplace_back(std::move(item));
    }

    void markAcs(TopologyItem& item, const PciDevice& upstream) const {
        const Status& status = m_assessment.statusOf({m_node.name});
        const auto finding = std::ranges::find(status.why, rules::acsEnabled.id(), &Finding::rule);
        const auto isBelow = [&upstream](const PciDevice& device) {
            return device.path.starts_with(upstream.path + "/");
        };
        const auto redirects = [&](const PciDevice& port) { return port.acsRedirects == true && isBelow(port); };
        const auto isGpuBelow = [&](const Gpu& gpu) {
            const PciDevice* device = gpu.pci ? m_node.pciDevice(*gpu.pci) : nullptr;
            return device && isBelow(*device);
        };
        if (finding == status.why.end() || std::ranges::none_of(items(m_node.pci), redirects) ||
            std::ranges::none_of(items(m_node.gpus), isGpuBelow))
            return;
        item.details = {"ACS on"};
        item.fault = (*finding)->severity == Severity::Error ? Table::Mark::Error : Table::Mark::Warning;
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

    const Assessment& m_assessment;
    const NodeNics& m_nics;
    const Node& m_node;
    std::map<int, TopologyItem> m_cpus;
    std::map<std::string, TopologyItem*> m_groupHomes;
    std::map<int, TopologyItem> m_sockets;
};

void addItemRows(Table& table, const TopologyItem& item, std::size_t depth) {
    const bool isSwitch = item.kind == ItemKind::Switch;
    table.rows.push_back(
        {{std::string(3 * depth, ' ') + item.title, isSwitch && !item.linkSeen ? "" : shortAddress(item.pci),
          item.linkSeen || item.isOutlet() ? item.link : "bridges not seen",
          isSwitch && item.fault == Table::Mark::None ? "" : join(item.details, ", ")},
         std::max(item.fault, item.linkNarrow ? Table::Mark::Warning : Table::Mark::None)});
    for (const TopologyItem& child : item.children)
        addItemRows(table, child, depth + 1);
}

} // namespace

std::string_view roleTitle(Role role) {
    constexpr std::array titles{"compute", "storage", "front end", "NVSwitch", "unused"};
    return titles[static_cast<std::size_t>(role)];
}

std::vector<TopologyItem> topologyTree(const Assessment& assessment, const NodeNics& node) {
    return TreeBuilder(assessment, node).build();
}

Table topologyTable(const std::vector<TopologyItem>& tree) {
    Table table{.columns = {{"Device"}, {"Address", Table::Style::Code}, {"Link"}, {"Details"}}};
    for (const TopologyItem& cpu : tree)
        addItemRows(table, cpu, 0);
    return table;
}

} // namespace weft
