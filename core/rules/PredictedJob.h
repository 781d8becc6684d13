#pragma once

#include "fabric/Wiring.h"
#include "model/Choices.h"
#include "model/Traffic.h"
#include "model/View.h"

#include <unordered_set>

namespace weft {

struct Rank {
    View view;
    Choices choices;
    const NodeNics* nics = nullptr;

    const Node& node() const { return *view.node; }
    const Nic& nicOf(const Port& port) const { return *nics->find(port); }
};

// Everything that rules may look at: one job, predicted on each of its nodes.
class PredictedJob {
public:
    // Without a job, the trial is of a stand-in that asks for exactly the compute rails.
    PredictedJob(const Job* job, const Cluster* cluster);
    PredictedJob(const PredictedJob&) = delete;
    PredictedJob& operator=(const PredictedJob&) = delete;

    const Job& job() const { return *m_job; }
    bool hasJob() const { return m_job != &m_standIn; }
    bool hasNodes() const { return !m_ranks.empty(); }
    const Fabric& fabric() const { return m_fabric; }
    const Wiring& wiring() const { return m_wiring; }
    bool hasCablingPlan() const { return m_hasCablingPlan; }
    bool runsOn(const Node* node) const { return m_nodes.contains(node); }
    std::span<const Rank> ranks() const { return m_ranks; }
    Version nccl() const { return m_job->nccl.value_or(newestKnownNccl); }

    const Traffic& traffic() const { return m_traffic; }
    // None of the job's traffic leaves a node.
    bool isSingleNode() const;
    // Some does, or the job does not say and the cluster has several nodes.
    bool isMultiNode() const;
    // The same, of one library's.
    bool crossesNodes(Library library) const;
    // Something other than NCCL has data for the fabric, whatever NCCL is told.
    bool othersUseFabric() const;
    // NVLink would carry the collectives if the scheduler kept the job in one domain.
    bool mayStayOnNvlink() const { return m_mayStayOnNvlink; }
    // The same of the cache, which also has to lie in memory that NVLink can reach between nodes.
    bool cacheMayTakeNvlink() const;
    // The ranks are all the nodes that the job will have.
    bool sawAllNodes() const { return m_ranks.size() > 1 && m_nodeCount <= std::ssize(m_ranks); }

    // One view for each distinct set of variables; without nodes, the job's on a node about which nothing is known.
    std::span<const View> environments() const { return m_environments; }
    // Those with a known value that some rank ends up with, from the job or from a node's nccl.conf.
    std::span<const Setting* const> settings() const { return m_settings; }

private:
    void predictRanks(const Cluster& cluster);
    void collectSettings();
    void findNvlinkFlows();
    bool crosses(const Flow& flow) const { return flow.crossesNodes.value_or(m_ranks.size() > 1); }

    Job m_standIn;
    Node m_blankNode;
    const Job* m_job;
    std::optional<int> m_nodeCount;
    Traffic m_traffic;
    bool m_mayStayOnNvlink = false;
    Fabric m_fabric;
    Wiring m_wiring;
    bool m_hasCablingPlan = false;
    std::unordered_set<const Node*> m_nodes;
    std::vector<Rank> m_ranks;
    std::vector<View> m_environments;
    std::vector<const Setting*> m_settings;
};

} // namespace weft
