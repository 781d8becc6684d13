#pragma once

#include "model/Traffic.h"
#include "model/View.h"

namespace weft {

// What the job's programs send, by their entries in the table. Whether NVLink carries it takes all nodes to tell.
Traffic trafficOf(const View& view);

} // namespace weft
