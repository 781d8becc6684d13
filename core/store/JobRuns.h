#pragma once

#include "run/JobRun.h"
#include "store/SavedCluster.h"

// Job runs are kept in jobs/SNAPSHOT-SERIAL of their saved cluster. Where `saved` is null, Weft's own folder has them.
namespace weft {

struct StoredBearing {
    int snapshot = 0; // the number of the newest when the job was submitted
    run::Bearing bearing;
};

Result<std::string> newJobFolder(const SavedCluster* saved);
// Oldest first.
std::vector<std::filesystem::path> jobFoldersOf(const SavedCluster* saved);
std::vector<run::JobRun> jobRunsOf(const SavedCluster* saved, Names& troubles);
// Of every cluster, and of none.
std::vector<run::JobRun> allJobRuns(Names& troubles);

std::vector<StoredBearing> bearingsOf(const SavedCluster& saved, Names& troubles);
// Enters those up to that snapshot into the nodes, which `tests` have been entered into.
void enterJobRuns(Cluster& cluster, const std::vector<StoredBearing>& stored, int snapshot,
                  const std::vector<VerifyRun>& tests);

} // namespace weft
