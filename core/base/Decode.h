#pragma once

#include <string>
#include <string_view>

// The one place where bytes become text.
namespace weft {

constexpr std::string_view byteOrderMark = "\xef\xbb\xbf";

// The mark that `bytes` start with if they are UTF-16, and otherwise nothing.
std::string_view utf16Mark(std::string_view bytes);
// As UTF-8, without a mark.
std::string decode(std::string bytes);

// Also without what a terminal or a web page adds: CR, escape sequences and no-break spaces.
std::string cleanPaste(std::string_view bytes);
// The length of the terminal escape sequence that `text` starts with.
std::size_t escapeLength(std::string_view text);

} // namespace weft
