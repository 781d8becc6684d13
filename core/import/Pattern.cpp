#include "import/Pattern.h"

#include <re2/re2.h>

namespace weft::paste {

Pattern::Pattern(std::string_view expression, bool ignoreCase) {
    RE2::Options options(RE2::Latin1);
    options.set_log_errors(false);
    options.set_case_sensitive(!ignoreCase);
    m_compiled = std::make_shared<const RE2>(std::string(expression), options);
}

bool Pattern::isIn(std::string_view text) const {
    return m_compiled->Match(text, 0, text.size(), RE2::UNANCHORED, nullptr, 0);
}

std::optional<Pattern::Groups> Pattern::find(std::string_view text) const {
    if (!isIn(text))
        return std::nullopt;
    const int count = m_compiled->NumberOfCapturingGroups() + 1;
    std::vector<re2::StringPiece> pieces(static_cast<std::size_t>(count));
    m_compiled->Match(text, 0, text.size(), RE2::UNANCHORED, pieces.data(), count);
    Groups groups;
    for (std::size_t i = 1; i < pieces.size(); ++i)
        groups.emplace_back(pieces[i].data(), pieces[i].size());
    return groups;
}

} // namespace weft::paste
