#include "import/Draft.h"

#include <utility>

// What a later look at a node takes away from an earlier one.
namespace weft::paste {
namespace {

void dropWhatLeftTheBus(Draft& draft) {
    if (const auto& bus = draft.listing.wholeBus) {
        std::erase_if(draft.pci, [&](const auto& entry) { return !bus->contains(entry.first); });
        std::erase_if(draft.hcas, [&](const auto& entry) {
            return draft.onlyEarlierHcas.contains(entry.first) && entry.second.pci && !bus->contains(*entry.second.pci);
        });
    }
    const auto& bus = draft.listing.gpusOnBus;
    if (!bus)
        return;
    std::erase_if(draft.addressedGpus, [&](const auto& entry) {
        return entry.second.knownToDriver.value_or(true) && !bus->contains(entry.first);
    });
    if (!draft.gpusAreEarlier)
        return;
    std::map<int, Gpu> left;
    for (auto& [number, gpu] : draft.numberedGpus)
        if (gpu.pci ? bus->contains(*gpu.pci) : left.size() < bus->size())
            left.emplace(static_cast<int>(left.size()), std::move(gpu));
        else if (gpu.pci)
            draft.pci.erase(*gpu.pci);
    draft.numberedGpus = std::move(left);
}

void dropPortsThatAreGone(Draft& draft) {
    // A list of the ports that have interfaces says nothing of the others.
    if (draft.listing.hcas == Extent::AllOnHost)
        std::erase_if(draft.hcas, [&](const auto& entry) {
            return draft.onlyEarlierHcas.contains(entry.first) &&
                   std::ranges::any_of(entry.second.ports, [](const Port& port) { return port.netdev.has_value(); });
        });
    if (draft.listing.hcas != Extent::All)
        return;
    for (const auto& [device, numbers] : draft.listing.ports)
        if (const auto hca = draft.hcas.find(device); hca != draft.hcas.end())
            std::erase_if(hca->second.ports,
                          [&shown = numbers](const Port& port) { return !shown.contains(port.number); });
}

// Which one is gone may not be known, so only what the bus showed of each is kept, for finishGpus() to account for.
bool dropGpusThatAreGone(Draft& draft) {
    const std::size_t listed = draft.listing.gpus.size();
    if (!draft.listing.hasAllGpus || listed == 0 || !std::exchange(draft.gpusAreEarlier, false))
        return false;
    const std::optional<std::string> vendor = draft.numberedGpus[*draft.listing.gpus.begin()].vendor;
    std::size_t known = 0;
    std::size_t working = 0;
    for (const auto& [number, gpu] : draft.numberedGpus) {
        known += gpu.vendor == vendor ? 1U : 0U;
        working += gpu.vendor == vendor && gpu.knownToDriver != false ? 1U : 0U;
    }
    if (listed == known)
        for (const int number : draft.listing.gpus)
            draft.numberedGpus[number].knownToDriver = true;
    if (listed == known || listed == working)
        return false;
    for (const auto& [number, gpu] : std::exchange(draft.numberedGpus, {}))
        if (gpu.pci)
            draft.addressedGpus.try_emplace(*gpu.pci,
                                            Gpu{gpu.pci, gpu.vendor, gpu.device, gpu.model, gpu.sm, gpu.numaNode});
    return true;
}

} // namespace

void Draft::lookAgain() {
    if (std::exchange(hcasListedAnew, false))
        std::erase_if(hcas, [this](const auto& entry) { return onlyEarlierHcas.contains(entry.first); });
    for (const auto& [name, device] : hcas)
        onlyEarlierHcas.insert(name);
    gpusAreEarlier = !numberedGpus.empty();
    isLaterLook = gpusAreEarlier || !hcas.empty() || !pci.empty();
}

bool Draft::dropWhatIsGone() {
    wholeLists += listing.hasAllGpus || listing.gpusOnBus || listing.hcas != Extent::Nothing ? 1 : 0;
    if (isLaterLook) {
        dropWhatLeftTheBus(*this);
        dropPortsThatAreGone(*this);
    }
    return dropGpusThatAreGone(*this);
}

} // namespace weft::paste
