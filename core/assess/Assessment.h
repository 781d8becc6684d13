#pragma once

#include "assess/RailMatrix.h"
#include "fabric/NvlinkDomains.h"
#include "fabric/Wiring.h"

#include <memory>
#include <unordered_map>

namespace weft {

class Assessment;
using AssessmentPtr = std::shared_ptr<const Assessment>;

// A node, whether or not it answered.
struct RosterEntry {
    std::string name;
    const Status* status = nullptr;
    const Node* facts = nullptr;              // its last ones if it did not answer; null if it never did
    const UnreachableNode* silence = nullptr; // null if it answered
    std::string rack;                         // empty when nothing divides the nodes
    bool isPartlyChecked = false;             // some rule lacked its input
    bool isJudged = true;                     // false where no rule was run

    Level level() const { return status->level; }
    // It passed a test over RDMA as it is now, and has failed none.
    bool isMeasured() const { return !silence && facts->measured.passedAt && facts->measured.failed.empty(); }
    // When it was last seen, its scheduler gave it no jobs.
    bool isDrained() const {
        return facts &&
               (facts->drainedInSlurm || std::ranges::count(items(facts->taints), cordonTaint, &Taint::key) > 0);
    }
    // Only an earlier look shows that fault.
    bool hasNotSeenAgain(const Finding& finding) const { return facts && facts->kept.faults.contains(finding.rule); }
    // What a scheduler calls it.
    std::string jobName() const { return facts ? facts->jobName() : name.substr(name.rfind('@') + 1); }
};

// A cluster with all that follows from it. It points into the cluster, and its parts into each other.
class Assessment {
public:
    // Without a verdict, nothing is good. Without `last`, a node that did not answer shows no faults.
    Assessment(const Cluster& seen, std::optional<Verdict> judged, AssessmentPtr last = nullptr);
    Assessment(const Assessment&) = delete;
    Assessment& operator=(const Assessment&) = delete;

    const Status& statusOf(Part part) const;
    // By label. A rail that the node lacks is under the rail's. Of a node that did not answer, the last known.
    std::map<std::string, Status> faultyPortsOf(std::string_view node) const;
    // Of the worst node.
    Level level() const;
    std::size_t count(Level wanted) const;
    // Null for a name that the cluster lacks.
    const RosterEntry* entry(std::string_view node) const;
    // Null when nothing was ever seen of that node.
    const NodeNics* nicsOf(std::string_view node) const;

    const Cluster& cluster;
    const Fabric fabric;
    const NvlinkDomains domains;
    const Wiring wiring;
    const std::optional<Verdict> verdict; // on the cluster, without a job
    const AssessmentPtr lastKnown;        // as if the silent nodes had answered as they last did; may be null
    RailMatrix matrix;
    std::vector<RosterEntry> roster; // in natural order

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
    void callRoll();

    std::vector<NodeStatus> m_nodes; // in the cluster's order
    std::vector<bool> m_isPartlyChecked;
    std::unordered_map<std::string, std::size_t> m_placeOf;
    StatusByNode m_silent;
};

// Both keep the cluster. The second runs no rule, for nodes that are still coming in, and for a lab
// whose cause is still to be named.
AssessmentPtr assess(Cluster cluster);
AssessmentPtr assessWithoutRules(Cluster cluster);
// For Assessment::lastKnown. Null when no silent node has any facts.
AssessmentPtr assessLastKnown(const Cluster& cluster);

bool isAbout(const Finding& finding, const Nic& nic);

} // namespace weft
