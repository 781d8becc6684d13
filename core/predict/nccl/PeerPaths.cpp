#include "predict/nccl/PeerPaths.h"

#include "catalog/Releases.h"
#include "predict/nccl/Doubts.h"
#include "predict/nccl/GpuLinks.h"
#include "predict/nccl/Predict.h"

#include <fmt/format.h>

namespace weft {
namespace {

class PeerPredictor {
public:
    explicit PeerPredictor(const View& view)
        : m_view(view), m_node(*view.node), m_gpus(items(m_node.gpus)), m_choices(predict(view)) {
        for (const Gpu& gpu : m_gpus)
            m_positions.push_back(gpu.pci ? treePosition(m_node, *gpu.pci, view.nccl) : std::nullopt);
    }

    PeerPath between(std::size_t first, std::size_t second) const {
        PeerPath path;
        path.first = first;
        path.second = second;
        const auto links = nvlinksBetween(m_gpus, first, second);
        path.links = links.value_or(0);
        path.distance = path.links > 0                  ? PathType::Nvl
                        : hasNvlinkRelay(first, second) ? PathType::Nvb
                                                        : pciDistance(first, second);
        if (const auto why = whyUndecided(path, links.has_value()))
            path.reasons = {*why};
        else if (const auto obstacle = whyNotDirect(path))
            fallBack(path, *obstacle);
        else
            goDirect(path);
        mentionFasterNics(path);
        return path;
    }

private:
    bool hasNvlinkRelay(std::size_t first, std::size_t second) const {
        if (m_view.isRccl || m_view.integer("NCCL_NVB_DISABLE").value_or(0) != 0)
            return false;
        for (std::size_t relay = 0; relay < m_gpus.size(); ++relay)
            if (relay != first && relay != second && nvlinksBetween(m_gpus, first, relay) > 0 &&
                nvlinksBetween(m_gpus, relay, second) > 0)
                return true;
        return false;
    }

    std::optional<PathType> pciDistance(std::size_t first, std::size_t second) const {
        if (m_positions[first] && m_positions[second])
            if (const auto distance = distanceBetween(*m_positions[first], *m_positions[second]))
                return distance;
        const auto& row = m_gpus[first].distances;
        const auto cell = row.find(fmt::format("GPU{}", second));
        return cell == row.end() ? std::nullopt : pathTypeOfMatrixCell(cell->second);
    }

    // Nothing when it turns on a CPU vendor that was not seen.
    std::optional<PathType> defaultLevel() const {
        if (m_view.nccl.has(keepsPeersWithinASwitch) && m_gpus.size() > 2)
            return PathType::Pxb;
        if (!m_node.cpuVendor)
            return std::nullopt;
        return m_node.cpuVendor == "AuthenticAMD" ? PathType::Sys : PathType::Pxb;
    }

    std::optional<std::string> whyUndecided(const PeerPath& path, bool linksKnown) const {
        if (auto why = whyComputed(m_view, {"NCCL_P2P_DISABLE", "NCCL_P2P_LEVEL", "NCCL_SHM_DISABLE"}))
            return why;
        if (peerLevelSet(m_view) == PathType::Loc)
            return std::nullopt;
        if (!linksKnown)
            return gpuLinksNotSeen;
        if (driverRefuses(path))
            return std::nullopt;
        if (!path.distance)
            return "where the GPUs sit was not seen; `nvidia-smi topo -m` shows it";
        if (path.distance > PathType::Pxb && !peerLevelSet(m_view) && !defaultLevel())
            return "NCCL allows peer-to-peer through an AMD CPU and no other, and the CPU was not seen";
        return std::nullopt;
    }

    bool driverRefuses(const PeerPath& path) const { return path.links == 0 && lacksPeerAccess(m_gpus[path.first]); }

    std::optional<std::string> whyNotDirect(const PeerPath& path) const {
        const auto set = peerLevelSet(m_view);
        if (set == PathType::Loc)
            return m_view.integer("NCCL_P2P_DISABLE") == 1 ? "`NCCL_P2P_DISABLE=1` turns peer-to-peer off"
                                                           : "`NCCL_P2P_LEVEL` turns peer-to-peer off";
        if (driverRefuses(path))
            return "NVIDIA's driver generally gives GeForce cards no peer access over PCIe";
        const PathType level = set.value_or(defaultLevel().value_or(PathType::Pxb));
        if (path.distance <= level)
            return std::nullopt;
        return fmt::format("the path runs {} ({}), beyond {} {}", meaningOf(*path.distance), nameOf(*path.distance),
                           set ? "`NCCL_P2P_LEVEL`," : "NCCL's default peer-to-peer level,", nameOf(level));
    }

