#pragma once

#include "fabric/NvlinkDomains.h"
#include "model/Choices.h"
#include "model/View.h"

// Whether two nodes talk over NVLink or over the network, as NCCL's src/mnnvl.cc decides it.
namespace weft {

enum class NodeLink : std::uint8_t { Network, NvLink };
// "network" and "NVLink", for nameOf().
std::span<const std::string_view> spellings(NodeLink);

// One rank's part in that decision.
struct NvlinkUse {
    Membership membership;
    Choice<NodeLink> link; // to a node of its own domain that is as well prepared
    std::optional<std::int64_t> forcedClique;
    bool crossesCliques = false;

    // Whether the node has, or should have, NVLink to others.
    bool matters() const {
        return membership.isExpected || membership.hasJoined() || membership.kind == Membership::Kind::NotJoined;
    }
};

NvlinkUse predictNvlinkUse(const View& view, Membership membership);

// In a job on just these two. The reason names a node where they differ.
Choice<NodeLink> linkBetween(const NvlinkUse& first, std::string_view firstName, const NvlinkUse& second,
                             std::string_view secondName);

// "NVLink", "network", "fails" or "unknown".
std::string_view wordFor(const Choice<NodeLink>& link);

} // namespace weft
