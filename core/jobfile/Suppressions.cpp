#include "jobfile/Formats.h"

namespace weft::jobfile {
namespace {

// The lines, from 0, of the continued command or the YAML `env` entry that holds `index`.
std::pair<std::size_t, std::size_t> entryAround(const std::vector<std::string_view>& lines, std::size_t index) {
    const auto joinsNext = [&](std::size_t i) {
        const std::string_view next = trim(lines[i + 1]);
        return lines[i].ends_with('\\') || (trim(lines[i]).starts_with("- name:") && next.starts_with("value")) ||
               (trim(lines[i]).starts_with("- value:") && next.starts_with("name:"));
    };
    std::size_t first = index;
    std::size_t last = index;
    while (first > 0 && joinsNext(first - 1))
        --first;
    while (last + 1 < lines.size() && joinsNext(last))
        ++last;
    return {first, last};
}

} // namespace

std::vector<Suppression> suppressionsIn(const Source& source) {
    constexpr std::size_t mostSuppressions = 1000;
    std::vector<Suppression> found;
    const auto lines = source.lines();
    for (std::size_t i = 0; i < lines.size() && found.size() < mostSuppressions; ++i) {
        const std::size_t tag = lines[i].find("weft:");
        if (tag == std::string_view::npos || !trim(lines[i].substr(0, tag)).ends_with('#'))
            continue;
        const std::string_view rest = trim(lines[i].substr(tag + 5));
        const std::size_t open = rest.find('[');
        const std::size_t close = rest.find(']');
        const std::string_view verb = trim(rest.substr(0, open));
        if (!isOneOf(verb, "ignore ignore-file") || close == std::string_view::npos || close < open)
            continue;
        Suppression suppression{.reason = std::string(trim(rest.substr(close + 1))),
                                .where = source.span(trim(lines[i].substr(lines[i].rfind('#', tag))))};
        if (verb == "ignore") {
            std::size_t covered = i;
            while (covered + 1 < lines.size() && isRemarkOrBlank(lines[covered]))
                ++covered;
            const auto [first, last] = entryAround(lines, covered);
            suppression.line = static_cast<int>(first + 1);
            suppression.lastLine = static_cast<int>(last + 1);
        }
        for (const std::string_view rule : split(rest.substr(open + 1, close - open - 1), ',')) {
            suppression.rule = trim(rule);
            if (found.size() < mostSuppressions)
                found.push_back(suppression);
        }
    }
    return found;
}

std::optional<UcxLoad> ucxLoadIn(const Source& source) {
    constexpr std::string_view tag = "# weft: ucx-carries ";
    for (const std::string_view line : hasText(source.text(), tag) ? source.lines() : decltype(source.lines())())
        if (const std::string_view words = trim(line); words.starts_with(tag))
            if (const std::string_view load = trim(words.substr(tag.size())); isOneOf(load, "gpu-memory mpi-data"))
                return load == "gpu-memory" ? UcxLoad::GpuMemory : UcxLoad::MpiData;
    return std::nullopt;
}

} // namespace weft::jobfile
