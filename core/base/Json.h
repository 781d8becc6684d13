#pragma once

#include <nlohmann/json.hpp>

namespace weft {

using Json = nlohmann::ordered_json;

// Text from nodes need not be UTF-8; bad bytes become U+FFFD instead of an exception.
inline std::string jsonText(const Json& json) {
    return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

} // namespace weft
