#pragma once

#include "base/Text.h"

namespace weft {

// A double-quoted YAML scalar on one line, which is a string to every parser.
std::string yamlQuoted(std::string_view text);
// The same, but without the quotes where no parser could take it for anything else.
std::string yamlScalar(std::string_view text);
// Whether a block scalar or a comment, which have no escapes, can hold `text`.
bool isPlainYamlText(std::string_view text);

} // namespace weft
