#include "repository/PathPatterns.h"

#include "base/Decode.h"

#include <fnmatch.h>

#include <ranges>

namespace weft {
namespace {

std::string_view withoutTrailingBlanks(std::string_view line) {
    std::size_t end = 0;
    for (std::size_t at = 0; at < line.size(); ++at) {
        if (line[at] == '\\')
            end = ++at + 1;
        else if (line[at] != ' ')
            end = at + 1;
    }
    return line.substr(0, end);
}

// Between the slashes outside brackets. None if a bracket stays open, since git then matches nothing.
std::vector<std::string_view> partsOfPattern(std::string_view line) {
    std::vector<std::string_view> parts;
    std::size_t start = 0;
    bool isOpen = false;
    for (std::size_t at = 0; at < line.size(); ++at) {
        if (line[at] == '\\') {
            ++at;
        } else if (line[at] == '[' || line[at] == ']') {
            isOpen = line[at] == '[';
        } else if (line[at] == '/' && !isOpen) {
            parts.push_back(line.substr(start, at - start));
            start = at + 1;
        }
    }
    parts.push_back(line.substr(start));
    return isOpen ? std::vector<std::string_view>() : parts;
}

} // namespace

PathPatterns::PathPatterns(const Names& lines, bool ignoresCase) : m_ignoresCase(ignoresCase) {
    for (const std::string& line : lines)
        if (auto pattern = parse(line))
            m_patterns.push_back(std::move(*pattern));
}

PathPatterns PathPatterns::ofText(std::string_view text, bool ignoresCase) {
    const auto lines = splitLines(text.substr(text.starts_with(byteOrderMark) ? byteOrderMark.size() : 0));
    return PathPatterns(Names(lines.begin(), lines.end()), ignoresCase);
}

std::optional<PathPatterns::Pattern> PathPatterns::parse(std::string_view line) {
    line = withoutTrailingBlanks(line);
    if (line.starts_with('#'))
        return std::nullopt;
    Pattern pattern{.isNegated = line.starts_with('!'), .isForFolders = line.ends_with('/')};
    line.remove_prefix(pattern.isNegated ? 1 : 0);
    line.remove_suffix(pattern.isForFolders ? 1 : 0);
    if (!hasText(line, "/"))
        pattern.parts.emplace_back();
    line.remove_prefix(line.starts_with('/') ? 1 : 0);
    const auto parts = partsOfPattern(line);
    if (parts.empty() || contains(parts, ""))
        return std::nullopt;
    for (const std::string_view part : parts) {
        const bool isAnyDepth = part.size() > 1 && part.find_first_not_of('*') == std::string_view::npos;
        pattern.parts.emplace_back(isAnyDepth ? "" : part);
    }
    if (pattern.parts.back().empty()) // a/** is what a holds, and not a itself
        pattern.parts.emplace_back("*");
    return pattern;
}

bool PathPatterns::matches(const Names& parts, const Names& path) const {
    const auto fits = [this](const std::string& part, const std::string& name) {
        return fnmatch(part.c_str(), name.c_str(), m_ignoresCase ? FNM_CASEFOLD : 0) == 0;
    };
    if (!fits(parts.back(), path.back()))
        return false;
    // Only the latest `**` is ever widened, so many of them cost no more than one.
    std::size_t part = 0;
    std::size_t resumedPart = 0;
    std::size_t resumedName = 0;
    for (std::size_t name = 0; name < path.size();) {
        if (part < parts.size() && parts[part].empty()) {
            resumedPart = ++part;
            resumedName = name;
        } else if (part < parts.size() && fits(parts[part], path[name])) {
            ++part;
            ++name;
        } else if (resumedPart > 0) {
            part = resumedPart;
            name = ++resumedName;
        } else {
            return false;
        }
    }
    return part == parts.size();
}

std::optional<bool> PathPatterns::lastWordOn(std::string_view path, bool isFolder) const {
    if (m_patterns.empty())
        return std::nullopt;
    const auto pieces = split(path, '/');
    const Names names(pieces.begin(), pieces.end());
    for (const Pattern& pattern : std::views::reverse(m_patterns))
        if ((isFolder || !pattern.isForFolders) && matches(pattern.parts, names))
            return !pattern.isNegated;
    return std::nullopt;
}

bool PathPatterns::covers(std::string_view file) const {
    for (std::size_t end = file.find('/'); end != std::string_view::npos; end = file.find('/', end + 1))
        if (lastWordOn(file.substr(0, end), true) == true)
            return true;
    return lastWordOn(file, false) == true;
}

} // namespace weft
