#include "predict/nccl/GpuLinks.h"

#include "catalog/Chips.h"
#include "catalog/Releases.h"

namespace weft {
namespace {

bool namesGpu(std::string_view key, std::span<const Gpu> gpus, std::size_t index) {
    return gpus[index].pci == key || (key.starts_with("GPU") && parseNumber<std::size_t>(key.substr(3)) == index);
}

// All NVSwitches count as one.
int linksToSwitches(std::span<const Gpu> gpus, const Gpu& gpu) {
    int links = 0;
    for (const auto& [peer, count] : *gpu.nvlinks)
        if (!peer.starts_with("GPU") && std::ranges::find(gpus, peer, &Gpu::pci) == gpus.end())
            links += std::clamp(count, 0, 1000);
    return links;
}

} // namespace

std::optional<PathType> levelSetBy(const View& view, std::string_view variable) {
    static constexpr PathType legacy[] = {PathType::Loc, PathType::Pix, PathType::Pxb, PathType::Phb, PathType::Sys};
    const std::string* text = view.text(variable);
    if (!text || text->empty())
        return std::nullopt;
    if (text->front() >= '0' && text->front() <= '9')
        return legacy[std::clamp<std::int64_t>(integerAsNcclReads(*text).value_or(4), 0, 4)];
    const auto named = *text == upper(*text) ? parseEnum<PathType>(*text) : std::nullopt;
    const bool tooNew = (named == PathType::C2c && !view.nccl.has(knowsChipToChip)) ||
                        (named == PathType::P2c && !view.nccl.has(knowsPathThroughOwnCpu));
    return tooNew ? std::nullopt : named;
}

std::optional<PathType> peerLevelSet(const View& view) {
    return view.integer("NCCL_P2P_DISABLE") == 1 ? PathType::Loc : levelSetBy(view, "NCCL_P2P_LEVEL");
}

std::optional<int> nvlinksBetween(std::span<const Gpu> gpus, std::size_t first, std::size_t second) {
    if (!gpus[first].nvlinks || !gpus[second].nvlinks)
        return std::nullopt;
    for (const auto& [peer, count] : *gpus[first].nvlinks)
        if (namesGpu(peer, gpus, second))
            return count;
    return std::min(linksToSwitches(gpus, gpus[first]), linksToSwitches(gpus, gpus[second]));
}

std::optional<int> smOf(const Gpu& gpu) { return gpu.sm ? gpu.sm : gpuModelOf(gpu).sm; }

double nvlinkBandwidth(const Gpu& gpu) {
    const int sm = smOf(gpu).value_or(80);
    return sm >= 100 ? 40.1 : sm >= 90 ? 20.6 : sm == 86 ? 12 : sm >= 70 ? 20 : 18;
}

// Intel's figure depends on the generation, which is not recorded; this is that of Skylake to Ice Lake.
double interconnectBandwidth(const View& view) {
    if (view.node->cpuVendor == "AuthenticAMD")
        return !view.nccl.has(limitsAmdSocketLink) ? 5000 : 16;
    return view.node->cpuVendor == "arm" ? 6 : 10;
}

bool lacksPeerAccess(const Gpu& gpu) { return !gpuModelOf(gpu).hasPeerAccess; }

bool hasChipToChipLink(const Gpu& gpu) {
    const GpuModel& model = gpuModelOf(gpu);
    return model.isSuperchip && model.vendor == nvidiaVendor;
}

} // namespace weft
