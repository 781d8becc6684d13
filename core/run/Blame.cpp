#include "run/Blame.h"

#include "model/FailedJob.h"
#include "rules/Rules.h"

#include <set>

namespace weft::run {
namespace {

enum class Witness : std::uint8_t {
    OwnLink, // the node reports it of its own port or card
    OwnGpus,
    Traffic, // only what all the failed connections share tells the node
    Others,  // they wait for it, or fail beside it; the program may be why
};

std::optional<Witness> witnessOf(const Finding& finding) {
    if (isAnyOf(finding, {&rules::hcaPortDown, &rules::linkFlap, &rules::adapterFailed, &rules::railMissing}))
        return Witness::OwnLink;
    if (isAnyOf(finding, {&rules::gpuFault, &rules::nvlinkFault, &rules::gpuMissing, &rules::nvlinkMissing,
                          &rules::nvlinkFabricNotJoined}))
        return Witness::OwnGpus;
    if (isAnyOf(finding, {&rules::completionError, &rules::qpConnectFailed}))
        return Witness::Traffic;
    if (isAnyOf(finding, {&rules::rankLagging, &rules::nodeInBadRuns}))
        return Witness::Others;
    return std::nullopt;
}

// A log names a node by its host name, its Pod or an address. Null unless the job ran there.
const Node* nodeInLog(const std::string& name, const JobRun& run, const Cluster& cluster) {
    const auto pod = run.nodeOfPod.find(name);
    const Node* found = cluster.node(pod == run.nodeOfPod.end() ? name : pod->second);
    if (const auto address = Address::parse(name))
        for (const Node& node : cluster.nodes)
            for (const Netdev& netdev : items(node.netdevs))
                if (std::ranges::count(items(netdev.addresses), *address, &Prefix::address) > 0) {
                    if (found && found != &node)
                        return nullptr;
                    found = &node;
                }
    const auto isIt = [&](const std::string& own) { return cluster.node(own) == found; };
    return found && (run.nodes.empty() || std::ranges::any_of(run.nodes, isIt)) ? found : nullptr;
}

// Empty unless the host's lines name just one.
std::string deviceBlamedOn(const std::string& host, const LogFinding& seen, const logs::RunLog& log) {
    Names devices;
    for (const logs::Event& event : log.events)
        if (event.host == host && !event.device.empty() &&
            std::ranges::count(seen.lines, event.line.at, &logs::Line::at) > 0)
            devices.push_back(event.device);
    if (devices.empty())
        devices = seen.finding.devices;
    sortUnique(devices);
    return devices.size() == 1 ? devices.front().substr(0, devices.front().find(':')) : "";
}

void addBlames(const LogFinding& seen, const Diagnosis& diagnosis, const JobRun& run, const Cluster& cluster,
               Bearing& bearing) {
    const Finding& finding = seen.finding;
    const auto witness = witnessOf(finding);
    const Names named = witness == Witness::Traffic ? Names{seen.commonHost} : finding.nodes;
    // What most nodes suffer is the fabric's fault, or a setting's.
    const std::size_t nodes = run.nodes.empty() ? diagnosis.verdict.judged.size() : run.nodes.size();
    if (!witness || (named.size() > 1 && named.size() * 2 > nodes))
        return;
    for (const std::string& name : named)
        if (const Node* node = nodeInLog(name, run, cluster)) {
            const std::string device = witness == Witness::OwnLink ? deviceBlamedOn(name, seen, *diagnosis.log) : "";
            bearing.blames.push_back(
                {node->jobName(), node->hca(device) ? device : "", witness != Witness::OwnGpus, finding.message});
        }
}

bool wasSound(const JobRun& run, const Diagnosis& diagnosis) {
    const auto tellsAgainst = [](const Finding& finding) {
        return finding.severity == Severity::Error || (finding.severity == Severity::Warning && witnessOf(finding));
    };
    return run.phase == Phase::Completed && diagnosis.showsEnough() &&
           std::ranges::none_of(diagnosis.verdict.findings, tellsAgainst);
}

std::vector<Bearing::Pass> passesOf(const JobRun& run, const logs::RunLog& log, const Cluster& cluster) {
    std::map<std::string, std::vector<const logs::Process*>> byHost;
    for (const logs::Process& process : log.processes)
        if (!process.isStray && !process.network.empty())
            byHost[process.host].push_back(&process);
    std::vector<Bearing::Pass> passes;
    for (const auto& [host, processes] : byHost) {
        const Node* node = nodeInLog(host, run, cluster);
        if (!node)
            continue;
        Bearing::Pass& pass = passes.emplace_back(Bearing::Pass{node->jobName()});
        for (const logs::Process* process : processes) {
            if (process->usesTcp() || (process->nodeCount > 0 ? process->nodeCount == 1 : byHost.size() == 1))
                continue;
            pass.isBetweenNodes = true;
            for (const logs::UsedPort& port : process->activePorts())
                pass.rails.push_back(port.device);
        }
        sortUnique(pass.rails);
    }
    return passes;
}

bool answers(const Bearing& job, const Bearing::Blame& blame) {
    return std::ranges::any_of(job.passes, [&blame](const Bearing::Pass& pass) {
        return pass.node == blame.node && (pass.isBetweenNodes || !blame.isBetweenNodes) &&
               (blame.rail.empty() || contains(pass.rails, blame.rail));
    });
}

// NCCL on the node, across the fabric if the fault was there; or RDMA to another node on the very rail.
bool answers(const verify::Summary& test, const Bearing::Blame& blame) {
    for (const verify::RungResult& rung : test.rungs)
        for (const verify::Measurement& one : rung.measurements) {
            const bool passed = one.standing == verify::Standing::Passed || one.standing == verify::Standing::Warning;
            const bool crosses = std::set(one.nodes.begin(), one.nodes.end()).size() > 1;
            const bool isOfRail = rung.rung == verify::Rung::Perftest && !blame.rail.empty() &&
                                  one.rail.substr(0, one.rail.find(':')) == blame.rail;
            if (passed && contains(one.nodes, blame.node) && (crosses || !blame.isBetweenNodes) &&
                (isOfRail || rung.rung >= verify::Rung::NcclNode))
                return true;
        }
    return false;
}

} // namespace

Bearing bearingOf(const JobRun& run, const Diagnosis& diagnosis, const Cluster& cluster) {
    Bearing bearing{run.id, run.submittedAt, timeNow()};
    for (const LogFinding& seen : diagnosis.logFindings)
        if (seen.finding.severity == Severity::Error && !seen.isSymptom && !seen.lines.empty() &&
            witnessOf(seen.finding) != Witness::Others)
            addBlames(seen, diagnosis, run, cluster, bearing);
    if (wasSound(run, diagnosis))
        bearing.passes = passesOf(run, *diagnosis.log, cluster);
    return bearing;
}

Bearing suspectsOf(const JobRun& run, const Diagnosis& diagnosis, const Cluster& cluster) {
    Bearing bearing{run.id, timeNow(), timeNow()};
    for (const LogFinding& seen : diagnosis.logFindings)
        if (seen.finding.severity != Severity::Note &&
            (!seen.lines.empty() || witnessOf(seen.finding) == Witness::Others))
            addBlames(seen, diagnosis, run, cluster, bearing);
    return bearing;
}

void enterJobs(Cluster& cluster, const std::vector<Bearing>& jobs, const std::vector<const verify::Summary*>& tests) {
    std::multimap<std::string, FailedTest> open;
    for (auto job = jobs.begin(); job != jobs.end(); ++job)
        for (const Bearing::Blame& blame : job->blames) {
            const auto byJob = [&](const Bearing& later) { return later.from >= job->to && answers(later, blame); };
            const auto byTest = [&](const auto* test) { return test->startedAt >= job->to && answers(*test, blame); };
            if (std::none_of(job + 1, jobs.end(), byJob) && std::ranges::none_of(tests, byTest))
                open.emplace(blame.node, FailedTest{std::string(failedJobPrefix) + job->id, blame.rail, false,
                                                    blame.isBetweenNodes, true, blame.detail, job->to});
        }
    if (open.empty())
        return;
    forEachKnownNode(cluster, [&open](Node& node) {
        for (auto [next, end] = open.equal_range(node.jobName()); next != end; ++next) {
            const FailedTest& latest = next->second;
            std::erase_if(node.measured.failed, [&latest](const FailedTest& old) {
                return old.test.starts_with(failedJobPrefix) && old.rail == latest.rail;
            });
            node.measured.failed.push_back(latest);
        }
    });
}

Cluster withoutJobs(Cluster cluster) {
    forEachKnownNode(cluster, [](Node& node) {
        std::erase_if(node.measured.failed,
                      [](const FailedTest& old) { return old.test.starts_with(failedJobPrefix); });
    });
    return cluster;
}

} // namespace weft::run
