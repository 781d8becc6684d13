#include "jobfile/Typography.h"

#include "base/Text.h"

#include <fmt/format.h>

#include <utility>

namespace weft {

std::string_view typographyIn(std::string_view text) {
    static constexpr std::pair<std::string_view, std::string_view> characters[] = {
        {"\u00a0", "a no-break space"},
        {"\u202f", "a no-break space"},
        {"\u2007", "a no-break space"},
        {"\u2002", "a wide space"},
        {"\u2003", "a wide space"},
        {"\u3000", "a wide space"},
        {"\u2009", "a thin space"},
        {"\u200b", "a zero-width space"},
        {"\u2060", "a zero-width space"},
        {"\ufeff", "a zero-width space"},
        {"\u00ad", "a soft hyphen"},
        {"\u2010", "a dash"},
        {"\u2011", "a dash"},
        {"\u2012", "a dash"},
        {"\u2013", "a dash"},
        {"\u2014", "a dash"},
        {"\u2212", "a dash"},
        {"\u2018", "a curly quote"},
        {"\u2019", "a curly quote"},
        {"\u201c", "a curly quote"},
        {"\u201d", "a curly quote"},
        {"\u201e", "a curly quote"},
        {"\uff0c", "a full-width comma"},
        {"\uff1d", "a full-width equals sign"}};
    for (; !text.empty(); text.remove_prefix(1)) {
        if (static_cast<unsigned char>(text.front()) < 0xc2)
            continue;
        for (const auto& [bytes, name] : characters)
            if (text.starts_with(bytes))
                return name;
    }
    return {};
}

std::string typographyHint(std::string_view text, int errorLine) {
    int number = 0;
    for (const std::string_view line : splitLines(text.substr(text.starts_with("\ufeff") ? 3 : 0))) {
        const std::string_view character = trim(line).starts_with('#') ? "" : typographyIn(line);
        if (++number <= errorLine && !character.empty())
            return fmt::format("; line {} holds {}", number, character);
    }
    return {};
}

} // namespace weft
