#pragma once

#include "tasks/Keep.h"

// A cluster that stays open while it is worked on. A change to a saved one is written at once; any other cluster
// changes in memory alone.
namespace weft {

struct HeldCluster {
    std::string source; // a file, demo:NAME or @NAME; empty when it has none
    std::optional<SavedCluster> saved;
    RepairState repair;
    AssessmentPtr earlier; // the look before the latest; may be null
    int earlierNumber = 0; // of its snapshot, in a saved cluster
    std::vector<VerifyRun> runs;
    Ways ways;
    std::string stamp; // of the source, as it was read
    Names troubles;
    bool isUnsaved = false;
};

using ClusterChange = std::function<Result<Cluster>(Cluster)>;

// Differs once another program has changed the source.
std::string stampOfSource(const std::string& source);

// Without the earlier look, which takes as long again.
Result<HeldCluster> holdSource(const std::string& source);
HeldCluster holdCluster(Cluster cluster, bool isUnsaved);
HeldCluster withEarlierLook(HeldCluster held);
// The source as it is now.
Result<HeldCluster> heldAgain(HeldCluster held);
// The same facts, after the machine families have changed.
HeldCluster judgedAgain(HeldCluster held);

Result<HeldCluster> withSnapshot(HeldCluster held, const ClusterChange& change);
Result<HeldCluster> withProbe(HeldCluster held, Probed probed);
Result<HeldCluster> withoutNodes(HeldCluster held, const Names& nodes);
Result<HeldCluster> withRoles(HeldCluster held, const std::function<Result<void>(Cluster&)>& change);
// A run of other nodes is refused.
Result<HeldCluster> withRun(HeldCluster held, const VerifyRun& run);
Result<HeldCluster> withNotes(HeldCluster held, const std::function<void(RepairNotes&)>& change);
// Compares with that snapshot of a saved cluster instead.
Result<HeldCluster> withLookBack(HeldCluster held, std::size_t back);
// Saves it, with its ways, runs and notes, under a name that is not taken.
Result<HeldCluster> keptAs(const HeldCluster& held, const std::string& name);

} // namespace weft
