#pragma once

#include "model/Cluster.h"

namespace weft {

// One fact that differs. A side without a value is one where the thing is absent.
struct Difference {
    std::string node;
    std::string what; // "mlx5_3 rate"
    std::optional<std::string> before;
    std::optional<std::string> after;
    bool operator==(const Difference&) const = default;
};

// Only facts seen on both sides are compared. NICs are paired by PCI address, so a shifted name is one change.
// The two may be one node at two times, or as its host and a job see it.
std::vector<Difference> diffNodes(const Node& before, const Node& after);

// Nodes are paired by any of their names. In the order of `after`, then the nodes that are gone.
std::vector<Difference> diffClusters(const Cluster& before, const Cluster& after);

// Cables that moved, came or went, each once, under the host or the switch at one end. diffClusters ends with these.
std::vector<Difference> diffCables(const Cluster& before, const Cluster& after);

// Where `node` departs from most other nodes of `cluster`, whose value is in `before`.
// What is each node's own, such as addresses and GUIDs, is left out.
std::vector<Difference> diffFromPeers(const Cluster& cluster, const Node& node);
std::vector<Difference> diffAllFromPeers(const Cluster& cluster);

} // namespace weft
