#include "tasks/Show.h"

#include "base/HostRange.h"

#include <fmt/format.h>

namespace weft {

Result<const NodeNics*> findNode(const Assessment& assessment, std::string_view name) {
    const Cluster& cluster = assessment.cluster;
    if (const Node* node = cluster.node(name))
        return &assessment.fabric.of(*node);
    if (const auto dead = std::ranges::find(cluster.unreachable, name, &UnreachableNode::name);
        dead != cluster.unreachable.end())
        return fail(fmt::format("{} did not answer the probe: {}", quote(name), printable(dead->reason)));
    Names known;
    for (const Node& node : cluster.nodes)
        known.push_back(node.name);
    return fail(fmt::format("no node is called {}; the snapshot has {}", quote(name),
                            known.empty() ? "none" : printable(foldHosts(known))));
}

Verdict verdictOn(const Verdict& verdict, const std::string& node) {
    const auto applies = [&node](const auto& item) { return item.nodes.empty() || contains(item.nodes, node); };
    Verdict own{.assumptions = verdict.assumptions, .judged = {node}};
    std::ranges::copy_if(verdict.findings, std::back_inserter(own.findings), applies);
    std::ranges::copy_if(verdict.suppressed, std::back_inserter(own.suppressed), applies);
    std::ranges::copy_if(verdict.unchecked, std::back_inserter(own.unchecked), applies);
    return own;
}

} // namespace weft
