#include "base/Text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fnmatch.h>
#include <utf8.h>

#include <numeric>

namespace weft {
namespace {

constexpr std::string_view blanks = " \t\r\n\v\f";

bool isDigit(char c) { return c >= '0' && c <= '9'; }
char lowerChar(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + ('a' - 'A')) : c; }

std::string_view takeDigits(std::string_view& text) {
    const auto digits = text.substr(0, text.find_first_not_of("0123456789"));
    text.remove_prefix(digits.size());
    return digits.substr(std::min(digits.find_first_not_of('0'), digits.size()));
}

// The length of the printable character that `text` starts with, or 0.
std::size_t printableLength(std::string_view text) {
    const auto* next = text.begin();
    if (utf8::find_invalid(next, next + std::min<std::size_t>(text.size(), 4)) == next)
        return 0;
    const auto point = utf8::unchecked::next(next);
    const bool isControl = point < 0x20 || (point >= 0x7f && point < 0xa0) || point == 0x2028 || point == 0x2029;
    return isControl ? 0 : static_cast<std::size_t>(next - text.begin());
}

} // namespace

std::string_view baseName(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string_view trim(std::string_view text) {
    const auto first = text.find_first_not_of(blanks);
    return first == std::string_view::npos ? text.substr(text.size())
                                           : text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> pieces;
    for (std::size_t end = 0; (end = text.find(separator)) != std::string_view::npos; text.remove_prefix(end + 1))
        pieces.push_back(text.substr(0, end));
    pieces.push_back(text);
    return pieces;
}

std::vector<std::string_view> splitWords(std::string_view text) {
    std::vector<std::string_view> words;
    for (std::size_t start = 0; (start = text.find_first_not_of(blanks, start)) != std::string_view::npos;) {
        words.push_back(text.substr(start, text.find_first_of(blanks, start) - start));
        start += words.back().size();
    }
    return words;
}

std::vector<std::string_view> splitLines(std::string_view text) {
    auto lines = split(text, '\n');
    if (lines.back().empty())
        lines.pop_back();
    for (auto& line : lines)
        if (line.ends_with('\r'))
            line.remove_suffix(1);
    return lines;
}

std::string join(const Names& pieces, std::string_view separator) {
    return fmt::format("{}", fmt::join(pieces, separator));
}

std::string lower(std::string_view text) {
    std::string result(text);
    std::ranges::transform(result, result.begin(), lowerChar);
    return result;
}

std::string upper(std::string_view text) {
    std::string result(text);
    for (char& c : result)
        if (c >= 'a' && c <= 'z')
            c = static_cast<char>(c - ('a' - 'A'));
    return result;
}

std::string replaceAll(std::string_view text, std::string_view from, std::string_view to) {
    std::string result;
    for (std::size_t at = 0; !from.empty() && (at = text.find(from)) != std::string_view::npos;) {
        result.append(text.substr(0, at)).append(to);
        text.remove_prefix(at + from.size());
    }
    return result.append(text);
}

bool equalIgnoringCase(std::string_view a, std::string_view b) {
    return std::ranges::equal(a, b, {}, lowerChar, lowerChar);
}

bool naturalLess(std::string_view a, std::string_view b) {
    const bool tieBreak = a < b;
    while (!a.empty() && !b.empty()) {
        if (isDigit(a.front()) && isDigit(b.front())) {
            const auto left = takeDigits(a);
            const auto right = takeDigits(b);
            if (left != right)
                return left.size() != right.size() ? left.size() < right.size() : left < right;
        } else if (a.front() != b.front()) {
            return a.front() < b.front();
        } else {
            a.remove_prefix(1);
            b.remove_prefix(1);
        }
    }
    return a.empty() && b.empty() ? tieBreak : a.empty();
}

void sortUnique(Names& names) {
    std::ranges::sort(names, naturalLess);
    names.erase(std::unique(names.begin(), names.end()), names.end());
}

bool matchesPattern(std::string_view text, std::string_view pattern) {
    if (pattern.find_first_of("*?[\\") == std::string_view::npos)
        return text == pattern;
    return fnmatch(std::string(pattern).c_str(), std::string(text).c_str(), 0) == 0;
}

int editDistance(std::string_view a, std::string_view b) {
    std::vector<int> older(b.size() + 1);
    std::vector<int> previous(b.size() + 1);
    std::vector<int> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (std::size_t i = 1; i <= a.size(); ++i) {
        older.swap(previous);
        previous.swap(row);
        row[0] = static_cast<int>(i);
        for (std::size_t j = 1; j <= b.size(); ++j) {
            row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = std::min(row[j], older[j - 2] + 1);
        }
    }
    return row.back();
}

std::string printable(std::string_view text) {
    std::string result;
    while (!text.empty()) {
        const std::size_t length = printableLength(text);
        if (length > 0)
            result += text.substr(0, length);
        else
            result += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
        text.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return result;
}

std::string quote(std::string_view text) { return "`" + printable(text) + "`"; }

std::string quotedList(const Names& names, std::size_t most) {
    const std::size_t shown = names.size() > most + 1 ? most : names.size();
    std::string text;
    for (std::size_t i = 0; i < shown; ++i)
        text += (i == 0 ? "" : i + 1 == names.size() ? " and " : ", ") + quote(names[i]);
    return shown < names.size() ? fmt::format("{} and {} more", text, names.size() - shown) : text;
}

std::string counted(std::size_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::optional<double> leadingDecimal(std::string_view text) {
    text = trim(text);
    if (text.empty() || !isDigit(text.front()))
        return std::nullopt;
    double digits = 0;
    double scale = 1;
    bool afterPoint = false;
    for (const char c : text.substr(0, 30)) {
        if (c == '.' && !afterPoint) {
            afterPoint = true;
        } else if (isDigit(c)) {
            digits = digits * 10 + (c - '0');
            scale *= afterPoint ? 10 : 1;
        } else {
            break;
        }
    }
    return digits / scale;
}

} // namespace weft
