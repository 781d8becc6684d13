#include "base/YamlText.h"

#include "base/Words.h"

#include <fmt/format.h>

namespace weft {
namespace {

// Characters that a YAML file may hold only as escapes.
constexpr std::pair<std::string_view, std::string_view> wideEscapes[] = {
    {"\xef\xbb\xbf", "\\uFEFF"}, {"\xef\xbf\xbe", "\\uFFFE"}, {"\xef\xbf\xbf", "\\uFFFF"}};

} // namespace

std::string yamlQuoted(std::string_view text) {
    std::string escaped;
    for (const char c : text) {
        if (c == '"' || c == '\\')
            escaped += {'\\', c};
        else if (c == '\n')
            escaped += "\\n";
        else if (static_cast<unsigned char>(c) < 0x20 || c == 0x7f)
            escaped += fmt::format("\\x{:02x}", static_cast<int>(c));
        else
            escaped += c;
    }
    for (const auto& [raw, escape] : wideEscapes)
        escaped = replaceAll(escaped, raw, escape);
    return '"' + escaped + '"';
}

std::string yamlScalar(std::string_view text) {
    const auto isLetter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
    const auto isSafe = [&](char c) { return isLetter(c) || hasText("0123456789_./-", {&c, 1}); };
    const Names keywords{"y", "n", "yes", "no", "on", "off", "true", "false", "null"};
    const bool isPlain = !text.empty() && (isLetter(text[0]) || text[0] == '/') && std::ranges::all_of(text, isSafe);
    return isPlain && !contains(keywords, lower(text)) ? std::string(text) : yamlQuoted(text);
}

bool isPlainYamlText(std::string_view text) {
    return isCarriable(text) && std::ranges::none_of(wideEscapes, [&](auto wide) { return hasText(text, wide.first); });
}

} // namespace weft
