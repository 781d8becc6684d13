#include "tasks/Check.h"

#include "jobfile/Changes.h"
#include "jobfile/JobFile.h"
#include "learn/LabLinks.h"
#include "predict/ucx/UcxLoad.h"
#include "repository/Project.h"
#include "rules/Engine.h"
#include "rules/JointVerdict.h"
#include "tasks/Export.h"

#include <fmt/format.h>

namespace weft {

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
        if (options.project)
            options.project->giveVersions(job);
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
    if (options.project)
        options.project->waive(all);
    sortFindings(all.findings);
    return all;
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

Result<std::optional<UcxLoad>> parseUcxLoad(std::string_view text) {
    const auto load = text.empty() ? std::nullopt : parseEnum<UcxLoad>(text);
    if (!text.empty() && !load)
        return fail(fmt::format("UCX carries `nothing`, `start-up`, `mpi-data` or `gpu-memory`, not {}", quote(text)));
    return load;
}

} // namespace weft