    void fallBack(PeerPath& path, const std::string& obstacle) const {
        const bool sharesMemory = m_view.integer("NCCL_SHM_DISABLE") != 1;
        path.transport = sharesMemory ? PeerTransport::SharedMemory : PeerTransport::Network;
        path.reasons = {obstacle + (sharesMemory ? "" : ", and `NCCL_SHM_DISABLE=1` rules out shared memory")};
    }

    void goDirect(PeerPath& path) const {
        if (path.distance <= PathType::Nvb) {
            path.transport = PeerTransport::NvLink;
            path.reasons = {path.links > 0 ? counted(static_cast<std::size_t>(path.links), "link") + " between them"
                                           : std::string(meaningOf(PathType::Nvb))};
            return;
        }
        path.transport = PeerTransport::PeerToPeer;
        path.reasons = {fmt::format("{} ({}), provided that the driver grants peer access", meaningOf(*path.distance),
                                    nameOf(*path.distance))};
        if (m_node.virtualMachine == true)
            return;
        if (const auto hazard = acsHazard(path))
            path.hazards.push_back(*hazard);
        if (m_node.iommu == "on")
            path.hazards.emplace_back(
                "the IOMMU translates addresses, which can hang or corrupt peer-to-peer transfers; "
                "boot with `iommu=pt`");
    }

    std::optional<std::string> acsHazard(const PeerPath& path) const {
        // Traffic that goes through the CPU anyway loses nothing by it.
        if (path.distance > PathType::Pxb)
            return std::nullopt;
        const Names route =
            routeBetween(m_node, m_gpus[path.first].pci.value_or(""), m_gpus[path.second].pci.value_or(""));
        Names redirecting;
        for (const PciDevice& device : items(m_node.pci))
            if (device.acsRedirects == true && device.pciClass.value_or("0604").starts_with("0604") &&
                (route.empty() || contains(route, device.address())))
                redirecting.emplace_back(device.address());
        if (redirecting.empty())
            return std::nullopt;
        return fmt::format("ACS on {} {} this traffic up to the CPU, which slows or hangs it",
                           quotedList(redirecting, 3), route.empty() ? "may send" : "sends");
    }

    double nearNicBandwidth(const TreePosition& gpu) const {
        double best = 0;
        for (const PortChoice& choice : m_choices.ports) {
            const auto nic = choice.hca->pci ? treePosition(m_node, *choice.hca->pci, m_view.nccl) : std::nullopt;
            if (nic && distanceBetween(gpu, *nic).value_or(PathType::Sys) <= PathType::Pxb)
                best = std::max(best, std::min(choice.port->rate.value_or(0) / 8, bandwidthBetween(gpu, *nic)));
        }
        return best;
    }

    // A job on one node has no NICs in its topology, so this applies only across several.
    void mentionFasterNics(PeerPath& path) const {
        const auto& a = m_positions[path.first];
        const auto& b = m_positions[path.second];
        const bool overPcie =
            path.transport == PeerTransport::PeerToPeer || path.transport == PeerTransport::SharedMemory;
        if (!overPcie || !a || !b || m_view.integer("NCCL_NET_DISABLE_INTRA").value_or(m_view.isRccl ? 1 : 0) == 1)
            return;
        double between = path.transport == PeerTransport::PeerToPeer ? bandwidthBetween(*a, *b)
                                                                     : std::min(bandwidthToCpu(*a), bandwidthToCpu(*b));
        if (a->numaNode != b->numaNode)
            between = std::min(between, interconnectBandwidth(m_view));
        if (std::min(nearNicBandwidth(*a), nearNicBandwidth(*b)) > between)
            path.reasons.emplace_back("in a job of several nodes NCCL may use their NICs instead, which are faster");
    }

    const View& m_view;
    const Node& m_node;
    std::span<const Gpu> m_gpus;
    Choices m_choices;
    std::vector<std::optional<TreePosition>> m_positions;
};

} // namespace

std::span<const std::string_view> spellings(PeerTransport) {
    static constexpr std::string_view names[] = {"unknown", "NVLink", "peer-to-peer", "shared memory", "network"};
    return names;
}

std::vector<PeerPath> predictPeerPaths(const View& view) {
    const PeerPredictor predictor(view);
    const std::size_t count = items(view.node->gpus).size();
    std::vector<PeerPath> paths;
    for (std::size_t first = 0; first < count; ++first)
        for (std::size_t second = first + 1; second < count; ++second)
            paths.push_back(predictor.between(first, second));
    return paths;
}

} // namespace weft
