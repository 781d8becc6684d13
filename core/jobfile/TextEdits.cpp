#include "jobfile/TextEdits.h"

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

void sortByOffset(std::vector<Edit>& edits) {
    std::ranges::stable_sort(edits, {}, [](const Edit& e) { return std::pair(e.where.offset, e.where.length); });
}

Names linesWithEnds(std::string_view text) {
    Names lines;
    while (!text.empty()) {
        lines.emplace_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
        text.remove_prefix(lines.back().size());
    }
    return lines;
}

std::vector<LineChange> lineChanges(std::string_view text, const Names& lines, const std::vector<Edit>& edits) {
    const auto lineStart = [&](std::size_t offset) { return text.substr(0, offset).rfind('\n') + 1; };
    std::vector<LineChange> changes;
    for (std::size_t next = 0; next < edits.size();) {
        const std::size_t begin = lineStart(edits[next].where.offset);
        std::size_t end = begin;
        std::vector<Edit> group;
        for (;
             next < edits.size() && (group.empty() || lineStart(edits[next].where.offset) < end || end == text.size());
             ++next) {
            end = std::min(text.find('\n', edits[next].where.offset + edits[next].where.length), text.size() - 1) + 1;
            end = std::min(end, text.size());
            group.emplace_back(edits[next]).where.offset -= begin;
        }
        const std::string_view old = text.substr(begin, end - begin);
        LineChange change{.first = static_cast<std::size_t>(std::ranges::count(text.substr(0, begin), '\n')),
                          .added = linesWithEnds(applyEdits(old, group))};
        change.last = change.first + linesWithEnds(old).size();
        for (; change.first < change.last && !change.added.empty() && lines[change.last - 1] == change.added.back();
             --change.last)
            change.added.pop_back();
        for (; change.first < change.last && !change.added.empty() && lines[change.first] == change.added.front();
             ++change.first)
            change.added.erase(change.added.begin());
        if (change.first < change.last || !change.added.empty())
            changes.push_back(std::move(change));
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

std::string applyEdits(std::string_view text, std::vector<Edit> edits) {
    sortByOffset(edits);
    std::string result;
    std::size_t at = 0;
    for (const Edit& edit : edits) {
        const std::size_t begin = std::clamp(edit.where.offset, at, text.size());
        result.append(text.substr(at, begin - at)).append(edit.replacement);
        at = std::clamp(edit.where.offset + edit.where.length, begin, text.size());
    }
    return result.append(text.substr(at));
}

bool conflict(const Edit& a, const Edit& b) {
    const Span& x = a.where;
    const Span& y = b.where;
    if (x.file != y.file)
        return false;
    // Two that each open the same block, such as a Pod's `env:`, would leave it there twice.
    if (x.offset == y.offset && x.length == 0 && y.length == 0)
        return split(trim(a.replacement), '\n').front() == split(trim(b.replacement), '\n').front();
    return x.offset < y.offset + y.length && y.offset < x.offset + x.length;
}

std::string unifiedDiff(const std::string& file, std::string_view text, std::vector<Edit> edits) {
    sortByOffset(edits);
    const Names lines = linesWithEnds(text);
    const std::vector<LineChange> changes = lineChanges(text, lines, edits);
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
