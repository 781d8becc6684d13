#pragma once

#include "collect/Probe.h"
#include "profile/Plan.h"
#include "report/Table.h"
#include "verify/Summary.h"

namespace weft {

struct VerifyRequest {
    Plan plan;
    // How to reach the nodes. Its hosts are the plan's, and its timeout is for logging in.
    ProbePlan access;
    std::vector<verify::Rung> rungs;           // empty for all
    std::optional<std::chrono::seconds> limit; // for each test, instead of its own
    std::string testsFolder;                   // on the nodes: where nccl-tests is
    std::string folder;                        // for the results; empty for a new one in the working folder

    // With any change or a recipe, it tunes instead of climbing the ladder.
    Names changes; // each NAME=VALUE, tried by itself
    std::string recipe;
    int repeats = 5;
    std::string collective = "all_reduce";

    bool tunes() const { return !changes.empty() || !recipe.empty(); }
};

// What a run would do. All of it is printable.
struct VerifyPreview {
    std::string where;      // one sentence: the nodes, the racks and the way to them
    std::string allocation; // the salloc command, if there is one
    Table steps;            // title, how much, and the first command
    std::string settings;   // as shell code
    Names fabricSettings;   // as a summary would record them
    Names notes;
    std::optional<std::string> refusal; // why it can only be shown
};

struct VerifyObserver {
    // On the calling thread: the summary so far, and what is being done now.
    std::function<void(const verify::Summary&, const std::string& status)> onProgress;
    // From any thread.
    std::function<void(const std::string&)> onStatus;
    Prompts prompts;
};

struct VerifyRun {
    verify::Summary summary;
    std::string folder;
};

// The way that suits the plan's target, or else the way in which the snapshot was taken.
Via usualWayToVerify(const Plan& plan, const Cluster& cluster);

// What VerifyRequest::collective may be, the usual one first.
Names tunableCollectives();

// Touches no node.
Result<VerifyPreview> previewVerify(const VerifyRequest& request, const Cluster& cluster);
// Does what the preview shows, without asking. After a stop it soon returns what was measured, which is saved too.
// For Kubernetes it only writes jobs.
Result<VerifyRun> runVerify(const VerifyRequest& request, const Cluster& cluster, const std::stop_token& stop = {},
                            const VerifyObserver& observer = {});
// An earlier run. For Kubernetes it judges the logs that have come since, and writes any jobs that they call for.
Result<VerifyRun> readVerifyFolder(const std::string& folder);

// "weft-verify-20261225-100000", which does not exist yet in `parent`.
std::string newVerifyFolder(const std::string& parent, bool tunes);
// The same request on the command line. `clusterSource` is a file or demo:NAME.
std::string verifyCommandLine(const VerifyRequest& request, std::string_view clusterSource);

// The plan without the nodes that the run found bad. Nothing if it has none of them, or would be left with no node.
std::optional<Plan> planWithoutBadNodes(Plan plan, const verify::Summary& summary);
// The plan with a change that is to be adopted. Nothing for any other, or if the plan has it already.
std::optional<Plan> planWithChange(Plan plan, const verify::Experiment& experiment);

std::string previewText(const VerifyPreview& preview);
std::string previewJson(const VerifyPreview& preview);
std::string verifyText(const VerifyRun& run);
// The command that starts the Kubernetes jobs that a run wrote.
std::string jobsScriptOf(const VerifyRun& run);
// The nodes that did not answer, by reason.
Names silentNodeLines(const verify::Summary& summary);
Table::Mark markOfStanding(verify::Standing standing);
// A row for each rung or experiment.
Table resultTable(const verify::Summary& summary);
// Of one such row: its conclusions or notes, and its measurements with the worst first.
Names resultRemarks(const verify::Summary& summary, std::size_t row);
std::vector<verify::Measurement> resultMeasurements(const verify::Summary& summary, std::size_t row);
Table measurementTable(const verify::Summary& summary, std::size_t row);

} // namespace weft
