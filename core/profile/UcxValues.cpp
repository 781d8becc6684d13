#include "profile/UcxValues.h"

#include "catalog/Releases.h"

#include <set>

namespace weft {
namespace {

// The entry that is right on every rail, if there is one.
std::string commonGidIndex(const Demands& demands, const Node& node, const std::vector<const Nic*>& rails) {
    for (const Gid& candidate :
         rails.empty() || !rails[0]->port ? std::span<const Gid>() : items(rails[0]->port->gids)) {
        const auto serves = [&](const Nic* rail) {
            const Gid* gid = rail->port ? rail->port->gid(candidate.index) : nullptr;
            return gid && isFabricGid(node, *gid, demands.addressing, demands.ipv6);
        };
        if (std::ranges::all_of(rails, serves))
            return std::to_string(candidate.index);
    }
    return {};
}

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

} // namespace

std::map<std::string, std::string, std::less<>>
ucxValues(const Demands& demands, const Node* node, const std::vector<const Nic*>& rails, const Netdev* interface) {
    const auto& release = demands.ucx;
    const auto mayHave = [&release](const Behaviour& behaviour) { return !release || release->has(behaviour); };
    const auto surelyHas = [&release](const Behaviour& behaviour) { return release && release->has(behaviour); };
    const bool mayTakeLinkLocal =
        demands.ipv6 && demands.addressing == Addressing::Routable && !surelyHas(ucxShunsLinkLocalGids);
    // An index works in every release, and a subnet on every table. UCX refuses the two together.
    const std::string index = demands.gidIndex.given ? demands.gidIndex.value
                              : mayTakeLinkLocal && node && !surelyHas(ucxFiltersGidsBySubnet)
                                  ? commonGidIndex(demands, *node, rails)
                                  : "";
    const auto lacksRoutes = [node](const Nic* rail) { return hasOnlyDefaultRoutes(*node, *rail); };
    const bool missesRoutes = node && node->routes
                                  ? mayHave(ucxIgnoresDefaultRoutes) && std::ranges::any_of(rails, lacksRoutes)
                                  : surelyHas(ucxIgnoresDefaultRoutes);
    const bool needsBridge = interface && interface->kind == NetdevKind::Bridge && mayHave(ucxLeavesOutBridges);
    std::set<const Hca*> cards;
    for (const Nic* rail : rails)
        cards.insert(rail->hca);
    return {
        {"ucx-gid-index", index},
        {"ucx-subnets", mayTakeLinkLocal && index.empty() && mayHave(ucxFiltersGidsBySubnet) ? "^fe80::/10" : ""},
        {"ucx-reach", missesRoutes ? "all" : ""},
        {"ucx-bridge", needsBridge ? "y" : ""},
        {"ucx-cards", cards.size() > usualUcxCardLimit && mayHave(ucxLimitsCards) ? std::to_string(cards.size()) : ""}};
}

} // namespace weft
