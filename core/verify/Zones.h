#pragma once

#include "base/Text.h"

#include <cstdint>
#include <map>

namespace weft {
struct Wiring;
}

namespace weft::verify {

struct TestedNodes;

// In place of a rail: for a test that takes none of them, and for one that takes them all.
constexpr std::size_t noRail = SIZE_MAX;
constexpr std::size_t allRails = SIZE_MAX - 1;

// Nodes that reach each other without an uplink: those of one leaf, or on all rails at once those of one unit.
struct Zone {
    std::string title;       // printable
    bool isSeen = true;      // otherwise it is one node, whose cable was not seen
    std::string weakUplinks; // what the scan shows to be wrong with them; printable
};

struct Zones {
    std::vector<Zone> zones;
    std::vector<std::size_t> zoneOf; // by member
};

// By rail, for those on which the switches divide the members.
std::map<std::size_t, Zones> zonesOf(const TestedNodes& tested, const Wiring& wiring);

} // namespace weft::verify
