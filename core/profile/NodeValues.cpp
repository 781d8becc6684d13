#include "profile/NodeValues.h"

#include "base/Tally.h"
#include "catalog/Releases.h"
#include "fabric/Bootstrap.h"
#include "fabric/Interfaces.h"
#include "predict/nccl/GidChoice.h"
#include "predict/nccl/NameList.h"
#include "profile/KubernetesFacts.h"
#include "resolve/Resolver.h"

#include <fmt/format.h>

#include <set>

namespace weft {
namespace {

using Rails = std::vector<const Nic*>;

constexpr std::size_t longestDeviceName = 63;
constexpr std::size_t anyListLength = 1024;

bool hasWholeTable(const Nic& rail) { return rail.port && rail.port->gids && !rail.port->gidsPartial; }

// A topology dump knows a Slingshot card only by libfabric's name for it.
bool lacksInterfaceName(const Nic* rail) {
    return !rail->hca && rail->name.starts_with("cxi") && !rail->netdev->addresses;
}

bool admitsNic(const NameList& list, const Nic& nic) { return nic.port && list.admits(nic.name, nic.port->number); }

std::string exactHcaList(const Rails& rails) {
    Names labels;
    for (const Nic* rail : rails)
        labels.push_back(rail->label);
    sortUnique(labels);
    return "=" + join(labels, ",");
}

std::vector<const Netdev*> addressedMatches(const Node& node, std::string_view value) {
    const NameList list = interfaceListOf(value);
    std::vector<const Netdev*> found;
    for (const Netdev& netdev : items(node.netdevs))
        if (list.admits(netdev.name) && firstAddress(netdev))
            found.push_back(&netdev);
    return found;
}

// Whole names only where a prefix would take more.
std::string interfaceList(const Node& node, const Names& names) {
    const std::string list = join(names, ",");
    const NameList asPrefixes = interfaceListOf(list);
    const auto isExtra = [&](const Netdev& netdev) {
        return asPrefixes.admits(netdev.name) && !contains(names, netdev.name);
    };
    return list.size() < 2 || std::ranges::any_of(items(node.netdevs), isExtra) ? "=" + list : list;
}

std::string doubtAbout(const Node& node, const BootstrapPick& pick) {
    Names names{pick.netdev->name};
    for (const Netdev* rival : pick.rivals)
        names.push_back(rival->name);
    return fmt::format("any of {} may be the interface that joins the nodes; `{}` on the node shows which",
                       quotedList(names), node.routes ? "ip route get ADDRESS-OF-ANOTHER-NODE" : "ip route");
}

class NodeDeriver {
public:
    NodeDeriver(const NodeList& nodes, const Demands& demands)
        : m_demands(demands), m_technology(technologyFor(demands.fabric)),
          m_wantedHcas(NameList::parse(demands.hcas.value, anyListLength)), m_resolver(m_gidJob), m_bootstrap(nodes) {
        m_gidJob.nccl = demands.nccl;
        m_gidJob.settings.push_back({.name = "NCCL_IB_ADDR_FAMILY", .value = demands.ipv6 ? "AF_INET6" : "AF_INET"});
        Tally<std::size_t> railCounts;
        for (const NodeNics* node : nodes) {
            m_scheduledNodes += node->node->schedulerName ? 1U : 0U;
            if (const std::size_t count = railsOf(*node).size(); count > 0)
                railCounts.add(count);
            if (const Netdev* netdev = m_bootstrap.on(*node).netdev; netdev && netdev->defaultRoute == true) {
                m_routedNetworks.insert(firstAddress(*netdev)->network());
                ++m_routedNodes;
            }
        }
        m_usualRails = railCounts.usual();
        m_nodeCount = nodes.size();
    }

    NodeValues derive(const NodeNics& node) {
        m_result = {node.node};
        checkScheduler(*node.node);
        checkResources(*node.node);
        Rails rails = railsOf(node);
        if (m_technology != Technology::Unknown && (node.node->hcas || !rails.empty()))
            deriveRails(node, rails);
        if (m_demands.fabric != FabricKind::SingleNode)
            deriveInterface(node, rails);
        if (m_technology == Technology::Roce && sharesNetwork(*node.node, m_demands.attachment))
            deriveGid(*node.node, rails);
        m_result.rails = std::move(rails);
        return std::move(m_result);
    }

private:
    void fault(std::string why) {
        if (m_result.fault.empty())
            m_result.fault = std::move(why);
    }

    Rails railsOf(const NodeNics& node) const {
        Rails rails;
        for (const Nic& nic : node.nics)
            if (m_demands.hcas.given && admitsNic(m_wantedHcas, nic) &&
                (nic.role == Role::Compute || (nic.isUp() == true && !isManagementSubDevice(*node.node, *nic.hca))))
                rails.push_back(&nic);
        return rails.empty() ? node.rails() : rails;
    }

