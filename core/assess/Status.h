#pragma once

#include "model/Finding.h"

#include <array>
#include <compare>
#include <span>
#include <unordered_map>

namespace weft {

// How well a node or a port is. Unchecked is for one of which too little was seen to judge its rails.
enum class Level : std::uint8_t { Good, Unchecked, Warning, NoAnswer, Error };
// As they are counted and drawn.
constexpr std::array<Level, 5> nodeLevels{Level::Good, Level::Warning, Level::Error, Level::NoAnswer, Level::Unchecked};

// As the state of a node: ready, unknown, degraded, unreachable and broken.
std::span<const std::string_view> spellings(Level);

struct Status {
    Level level = Level::Good;
    std::vector<const Finding*> why; // errors, then warnings; of a node that did not answer, its last ones

    bool isFaulty() const { return !why.empty(); }
    auto operator<=>(const Status&) const = default;
};

using StatusByNode = std::unordered_map<std::string, Status>;

// A node, or with `port` one of its ports.
struct Part {
    std::string_view node;
    std::string_view port; // as in Nic::label
};

} // namespace weft
