#pragma once

#include "base/Text.h"

namespace weft {

// The lines of a .gitignore. libgit2's own matcher is not used: unlike git, it drops a `!` that undoes a line of
// another file, and a job would go unchecked.
class PathPatterns {
public:
    PathPatterns() = default;
    explicit PathPatterns(const Names& lines, bool ignoresCase = false);
    static PathPatterns ofText(std::string_view text, bool ignoresCase);

    // What the last line that matches says: true, or false after `!`. `path` starts at the patterns' folder.
    std::optional<bool> lastWordOn(std::string_view path, bool isFolder) const;
    // Whether it names this file, or a folder that holds it.
    bool covers(std::string_view file) const;

private:
    struct Pattern {
        Names parts; // between slashes; an empty one stands for any number of folders
        bool isNegated = false;
        bool isForFolders = false;
    };

    static std::optional<Pattern> parse(std::string_view line);
    bool matches(const Names& parts, const Names& path) const;

    std::vector<Pattern> m_patterns;
    bool m_ignoresCase = false;
};

} // namespace weft
