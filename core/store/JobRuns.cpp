#include "store/JobRuns.h"

#include "base/Files.h"
#include "run/Blame.h"
#include "store/RunFolders.h"

namespace weft {
namespace {

std::filesystem::path homeOfJobs(const SavedCluster* saved) {
    std::error_code ignored;
    return saved ? saved->folder() / "jobs" : std::filesystem::absolute(dataFolder("jobs"), ignored);
}

} // namespace

Result<std::string> newJobFolder(const SavedCluster* saved) {
    if (!saved && dataFolder("jobs").empty())
        return fail("a run needs a home folder, or XDG_DATA_HOME, to be kept in");
    return newRunFolderIn(homeOfJobs(saved), saved);
}

std::vector<std::filesystem::path> jobFoldersOf(const SavedCluster* saved) { return runFoldersIn(homeOfJobs(saved)); }

std::vector<run::JobRun> jobRunsOf(const SavedCluster* saved, Names& troubles) {
    std::vector<run::JobRun> runs;
    for (const std::filesystem::path& folder : jobFoldersOf(saved)) {
        if (std::error_code ignored; !std::filesystem::exists(folder / run::runFileName, ignored))
            continue;
        if (auto kept = run::loadRun(folder))
            runs.push_back(std::move(*kept));
        else
            troubles.push_back(printable(kept.error().text()) + "; going on without that run");
    }
    return runs;
}

std::vector<run::JobRun> allJobRuns(Names& troubles) {
    auto runs = jobRunsOf(nullptr, troubles);
    for (const SavedCluster& saved : SavedCluster::all())
        std::ranges::move(jobRunsOf(&saved, troubles), std::back_inserter(runs));
    std::ranges::stable_sort(runs, {}, &run::JobRun::submittedAt);
    return runs;
}

std::vector<StoredBearing> bearingsOf(const SavedCluster& saved, Names& troubles) {
    std::vector<StoredBearing> stored;
    for (const std::filesystem::path& folder : jobFoldersOf(&saved)) {
        if (std::error_code ignored; !std::filesystem::exists(folder / run::bearingFileName, ignored))
            continue;
        if (auto bearing = run::loadBearing(folder))
            stored.push_back({snapshotOfRun(folder), std::move(*bearing)});
        else
            troubles.push_back(printable(bearing.error().text()) + "; going on without what that job showed");
    }
    return stored;
}

void enterJobRuns(Cluster& cluster, const std::vector<StoredBearing>& stored, int snapshot,
                  const std::vector<VerifyRun>& tests) {
    std::vector<run::Bearing> jobs;
    for (const StoredBearing& one : stored)
        if (one.snapshot <= snapshot)
            jobs.push_back(one.bearing);
    std::vector<const verify::Summary*> summaries;
    for (const VerifyRun& test : tests)
        summaries.push_back(&test.summary);
    run::enterJobs(cluster, jobs, summaries);
}

} // namespace weft
