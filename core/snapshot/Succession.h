#pragma once

#include "model/Cluster.h"

// What passes from a snapshot to the one that takes its place, and what does not.
namespace weft {

// Gives the NICs of `fresh` that have no role the one that the user gave them in `earlier`, and a node that did not
// answer its last facts. Real nodes take nothing from a demo or from stand-ins.
void carryOver(const Cluster& earlier, Cluster& fresh);
void keepRoles(std::span<const Hca> earlier, Node& fresh);

enum class Lineage : std::uint8_t {
    Unknown,
    Revision, // made from the earlier snapshot, or seen after it with its roles: a changed value is a newer one
};

// What only `earlier` knows, as in "it has `gpu03`"; empty if `later` knows as much.
std::string whatIsLost(const Cluster& earlier, const Cluster& later, Lineage lineage);

} // namespace weft
