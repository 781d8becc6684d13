#include "assess/WhatIf.h"

#include "predict/nccl/Predictor.h"
#include "predict/ucx/UcxPredictor.h"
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
    std::unordered_map<std::string_view, const Node*> byName;
    for (const Node& node : cluster.nodes)
        byName.emplace(node.name, &node);
    for (const std::string& name : port.nodes) {
        const Node* node = byName.contains(name) ? byName[name] : cluster.node(name);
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

// Reads the picks of alike nodes once.
class PickReader {
public:
    PickReader(const Job& job, const WhatIfBase& base)
        : m_predictor(job, base.nodes, base.memberships), m_ucx(job, base.nodes) {}

    // NCCL's, and an empty last one for `withUcx`. `place` is among the job's nodes.
    SharedPicks picksOn(std::size_t place, const NodeNics& nics) {
        const NodePrediction node = m_predictor.on(place, *nics.node);
        const auto [entry, isNew] = m_kinds.try_emplace(node.gpuPaths);
        Kind& kind = entry->second;
        if (isNew)
            kind.pairs = pickOfGpuPairs(node.view);
        SharedPicks& shared =
            kind.picks[likenessOfPicks(nics, node.view, node.choices, node.nvlink) + missingRailReading(nics).text];
        if (shared)
            return shared;
        std::vector<Pick> picks = picksOf(nics, node.view, node.choices, *node.gpuPaths);
        picks.insert(picks.end(), {kind.pairs, pickOfNvlink(node.nvlink), Pick{Pick::Kind::Ucx}});
        return shared = std::make_shared<const std::vector<Pick>>(std::move(picks));
    }

    Pick ucxOn(std::size_t place, const Node& node) { return pickOfUcx(m_ucx.on(place, node)); }

    SharedPicks withUcx(const SharedPicks& picks, const Pick& ucx) {
        SharedPicks& shared = m_withUcx[{picks, ucx.text() + join(ucx.reasons, "\n")}];
        if (!shared) {
            std::vector<Pick> all = *picks;
            all.back() = ucx;
            shared = std::make_shared<const std::vector<Pick>>(std::move(all));
        }
        return shared;
    }

    // One copy serves node after node, until GPU paths point into it. Without `ucx`, that is predicted too.
    SharedPicks picksWithout(const std::vector<const Nic*>& down, std::size_t place, const NodeNics& nics,
                             const Pick* ucx) {
        Node& copy = m_copies.back() = *nics.node;
        for (const Nic* nic : down)
            pullCable(*nic, *nics.node, copy);
        const std::size_t kinds = m_kinds.size();
        const SharedPicks picks = picksOn(place, nicsOnCopy(nics, copy));
        if (m_kinds.size() > kinds)
            m_copies.emplace_back();
        return withUcx(picks, ucx ? *ucx : ucxOn(place, copy));
    }

private:
    struct Kind {
        Pick pairs;
        std::unordered_map<std::string, SharedPicks> picks;
    };

    std::deque<Node> m_copies = std::deque<Node>(1);
    Predictor m_predictor;
    UcxPredictor m_ucx;
    std::map<std::pair<SharedPicks, std::string>, SharedPicks> m_withUcx;
    std::unordered_map<std::shared_ptr<const GpuPaths>, Kind> m_kinds;
};

std::string likenessOf(const std::vector<PickChange>& changes) {
    std::string key;
    for (const auto& [before, after] : changes)
        key += after.what + '\n' + before.text() + '\n' + after.text() + '\n' + join(after.reasons, "\t") + '\n';
    return key;
}

} // namespace

WhatIfBase::WhatIfBase(const Cluster& seen, std::shared_ptr<const Fabric> surveyed, Job given)
    : cluster(seen), fabric(std::move(surveyed)), job(std::move(given)), nodes(nodesOfJob(job, cluster)) {
    for (const Node* node : nodes)
        memberships.push_back(membershipOf(fabric->of(*node)));
    PickReader reader(job, *this);
    for (std::size_t place = 0; place < nodes.size(); ++place)
        picks.push_back(reader.picksOn(place, fabric->of(*nodes[place])));
}

const std::vector<SharedPicks>& WhatIfBase::picksWithUcx() const {
    std::call_once(m_predicted, [this] {
        PickReader reader(job, *this);
        for (std::size_t place = 0; place < nodes.size(); ++place)
            m_withUcx.push_back(reader.withUcx(picks[place], reader.ucxOn(place, *nodes[place])));
    });
    return m_withUcx;
}

Result<std::shared_ptr<const WhatIf>> WhatIf::make(const Cluster& cluster, const Job& job,
                                                   const WhatIfChanges& wanted) {
    return make(std::make_shared<const WhatIfBase>(cluster, std::make_shared<const Fabric>(surveyFabric(cluster)), job),
                wanted);
}

