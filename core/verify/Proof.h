#pragma once

#include "model/Cluster.h"
#include "model/Job.h"
#include "verify/Summary.h"

// A measurement vouches only for the nodes, settings and state that it ran on.
namespace weft::verify {

// Each NAME=VALUE that bears on the fabric and that a rank of `job` has on one of `nodes`, sorted.
Names fabricSettingsOn(const Job& job, const std::vector<const Node*>& nodes);
std::vector<NodeState> statesOf(const std::vector<const Node*>& nodes);

// What a run still shows.
struct Proof {
    Names holdsFor;               // tested, and still as they were
    std::vector<NodeNote> lapsed; // tested, but changed since, or too long ago
    Names otherSettings;          // the variables that differ; it then holds for no node
};

// `nodes` and `settings` are the present ones.
Proof proofOf(const Summary& run, const std::vector<NodeState>& nodes, const Names& settings);

} // namespace weft::verify
