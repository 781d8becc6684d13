#pragma once

#include "model/Finding.h"

namespace weft {

// The verdict as a SARIF 2.1.0 log, for code scanning services and editors.
// A finding that has no place of its own is put at the top of `jobFile`, if one is given.
std::string sarifText(const Verdict& verdict, const std::string& jobFile = {});

} // namespace weft
