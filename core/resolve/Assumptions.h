#pragma once

#include "model/Cluster.h"
#include "model/Job.h"

namespace weft {

// What any judgement of `job` takes for granted. Either may be null.
Names assumptionsAbout(const Job* job, const Cluster* cluster);

// The nodes that `job` may land on and that did not answer the probe.
Names unreachableNodesOfJob(const Job& job, const Cluster& cluster);

} // namespace weft
