#pragma once

#include "base/Decode.h"
#include "model/Job.h"

namespace weft {

inline bool isRemarkOrBlank(std::string_view line) { return trim(line).empty() || trim(line).starts_with('#'); }

// A file as stored, which turns offsets into lines and columns.
class Source {
public:
    Source(std::string name, std::string text);

    const std::string& name() const { return m_name; }
    const std::string& text() const { return m_text; }
    Span span(std::size_t offset, std::size_t length) const;
    // `part` must point into text().
    Span span(std::string_view part) const;
    // Without the BOM and the line ends.
    std::vector<std::string_view> lines() const;

private:
    std::string m_name;
    std::string m_text;
    std::vector<std::size_t> m_lineStarts;
};

} // namespace weft
