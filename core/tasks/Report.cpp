#include "tasks/Report.h"

#include "base/Files.h"
#include "report/ReportContent.h"
#include "rules/Diagnose.h"
#include "snapshot/Redactor.h"
#include "tasks/Check.h"
#include "tasks/Export.h"
#include "verify/Measured.h"

#include <filesystem>

namespace weft {
namespace {

// Both return the job whose settings the report shows.
Result<Job> addJobToReport(ReportContent& content, const Cluster& cluster, const ReportRequest& request) {
    std::vector<Job> jobs{*request.job};
    return checkJobs(jobs, {.cluster = &cluster, .nccl = request.nccl, .ucx = request.ucx}).map([&](Verdict verdict) {
        content.settingsOrigin = quote(baseName(request.job->file));
        content.settings = reportedSettings(*request.job, cluster);
        content.onSettings = std::move(verdict);
        content.choices = groupChoices(predictJob(jobs.front(), cluster));
        return *request.job;
    });
}

Result<Job> addPlanToReport(ReportContent& content, const Cluster& cluster, const ReportRequest& request) {
    Plan plan = request.plan;
    if (plan.target.empty())
        plan.target = "env";
    if (request.nccl)
        plan.answers["nccl"] = request.nccl->text();
    if (request.ucx)
        plan.answers["ucx-version"] = request.ucx->text();
    auto made = makeExport(plan, &cluster);
    if (!made && !plan.profile.empty())
        return fail(made.error());
    if (!made || made->lacksProfile()) {
        content.refusal = made ? *made->refusal : made.error().message;
        return Job();
    }
    content.settingsOrigin = "the profile " + quote(made->profile.id);
    content.settings = reportedSettings(made->job, cluster);
    content.refusal = replaceAll(made->refusal.value_or(""), "\n", "; ");
    content.leftOut = std::move(made->leftOut);
    content.notes = std::move(made->notes);
    for (const Departure& departure : made->departures)
        content.notes.push_back("Unlike the usual " + quote(departure.usual) + ": " + departure.why);
    if (!made->text.empty()) {
        content.onSettings = std::move(made->verdict);
        Job placed = made->job;
        placed.nodes = made->included;
        placed.nodeCount.reset();
        content.choices = groupChoices(predictJob(placed, cluster));
    }
    return std::move(made->job);
}

// A table may look sound among lines that show a fall back to TCP, or a port going down.
Result<void> addTestOutput(ReportContent& content, Diagnosis diagnosis, const std::string& name) {
    if (diagnosis.results.empty())
        return fail("holds no results of nccl-tests or rccl-tests", name);
    for (Finding& finding : diagnosis.verdict.findings)
        if ((finding.severity != Severity::Note || isOfTestTable(finding)) && finding.rule != rules::bandwidthUneven)
            content.onRuns.findings.push_back(std::move(finding));
    for (const Unchecked& entry : diagnosis.verdict.unchecked)
        if (entry.rule == rules::bandwidthLow && !contains(content.onRuns.unchecked, entry))
            content.onRuns.unchecked.push_back(entry);
    // Such a line may be any program's, and hold anything.
    for (const Input& input : diagnosis.verdict.inputs)
        if (input.fate == Input::Fate::NotUnderstood && input.where)
            content.onRuns.inputs.push_back(
                {input.fate, input.where, "a line of a test's output", "`weft log` shows it"});
    std::ranges::move(diagnosis.verdict.judged, std::back_inserter(content.onRuns.judged));
    std::ranges::move(diagnosis.results, std::back_inserter(content.runs));
    return {};
}

Result<void> addMeasurementsToReport(ReportContent& content, const Cluster& cluster, const ReportRequest& request) {
    const auto addRuns = [&](const std::string& name, std::string_view text) {
        return diagnoseText(text, name, &cluster).and_then([&](Diagnosis found) {
            return addTestOutput(content, std::move(found), name);
        });
    };
    for (const std::string& path : request.measured) {
        std::error_code ignored;
        const bool isKeptRun =
            std::filesystem::is_directory(path, ignored) || baseName(path) == verify::summaryFileName;
        const auto added =
            isKeptRun ? verify::loadSummary(path).map([&](auto kept) { content.verified.push_back(std::move(kept)); })
                      : readFile(path, 1024 * mebibyte).and_then([&](const auto& text) { return addRuns(path, text); });
        if (!added)
            return fail(added.error());
    }
    for (const auto& [name, text] : request.pastedResults)
        if (const auto added = addRuns(name, text); !added)
            return fail(added.error());
    std::ranges::move(compareTestRuns(content.runs), std::back_inserter(content.onRuns.findings));
    sortFindings(content.onRuns.findings);
    return {};
}

} // namespace

Names runsToReport(const std::vector<VerifyRun>& runs) {
    Names folders;
    std::set<std::pair<std::string, verify::Rung>> covered;
    for (auto run = runs.rbegin(); run != runs.rend(); ++run) {
        bool addsAny = !run->summary.experiments.empty();
        for (const verify::RungResult& rung : run->summary.rungs)
            for (const std::string& node : rung.measurements.empty() ? Names() : run->summary.nodes)
                addsAny = covered.emplace(node, rung.rung).second || addsAny;
        if (addsAny)
            folders.insert(folders.begin(), run->folder);
    }
    return folders;
}

Result<Report> makeReport(const Cluster& seen, const ReportRequest& request) {
    ReportContent content{.title = seen.name.value_or(std::string(baseName(request.title))),
                          .isRedacted = seen.redacted};
    if (const auto added = addMeasurementsToReport(content, seen, request); !added)
        return fail(added.error());
    std::optional<Cluster> measured;
    std::ranges::stable_sort(content.verified, {}, &verify::Summary::startedAt);
    for (const verify::Summary& run : content.verified)
        verify::enterRun(measured ? *measured : measured.emplace(seen), run);
    const Cluster& cluster = measured ? *measured : seen;
    content.health = judge(nullptr, &cluster);
    const auto job = (request.job ? addJobToReport : addPlanToReport)(content, cluster, request);
    if (!job)
        return fail(job.error());
    dropRepeatedFindings(content);
    countProvenNodes(content, cluster, *job);

    hideSecrets(content);
    StandIns standIns;
    const Cluster shown = request.redact ? redacted(cluster, standIns) : Cluster();
    if (request.redact) {
        if (request.job)
            content.settingsOrigin = "the job's file";
        redactReport(content, standIns, *job, request.plan);
    }
    const Cluster& drawn = request.redact ? shown : cluster;
    const Assessment assessment(drawn, content.health, assessLastKnown(drawn));
    content.assessment = &assessment;
    const ReportStanding standing = standingOf(content);
    return Report{.html = reportHtml(content),
                  .headline = standing.headline,
                  .hasErrors = standing.mark == Table::Mark::Error,
                  .lacksNodes = !cluster.unreachable.empty(),
                  .hostTable = standIns.hostTable()};
}

} // namespace weft
