#pragma once

#include "fabric/Nics.h"

// The facts about nodes that a profile can test, by name. docs/profiles.md lists them.
namespace weft {

using NodeList = std::vector<const NodeNics*>;

struct Fact {
    Names values;             // those of the most nodes; empty when they have none
    std::size_t agreeing = 0; // nodes with these values
    std::size_t seenOn = 0;   // nodes on which it was seen at all
};

Fact commonFact(std::string_view name, const NodeList& nodes);
bool isFactName(std::string_view name);

// How a fact goes into a sentence.
struct FactWording {
    enum class Style : std::uint8_t {
        Word,    // `lead` and the value: "the rails are RoCE"
        Name,    // the same, with the value in backticks
        Count,   // `lead` is what is counted
        Presence // `lead` is what the GPUs have or lack
    };
    std::string subject; // "the rails' technology"
    Style style = Style::Word;
    std::string lead;
};
FactWording wordingOf(std::string_view name);

} // namespace weft
