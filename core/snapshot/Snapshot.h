#pragma once

#include "base/Error.h"
#include "base/Files.h"
#include "model/Cluster.h"

namespace weft {

constexpr std::size_t largestSnapshot = 1024 * mebibyte;

// `file` names the text in errors.
Result<Cluster> readSnapshot(std::string text, const std::string& file);
// One node to a line, so that a large file stays small and `diff` and `grep` work on it.
std::string snapshotText(const Cluster& cluster);
// One node as the snapshot holds it.
std::string nodeJsonText(const Node& node);

// A snapshot file, plain or packed, "-", or demo:NAME.
Result<Cluster> loadCluster(const std::string& source);
Result<void> saveCluster(const Cluster& cluster, const std::string& path);

} // namespace weft
