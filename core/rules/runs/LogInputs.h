#pragma once

#include "rules/LoggedRun.h"

namespace weft::logs {

// Adds to `book.inputs` each part of the output that no finding judges: as harmless, or as not understood.
void accountForInputs(LogContext& book, const std::vector<LogFinding>& logFindings);

} // namespace weft::logs
