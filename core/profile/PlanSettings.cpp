#include "profile/PlanSettings.h"

#include "base/Shell.h"
#include "base/Words.h"

namespace weft {

std::optional<Plan> planWithSettings(Plan plan, const Names& assignments) {
    const Names before = readWords(plan.answers["set"]).value_or(Names());
    Names after = before;
    for (const std::string& change : assignments) {
        const std::string name = change.substr(0, change.find('=') + 1);
        std::erase_if(after, [&](const std::string& old) { return old.starts_with(name) && old != change; });
        if (!contains(after, change))
            after.push_back(change);
    }
    plan.answers["set"] = shellWords(after);
    return after == before ? std::nullopt : std::optional(plan);
}

} // namespace weft
