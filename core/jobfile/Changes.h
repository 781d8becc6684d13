#pragma once

#include "model/Finding.h"

namespace weft {

// The edits that make all these changes in the job's own files, or none. They have been tried: the edited files
// read back with the changes made, in every Pod template that needs them, and with nothing else changed.
// Deliveries do not depend on each other, so one that cannot be written is left out.
std::vector<Edit> editsFor(const Job& job, const std::vector<Change>& changes);

} // namespace weft
