#pragma once

#include "model/Job.h"

namespace weft {

// The lines of an nccl.conf, read as NCCL reads them: nothing is trimmed, unquoted or expanded, and the first line
// for a name wins. A line that NCCL ignores is kept under the name that was meant, with Reach::NotExported.
// The CR of a CRLF is left out of the values; NCCL keeps it before 2.30, which readJobs() reports as a slip.
std::vector<Setting> readNcclConf(std::string_view text, const std::string& file);

} // namespace weft
