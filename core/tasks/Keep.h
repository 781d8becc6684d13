#pragma once

#include "collect/Import.h"
#include "store/Open.h"

namespace weft {

// Its cluster, in which the nodes that did not answer in a snapshot among the pastes are silent.
Cluster withSilentNodes(Imported imported);
// Adds the pastes to a saved cluster as its next snapshot. A snapshot among them is taken as a probe would be.
Result<Imported> importInto(const SavedCluster& saved, const std::vector<Paste>& pastes, std::optional<Place> seenIn);
// The same for a cluster in hand.
Result<void> adoptInto(const SavedCluster& saved, Cluster cluster);

// A file, or @NAME for a saved cluster's.
Result<Plan> openPlan(const std::string& source);
Result<Written> keepPlan(const Plan& plan, const std::string& destination);

// What the Repair page and `weft repair` show.
struct RepairState {
    AssessmentPtr now;
    RepairNotes notes;
    WorkList work;
    std::string since;                // the time of the earlier look; empty if it is not known
    std::vector<CounterGrowth> grown; // since then
};

// `earlier` may be null.
RepairState repairState(AssessmentPtr now, const Assessment* earlier, std::string since, RepairNotes notes);
// Against `since`, which names a cluster, or else against a saved cluster's look before its latest.
Result<RepairState> openRepair(const std::string& source, const std::string& since, Names& troubles);

} // namespace weft
