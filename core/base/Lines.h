#pragma once

#include "base/Text.h"

namespace weft {

// A file under construction. An entry may hold newlines inside a quoted word, and indenting leaves those alone.
class Lines {
public:
    Lines() = default;
    Lines(std::initializer_list<std::string> lines) : m_lines(lines) {}

    Lines& add(std::string line);
    Lines& add(const Lines& lines, std::size_t indent = 0);
    // Several lines of code, as written in a raw string: its first newline and its margin are dropped.
    Lines& addCode(std::string_view code);
    // Wrapped, and harmless whatever it holds. `lead` starts the first line, and the others are aligned after it.
    Lines& comment(std::string_view text, std::string_view lead = {});
    // Shell words, with continuation lines where they get long.
    Lines& command(const Names& words);
    // At most one, and none at the start.
    Lines& blank();

    bool empty() const { return m_lines.empty(); }
    const Names& entries() const { return m_lines; }
    std::string text() const;

private:
    Names m_lines;
};

// NAME() { BODY }
Lines shellFunction(std::string_view name, const Lines& body);

} // namespace weft
