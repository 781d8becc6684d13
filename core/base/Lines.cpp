#include "base/Lines.h"

#include "base/YamlText.h"

#include <utility>

namespace weft {
namespace {

// Indented, such a line still fits the preview in a window of 1366 pixels.
constexpr std::size_t wrapColumn = 92;

} // namespace

Lines& Lines::add(std::string line) {
    m_lines.push_back(std::move(line));
    return *this;
}

Lines& Lines::add(const Lines& lines, std::size_t indent) {
    for (const std::string& line : lines.m_lines)
        add(line.empty() ? line : std::string(indent, ' ') + line);
    return *this;
}

Lines& Lines::addCode(std::string_view code) {
    code.remove_prefix(1);
    const std::size_t margin = code.find_first_not_of(' ');
    for (const std::string_view line : splitLines(code))
        add(std::string(line.substr(std::min(margin, line.size()))));
    return *this;
}

Lines& Lines::comment(std::string_view text, std::string_view lead) {
    std::string line = "# " + std::string(lead);
    const std::size_t margin = line.size();
    for (const std::string_view raw : splitWords(text)) {
        std::string word = printable(raw);
        if (!isPlainYamlText(word))
            word = yamlQuoted(word);
        if (line.size() > margin && line.size() + 1 + word.size() > wrapColumn)
            add(std::exchange(line, "#" + std::string(margin - 1, ' ')));
        line += (line.size() > margin ? " " : "") + word;
    }
    return add(std::string(trim(line)));
}

Lines& Lines::command(const Names& words) {
    std::string line = words.front();
    for (std::size_t i = 1; i < words.size(); ++i) {
        if (line.size() + 1 + words[i].size() > wrapColumn)
            add(std::exchange(line, "   ") + " \\");
        line += " " + words[i];
    }
    return add(line);
}

Lines& Lines::blank() { return m_lines.empty() || m_lines.back().empty() ? *this : add(std::string()); }

std::string Lines::text() const { return join(m_lines, "\n") + "\n"; }

Lines shellFunction(std::string_view name, const Lines& body) {
    Lines function{std::string(name) + "() {"};
    return function.add(body.empty() ? Lines{":"} : body, 4).add("}");
}

} // namespace weft
