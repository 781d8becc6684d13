#include "catalog/Recognise.h"
#include "fabric/Roles.h"

// Which ports are the rails, by what a machine family's file says.
namespace weft {
namespace {

bool sitsAt(const TypicalNic& nic, std::string_view pattern) {
    const auto& address = nic.example->pci();
    return address && matchesPattern(*address, pattern);
}

bool isOneOfCards(const RailSieve& sieve, const TypicalNic& nic, const Names& cards) {
    const CardModel* model = nic.example->model(sieve.node());
    return model && contains(cards, model->name);
}

bool fitsNotRail(const RailSieve& sieve, const TypicalNic& nic, const NotRail& rule) {
    return (rule.at.empty() || std::ranges::any_of(rule.at, [&](const auto& place) { return sitsAt(nic, place); })) &&
           (rule.cards.empty() || isOneOfCards(sieve, nic, rule.cards)) &&
           (rule.fabric == Technology::Unknown || rule.fabric == nic.technology) &&
           (!rule.rateAtMost || nic.rate <= *rule.rateAtMost) &&
           (!rule.functions || nic.portsOnCard == *rule.functions || (nic.card.empty() && nic.everUp));
}

void dropNotRail(RailSieve& sieve, const NotRail& rule, bool needsProof) {
    const auto found =
        sieve.those([&](const TypicalNic& nic) { return nic.role == Role::Compute && fitsNotRail(sieve, nic, rule); });
    if (rule.functions) {
        // It describes one card. Ports that show neither card nor rate may as well be the rails.
        if (found.empty() || std::ssize(found) != *rule.functions)
            return;
        const bool showsCard = !found.front()->card.empty();
        const bool showsRate = found.front()->rate > 0;
        if (needsProof ? !showsCard || !showsRate : !showsCard && !showsRate && found == sieve.rails())
            return;
    }
    RailSieve::assign(found, rule.role, rule.why);
}

} // namespace

void dropWhatIsNeverARail(RailSieve& sieve) {
    for (const NotRail& rule : sieve.family().notRails)
        dropNotRail(sieve, rule, false);
    if (!sieve.family().id.empty() || gpuNameOf(sieve.node()))
        return;
    // Without the GPUs there is no family, but such a card is known by its shape.
    for (const Family& family : families())
        for (const NotRail& rule : family.notRails)
            if (rule.functions)
                dropNotRail(sieve, rule, true);
}

bool keepFamilyPlaces(RailSieve& sieve) {
    const RailLayout& layout = sieve.family().rails;
    std::vector<RailSieve::Nics> places;
    std::map<int, std::size_t> liveByPlaceOnCard;
    for (const std::string& pattern : layout.at) {
        if (auto ports = sieve.those([&](const TypicalNic& nic) { return sitsAt(nic, pattern); }); !ports.empty()) {
            for (const TypicalNic* port : ports)
                liveByPlaceOnCard[port->placeOnCard] += port->everUp ? 1 : 0;
            places.push_back(std::move(ports));
        }
    }
    // A guest, or other firmware, numbers the buses otherwise.
    if (2 * places.size() <= layout.at.size())
        return false;
    for (TypicalNic* nic : sieve.rails()) {
        nic->role = !nic->everUp ? Role::Unused : nic->carriesDefaultRoute ? Role::FrontEnd : Role::Storage;
        nic->why = nic->everUp ? "this kind of machine has its rails elsewhere" : "down on every node";
    }
    const bool isCabled = std::ranges::any_of(liveByPlaceOnCard, [](const auto& live) { return live.second > 0; });
    for (const RailSieve::Nics& ports : places) {
        // A card's spare ports are down on every card, and a dead one only on a few.
        RailSieve::Nics rails;
        std::ranges::copy_if(ports, std::back_inserter(rails), [&](const TypicalNic* port) {
            return 2 * liveByPlaceOnCard[port->placeOnCard] >= places.size();
        });
        if (rails.empty() && (isCabled || !layout.isOptional))
            rails.push_back(*std::ranges::max_element(ports, {}, &TypicalNic::everUp));
        RailSieve::assign(rails, Role::Compute, "where this kind of machine has a rail");
    }
    return true;
}

bool keepFamilyCards(RailSieve& sieve) {
    const auto isListed = [&](const TypicalNic& nic) { return isOneOfCards(sieve, nic, sieve.family().rails.cards); };
    if (std::ranges::none_of(sieve.rails(), [&](const TypicalNic* nic) { return isListed(*nic); }))
        return false;
    sieve.drop(Role::Storage, "this kind of machine has rails of another model", std::not_fn(isListed));
    RailSieve::assign(sieve.rails(), Role::Compute, "the model of this kind of machine's rails");
    return true;
}

bool keepFamilyNames(RailSieve& sieve) {
    const Names& names = sieve.family().rails.names;
    const auto isListed = [&](const TypicalNic& nic) { return contains(names, nic.example->name); };
    const auto listed = sieve.those(isListed);
    const auto isRailOrDown = [](const TypicalNic* nic) { return nic->role == Role::Compute || !nic->everUp; };
    if (names.empty() || listed.size() != names.size() || !std::ranges::all_of(listed, isRailOrDown))
        return false;
    sieve.drop(Role::Storage, "the maker does not list it among the rails", std::not_fn(isListed));
    RailSieve::assign(listed, Role::Compute, "the maker lists it among the rails");
    return true;
}

} // namespace weft
