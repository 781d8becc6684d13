#include "predict/nccl/Topology.h"

#include "catalog/Releases.h"

#include <limits>

namespace weft {
namespace {

using Levels = std::vector<TreePosition::Level>;

bool isPciAddress(std::string_view text) {
    return text.size() >= 12 && text[text.size() - 2] == '.' && text[text.size() - 5] == ':' &&
           text[text.size() - 8] == ':';
}

// The addresses from the root port down to the device. Empty when only its own is known.
std::vector<std::string_view> chainTo(const Node& node, std::string_view address) {
    const PciDevice* device = node.pciDevice(address);
    if (!device || !hasText(device->path, "/"))
        return {};
    auto chain = split(device->path, '/');
    chain.erase(chain.begin(), std::find_if_not(chain.rbegin(), chain.rend(), isPciAddress).base());
    return chain;
}

// Speed and width are each the lower of the link's two ends.
double linkBandwidth(const PciDevice* device, const PciDevice* port) {
    std::optional<double> speed;
    std::optional<int> width;
    for (const PciDevice* end : {device, port}) {
        if (const auto own = end && end->maxLinkSpeed ? leadingDecimal(*end->maxLinkSpeed) : std::nullopt)
            speed = std::min(*own, speed.value_or(*own));
        if (const int own = end ? end->maxLinkWidth.value_or(0) : 0; own > 0)
            width = std::min(own, width.value_or(own));
    }
    const double transfers = speed.value_or(8);
    const double perLane = transfers < 8 ? transfers * 0.075 : transfers * 0.75 / 8;
    return perLane * width.value_or(16);
}

// Broadcom builds one large switch from several, and NCCL sees through that.
bool absorbs(const PciDevice* upper, const PciDevice* lower, Version nccl) {
    const auto isBroadcom = [](const PciDevice* device) {
        return device && device->vendor == "1000" && device->subsystemVendor == "1000" && device->subsystemDevice;
    };
    if (!isBroadcom(upper) || !isBroadcom(lower) || upper->device != lower->device)
        return false;
    const std::string& above = *upper->subsystemDevice;
    const std::string& below = *lower->subsystemDevice;
    if (upper->device == "c010")
        return above.starts_with('a') &&
               (nccl.has(foldsMoreBroadcomSwitches) ? below.starts_with('a') : below == above);
    return upper->device == "c030" && nccl.has(foldsMoreBroadcomSwitches) && above.starts_with('0') &&
           below.starts_with('1');
}

std::optional<int> numaNodeOf(const Node& node, const Levels& levels) {
    for (auto level = levels.rbegin(); level != levels.rend(); ++level)
        if (level->device && level->device->numaNode)
            return level->device->numaNode;
    const std::string_view address = levels.front().address;
    for (const Gpu& gpu : items(node.gpus))
        if (gpu.pci == address)
            return gpu.numaNode;
    for (const Hca& hca : items(node.hcas))
        if (hca.pci == address)
            return hca.numaNode;
    return std::nullopt;
}

// How many switches, counted from the top, lie above both.
std::size_t sharedSwitches(const TreePosition& a, const TreePosition& b) {
    std::size_t shared = 0;
    while (shared + 1 < std::min(a.levels.size(), b.levels.size()) &&
           a.levels.rbegin()[std::ptrdiff_t(shared)].address == b.levels.rbegin()[std::ptrdiff_t(shared)].address)
        ++shared;
    return shared;
}

double slowestLink(const TreePosition& position, std::size_t spared) {
    double slowest = std::numeric_limits<double>::max();
    for (const TreePosition::Level& level : std::span(position.levels).first(position.levels.size() - spared))
        slowest = std::min(slowest, level.bandwidth);
    return slowest;
}

} // namespace

std::span<const std::string_view> spellings(PathType) {
    static constexpr std::string_view names[] = {"LOC", "NVL", "NVB", "C2C", "PIX", "PXB", "P2C", "PXN", "PHB", "SYS"};
    return names;
}

std::string_view meaningOf(PathType type) {
    static constexpr std::string_view meanings[] = {"the device itself",
                                                    "over NVLink",
                                                    "over NVLink, through another GPU",
                                                    "over the chip-to-chip link",
                                                    "under one PCIe switch",
                                                    "across several PCIe switches",
                                                    "over the chip-to-chip link to the CPU, then PCIe",
                                                    "over NVLink to another GPU, then to that GPU's NIC",
                                                    "through the CPU",
                                                    "across NUMA nodes"};
    return meanings[static_cast<std::size_t>(type)];
}

std::optional<PathType> pathTypeOfMatrixCell(std::string_view cell) {
    if (cell.starts_with("NV") && parseNumber(cell.substr(2)))
        return PathType::Nvl;
    return cell == "NODE" ? PathType::Phb : parseEnum<PathType>(cell);
}

std::optional<TreePosition> treePosition(const Node& node, std::string_view address, Version nccl) {
    const auto chain = chainTo(node, address);
    if (chain.empty())
        return std::nullopt;
    // A switch is an upstream and a downstream port, so NCCL climbs two steps at a time.
    Levels levels;
    for (auto at = std::ssize(chain) - 1; at >= 0; at -= 2) {
        const auto index = static_cast<std::size_t>(at);
        const PciDevice* device = node.pciDevice(chain[index]);
        levels.push_back(
            {device, chain[index], linkBandwidth(device, at > 0 ? node.pciDevice(chain[index - 1]) : nullptr)});
    }
    const auto numaNode = numaNodeOf(node, levels);
    for (auto upper = std::ssize(levels) - 1; upper > 1; --upper) {
        const auto lower = levels.begin() + upper - 1;
        if (absorbs(lower[1].device, lower->device, nccl)) {
            levels.erase(lower);
            --upper;
        }
    }
    return TreePosition{std::move(levels), numaNode};
}

double bandwidthBetween(const TreePosition& a, const TreePosition& b) {
    const std::size_t shared = sharedSwitches(a, b);
    return std::min(slowestLink(a, shared), slowestLink(b, shared));
}

double bandwidthToCpu(const TreePosition& position) { return slowestLink(position, 0); }

std::optional<PathType> distanceBetween(const TreePosition& a, const TreePosition& b) {
    if (const std::size_t shared = sharedSwitches(a, b); shared > 0)
        return a.levels.size() == shared + 1 && b.levels.size() == shared + 1 ? PathType::Pix : PathType::Pxb;
    if (!a.numaNode || !b.numaNode)
        return std::nullopt;
    return a.numaNode == b.numaNode ? PathType::Phb : PathType::Sys;
}

std::optional<PathType> distanceBetween(const Node& node, std::string_view addressA, std::string_view addressB) {
    const auto a = treePosition(node, addressA);
    const auto b = treePosition(node, addressB);
    return a && b ? distanceBetween(*a, *b) : std::nullopt;
}

std::optional<PathType> distanceBetween(const Node& node, const Gpu& gpu, const Hca& hca) {
    if (const auto inTree = gpu.pci && hca.pci ? distanceBetween(node, *gpu.pci, *hca.pci) : std::nullopt)
        return inTree;
    const auto cell = gpu.distances.find(hca.name);
    return cell == gpu.distances.end() ? std::nullopt : pathTypeOfMatrixCell(cell->second);
}

Names routeBetween(const Node& node, std::string_view addressA, std::string_view addressB) {
    const auto a = chainTo(node, addressA);
    const auto b = chainTo(node, addressB);
    if (a.empty() || b.empty())
        return {};
    const auto [partA, partB] = std::ranges::mismatch(a, b);
    Names route(a.rbegin(), std::make_reverse_iterator(partA == a.begin() ? partA : partA - 1));
    route.insert(route.end(), partB, b.end());
    return route;
}

} // namespace weft
