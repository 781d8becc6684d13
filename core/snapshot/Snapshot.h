#pragma once

#include "base/Error.h"
#include "base/Files.h"
#include "base/Write.h"
#include "snapshot/Succession.h"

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
// A snapshot that is there, and knows more, is kept as a copy.
Result<Written> saveCluster(const Cluster& cluster, const std::string& path, Lineage lineage = Lineage::Unknown);
// A node's nccl.conf may set any variable.
Cluster withoutSecretsOfFiles(Cluster cluster);
// A revision, if `path` is one of the files that the cluster was made from.
Lineage lineageOf(const Names& sources, const std::string& path);
// As carryOver(), from the snapshot that `fresh` is about to replace, if there is one.
void carryOverFromFile(const std::string& path, Cluster& fresh);

} // namespace weft
