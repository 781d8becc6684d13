#include "predict/nccl/GpuPaths.h"

#include "catalog/PeerMemory.h"
#include "catalog/Releases.h"
#include "predict/nccl/Doubts.h"
#include "predict/nccl/Fusion.h"
#include "predict/nccl/GpuLinks.h"
#include "predict/nccl/PathTable.h"

#include <fmt/format.h>

#include <numeric>

namespace weft {
namespace {

using Indexes = std::vector<std::size_t>;
using Positions = std::vector<TreePosition>;

// GB/s. Ports whose rate was not seen count alike.
double portBandwidth(const NetDevice& nic) {
    double gigabits = 0;
    for (const NetDevice::Member& member : nic.members)
        gigabits += member.port->rate.value_or(100);
    return gigabits / 8;
}

Indexes countTo(std::size_t count) {
    Indexes indexes(count);
    std::iota(indexes.begin(), indexes.end(), 0);
    return indexes;
}

// Where GPUs and NICs are, before NCCL rewrites any path.
struct Distances {
    std::vector<std::vector<PathTable::Pair>> pairs; // by GPU and NIC
    Indexes gpuOrder;                                // as NCCL's tree lists them
    Indexes nicOrder;
};

// NUMA nodes come in the order in which NCCL meets them, and devices below one by address.
Indexes inTreeOrder(const Positions& positions, std::vector<int>& numaNodes) {
    Indexes order = countTo(positions.size());
    std::ranges::stable_sort(order, {}, [&](std::size_t i) { return positions[i].levels.front().address; });
    for (const std::size_t i : order)
        if (!contains(numaNodes, *positions[i].numaNode))
            numaNodes.push_back(*positions[i].numaNode);
    std::ranges::stable_sort(order, {}, [&](std::size_t i) {
        return std::pair(std::ranges::find(numaNodes, *positions[i].numaNode), positions[i].levels.back().address);
    });
    return order;
}

PathTable::Pair pairInTree(const View& view, const TreePosition& gpu, bool chipToChip, const TreePosition& nic,
                           double port) {
    const bool sameCpu = gpu.numaNode == nic.numaNode;
    PathTable::Path throughCpu{sameCpu ? PathType::Phb : PathType::Sys, std::min(port, bandwidthToCpu(nic)), {}};
    if (!chipToChip)
        throughCpu.bandwidth = std::min(throughCpu.bandwidth, bandwidthToCpu(gpu));
    if (!sameCpu)
        throughCpu.bandwidth = std::min(throughCpu.bandwidth, interconnectBandwidth(view));
    const PathType type = *distanceBetween(gpu, nic);
    return {type < PathType::Phb ? PathTable::Path{type, std::min(port, bandwidthBetween(gpu, nic)), {}} : throughCpu,
            throughCpu};
}

std::optional<Distances> distancesInTree(const View& view, const std::vector<NetDevice>& nics) {
    const auto place = [&](const std::optional<std::string>& address, Positions& positions) {
        auto position = address ? treePosition(*view.node, *address, view.nccl) : std::nullopt;
        return position && positions.emplace_back(std::move(*position)).numaNode;
    };
    const std::vector<Gpu>& gpus = *view.node->gpus;
    Positions gpuPositions;
    Positions nicPositions;
    if (!std::ranges::all_of(gpus, [&](const Gpu& gpu) { return place(gpu.pci, gpuPositions); }) ||
        !std::ranges::all_of(nics,
                             [&](const NetDevice& nic) { return place(nic.members.front().hca->pci, nicPositions); }))
        return std::nullopt;
    Distances distances;
    for (std::size_t gpu = 0; gpu < gpus.size(); ++gpu) {
        const bool chipToChip = view.nccl.has(knowsChipToChip) && hasChipToChipLink(gpus[gpu]);
        auto& row = distances.pairs.emplace_back();
        for (std::size_t nic = 0; nic < nics.size(); ++nic)
            row.push_back(pairInTree(view, gpuPositions[gpu], chipToChip, nicPositions[nic], portBandwidth(nics[nic])));
    }
    std::vector<int> numaNodes;
    distances.gpuOrder = inTreeOrder(gpuPositions, numaNodes);
    distances.nicOrder = inTreeOrder(nicPositions, numaNodes);
    return distances;
}

std::optional<Distances> distancesInMatrix(const View& view, const std::vector<NetDevice>& nics) {
    Distances distances{{}, countTo(view.node->gpus->size()), countTo(nics.size())};
    for (const Gpu& gpu : *view.node->gpus) {
        auto& row = distances.pairs.emplace_back();
        for (const NetDevice& nic : nics) {
            const auto cell = gpu.distances.find(nic.members.front().hca->name);
            const auto type = cell == gpu.distances.end() ? std::nullopt : pathTypeOfMatrixCell(cell->second);
            if (!type)
                return std::nullopt;
            const double port = portBandwidth(nic);
            const double bandwidth = type == PathType::Sys ? std::min(port, interconnectBandwidth(view)) : port;
            row.push_back({{*type, bandwidth, {}}, {std::max(*type, PathType::Phb), bandwidth, {}}});
        }
    }
    return distances;
}

std::vector<PathTable::GpuFacts> factsOfGpus(const View& view, const Distances& distances) {
    const std::vector<Gpu>& gpus = *view.node->gpus;
    const bool usesNvlink = peerLevelSet(view) != PathType::Loc;
    std::vector<PathTable::GpuFacts> all;
    for (const std::size_t index : distances.gpuOrder) {
        const Gpu& gpu = gpus[index];
        PathTable::GpuFacts& facts = all.emplace_back();
        facts.number = static_cast<int>(
            gpu.pci ? std::ranges::count_if(gpus, [&](const Gpu& other) { return other.pci < gpu.pci; })
                    : static_cast<std::ptrdiff_t>(index));
        facts.sm = smOf(gpu).value_or(80);
        facts.hasChipToChipLink = hasChipToChipLink(gpu);
        for (const std::size_t peer : distances.gpuOrder)
            facts.nvlinkBandwidth.push_back(
                usesNvlink && peer != index ? nvlinksBetween(gpus, index, peer).value_or(0) * nvlinkBandwidth(gpu) : 0);
        for (const std::size_t nic : distances.nicOrder)
            facts.toNics.push_back(distances.pairs[index][nic]);
    }
    return all;
}

std::vector<PathTable::NicFacts> factsOfNics(const View& view, const Distances& distances, const Indexes& nameRank,
                                             const GpuPaths& paths) {
    std::vector<PathTable::NicFacts> all;
    for (const std::size_t index : distances.nicOrder) {
        const NetDevice::Member& first = paths.nics[nameRank[index]].members.front();
        const CardModel* card = cardModelOf(first.hca->vendor, first.hca->device);
        all.push_back({railOfPort(view, first), planeOfPort(view, first),
                       card && (card->name == "ConnectX-8" || card->name == "ConnectX-9")});
    }
    return all;
}

std::string pathReason(const View& view, const NicPath& path, PathType level, const Choice<bool>& support) {
    const std::string way = path.relay ? fmt::format("over NVLink to GPU {}, which is nearer to the NIC", *path.relay)
                                       : std::string(meaningOf(path.type));
    if (path.gdrRecv && path.gdrSend)
        return way + ", with GPUDirect RDMA";
    if (path.gdrRecv)
        return way + ", with GPUDirect RDMA for receiving only, since " +
               (view.integer("NCCL_NET_GDR_READ") == 0 ? "`NCCL_NET_GDR_READ` is 0" : "the GPU has no NVLink peer");
    if (!support.value)
        return way + ", staged in host memory, since " + support.reason;
    return fmt::format("{}, staged in host memory, since the distance {} is beyond the GPUDirect level {}", way,
                       nameOf(path.distance), nameOf(level));
}

void fillRoutes(const View& view, const Distances& distances, const Indexes& nameRank, const Choice<bool>& support,
                GpuPaths& paths) {
    const PathTable table(view, factsOfGpus(view, distances), factsOfNics(view, distances, nameRank, paths),
                          support.value);
    paths.gpus.resize(distances.gpuOrder.size());
    for (std::size_t gpu = 0; gpu < distances.gpuOrder.size(); ++gpu) {
        const std::size_t index = distances.gpuOrder[gpu];
        GpuRoutes& routes = paths.gpus[index];
        routes.gpu = &(*view.node->gpus)[index];
        routes.paths.resize(nameRank.size());
        for (std::size_t nic = 0; nic < nameRank.size(); ++nic) {
            const PathTable::Path& final = table.path(gpu, nic);
            NicPath& path = routes.paths[nameRank[distances.nicOrder[nic]]];
            path.type = final.type;
            path.distance = distances.pairs[index][distances.nicOrder[nic]].direct.type;
            if (final.relay)
                path.relay = distances.gpuOrder[*final.relay];
            path.gdrRecv = table.receivesDirectly(gpu, nic);
            path.gdrSend = table.sendsDirectly(gpu, nic);
            path.reason = pathReason(view, path, table.level(), support);
        }
        const Indexes local = table.localNics(gpu);
        for (const std::size_t nic : local)
            routes.localNics.push_back(nameRank[distances.nicOrder[nic]]);
        const PathTable::Path& best = table.path(gpu, local.front());
        routes.reason = fmt::format("no NIC is faster from here, and none as fast is nearer ({})", nameOf(best.type));
    }
}

// NCCL_TOPO_FILE replaces sysfs, so only a tree that was imported from such a file can stand for it.
bool treeComesFromFile(const Node& node) {
    return std::ranges::any_of(items(node.pci),
                               [](const PciDevice& device) { return device.path.starts_with("pcifffe:"); });
}

std::optional<std::string> whyPathsUnknown(const View& view) {
    constexpr std::size_t mostGpus = 256;
    const auto gpus = items(view.node->gpus);
    if (!view.node->gpus)
        return "the GPUs were not seen; `nvidia-smi topo -m` shows them";
    if (gpus.empty() || gpus.size() > mostGpus)
        return "the node has " + counted(gpus.size(), "GPU");
    if (gpus.size() > 1 && std::ranges::any_of(gpus, [](const Gpu& gpu) { return !gpu.nvlinks; }))
        return gpuLinksNotSeen;
    if (view.variable("NCCL_TOPO_FILE") && !treeComesFromFile(*view.node))
        return "`NCCL_TOPO_FILE` replaces the PCI tree; import that file into the node";
    if (auto why = whyComputed(view, {"NCCL_NET_GDR_LEVEL", "NCCL_NET_GDR_READ", "NCCL_PXN_DISABLE", "NCCL_P2P_DISABLE",
                                      "NCCL_P2P_LEVEL"}))
        return why;
    return std::nullopt;
}

Names pathAssumptions(const View& view, const Choices& choices, bool fromTree) {
    const std::vector<Gpu>& gpus = *view.node->gpus;
    Names assumptions{"the job has one rank on each GPU, on several nodes"};
    if (!fromTree)
        assumptions.emplace_back("the PCI tree was not seen, so distances are those of `nvidia-smi topo -m`, "
                                 "and no PCIe link is taken to be slower than a NIC");
    if (std::ranges::any_of(choices.ports, [](const PortChoice& choice) { return !choice.port->rate; }))
        assumptions.emplace_back("ports whose rate was not seen run at 100 Gb/s");
    if (std::ranges::any_of(gpus, [](const Gpu& gpu) { return !smOf(gpu) && !isAmd(gpu); }))
        assumptions.emplace_back("GPUs whose model was not seen are Ampere or later");
    if (hasChipToChipLink(gpus.front()) && gpuModelOf(gpus.front()).hasGpuDirect)
        assumptions.emplace_back("no NIC has a data-direct path to its Grace GPU");
    if (view.isRccl)
        assumptions.emplace_back("RCCL finds its paths as NCCL does, and has no built-in model of this server");
    return assumptions;
}

} // namespace

std::string whyNoGpuDirect(const GpuModel& model) {
    return (model.name.empty() ? "GeForce cards have" : "the " + model.name + " has") + " no GPUDirect RDMA";
}

Choice<bool> gpuDirectSupport(const View& view) {
    const Node& node = *view.node;
    const auto gpus = items(node.gpus);
    if (!gpus.empty() && std::ranges::none_of(gpus, [](const Gpu& gpu) { return gpuModelOf(gpu).hasGpuDirect; }))
        return {Outcome::Chosen, false, whyNoGpuDirect(gpuModelOf(gpus.front()))};
    if (const char* module = peerMemoryModule(items(node.modules)))
        return {Outcome::Chosen, true, fmt::format("`{}` is loaded", module)};
    if (const auto why = whyComputed(view, {"NCCL_DMABUF_ENABLE"}))
        return {Outcome::Unknown, false, *why};
    const bool allowsDmabuf =
        view.integer("NCCL_DMABUF_ENABLE").value_or(view.isRccl && !view.nccl.has(rcclUsesDmabuf) ? 0 : 1) != 0;
    if (allowsDmabuf && node.dmabuf == true)
        return {Outcome::Chosen, true, "the node supports DMA-BUF"};
    if (view.isRccl || (!gpus.empty() && isAmd(gpus.front())))
        return {Outcome::Unknown, false, "AMD's peer-memory support is built into its driver, where it was not seen"};
    if (!node.modules)
        return {Outcome::Unknown, false, "the kernel modules were not seen; `lsmod` shows them"};
    if (allowsDmabuf && !node.dmabuf)
        return {Outcome::Unknown, false, "no peer-memory module is loaded, and whether DMA-BUF works was not seen"};
    return {Outcome::Chosen, false,
            allowsDmabuf ? "the node has neither a peer-memory module nor DMA-BUF"
                         : "no peer-memory module is loaded and `NCCL_DMABUF_ENABLE` is 0"};
}

GpuPaths predictGpuPaths(const View& view, const Choices& choices) {
    GpuPaths paths;
    const auto stop = [&](Outcome outcome, std::string reason) {
        paths.outcome = outcome;
        paths.reason = std::move(reason);
        return std::move(paths);
    };
    if (!choices.network.chosen())
        return stop(choices.network.outcome, choices.network.reason);
    if (!choices.portsKnown)
        return stop(Outcome::Unknown, choices.portDoubt);
    if (choices.ports.empty())
        return stop(Outcome::Unknown,
                    fmt::format("the network is {}, which drives no verbs device", quote(choices.network.value)));
    const auto fused = fusePorts(view, choices);
    if (!fused.chosen())
        return stop(fused.outcome, fused.reason);

    Indexes byName = countTo(fused.value.size());
    std::ranges::stable_sort(byName, {}, [&](std::size_t i) { return std::string_view(fused.value[i].name); });
    Indexes nameRank(byName.size());
    for (const std::size_t index : byName) {
        nameRank[index] = paths.nics.size();
        paths.nics.push_back(fused.value[index]);
    }

    if (const auto why = whyPathsUnknown(view))
        return stop(Outcome::Unknown, *why);
    const auto inTree = distancesInTree(view, fused.value);
    const auto distances = inTree ? inTree : distancesInMatrix(view, fused.value);
    if (!distances)
        return stop(Outcome::Unknown, "where the GPUs and NICs sit was not seen; `nvidia-smi topo -m` shows it");
    const Choice<bool> support = gpuDirectSupport(view);
    if (!support.chosen())
        return stop(Outcome::Unknown, support.reason);
    fillRoutes(view, *distances, nameRank, support, paths);
    paths.assumptions = pathAssumptions(view, choices, inTree.has_value());
    return stop(Outcome::Chosen, inTree ? "from the PCI tree" : "from `nvidia-smi topo -m`");
}

} // namespace weft
