#include "rules/Checks.h"

#include "model/FailedJob.h"

#include <fmt/format.h>

// What the verify runs and job runs of a cluster found.
namespace weft {
namespace {

void reportFailedTests(const PredictedJob& predicted, Reporter& reporter, bool slow) {
    for (const Rank& rank : predicted.ranks()) {
        for (const FailedTest& test : rank.node().measured.failed) {
            if (test.isSlow != slow)
                continue;
            const Fix own = test.rail.empty() ? Fix{"read the test's output, mend the node, and test it again"}
                                              : handsOnFix(rank, "check its cable and switch port, and test it again");
            const std::string trial =
                test.test.starts_with(failedJobPrefix) ? "in " + printable(test.test) : "the test " + quote(test.test);
            reporter.add(
                {.severity = slow ? Severity::Warning : Severity::Error,
                 .message = fmt::format("{} {} {}{}", test.rail.empty() ? "the node" : "the rail " + quote(test.rail),
                                        slow ? "was slow in" : "failed", trial,
                                        test.isItsOwn ? "" : ", as did those that it was tested with"),
                 .devices = test.rail.empty() ? Names() : Names{test.rail},
                 .effect =
                     slow ? "a job runs at the speed of its slowest node" : "a job on it will fail in the same way",
                 .fix = test.isItsOwn
                            ? own
                            : Fix{"look at the switches and at the settings that were tested, and test again"}},
                rank, test.detail);
        }
    }
}

void checkTestFailed(const PredictedJob& predicted, Reporter& reporter) {
    reportFailedTests(predicted, reporter, false);
}

void checkTestSlow(const PredictedJob& predicted, Reporter& reporter) { reportFailedTests(predicted, reporter, true); }

} // namespace

const Rule rules::measuredBroken{
    .text =
        {"measured-broken", "A node failed a test of the fabric, and has not passed it since",
         "It comes from the verify runs of a saved cluster. A new probe does not clear it, since a bad cable or "
         "switch port can look sound from the node: only a pass in the same test does.\n\n"
         "It also comes from a job of `weft run` whose log blames the node. A later sound job or test clears that."},
    .onJob = {checkTestFailed, Needs::Nodes}};

const Rule rules::measuredSlow{
    .text = {"measured-slow", "A node was slow in a test of the fabric, and has not done well in it since",
             "It comes from the verify runs of a saved cluster. An export leaves such nodes out while they are few. "
             "Only a pass in the same test clears it."},
    .onJob = {checkTestSlow, Needs::Nodes}};

} // namespace weft
