#pragma once

#include "base/Error.h"

#include <string_view>

namespace weft {

// Adds to the end of a file that Weft alone keeps, and that only its user may read.
Result<void> appendToSpool(const std::string& path, std::string_view text);

} // namespace weft
