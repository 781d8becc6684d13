#include "fabric/WiringVotes.h"

// The cables of hosts that are not where the design has them.
namespace weft::cabling {
namespace {

struct Stray {
    std::size_t host = 0;
    Plug plug;
    std::size_t home = 0; // the leaf that it belongs in
};

class StrayFinder {
public:
    StrayFinder(Wiring& wiring, const Votes& votes) : m_wiring(wiring), m_votes(votes) {
        for (const auto& [where, most] : votes.majorities)
            if (const auto unit = wiring.switches[where.first].unit)
                m_leavesFor[{*unit, where.second, most.slot}].push_back(where.first);
        for (const WiredSwitch& one : wiring.switches)
            m_hasNameless.push_back(std::ranges::any_of(one.links, [&](std::size_t place) {
                const WiredLink& link = wiring.links[place];
                return !link.lower && !link.host;
            }));
    }

    void find() {
        for (std::size_t host = 0; host < m_votes.hosts.size(); ++host)
            if (!m_votes.hosts[host].plugs.empty())
                judgeHost(host);
        for (const auto& [leaves, strays] : m_between)
            if (leaves.first < leaves.second || !m_between.contains({leaves.second, leaves.first}))
                judgeLeaves(strays, strayedBack(leaves));
        for (auto& [where, fault] : m_absent)
            m_wiring.faults.push_back(std::move(fault));
        sortOnce(m_wiring.unjudgedHosts);
    }

private:
    using LeafPair = std::pair<std::size_t, std::size_t>;

    std::span<const Stray> strayedBack(LeafPair leaves) const {
        const auto found = m_between.find({leaves.second, leaves.first});
        return found == m_between.end() ? std::span<const Stray>() : found->second;
    }

    const Places& leavesFor(std::size_t host, std::size_t slot) {
        return m_leavesFor[{*m_wiring.hosts[host].unit, *m_votes.hosts[host].build, slot}];
    }

    // Nothing when the design does not say where each of its cables belongs.
    std::optional<std::vector<Stray>> straysOf(std::size_t place) {
        const PluggedHost& host = m_votes.hosts[place];
        const auto isAtHome = [&](const Plug& plug) {
            return m_wiring.switches[plug.leaf].unit == m_wiring.hosts[place].unit;
        };
        if (!host.build || m_votes.builds[*host.build].hosts < 2 ||
            2 * std::ranges::count_if(host.plugs, isAtHome) <= std::ssize(host.plugs))
            return std::nullopt;
        std::vector<Stray> strays;
        for (const Plug& plug : host.plugs) {
            const Places& leaves = leavesFor(place, plug.slot);
            const Votes::Majority* most = m_votes.at(plug.leaf, *host.build);
            if (contains(leaves, plug.leaf))
                continue;
            if (leaves.size() == 1 && m_votes.at(leaves.front(), *host.build)->count > (most ? 0U : 1U))
                strays.push_back({place, plug, leaves.front()});
            else if (!leaves.empty() || !most || most->slot != plug.slot) // or else one leaf serves two units
                m_wiring.unjudgedHosts.push_back(place);
        }
        return strays;
    }

    // Leaves in `strays` those that are in no ring of cables which took each other's places.
    static std::vector<Stray> takeRings(std::vector<Stray>& strays) {
        std::vector<Stray> ring = std::move(strays);
        strays.clear();
        for (;;) {
            const auto loose = std::ranges::find_if(ring, [&](const Stray& one) {
                return std::ranges::none_of(ring, [&](const Stray& other) { return other.plug.leaf == one.home; }) ||
                       std::ranges::count(ring, one.plug.leaf, &Stray::home) == 0;
            });
            if (loose == ring.end())
                return ring;
            strays.push_back(*loose);
            ring.erase(loose);
        }
    }

    void judgeHost(std::size_t place) {
        const PluggedHost& host = m_votes.hosts[place];
        auto strays = straysOf(place);
        if (!strays)
            return m_wiring.unjudgedHosts.push_back(place);
        if (const std::vector<Stray> ring = takeRings(*strays); !ring.empty())
            addFault(WiringFault::Kind::Swapped, ring);
        // A host that has lost a card may have numbered the others anew.
        const auto isOnItsRail = [&](const Stray& stray) {
            const Votes::Majority* most = m_votes.at(stray.plug.leaf, *host.build);
            return most && most->slot == stray.plug.slot;
        };
        if (2 * strays->size() > host.plugs.size() ||
            (!host.isWhole && !host.hasRoles && !std::ranges::all_of(*strays, isOnItsRail)))
            return m_wiring.unjudgedHosts.push_back(place);
        for (const Stray& stray : *strays)
            m_between[{stray.plug.leaf, stray.home}].push_back(stray);
        if (!host.isWhole && !host.hasRoles && !m_wiring.isPartial && m_wiring.showsUplinks)
            noteAbsentCables(place);
    }

