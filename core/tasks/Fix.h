#pragma once

#include "tasks/CheckPaths.h"

namespace weft {

// The options by which fixes may be written into these jobs' files. A demo's nodes and a redacted snapshot's are left
// out, since whatever rests on them is invented; except for a lab, whose job is invented too, and for a demo that
// stands for the machines of a profile that the user has named.
CheckOptions optionsForFixing(const std::vector<Job>& jobs, CheckOptions options);

struct Repair {
    FileTexts::Map texts; // of the files that changed
    std::string diff;
    std::size_t fixed = 0;
    CheckedPaths checked; // as the mended files read
    std::string note;     // what else the user must be told, as printable lines; or empty
};

// Mends errors, warnings and the notes whose fix is safe, and checks again, until no fix is left: one fault can
// hide the next. `before` is what `request` gave. Writes nothing.
Result<Repair> repairPaths(const CheckRequest& request, const CheckedPaths& before, FixScope scope);

// The same by optionsForFixing(), and writes all the files that change or none. The verdict is by the request's
// options.
Result<Repair> fixFiles(const CheckRequest& request, const CheckedPaths& before, FixScope scope);

// Why optionsForFixing() leaves the nodes out.
constexpr const char* inventedFixesAreLeft =
    "Fixes that rest on a demo or a redacted snapshot are not written into a job. Check it against your own nodes.";

} // namespace weft
