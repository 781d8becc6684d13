#pragma once

#include "assess/RailMatrix.h"
#include "fabric/NvlinkDomains.h"

#include <deque>
#include <memory>
#include <unordered_map>

namespace weft {

// A cluster with all that follows from it. It points into the cluster, and its parts into each other.
class Assessment {
public:
    // Without a verdict, nothing is good. What was `measured` counts as the rules' findings do.
    Assessment(const Cluster& seen, std::optional<Verdict> judged, std::vector<Finding> measured = {});
    Assessment(const Assessment&) = delete;
    Assessment& operator=(const Assessment&) = delete;

    const Status& statusOf(Part part) const;
    // By label. A rail that the node lacks is under the rail's.
    std::map<std::string, Status> faultyPortsOf(std::string_view node) const;
    // Of the worst node.
    Level level() const;

    const Cluster& cluster;
    const Fabric fabric;
    const NvlinkDomains domains;
    const std::optional<Verdict> verdict; // on the cluster, without a job
    RailMatrix matrix;

private:
    struct NodeStatus {
        Status own;
        Status otherPorts;
        std::map<std::string, Status> ports;
        auto operator<=>(const NodeStatus&) const = default;
    };

    std::vector<std::size_t> placesOf(const Names& nodes) const;
    void enter(const Finding& finding, const std::vector<const RailRow*>& rowOf);
    void enterOddCell(const RailRow& row, std::size_t rail);
    void splitRowsByStatus();

    std::deque<Finding> m_findings;  // those that are no rule's
    std::vector<NodeStatus> m_nodes; // in the cluster's order
    std::unordered_map<std::string, std::size_t> m_placeOf;
};

using AssessmentPtr = std::shared_ptr<const Assessment>;

// Both keep the cluster. The second runs no rule, for nodes that are still coming in.
AssessmentPtr assess(Cluster cluster);
AssessmentPtr assessWithoutRules(Cluster cluster);

bool isAbout(const Finding& finding, const Nic& nic);

} // namespace weft
