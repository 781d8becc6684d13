#pragma once

#include <string_view>
#include <vector>

namespace weft::jobfile {

// Whether a variable belongs to NCCL, RCCL, UCX or what they run on.
bool isFabricName(std::string_view name);
// Whether the ranks also read it, unlike NCCL_HOME or a name that the script made up.
bool isFabricVariable(std::string_view name);

// The name of a fabric variable in a text of any format.
struct Mention {
    std::size_t offset = 0;
    std::string_view name;
    bool isInRemark = false;
    bool isRead = false;      // $NAME
    bool isForwarded = false; // -x NAME
    bool isBare = false;      // at the end of the text, or an item of a list
    bool isAssigned = false;  // NAME=
    bool hasValue = false;    // in another form: NAME = 1, NAME 1, or {name: NAME, value: 1}
};

std::vector<Mention> mentionsIn(std::string_view text);

} // namespace weft::jobfile
