#include "jobfile/Source.h"

namespace weft {

Source::Source(std::string name, std::string text) : m_name(std::move(name)), m_text(std::move(text)), m_lineStarts{0} {
    for (std::size_t at = 0; (at = m_text.find('\n', at)) != std::string::npos;)
        m_lineStarts.push_back(++at);
}

Span Source::span(std::size_t offset, std::size_t length) const {
    offset = std::min(offset, m_text.size());
    const auto next = std::ranges::upper_bound(m_lineStarts, offset);
    return {.file = m_name,
            .line = static_cast<int>(next - m_lineStarts.begin()),
            .column = static_cast<int>(offset - *std::prev(next) + 1),
            .offset = offset,
            .length = std::min(length, m_text.size() - offset)};
}

Span Source::span(std::string_view part) const {
    return span(static_cast<std::size_t>(part.data() - m_text.data()), part.size());
}

std::vector<std::string_view> Source::lines() const {
    return splitLines(std::string_view(m_text).substr(m_text.starts_with(byteOrderMark) ? byteOrderMark.size() : 0));
}

} // namespace weft
