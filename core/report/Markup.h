#pragma once

#include "base/Text.h"

namespace weft {

// Printable, and safe as text or as a quoted attribute in SVG and HTML.
inline std::string escapedMarkup(std::string_view text) {
    const std::string escaped = replaceAll(replaceAll(printable(text), "&", "&amp;"), "<", "&lt;");
    return replaceAll(replaceAll(escaped, ">", "&gt;"), "\"", "&quot;");
}

} // namespace weft
