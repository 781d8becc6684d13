#include "profile/KubernetesFacts.h"

#include "base/Tally.h"
#include "catalog/Condition.h"

#include <fmt/format.h>

#include <set>

namespace weft {

std::int64_t usualAllocatable(const NodeList& nodes, const std::string& resource) {
    Tally<std::int64_t> counts;
    for (const NodeNics* node : nodes)
        if (const auto& offered = node->node->allocatable; offered && offered->contains(resource))
            if (const auto count = static_cast<std::int64_t>(leadingDecimal(offered->at(resource)).value_or(0));
                count > 0)
                counts.add(count);
    return counts.usual();
}

Names rdmaResources(const NodeList& nodes) {
    std::set<std::string> offered;
    for (const NodeNics* node : nodes)
        if (node->node->allocatable)
            for (const auto& [name, count] : *node->node->allocatable)
                if (count != "0")
                    offered.insert(name);
    constexpr std::string_view rdmaNames = "*rdma*|*/*roce*|*/*sriov*|*/*hostdev*|*/*mlnx*|*/*mlx*|*/*hca*|*/ib*|*/"
                                           "*[_-]ib|*/*infiniband*|*/efa|amd.com/*nic";
    Names names;
    std::ranges::copy_if(offered, std::back_inserter(names),
                         [&](const std::string& name) { return meetsPattern(lower(name), rdmaNames); });
    return names;
}

Names sharedDeviceResources(const NodeList& nodes) {
    Names names = rdmaResources(nodes);
    std::erase_if(names,
                  [](const auto& name) { return meetsPattern(lower(name), "*vf*|*sriov*|*hostdev*|amd.com/*"); });
    return names;
}

std::string whyTaintsRepel(const Node& node, const Names& tolerations) {
    for (const Taint& taint : items(node.taints)) {
        const std::string pair = taint.key + (taint.value ? "=" + *taint.value : "");
        const std::string whole = pair + ":" + taint.effect;
        if (std::ranges::any_of(Names{taint.key, taint.key + ":" + taint.effect, pair, whole},
                                [&](const std::string& form) { return contains(tolerations, form); }))
            continue;
        if (taint.key == cordonTaint)
            return "is cordoned";
        if (taint.key == notReadyTaint || taint.key == unreachableTaint)
            return "is not Ready in Kubernetes";
        return fmt::format("has the taint {}, which `tolerations` does not list", quote(whole));
    }
    return {};
}

const NetworkAttachment* findAttachment(const Cluster& cluster, std::string_view reference) {
    for (const NetworkAttachment& network : items(cluster.networkAttachments))
        if (reference == network.name || reference == network.inNamespace.value_or("") + "/" + network.name)
            return &network;
    return nullptr;
}

std::vector<const NetworkAttachment*> fabricAttachments(const Cluster& cluster, const NodeList& nodes, bool sriov) {
    std::vector<const NetworkAttachment*> found;
    if (items(cluster.networkAttachments).empty())
        return found;
    const Names railInterfaces = commonFact("netdev", nodes).values;
    const Names resources = rdmaResources(nodes);
    for (const NetworkAttachment& network : *cluster.networkAttachments) {
        const bool isSriov = hasText(network.type.value_or(""), "sriov");
        const bool isOnRail = contains(railInterfaces, network.master.value_or(""));
        const bool usesRdma = contains(resources, network.resource.value_or(""));
        if (isSriov == sriov && (isOnRail || usesRdma))
            found.push_back(&network);
    }
    return found;
}

} // namespace weft
