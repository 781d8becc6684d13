#pragma once

#include <string>
#include <string_view>

namespace weft {

// The first 16 hex digits of its SHA-256. Stored files hold these, so it cannot change.
std::string digest(std::string_view bytes);

} // namespace weft
