#include "cli/Clusters.h"

#include "report/RepairReport.h"
#include "report/StatusText.h"
#include "snapshot/Snapshot.h"

namespace weft::cli {

void tellTroubles(const Names& troubles) {
    for (const std::string& trouble : troubles)
        tell("warning: " + trouble);
}

Result<OpenedCluster> openAndTell(const std::string& source) {
    auto opened = openCluster(source);
    if (opened)
        tellTroubles(opened->troubles);
    return opened;
}

Result<Cluster> readCluster(const std::string& source) {
    return openAndTell(source).map([](OpenedCluster&& opened) { return std::move(opened.cluster); });
}

Result<void> writeCluster(const Cluster& cluster, const std::string& destination) {
    if (!isSavedSource(destination))
        return told(saveCluster(cluster, destination));
    return SavedCluster::named(destination).and_then([&](const SavedCluster& saved) {
        return adoptInto(saved, cluster);
    });
}

void tellProgress(const SavedCluster& saved) {
    Names troubles;
    const auto state = openRepair(saved.source(), "", troubles);
    tellTroubles(troubles);
    if (!state)
        return;
    tell(readinessSummary(*state->now));
    if (state->work.hasEarlierLook || !state->work.open.empty())
        tell(progressSummary(state->work, state->since) + " `weft repair " + saved.source() + "` has the list.");
}

} // namespace weft::cli
