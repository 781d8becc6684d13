#pragma once

#include "jobfile/Ledger.h"
#include "jobfile/ShellSyntax.h"

#include <deque>

namespace weft::jobfile {

// Accounts for the mentions in what the Interpreter passed over: branches that are not taken, functions that are not
// called, patterns and tests. With `mayCallAny`, something that it did not see may call any function.
void accountForUnrun(Ledger& ledger, const std::deque<Command>& scripts, bool mayCallAny);

} // namespace weft::jobfile
