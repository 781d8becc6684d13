#include "profile/UcxValues.h"

#include "catalog/Releases.h"

#include <set>

namespace weft {
namespace {

bool hasOnlyDefaultRoutes(const Node& node, const Nic& rail) {
    bool hasAny = false;
    for (const Route& route : items(node.routes)) {
        if (!route.via || !rail.netdev || route.netdev != rail.netdev->name)
            continue;
        if (route.to.length > 0)
            return false;
        hasAny = true;
    }
    return hasAny;
}

bool mayHaveUcxBehaviour(const Demands& demands, const Behaviour& behaviour) {
    return !demands.ucx || demands.ucx->has(behaviour);
}
bool hasUcxBehaviour(const Demands& demands, const Behaviour& behaviour) {
    return demands.ucx && demands.ucx->has(behaviour);
}

bool ucxMayTakeLinkLocal(const Demands& demands) {
    return demands.ipv6 && demands.addressing == Addressing::Routable &&
           !hasUcxBehaviour(demands, ucxShunsLinkLocalGids);
}

// An index works in every release, and a subnet on every table. UCX refuses the two together.
std::string gidIndexForUcx(const Demands& demands, const NodeValues& own) {
    if (demands.gidIndex.given)
        return demands.gidIndex.value;
    if (!own.node || !ucxMayTakeLinkLocal(demands) || hasUcxBehaviour(demands, ucxFiltersGidsBySubnet))
        return {};
    const auto index = commonFabricGid(*own.node, own.rails, demands.addressing, demands.ipv6);
    return index ? std::to_string(*index) : "";
}

bool ucxMissesRoutes(const Demands& demands, const NodeValues& own) {
    if (!own.node || !own.node->routes)
        return hasUcxBehaviour(demands, ucxIgnoresDefaultRoutes);
    return mayHaveUcxBehaviour(demands, ucxIgnoresDefaultRoutes) &&
           std::ranges::any_of(own.rails, [&own](const Nic* rail) { return hasOnlyDefaultRoutes(*own.node, *rail); });
}

bool isJoinedByBridge(const NodeValues& own) {
    const auto name = own.values.find("netdev");
    const Netdev* interface = name == own.values.end() ? nullptr : own.node->netdev(name->second);
    return interface && interface->kind == NetdevKind::Bridge;
}

} // namespace

std::string ucxValue(std::string_view name, const Demands& demands, const NodeValues& own) {
    if (name == "ucx-gid-index")
        return gidIndexForUcx(demands, own);
    if (name == "ucx-subnets")
        return ucxMayTakeLinkLocal(demands) && mayHaveUcxBehaviour(demands, ucxFiltersGidsBySubnet) &&
                       gidIndexForUcx(demands, own).empty()
                   ? "^fe80::/10"
                   : "";
    if (name == "ucx-reach")
        return ucxMissesRoutes(demands, own) ? "all" : "";
    if (name == "ucx-bridge")
        return isJoinedByBridge(own) && mayHaveUcxBehaviour(demands, ucxLeavesOutBridges) ? "y" : "";
    std::set<const Hca*> cards;
    for (const Nic* rail : own.rails)
        cards.insert(rail->hca);
    return cards.size() > usualUcxCardLimit && mayHaveUcxBehaviour(demands, ucxLimitsCards)
               ? std::to_string(cards.size())
               : "";
}

} // namespace weft
