#pragma once

#include "rules/Diagnose.h"
#include "run/JobRun.h"

#include <nlohmann/json_fwd.hpp>

// All of these are printable.
namespace weft {

// "362 of 390 GB/s", of a test that has a plateau.
std::string speedOfTestText(const JudgedRun& test);
// "Job 12 waits: the nodes are busy (Resources)."
std::string runStateText(const run::JobRun& run);
// The state, and then the first cause; or the network, the rails and the speed against the ceiling.
std::string runVerdict(const run::JobRun& run, const Diagnosis& diagnosis);
std::string runsText(const std::vector<run::JobRun>& runs);
// For the key "run".
nlohmann::ordered_json runJson(const run::JobRun& run);

} // namespace weft
