#pragma once

#include "model/Cluster.h"
#include "model/Job.h"

// A measurement vouches only for the settings with which it was made.
namespace weft::verify {

// Each NAME=VALUE that bears on the fabric and that a rank of `job` has on one of `nodes`, sorted.
Names fabricSettingsOn(const Job& job, const std::vector<const Node*>& nodes);
// The variables in which two such lists differ.
Names differingVariables(const Names& tested, const Names& present);

} // namespace weft::verify
