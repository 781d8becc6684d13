#include "fabric/SetRole.h"

#include <fmt/format.h>

#include <set>

namespace weft {

Result<Names> setRole(Cluster& cluster, std::string_view device, std::optional<Role> role, const Names& nodes) {
    std::set<const Node*> wanted;
    for (const std::string& name : nodes) {
        const Node* node = cluster.node(name);
        if (!node)
            return fail(fmt::format("the snapshot holds no facts of a node called {}", quote(name)));
        wanted.insert(node);
    }
    Names changed;
    Names others;
    forEachKnownNode(cluster, [&](Node& node) {
        if (!node.hcas || (!wanted.empty() && !wanted.contains(&node)))
            return;
        for (Hca& hca : *node.hcas) {
            if (hca.name == device) {
                hca.role = role;
                changed.push_back(node.name);
            } else if (!contains(others, hca.name)) {
                others.push_back(hca.name);
            }
        }
    });
    if (!changed.empty())
        return changed;
    sortUnique(others);
    return fail(fmt::format("no RDMA device is called {}{}", quote(device),
                            others.empty() ? "" : "; there are " + quotedList(others, 16)));
}

} // namespace weft
