#pragma once

#include "export/Export.h"
#include "verify/Request.h"
#include "verify/Tuning.h"

namespace weft::verify {

// A request, checked and worked out on a cluster, into which it points.
struct Setup {
    TestedNodes tested;
    Plan plan;         // with its profile and target settled
    NodeAccess access; // to the tested nodes
    Tuning tuning;     // without knobs for the ladder
    std::vector<Rung> rungs;
    Conditions conditions;
    Summary summary; // before any test
};

// What a plan comes to on the cluster.
using Exporter = std::function<Result<Export>(const Plan&)>;

Result<Setup> setUp(const VerifyRequest& request, const Cluster& cluster, const Exporter& exporter);
// Why nothing may be run on this cluster, if that is so.
std::optional<std::string> whyOnlyShown(const Cluster& cluster);

VerifyPreview previewOf(const Setup& setup);
// Runs the tests, and adds what they show to the summary.
Result<void> measureLive(Setup& setup, const std::stop_token& stop, VerifyObserver observer);
// The same from the logs of Kubernetes jobs. It writes the jobs that have none yet.
Result<void> measureFromJobs(Setup& setup);

} // namespace weft::verify
