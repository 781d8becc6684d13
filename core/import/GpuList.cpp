#include "catalog/Chips.h"
#include "import/Draft.h"

// One list of GPUs, from the tools that number them and those that give their addresses.
namespace weft::paste {
namespace {

void addToGpu(Gpu& gpu, const Gpu& more) {
    learn(gpu.pci, more.pci);
    learn(gpu.vendor, more.vendor);
    learn(gpu.device, more.device);
    learn(gpu.sm, more.sm);
    learn(gpu.numaNode, more.numaNode);
    learn(gpu.nvlinks, more.nvlinks);
    learn(gpu.knownToDriver, more.knownToDriver);
    if (!gpu.model)
        gpu.model = more.model;
}

bool seesHost(const Draft& draft) { return draft.node.seen.in.value_or(Place::Host) == Place::Host; }

// Takes from `onBus` the twin of each numbered GPU. nvidia-smi numbers in PCI order, so equally long lists pair up.
std::vector<Gpu> pairGpus(const Draft& draft, std::vector<Gpu>& onBus) {
    const bool pairsUp = draft.numberedGpus.size() == onBus.size();
    std::vector<Gpu> gpus;
    for (const auto& [number, gpu] : draft.numberedGpus) {
        gpus.push_back(gpu);
        const auto isTwin = [&](const Gpu& other) {
            const Gpu& own = gpus.back();
            return own.pci ? other.pci == own.pci : pairsUp && !isAmd(own) && other.knownToDriver != false;
        };
        if (const auto twin = std::ranges::find_if(onBus, isTwin); twin != onBus.end()) {
            addToGpu(gpus.back(), *twin);
            onBus.erase(twin);
        }
    }
    return gpus;
}

// Adds those that the bus has and the driver's list lacks. False if they may only be hidden from it.
bool addLostGpus(const Draft& draft, std::vector<Gpu>& gpus, std::vector<Gpu> unpaired, std::size_t onBus) {
    const auto isLost = [](const Gpu& gpu) { return gpu.knownToDriver == false; };
    const bool knowsWhich = std::ranges::all_of(gpus, [](const Gpu& gpu) { return gpu.pci.has_value(); });
    // A shell inside a job looks like the host's, but a job is seldom given all but a few of the GPUs.
    const bool shouldListAll = draft.numberedGpusShown >= Extent::AllOnHost && seesHost(draft) &&
                               (draft.statedPlace == Place::Host || gpus.size() * 2 > onBus);
    std::ranges::stable_partition(unpaired, isLost);
    for (Gpu& gpu : unpaired) {
        const bool isLikeTheRest = !gpus.front().model || gpuModelOf(gpu).name == gpuModelOf(gpus.front()).name;
        if (!isLost(gpu) && !(shouldListAll && gpus.size() < onBus && isLikeTheRest))
            continue;
        if (!isLost(gpu) && !knowsWhich)
            gpu = {.vendor = gpu.vendor, .device = gpu.device, .model = gpu.model};
        gpu.knownToDriver = false;
        gpus.push_back(std::move(gpu));
    }
    return shouldListAll || gpus.size() >= onBus;
}

void joinGpus(Draft& draft) {
    Node& node = draft.node;
    std::vector<Gpu> onBus;
    for (const auto& [address, gpu] : draft.addressedGpus)
        onBus.push_back(gpu);
    dropOtherMakersGraphics(onBus);
    const std::size_t count = onBus.size();
    node.gpus = pairGpus(draft, onBus);
    const bool busIsWhole = draft.addressedGpusShown == Extent::All;
    const bool isExcerpt = draft.numberedGpusShown < Extent::AllOnHost && seesHost(draft) &&
                           std::ranges::all_of(*node.gpus, [](const Gpu& gpu) { return gpu.pci.has_value(); });
    if (node.gpus->empty() || isExcerpt) {
        std::ranges::move(onBus, std::back_inserter(*node.gpus));
        std::ranges::sort(*node.gpus, {}, &Gpu::pci);
        node.gpusPartial = !busIsWhole && draft.numberedGpusShown != Extent::All;
        return;
    }
    const bool listIsWhole = draft.numberedGpusShown >= (seesHost(draft) ? Extent::AllOnHost : Extent::All);
    const bool accountsForBus = addLostGpus(draft, *node.gpus, std::move(onBus), count);
    node.gpusPartial = !accountsForBus || (!listIsWhole && !busIsWhole);
}

void keyLinksByAddress(Gpu& gpu, const std::vector<Gpu>& gpus) {
    if (!gpu.nvlinks)
        return;
    std::map<std::string, int> links;
    for (const auto& [peer, count] : *gpu.nvlinks) {
        const auto number = peer.starts_with("GPU") ? parseNumber<std::size_t>(peer.substr(3)) : std::nullopt;
        links[number && *number < gpus.size() ? gpus[*number].pci.value_or(peer) : peer] = count;
    }
    gpu.nvlinks = links;
}

} // namespace

void finishGpus(Draft& draft) {
    if (!draft.node.gpus && draft.addressedGpusShown == Extent::Nothing && draft.numberedGpus.empty() &&
        draft.addressedGpus.empty())
        return;
    joinGpus(draft);
    std::vector<Gpu>& gpus = *draft.node.gpus;
    for (Gpu& gpu : gpus) {
        keyLinksByAddress(gpu, gpus);
        if (!gpu.sm)
            gpu.sm = gpuModelOf(gpu).sm;
    }
    std::erase_if(gpus, [](const Gpu& gpu) { return !gpuModelOf(gpu).isCompute; }); // rocm-smi lists those too
}

} // namespace weft::paste
