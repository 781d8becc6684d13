#include "tasks/Check.h"

#include "jobfile/Changes.h"
#include "jobfile/JobFile.h"
#include "jobfile/UnifiedDiff.h"
#include "learn/LabLinks.h"
#include "predict/ucx/UcxLoad.h"
#include "rules/Engine.h"
#include "rules/JointVerdict.h"
#include "tasks/Export.h"

#include <fmt/format.h>

namespace weft {
namespace {

bool recoversSetting(const Finding& finding) {
    return finding.fix && std::ranges::any_of(finding.fix->changes, [](const Change& change) {
               return change.kind == Change::Kind::Rename || change.kind == Change::Kind::Deliver;
           });
}

Result<std::optional<Version>> parseVersionOf(std::string_view text, const char* library, int series,
                                              const char* example) {
    if (text.empty())
        return std::nullopt;
    const auto version = Version::parse(text);
    if (!version || version->series != series)
        return fail(fmt::format("{} is not a version of {}, such as {}", quote(text), library, example));
    return version;
}

} // namespace

Result<Verdict> checkJobs(std::vector<Job>& jobs, const CheckOptions& options) {
    if (jobs.empty() && !options.against.empty())
        return fail("--against compares a job with a profile, and no job was given");
    if (jobs.empty())
        return judge(nullptr, options.cluster);

    std::optional<Job> profile;
    if (!options.against.empty()) {
        auto made = profileJob(options.against, options.cluster, options.nccl, options.ucx);
        if (!made)
            return fail(made.error());
        profile = std::move(*made);
    }
    JointVerdict joint;
    EditBudget budget(jobs);
    for (Job& job : jobs) {
        job.nccl = options.nccl ? options.nccl : job.nccl;
        job.ucx = options.ucx ? options.ucx : job.ucx;
        job.ucxLoad = options.ucxLoad ? options.ucxLoad : job.ucxLoad;
        Verdict verdict = holdsOnlyAccounts(job) ? Verdict{.inputs = job.inputs} : judge(&job, options.cluster);
        if (profile && !holdsOnlyAccounts(job))
            judgeAgainst(job, *profile, options.against, options.cluster, verdict);
        sortFindings(verdict.findings);
        joint.dropKnown(job, verdict);
        writeEdits(job, verdict.findings, budget);
        joint.add(job, std::move(verdict));
    }
    Verdict all = std::move(joint).take();
    std::ranges::move(compareParts(jobs), std::back_inserter(all.findings));
    applySuppressions(jobs, all);
    sortFindings(all.findings);
    return all;
}

Result<Repair> repairJobs(std::vector<Job>& jobs, const CheckOptions& options, FixScope scope) {
    constexpr int mostRounds = 8;
    const auto original = textsOf(jobs);
    auto texts = original;
    Repair repair;
    for (int round = 0;; ++round) {
        auto verdict = checkJobs(jobs, options);
        if (!verdict)
            return fail(verdict.error());
        repair.verdict = std::move(*verdict);
        auto findings = repair.verdict.findings;
        std::erase_if(findings,
                      [](const Finding& f) { return f.severity == Severity::Note && !(f.fix && f.fix->safe); });
        // A setting that is misspelt or does not arrive looks absent, so mend it before adding any.
        auto lost = findings;
        std::erase_if(lost, [](const Finding& finding) { return !recoversSetting(finding); });
        FixedTexts fixed = applyFixes(texts, lost, scope);
        if (fixed.texts.empty())
            fixed = applyFixes(texts, findings, scope);
        if (fixed.texts.empty() || round == mostRounds)
            break;
        repair.fixed += fixed.applied.size();
        for (auto& [file, text] : fixed.texts)
            texts[file] = std::move(text);
        auto again = readAllAgain(jobs, texts);
        if (!again)
            return fail(again.error());
        jobs = std::move(*again);
    }
    for (const auto& [file, text] : texts) {
        if (text == original.at(file))
            continue;
        repair.texts[file] = text;
        repair.diff += unifiedDiff(file, original.at(file), text);
    }
    return repair;
}

std::map<std::string, std::string> labsOf(const Verdict& verdict) {
    std::map<std::string, std::string> labs;
    for (const Finding& finding : verdict.findings)
        if (const auto links = labsForRule(finding.rule); !links.empty())
            labs[finding.rule] = links.front().id;
    return labs;
}

std::map<std::string, std::string> textsOf(const std::vector<Job>& jobs) {
    std::map<std::string, std::string> texts;
    for (const Job& job : jobs)
        if (job.format != JobFormat::Kubernetes || !texts.contains(job.file)) // workloads share all their texts
            texts.insert(job.texts.begin(), job.texts.end());
    return texts;
}

Result<std::optional<Version>> parseNcclVersion(std::string_view text) {
    return parseVersionOf(text, "NCCL", 2, "2.21.5");
}

Result<std::optional<Version>> parseUcxVersion(std::string_view text) { return parseVersionOf(text, "UCX", 1, "1.15"); }

Result<std::optional<UcxLoad>> parseUcxLoad(std::string_view text) {
    const auto load = text.empty() ? std::nullopt : parseEnum<UcxLoad>(text);
    if (!text.empty() && !load)
        return fail(fmt::format("UCX carries `nothing`, `start-up`, `mpi-data` or `gpu-memory`, not {}", quote(text)));
    return load;
}

} // namespace weft
