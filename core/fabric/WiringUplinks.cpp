#include "base/Tally.h"
#include "fabric/WiringSteps.h"

#include <fmt/format.h>

// Switches that have fewer cables up than their siblings, or spread them worse.
namespace weft::cabling {
namespace {

using CablesBySwitch = std::map<std::size_t, std::size_t>;

struct Sibling {
    std::size_t place = 0;
    Places uplinks;
    Places sideways; // to switches of its own tier
    CablesBySwitch above;
    std::size_t downlinks = 0;
};

// The switches of one model and tier under the same ones.
class Siblings {
public:
    Siblings(Wiring& wiring, const std::vector<Sibling>& members) : m_wiring(wiring), m_members(members) {
        Tally<std::size_t> totals;
        std::map<std::size_t, Tally<std::size_t>> counts;
        CablesBySwitch reaching;
        for (const Sibling& one : members) {
            totals.add(one.uplinks.size());
            ++m_withTotal[one.uplinks.size()];
            for (const auto& [top, count] : one.above) {
                counts[top].add(count);
                ++reaching[top];
            }
        }
        m_total = totals.usual();
        std::size_t sum = 0;
        for (const auto& [top, tally] : counts)
            if (2 * reaching[top] > members.size())
                sum += m_usual[top] = tally.usual();
        if (sum != m_total)
            m_usual.clear();
        for (const Sibling& one : members) {
            if (one.uplinks.size() == m_total) {
                m_mostDownlinks = std::max(m_mostDownlinks, one.downlinks);
                m_mostLinks = std::max(m_mostLinks, m_wiring.switches[one.place].links.size());
                m_othersBlock = m_othersBlock || blocks(one);
            }
            for (const std::size_t link : one.above == m_usual ? one.uplinks : Places())
                m_usualEnds[m_wiring.links[link].lowerPort].add(m_wiring.links[link].upper);
        }
    }

    void judge() {
        if (m_withTotal[m_total] < 2 || 3 * m_withTotal[m_total] < m_members.size())
            return;
        for (const Sibling& one : m_members)
            if (one.uplinks.size() < m_total ? !isMeantToHaveFewer(one) : isLopsided(one))
                addFault(one);
    }

private:
    static bool isEven(const CablesBySwitch& cables) {
        return std::ranges::all_of(cables, [&](const auto& entry) { return entry.second == cables.begin()->second; });
    }

    bool blocks(const Sibling& one) const {
        const WiredSwitch& own = m_wiring.switches[one.place];
        return own.downRate > own.upRate;
    }

    // Cables do not fail evenly over the spines, nor alike in all the leaves of a unit. They are left out in that way,
    // though, so it passes for a design only where the others are oversubscribed too, or this one is not.
    bool isMeantToHaveFewer(const Sibling& one) const {
        const std::size_t total = one.uplinks.size();
        const bool isToScale = 4 * total <= 3 * m_total && one.downlinks * m_total <= m_mostDownlinks * total;
        const bool givesPortsToHosts =
            one.downlinks > m_mostDownlinks && m_wiring.switches[one.place].links.size() >= m_mostLinks;
        const bool isSpreadEvenly = one.above.size() == m_usual.size() && isEven(one.above) &&
                                    (m_usual.size() > 1 || m_withTotal.at(total) > 1);
        const WiredSwitch& own = m_wiring.switches[one.place];
        const auto isAlikeInUnit = [&](const Sibling& other) {
            return m_wiring.switches[other.place].unit != own.unit || other.uplinks.size() == total;
        };
        const bool isLikeItsUnit = own.unit && m_wiring.units[*own.unit].leaves.size() > 2 &&
                                   m_withTotal.at(total) > 2 && std::ranges::all_of(m_members, isAlikeInUnit);
        const bool mayBeTapered =
            (m_othersBlock || !blocks(one)) && one.above.size() >= std::min(m_usual.size(), total);
        return isToScale || givesPortsToHosts || ((isSpreadEvenly || isLikeItsUnit) && mayBeTapered);
    }

    bool isLopsided(const Sibling& one) const {
        const auto isUsual = [this](const auto& entry) { return m_usual.contains(entry.first); };
        return one.uplinks.size() == m_total && one.above != m_usual && !m_usual.empty() && isEven(m_usual) &&
               std::ranges::all_of(one.above, isUsual);
    }

    // The ports that its siblings use for that switch, and it does not use at all.
    Names freePortsFor(const Sibling& one, std::size_t top) const {
        Names ports;
        for (const auto& [port, tops] : m_usualEnds)
            if (tops.usual() == top &&
                std::ranges::count(m_wiring.switches[one.place].facts->ports, port, &SwitchPort::name) == 0)
                ports.push_back(port);
        sortUnique(ports);
        return ports;
    }

