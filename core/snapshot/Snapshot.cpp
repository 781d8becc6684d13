#include "snapshot/Snapshot.h"

#include "snapshot/Demos.h"

namespace weft {

Result<Cluster> loadCluster(const std::string& source) {
    if (source.starts_with(demoPrefix))
        return demoCluster(source.substr(demoPrefix.size()));
    auto text = readText(source, largestSnapshot);
    if (!text)
        return fail(text.error());
    return readSnapshot(std::move(*text), source == "-" ? "standard input" : source);
}

Result<void> saveCluster(const Cluster& cluster, const std::string& path) {
    return writeFile(path, snapshotText(cluster));
}

} // namespace weft