    void checkScheduler(const Node& node) {
        if (m_demands.scheduler == Scheduler::Slurm && node.unknownToSlurm && 2 * m_scheduledNodes > m_nodeCount)
            fault("is not one of Slurm's nodes");
        if (m_demands.scheduler == Scheduler::Kubernetes)
            fault(whyTaintsRepel(node, m_demands.tolerations));
    }

    void checkResources(const Node& node) {
        if (node.gpus && node.gpus->size() < m_demands.gpus)
            fault(fmt::format("has {} of the {} needed", node.gpus->size(), counted(m_demands.gpus, "GPU")));
        if (!node.allocatable)
            return;
        for (const auto& [name, needed] : m_demands.resources) {
            const auto offered = node.allocatable->find(name);
            // A quantity with a suffix, such as 1k, is plenty.
            const auto count = offered == node.allocatable->end() ? 0 : parseNumber<std::int64_t>(offered->second);
            if (count && *count < needed)
                fault(fmt::format("offers {} of {}, and the job asks for {}", *count, quote(name), needed));
        }
    }

    void checkRails(const NodeNics& node, const Rails& rails) {
        const auto built = m_demands.hcas.given ? 0 : static_cast<std::size_t>(node.expectedRails);
        if (rails.empty())
            fault(fmt::format("has no {} rail", nameOf(m_technology)));
        else if (const std::size_t expected = std::max(m_usualRails, built);
                 rails.size() < expected && !node.node->hcasPartial)
            fault(fmt::format("has only {} of {} rails", rails.size(), expected));
        for (const Nic* rail : rails) {
            const bool isOtherKind = rail->technology != m_technology && rail->technology != Technology::Unknown;
            if (!isPlainName(rail->name) || rail->name.size() > longestDeviceName)
                fault(fmt::format("rail {} has a name that a list of devices cannot hold", quote(rail->name)));
            else if (isOtherKind && rail->role == Role::Compute)
                fault(fmt::format("rail {} is {}, not {}", quote(rail->label), nameOf(rail->technology),
                                  nameOf(m_technology)));
            else if (rail->isUp() == false)
                fault(fmt::format("rail {} is down", quote(rail->label)));
        }
    }

    void deriveRails(const NodeNics& node, const Rails& rails) {
        checkRails(node, rails);
        const bool namesAreUsable = std::ranges::all_of(rails, [](const Nic* rail) { return isPlainName(rail->name); });
        // Which virtual functions a Pod gets is decided as it starts.
        if (rails.empty() || !namesAreUsable || m_demands.attachment == Attachment::Sriov ||
            std::ranges::any_of(rails, lacksInterfaceName))
            return;
        Names ports;
        Names health;
        for (const Nic* rail : rails) {
            const bool hasIpMtu = rail->netdev && rail->netdev->mtu && rail->technology != Technology::InfiniBand;
            ports.push_back(rail->port ? fmt::format("{}:{}", rail->name, rail->port->number) : rail->name);
            health.push_back(fmt::format("{}:{}:{}", ports.back(), static_cast<int>(rail->rate().value_or(0)),
                                         hasIpMtu ? *rail->netdev->mtu : 0));
        }
        sortUnique(ports);
        sortUnique(health);
        m_result.values["ports"] = join(ports, ",");
        m_result.values["health"] = join(health, ",");
        const bool wantedIsRight = !m_demands.hcas.value.empty() && std::ranges::all_of(node.nics, [&](const Nic& nic) {
            return admitsNic(m_wantedHcas, nic) == contains(rails, &nic);
        });
        m_result.values["hcas"] = m_demands.hcas.given || wantedIsRight ? m_demands.hcas.value : exactHcaList(rails);
    }

    bool wantedInterfaceIsRight(const NodeNics& node, const Rails& rails) const {
        const auto matches = addressedMatches(*node.node, m_demands.interface.value);
        const auto isRail = [&](const Netdev* netdev) { return std::ranges::count(rails, netdev, &Nic::netdev) > 0; };
        const bool railsAreMeant = m_technology == Technology::Slingshot;
        return !m_demands.interface.value.empty() && !matches.empty() &&
               (!railsAreMeant || matches.size() == rails.size()) &&
               std::ranges::all_of(matches, [&](const Netdev* netdev) {
                   return netdev->up != false && !whyVirtual(*netdev) && isRail(netdev) == railsAreMeant &&
                          !firstAddress(*netdev)->address.isLinkLocal();
               });
    }

    Names ownInterfaces(const NodeNics& node, const Rails& rails) {
        Names names;
        if (m_technology == Technology::Slingshot) {
            for (const Nic* rail : rails)
                if (!lacksInterfaceName(rail))
                    names.push_back(rail->name);
            return names;
        }
        const auto netdevs = items(node.node->netdevs);
        const bool sawAll = node.node->netdevs && !node.node->netdevsPartial &&
                            std::ranges::all_of(netdevs, [](const Netdev& one) { return one.addresses.has_value(); });
        const BootstrapPick pick = m_bootstrap.on(node);
        const Netdev* netdev = pick.netdev;
        if (!netdev && sawAll)
            fault("has no interface through which other nodes could reach it");
        if (!netdev || (!sawAll && std::ranges::count(rails, netdev, &Nic::netdev) > 0))
            return names;
        if (netdev->defaultRoute == false && 2 * m_routedNodes >= m_nodeCount &&
            !m_routedNetworks.contains(firstAddress(*netdev)->network()))
            fault("is not on the network that joins the other nodes");
        if (!pick.rivals.empty() && m_result.fault.empty())
            m_result.doubts["interface"] = doubtAbout(*node.node, pick);
        return {netdev->name};
    }

