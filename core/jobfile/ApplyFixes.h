#pragma once

#include "base/Error.h"
#include "model/Finding.h"

namespace weft {

// Fills Fix::edits of each finding whose changes can be written in the job's own files. Every set of edits is tried
// first: the edited text must read back with the change made. Otherwise the edits stay empty.
void attachEdits(const Job& job, Verdict& verdict);

enum class FixScope : std::uint8_t { SafeOnly, All };

struct FixedTexts {
    std::map<std::string, std::string> texts; // only the files that changed, keyed as Job::texts is
    std::string diff;                         // unified, for all of them
    std::vector<Finding> applied;
    std::vector<Finding> left; // have a fix that needs review, has no edits, or overlaps one that was applied
};

// Applies the edits that attachEdits() gave `findings` to `texts` (Job::texts, or those of several jobs merged).
// Writes nothing.
FixedTexts applyFixes(const std::map<std::string, std::string>& texts, const std::vector<Finding>& findings,
                      FixScope scope);

} // namespace weft
