#pragma once

#include "base/Json.h"
#include "model/Finding.h"

namespace weft {

// For each job whose program Weft knows: "vLLM: collectives over NCCL within a node; the cache over UCX between nodes".
Names trafficLines(const Verdict& verdict);
Json trafficJson(const Traffic& traffic);

} // namespace weft
