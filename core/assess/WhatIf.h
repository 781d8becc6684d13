#pragma once

#include "assess/Picks.h"
#include "assess/RailMatrix.h"
#include "predict/nccl/Prediction.h"

// What NCCL would choose if a variable, its version or a port were otherwise. Job and snapshot stay as they are.
namespace weft {

struct PortDown {
    Names nodes;     // empty for every node that has it
    std::string nic; // a device, or DEVICE:PORT
};

struct WhatIfChanges {
    std::vector<Setting> settings;
    std::optional<Version> nccl;
    std::vector<PortDown> portsDown;

    bool isEmpty() const { return settings.empty() && !nccl && portsDown.empty(); }
};

// NAME=VALUE.
Result<Setting> parseAssignment(std::string_view text);
Result<Setting> parseUnset(std::string_view name);
// NODES:DEVICE[:PORT], where NODES is a host range or "all".
Result<PortDown> parsePortDown(std::string_view text);
// As typed on two lines: NAME=VALUE and `unset NAME`, quoted as in a shell; and ports, with blanks between.
Result<WhatIfChanges> parseWhatIfChanges(std::string_view variables, std::string_view ports,
                                         std::optional<Version> nccl);

// Nodes on which the same choices change.
struct ChangeGroup {
    Names nodes;
    std::vector<PickChange> changes;

    Level level() const;
};

// A job and its cluster as supposed. It points into the cluster that it was made from, and into itself.
class WhatIf {
public:
    // The error names a node or a port that the cluster does not have.
    static Result<std::shared_ptr<const WhatIf>> make(const Cluster& cluster, const Job& job,
                                                      const WhatIfChanges& wanted);

    const Job& job() const { return m_job; }
    const Cluster& cluster() const { return m_copy ? *m_copy : *m_original; }
    const Prediction& prediction() const { return m_prediction; }
    // Nodes on which nothing changes are in none.
    const std::vector<ChangeGroup>& groups() const { return m_groups; }
    // None where the job does not run.
    const std::vector<Pick>& picksOn(const std::string& node) const { return outcomeOn(node).picks; }
    bool runsOn(const std::string& node) const { return !picksOn(node).empty(); }
    std::vector<PickChange> changesOn(const std::string& node) const;
    // Of the worst change.
    Level level() const;
    // Runs the rules.
    Verdict verdict() const;
    // NCCL's choice for each rail, then for the other NICs, the network, the bootstrap interface and any NVLink
    // between nodes.
    RailMatrix matrix() const;
    // The node as supposed, with the real one's roles. The result points into `copy`.
    NodeNics supposedNode(const std::string& name, Node& copy) const;

private:
    struct NodeOutcome {
        NodeNics nics; // with the roles of the real node
        std::vector<Pick> picks;
        std::optional<std::size_t> group;
    };

    void compare(const Job& base);
    const NodeOutcome& outcomeOn(const std::string& name) const;

    const Cluster* m_original = nullptr;
    Fabric m_fabric;
    std::optional<Cluster> m_copy; // only when a port is down
    Job m_job;
    Prediction m_prediction;
    std::vector<NodeOutcome> m_outcomes; // in the cluster's order; without picks where the job does not run
    std::vector<ChangeGroup> m_groups;
};

} // namespace weft
