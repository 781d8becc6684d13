#pragma once

#include "model/Finding.h"

#include <nlohmann/json_fwd.hpp>

namespace weft {

// The id of the lab that teaches a rule, by the rule.
using LabsByRule = std::map<std::string, std::string>;

// Each reason, printable and with its nodes, and the rules that went unchecked for it.
std::vector<std::pair<std::string, Names>> rulesByReason(const std::vector<Unchecked>& unchecked);
// With the source line and carets when `texts` (Job::texts) holds the finding's file.
std::string findingText(const Finding& finding, const std::map<std::string, std::string>& texts, bool colour = false,
                        const LabsByRule& labs = {});
// The findings, what was not checked, and the summary.
std::string verdictText(const Verdict& verdict, const std::map<std::string, std::string>& texts, bool colour = false,
                        const LabsByRule& labs = {});
// One sentence, which never says "no problems" of what was not checked.
std::string verdictSummary(const Verdict& verdict);
nlohmann::ordered_json verdictJson(const Verdict& verdict, const LabsByRule& labs = {});

} // namespace weft
