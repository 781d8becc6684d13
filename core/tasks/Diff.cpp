#include "tasks/Diff.h"

#include <fmt/format.h>

namespace weft {

Result<std::vector<Difference>> diffSnapshots(const Cluster& first, const Cluster* second, const std::string& node) {
    if (node.empty() && second)
        return diffClusters(first, *second);
    if (!second && first.nodes.size() < 2)
        return fail("a node can be compared with its peers only in a snapshot of several; or give two snapshots");
    if (node.empty())
        return diffAllFromPeers(first);
    const Node* before = first.node(node);
    const Node* after = second ? second->node(node) : before;
    if (!before || !after)
        return fail(fmt::format("the {}snapshot has no node {}", !second ? "" : before ? "new " : "old ", quote(node)));
    return second ? diffNodes(*before, *after) : diffFromPeers(first, *before);
}

} // namespace weft
