#pragma once

#include "model/Cluster.h"
#include "model/Job.h"

namespace weft {

// What any judgement of `job` takes for granted. Either may be null.
Names assumptionsAbout(const Job* job, const Cluster* cluster);
// Nothing for a release that Weft knows.
std::optional<std::string> assumptionAboutRelease(Version nccl);

// The nodes that `job` may land on and that did not answer the probe.
Names unreachableNodesOfJob(const Job& job, const Cluster& cluster);

} // namespace weft
