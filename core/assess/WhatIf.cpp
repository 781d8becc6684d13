#include "assess/WhatIf.h"

#include "rules/Engine.h"

#include <fmt/format.h>

#include <unordered_map>

namespace weft {
namespace {

std::size_t placeIn(const Cluster& cluster, const Node& node) {
    return static_cast<std::size_t>(&node - cluster.nodes.data());
}

// The part of `copy` that stands where `part` does in `original`.
template <class T, class List> auto* counterpart(const T* part, const std::vector<T>& original, List& copy) {
    return &copy[static_cast<std::size_t>(part - original.data())];
}

NodeNics nicsOnCopy(NodeNics nics, const Node& copy) {
    const Node& original = *std::exchange(nics.node, &copy);
    for (Nic& nic : nics.nics) {
        if (nic.netdev)
            nic.netdev = counterpart(nic.netdev, *original.netdevs, *copy.netdevs);
        if (!nic.hca)
            continue;
        const Hca* hca = counterpart(nic.hca, *original.hcas, *copy.hcas);
        if (nic.port)
            nic.port = counterpart(nic.port, nic.hca->ports, hca->ports);
        nic.hca = hca;
    }
    return nics;
}

// As when its cable is pulled: the interface loses its carrier, and addresses and GIDs stay.
void pullCable(const Nic& nic, const Node& original, Node& copy) {
    if (nic.netdev)
        counterpart(nic.netdev, *original.netdevs, *copy.netdevs)->up = false;
    if (!nic.port)
        return;
    Hca* hca = counterpart(nic.hca, *original.hcas, *copy.hcas);
    Port* port = counterpart(nic.port, nic.hca->ports, hca->ports);
    port->state = PortState::Down;
    port->physicalState = "Polling";
    // A rail that is down on every node would otherwise be taken for a spare port.
    if (nic.role == Role::Compute)
        hca->role = Role::Compute;
}

bool isNamedBy(const Nic& nic, const std::string& name) {
    return name == nic.name || (nic.port && name == fmt::format("{}:{}", nic.name, nic.port->number));
}

struct NicOnNode {
    const Node* node = nullptr;
    const Nic* nic = nullptr;
};

// Returns whether the node has that NIC.
bool addNamedNics(const NodeNics& node, const std::string& name, std::vector<NicOnNode>& found) {
    const std::size_t before = found.size();
    for (const Nic& nic : node.nics)
        if (isNamedBy(nic, name))
            found.push_back({node.node, &nic});
    return found.size() > before;
}

Result<void> addNicsOf(const PortDown& port, const Cluster& cluster, const Fabric& fabric,
                       std::vector<NicOnNode>& found) {
    const std::size_t before = found.size();
    for (std::size_t i = 0; port.nodes.empty() && i < fabric.nodes.size(); ++i)
        addNamedNics(fabric.nodes[i], port.nic, found);
    if (port.nodes.empty() && found.size() == before)
        return fail(fmt::format("no node was seen to have the RDMA port {}", quote(port.nic)));
    for (const std::string& name : port.nodes) {
        const Node* node = cluster.node(name);
        if (!node)
            return fail(fmt::format("the snapshot has no facts of a node {}", quote(name)));
        if (addNamedNics(fabric.of(*node), port.nic, found))
            continue;
        Names labels;
        for (const Nic& nic : fabric.of(*node).nics)
            labels.push_back(nic.label);
        return fail(fmt::format("{} has no RDMA port {}; {}", quote(name), quote(port.nic),
                                labels.empty() ? "none was seen" : "it has " + quotedList(labels, 16)));
    }
    return {};
}

// Alike nodes share their GPU paths, and so how their GPUs reach each other.
class PickReader {
public:
    std::vector<Pick> picksOn(const NodeNics& nics, const NodePrediction& node) {
        std::vector<Pick> picks = picksOf(nics, node.view, node.choices, *node.gpuPaths);
        auto pairs = m_pairs.find(node.gpuPaths.get());
        if (pairs == m_pairs.end())
            pairs = m_pairs.emplace(node.gpuPaths.get(), pickOfGpuPairs(node.view)).first;
        picks.push_back(pairs->second);
        picks.push_back(pickOfNvlink(node.nvlink));
        return picks;
    }

private:
    std::unordered_map<const GpuPaths*, Pick> m_pairs;
};

std::string likenessOf(const std::vector<PickChange>& changes) {
    std::string key;
    for (const auto& [before, after] : changes)
        key += after.what + '\n' + before.text() + '\n' + after.text() + '\n' + join(after.reasons, "\t") + '\n';
    return key;
}

} // namespace

Result<std::shared_ptr<const WhatIf>> WhatIf::make(const Cluster& cluster, const Job& job,
                                                   const WhatIfChanges& wanted) {
    auto made = std::make_shared<WhatIf>();
    made->m_original = &cluster;
    made->m_fabric = surveyFabric(cluster);
    std::vector<NicOnNode> down;
    for (const PortDown& port : wanted.portsDown)
        if (const auto added = addNicsOf(port, cluster, made->m_fabric, down); !added)
            return fail(added.error());
    if (!down.empty())
        made->m_copy = cluster;
    for (const auto& [node, nic] : down)
        pullCable(*nic, *node, made->m_copy->nodes[placeIn(cluster, *node)]);
    made->m_job = job;
    made->m_job.nccl = wanted.nccl ? wanted.nccl : job.nccl;
    std::ranges::copy(wanted.settings, std::back_inserter(made->m_job.settings));
    made->m_prediction = predictJob(made->m_job, made->cluster());
    made->compare(job);
    return made;
}

void WhatIf::compare(const Job& base) {
    for (std::size_t i = 0; i < m_fabric.nodes.size(); ++i)
        m_outcomes.push_back({nicsOnCopy(m_fabric.nodes[i], cluster().nodes[i])});
    const Prediction before = predictJob(base, *m_original);
    PickReader reader;
    std::unordered_map<std::string, std::size_t> groupOf;
    for (std::size_t i = 0; i < before.nodes.size(); ++i) {
        const Node& node = *before.nodes[i].view.node;
        NodeOutcome& outcome = m_outcomes[placeIn(*m_original, node)];
        outcome.picks = reader.picksOn(outcome.nics, m_prediction.nodes[i]);
        auto changes = changesBetween(reader.picksOn(m_fabric.of(node), before.nodes[i]), outcome.picks);
        if (changes.empty())
            continue;
        const auto [found, isNew] = groupOf.try_emplace(likenessOf(changes), m_groups.size());
        if (isNew)
            m_groups.push_back({.changes = std::move(changes)});
        m_groups[found->second].nodes.push_back(node.name);
        outcome.group = found->second;
    }
}

const WhatIf::NodeOutcome& WhatIf::outcomeOn(const std::string& name) const {
    return m_outcomes[placeIn(*m_original, *m_original->node(name))];
}

std::vector<PickChange> WhatIf::changesOn(const std::string& node) const {
    const auto& group = outcomeOn(node).group;
    return group ? m_groups[*group].changes : std::vector<PickChange>();
}

Level ChangeGroup::level() const {
    Level worst = Level::Good;
    for (const PickChange& change : changes)
        worst = std::max(worst, change.after.level);
    return worst;
}

Level WhatIf::level() const {
    return m_groups.empty() ? Level::Good : std::ranges::max_element(m_groups, {}, &ChangeGroup::level)->level();
}

Verdict WhatIf::verdict() const { return judge(&m_job, &cluster()); }

NodeNics WhatIf::supposedNode(const std::string& name, Node& copy) const {
    const NodeNics& nics = outcomeOn(name).nics;
    copy = *nics.node;
    const auto real = items(m_original->node(name)->hcas);
    for (std::size_t i = 0; i < real.size(); ++i)
        (*copy.hcas)[i].role = real[i].role; // only the user's own roles are shown as given
    return nicsOnCopy(nics, copy);
}

} // namespace weft
