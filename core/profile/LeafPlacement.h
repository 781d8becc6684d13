#pragma once

#include "fabric/Wiring.h"
#include "profile/ResolvedPlan.h"

namespace weft {

// Where a job that takes a part of the cluster crosses the fewest uplinks.
struct LeafChoice {
    std::vector<const Node*> nodes; // for Slurm as many as it takes, and for Pods all that will do; may be empty
    std::string note;
};

// Among `resolved.included`. `mayNameNodes` is false when the scheduler would not know the snapshot's names.
LeafChoice chooseLeaves(const ResolvedPlan& resolved, const Wiring& wiring, std::string_view scheduler,
                        bool mayNameNodes);

} // namespace weft
