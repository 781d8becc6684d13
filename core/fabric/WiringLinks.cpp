#include "base/Tally.h"
#include "fabric/WiringSteps.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

// Links that are worse than those beside them, and switches that are set otherwise than their nodes.
namespace weft::cabling {
namespace {

// Compares by rate, so that of two equally common ones the faster is the usual.
using LinkGrade = std::tuple<double, int, std::string_view>;

LinkGrade gradeOf(const WiredLink& link) { return {link.rate, link.lanes.value_or(0), link.speed}; }

bool isGraded(const WiredLink& link) { return link.rate > 0 && link.lanes; }

template <class Wanted> LinkGrade usualGrade(const Wiring& wiring, const Places& links, Wanted isWanted) {
    Tally<LinkGrade> grades;
    for (const std::size_t place : links)
        if (const WiredLink& link = wiring.links[place]; isGraded(link) && isWanted(link))
            grades.add(gradeOf(link));
    return grades.usual();
}

bool isOfHost(const WiredLink& link) { return !link.lower; }

// Old and new switches may share a fabric. So a link must be worse than is usual at both of its ends, or worse than
// both the links in its place elsewhere and those that feed it.
class LinkStandard {
public:
    explicit LinkStandard(const Wiring& wiring) : m_wiring(wiring), m_fabrics(wiring.switches.size()) {
        for (const WiredLink& link : wiring.links)
            if (link.lower)
                m_fabrics.join(*link.lower, link.upper);
        for (const WiredLink& link : wiring.links)
            if (const auto role = roleOf(link); role && isGraded(link))
                m_inRole[*role].add(gradeOf(link));
        for (std::size_t place = 0; place < wiring.switches.size(); ++place) {
            const Places& links = wiring.switches[place].links;
            m_atSwitch.push_back(
                {usualGrade(wiring, links, isOfHost), usualGrade(wiring, links, std::not_fn(isOfHost)),
                 usualGrade(wiring, links, [place](const WiredLink& link) { return link.upper == place; })});
        }
    }

    // Nothing if it is as good as it should be.
    std::optional<LinkGrade> missedBy(const WiredLink& link) {
        const LinkGrade& above = link.lower ? m_atSwitch[link.upper].toSwitches : m_atSwitch[link.upper].toHosts;
        const auto role = roleOf(link);
        const LinkGrade elsewhere = role ? m_inRole[*role].usual() : LinkGrade();
        if (link.rate >= std::get<0>(std::max(above, elsewhere)) && link.lanes != 1)
            return std::nullopt;
        const LinkGrade below = link.lower ? m_atSwitch[*link.lower].toSwitches
                                           : usualGrade(m_wiring, m_wiring.hosts[*link.host].links, isOfHost);
        const LinkGrade feeding = link.lower ? m_atSwitch[*link.lower].downward : below;
        const LinkGrade least = std::max(std::min(above, below), std::min(elsewhere, feeding));
        // A host's odd adapter may be an older card, for storage.
        if (link.rate < std::get<0>(least) && (link.lower || link.rail >= 0 || link.lanes == 1))
            return least;
        if (link.lanes == 1 && laneRate(link.speed) < laneRate("NDR")) // no cable of those splits so far
            return LinkGrade{4 * link.rate, 4, link.speed};
        return std::nullopt;
    }

private:
    struct Usual {
        LinkGrade toHosts;
        LinkGrade toSwitches;
        LinkGrade downward;
    };
    using Role = std::tuple<std::size_t, Tier, int>; // its fabric, the tier that it leads up to, and its rail

    std::optional<Role> roleOf(const WiredLink& link) {
        const WiredSwitch& upper = m_wiring.switches[link.upper];
        const WiredSwitch* lower = link.lower ? &m_wiring.switches[*link.lower] : nullptr;
        const bool carriesRails =
            lower ? lower->tier < upper.tier && (lower->unit || lower->tier != Tier::Leaf) : link.rail >= 0;
        return carriesRails ? std::optional(Role{m_fabrics.of(link.upper), upper.tier, lower ? -1 : link.rail})
                            : std::nullopt;
    }

