#pragma once

#include "verify/TestedNodes.h"

// Which pairs of nodes to try, and what their failures say. Nothing here runs a test.
namespace weft::verify {

struct PairTest {
    std::size_t from = 0;
    std::size_t to = 0;
    std::size_t rail = noRail;
    Measurement result;
    std::size_t farRail = noRail; // in a ring, the one that the cable leads to

    std::size_t railAt(std::size_t end) const { return end == to && farRail != noRail ? farRail : rail; }
    bool passed() const { return result.standing == Standing::Passed || result.standing == Standing::Warning; }
    bool isBad() const { return result.standing >= Standing::Slow; }
};

using PairTests = std::vector<PairTest>;

enum class Coverage : std::uint8_t {
    Light, // each node has a partner in its zone, and one in another
    Ring,  // also a second one in its zone, so that the pairs join all nodes
    Dense, // for tests that cost little: a few more, and every pair of a small cluster
};

PairTest makePairTest(const TestedNodes& tested, std::size_t from, std::size_t to, std::size_t rail);
PairTests firstPairTests(const TestedNodes& tested, const Members& some, std::size_t rail, Coverage coverage);
// In a ring, a port has one partner: that at the other end of its cable.
PairTests cableTests(const TestedNodes& tested, const Members& members);
// The few more that would tell which end of a bad pair is at fault.
PairTests furtherPairTests(const TestedNodes& tested, const PairTests& done);

// One pair's tests, one for each rail.
using TestsOfPair = std::vector<PairTest*>;
// Rounds in which no node has two partners.
std::vector<std::vector<TestsOfPair>> disjointRounds(std::span<PairTest> pairTests);

struct Blame {
    std::map<std::size_t, std::string> culprits; // by member: why to stay off it
    std::map<std::size_t, Names> badPorts;       // likewise: its devices on the rails that failed
    Names conclusions;
    bool isExplained = true; // no bad pair is left once the culprits are gone
    bool failsAcrossZones = false;
};

Blame placeBlame(const TestedNodes& tested, const PairTests& done);

} // namespace weft::verify
