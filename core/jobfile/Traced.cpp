#include "jobfile/Traced.h"

namespace weft::jobfile {

Symbol inheritedValue(std::string_view name) {
    return firstInheritedValue | static_cast<Symbol>(std::hash<std::string_view>()(name));
}

Traced::Traced(std::string_view text, Place place) : m_chars(text), m_origins(text.size(), {place, anything}) {}

Traced Traced::hole(Place place, Symbol symbol) {
    Traced text;
    text.push(holeByte, place);
    text.m_origins.back().symbol = symbol;
    return text;
}

std::optional<Symbol> Traced::symbolAt(std::size_t index) const {
    return index < size() && m_chars[index] == holeByte ? std::optional(m_origins[index].symbol) : std::nullopt;
}

std::optional<std::size_t> Traced::find(Symbol symbol) const {
    for (std::size_t at = 0; (at = m_chars.find(holeByte, at)) != std::string::npos; ++at)
        if (m_origins[at].symbol == symbol)
            return at;
    return std::nullopt;
}

bool Traced::sameAs(const Traced& other) const {
    return m_chars == other.m_chars &&
           (isKnown() || std::ranges::equal(m_origins, other.m_origins, {}, &Origin::symbol, &Origin::symbol));
}

Place Traced::extent(std::size_t from, std::size_t to) const {
    constexpr std::uint32_t widestGap = 80; // quotes, an expansion, or a line's indentation
    Place whole;
    for (std::size_t i = from; i < std::min(to, size()); ++i) {
        const Place& next = m_origins[i].place;
        if (!whole)
            whole = next;
        else if (next.file == whole.file && next.end >= whole.end && next.begin <= whole.end + widestGap)
            whole.end = next.end;
    }
    return whole;
}

Traced Traced::slice(std::size_t from, std::size_t count) const {
    Traced part;
    part.append(*this, from, count);
    return part;
}

Traced Traced::trimmed(std::string_view blanks) const {
    const std::size_t first = m_chars.find_first_not_of(blanks);
    return first == std::string::npos ? Traced() : slice(first, m_chars.find_last_not_of(blanks) - first + 1);
}

std::vector<Traced> Traced::split(char separator) const {
    std::vector<Traced> pieces;
    std::size_t from = 0;
    for (std::size_t end = 0; (end = m_chars.find(separator, from)) != std::string::npos; from = end + 1)
        pieces.push_back(slice(from, end - from));
    pieces.push_back(slice(from));
    return pieces;
}

Traced& Traced::append(const Traced& other, std::size_t from, std::size_t count) {
    from = std::min(from, other.size());
    count = std::min(count, other.size() - from);
    m_chars.append(other.m_chars, from, count);
    const Origin* first = other.m_origins.data() + from;
    m_origins.insert(m_origins.end(), first, first + count);
    return *this;
}

void Traced::prepend(const Traced& other) {
    m_chars.insert(0, other.m_chars);
    m_origins.insert(m_origins.begin(), other.m_origins.begin(), other.m_origins.end());
}

void Traced::forget(Symbol first, Symbol last) {
    for (std::size_t at = 0; (at = m_chars.find(holeByte, at)) != std::string::npos; ++at)
        if (m_origins[at].symbol >= first && m_origins[at].symbol <= last)
            m_origins[at].symbol = anything;
}

bool isOneOf(std::string_view word, std::string_view words) {
    if (word.empty() || hasText(word, " "))
        return false;
    for (std::size_t at = 0; (at = words.find(word, at)) != std::string_view::npos; ++at) {
        const std::size_t end = at + word.size();
        if ((at == 0 || words[at - 1] == ' ') && (end == words.size() || words[end] == ' '))
            return true;
    }
    return false;
}

bool hasAnyOf(std::string_view text, std::string_view parts) {
    return std::ranges::any_of(splitWords(parts), [&](std::string_view part) { return hasText(text, part); });
}

bool startsWithAnyOf(std::string_view text, std::string_view prefixes) {
    return std::ranges::any_of(splitWords(prefixes), [&](std::string_view prefix) { return text.starts_with(prefix); });
}

std::size_t nameLength(std::string_view text) {
    std::size_t length = 0;
    for (const char c : text) {
        if (!((c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || (length > 0 && c >= '0' && c <= '9')))
            break;
        ++length;
    }
    return length;
}

} // namespace weft::jobfile
