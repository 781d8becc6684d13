#pragma once

#include <string_view>

namespace weft {

// The first character of `text` that a word processor or a web page puts in place of a plain one, as in
// "a no-break space". Empty if there is none.
std::string_view typographyIn(std::string_view text);

} // namespace weft
