#pragma once

#include "base/Text.h"

namespace weft {

// One word that a POSIX shell reads back as exactly `text`.
std::string shellWord(std::string_view text);
std::string shellWords(const Names& words);
// A name that a shell can assign and export.
bool isVariableName(std::string_view name);

} // namespace weft
