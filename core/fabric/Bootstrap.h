#pragma once

#include "fabric/Nics.h"

#include <set>

namespace weft {

struct BootstrapPick {
    const Netdev* netdev = nullptr;    // null when there is none, or the interfaces were not seen
    std::vector<const Netdev*> rivals; // as good by all that was seen, though they may lead elsewhere
};

// Picks the interface on which the nodes of a job should find each other: one that is up, real and addressed.
// Best is the default route's, unless that faces the Internet and a private network joins the nodes. Rails come last.
class BootstrapPicker {
public:
    BootstrapPicker() = default;
    explicit BootstrapPicker(std::span<const NodeNics* const> nodes);
    BootstrapPick on(const NodeNics& node) const;

private:
    bool joinsAllNodes(const Prefix& own) const;

    std::size_t m_nodes = 0; // those with an address
    std::map<Prefix, std::set<Address>> m_addresses;
};

} // namespace weft
