#pragma once

#include <string>
#include <string_view>

namespace weft {

// The first character of `text` that a word processor or a web page puts in place of a plain one, as in
// "a no-break space". Empty if there is none.
std::string_view typographyIn(std::string_view text);

// For a syntax error, which a parser may notice only lines after such a character: "; line 3 holds a dash", or nothing.
std::string typographyHint(std::string_view text, int errorLine);

} // namespace weft
