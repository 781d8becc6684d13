#include "fabric/Racks.h"

#include "fabric/Interfaces.h"
#include "fabric/NvlinkDomains.h"

#include <set>

namespace weft {
namespace {

// Each node's rack, or an empty text.
using RackNames = Names;

// What clouds call the nodes under one leaf switch, after any label that is simply named "rack".
constexpr const char* leafLabels[] = {
    "backend.coreweave.cloud/leafgroup",       "ib.coreweave.cloud/leafgroup",
    "oci.oraclecloud.com/rdma.local_block_id", "cloud.google.com/gce-topology-subblock",
    "topology.k8s.aws/network-node-layer-3",   "network.topology.nvidia.com/leaf",
    "ds.coreweave.com/nvlink.domain",
};

Names rackLabelKeys(const Fabric& fabric) {
    std::set<std::string> named;
    for (const NodeNics& node : fabric.nodes)
        for (const auto& [key, value] : node.node->labels)
            if (key == "rack" || key.ends_with("/rack"))
                named.insert(key);
    Names keys(named.begin(), named.end());
    keys.insert(keys.end(), std::begin(leafLabels), std::end(leafLabels));
    keys.emplace_back(slurmSwitchLabel);
    return keys;
}

RackNames racksByLabel(const Fabric& fabric, const std::string& key) {
    RackNames names;
    for (const NodeNics& node : fabric.nodes) {
        const auto label = node.node->labels.find(key);
        names.push_back(label == node.node->labels.end() ? "" : label->second);
    }
    return names;
}

RackNames racksByDomain(const Fabric& fabric) {
    const NvlinkDomains found = findNvlinkDomains(fabric);
    RackNames names;
    for (const NodeNics& node : fabric.nodes) {
        const NvlinkDomain* domain = found.of(*node.node);
        names.push_back(domain ? std::to_string(domain->number) : "");
    }
    return names;
}

// Nothing for a point-to-point link, which has no other node on it.
std::optional<Prefix> sharedSubnetOf(const Netdev* netdev) {
    for (const Prefix& own : netdev ? items(netdev->addresses) : std::span<const Prefix>())
        if (!own.address.isLinkLocal() && own.length < (own.address.isV4() ? 30 : 126))
            return own.network();
    return std::nullopt;
}

// A node joins the first rack with which it shares any subnet, so one rail without an address does not move it.
template <class NetdevsOf> RackNames racksBySubnet(const Fabric& fabric, const NetdevsOf& netdevsOf) {
    std::map<Prefix, std::string> rackOfSubnet;
    RackNames names;
    for (const NodeNics& node : fabric.nodes) {
        std::vector<Prefix> subnets;
        for (const Netdev* netdev : netdevsOf(node))
            if (const auto subnet = sharedSubnetOf(netdev))
                subnets.push_back(*subnet);
        const auto known = std::ranges::find_if(subnets, [&](const Prefix& own) { return rackOfSubnet.contains(own); });
        names.push_back(known != subnets.end() ? rackOfSubnet[*known] : subnets.empty() ? "" : subnets[0].text());
        for (const Prefix& subnet : subnets)
            rackOfSubnet.try_emplace(subnet, names.back());
    }
    return names;
}

std::vector<const Netdev*> railNetdevs(const NodeNics& node) {
    std::vector<const Netdev*> netdevs;
    for (const Nic* rail : node.rails())
        netdevs.push_back(rail->netdev);
    return netdevs;
}

// Most nodes have a rack, there are several, and it is not simply one for each node.
bool dividesNodes(const RackNames& names) {
    std::set<std::string_view> distinct(names.begin(), names.end());
    distinct.erase("");
    const std::size_t placed = names.size() - static_cast<std::size_t>(std::ranges::count(names, ""));
    return distinct.size() > 1 && 2 * placed > names.size() && (distinct.size() < placed || placed == 2);
}

Racks groupIntoRacks(const RackNames& names, std::string basis) {
    Names ordered = names;
    sortUnique(ordered);
    if (std::erase(ordered, "") > 0)
        ordered.emplace_back();
    Racks racks{.basis = std::move(basis)};
    std::map<std::string_view, std::size_t> places;
    for (const std::string& name : ordered) {
        places.emplace(name, racks.racks.size());
        racks.racks.push_back({name.empty() && ordered.size() > 1 ? "unknown" : name});
    }
    for (std::size_t node = 0; node < names.size(); ++node) {
        racks.rackOf.push_back(places[names[node]]);
        racks.racks[racks.rackOf.back()].nodes.push_back(node);
    }
    return racks;
}

} // namespace

Racks findRacks(const Fabric& fabric) {
    for (const std::string& key : rackLabelKeys(fabric))
        if (const RackNames names = racksByLabel(fabric, key); dividesNodes(names))
            return groupIntoRacks(names, key == slurmSwitchLabel ? "Slurm's topology" : "the label " + quote(key));
    if (const RackNames names = racksBySubnet(fabric, railNetdevs); dividesNodes(names))
        return groupIntoRacks(names, "the rails' subnets");
    if (const RackNames names = racksByDomain(fabric); dividesNodes(names))
        return groupIntoRacks(names, "their NVLink domains");
    const auto management = [](const NodeNics& node) { return std::array{managementInterface(node)}; };
    if (const RackNames names = racksBySubnet(fabric, management); dividesNodes(names))
        return groupIntoRacks(names, "the management subnet");
    return groupIntoRacks(RackNames(fabric.nodes.size()), "");
}

} // namespace weft
