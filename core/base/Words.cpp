#include "base/Words.h"

#include <utility>

namespace weft {

std::optional<Names> readWords(std::string_view text) {
    Names words;
    bool inWord = false;
    char openQuote = 0;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const char c = text[i];
        if (openQuote == 0 && (c == ' ' || c == '\t' || c == '\n')) {
            inWord = false;
            continue;
        }
        if (!std::exchange(inWord, true))
            words.emplace_back();
        const bool escapes = c == '\\' && i + 1 < text.size() &&
                             (openQuote == 0 || (openQuote == '"' && hasText("\"\\$`", text.substr(i + 1, 1))));
        if (escapes)
            words.back() += text[++i];
        else if (c == openQuote)
            openQuote = 0;
        else if (openQuote == 0 && (c == '\'' || c == '"'))
            openQuote = c;
        else
            words.back() += c;
    }
    return openQuote == 0 ? std::optional(words) : std::nullopt;
}

bool isCarriable(std::string_view text) {
    const std::string oneLine = replaceAll(replaceAll(text, "\n", " "), "\t", " ");
    return printable(oneLine) == oneLine;
}

bool isPlainName(std::string_view name) {
    const auto isPlain = [](char c) {
        return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || hasText("._-", {&c, 1});
    };
    return !name.empty() && name[0] != '-' && name[0] != '.' && std::ranges::all_of(name, isPlain);
}

} // namespace weft