    void deriveInterface(const NodeNics& node, const Rails& rails) {
        if (!sharesNetwork(*node.node, m_demands.attachment))
            return;
        std::string value = m_demands.interface.value;
        if (!m_demands.interface.given && !wantedInterfaceIsRight(node, rails)) {
            const Names names = ownInterfaces(node, rails);
            if (const auto odd = std::ranges::find_if_not(names, isPlainName); odd != names.end())
                return fault(fmt::format("interface {} has a name that a list of interfaces cannot hold", quote(*odd)));
            if (names.empty())
                return;
            value = interfaceList(*node.node, names);
        }
        m_result.values["interface"] = value;
        const auto matches = addressedMatches(*node.node, value);
        if (value.empty() || matches.empty() || !isPlainName(matches[0]->name))
            return;
        m_result.values["netdev"] = matches[0]->name;
        if (m_demands.fabric == FabricKind::Tcp) {
            m_result.values["ports"] = matches[0]->name;
            m_result.values["health"] = fmt::format("{}:0:{}", matches[0]->name, matches[0]->mtu.value_or(0));
        }
    }

    void deriveGid(const Node& node, Rails rails) {
        const auto serves = [&](const Gid& gid) {
            return isFabricGid(node, gid, m_demands.addressing, m_demands.ipv6);
        };
        const auto lacksGid = [&](const Nic* rail) { return std::ranges::none_of(*rail->port->gids, serves); };
        std::erase_if(rails, [](const Nic* rail) { return !rail->port || !rail->port->gids; });
        for (const Nic* rail : rails)
            if (hasWholeTable(*rail) && lacksGid(rail))
                return fault(fmt::format("rail {} has no {}", quote(rail->label),
                                         describeFabricGid(m_demands.addressing, m_demands.ipv6)));
        std::erase_if(rails, lacksGid);
        if (rails.empty() || m_demands.gidIndex.given)
            return;
        const auto servesRail = [&](const Nic* rail, const int* index) {
            const Gid* gid = index ? rail->port->gid(*index) : nullptr;
            return gid && serves(*gid);
        };
        const View view = m_resolver.on(node);
        const auto isRightUnasked = [&](const Nic* rail) {
            const auto choice = chooseGid(view, *rail->port);
            return choice.outcome == Outcome::Unknown ? view.nccl.has(picksGidItself)
                                                      : servesRail(rail, choice.chosen());
        };
        // NCCL never looks for an fe80:: entry. It only stays on index 0 for want of a better one.
        if (m_demands.addressing != Addressing::LinkLocal && view.nccl.has(picksGidItself) &&
            std::ranges::all_of(rails, isRightUnasked)) {
            m_result.values["gid-index"] = "";
            return;
        }
        if (const auto index = commonFabricGid(node, rails, m_demands.addressing, m_demands.ipv6)) {
            m_result.values["gid-index"] = std::to_string(*index);
            return;
        }
        fault(!view.nccl.has(picksGidItself)
                  ? fmt::format("its rails have their routable GIDs at different indexes, which needs NCCL {}",
                                picksGidItself.sinceText())
                  : "NCCL would pick an unroutable GID, and no one index is right on every rail");
    }

    const Demands& m_demands;
    Technology m_technology;
    NameList m_wantedHcas;
    Job m_gidJob;
    Resolver m_resolver;
    BootstrapPicker m_bootstrap;
    std::size_t m_usualRails = 0;
    std::size_t m_nodeCount = 0;
    std::size_t m_scheduledNodes = 0;
    std::size_t m_routedNodes = 0;
    std::set<Prefix> m_routedNetworks;
    NodeValues m_result;
};

} // namespace

Technology technologyFor(FabricKind fabric) {
    switch (fabric) {
    case FabricKind::InfiniBand: return Technology::InfiniBand;
    case FabricKind::Roce: return Technology::Roce;
    case FabricKind::Slingshot: return Technology::Slingshot;
    case FabricKind::Efa: return Technology::Efa;
    default: return Technology::Unknown;
    }
}

std::vector<NodeValues> deriveNodeValues(const NodeList& nodes, const Demands& demands) {
    NodeDeriver deriver(nodes, demands);
    std::vector<NodeValues> derived;
    for (const NodeNics* node : nodes)
        derived.push_back(deriver.derive(*node));
    return derived;
}

bool sharesNetwork(const Node& node, Attachment attachment) {
    return attachment == Attachment::Host || node.seen.in == Place::Pod;
}

} // namespace weft
