#include "base/Tally.h"
#include "fabric/WiringVotes.h"

#include <fmt/format.h>

namespace weft::cabling {
namespace {

using LowestFirst = Tally<std::size_t, std::greater<>>;

// Two leaves are of one unit when they share most of their hosts.
Places groupsOfLeaves(const Wiring& wiring, const Votes& votes) {
    std::map<Places, std::size_t> hostsByLeaves;
    for (const PluggedHost& host : votes.hosts) {
        constexpr std::size_t mostRails = 64;
        Places leaves;
        for (const Plug& plug : host.plugs)
            leaves.push_back(plug.leaf);
        sortOnce(leaves);
        leaves.resize(std::min(leaves.size(), mostRails));
        ++hostsByLeaves[leaves];
    }
    std::map<std::pair<std::size_t, std::size_t>, std::size_t> shared;
    for (const auto& [leaves, count] : hostsByLeaves)
        for (std::size_t i = 0; i < leaves.size(); ++i)
            for (std::size_t j = 0; j < i; ++j)
                shared[{leaves[i], leaves[j]}] += count;
    Groups groups(wiring.switches.size());
    for (const auto& [pair, count] : shared)
        if (2 * count > std::max(wiring.switches[pair.first].hosts.size(), wiring.switches[pair.second].hosts.size()))
            groups.join(pair.first, pair.second);
    Places groupOf;
    while (groupOf.size() < wiring.switches.size())
        groupOf.push_back(groups.of(groupOf.size()));
    return groupOf;
}

Places homesOf(const Votes& votes, const Places& groupOf) {
    Places homes;
    for (const PluggedHost& host : votes.hosts) {
        LowestFirst groups;
        for (const Plug& plug : host.plugs)
            groups.add(groupOf[plug.leaf]);
        homes.push_back(groups.usual());
    }
    return homes;
}

void findUnits(Wiring& wiring, const Votes& votes) {
    Places groupOf = groupsOfLeaves(wiring, votes);
    // A leaf that is half cabled shares too few hosts with any other, and goes where most of its own are.
    const Places firstHomes = homesOf(votes, groupOf);
    for (std::size_t leaf = 0; leaf < groupOf.size(); ++leaf) {
        LowestFirst groups;
        for (const std::size_t host : wiring.switches[leaf].hosts)
            groups.add(firstHomes[host]);
        groupOf[leaf] = groups.usual();
    }
    const Places homes = homesOf(votes, groupOf);
    std::map<std::size_t, std::size_t> unitOfGroup;
    for (std::size_t host = 0; host < homes.size(); ++host) {
        if (votes.hosts[host].plugs.empty())
            continue;
        const auto [entry, isNew] = unitOfGroup.try_emplace(homes[host], wiring.units.size());
        if (isNew)
            wiring.units.push_back({fmt::format("unit {}", wiring.units.size() + 1)});
        wiring.hosts[host].unit = entry->second;
        wiring.units[entry->second].hosts.push_back(host);
    }
    for (std::size_t leaf = 0; leaf < groupOf.size(); ++leaf) {
        WiredSwitch& one = wiring.switches[leaf];
        if (one.hosts.empty() || one.tier != Tier::Leaf)
            continue;
        const auto unit = unitOfGroup.find(groupOf[leaf]);
        one.unit = unit == unitOfGroup.end() ? wiring.hosts[one.hosts.front()].unit : unit->second;
        wiring.units[*one.unit].leaves.push_back(leaf);
    }
}

// Where no snapshot numbers the rails, they are in the order of their names.
void numberRails(Wiring& wiring, const Votes& votes, const NicsOfLinks& nics) {
    const auto hasBuild = [](const PluggedHost& host) { return host.build.has_value(); };
    if (wiring.rails.empty() && std::ranges::any_of(votes.hosts, hasBuild)) {
        LowestFirst builds;
        for (const PluggedHost& host : votes.hosts)
            if (host.build)
                builds.add(*host.build);
        for (const std::size_t slot : votes.builds[builds.usual()].slots)
            wiring.rails.push_back(votes.slotNames[slot]);
    }
    for (const PluggedHost& host : votes.hosts) {
        const Places* slots = host.build ? &votes.builds[*host.build].slots : nullptr;
        for (const Plug& plug : host.plugs) {
            if (nics[plug.link])
                wiring.links[plug.link].rail = nics[plug.link]->rail;
            else if (slots && slots->size() == wiring.rails.size())
                wiring.links[plug.link].rail = static_cast<int>(std::ranges::find(*slots, plug.slot) - slots->begin());
        }
    }
}

// Most cables must be where most others of their rail are. Of two or three rails, chance alone would put half there.
bool isRailOptimised(const Wiring& wiring, const Votes& votes) {
    std::size_t plugs = 0;
    std::size_t regularPlugs = 0;
    std::size_t hosts = 0;
    std::size_t oddHosts = 0;
    for (std::size_t place = 0; place < votes.hosts.size(); ++place) {
        const PluggedHost& host = votes.hosts[place];
        const auto isRegular = [&](const Plug& plug) {
            const Votes::Majority* most = host.build ? votes.at(plug.leaf, *host.build) : nullptr;
            return most && most->slot == plug.slot && most->count > 1 && host.plugs.size() > 1 &&
                   wiring.switches[plug.leaf].unit == wiring.hosts[place].unit;
        };
        const auto regular = static_cast<std::size_t>(std::ranges::count_if(host.plugs, isRegular));
        plugs += host.plugs.size();
        regularPlugs += regular;
        hosts += host.plugs.empty() ? 0U : 1U;
        oddHosts += regular < host.plugs.size() ? 1U : 0U;
    }
    const bool hasFewRails = plugs <= 3 * hosts;
    return regularPlugs > 0 && 4 * regularPlugs >= 3 * plugs &&
           (!hasFewRails || oddHosts <= std::max<std::size_t>(1, hosts / 10));
}

void giveLeavesTheirRails(Wiring& wiring) {
    for (std::size_t leaf = 0; leaf < wiring.switches.size(); ++leaf) {
        WiredSwitch& one = wiring.switches[leaf];
        std::vector<int> rails;
        Tally<int> tally;
        for (const std::size_t link : one.links)
            if (wiring.links[link].rail >= 0)
                tally.add(rails.emplace_back(wiring.links[link].rail));
        if (2 * std::ranges::count(rails, tally.usual()) > std::ssize(rails))
            one.rail = tally.usual();
        else if (!rails.empty())
            wiring.undecidedLeaves.push_back(leaf);
    }
}

WiringKind kindOfWiring(const Wiring& wiring, const Votes& votes) {
    const auto used = std::ranges::count_if(wiring.switches, [](const WiredSwitch& one) { return !one.hosts.empty(); });
    if (isRailOptimised(wiring, votes))
        return WiringKind::RailOptimised;
    if (wiring.isPartial)
        return WiringKind::Partial;
    if (used == 1 || wiring.switches.size() == 1)
        return WiringKind::SingleSwitch;
    return wiring.hosts.size() == 1 && !wiring.showsUplinks ? WiringKind::Partial : WiringKind::Other;
}

} // namespace

void findDesign(Wiring& wiring, const Fabric& fabric, const NicsOfLinks& nics) {
    const Votes votes = takeVotes(wiring, fabric, nics);
    for (std::size_t host = 0; host < votes.hosts.size(); ++host)
        for (const Plug& plug : votes.hosts[host].plugs)
            if (Places& hosts = wiring.switches[plug.leaf].hosts; hosts.empty() || hosts.back() != host)
                hosts.push_back(host);
    findUnits(wiring, votes);
    numberRails(wiring, votes, nics);
    wiring.kind = kindOfWiring(wiring, votes);
    if (wiring.kind == WiringKind::RailOptimised)
        giveLeavesTheirRails(wiring);
    for (WiredUnit& unit : wiring.units)
        std::ranges::sort(unit.leaves, [&](std::size_t a, std::size_t b) {
            const WiredSwitch& one = wiring.switches[a];
            const WiredSwitch& other = wiring.switches[b];
            return one.rail != other.rail ? one.rail < other.rail : naturalLess(one.name(), other.name());
        });
    if (wiring.kind == WiringKind::RailOptimised)
        findStrayCables(wiring, votes);
}

} // namespace weft::cabling
