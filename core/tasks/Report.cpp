#include "tasks/Report.h"

#include "base/Files.h"
#include "catalog/Catalog.h"
#include "catalog/Explanations.h"
#include "report/ReportContent.h"
#include "rules/Diagnose.h"
#include "snapshot/Redactor.h"
#include "tasks/Check.h"
#include "tasks/Export.h"
#include "verify/TestedSettings.h"

#include <filesystem>
#include <set>

namespace weft {
namespace {

std::string reportedValue(const Setting& setting) {
    std::string value = setting.value.value_or("(known only at run time)");
    switch (setting.operation) {
    case Operation::Unset: return "(unset)";
    case Operation::Prepend: return value + " (in front)";
    case Operation::Append: return value + " (behind)";
    default: return value;
    }
}

// A job's other variables may be secrets, so only those of the fabric, or of a profile, are shown.
std::vector<ReportedSetting> reportedSettings(const Job& job, const Cluster& cluster) {
    std::vector<ReportedSetting> settings;
    for (const Setting& setting : job.settings) {
        const Variable* known = findVariable(setting.name);
        const VariableText* text = findVariableText(setting.name);
        if (setting.reason.empty() && !text && !(known && known->name == setting.name))
            continue;
        ReportedSetting& shown = settings.emplace_back(
            ReportedSetting{setting.operation == Operation::Source ? "source" : setting.name, reportedValue(setting)});
        shown.reason = setting.reach != Reach::EveryRank ? "It does not reach every rank. " : "";
        shown.reason += !setting.reason.empty() ? setting.reason : text ? text->does : known->note;
        if (setting.nodes == NodeFilter())
            continue;
        for (const Node& node : cluster.nodes)
            if (setting.nodes.admits(node.jobName()))
                shown.nodes.push_back(node.name);
        if (shown.nodes.empty())
            settings.pop_back();
    }
    return settings;
}

// Both return the job whose settings the report shows.
Result<Job> addJobToReport(ReportContent& content, const Cluster& cluster, const ReportRequest& request) {
    std::vector<Job> jobs{*request.job};
    return checkJobs(jobs, {.cluster = &cluster, .nccl = request.nccl}).map([&](Verdict verdict) {
        content.settingsOrigin = quote(baseName(request.job->file));
        content.settings = reportedSettings(*request.job, cluster);
        content.onSettings = std::move(verdict);
        return *request.job;
    });
}

Result<Job> addPlanToReport(ReportContent& content, const Cluster& cluster, const ReportRequest& request) {
    Plan plan = request.plan;
    if (plan.target.empty())
        plan.target = "env";
    if (request.nccl)
        plan.answers["nccl"] = request.nccl->text();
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
    if (!made->text.empty())
        content.onSettings = std::move(made->verdict);
    return std::move(made->job);
}

// A table may look sound among lines that show a fall back to TCP, or a port going down.
void addFaultsOfLog(ReportContent& content, Diagnosis diagnosis) {
    for (Finding& finding : diagnosis.verdict.findings)
        if (finding.severity != Severity::Note && !isOfTestTable(finding))
            content.onRuns.findings.push_back(std::move(finding));
    std::ranges::move(diagnosis.verdict.judged, std::back_inserter(content.onRuns.judged));
}

Result<void> addMeasurementsToReport(ReportContent& content, const Cluster& cluster, const ReportRequest& request) {
    std::vector<TestRun> runs;
    const auto addRuns = [&](const std::string& name, std::string_view text) {
        return readTestRuns(text, name).and_then([&](std::vector<TestRun> read) -> Result<void> {
            if (read.empty())
                return fail("holds no results of nccl-tests or rccl-tests", name);
            std::ranges::move(read, std::back_inserter(runs));
            return diagnoseText(text, name, &cluster).map([&](Diagnosis found) {
                addFaultsOfLog(content, std::move(found));
            });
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
    const Fabric fabric = runs.empty() ? Fabric() : surveyFabric(cluster);
    content.runs = judgeTestRuns(std::move(runs), &fabric, content.onRuns);
    sortFindings(content.onRuns.findings);
    return {};
}

void countProvenNodes(ReportContent& content, const Cluster& cluster, const Job& job) {
    std::map<std::string, const Node*> known;
    for (const Node& node : cluster.nodes)
        known.emplace(node.jobName(), &node);
    std::set<const Node*> proven;
    std::set<std::string> foreign;
    for (const verify::Summary& summary : content.verified) {
        const auto highest = summary.nodes.size() == 1   ? verify::Rung::NcclNode
                             : summary.nodes.size() == 2 ? verify::Rung::NcclPairs
                                                         : verify::Rung::NcclAll;
        const bool reachedTop = std::ranges::any_of(summary.rungs, [highest](const verify::RungResult& rung) {
            return rung.rung >= highest && rung.standing == verify::Standing::Passed;
        });
        std::vector<const Node*> tested;
        for (const std::string& node : summary.nodes) {
            if (known.contains(node))
                tested.push_back(known[node]);
            else
                foreign.insert(node);
        }
        const Names differing =
            tested.empty() || summary.rungs.empty()
                ? Names()
                : verify::differingVariables(summary.settings, verify::fabricSettingsOn(job, tested));
        content.untestedVariables.insert(content.untestedVariables.end(), differing.begin(), differing.end());
        if (reachedTop && differing.empty() && (summary.nodes.size() > 1 || known.size() == 1))
            proven.insert(tested.begin(), tested.end());
    }
    sortUnique(content.untestedVariables);
    content.provenNodes = proven.size();
    content.foreignNodes = foreign.size();
}

void dropRepeatedFindings(ReportContent& content) {
    if (!content.onSettings)
        return;
    std::erase_if(content.onSettings->findings, [&content](const Finding& finding) {
        return std::ranges::any_of(content.health.findings, [&finding](const Finding& known) {
            return known.rule == finding.rule && known.message == finding.message && known.nodes == finding.nodes &&
                   known.severity >= finding.severity;
        });
    });
    std::erase_if(content.onSettings->assumptions, [&content](const std::string& assumption) {
        return contains(content.health.assumptions, assumption);
    });
}

} // namespace

Result<Report> makeReport(const Cluster& cluster, const ReportRequest& request) {
    ReportContent content{.title = cluster.name.value_or(std::string(baseName(request.title))),
                          .health = judge(nullptr, &cluster)};
    const auto job = (request.job ? addJobToReport : addPlanToReport)(content, cluster, request);
    const auto gathered = job.and_then([&](const Job&) { return addMeasurementsToReport(content, cluster, request); });
    if (!gathered)
        return fail(gathered.error());
    dropRepeatedFindings(content);
    countProvenNodes(content, cluster, *job);

    Redactor redactor;
    content.survey = std::make_unique<const Survey>(request.redact ? redactor.cluster(cluster) : cluster);
    if (request.redact) {
        if (request.job)
            content.settingsOrigin = "the job's file";
        redactReport(content, redactor);
    }
    const ReportStanding standing = standingOf(content);
    return Report{.html = reportHtml(content),
                  .headline = standing.headline,
                  .hasErrors = standing.mark == Table::Mark::Error,
                  .lacksNodes = !cluster.unreachable.empty(),
                  .hostTable = redactor.hostTable()};
}

} // namespace weft
