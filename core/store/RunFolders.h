#pragma once

#include "store/SavedCluster.h"

// Verify runs and job runs each have a folder SNAPSHOT-SERIAL in a `home` of their kind.
namespace weft {

// Oldest first.
std::vector<std::filesystem::path> runFoldersIn(const std::filesystem::path& home);
// `saved` may be null.
Result<std::string> newRunFolderIn(const std::filesystem::path& home, const SavedCluster* saved);
// The number of the snapshot that was the newest when the run began.
int snapshotOfRun(const std::filesystem::path& folder);

} // namespace weft
