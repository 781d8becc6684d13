#pragma once

#include "base/Error.h"
#include "base/Text.h"

#include <cstdint>
#include <set>
#include <span>

// What a run of `weft verify` or `weft tune` measured. It is kept in the run's folder, beside the raw output.
// Sentences are printable already; node, rail and rack names are as the snapshot has them.
namespace weft::verify {

// In the order in which they are climbed.
enum class Rung : std::uint8_t { Bootstrap, Mtu, CrossRail, Perftest, Ucx, NcclNode, NcclPairs, NcclAll };

// From best to worst. Skipped is for what this plan has no use for, or the user left out.
enum class Standing : std::uint8_t { Skipped, Passed, Warning, NotChecked, Slow, Failed };

// One line of what is shown before anything runs.
struct StepPreview {
    std::string title;
    std::string what;    // how many tests, or why none
    std::string command; // the first of them, when there is one
};

// One test.
struct Measurement {
    Names nodes;
    std::string rail; // empty when the test is not of one rail
    bool crossesRacks = false;
    Standing standing = Standing::NotChecked;
    std::optional<double> value;    // in the rung's unit
    std::optional<double> expected; // the MTU, the link's rate, or the ceiling
    std::string detail;             // what went wrong, or is worth knowing
    std::string log;                // its raw output, relative to the folder
    bool crossesLeaves = false;
    bool operator==(const Measurement&) const = default;
};

struct RungResult {
    Rung rung = Rung::Bootstrap;
    Standing standing = Standing::NotChecked;
    std::string summary; // one line
    Names conclusions;   // what the failures have in common, a line each
    std::vector<Measurement> measurements;
    bool operator==(const RungResult&) const = default;
};

// One change, measured in alternation with its baseline. Figures are bus bandwidth in GB/s at the largest size.
struct Experiment {
    enum class Conclusion : std::uint8_t { NotMeasured, Adopt, WithinNoise, Slower, Breaks };

    std::string change; // "NCCL_BUFFSIZE=8388608", "SHARP"
    Conclusion advice = Conclusion::NotMeasured;
    std::string summary; // one line
    Names notes;
    std::vector<Measurement> baseline; // by repeat
    std::vector<Measurement> changed;
    std::optional<double> gainPercent;
    std::optional<double> noisePercent;
    bool operator==(const Experiment&) const = default;
};

struct NodeNote {
    std::string node;
    std::string why;
    Names ports; // the devices to blame, where the fault is of single rails
    bool operator==(const NodeNote&) const = default;
};

// Digests of what the snapshot showed of a node.
struct NodeState {
    std::string node;
    std::string seenAt;
    std::string rdma;
    std::string interfaces;
    std::string gpus;
    std::string system;
    bool operator==(const NodeState&) const = default;
};

struct RackNodes {
    std::string name;
    Names nodes;
    bool operator==(const RackNodes&) const = default;
};

struct Summary {
    std::string startedAt; // UTC, as 2026-12-25T10:00:00Z
    std::string via;       // ssh, slurm, kubectl or local
    std::string profile;
    Names settings; // as fabricSettingsOn() gives them
    Names nodes;    // as the scheduler knows them
    std::vector<NodeState> states;
    std::vector<RackNodes> racks; // empty when nothing divides the nodes
    std::vector<RungResult> rungs;
    std::vector<Experiment> experiments;
    std::vector<NodeNote> exclude;     // found broken or slow, or left out by the plan
    std::vector<NodeNote> unreachable; // and so not tested
    Names notes;
    int jobsToRun = 0; // Kubernetes jobs that were written, and have no log yet
    bool cancelled = false;

    // Passed or Warning only if all that was asked for ran, on every node.
    Standing standing() const;
    // The verdict, in one line.
    std::string headline() const;
    // Those of `exclude` that the plan left out.
    std::set<std::string> untested() const;
    // As Slurm's --exclude takes it.
    std::string excludeList() const;
    bool operator==(const Summary&) const = default;
};

constexpr const char* summaryFileName = "summary.json";

std::string summaryJson(const Summary& summary);
Result<Summary> readSummary(std::string_view text, const std::string& file);
// `path` is a run's folder, or the summary in it.
Result<Summary> loadSummary(const std::string& path);

// As in the JSON and on the command line: "cross-rail", "not-checked", "within-noise".
std::span<const std::string_view> spellings(Rung);
std::span<const std::string_view> spellings(Standing);
std::span<const std::string_view> spellings(Experiment::Conclusion);

// For people: "Rails reach each other", "not checked".
std::string_view titleOf(Rung rung);
std::string wordsFor(Standing standing);
// "Gb/s", "GB/s", "bytes", or nothing.
std::string_view unitOf(Rung rung);
// A figure with as many decimals as its size deserves.
std::string figureText(double value);

} // namespace weft::verify
