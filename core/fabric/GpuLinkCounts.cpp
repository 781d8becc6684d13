#include "fabric/GpuLinkCounts.h"

#include "catalog/Families.h"

namespace weft {
namespace {

// A row that adds up to more counts the same links once for each peer, as it does behind NVSwitches.
constexpr int mostLinksOfAGpu = 18;

struct LinkRow {
    int toSwitches = 0;
    int toPeers = 0;
    int toBestPeer = 0;

    void addPeer(int links) {
        toPeers += links;
        toBestPeer = std::max(toBestPeer, links);
    }
};

std::optional<LinkRow> linkRowOf(std::span<const Gpu> gpus, const Gpu& gpu) {
    const auto plausible = [](int links) { return std::clamp(links, 0, 1000); };
    LinkRow row;
    if (gpu.nvlinks) {
        for (const auto& [peer, links] : *gpu.nvlinks) {
            if (peer.starts_with("GPU") || std::ranges::find(gpus, peer, &Gpu::pci) != gpus.end())
                row.addPeer(plausible(links));
            else
                row.toSwitches += plausible(links);
        }
        return row;
    }
    for (const auto& [peer, cell] : gpu.distances)
        if (cell.starts_with("NV"))
            row.addPeer(plausible(parseNumber(std::string_view(cell).substr(2)).value_or(0)));
    return row.toPeers > 0 ? std::optional(row) : std::nullopt;
}

} // namespace

GpuLinkCounts countGpuLinks(const NodeNics& nics) {
    const Node& node = *nics.node;
    const auto gpus = items(node.gpus);
    std::vector<std::optional<LinkRow>> rows;
    GpuLinkCounts counts{.isSwitched = nics.family && !nics.family->nvlinkSpansNodes &&
                                       (nics.family->nvSwitches > 0 || nics.family->joinsNvlinkFabric)};
    bool anyIsLinked = false;
    for (const Gpu& gpu : gpus) {
        const LinkRow row = rows.emplace_back(linkRowOf(gpus, gpu)).value_or(LinkRow());
        counts.isSwitched |= !isAmd(gpu) && (row.toSwitches > 0 || row.toPeers > mostLinksOfAGpu);
        anyIsLinked |= row.toSwitches + row.toPeers > 0;
    }
    counts.isPaired = !counts.isSwitched && anyIsLinked &&
                      std::ranges::all_of(rows, [](const auto& row) { return row && row->toPeers == row->toBestPeer; });
    // A lone GPU's row has no cells, a written topology file no links, and AMD's guest driver does not show them.
    const bool silenceMeansNothing =
        gpus.size() < 2 || node.gpusPartial || (isAmd(gpus.front()) && node.virtualMachine == true);
    for (std::size_t i = 0; i < gpus.size(); ++i) {
        const auto& row = rows[i];
        if (gpus[i].knownToDriver == false)
            counts.ofGpu.emplace_back();
        else if (gpus[i].linksUp || !row || (!anyIsLinked && silenceMeansNothing))
            counts.ofGpu.push_back(gpus[i].linksUp);
        else
            counts.ofGpu.emplace_back(row->toSwitches + (counts.isSwitched ? row->toBestPeer : row->toPeers));
    }
    return counts;
}

} // namespace weft