Result<std::shared_ptr<const WhatIf>> WhatIf::make(std::shared_ptr<const WhatIfBase> base, const WhatIfChanges& wanted,
                                                   const std::stop_token& stop) {
    std::vector<NicOnNode> down;
    for (const PortDown& port : wanted.portsDown)
        if (const auto added = addNicsOf(port, base->cluster, *base->fabric, down); !added)
            return fail(added.error());
    auto made = std::make_shared<WhatIf>();
    made->m_outcomes.assign(base->cluster.nodes.size(), {std::make_shared<const std::vector<Pick>>()});
    for (const auto& [node, nic] : down)
        made->m_outcomes[placeIn(base->cluster, *node)].down.push_back(nic);
    made->m_job = base->job;
    made->m_job.nccl = wanted.nccl ? wanted.nccl : base->job.nccl;
    made->m_job.ucx = wanted.ucx ? wanted.ucx : base->job.ucx;
    std::ranges::copy(wanted.settings, std::back_inserter(made->m_job.settings));
    made->m_base = std::move(base);
    made->compare(wanted, stop);
    if (stop.stop_requested())
        return fail("cancelled");
    return made;
}

void WhatIf::compare(const WhatIfChanges& wanted, const std::stop_token& stop) {
    const auto isUcxs = [](const Setting& setting) { return setting.name.starts_with("UCX_"); };
    const auto mayReachUcx = [](const Setting& setting) {
        return hasText(setting.name, "UCX") || setting.name == "NCCL_PLUGIN_P2P";
    };
    const bool changesNccl = wanted.nccl || !std::ranges::all_of(wanted.settings, isUcxs);
    const bool changesUcx = wanted.ucx || std::ranges::any_of(wanted.settings, mayReachUcx);
    // For a job that has nothing to do with UCX, a port's loss to it is not worth showing.
    const bool showsUcx = changesUcx || (nodeCount() > 0 && mayUseUcx(resolve(m_job, *m_base->nodes.front())));
    const std::vector<SharedPicks>& earlier = showsUcx ? m_base->picksWithUcx() : m_base->picks;
    PickReader reader(m_job, *m_base);
    std::unordered_map<std::string, std::size_t> groupOf;
    const auto groupFor = [&](std::vector<PickChange> changes) -> std::optional<std::size_t> {
        if (changes.empty())
            return std::nullopt;
        const auto [found, isNew] = groupOf.try_emplace(likenessOf(changes), m_groups.size());
        if (isNew)
            m_groups.push_back({.changes = std::move(changes)});
        return found->second;
    };
    std::map<std::pair<SharedPicks, SharedPicks>, std::optional<std::size_t>> compared;
    for (std::size_t place = 0; place < nodeCount() && !stop.stop_requested(); ++place) {
        const NodeNics& nics = m_base->fabric->of(*m_base->nodes[place]);
        const SharedPicks& before = earlier[place];
        NodeOutcome& outcome = m_outcomes[placeIn(m_base->cluster, *nics.node)];
        if (!outcome.down.empty())
            outcome.picks = reader.picksWithout(outcome.down, place, nics, showsUcx ? nullptr : &before->back());
        else if (changesNccl || changesUcx)
            outcome.picks = reader.withUcx(changesNccl ? reader.picksOn(place, nics) : before,
                                           changesUcx ? reader.ucxOn(place, *nics.node) : before->back());
        else
            outcome.picks = before;
        const auto [known, isNew] = compared.try_emplace({before, outcome.picks});
        if (isNew)
            known->second = groupFor(changesBetween(*before, *outcome.picks));
        outcome.group = known->second;
        if (outcome.group)
            m_groups[*outcome.group].nodes.push_back(nics.node->name);
    }
}

const Cluster& WhatIf::cluster() const {
    const Cluster& real = m_base->cluster;
    std::call_once(m_copied, [&] {
        for (std::size_t place = 0; place < m_outcomes.size(); ++place) {
            for (const Nic* nic : m_outcomes[place].down) {
                if (!m_copy)
                    m_copy = real;
                pullCable(*nic, real.nodes[place], m_copy->nodes[place]);
            }
        }
    });
    return m_copy ? *m_copy : real;
}

std::size_t WhatIf::placeOf(const std::string& name) const {
    return placeIn(m_base->cluster, *m_base->cluster.node(name));
}

std::vector<PickChange> WhatIf::changesOn(const std::string& node) const {
    const auto& group = m_outcomes[placeOf(node)].group;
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
    const NodeNics& nics = m_base->fabric->nodes[placeOf(name)];
    copy = *nics.node;
    for (const Nic* nic : m_outcomes[placeOf(name)].down)
        pullCable(*nic, *nics.node, copy);
    const auto real = items(nics.node->hcas);
    for (std::size_t i = 0; i < real.size(); ++i)
        (*copy.hcas)[i].role = real[i].role; // only the user's own roles are shown as given
    return nicsOnCopy(nics, copy);
}

} // namespace weft
