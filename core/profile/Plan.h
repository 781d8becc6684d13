#pragma once

#include "base/Error.h"
#include "base/Text.h"
#include "base/Write.h"

#include <map>

namespace weft {

// All that the user chose. The same plan on the same cluster always gives the same bytes.
struct Plan {
    std::string target;
    std::string profile; // an id or a file; empty for the best recommendation
    // By question id. Only what the user said: the rest is pre-filled again after each probe.
    // An answer to a question that does not apply is kept, and has no effect.
    std::map<std::string, std::string> answers;
    bool operator==(const Plan&) const = default;
};

// Leaves only the variables whose values may be shown, and returns the names of the others.
Names dropOtherVariables(Plan& plan);

// As a small versioned YAML file.
std::string planText(const Plan& plan);
Result<Plan> readPlan(std::string_view text, const std::string& file);
// In the file, the path of a profile is relative to the plan, so that the two can move together.
Result<Plan> loadPlan(const std::string& path);
Result<Written> savePlan(Plan plan, const std::string& path);

} // namespace weft
