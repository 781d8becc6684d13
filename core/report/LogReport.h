#pragma once

#include "rules/Diagnose.h"

#include <nlohmann/json_fwd.hpp>

namespace weft {

// One sentence: the first cause, or that there is none, or that the log does not tell.
std::string diagnosisHeadline(const Diagnosis& diagnosis);
// What was read: "16 ranks on 2 hosts, in 1,204 lines".
std::string diagnosisScope(const Diagnosis& diagnosis);
// `texts` (Job::texts) lets a cause in the job's own file show its line.
std::string diagnosisText(const Diagnosis& diagnosis, const std::map<std::string, std::string>& texts = {},
                          bool colour = false);
nlohmann::ordered_json diagnosisJson(const Diagnosis& diagnosis);

} // namespace weft
