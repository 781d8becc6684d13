// The expansions that need no state.
#include "jobfile/Expander.h"

#include <fmt/format.h>

namespace weft::jobfile {
namespace {

// Matching is tried at each position, so longer values would take too long.
constexpr std::size_t longestMatchedValue = 512;

std::optional<std::size_t> matchLength(std::string_view text, const std::string& pattern, bool atEnd, bool longest) {
    if (pattern.find_first_of("*?[\\") == std::string::npos)
        return (atEnd ? text.ends_with(pattern) : text.starts_with(pattern)) ? std::optional(pattern.size())
                                                                             : std::nullopt;
    for (std::size_t i = 0; i <= text.size(); ++i) {
        const std::size_t length = longest ? text.size() - i : i;
        if (matchesPattern(atEnd ? text.substr(text.size() - length) : text.substr(0, length), pattern))
            return length;
    }
    return std::nullopt;
}

bool isMatchable(const Traced& value, const std::string& pattern) {
    return value.isKnown() &&
           (value.size() <= longestMatchedValue || pattern.find_first_of("*?[\\") == std::string::npos);
}

std::vector<Traced> braceSequence(const Traced& inside) {
    const std::string spaced = replaceAll(inside.chars(), "..", "\n");
    const auto bounds = split(spaced, '\n');
    if (bounds.size() < 2 || bounds.size() > 3)
        return {};
    const bool isLetters =
        bounds[0].size() == 1 && bounds[1].size() == 1 && nameLength(bounds[0]) + nameLength(bounds[1]) == 2;
    const auto first = isLetters ? std::optional<int>(bounds[0].front()) : parseNumber(bounds[0]);
    const auto last = isLetters ? std::optional<int>(bounds[1].front()) : parseNumber(bounds[1]);
    const auto step = bounds.size() == 3 ? parseNumber(bounds[2]) : 1;
    if (!first || !last || !step)
        return {};
    const auto isPadded = [](std::string_view bound) { return bound.size() > 1 && bound.starts_with('0'); };
    const std::size_t width =
        isPadded(bounds[0]) || isPadded(bounds[1]) ? std::max(bounds[0].size(), bounds[1].size()) : 1;
    const std::int64_t stride = std::max<std::int64_t>(std::abs(std::int64_t{*step}), 1) * (*last < *first ? -1 : 1);
    const std::int64_t count = (std::int64_t{*last} - *first) / stride + 1;
    if (std::cmp_greater(count, mostLoopTurns) || width > longestMatchedValue)
        return {Traced::hole(inside.extent())};
    std::vector<Traced> items;
    for (std::int64_t i = 0; i < count; ++i) {
        const std::int64_t item = *first + i * stride;
        items.emplace_back(isLetters ? std::string(1, static_cast<char>(item)) : fmt::format("{:0{}}", item, width),
                           inside.extent());
    }
    return items;
}

} // namespace

Traced withoutAffix(const Traced& value, std::string_view operation, const std::string& pattern) {
    const std::size_t slash = value.chars().rfind('/');
    if (value.is(nodeName) && pattern == ".*" && operation.starts_with('%'))
        return value;
    if (operation == "%" && pattern == "/*" && slash != std::string::npos && value.slice(slash).isKnown())
        return value.slice(0, slash);
    if (!isMatchable(value, pattern))
        return Traced::hole(value.extent());
    const bool atEnd = operation.starts_with('%');
    const std::size_t length = matchLength(value.chars(), pattern, atEnd, operation.size() == 2).value_or(0);
    return atEnd ? value.slice(0, value.size() - length) : value.slice(length);
}

Traced withReplacement(const Traced& value, std::string_view operation, const std::string& pattern,
                       const Traced& replacement) {
    // From bash 5.2, & stands for the match.
    if (!isMatchable(value, pattern) || hasText(replacement.chars(), "&") ||
        value.size() * replacement.size() > largestValue)
        return Traced::hole(value.extent());
    if (operation == "/#" || operation == "/%") {
        const auto length = matchLength(value.chars(), pattern, operation == "/%", true);
        return !length             ? value
               : operation == "/%" ? value.slice(0, value.size() - *length).append(replacement)
                                   : Traced(replacement).append(value, *length);
    }
    if (value.empty())
        return pattern == "*" ? replacement : value;
    Traced result;
    for (std::size_t at = 0; at < value.size();) {
        const std::size_t length =
            matchLength(std::string_view(value.chars()).substr(at), pattern, false, true).value_or(0);
        result.append(length > 0 ? replacement : value.slice(at, 1));
        at += std::max<std::size_t>(length, 1);
        if (length > 0 && operation == "/")
            return result.append(value, at);
    }
    return result;
}

std::optional<std::vector<Word>> expandBraces(const Word& word) {
    for (std::size_t p = 0; p < word.parts.size(); ++p) {
        const Traced& text = word.parts[p].text;
        for (std::size_t open = 0; !word.parts[p].quoted && (open = text.chars().find('{', open)) != std::string::npos;
             ++open) {
            const std::size_t close = text.chars().find_first_of("{}", open + 1);
            if (close == std::string::npos || text.chars()[close] == '{')
                continue;
            const Traced inside = text.slice(open + 1, close - open - 1);
            std::vector<Traced> items = hasText(inside.chars(), ",") ? inside.split(',') : braceSequence(inside);
            if (items.size() * word.written.size() > mebibyte)
                items = {Traced::hole(word.place)};
            std::vector<Word> words(items.size(), word);
            for (std::size_t i = 0; i < items.size(); ++i)
                words[i].parts[p].text = text.slice(0, open).append(items[i]).append(text, close + 1);
            if (!words.empty())
                return words;
        }
    }
    return std::nullopt;
}

} // namespace weft::jobfile