    const Wiring& m_wiring;
    Groups m_fabrics;
    std::map<Role, Tally<LinkGrade>> m_inRole;
    std::vector<Usual> m_atSwitch;
};

WiringFault degradedFault(const Wiring& wiring, std::size_t place, const LinkGrade& usual) {
    const WiredLink& link = wiring.links[place];
    const auto& [rate, lanes, speed] = usual;
    const bool isNarrow = link.lanes < lanes;
    const bool isSlow = laneRate(link.speed) < laneRate(speed);
    const auto words = [&](int count, std::string_view name) {
        const std::string width = counted(static_cast<std::size_t>(count), "lane");
        return !isSlow ? width : isNarrow ? fmt::format("{} of {}", width, name) : std::string(name);
    };
    return {.kind = WiringFault::Kind::Degraded,
            .cables = {cableAsItIs(wiring, place)},
            .hosts = link.lower ? hostsBelow(wiring, *link.lower) : Places{*link.host},
            .found = words(*link.lanes, link.speed),
            .expected = words(lanes, speed)};
}

// Cables do not fail alike on most of a switch's ports up, or down. Then the switch is the one cause.
void addFoldedBySwitch(Wiring& wiring, const std::vector<WiringFault>& faults) {
    using Side = std::tuple<std::size_t, bool, std::string, std::string>; // a switch, whether upward, and the fault
    const auto sidesOf = [&](const WiringFault& fault) {
        const WiredLink& link = wiring.links[*fault.cables.front().link];
        std::vector<Side> sides{{link.upper, false, fault.found, fault.expected}};
        if (link.lower)
            sides.emplace(sides.begin(), *link.lower, true, fault.found, fault.expected);
        return sides;
    };
    std::map<Side, std::ptrdiff_t> counts;
    for (const WiringFault& fault : faults)
        for (const Side& side : sidesOf(fault))
            ++counts[side];
    const auto isAtFault = [&](const Side& side) {
        const auto isOnSide = [&](std::size_t link) {
            return (wiring.links[link].upper != std::get<0>(side)) == std::get<1>(side);
        };
        return counts[side] > 2 &&
               2 * counts[side] > std::ranges::count_if(wiring.switches[std::get<0>(side)].links, isOnSide);
    };
    std::map<Side, WiringFault> folded;
    for (const WiringFault& fault : faults) {
        const std::vector<Side> sides = sidesOf(fault);
        const auto side = std::ranges::find_if(sides, isAtFault);
        if (side == sides.end()) {
            wiring.faults.push_back(fault);
        } else if (auto [all, isNew] = folded.try_emplace(*side, fault); !isNew) {
            all->second.switches = {std::get<0>(*side)};
            all->second.cables.push_back(fault.cables.front());
            all->second.hosts.insert(all->second.hosts.end(), fault.hosts.begin(), fault.hosts.end());
        }
    }
    for (auto& [side, fault] : folded) {
        sortOnce(fault.hosts);
        wiring.faults.push_back(std::move(fault));
    }
}

std::string prioritiesText(const std::vector<int>& priorities) {
    return priorities.empty()
               ? "no priority"
               : fmt::format("{} {}", priorities.size() > 1 ? "priorities" : "priority", fmt::join(priorities, ", "));
}

} // namespace

void findDegradedLinks(Wiring& wiring, const NicsOfLinks& nics) {
    LinkStandard standard(wiring);
    std::vector<WiringFault> faults;
    for (std::size_t place = 0; place < wiring.links.size(); ++place) {
        const WiredLink& link = wiring.links[place];
        // A node's own port shows its rate to the rules of ports.
        if (!isGraded(link) || (!link.lower && !link.host) || (nics[place] && nics[place]->rate()))
            continue;
        if (const auto usual = standard.missedBy(link))
            faults.push_back(degradedFault(wiring, place, *usual));
    }
    addFoldedBySwitch(wiring, faults);
}

void findSettingsThatDisagree(Wiring& wiring, const NicsOfLinks& nics) {
    using Kind = WiringFault::Kind;
    std::map<std::tuple<Kind, std::size_t, std::string, std::string>, Places> disagreeing;
    for (std::size_t place = 0; place < wiring.links.size(); ++place) {
        const WiredLink& link = wiring.links[place];
        const Nic* nic = nics[place];
        if (!nic || nic->rail < 0 || nic->technology != Technology::Roce)
            continue;
        const Netdev* own =
            nic->label == link.lowerPort ? nic->netdev : wiring.hosts[*link.host].node->netdev(link.lowerPort);
        if (!own || !own->peer)
            continue;
        // Some makers count the frame's header and some do not, so only less than the MTU itself is sure to be too few.
        if (const auto frame = own->peer->largestFrame; frame && own->mtu > frame)
            disagreeing[{Kind::Mtu, link.upper, std::to_string(*frame), std::to_string(*own->mtu)}].push_back(place);
        const SeenList<int>& theirs = own->peer->pfcPriorities;
        if (theirs && own->qos && own->qos->pfcPriorities &&
            (own->qos->pfcPriorities->empty() ? !theirs->empty()
                                              : !std::ranges::includes(*theirs, *own->qos->pfcPriorities)))
            disagreeing[{Kind::Pfc, link.upper, prioritiesText(*theirs), prioritiesText(*own->qos->pfcPriorities)}]
                .push_back(place);
    }
    for (const auto& [what, links] : disagreeing) {
        const auto& [kind, leaf, found, expected] = what;
        WiringFault fault{.kind = kind, .switches = {leaf}, .found = found, .expected = expected};
        for (const std::size_t link : links) {
            fault.cables.push_back(cableAsItIs(wiring, link));
            fault.hosts.push_back(*wiring.links[link].host);
        }
        sortOnce(fault.hosts);
        wiring.faults.push_back(std::move(fault));
    }
}

} // namespace weft::cabling
