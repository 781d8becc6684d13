#include "assess/WhatIf.h"

#include "resolve/Resolver.h"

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
        key += after.what + '\n' + before.text() + '\n' + after.text() + '\n' + after.reason + '\n';
    return key;
}

Table::Mark worstMarkOf(const ChangeGroup& group) {
    Table::Mark worst = Table::Mark::Note;
    for (const PickChange& change : group.changes)
        worst = std::max(worst, change.after.mark);
    return worst;
}

} // namespace

Result<std::shared_ptr<const WhatIf>> WhatIf::make(const Cluster& cluster, const Fabric& fabric, const Job& job,
                                                   const WhatIfChanges& wanted) {
    auto made = std::make_shared<WhatIf>();
    made->m_original = &cluster;
    made->m_fabric = &fabric;
    std::vector<NicOnNode> down;
    for (const PortDown& port : wanted.portsDown)
        if (const auto added = addNicsOf(port, cluster, fabric, down); !added)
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
    for (std::size_t i = 0; i < m_fabric->nodes.size(); ++i)
        m_outcomes.push_back({nicsOnCopy(m_fabric->nodes[i], cluster().nodes[i])});
    const Prediction before = predictJob(base, *m_original);
    PickReader reader;
    std::unordered_map<std::string, std::size_t> groupOf;
    for (std::size_t i = 0; i < before.nodes.size(); ++i) {
        const Node& node = *before.nodes[i].view.node;
        NodeOutcome& outcome = m_outcomes[placeIn(*m_original, node)];
        outcome.picks = reader.picksOn(outcome.nics, m_prediction.nodes[i]);
        auto changes = changesBetween(reader.picksOn(m_fabric->of(node), before.nodes[i]), outcome.picks);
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

Table::Mark WhatIf::mark() const {
    Table::Mark worst = Table::Mark::None;
    for (const ChangeGroup& group : m_groups)
        worst = std::max(worst, worstMarkOf(group));
    return worst;
}

std::string WhatIf::summary() const {
    const std::string all = counted(m_prediction.nodes.size(), "node");
    if (m_groups.empty())
        return fmt::format("Nothing that Weft predicts would change on {}.", all);
    std::size_t changed = 0;
    for (const ChangeGroup& group : m_groups)
        changed += group.nodes.size();
    const ChangeGroup& worst = *std::ranges::max_element(m_groups, {}, worstMarkOf);
    const auto& [before, after] =
        *std::ranges::max_element(worst.changes, {}, [](const PickChange& change) { return change.after.mark; });
    const bool isAll = worst.changes.size() == 1 && m_groups.size() == 1;
    const std::string where =
        m_groups.size() == 1
            ? ""
            : fmt::format("on {}, ", worst.nodes.size() == 1 ? printable(worst.nodes.front())
                                                             : std::to_string(worst.nodes.size()) + " of them");
    return fmt::format("{} of {} would change; {}{}: {} instead of {}{}.", changed, all, where, printable(after.what),
                       after.text(), before.text(), isAll ? "" : ", and more");
}

NodeReport WhatIf::showNode(const std::string& name) const {
    const NodeOutcome& outcome = outcomeOn(name);
    Node node = *outcome.nics.node;
    const auto real = items(m_original->node(name)->hcas);
    for (std::size_t i = 0; i < real.size(); ++i)
        (*node.hcas)[i].role = real[i].role; // only the user's own roles are shown as given
    NodeReport report = reportNode(nicsOnCopy(outcome.nics, node), resolve(m_job, node));
    addDomain(report, *m_fabric, findNvlinkDomains(*m_fabric), m_fabric->of(*m_original->node(name)), m_job);
    showPicks(report.tree, outcome.picks, changesOn(name));
    return report;
}

} // namespace weft
