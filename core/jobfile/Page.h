#pragma once

#include "base/Decode.h"
#include "model/Finding.h"

namespace weft::jobfile {

// The text around a span.
class Page {
public:
    Page(const Job& job, const std::string& file) : m_file(file), m_text(job.texts.at(file)) {}

    std::string_view text() const { return m_text; }
    std::string_view between(std::size_t begin, std::size_t end) const {
        return m_text.substr(begin, std::max(begin, end) - begin);
    }
    char at(std::size_t offset) const { return offset < m_text.size() ? m_text[offset] : '\0'; }
    std::string lineBreak() const { return hasText(m_text, "\r\n") ? "\r\n" : "\n"; }
    std::size_t lineStart(std::size_t offset) const {
        const std::size_t start = m_text.substr(0, offset).rfind('\n') + 1;
        return start == 0 && m_text.starts_with(byteOrderMark) ? std::min(offset, byteOrderMark.size()) : start;
    }
    std::size_t lineEnd(std::size_t offset) const {
        return std::min(m_text.find_first_of("\r\n", offset), m_text.size());
    }
    std::size_t nextLine(std::size_t offset) const {
        return std::min(m_text.find('\n', offset), m_text.size() - 1) + 1;
    }
    std::string_view before(std::size_t offset) const { return between(lineStart(offset), offset); }
    std::string_view after(std::size_t offset) const { return between(offset, lineEnd(offset)); }
    std::string_view line(std::size_t offset) const { return between(lineStart(offset), lineEnd(offset)); }
    std::string_view previousLine(std::size_t offset) const {
        const std::size_t start = m_text.substr(0, offset).rfind('\n');
        return start == std::string_view::npos ? "" : after(lineStart(start));
    }
    std::string indent(std::size_t offset) const {
        return std::string(line(offset).substr(0, line(offset).find_first_not_of(" \t")));
    }
    std::size_t skipBlanks(std::size_t offset) const {
        return std::min(m_text.find_first_not_of(" \t", offset), m_text.size());
    }

    Edit replace(std::size_t begin, std::size_t end, const std::string& with) const {
        return {{.file = m_file, .offset = begin, .length = std::max(begin, end) - begin},
                replaceAll(with, "\n", lineBreak())};
    }
    Edit insert(std::size_t offset, const std::string& text) const { return replace(offset, offset, text); }
    Edit addLineAfter(std::size_t offset, const std::string& line) const {
        return insert(lineEnd(offset), "\n" + line);
    }
    Edit dropLines(std::size_t first, std::size_t last) const { return replace(lineStart(first), nextLine(last), ""); }

private:
    std::string m_file;
    std::string_view m_text;
};

} // namespace weft::jobfile
