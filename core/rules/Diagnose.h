#pragma once

#include "logs/RunLog.h"
#include "model/Cluster.h"
#include "model/Finding.h"
#include "rules/Bandwidth.h"

#include <memory>

// What went wrong in a run, by its output.
namespace weft {

// How transport errors began, which tells the fabric from a configuration.
enum class Onset : std::uint8_t {
    Unknown,
    Sudden,    // on many nodes at once
    FromStart, // on many nodes, at their first transfer
    OneNode,   // all lead to one node
    Steady,    // on one node, again and again
};

// A finding with the lines behind it. While a job is judged, its findings are these too, without lines.
struct LogFinding {
    Finding finding;
    std::vector<logs::Line> lines;     // the first few
    std::int64_t lineCount = 0;        // of all
    std::vector<LogFinding> followers; // its consequences, in full
    std::optional<double> time;
    Onset onset = Onset::Unknown;
    std::string commonHost; // what all its errors share, if there are several and they do
    std::string commonPort;
    std::string commonPeer;
    Names peers;            // the nodes that did not answer
    bool isSymptom = false; // any other error explains it
    std::map<std::string, Names> portsByHost;
};

// One choice, as predicted and as made, on the nodes where both are alike.
struct Comparison {
    Names nodes;
    std::string what; // "bootstrap", "network", "ports", "GID index", "GPUDirect" or a variable's name
    std::string predicted;
    std::optional<std::string> happened; // unknown when the log does not show it
    bool agrees = true;
    logs::Line line; // the first node's
};

struct Diagnosis {
    std::shared_ptr<const logs::RunLog> log;
    Verdict verdict;                     // the first cause comes first
    std::vector<LogFinding> logFindings; // one for each finding, in the same order
    std::vector<Comparison> comparisons;
    std::vector<JudgedRun> results;
    Names gaps; // what the log does not show

    // It would prove a run without findings sound.
    bool showsEnough() const { return gaps.empty() && verdict.understoodAll(); }
    // Lines that look alarming, and are normal in this run.
    std::vector<Input> normal() const;
    logs::Line firstLineOf(const Input& lines) const;
};

// `cluster` and `job` may be null. With a cluster and no job, the prediction is for the settings that the log shows.
// Where `cluster` is only the run's part of a large one, the ceilings come from `whole`, which knows a healthy node.
Diagnosis diagnose(std::shared_ptr<const logs::RunLog> log, const Cluster* cluster = nullptr, const Job* job = nullptr,
                   const Fabric* whole = nullptr);
// Of output that is in memory. It fails only on a malformed JSON report of nccl-tests.
Result<Diagnosis> diagnoseText(std::string_view text, const std::string& name, const Cluster* cluster = nullptr,
                               const Job* job = nullptr, const Fabric* whole = nullptr);

// What is not understood of a log in which nothing could be judged.
constexpr std::string_view wholeRun = "the run";
// What makes NCCL print enough.
constexpr std::string_view debugSettings = "NCCL_DEBUG=INFO NCCL_DEBUG_SUBSYS=INIT,BOOTSTRAP,ENV,NET,GRAPH";

std::string_view nameOf(Onset onset);
// "mlx5_[0-3] RoCE", or "none".
std::string portsText(const std::vector<logs::UsedPort>& ports);
// "3", or "3, 5" when the ports differ. Empty when no port shows one.
std::string gidIndexText(const std::vector<logs::UsedPort>& ports);

} // namespace weft
