#pragma once

#include "fabric/Wiring.h"

// The inside of inferWiring. Each step may use what those above it have filled.
namespace weft::cabling {

// For each link, the port of a node of the snapshot that it leads to; null for any other.
using NicsOfLinks = std::vector<const Nic*>;

// Rails, units and the kind of fabric, and the cables of hosts that depart from them.
void findDesign(Wiring& wiring, const Fabric& fabric, const NicsOfLinks& nics);
void findDegradedLinks(Wiring& wiring, const NicsOfLinks& nics);
void findUnevenUplinks(Wiring& wiring, const std::vector<int>& heights);
void findSettingsThatDisagree(Wiring& wiring, const NicsOfLinks& nics);
void compareWithPlan(Wiring& wiring, const NicsOfLinks& nics, std::span<const PlannedCable> plan);

FaultyCable cableAsItIs(const Wiring& wiring, std::size_t link);
// Those whose way up leads through that switch.
Places hostsBelow(const Wiring& wiring, std::size_t top);

// Joins numbers into groups, each known by its lowest.
class Groups {
public:
    explicit Groups(std::size_t count) {
        while (m_lower.size() < count)
            m_lower.push_back(m_lower.size());
    }
    std::size_t of(std::size_t member) {
        while (m_lower[member] != member)
            member = m_lower[member] = m_lower[m_lower[member]];
        return member;
    }
    void join(std::size_t one, std::size_t other) {
        const std::size_t first = of(one);
        const std::size_t second = of(other);
        m_lower[std::max(first, second)] = std::min(first, second);
    }

private:
    Places m_lower;
};

inline void sortOnce(Places& places) {
    std::ranges::sort(places);
    places.erase(std::unique(places.begin(), places.end()), places.end());
}

} // namespace weft::cabling
