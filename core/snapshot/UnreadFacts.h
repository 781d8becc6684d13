#pragma once

#include "model/Cluster.h"

#include <set>

namespace weft {

// As the snapshot spells them.
using FactKeys = std::set<std::string_view>;

struct UnreadFacts {
    FactKeys keys;
    bool isPatchy = false; // a fact of one of these kinds was read on some parts of the node, and not on others
};

// Moves the facts that `fresh` did not read from `old` to it: those under the `wanted` keys, or with null all.
UnreadFacts moveUnreadFacts(Node& old, Node& fresh, const FactKeys* wanted = nullptr);

} // namespace weft
