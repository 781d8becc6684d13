#include "fabric/Roles.h"

// A port that is down or slow wherever it was seen is still a rail when it completes an otherwise regular layout.
// A down port's rate means nothing, so ports are grouped by their cards.
namespace weft {
namespace {

constexpr std::size_t fewestForAPattern = 4;

bool isOnLikeCard(const TypicalNic& a, const TypicalNic& b) {
    return a.technology == b.technology && a.model == b.model && a.portsOnCard == b.portsOnCard;
}

bool isLikePort(const TypicalNic& a, const TypicalNic& b) {
    return isOnLikeCard(a, b) && a.placeOnCard == b.placeOnCard;
}

// With every rail dead, the fastest live ports are those for storage or the front end.
void preferCardForEachGpu(RailSieve& sieve) {
    const auto gpus = static_cast<std::size_t>(sieve.likelyGpuCount());
    const auto rails = sieve.rails();
    if (gpus < fewestForAPattern || 2 * rails.size() > gpus + 1 || sieve.family().rails.isOptional)
        return;
    for (const TypicalNic* down : sieve.those([](const TypicalNic& nic) { return !nic.everUp; })) {
        const auto cohort = sieve.those([&](const TypicalNic& nic) { return isLikePort(nic, *down); });
        const auto isOnSameCards = [&](const TypicalNic* rail) { return isOnLikeCard(*rail, *down); };
        const bool isFartherThanRails = !down->besideGpu && std::ranges::any_of(rails, &TypicalNic::besideGpu);
        // One card, or one GPU, may have dropped off the bus as well.
        const bool isOneEach = cohort.size() + gpus / 7 >= gpus && cohort.size() <= gpus + gpus % 2;
        if (!isOneEach || down->card.empty() || isFartherThanRails || std::ranges::any_of(rails, isOnSameCards))
            continue;
        RailSieve::assign(rails, Role::Storage, "the GPUs have a card each of another kind");
        return RailSieve::assign(cohort, Role::Compute, "one of the cards that make one for each GPU");
    }
}

// Whether `ailing` brings the rails to a whole count, and so was restored.
bool completeRails(RailSieve& sieve, const RailSieve::Nics& ailing) {
    const std::size_t live = sieve.rails().size();
    const std::size_t total = live + ailing.size();
    // As many down as up is also what dual-port cards with one cable each look like.
    const bool isMostlyDead = ailing.size() >= live;
    const bool isOneForTwoGpus = sieve.family().rails.counts.empty() && total >= fewestForAPattern &&
                                 2 * std::ssize(ailing) < std::ssize(sieve.rails()) &&
                                 2 * static_cast<int>(total) == sieve.gpuCount();
    if (ailing.empty() || !(isWholeCount(sieve, total) || isOneForTwoGpus) ||
        (isMostlyDead &&
         (ailing.front()->card.empty() || total < fewestForAPattern || sieve.family().rails.isOptional)))
        return false;
    RailSieve::assign(ailing, Role::Compute,
                      sieve.gpuCount() > 0 ? "with the cards like it, it makes as many rails as the GPUs call for"
                                           : "with the cards like it, it makes a whole set of rails");
    return true;
}

void restoreByModel(RailSieve& sieve) {
    const auto rails = sieve.rails();
    if (rails.empty() || isWholeCount(sieve, rails.size()))
        return;
    const bool mustBeBesideGpu = std::ranges::all_of(rails, &TypicalNic::besideGpu);
    const auto ailing = [&](auto isLike, bool onlyDown) {
        return sieve.those([&](const TypicalNic& nic) {
            return nic.role != Role::Compute && !nic.carriesDefaultRoute && (nic.besideGpu || !mustBeBesideGpu) &&
                   (!nic.everUp || (!onlyDown && nic.rate < rails.front()->rate)) &&
                   std::ranges::any_of(rails, [&](const TypicalNic* rail) { return isLike(nic, *rail); });
        });
    };
    if (!completeRails(sieve, ailing(isLikePort, true)) && !completeRails(sieve, ailing(isLikePort, false)) &&
        !sieve.family().rails.counts.empty())
        completeRails(sieve, ailing(isOnLikeCard, true));
}

void restoreByPciTree(RailSieve& sieve) {
    const auto rails = sieve.rails();
    if (std::ranges::none_of(rails, &TypicalNic::besideGpu))
        return;
    std::vector<const Gpu*> unserved;
    for (const Gpu& gpu : items(sieve.node().gpus))
        if (sieve.bestNearness(gpu) == 0)
            unserved.push_back(&gpu);
    const auto ailing = sieve.those([&](const TypicalNic& nic) {
        const auto isSameSocket = [&](const TypicalNic* rail) { return rail->placeOnCard == nic.placeOnCard; };
        return nic.role != Role::Compute && !nic.carriesDefaultRoute && nic.technology == rails.front()->technology &&
               std::ranges::any_of(rails, isSameSocket) &&
               std::ranges::any_of(unserved, [&](const Gpu* gpu) { return sieve.nearness(*gpu, nic) > 0; });
    });
    if (ailing.size() < rails.size())
        RailSieve::assign(ailing, Role::Compute, "the only NIC on its GPU's PCIe switch");
}

} // namespace

void restoreAilingRails(RailSieve& sieve) {
    preferCardForEachGpu(sieve);
    restoreByPciTree(sieve);
    restoreByModel(sieve);
}

} // namespace weft
