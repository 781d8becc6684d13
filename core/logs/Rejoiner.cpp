#include "logs/Rejoiner.h"

#include "logs/Scanning.h"

#include <utility>

namespace weft::logs {
namespace {

constexpr std::size_t widestTerminal = 320;
constexpr std::size_t longestWord = 45;
constexpr std::size_t longestJoined = 1U << 14U;

bool hasMarker(std::string_view line) { return findMarker(line, 0) != std::string_view::npos; }

bool endsAsNcclDoes(std::string_view line) {
    constexpr std::string_view endings[] = {"START", "COMPLETE", "<0>", "/GDRDMA"};
    return std::ranges::any_of(endings, [line](std::string_view ending) { return line.ends_with(ending); });
}

// Whether the pieces in `rest` supply the end that `line` lacks.
bool isBroken(std::string_view line, std::string_view rest) {
    if (endsAsNcclDoes(line))
        return false;
    std::string joined(line);
    for (int pieces = 0; pieces < 4 && !rest.empty(); ++pieces, rest = after(rest, "\n")) {
        const auto piece = trim(rest.substr(0, rest.find('\n')));
        if (hasMarker(piece))
            return false;
        if (endsAsNcclDoes(joined.append(piece)))
            return true;
        if (piece.size() + longestWord < line.size())
            return false;
    }
    return false;
}

} // namespace

std::optional<Rejoiner> Rejoiner::forText(std::string_view head) {
    std::size_t width = 0;
    std::size_t widestWithoutSpace = 0; // a terminal would keep the space after a full line
    std::vector<std::size_t> broken;
    for (std::string_view rest = head; !rest.empty() && width <= widestTerminal;) {
        auto line = rest.substr(0, rest.find('\n'));
        rest.remove_prefix(std::min(line.size() + 1, rest.size()));
        line.remove_suffix(line.ends_with('\r') ? 1 : 0);
        const auto marker = findMarker(line, 0);
        if (marker == std::string_view::npos)
            continue;
        width = std::max(width, line.size());
        if (!hasMarker(line.substr(marker + 1)) && isBroken(line, rest))
            broken.push_back(line.size());
        if (line.ends_with(" Init") && !rest.starts_with(' '))
            widestWithoutSpace = std::max(widestWithoutSpace, line.size());
    }
    // Writers that tear each other's lines do so anywhere.
    if (width > widestTerminal || broken.size() < 2 || std::ranges::min(broken) + longestWord < width)
        return std::nullopt;
    return Rejoiner(width, std::ranges::min(broken) + 1 >= width && widestWithoutSpace < width);
}

bool Rejoiner::continuesWith(std::string_view piece) const {
    const bool isNccls = hasMarker(m_open.text);
    if (m_lastWidth > m_width || piece.empty() || m_open.text.size() > longestJoined || (isNccls && hasMarker(piece)))
        return false;
    // A copy loses the space that ends a line.
    if (m_cutsWords)
        return m_lastWidth == m_width || (isNccls && m_lastWidth + 1 == m_width);
    return isNccls && m_lastWidth + 2 + upTo(piece, " ").size() > m_width;
}

std::optional<Rejoiner::Whole> Rejoiner::add(std::string_view piece, int number) {
    piece.remove_suffix(piece.ends_with('\r') ? 1 : 0);
    const bool continues = continuesWith(piece);
    const bool lostSpace = (!m_cutsWords || m_lastWidth < m_width) && !m_open.text.ends_with(' ');
    m_lastWidth = piece.size();
    if (continues) {
        m_open.text.append(lostSpace ? " " : "").append(piece);
        return std::nullopt;
    }
    Whole before = std::exchange(m_open, {std::string(piece), number});
    return before.number > 0 ? std::optional(std::move(before)) : std::nullopt;
}

} // namespace weft::logs
