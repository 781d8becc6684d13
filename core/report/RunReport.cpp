#include "report/RunReport.h"

#include "base/HostRange.h"
#include "base/Json.h"
#include "logs/Causes.h"
#include "report/LogReport.h"
#include "report/NetworkUse.h"

#include <fmt/format.h>

namespace weft {
namespace {

std::string whatBefell(const run::JobRun& run) {
    switch (run.phase) {
    case run::Phase::Waiting: return run.restarts > 0 ? "was requeued, and waits" : "waits";
    case run::Phase::Stuck: return "will not start as things stand";
    case run::Phase::Running: return run.nodes.empty() ? "runs" : "runs on " + printable(foldHosts(run.nodes));
    case run::Phase::Completed: return "completed";
    case run::Phase::Cancelled: return run.nodes.empty() ? "was cancelled before it started" : "was cancelled";
    case run::Phase::Forgotten: return "has ended";
    case run::Phase::Failed: break;
    }
    if (run.state != "FAILED")
        return "ended as " + run.state;
    return run.exitCode ? fmt::format("failed with status {}", *run.exitCode) : "failed";
}

std::string railsAndSpeedText(const Diagnosis& diagnosis) {
    const Names rails = networkUseOf(*diagnosis.log).rails;
    std::string text = rails.empty() ? "" : fmt::format(" Rails: {}.", printable(foldHosts(rails)));
    if (diagnosis.results.empty() || !diagnosis.results.back().plateau)
        return text;
    return text + fmt::format(" Bus bandwidth: {}.", speedOfTestText(diagnosis.results.back()));
}

} // namespace

std::string speedOfTestText(const JudgedRun& test) {
    const double speed = test.plateau->busBandwidth;
    const bool isHeldToCeiling = test.ceiling && test.grade != JudgedRun::Grade::Unjudged;
    return fmt::format("{:.{}f}{} GB/s", speed, speed < 10 ? 1 : 0,
                       isHeldToCeiling ? fmt::format(" of {:.0f}", test.ceiling->ring) : "");
}

std::string runStateText(const run::JobRun& run) {
    const std::string reason = run.reason.ends_with('.') ? run.reason.substr(0, run.reason.size() - 1) : run.reason;
    return fmt::format("Job {} {}{}.", printable(run.id), whatBefell(run), reason.empty() ? "" : ": " + reason);
}

std::string runVerdict(const run::JobRun& run, const Diagnosis& diagnosis) {
    std::string text = runStateText(run);
    const bool hasCause = diagnosis.verdict.count(Severity::Error) > 0 &&
                          (run.phase != run::Phase::Cancelled ||
                           diagnosis.verdict.findings.front().message != logs::causeNamed("stopped").usual.message);
    if (!run.hasEnded() || (run.phase == run::Phase::Cancelled && run.nodes.empty()))
        return text;
    if (run.logs().empty())
        text += " It left no output that Weft could read.";
    else if (hasCause)
        text += " " + diagnosisHeadline(diagnosis);
    else if (run.phase == run::Phase::Failed)
        text += " Its output shows no cause that Weft knows.";
    else if (run.phase != run::Phase::Cancelled)
        text += " " + diagnosisHeadline(diagnosis) + railsAndSpeedText(diagnosis);
    const auto unread = std::ranges::find_if(run.streams, [](const auto& stream) { return !stream.trouble.empty(); });
    if (unread != run.streams.end())
        text += fmt::format(" {} was not read: {}.", quote(unread->origin), unread->trouble);
    return text;
}

std::string runsText(const std::vector<run::JobRun>& runs) {
    std::string text = runs.empty() ? "No job has been run.\n" : "";
    for (const run::JobRun& run : runs)
        text += fmt::format(
            "{}  {}  {}\n    {}\n", printable(run.submittedAt), printable(baseName(run.file)), printable(run.cluster),
            !run.summary.empty() ? printable(run.summary) : "When last seen: " + printable(runStateText(run)));
    return text;
}

Json runJson(const run::JobRun& run) {
    Json json{{"id", run.id.empty() ? Json() : Json(run.id)},
              {"state", run.state},
              {"exit_code", run.exitCode && run.hasEnded() ? Json(*run.exitCode) : Json()},
              {"logs", run.logs()},
              {"nodes", run.nodes}};
    for (const auto& [key, value] :
         {std::pair{"reason", &run.reason}, {"summary", &run.summary}, {"folder", &run.folder}})
        if (!value->empty())
            json[key] = *value;
    return json;
}

} // namespace weft
