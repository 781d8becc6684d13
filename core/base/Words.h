#pragma once

#include "base/Text.h"

namespace weft {

// The reverse of shellWords: blanks separate, quotes and backslashes protect, and nothing is expanded.
// Nothing when a quote is left open.
std::optional<Names> readWords(std::string_view text);

// Valid UTF-8 with no control character but tab and newline. Every target can carry such text byte for byte.
bool isCarriable(std::string_view text);

// Letters, digits and . _ - only, so that it means the same in every list, pattern and path.
bool isPlainName(std::string_view name);

} // namespace weft