    // Cables that went one way only may be a design: a leaf was full, or a network for storage is cut up otherwise.
    bool mayBeMeant(std::span<const Stray> strays) const {
        const Stray& first = strays.front();
        const WiredSwitch& leaf = m_wiring.switches[first.plug.leaf];
        const WiredSwitch& home = m_wiring.switches[first.home];
        const bool mayBeNoRail = !m_votes.hosts[first.host].hasRoles && leaf.facts->linkLayer == LinkLayer::Ethernet;
        const auto adapters =
            std::ranges::count_if(home.links, [&](std::size_t i) { return !m_wiring.links[i].lower; });
        const bool isFull = adapters > std::ssize(home.hosts) && !m_hasNameless[first.home] &&
                            adapters >= std::ssize(m_wiring.units[*home.unit].hosts);
        return mayBeNoRail || isFull || strays.size() > std::max<std::size_t>(1, home.hosts.size() / 6);
    }

    void judgeLeaves(std::span<const Stray> forth, std::span<const Stray> back) {
        std::vector<Stray> all(forth.begin(), forth.end());
        all.insert(all.end(), back.begin(), back.end());
        if (!back.empty() || !mayBeMeant(forth))
            return addFault(WiringFault::Kind::Misplaced, all);
        for (const Stray& stray : all)
            m_wiring.unjudgedHosts.push_back(stray.host);
    }

    // Each takes the port that another of them leaves, if there is one.
    void addFault(WiringFault::Kind kind, const std::vector<Stray>& strays) {
        WiringFault fault{kind};
        std::vector<Stray> leaving = strays;
        for (const Stray& stray : strays) {
            FaultyCable& cable = fault.cables.emplace_back(cableAsItIs(m_wiring, stray.plug.link));
            cable.belongs = WireEnd{m_wiring.switches[stray.home].name(), "", true};
            const auto other = std::ranges::find(leaving, stray.home, [](const Stray& one) { return one.plug.leaf; });
            if (other != leaving.end()) {
                cable.belongs->port = m_wiring.links[other->plug.link].upperPort;
                leaving.erase(other);
            }
            fault.hosts.push_back(stray.host);
        }
        sortOnce(fault.hosts);
        m_wiring.faults.push_back(std::move(fault));
    }

    // Of a host whose own ports were not seen. One that lacks many may be a smaller machine.
    void noteAbsentCables(std::size_t place) {
        const PluggedHost& host = m_votes.hosts[place];
        const Places& slots = m_votes.builds[*host.build].slots;
        if (4 * (slots.size() - host.plugs.size()) > slots.size())
            return;
        const std::size_t unit = *m_wiring.hosts[place].unit;
        for (const std::size_t slot : slots) {
            const Places& leaves = leavesFor(place, slot);
            const auto mayHoldIt = [this](std::size_t leaf) { return static_cast<bool>(m_hasNameless[leaf]); };
            if (std::ranges::count(host.plugs, slot, &Plug::slot) > 0 || std::ranges::any_of(leaves, mayHoldIt))
                continue;
            FaultyCable cable{.from = {m_wiring.hosts[place].name, m_votes.slotNames[slot]}};
            if (leaves.size() == 1)
                cable.belongs = WireEnd{m_wiring.switches[leaves.front()].name(), "", true};
            // Where the whole unit has no leaf for a rail, that is the one cause.
            WiringFault& fault = m_absent[{unit, slot, leaves.empty() ? 0 : place + 1}];
            fault.kind = WiringFault::Kind::Absent;
            fault.found = leaves.empty() ? m_wiring.units[unit].name : "";
            fault.cables.push_back(std::move(cable));
            fault.hosts.push_back(place);
        }
    }

    Wiring& m_wiring;
    const Votes& m_votes;
    std::map<std::array<std::size_t, 3>, Places> m_leavesFor; // by unit, build and slot
    std::vector<bool> m_hasNameless;                          // for each switch
    std::map<LeafPair, std::vector<Stray>> m_between;         // by where they are, and where they belong
    std::map<std::array<std::size_t, 3>, WiringFault> m_absent;
};

} // namespace

void findStrayCables(Wiring& wiring, const Votes& votes) { StrayFinder(wiring, votes).find(); }

} // namespace weft::cabling
