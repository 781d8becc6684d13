#include "tasks/Run.h"

#include "base/Digest.h"
#include "base/Files.h"
#include "jobfile/JobFile.h"
#include "model/FailedJob.h"
#include "report/RunReport.h"
#include "run/Blame.h"
#include "tasks/CheckPaths.h"

namespace weft {
namespace {

// It must lead to the same file from any folder.
std::string anchoredPath(const std::string& path) {
    std::error_code ignored;
    return std::filesystem::exists(path, ignored) ? std::filesystem::absolute(path, ignored).lexically_normal().string()
                                                  : path;
}

Scheduler schedulerOfRun(const std::vector<Job>& jobs, const std::string& text) {
    if (jobs.front().format == JobFormat::Kubernetes)
        return Scheduler::Kubernetes;
    return jobs.front().scheduler == Scheduler::Slurm || hasText(text, "\n#SBATCH") ? Scheduler::Slurm
                                                                                    : Scheduler::None;
}

Result<Diagnosis> diagnoseRun(const run::JobRun& run, const Cluster* cluster, const std::vector<Job>& jobs) {
    std::vector<logs::Source> sources;
    for (const std::string& path : run.hasEnded() ? run.logs() : Names())
        sources.push_back({path});
    if (sources.empty())
        return diagnoseText("", "no output");
    const std::optional<Cluster> nodes = cluster ? std::optional(run::withoutJobs(*cluster)) : std::nullopt;
    return openLogs(sources).map([&](const OpenedLogs& opened) {
        return examineLogs(opened, nodes ? &*nodes : nullptr, jobs.empty() ? nullptr : &jobs.front());
    });
}

Result<Verdict> checkInProject(std::vector<Job>& jobs, const run::Submission& submission, CheckOptions options) {
    const auto project = findProject(submission.isOnDisk ? Names{submission.file} : Names());
    if (!project)
        return fail(project.error());
    options.project = *project ? &**project : nullptr;
    if (options.cluster || !options.project || options.project->cluster.empty())
        return checkJobs(jobs, options);
    return openClusterOf(*options.project).and_then([&](const OpenedCluster& opened) {
        options.cluster = &opened.cluster;
        return checkJobs(jobs, options);
    });
}

} // namespace

Result<CheckedRun> checkRun(run::Submission submission, const CheckOptions& options, const Ways& ways) {
    auto jobs = readJobs(submission.text, submission.file);
    auto verdict = jobs ? checkInProject(*jobs, submission, options) : fail(jobs.error());
    if (!verdict)
        return fail(verdict.error());
    const Scheduler scheduler = schedulerOfRun(*jobs, submission.text);
    if (scheduler == Scheduler::None)
        return fail("is neither a batch script for Slurm nor a Kubernetes manifest", submission.file);
    NodeAccess& access = submission.access;
    access.via = scheduler == Scheduler::Slurm ? Via::Slurm : Via::Kubectl;
    access = withLoginOf(ways, access);
    access.ssh.configFile = anchoredPath(access.ssh.configFile);
    std::ranges::transform(access.ssh.identityFiles, access.ssh.identityFiles.begin(), anchoredPath);
    if (submission.isOnDisk)
        submission.file = anchoredPath(submission.file);
    return CheckedRun{std::move(submission), scheduler, std::move(*jobs), std::move(*verdict)};
}

Result<Submitted> submitRun(const CheckedRun& checked, const std::string& source, const SavedCluster* saved,
                            run::Connection& connection) {
    const run::Submission& job = checked.submission;
    if (job.isOnDisk && readFile(job.file, 64 * mebibyte).value_or("") != job.text)
        return fail("has changed since it was checked, so nothing was submitted", job.file);
    const auto folder = newJobFolder(saved);
    if (!folder)
        return fail(folder.error());
    run::JobRun made{.folder = *folder,
                     .scheduler = checked.scheduler,
                     .access = job.access,
                     .file = job.file,
                     .fileDigest = digest(job.text),
                     .cluster = saved ? saved->source() : anchoredPath(source),
                     .submittedAt = run::timeNow()};
    const auto receipt = run::queueOf(checked.scheduler).submit(job, connection, made);
    if (std::error_code ignored; !receipt || !receipt->isTaken) {
        std::filesystem::remove(*folder, ignored);
        return receipt.map([](const run::Receipt& refusal) { return Submitted{refusal}; });
    }
    if (const auto kept = run::saveRun(made); !kept)
        return fail("job " + printable(made.id) + " was submitted, and cannot be followed: " + kept.error().text());
    return Submitted{*receipt, std::move(made)};
}

std::vector<Job> jobsOfRun(const run::JobRun& run) {
    const auto text = run.file.starts_with('/') ? readFile(run.file, 64 * mebibyte) : fail("it had no file");
    if (!text || digest(*text) != run.fileDigest)
        return {};
    return readJobs(*text, run.file).value_or(std::vector<Job>());
}

Result<Conclusion> concludeRun(run::JobRun& run, const Cluster* cluster, const std::vector<Job>& jobs) {
    auto diagnosis = diagnoseRun(run, cluster, jobs);
    if (!diagnosis)
        return fail(diagnosis.error());
    const bool isRead = std::ranges::all_of(run.streams, [](const run::Stream& one) { return one.trouble.empty(); });
    Conclusion conclusion{std::move(*diagnosis), {}, isRead && run.phase == run::Phase::Completed};
    const bool isFirst = std::exchange(run.summary, runVerdict(run, conclusion.diagnosis)).empty();
    // What it shows of the nodes is settled once: its files and the nodes may change later.
    if (!isFirst || !run.hasEnded())
        return conclusion;
    if (cluster && isSavedSource(run.cluster)) {
        const run::Bearing bearing = run::bearingOf(run, conclusion.diagnosis, *cluster);
        conclusion.blamed = bearing.blamedNodes();
        if (const auto kept = run::saveBearing(bearing, run.folder); !kept)
            return fail(kept.error());
    }
    return run::saveRun(run).map([&conclusion] { return std::move(conclusion); });
}

std::optional<Diagnosis> outputSoFar(const std::string& folder) {
    std::vector<logs::Source> sources;
    std::uintmax_t bytes = 0;
    for (const std::string& path : run::loadRun(folder).map(&run::JobRun::logs).value_or(Names())) {
        std::error_code ignored;
        bytes += std::filesystem::file_size(path, ignored);
        sources.push_back({path});
    }
    if (sources.empty() || bytes > 64 * mebibyte)
        return std::nullopt;
    const auto opened = openLogs(sources);
    return opened ? std::optional(examineLogs(*opened, nullptr, nullptr)) : std::nullopt;
}

run::Bearing suspectsInLog(const run::JobRun* run, const Diagnosis& diagnosis, const Cluster& cluster) {
    const auto& files = diagnosis.log->files;
    const std::string name(files.empty() ? "" : baseName(files.front().name));
    return run::suspectsOf(run ? *run : run::JobRun{.id = name.empty() ? "output" : name}, diagnosis, cluster);
}

bool areInRepair(const run::Bearing& suspects, const Cluster& cluster) {
    return std::ranges::all_of(suspects.blames, [&](const run::Bearing::Blame& blame) {
        const Node* node = cluster.node(blame.node);
        return node && std::ranges::count(node->measured.failed, std::string(failedJobPrefix) + suspects.id,
                                          &FailedTest::test) > 0;
    });
}

Result<void> sendToRepair(const run::Bearing& suspects, const SavedCluster& saved) {
    return newJobFolder(&saved).and_then([&](const std::string& folder) { return run::saveBearing(suspects, folder); });
}

} // namespace weft
