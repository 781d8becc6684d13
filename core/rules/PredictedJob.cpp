#include "rules/PredictedJob.h"

#include "fabric/Interfaces.h"
#include "predict/Groups.h"
#include "predict/Traffic.h"
#include "predict/nccl/GidChoice.h"
#include "predict/nccl/NodeLinks.h"
#include "predict/nccl/Predict.h"
#include "resolve/Resolver.h"

#include <set>

namespace weft {
namespace {

bool railsAreIpv6Only(const Fabric& fabric) {
    std::array<std::size_t, 2> portsByFamily{};
    for (const NodeNics& node : std::span(fabric.nodes).first(std::min<std::size_t>(fabric.nodes.size(), 64))) {
        for (const Nic* nic : node.rails()) {
            const auto gids = nic->port ? items(nic->port->gids) : std::span<const Gid>();
            const auto isRoutableV4 = [](const Gid& gid) { return gid.isRoutable() && gid.value.isV4(); };
            if (std::ranges::any_of(gids, &Gid::isRoutable))
                ++portsByFamily[std::ranges::any_of(gids, isRoutableV4) ? 0 : 1];
        }
    }
    return portsByFamily[1] > portsByFamily[0];
}

// The settings that would use a node's rails as they are meant to be used.
class RailSettings {
public:
    explicit RailSettings(const Fabric& fabric) : m_family(railsAreIpv6Only(fabric) ? "AF_INET6" : "AF_INET") {}

    // `own` has what the node's nccl.conf sets.
    std::shared_ptr<const Environment> on(const NodeNics& node, const std::shared_ptr<const Environment>& own) {
        std::string hcas = "=";
        for (const Nic* nic : node.rails())
            hcas += nic->label + ",";
        const Netdev* management = managementInterface(node);
        const std::string ifname = management ? "=" + management->name : "";
        auto& shared = m_known[{hcas, ifname, own}];
        if (shared)
            return shared;
        shared = std::make_shared<Environment>(Environment{{{"NCCL_IB_HCA", {hcas == "=" ? "^" : hcas}},
                                                            {"NCCL_SOCKET_IFNAME", {ifname}},
                                                            {"NCCL_IB_ADDR_FAMILY", {m_family}}}});
        // The rails are judged even where the node's file turns them off.
        for (const Setting& line : own->fromNodeFiles) {
            if (line.name != "NCCL_IB_DISABLE" && line.name != "NCCL_NET") {
                const Setting& kept = shared->fromNodeFiles.emplace_back(line);
                shared->variables.try_emplace(kept.name, Environment::Variable{kept.value, &kept});
            }
        }
        return shared;
    }

private:
    std::string m_family;
    std::map<std::tuple<std::string, std::string, std::shared_ptr<const Environment>>, std::shared_ptr<Environment>>
        m_known;
};

} // namespace

PredictedJob::PredictedJob(const Job* job, const Cluster* cluster)
    : m_job(job ? job : &m_standIn), m_nodeCount(nodeCountOf(*m_job)) {
    if (cluster)
        predictRanks(*cluster);
    if (m_ranks.empty())
        m_environments.push_back(resolve(*m_job, m_blankNode));
    collectSettings();
    m_traffic = trafficOf(m_environments.front());
    if (job && hasNodes())
        findNvlinkFlows();
}

bool PredictedJob::isSingleNode() const {
    return std::ranges::all_of(m_traffic.flows, [](const Flow& flow) { return flow.crossesNodes == false; });
}

bool PredictedJob::isMultiNode() const {
    return std::ranges::any_of(m_traffic.flows, [this](const Flow& flow) { return crosses(flow); });
}

bool PredictedJob::crossesNodes(Library library) const {
    const Flow* flow = m_traffic.over(library);
    return flow && crosses(*flow);
}

bool PredictedJob::othersUseFabric() const {
    return std::ranges::any_of(m_traffic.flows, [](const Flow& flow) {
        return flow.library != Library::Nccl && flow.payload != Payload::StartUp && !flow.isAssumed &&
               !flow.staysOnNvlink && flow.crossesNodes != false;
    });
}

bool PredictedJob::cacheMayTakeNvlink() const {
    const auto& container = m_job->container;
    const std::string* transports = m_environments.front().text("UCX_TLS");
    const auto allowsIt = [](std::string_view name) { return name == "cuda_ipc" || name == "cuda" || name == "all"; };
    return m_traffic.of(Payload::Cache) && hasNodes() && container &&
           (container->hasImexChannel == true || !container->unreadClaims.empty()) &&
           (!transports || transports->starts_with('^') || std::ranges::any_of(split(*transports, ','), allowsIt)) &&
           membershipOf(*m_ranks.front().nics).hasJoined();
}

void PredictedJob::findNvlinkFlows() {
    std::map<DomainId, int> domains;
    for (const Rank& rank : m_ranks) {
        const NvlinkUse use = predictNvlinkUse(rank.view, membershipOf(*rank.nics));
        if (!use.link.chosen() || use.link.value != NodeLink::NvLink || use.forcedClique)
            return;
        ++domains[use.membership.domain];
    }
    constexpr int traysInRack = 18;
    const auto count = m_traffic.nodeCount;
    const int largest = std::ranges::max_element(domains, {}, [](const auto& one) { return one.second; })->second;
    m_mayStayOnNvlink = count && *count <= std::max(largest, traysInRack);
    const bool isKept = m_job->staysInNvlinkDomain || (domains.size() == 1 && largest >= count.value_or(2));
    for (Flow& flow : m_traffic.flows)
        flow.staysOnNvlink = isKept && flow.library == Library::Nccl && flow.payload == Payload::Collectives &&
                             flow.crossesNodes != false;
}

void PredictedJob::predictRanks(const Cluster& cluster) {
    m_fabric = surveyFabric(cluster);
    m_wiring = inferWiring(cluster, m_fabric);
    m_hasCablingPlan = cluster.cablingPlan.has_value();
    Resolver resolver(*m_job);
    RailSettings railSettings(m_fabric);
    std::set<const Environment*> distinct;
    const auto nodes = nodesOfJob(*m_job, cluster);
    m_nodes.insert(nodes.begin(), nodes.end());
    m_ranks.reserve(nodes.size());
    for (const Node* node : nodes) {
        Rank& rank = m_ranks.emplace_back(Rank{resolver.on(*node), {}, &m_fabric.of(*node)});
        if (!hasJob())
            rank.view.environment = railSettings.on(*rank.nics, rank.view.environment);
        rank.choices = predict(rank.view);
        if (distinct.insert(rank.view.environment.get()).second)
            m_environments.push_back(rank.view);
    }
}

void PredictedJob::collectSettings() {
    const auto& all = m_job->settings;
    std::map<std::string_view, Layer> settled; // names that a later setting fixes on every node
    for (auto setting = all.rbegin(); setting != all.rend(); ++setting) {
        const auto later = settled.find(setting->name);
        if (setting->reach != Reach::EveryRank || (later != settled.end() && later->second >= setting->layer))
            continue;
        const bool replaces = setting->operation == Operation::Set || setting->operation == Operation::Unset;
        if (replaces && setting->nodes == NodeFilter() && setting->layer != Layer::ConfigFile)
            settled[setting->name] = setting->layer;
        if (setting->operation == Operation::Set && setting->value)
            m_settings.push_back(&*setting);
    }
    std::ranges::reverse(m_settings);
    for (const View& view : m_environments)
        for (const Setting& line : view.environment->fromNodeFiles)
            if (const auto* variable = view.variable(line.name); variable && variable->origin == &line && line.value)
                m_settings.push_back(&line);
}

} // namespace weft
