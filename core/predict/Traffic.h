#pragma once

#include "model/Traffic.h"
#include "model/View.h"

namespace weft {

// What the job's programs send, by their entries in the table. Whether NVLink carries it takes all nodes to tell.
Traffic trafficOf(const View& view);
// Its `Traffic::job`. Only a manifest's workloads have names that tell them from those of other files.
std::string titleOf(const Job& job);

} // namespace weft
