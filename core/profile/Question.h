#pragma once

#include "base/Text.h"

#include <cstdint>

namespace weft {

// What a question is about, in the order in which they are listed.
enum class Step : std::uint8_t { Fabric, Job, Placement, Tuning };

// Something that Weft cannot see, or that the user may want otherwise. Every answer is text.
struct Question {
    enum class Kind : std::uint8_t {
        Choice, // the id of one of `choices`
        Flag,   // "yes" or "no"
        Number,
        Text,  // `choices`, if any, are suggestions
        Words, // a list, separated and quoted as in a shell; nothing is expanded
    };
    struct Option {
        std::string id;
        std::string label;
    };

    std::string id;
    Step step = Step::Fabric;
    Kind kind = Kind::Text;
    std::string text;
    std::string help;
    std::vector<Option> choices;
    std::string prefilled; // empty when Weft has nothing to offer
    std::string reason;    // for the pre-filled answer
    bool required = false; // there is no export without an answer

    std::string answer;  // in effect: the plan's, or else the pre-filled one
    bool given = false;  // by the plan
    std::string problem; // why `answer` cannot be used, if it cannot
    std::string open;    // what happens for want of an answer, if Weft has none and can do without
};

// "Fabric", "Job", "Placement", "Tuning".
std::string_view nameOf(Step step);

} // namespace weft
