#pragma once

#include "tasks/Check.h"

namespace weft {

// The options by which fixes may be written into these jobs' files. A demo's nodes and a redacted snapshot's are left
// out, since whatever rests on them is invented; except for a lab, whose job is invented too, and for a demo that
// stands for the machines of a profile that the user has named.
CheckOptions optionsForFixing(const std::vector<Job>& jobs, CheckOptions options);

struct FixOutcome {
    Repair repair;    // its verdict is by the options that were given
    std::string note; // what else the user must be told, as printable lines; or empty
};

// Repairs `jobs`, and writes all the files that change or none.
Result<FixOutcome> fixFiles(std::vector<Job>& jobs, const CheckOptions& options, FixScope scope);

// Why optionsForFixing() leaves the nodes out.
constexpr const char* inventedFixesAreLeft =
    "Fixes that rest on a demo or a redacted snapshot are not written into a job. Check it against your own nodes.";

} // namespace weft
