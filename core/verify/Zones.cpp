#include "verify/Zones.h"

#include "fabric/Wiring.h"
#include "verify/TestedNodes.h"

#include <fmt/format.h>

namespace weft::verify {
namespace {

std::string weakUplinksOf(const Wiring& wiring, std::size_t leaf) {
    constexpr std::size_t mostNamed = 2;
    Names faults;
    for (const std::size_t place : wiring.switches[leaf].links) {
        const WiredLink& link = wiring.links[place];
        if (link.lower != leaf || !link.fault || faults.size() == mostNamed)
            continue;
        if (const WiringFault& fault = wiring.faults[*link.fault]; fault.kind == WiringFault::Kind::Degraded)
            faults.push_back(fmt::format("{} on the cable from {} to {}", fault.found,
                                         wireEndText(wiring.lowerEnd(link)), wireEndText(wiring.upperEnd(link))));
    }
    for (const WiringFault& fault : wiring.faults)
        if (fault.kind == WiringFault::Kind::Uplinks && contains(fault.switches, leaf))
            faults.emplace_back("missing or uneven uplinks");
    return join(faults, ", and ");
}

// The unit for all rails, and otherwise the switch that the member's port is plugged into.
std::optional<std::size_t> placeInWiring(const TestedNodes& tested, const Member& member, std::size_t rail,
                                         const Wiring& wiring) {
    const WiredHost* host = wiring.host(member.node->name);
    if (!host || rail == allRails)
        return host ? host->unit : std::nullopt;
    if (!member.lanes.contains(rail))
        return std::nullopt;
    const Lane& lane = member.lanes.at(rail);
    const auto& nics = tested.fabric.of(*member.node).nics;
    const auto nic = std::ranges::find_if(
        nics, [&lane](const Nic& one) { return one.name == lane.device && one.port && one.port->number == lane.port; });
    for (const std::size_t link : host->links)
        if (nic != nics.end() && wiring.links[link].lowerPort == nic->label)
            return wiring.links[link].upper;
    return std::nullopt;
}

std::optional<Zones> zonesOnRail(const TestedNodes& tested, std::size_t rail, const Wiring& wiring) {
    Zones found;
    std::map<std::size_t, std::size_t> zoneOfPlace;
    std::size_t seen = 0;
    for (const Member& member : tested.members) {
        const auto place = placeInWiring(tested, member, rail, wiring);
        if (!place) {
            found.zoneOf.push_back(found.zones.size());
            found.zones.push_back({"that of " + printable(member.name), false});
            continue;
        }
        ++seen;
        const auto [entry, isNew] = zoneOfPlace.try_emplace(*place, found.zones.size());
        found.zoneOf.push_back(entry->second);
        if (isNew && rail == allRails)
            found.zones.push_back({printable(wiring.units[*place].name)});
        else if (isNew)
            found.zones.push_back({quote(wiring.switches[*place].name()), true, weakUplinksOf(wiring, *place)});
    }
    const bool divides = zoneOfPlace.size() > 1 && 2 * seen > tested.members.size();
    return divides ? std::optional(std::move(found)) : std::nullopt;
}

} // namespace

std::map<std::size_t, Zones> zonesOf(const TestedNodes& tested, const Wiring& wiring) {
    std::map<std::size_t, Zones> byRail;
    for (std::size_t i = 0; i <= tested.rails.size(); ++i) {
        const std::size_t rail = i < tested.rails.size() ? i : allRails;
        if (auto zones = zonesOnRail(tested, rail, wiring))
            byRail[rail] = std::move(*zones);
    }
    return byRail;
}

} // namespace weft::verify
