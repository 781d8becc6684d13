#pragma once

#include "model/Finding.h"

namespace weft {

// How well a node or a port is. Good needs the rules to have run, with all that they needed.
enum class Level : std::uint8_t { Good, Unchecked, Warning, NoAnswer, Error };

struct Status {
    Level level = Level::Good;
    std::vector<const Finding*> why; // errors, then warnings

    bool isFaulty() const { return !why.empty(); }
    auto operator<=>(const Status&) const = default;
};

// A node, or with `port` one of its ports.
struct Part {
    std::string_view node;
    std::string_view port; // as in Nic::label
};

} // namespace weft
