#pragma once

#include "verify/TestedNodes.h"

// Which pairs of nodes to try, and what their failures say. Nothing here runs a test.
namespace weft::verify {

constexpr std::size_t noRail = SIZE_MAX;

struct Trial {
    std::size_t from = 0;
    std::size_t to = 0;
    std::size_t rail = noRail;
    Measurement result;
    std::size_t farRail = noRail; // in a ring, the one that the cable leads to

    std::size_t railAt(std::size_t end) const { return end == to && farRail != noRail ? farRail : rail; }
    bool passed() const { return result.standing == Standing::Passed || result.standing == Standing::Warning; }
    bool isBad() const { return result.standing >= Standing::Slow; }
};

using Trials = std::vector<Trial>;

enum class Coverage : std::uint8_t {
    Light, // each node has a partner in its rack, and one in another
    Ring,  // also a second one in its rack, so that the pairs join all nodes
    Dense, // for tests that cost little: a few more, and every pair of a small cluster
};

Trial makeTrial(const Subject& subject, std::size_t from, std::size_t to, std::size_t rail);
Trials firstTrials(const Subject& subject, const Members& members, std::size_t rail, Coverage coverage);
// In a ring, a port has one partner: that at the other end of its cable.
Trials cableTrials(const Subject& subject, const Members& members);
// The few more that would tell which end of a bad pair is at fault.
Trials furtherTrials(const Subject& subject, const Trials& done);

// One pair's trials, one for each rail.
using PairTrials = std::vector<Trial*>;
// Rounds in which no node has two partners.
std::vector<std::vector<PairTrials>> disjointRounds(std::span<Trial> trials);

struct Blame {
    std::map<std::size_t, std::string> culprits; // by member: why to stay off it
    std::map<std::size_t, Names> badPorts;       // likewise: its devices on the rails that failed
    Names conclusions;
    bool isExplained = true; // no bad pair is left once the culprits are gone
    bool failsAcrossRacks = false;
};

Blame placeBlame(const Subject& subject, const Trials& done);

} // namespace weft::verify
