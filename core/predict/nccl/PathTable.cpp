#include "predict/nccl/PathTable.h"

#include "catalog/Releases.h"
#include "predict/nccl/GpuLinks.h"

#include <bit>

namespace weft {
namespace {

std::vector<std::size_t> bestOf(const std::vector<PathTable::Path>& paths) {
    const auto rank = [](const PathTable::Path& path) { return std::pair(-path.bandwidth, path.type); };
    const auto best = rank(std::ranges::min(paths, {}, rank));
    std::vector<std::size_t> found;
    for (std::size_t i = 0; i < paths.size(); ++i)
        if (rank(paths[i]) == best)
            found.push_back(i);
    return found;
}

std::size_t mirrorBits(std::size_t value, std::size_t powerOfTwo) {
    std::size_t mirrored = 0;
    for (std::size_t bit = 1; bit < powerOfTwo; bit <<= 1U)
        mirrored = mirrored << 1U | ((value & bit) != 0 ? 1U : 0U);
    return mirrored;
}

// How many of its local NICs a GPU uses in turn.
std::size_t nicsInTurn(const View& view, std::size_t localNics, std::size_t ownShare) {
    const std::string* text = view.nccl.has(readsNetdevsPolicy) ? view.text("NCCL_NETDEVS_POLICY") : nullptr;
    const std::string policy = text ? upper(*text) : "";
    if (policy == "ALL")
        return localNics;
    if (const auto most = policy.starts_with("MAX:") ? parseNumber<std::size_t>(policy.substr(4)) : std::nullopt;
        most > 0U)
        return std::min(*most, localNics);
    return ownShare;
}

bool isSwitchedOn(const View& view, std::string_view variable, bool byDefault) {
    return view.integer(variable).value_or(byDefault ? 1 : 0) != 0;
}

} // namespace

PathTable::PathTable(const View& view, std::vector<GpuFacts> gpus, std::vector<NicFacts> nics, bool supportsGpuDirect)
    : m_view(view), m_gpus(std::move(gpus)), m_nics(std::move(nics)), m_supportsGpuDirect(supportsGpuDirect),
      m_admitsChipToChip(view.nccl.has(knowsChipToChip) && m_gpus.front().hasChipToChipLink &&
                         isSwitchedOn(view, "NCCL_NET_GDR_C2C", view.nccl.has(usesGpuDirectOverChipToChip))),
      m_level(
          levelSetBy(view, "NCCL_NET_GDR_LEVEL")
              .value_or(m_admitsChipToChip && view.nccl.has(widensLevelForChipToChip) ? PathType::P2c : PathType::Pxb)),
      m_toNic(m_gpus.size()), m_toGpu(m_gpus.front().toNics.size()) {
    for (std::size_t gpu = 0; gpu < m_gpus.size(); ++gpu) {
        for (std::size_t nic = 0; nic < m_toGpu.size(); ++nic) {
            m_toNic[gpu].push_back(m_gpus[gpu].toNics[nic].direct);
            m_toGpu[nic].push_back(m_gpus[gpu].toNics[nic].direct);
        }
        preferChipToChip(gpu);
    }
    const bool relays = view.integer("NCCL_PXN_DISABLE").value_or(view.isRccl ? 1 : 0) != 1;
    for (std::size_t nic = 0; nic < m_toGpu.size(); ++nic) {
        for (std::size_t gpu = 0; gpu < m_gpus.size(); ++gpu) {
            if (relays)
                tryRelay(gpu, nic);
            if (path(gpu, nic).type < PathType::Phb && !receivesDirectly(gpu, nic))
                m_toNic[gpu][nic] = m_toGpu[nic][gpu] = m_gpus[gpu].toNics[nic].throughCpu;
        }
    }
}

std::vector<std::size_t> PathTable::localNics(std::size_t gpu) const { return bestOf(m_toNic[gpu]); }

bool PathTable::receivesDirectly(std::size_t gpu, std::size_t nic) const {
    const PathType distance = path(path(gpu, nic).relay.value_or(gpu), nic).type;
    const bool behindOwnCpu = distance == (m_view.nccl.has(knowsPathThroughOwnCpu) ? PathType::P2c : PathType::Phb);
    const bool admitted =
        m_admitsChipToChip && behindOwnCpu && !m_view.nccl.has(widensLevelForChipToChip) && m_level >= PathType::Pix;
    return m_supportsGpuDirect && (distance <= m_level || admitted);
}

bool PathTable::sendsDirectly(std::size_t gpu, std::size_t nic) const {
    const std::int64_t wanted = m_view.integer("NCCL_NET_GDR_READ").value_or(-2);
    const GpuFacts& facts = m_gpus[gpu];
    const bool byDefault = (m_view.nccl.has(sendsDirectlyFromAmpere) && facts.sm >= 80) || m_gpus.size() == 1 ||
                           std::ranges::max(facts.nvlinkBandwidth) > 0;
    return (wanted < 0 ? byDefault : wanted > 0) && receivesDirectly(gpu, nic);
}

void PathTable::preferChipToChip(std::size_t gpu) {
    if (!m_gpus[gpu].hasChipToChipLink || !m_view.nccl.has(knowsPathThroughOwnCpu))
        return;
    for (const std::size_t nic : localNics(gpu))
        if (path(gpu, nic).type == PathType::Phb)
            m_toNic[gpu][nic].type = m_toGpu[nic][gpu].type = PathType::P2c;
}

std::vector<std::vector<std::size_t>> PathTable::railsOf(const std::vector<std::size_t>& nics) const {
    std::vector<std::vector<std::size_t>> rails;
    for (const std::size_t nic : nics) {
        const auto same = std::ranges::find_if(rails, [&](const std::vector<std::size_t>& rail) {
            return m_view.nccl.has(spreadsGpusOverRails) && m_nics[rail.front()].rail == m_nics[nic].rail;
        });
        (same == rails.end() ? rails.emplace_back() : *same).push_back(nic);
    }
    for (std::vector<std::size_t>& rail : rails)
        std::ranges::stable_sort(rail, {}, [this](std::size_t nic) { return m_nics[nic].plane; });
    return rails;
}

std::vector<std::size_t> PathTable::nicsByChannel(std::size_t gpu) const {
    constexpr int blackwell = 100;
    const std::vector<std::size_t> nics = localNics(gpu);
    const std::size_t sharers = bestOf(m_toGpu[nics.front()]).size();
    const auto rails = railsOf(nics);
    const std::size_t share = (rails.size() + sharers - 1) / sharers;
    const bool isBlackwellPair = m_gpus[gpu].sm >= blackwell && m_nics[nics.front()].isConnectX8OrLater;
    auto start = static_cast<std::size_t>(m_gpus[gpu].number);
    if (m_view.nccl.has(spreadsNicsAmongSharers) ||
        (m_view.nccl.has(spreadsNicsOnBlackwell) &&
         (isBlackwellPair || isSwitchedOn(m_view, "NCCL_TOPO_SCATTER_START_NET", false))))
        start %= sharers;
    if (m_view.nccl.has(spreadsNicsByMirroredBits) && std::has_single_bit(rails.size()))
        start = mirrorBits(start, rails.size());
    else if (m_view.nccl.has(spreadsGpusOverRails))
        start *= share;
    std::vector<std::size_t> inTurn;
    std::size_t own = 0;
    for (std::size_t step = 0; step < rails.size(); ++step) {
        std::ranges::copy(rails[(start + step) % rails.size()], std::back_inserter(inTurn));
        own = step < share ? inTurn.size() : own;
    }
    inTurn.resize(nicsInTurn(m_view, nics.size(), own));
    return inTurn;
}

// The GPU that would use the NIC on the lowest channel; the first of them on a tie.
std::optional<std::size_t> PathTable::ownerOf(std::size_t nic) const {
    const std::vector<std::size_t> candidates = bestOf(m_toGpu[nic]);
    std::optional<std::pair<std::size_t, std::size_t>> earliest;
    for (std::size_t gpu = 0; gpu < m_gpus.size(); ++gpu) {
        if (m_view.nccl.has(relaysOnlyThroughNearestGpu) && !contains(candidates, gpu))
            continue;
        const std::vector<std::size_t> nics = nicsByChannel(gpu);
        const auto channel = static_cast<std::size_t>(std::ranges::find(nics, nic) - nics.begin());
        if (channel < nics.size() && (!earliest || channel < earliest->first))
            earliest = {channel, gpu};
    }
    return earliest ? std::optional(earliest->second) : std::nullopt;
}

void PathTable::tryRelay(std::size_t gpu, std::size_t nic) {
    const auto owner = ownerOf(nic);
    if (!owner || m_gpus[gpu].nvlinkBandwidth[*owner] == 0)
        return;
    const Path& theirs = path(*owner, nic);
    const Path& own = path(gpu, nic);
    const bool overChipToChip = m_view.nccl.has(canRelayOverChipToChip) &&
                                isSwitchedOn(m_view, "NCCL_PXN_C2C", m_view.nccl.has(relaysOverChipToChip));
    const bool ownerIsNear = theirs.type <= (overChipToChip ? PathType::P2c : PathType::Pxb) &&
                             (!m_view.nccl.has(relaysOnlyWithGpuDirect) || sendsDirectly(*owner, nic));
    if (ownerIsNear && (theirs.bandwidth > own.bandwidth || own.type > PathType::Pxn))
        m_toNic[gpu][nic] = {PathType::Pxn, std::min(m_gpus[gpu].nvlinkBandwidth[*owner], theirs.bandwidth), owner};
}

} // namespace weft
