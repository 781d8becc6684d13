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

LinkGrade usualGrade(const Wiring& wiring, const Places& links, bool isBetweenSwitches) {
    Tally<LinkGrade> grades;
    for (const std::size_t place : links)
        if (const WiredLink& link = wiring.links[place];
            link.lower.has_value() == isBetweenSwitches && link.rate > 0 && link.lanes)
            grades.add(gradeOf(link));
    return grades.usual();
}

void addDegraded(Wiring& wiring, std::size_t place, const LinkGrade& usual) {
    const WiredLink& link = wiring.links[place];
    const auto& [rate, lanes, speed] = usual;
    const bool isNarrow = link.lanes < lanes;
    const bool isSlow = laneRate(link.speed) < laneRate(speed);
    const auto words = [&](int count, std::string_view name) {
        const std::string width = counted(static_cast<std::size_t>(count), "lane");
        return !isSlow ? width : isNarrow ? fmt::format("{} of {}", width, name) : std::string(name);
    };
    wiring.faults.push_back({.kind = WiringFault::Kind::Degraded,
                             .cables = {cableAsItIs(wiring, place)},
                             .hosts = link.lower ? hostsBelow(wiring, *link.lower) : Places{*link.host},
                             .found = words(*link.lanes, link.speed),
                             .expected = words(lanes, speed)});
}

std::string prioritiesText(const std::vector<int>& priorities) {
    return priorities.empty()
               ? "no priority"
               : fmt::format("{} {}", priorities.size() > 1 ? "priorities" : "priority", fmt::join(priorities, ", "));
}

} // namespace

// Old and new switches may share a fabric, so a link must be worse than is usual at both of its ends.
void findDegradedLinks(Wiring& wiring, const NicsOfLinks& nics) {
    std::vector<std::array<LinkGrade, 2>> usual;
    for (const WiredSwitch& one : wiring.switches)
        usual.push_back({usualGrade(wiring, one.links, false), usualGrade(wiring, one.links, true)});
    for (std::size_t place = 0; place < wiring.links.size(); ++place) {
        const WiredLink& link = wiring.links[place];
        // A node's own port shows its rate to the rules of ports.
        if (!link.lanes || link.rate == 0 || (!link.lower && !link.host) || (nics[place] && nics[place]->rate()))
            continue;
        const LinkGrade& above = usual[link.upper][link.lower ? 1 : 0];
        if (link.rate >= std::get<0>(above) && link.lanes != 1)
            continue;
        const LinkGrade below =
            link.lower ? usual[*link.lower][1] : usualGrade(wiring, wiring.hosts[*link.host].links, false);
        const LinkGrade least = std::min(above, below);
        // A host's odd adapter may be an older card, for storage.
        if (link.rate < std::get<0>(least) && (link.lower || link.rail >= 0 || link.lanes == 1))
            addDegraded(wiring, place, least);
        else if (link.lanes == 1 && laneRate(link.speed) < laneRate("NDR")) // no cable of those splits so far
            addDegraded(wiring, place, {4 * link.rate, 4, link.speed});
    }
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