    // Of too many cables to one switch, those in ports where its siblings have another.
    Places spareUplinks(const Sibling& one) const {
        Places links = one.uplinks;
        std::ranges::stable_partition(links, [this](std::size_t link) {
            const auto usual = m_usualEnds.find(m_wiring.links[link].lowerPort);
            return usual != m_usualEnds.end() && usual->second.usual() == m_wiring.links[link].upper;
        });
        CablesBySwitch room = m_usual;
        Places spare;
        for (const std::size_t link : links) {
            if (std::size_t& left = room[m_wiring.links[link].upper]; left > 0)
                --left;
            else
                spare.push_back(link);
        }
        return spare;
    }

    // Those that lead sideways from a port where its siblings have an uplink.
    std::vector<FaultyCable> strayUplinks(const Sibling& one) const {
        std::vector<FaultyCable> cables;
        for (const std::size_t link : one.sideways) {
            FaultyCable cable = cableAsItIs(m_wiring, link);
            if (m_wiring.links[link].upper == one.place)
                std::swap(cable.from, *cable.to);
            if (m_usualEnds.contains(cable.from.port))
                cables.push_back(std::move(cable));
        }
        return cables;
    }

    void addFault(const Sibling& one) {
        WiringFault fault{.kind = WiringFault::Kind::Uplinks,
                          .switches = {one.place},
                          .hosts = hostsBelow(m_wiring, one.place),
                          .found = counted(one.uplinks.size(), "uplink"),
                          .expected = counted(m_total, "uplink")};
        std::vector<FaultyCable> spare = strayUplinks(one);
        for (const std::size_t link : spareUplinks(one))
            spare.push_back(cableAsItIs(m_wiring, link));
        for (const auto& [top, wanted] : m_usual) {
            const Names ports = freePortsFor(one, top);
            const std::size_t present = one.above.contains(top) ? one.above.at(top) : 0;
            for (std::size_t i = 0; present + i < wanted; ++i) {
                FaultyCable cable{
                    .from = {m_wiring.switches[one.place].name(), i < ports.size() ? ports[i] : "", true}};
                if (!spare.empty()) {
                    cable = spare.back();
                    spare.pop_back();
                }
                cable.belongs = WireEnd{m_wiring.switches[top].name(), "", true};
                fault.cables.push_back(std::move(cable));
            }
        }
        m_wiring.faults.push_back(std::move(fault));
    }

    Wiring& m_wiring;
    const std::vector<Sibling>& m_members;
    std::map<std::size_t, std::size_t> m_withTotal; // how many have so many uplinks
    std::size_t m_total = 0;
    CablesBySwitch m_usual; // empty when they do not spread their cables alike
    std::map<std::string, Tally<std::size_t>> m_usualEnds;
    std::size_t m_mostDownlinks = 0;
    std::size_t m_mostLinks = 0;
    bool m_othersBlock = false; // some with the usual uplinks have more below them than above
};

// Nothing where switches of this height are cabled to each other as a rule, as in a torus or a dragonfly.
std::vector<Sibling> switchesAt(const Wiring& wiring, const std::vector<int>& heights, int height) {
    std::vector<Sibling> found;
    std::size_t across = 0;
    std::size_t up = 0;
    for (std::size_t place = 0; place < heights.size(); ++place) {
        if (heights[place] != height)
            continue;
        Sibling one{place};
        for (const std::size_t number : wiring.switches[place].links) {
            const WiredLink& link = wiring.links[number];
            if (link.lower && heights[*link.lower] == heights[link.upper]) {
                ++across;
                one.sideways.push_back(number);
            } else if (link.lower == place) {
                one.uplinks.push_back(number);
                ++one.above[link.upper];
            } else {
                ++one.downlinks;
            }
        }
        up += one.uplinks.size();
        // A leaf for storage or management is given as many uplinks as it needs.
        const bool hasRails = height > 0 || wiring.units.empty() || wiring.switches[place].unit;
        if (!one.uplinks.empty() && one.downlinks > 0 && hasRails)
            found.push_back(std::move(one));
    }
    return 4 * across > up ? std::vector<Sibling>() : found;
}

} // namespace

void findUnevenUplinks(Wiring& wiring, const std::vector<int>& heights) {
    for (int height = 0; height < 2 && !wiring.isPartial; ++height) {
        std::vector<Sibling> all = switchesAt(wiring, heights, height);
        Groups groups(heights.size());
        for (const Sibling& one : all)
            for (const auto& [top, count] : one.above)
                groups.join(one.place, top);
        std::map<std::tuple<std::size_t, std::string, double>, std::vector<Sibling>> alike;
        for (Sibling& one : all) {
            Tally<double> rates;
            for (const std::size_t link : one.uplinks)
                rates.add(wiring.links[link].rate);
            const std::string model = wiring.switches[one.place].facts->model.value_or("");
            auto& members = alike[{groups.of(one.place), model, rates.usual()}];
            members.push_back(std::move(one));
        }
        for (const auto& [kind, members] : alike)
            Siblings(wiring, members).judge();
    }
}

} // namespace weft::cabling
