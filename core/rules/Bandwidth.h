#pragma once

#include "fabric/Nics.h"
#include "logs/TestResults.h"
#include "rules/Engine.h"

// What the figures of nccl-tests mean. Bandwidths are bus bandwidths in GB/s.
namespace weft {

struct Ceiling {
    enum class Link : std::uint8_t { Rails, Ethernet, NvLink, NvLinkDomain, Pcie };
    Link link = Link::Rails;
    double ring = 0; // what the links carry when all data crosses them, as in a ring
    // all_reduce on few nodes does part of its work inside each, and may reach this. Never below `ring`.
    double tree = 0;
    double rails = 0;   // how many carry it; a fraction when groups share them
    std::string reason; // "8 rails of 400 Gb/s"
};

// What a healthy node of the run's kind allows, or why that is unknown.
Result<Ceiling> ceilingOf(const TestRun& run, const Fabric* fabric);
// Those of the run's hosts that the snapshot has.
std::vector<const NodeNics*> nodesOfRun(const TestRun& run, const Fabric& fabric);

struct JudgedRun {
    enum class Grade : std::uint8_t { Unjudged, Good, Fair, Poor, Failed };
    TestRun run;
    std::optional<TestPoint> plateau;
    std::optional<Ceiling> ceiling;
    Grade grade = Grade::Unjudged;
    std::string reading; // one printable sentence: what the figure suggests, or why it is not judged
};

// For `diagnose()`, which knows the runs' networks. Adds findings and what could not be judged to `verdict`, unsorted.
// `fabric` may be null.
std::vector<JudgedRun> judgeTestRuns(std::vector<TestRun> runs, const Fabric* fabric, Verdict& verdict);
// Those that are slower than the same test on other nodes.
std::vector<Finding> compareTestRuns(const std::vector<JudgedRun>& runs);

// "all_reduce, 2 nodes of 8 GPUs". Only runs of one shape compare.
std::string shapeOf(const TestRun& run);
std::string_view nameOf(JudgedRun::Grade grade);

} // namespace weft
