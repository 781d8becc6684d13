#include "catalog/Condition.h"

#include "model/Version.h"

namespace weft {
namespace {

std::optional<bool> reaches(std::string_view value, std::string_view bound) {
    if (hasText(bound, ".")) {
        const auto version = Version::parse(value);
        const auto least = Version::parse(bound);
        if (!version || !least)
            return std::nullopt;
        return version->atLeast(least->series, least->release, least->patch == Version::lastPatch ? 0 : least->patch);
    }
    const auto number = leadingDecimal(value);
    const auto least = leadingDecimal(bound);
    return number && least ? std::optional(*number >= *least) : std::nullopt;
}

bool meetsAlternative(std::string_view value, std::string_view pattern) {
    if (pattern.starts_with(">="))
        return reaches(value, pattern.substr(2)) == true;
    if (pattern.starts_with('<'))
        return reaches(value, pattern.substr(1)) == false;
    return matchesPattern(value, pattern);
}

// The length of the "{name}" that `text` starts with, or 0.
std::size_t placeholderLength(std::string_view text) {
    const auto end = text.find_first_of("{}, $", 1);
    return text.starts_with('{') && end != text.npos && end > 1 && text[end] == '}' ? end + 1 : 0;
}

} // namespace

bool meetsPattern(std::string_view value, std::string_view pattern) {
    const bool negated = pattern.starts_with('!');
    const auto alternatives = split(pattern.substr(negated ? 1 : 0), '|');
    return std::ranges::any_of(alternatives, [value](auto one) { return meetsAlternative(value, one); }) != negated;
}

Names placeholders(std::string_view text) {
    Names names;
    fillPlaceholders(text, [&names](const std::string& name) { return names.emplace_back(name); });
    return names;
}

std::string fillPlaceholders(std::string_view text, const std::function<std::string(const std::string&)>& valueOf) {
    std::string filled;
    while (!text.empty()) {
        const std::size_t length = placeholderLength(text);
        const std::string piece =
            length > 0 ? valueOf(std::string(text.substr(1, length - 2))) : std::string(1, text[0]);
        if (piece.empty())
            return {};
        filled += piece;
        text.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return filled;
}

} // namespace weft
