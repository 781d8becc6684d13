#include "jobfile/UnifiedDiff.h"

#include "base/Text.h"

#include <fmt/format.h>

#include <span>

namespace weft {
namespace {

constexpr std::size_t contextLines = 3;

// Lines from `first` up to `last`, and what takes their place.
struct LineChange {
    std::size_t first = 0;
    std::size_t last = 0;
    Names added;
};

Names linesWithEnds(std::string_view text) {
    Names lines;
    while (!text.empty()) {
        lines.emplace_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
        text.remove_prefix(lines.back().size());
    }
    return lines;
}

// The fewest lines to skip in both texts until they agree again.
std::pair<std::size_t, std::size_t> nextAgreement(std::span<const std::string> before,
                                                  std::span<const std::string> after) {
    constexpr std::size_t farthest = 400;
    for (std::size_t total = 1; total < std::min(before.size() + after.size(), farthest); ++total)
        for (std::size_t removed = 0; removed <= total; ++removed)
            if (removed < before.size() && total - removed < after.size() && before[removed] == after[total - removed])
                return {removed, total - removed};
    return {before.size(), after.size()};
}

// Fixes are small and far apart, so the nearest agreement is as good as the shortest diff.
std::vector<LineChange> lineChanges(std::span<const std::string> before, std::span<const std::string> after) {
    std::vector<LineChange> changes;
    for (std::size_t line = 0; line < before.size() || !after.empty();) {
        if (line < before.size() && !after.empty() && before[line] == after.front()) {
            ++line;
            after = after.subspan(1);
            continue;
        }
        const auto [removed, added] = nextAgreement(before.subspan(line), after);
        changes.push_back({line, line + removed, {after.data(), after.data() + added}});
        line += removed;
        after = after.subspan(added);
    }
    return changes;
}

// `shift` is how many lines the hunks before it have added.
std::string hunk(const Names& lines, std::span<const LineChange> changes, std::ptrdiff_t& shift) {
    const std::size_t first = changes.front().first - std::min(changes.front().first, contextLines);
    const std::size_t last = std::min(changes.back().last + contextLines, lines.size());
    std::string body;
    std::size_t newCount = 0;
    const auto show = [&](char mark, const std::string& line) {
        body += mark + line + (line.ends_with('\n') ? "" : "\n\\ No newline at end of file\n");
        newCount += mark == '-' ? 0 : 1;
    };
    std::size_t at = first;
    for (const LineChange& change : changes) {
        for (; at < change.last; ++at)
            show(at < change.first ? ' ' : '-', lines[at]);
        for (const std::string& line : change.added)
            show('+', line);
    }
    for (; at < last; ++at)
        show(' ', lines[at]);
    const std::string head = fmt::format("@@ -{},{} +{},{} @@\n", first + (last > first ? 1 : 0), last - first,
                                         static_cast<std::ptrdiff_t>(first) + shift + (newCount > 0 ? 1 : 0), newCount);
    shift += static_cast<std::ptrdiff_t>(newCount) - static_cast<std::ptrdiff_t>(last - first);
    return head + body;
}

} // namespace

std::string unifiedDiff(const std::string& file, std::string_view before, std::string_view after) {
    const Names lines = linesWithEnds(before);
    const std::vector<LineChange> changes = lineChanges(lines, linesWithEnds(after));
    std::string diff = changes.empty() ? "" : fmt::format("--- {0}\n+++ {0}\n", printable(file));
    std::ptrdiff_t shift = 0;
    for (std::size_t from = 0, to = 1; from < changes.size(); from = to++) {
        while (to < changes.size() && changes[to].first <= changes[to - 1].last + 2 * contextLines)
            ++to;
        diff += hunk(lines, std::span(changes).subspan(from, to - from), shift);
    }
    return diff;
}

} // namespace weft
