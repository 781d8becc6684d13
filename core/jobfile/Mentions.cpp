#include "jobfile/Mentions.h"

#include "catalog/Catalog.h"
#include "jobfile/Traced.h"

#include <re2/re2.h>

namespace weft::jobfile {
namespace {

bool isCapitalOrDigit(char c) { return (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_'; }

// Follows the quotes of a text's lines, to tell where a remark starts.
class RemarkFinder {
public:
    explicit RemarkFinder(std::string_view text) : m_text(text) {}

    // Offsets must not go back.
    bool isInRemark(std::size_t offset) {
        for (; m_at < offset; ++m_at) {
            const char c = m_text[m_at];
            if (c == '\n') {
                m_quote = 0;
                m_isInRemark = false;
            } else if (!m_isInRemark) {
                take(c);
            }
        }
        return m_isInRemark;
    }

private:
    void take(char c) {
        const std::string_view rest = m_text.substr(m_at);
        if (c == '\\' && m_quote != '\'' && !rest.starts_with("\\\n")) {
            ++m_at;
        } else if (m_quote != 0) {
            m_quote = c == m_quote ? '\0' : m_quote;
        } else if (c == '"' || c == '\'') {
            const std::size_t close = rest.find_first_of(std::string{c, '\n'}, 1);
            m_quote = close != std::string_view::npos && rest[close] == c ? c : '\0';
        } else if (c == '#' && (m_at == 0 || hasText(" \t\n;\xbf", m_text.substr(m_at - 1, 1)))) {
            // A scheduler reads its directives, and `env` its options.
            m_isInRemark = !startsWithAnyOf(rest, "#SBATCH #PBS #BSUB #COBALT #FLUX #PJM #$ #!");
        }
    }

    std::string_view m_text;
    std::size_t m_at = 0;
    char m_quote = 0;
    bool m_isInRemark = false;
};

bool readsVariable(std::string_view before, std::string_view after) {
    if (before.ends_with("${"))
        return !after.starts_with('=') && !after.starts_with(":=");
    return before.ends_with('$') || before.ends_with("${#") || before.ends_with("${!") ||
           (before.ends_with("$(") && after.starts_with(')'));
}

bool startsWithValue(std::string_view after) {
    static const RE2 value(R"([ \t]+(?:=|\d+(?:[^>\w./]|$))|["']?,\s*["']?value)", RE2::Latin1);
    const std::string_view first = after.substr(0, 32);
    re2::StringPiece start(first.data(), first.size());
    return RE2::Consume(&start, value);
}

} // namespace

bool isFabricName(std::string_view name) {
    return hasText(name, "CCL") || name.starts_with("UCX_") || name.starts_with("FI_") || name.starts_with("SHARP_") ||
           name.starts_with("GLOO_") || isOfOtherLibrary(name);
}

bool isFabricVariable(std::string_view name) {
    // libfabric's constants start as its variables do.
    if (name.starts_with("FI_"))
        return startsWithAnyOf(name.substr(3),
                               "PROVIDER EFA_ CXI_ MR_CACHE LOG_ HMEM_ OFI_ VERBS_ TCP_ SOCKETS_ PSM SHM_ OPX_ FORK_");
    return isFabricName(name) && !name.ends_with('_') && isReadByRanks(name);
}

std::vector<Mention> mentionsIn(std::string_view text) {
    std::vector<Mention> mentions;
    RemarkFinder remarks(text);
    for (std::size_t at = 0, end = 0; at < text.size(); at = end + 1) {
        for (end = at; end < text.size() && isCapitalOrDigit(text[end]);)
            ++end;
        if (end - at < 4)
            continue;
        std::string_view name = text.substr(at, end - at);
        if (name.starts_with("APPTAINERENV_") || name.starts_with("SINGULARITYENV_"))
            name.remove_prefix(name.find('_') + 1);
        const std::string_view before = text.substr(0, at);
        const std::string_view after = text.substr(end);
        if (!isFabricVariable(name) || nameLength(after) > 0)
            continue;
        const bool isAssigned = after.starts_with('=') || after.starts_with("+=");
        mentions.push_back({.offset = end - name.size(),
                            .name = name,
                            .isInRemark = remarks.isInRemark(at),
                            .isRead = readsVariable(before, after),
                            .isForwarded = !isAssigned && (before.ends_with("-x ") || before.ends_with("-e ")),
                            .isBare = after.empty() || after.starts_with(',') || after.starts_with(';'),
                            .isAssigned = isAssigned,
                            .hasValue = startsWithValue(after)});
    }
    return mentions;
}

} // namespace weft::jobfile
