#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

namespace re2 {
class RE2;
}

namespace weft::paste {

// A regular expression over bytes. One that does not compile matches nothing.
class Pattern {
public:
    // Numbered from 0; a group that took no part is empty.
    using Groups = std::vector<std::string_view>;

    explicit Pattern(std::string_view expression, bool ignoreCase = false);

    // The first match anywhere in `text`.
    std::optional<Groups> find(std::string_view text) const;
    bool isIn(std::string_view text) const;

private:
    std::shared_ptr<const re2::RE2> m_compiled;
};

} // namespace weft::paste
