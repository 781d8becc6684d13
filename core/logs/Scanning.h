#pragma once

#include "base/Text.h"

#include <algorithm>

// Picks fields out of a line. Each returns nothing when its key is absent.
namespace weft::logs {

inline bool isDecimal(char c) { return c >= '0' && c <= '9'; }
inline bool isLetter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
inline bool isNameCharacter(char c) { return isDecimal(c) || isLetter(c) || c == '-' || c == '_' || c == '.'; }

// starts_with() for the path that every line takes: with a fixed length, it compiles to a comparison or two.
template <std::size_t Size> bool begins(std::string_view text, const char (&start)[Size]) {
    return text.size() >= Size - 1 && std::equal(start, start + Size - 1, text.begin());
}

// Where the next "NCCL INFO ", "NCCL WARN " or "NCCL ATTN " begins.
inline std::size_t findMarker(std::string_view line, std::size_t from) {
    for (auto at = line.find('N', from); at != std::string_view::npos; at = line.find('N', at + 1))
        if (begins(line.substr(at), "NCCL INFO ") || begins(line.substr(at), "NCCL WARN ") ||
            begins(line.substr(at), "NCCL ATTN "))
            return at;
    return std::string_view::npos;
}

// Where the run of characters that ends before `end` begins.
template <class Test> std::size_t startOfRun(std::string_view text, std::size_t end, Test belongs) {
    while (end > 0 && belongs(text[end - 1]))
        --end;
    return end;
}

inline std::string_view after(std::string_view text, std::string_view key) {
    const auto at = text.find(key);
    return at == std::string_view::npos ? std::string_view() : text.substr(at + key.size());
}

// All of `text` when it has none of `ends`.
inline std::string_view upTo(std::string_view text, std::string_view ends) {
    return text.substr(0, text.find_first_of(ends));
}

inline std::string_view wordAfter(std::string_view text, std::string_view key) {
    return upTo(trim(after(text, key)), " ,");
}

template <class T = int> std::optional<T> leadingNumber(std::string_view text, int base = 10) {
    T value{};
    const char* first = std::to_address(text.begin());
    return std::from_chars(first, first + text.size(), value, base).ec == std::errc() ? std::optional(value)
                                                                                      : std::nullopt;
}

template <class T = int> std::optional<T> numberAfter(std::string_view text, std::string_view key, int base = 10) {
    return leadingNumber<T>(trim(after(text, key)), base);
}

// "10.0.0.1<40123>" or "fe80::1%ib0<0>" without scope and port.
inline std::string_view bareAddress(std::string_view text) { return upTo(text, "%< "); }

} // namespace weft::logs
