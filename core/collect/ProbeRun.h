#pragma once

#include "collect/Probe.h"
#include "remote/Access.h"
#include "remote/Slurm.h"

// The inside of probeCluster, which its transports share.
namespace weft::probing {

struct ScanPoint {
    std::string node;
    std::string device;
    int port = 1;
};

// Gathers one run's nodes and failures. Any thread may report to it.
class ProbeRun {
public:
    ProbeRun(const NodeAccess& plan, const ProbeObserver& observer) : m_plan(plan), m_observer(observer) {}

    const NodeAccess& plan() const { return m_plan; }
    remote::Request request() const;
    void status(const std::string& text) const;
    bool confirm(const std::string& request) const { return !m_observer.confirm || m_observer.confirm(request); }

    void expect(const Names& hosts);
    // The node in the script's output, or else a failure. `amend` adds what the transport knows.
    void add(const std::string& name, const remote::Outcome& outcome, const std::function<void(Node&)>& amend = {},
             std::optional<Node> known = {});
    void addNode(Node node);
    // `known` is what the scheduler says of the machine, by which a job is kept off it.
    void addFailure(const std::string& name, const std::string& reason, std::optional<Node> known = {});
    void setAttachments(std::vector<NetworkAttachment> attachments) {
        m_cluster.networkAttachments = std::move(attachments);
    }
    // Expected hosts that are still missing fail for `reason`.
    void failTheRest(const std::string& reason);
    Cluster finish();

    // The run then scans the fabric, and reads no node.
    void scanFrom(const ScanPoint& point) { m_scanPoint = point; }
    Result<std::string> takeScanOutput();

private:
    const NodeAccess& m_plan;
    const ProbeObserver& m_observer;
    std::mutex m_lock;
    std::map<std::string, std::size_t> m_places; // of the expected hosts
    std::set<std::string> m_reported;
    Cluster m_cluster;
    std::optional<ScanPoint> m_scanPoint;
    std::optional<std::string> m_scanOutput;
};

using Scanner = std::function<Result<std::string>(const ScanPoint&)>;
// A node whose subnet could not be scanned is told why, under "switches".
void scanSubnets(Cluster& cluster, const ProbeRun& run, const Scanner& scan);

// A node in one of its partitions.
struct SlurmNode {
    std::string name;
    std::string state;
    std::string partition;
    bool inDefaultPartition = false;
    bool hasGpus = false;

    // `isReserved` says that the request names a reservation.
    bool canRun(bool isReserved) const;
    // Or on its way there. Slurm boots such a node for the job that is given it.
    bool isPoweredDown() const { return state.find_first_of("~%") != std::string::npos || state.starts_with("power"); }
};

// What one job can have of the plan's hosts.
struct SlurmReach {
    std::string partition; // to ask for, where the plan names none and the default lacks the hosts
    std::vector<UnreachableNode> leftOut;
};

// With no partition, those of all. `arguments`, for srun, may name another cluster.
Result<std::vector<SlurmNode>> listSlurmNodes(const remote::CommandHost& commandHost, const std::string& partition,
                                              const Names& arguments = {});
Names kubectlCommand(const KubeOptions& kube, const Names& arguments);
Result<SlurmReach> reachOfSlurm(const remote::CommandHost& commandHost, const NodeAccess& plan);
Result<Names> partitionHosts(const remote::CommandHost& commandHost, const std::string& partition);
Result<void> probeThroughSlurm(ProbeRun& run, const remote::CommandHost& commandHost, const std::stop_token& stop);
Result<void> probeThroughKubectl(ProbeRun& run, const remote::CommandHost& commandHost);

} // namespace weft::probing
