#pragma once

#include "cli/Command.h"

namespace weft::cli {

// Where one of `words` is a file of a lab whose cause is still to be named, the command keeps to facts or is refused.
Result<void> passLabGate(Command& command, const Names& words);

} // namespace weft::cli
