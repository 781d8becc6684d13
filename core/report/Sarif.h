#pragma once

#include "model/Finding.h"

namespace weft {

// The verdict as a SARIF 2.1.0 log, for code scanning services and editors.
std::string sarifText(const Verdict& verdict);

} // namespace weft
