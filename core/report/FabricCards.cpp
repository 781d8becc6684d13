#include "report/FabricCards.h"

namespace weft {
namespace {

constexpr std::size_t mostRowsOfCards = 3;

std::vector<LeafSlot> slotsOfUnit(const Wiring& wiring, const WiredUnit& unit) {
    std::vector<LeafSlot> slots;
    for (const std::size_t leaf : unit.leaves)
        slots.push_back({{leaf}, wiring.switches[leaf].rail});
    if (wiring.kind != WiringKind::RailOptimised || std::ranges::count(slots, -1, &LeafSlot::rail) > 0)
        return slots;
    for (int rail = 0; rail < std::ssize(wiring.rails); ++rail)
        if (std::ranges::count(slots, rail, &LeafSlot::rail) == 0)
            slots.push_back({{}, rail});
    std::ranges::stable_sort(slots, {}, &LeafSlot::rail);
    return slots;
}

std::set<std::size_t> chosenUnits(const FabricMap& map, const FabricChoice& choice) {
    const Wiring& wiring = map.wiring;
    Places hosts = choice.hosts;
    Places switches = choice.oneSwitch ? Places{*choice.oneSwitch} : Places();
    if (choice.fault) {
        const WiringFault& fault = wiring.faults[*choice.fault];
        switches.insert(switches.end(), fault.switches.begin(), fault.switches.end());
        for (const FaultyCable& cable : fault.cables) {
            for (const WireEnd& end : {cable.from, cable.to.value_or(WireEnd()), cable.belongs.value_or(WireEnd())}) {
                if (const auto place = map.switchAt(end))
                    switches.push_back(*place);
                else if (wiring.hostByName.contains(end.name))
                    hosts.push_back(wiring.hostByName.at(end.name));
            }
        }
    }
    std::set<std::size_t> units;
    const auto add = [&units](std::optional<std::size_t> unit) {
        if (unit)
            units.insert(*unit);
    };
    add(choice.unit);
    for (const std::size_t host : hosts)
        add(wiring.hosts[host].unit);
    for (const std::size_t place : switches)
        add(wiring.switches[place].unit);
    return units;
}

Table::Mark worstOfUnit(const FabricMap& map, const FabricChoice& choice, std::size_t unit) {
    Table::Mark worst = map.unitMarks[unit];
    for (const std::size_t leaf : map.wiring.units[unit].leaves)
        if (const auto measured = map.measured.find(leaf); choice.showsMeasured && measured != map.measured.end())
            for (const auto& figure : {measured->second.down, measured->second.up})
                if (figure && figure->standing >= verify::Standing::Slow)
                    worst = std::max(worst, markOf(*figure));
    return worst;
}

// The chosen ones, then the worst.
std::set<std::size_t> openUnits(const FabricMap& map, const FabricChoice& choice, std::size_t perRow) {
    const std::set<std::size_t> chosen = chosenUnits(map, choice);
    const std::size_t count = map.wiring.units.size();
    std::vector<std::tuple<bool, Table::Mark, std::size_t>> wanted;
    for (std::size_t unit = 0; unit < count; ++unit)
        if (const Table::Mark worst = worstOfUnit(map, choice, unit);
            count <= perRow || chosen.contains(unit) || worst >= Table::Mark::Note)
            wanted.emplace_back(chosen.contains(unit), worst, count - unit);
    std::ranges::sort(wanted, std::greater());
    wanted.resize(std::min(wanted.size(), mostRowsOfCards * perRow - 1));
    std::set<std::size_t> open;
    for (const auto& [isChosen, worst, fromEnd] : wanted)
        open.insert(count - fromEnd);
    return open;
}

FabricCard cardOfTheRest(const Wiring& wiring) {
    FabricCard card;
    for (std::size_t place = 0; place < wiring.switches.size(); ++place)
        if (wiring.switches[place].tier == Tier::Leaf && !wiring.switches[place].unit)
            card.slots.push_back({{place}});
    for (std::size_t host = 0; host < wiring.hosts.size(); ++host)
        if (!wiring.hosts[host].unit)
            card.hosts.push_back(host);
    return card;
}

} // namespace

std::vector<FabricCard> fabricCards(const FabricMap& map, const FabricChoice& choice, std::size_t perRow) {
    const Wiring& wiring = map.wiring;
    const std::set<std::size_t> open = openUnits(map, choice, perRow);
    std::vector<FabricCard> cards;
    std::map<std::vector<int>, FabricCard> folded; // by the rails of their leaves
    for (std::size_t unit = 0; unit < wiring.units.size(); ++unit) {
        FabricCard card{{unit}, slotsOfUnit(wiring, wiring.units[unit]), wiring.units[unit].hosts};
        std::vector<int> rails;
        for (const LeafSlot& slot : card.slots)
            rails.push_back(slot.rail);
        if (open.contains(unit)) {
            cards.push_back(std::move(card));
        } else if (const auto [entry, isNew] = folded.try_emplace(rails, card); !isNew) {
            FabricCard& pile = entry->second;
            pile.units.push_back(unit);
            pile.hosts.clear();
            for (std::size_t i = 0; i < rails.size(); ++i)
                std::ranges::copy(card.slots[i].leaves, std::back_inserter(pile.slots[i].leaves));
        }
    }
    for (auto& [rails, pile] : folded)
        cards.push_back(std::move(pile));
    std::ranges::stable_sort(cards, {},
                             [](const FabricCard& card) { return std::pair(card.isFolded(), card.units[0]); });
    if (FabricCard rest = cardOfTheRest(wiring); !rest.slots.empty() || !rest.hosts.empty())
        cards.push_back(std::move(rest));
    return cards;
}

} // namespace weft
