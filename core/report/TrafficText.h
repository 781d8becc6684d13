#pragma once

#include "base/Json.h"
#include "model/Finding.h"

namespace weft {

// "vLLM: collectives over NCCL within a node; the cache over UCX between nodes"
std::string trafficText(const Traffic& traffic);
// That, after the title of each job whose program Weft knows.
Names trafficLines(const Verdict& verdict);
Json trafficJson(const Traffic& traffic);

} // namespace weft
