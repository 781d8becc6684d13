#pragma once

#include "assess/Picks.h"
#include "assess/RailMatrix.h"
#include "predict/nccl/Prediction.h"

#include <mutex>
#include <stop_token>

// What NCCL and UCX would choose if a variable, a version or a port were otherwise. Job and snapshot stay as they are.
namespace weft {

struct PortDown {
    Names nodes;     // empty for every node that has it
    std::string nic; // a device, or DEVICE:PORT
};

struct WhatIfChanges {
    std::vector<Setting> settings;
    std::optional<Version> nccl;
    std::vector<PortDown> portsDown;
    std::optional<Version> ucx;

    bool isEmpty() const { return settings.empty() && !nccl && !ucx && portsDown.empty(); }
};

// NAME=VALUE.
Result<Setting> parseAssignment(std::string_view text);
Result<Setting> parseUnset(std::string_view name);
// NODES:DEVICE[:PORT], where NODES is a host range or "all".
Result<PortDown> parsePortDown(std::string_view text);
// As typed on two lines: NAME=VALUE and `unset NAME`, quoted as in a shell; and ports, with blanks between.
Result<WhatIfChanges> parseWhatIfChanges(std::string_view variables, std::string_view ports,
                                         std::optional<Version> nccl, std::optional<Version> ucx = {});

// Nodes on which the same choices change.
struct ChangeGroup {
    Names nodes;
    std::vector<PickChange> changes;

    Level level() const;
};

using SharedPicks = std::shared_ptr<const std::vector<Pick>>;

// What NCCL chooses as things are, which every what-if on one job and cluster is held against.
struct WhatIfBase {
    // It points into `seen`, which `surveyed` is of.
    WhatIfBase(const Cluster& seen, std::shared_ptr<const Fabric> surveyed, Job given);

    const Cluster& cluster;
    const std::shared_ptr<const Fabric> fabric;
    const Job job;
    const std::vector<const Node*> nodes; // that the job runs on
    std::vector<Membership> memberships;  // of each of those
    std::vector<SharedPicks> picks;       // of each of those; alike nodes share theirs. The last, UCX's, is blank

    // The first call predicts UCX on every node.
    const std::vector<SharedPicks>& picksWithUcx() const;

private:
    mutable std::once_flag m_predicted;
    mutable std::vector<SharedPicks> m_withUcx;
};

// A job and its cluster as supposed. It points into the cluster that it was made from.
class WhatIf {
public:
    // The error names a node or a port that the cluster does not have, or tells of a stop.
    static Result<std::shared_ptr<const WhatIf>> make(std::shared_ptr<const WhatIfBase> base,
                                                      const WhatIfChanges& wanted, const std::stop_token& stop = {});
    static Result<std::shared_ptr<const WhatIf>> make(const Cluster& cluster, const Job& job,
                                                      const WhatIfChanges& wanted);

    const Job& job() const { return m_job; }
    // With a port down, the first call copies every node.
    const Cluster& cluster() const;
    // That the job runs on.
    std::size_t nodeCount() const { return m_base->nodes.size(); }
    // Nodes on which nothing changes are in none.
    const std::vector<ChangeGroup>& groups() const { return m_groups; }
    // None where the job does not run.
    const std::vector<Pick>& picksOn(const std::string& node) const { return *m_outcomes[placeOf(node)].picks; }
    bool runsOn(const std::string& node) const { return !picksOn(node).empty(); }
    std::vector<PickChange> changesOn(const std::string& node) const;
    // Of the worst change.
    Level level() const;
    // Runs the rules, which takes far longer than all the rest.
    Verdict verdict() const;
    // NCCL's choice for each rail, then for the other NICs, the network, the bootstrap interface, any NVLink
    // between nodes, and UCX and the GPUs' paths if they change. Each node that changes has a marked cell.
    RailMatrix matrix() const;
    // The node as supposed, with the real one's roles. The result points into `copy`.
    NodeNics supposedNode(const std::string& name, Node& copy) const;

private:
    struct NodeOutcome {
        SharedPicks picks;
        std::optional<std::size_t> group;
        std::vector<const Nic*> down; // of the real node
    };

    void compare(const WhatIfChanges& wanted, const std::stop_token& stop);
    std::size_t placeOf(const std::string& name) const;

    std::shared_ptr<const WhatIfBase> m_base;
    Job m_job;
    std::vector<NodeOutcome> m_outcomes; // in the cluster's order
    std::vector<ChangeGroup> m_groups;
    mutable std::once_flag m_copied;
    mutable std::optional<Cluster> m_copy; // only when a port is down
};

} // namespace weft
