#pragma once

#include "verify/Pairs.h"
#include "verify/Rounds.h"

// The tests themselves: what each runs, and what its output means. Each fills in the results of its pair tests.
namespace weft::verify {

void pingBootstrap(Rounds& rounds, std::span<PairTest> pairTests);
void pingAtFullMtu(Rounds& rounds, std::span<PairTest> pairTests);
// From the test's rail to the partner's next one.
void pingAcrossRails(Rounds& rounds, std::span<PairTest> pairTests);

void runPerftest(Rounds& rounds, std::span<PairTest> pairTests);
void runUcxPerftest(Rounds& rounds, std::span<PairTest> pairTests);

// For showing: the tool's command line on the first node of a pair.
std::string pingLine(const TestedNodes& tested, const PairTest& pairTest, Rung rung);
std::string perftestLine(const TestedNodes& tested, const PairTest& pairTest, Rung rung);

// One run of nccl-tests.
struct Collective {
    Members members;
    std::string name; // of its log
    std::string program = collectivePrograms[0];
    Names changes; // to the plan's settings: NAME=VALUE, or NAME to unset

    Measurement result;
    std::optional<double> latency; // microseconds, at the smallest size
    bool lackedSharp = false;      // its log shows no SHARP in use
};

// All at once, as far as the executor allows: they must share no node.
void runCollectives(Rounds& rounds, std::span<Collective> collectives);
void runCollectivesOnPairs(Rounds& rounds, std::span<PairTest> pairTests);
Names collectiveWords(const TestedNodes& tested, const Collective& collective);

constexpr Seconds usualRdmaLimit{30};
constexpr Seconds usualCollectiveLimit{300};

// Marks what falls well below the best of the results that are alike.
void markSlow(const std::vector<Measurement*>& alike, std::string_view unit);

} // namespace weft::verify
