#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace weft {

struct LabLink {
    std::string id;
    std::string title;
};

// The built-in labs in which this rule is reported, starting with the one that is most about it.
std::vector<LabLink> labsForRule(std::string_view rule);

} // namespace weft
