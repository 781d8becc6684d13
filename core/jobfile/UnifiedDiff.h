#pragma once

#include <string>
#include <string_view>

namespace weft {

// As `diff -u` would show it, and `patch -p0` would apply it. Empty when nothing changes.
std::string unifiedDiff(const std::string& file, std::string_view before, std::string_view after);

} // namespace weft
