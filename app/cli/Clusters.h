#pragma once

#include "cli/Command.h"
#include "tasks/Keep.h"

// Wherever a command takes or makes a cluster, that may be a saved one.
namespace weft::cli {

void tellTroubles(const Names& troubles);
// As openCluster(), telling the user of files that could not be read.
Result<OpenedCluster> openAndTell(const std::string& source);
Result<Cluster> readCluster(const std::string& source);
// To a file, or as the next snapshot of @NAME.
Result<void> writeCluster(const Cluster& cluster, const std::string& destination);
// On standard error: how many nodes are ready now, and what has changed.
void tellProgress(const SavedCluster& saved);

} // namespace weft::cli
