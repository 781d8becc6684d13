#include "collect/Probe.h"
#include "remote/Exchange.h"
#include "snapshot/Succession.h"
#include "snapshot/Switches.h"

#include <set>

namespace weft {

Names unreachableHosts(const Cluster& cluster) {
    Names names;
    for (const UnreachableNode& node : cluster.unreachable)
        names.push_back(node.name);
    return names;
}

Names cancelledHosts(const Cluster& cluster) {
    Names names;
    for (const UnreachableNode& node : cluster.unreachable)
        if (node.reason == remote::cancelledReason)
            names.push_back(node.name);
    return names;
}

void dropNodes(Cluster& cluster, const Names& names) {
    const std::set<std::string> unwanted(names.begin(), names.end());
    const auto isUnwanted = [&unwanted](const auto& node) { return unwanted.contains(node.name); };
    std::erase_if(cluster.nodes, isUnwanted);
    std::erase_if(cluster.unreachable, isUnwanted);
}

Names dropTwins(Cluster& cluster) {
    Names said;
    std::vector<Node> once;
    std::unordered_map<std::string, std::size_t> placeOf;
    for (Node& node : cluster.nodes) {
        std::string cards;
        for (const Hca& hca : items(node.hcas))
            cards += hca.guid.value_or("");
        const bool isKnowable = node.hostname && !cards.empty() && node.seen.via == nameOf(Via::Ssh);
        const auto first =
            isKnowable ? placeOf.try_emplace(*node.hostname + '\n' + cards, once.size()).first->second : once.size();
        if (first == once.size()) {
            once.push_back(std::move(node));
            continue;
        }
        said.push_back(fmt::format("{} is the same machine as {}, and counts once", printable(node.name),
                                   printable(once[first].name)));
        node.name = once[first].name;
        if (node.seen.at >= once[first].seen.at)
            once[first] = std::move(node);
    }
    cluster.nodes = std::move(once);
    return said;
}

Cluster mergeProbe(Cluster earlier, Cluster fresh) {
    carryOver(earlier, fresh);
    std::map<std::string, std::size_t> places;
    for (const Node& node : earlier.nodes)
        places.emplace(node.name, static_cast<std::size_t>(&node - earlier.nodes.data()));
    // A host that was never tried loses nothing.
    const Names failedBefore = unreachableHosts(earlier);
    std::erase_if(fresh.unreachable, [&](const UnreachableNode& node) {
        return node.reason == remote::cancelledReason &&
               (places.contains(node.name) || contains(failedBefore, node.name));
    });
    const Names failed = unreachableHosts(fresh);
    std::set<std::string> tried(failed.begin(), failed.end());
    const std::set<std::string> lost = tried;
    const bool wasSorted = std::ranges::is_sorted(earlier.nodes, naturalLess, &Node::name);
    for (Node& node : fresh.nodes) {
        tried.insert(node.name);
        if (const auto place = places.find(node.name); place != places.end()) {
            earlier.nodes[place->second] = std::move(node);
        } else {
            earlier.nodes.push_back(std::move(node));
        }
    }
    std::erase_if(earlier.nodes, [&](const Node& node) { return lost.contains(node.name); });
    if (wasSorted)
        std::ranges::sort(earlier.nodes, naturalLess, &Node::name);
    std::erase_if(earlier.unreachable, [&](const UnreachableNode& node) { return tried.contains(node.name); });
    earlier.unreachable.insert(earlier.unreachable.end(), fresh.unreachable.begin(), fresh.unreachable.end());
    if (fresh.networkAttachments)
        earlier.networkAttachments = std::move(fresh.networkAttachments);
    dropTwins(earlier);
    takeCabling(earlier, fresh);
    joinSwitches(earlier);
    return earlier;
}

} // namespace weft
