#pragma once

#include "base/Text.h"

#include <functional>

namespace weft {

struct Clause {
    std::string name; // of a question, or `target`, `scheduler`, `fabric` or `seen.FACT`
    std::string pattern;
};

// It holds when every clause does.
using Condition = std::vector<Clause>;

// Alternatives joined by |, each a shell pattern or a bound (">=2.21", "<8"). A leading ! negates the whole.
bool meetsPattern(std::string_view value, std::string_view pattern);

// The names that `text` holds in braces.
Names placeholders(std::string_view text);
// Empty when one of the values is.
std::string fillPlaceholders(std::string_view text, const std::function<std::string(const std::string&)>& valueOf);

} // namespace weft
