#pragma once

#include <algorithm>
#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace weft {

using Names = std::vector<std::string>;

std::string_view trim(std::string_view text);
// What follows the last slash.
std::string_view baseName(std::string_view path);
// Keeps empty pieces; the empty text is one empty piece.
std::vector<std::string_view> split(std::string_view text, char separator);
std::vector<std::string_view> splitWords(std::string_view text);
// Without their LF or CRLF.
std::vector<std::string_view> splitLines(std::string_view text);
std::string join(const Names& pieces, std::string_view separator);
std::string lower(std::string_view text);
std::string upper(std::string_view text);
std::string replaceAll(std::string_view text, std::string_view from, std::string_view to);
bool equalIgnoringCase(std::string_view a, std::string_view b);
inline bool hasText(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

// mlx5_2 before mlx5_10.
bool naturalLess(std::string_view a, std::string_view b);
// Natural order, each name once.
void sortUnique(Names& names);
// A shell pattern: *, ?, [a-z], and backslash to escape.
bool matchesPattern(std::string_view text, std::string_view pattern);
// Insertions, deletions, changes and swaps of neighbours.
int editDistance(std::string_view a, std::string_view b);

// Control characters and bad UTF-8 as \xNN, so that foreign text cannot steer a terminal or end a comment.
std::string printable(std::string_view text);
// `text`, printable.
std::string quote(std::string_view text);
// "`a`, `b` and `c`", or "`a`, `b` and 7 more".
std::string quotedList(const Names& names, std::size_t most = 8);
// "1 node", "2 nodes".
std::string counted(std::size_t count, std::string_view noun);

// The whole of `text` as an integer.
template <class T = int> std::optional<T> parseNumber(std::string_view text, int base = 10) {
    T value{};
    const char* first = std::to_address(text.begin());
    const auto [end, error] = std::from_chars(first, first + text.size(), value, base);
    return error == std::errc() && end == first + text.size() ? std::optional(value) : std::nullopt;
}
// The decimal number that `text` starts with, as in "2.5 Gb/sec", in any locale.
std::optional<double> leadingDecimal(std::string_view text);

template <class Range, class T> bool contains(const Range& range, const T& value) {
    return std::find(std::begin(range), std::end(range), value) != std::end(range);
}

} // namespace weft
