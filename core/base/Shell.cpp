#include "base/Shell.h"

namespace weft {
namespace {

bool isNameCharacter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

} // namespace

std::string shellWord(std::string_view text) {
    const auto isPlain = [](char c) { return isNameCharacter(c) || hasText("@%+=:,./-", {&c, 1}); };
    // A leading "=" is harmless in sh, but zsh expands it and readers take "==" for a typo.
    if (!text.empty() && !text.starts_with('=') && std::ranges::all_of(text, isPlain))
        return std::string(text);
    return "'" + replaceAll(text, "'", R"('\'')") + "'";
}

std::string shellWords(const Names& words) {
    Names quoted;
    for (const std::string& word : words)
        quoted.push_back(shellWord(word));
    return join(quoted, " ");
}

bool isVariableName(std::string_view name) {
    return !name.empty() && (name.front() < '0' || name.front() > '9') && std::ranges::all_of(name, isNameCharacter);
}

} // namespace weft
