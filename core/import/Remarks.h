#pragma once

#include <string_view>

// What people write between and beside the lines of a tool's output.
namespace weft::paste {

// A whole line, trimmed: a comment, or a Markdown heading.
bool isRemark(std::string_view line);
// Words that no command line has, as in "# ibstat shows the same".
bool isProse(std::string_view line);
// A line that stands for output that was left out.
bool isEllipsis(std::string_view line);
// Without the "# note" or "<-- note" at its end.
std::string_view withoutRemark(std::string_view line);

} // namespace weft::paste
