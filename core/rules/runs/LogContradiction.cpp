#include "rules/runs/LogContradiction.h"

#include "catalog/Releases.h"
#include "rules/Fold.h"
#include "rules/Rules.h"
#include "rules/runs/LogFacts.h"

namespace weft::logs {
namespace {

// The choice of NCCL's on which a predicted finding rests, as the comparison names it.
std::string choiceBehind(const Finding& finding) {
    using namespace rules;
    const auto foresees = [&](const Rule& rule) {
        return finding.rule == rule || contains(finding.consequences, rule.id());
    };
    if (isAnyOf(finding, {&ifnameNoMatch, &ifnameVirtual, &ifnameOnFabric, &ifnameManagement, &ifnamePublic,
                          &bootstrapUnreachable, &addressDuplicate}))
        return "bootstrap";
    if (foresees(socketFallback) || foresees(startFails) ||
        isAnyOf(finding, {&rdmaDisabled, &pluginMissing, &pluginMismatch, &providerMismatch, &verbsLibraryMissing,
                          &rdmaResourceMissing}))
        return "network";
    if (isAnyOf(finding, {&gidEmpty, &gidNotRoutable, &gidDiffersAcrossNodes, &gidIndexInPod}))
        return "GID index";
    if (isAnyOf(finding, {&hcaNoMatch, &hcaRailUnused}))
        return "ports";
    return finding.rule == gdrOff ? "GPUDirect" : "";
}

// It harms only a job that takes the finding's devices.
bool needsDevicesInUse(const Finding& finding) {
    using namespace rules;
    return isAnyOf(finding, {&hcaPrefixOvermatch, &hcaNotARail, &hcaMixedLinkLayer, &hcaRateMismatch, &mtuMismatch,
                             &gidEmpty, &gidNotRoutable, &gidDiffersAcrossNodes, &trafficClassWithoutPfc, &qosDiffers,
                             &subnetOverlap, &railsSwapped, &railUnreachable, &portErrors, &bondLegDown});
}

} // namespace

Contradictions::Contradictions(const LoggedRun& logged) {
    std::set<std::string> cutShort;
    for (const Process* process : logged.processes()) {
        Host& host = m_hosts[process->host];
        for (const UsedPort& port : process->activePorts())
            host.devices.insert(deviceOf(port));
        if (process->portsCut)
            cutShort.insert(process->host);
        host.listsDevices =
            (host.listsDevices || !host.devices.empty() || process->usesTcp()) && !cutShort.contains(process->host);
    }
    for (const Comparison& row : logged.book().comparisons)
        for (const std::string& name : row.nodes)
            if (const auto host = m_hosts.find(name); host != m_hosts.end() && !row.agrees)
                host->second.mispredicted.insert(row.what);
    Events failures = logged.seen({EventKind::Completion, EventKind::QpConnect});
    for (const Event* event : failures)
        for (const std::string& name : {event->host, event->peer})
            if (const auto host = m_hosts.find(name); host != m_hosts.end())
                host->second.failedDevices.insert(event->device);
    const Subject failed{std::move(failures)};
    m_gidsAreRoutable = proofOf(Fact::GidsRoutable, logged, failed).has_value();
    m_mayFailByAcs = !proofOf(Fact::GpuDirectUnused, logged, failed);
    const auto nccl = logged.version();
    m_mayFailByMtu = !nccl || nccl->has(takesPeersMtu);
    m_mtusAgree = proofOf(Fact::MtusAgree, logged, {}).has_value();
}

bool Contradictions::contradicts(const Host& host, const Finding& finding) const {
    using namespace rules;
    const auto isTaken = [&](const std::string& device) { return host.devices.contains(device); };
    const auto mayHaveFailed = [&](const std::string& device) {
        return host.failedDevices.contains(device) || host.failedDevices.contains("");
    };
    if (host.mispredicted.contains(choiceBehind(finding)) || host.mispredicted.contains(finding.variable) ||
        (m_gidsAreRoutable && isAnyOf(finding, {&gidEmpty, &gidNotRoutable, &gidDiffersAcrossNodes})) ||
        (m_mtusAgree && finding.rule == mtuMismatch))
        return true;
    if (finding.devices.empty())
        return false;
    // NCCL takes only active ports, though one may go down later, and then its transfers fail.
    if (isAnyOf(finding, {&hcaPortDown, &railMissing}))
        return std::ranges::all_of(finding.devices, isTaken) && std::ranges::none_of(finding.devices, mayHaveFailed);
    return needsDevicesInUse(finding) && host.listsDevices && std::ranges::none_of(finding.devices, isTaken);
}

bool Contradictions::allow(const Finding& cause, const Finding& failure) const {
    using namespace rules;
    constexpr int flushed = 5;
    if (failure.rule != completionError)
        return true;
    // These lose packets, and any other status is a packet that arrived, or never left.
    if (isAnyOf(cause, {&trafficClassWithoutPfc, &retriesTooFew, &gidEmpty, &gidNotRoutable, &gidDiffersAcrossNodes,
                        &subnetOverlap, &railsSwapped, &hcaPortDown, &railMissing}))
        return ranOutOfRetries(failure) || failure.completionStatus.value_or(flushed) == flushed;
    return cause.rule == mtuMismatch ? m_mayFailByMtu : cause.rule != acsEnabled || m_mayFailByAcs;
}

bool Contradictions::spare(Finding& finding) const {
    const auto isShown = [&](const std::string& name) { return m_hosts.contains(name); };
    // It is of the job as a whole, or of nodes that the log knows under other names.
    if (std::ranges::none_of(finding.nodes, isShown))
        return m_hosts.empty() ||
               !std::ranges::all_of(m_hosts, [&](const auto& host) { return contradicts(host.second, finding); });
    std::erase_if(finding.nodes,
                  [&](const std::string& name) { return isShown(name) && contradicts(m_hosts.at(name), finding); });
    return !finding.nodes.empty();
}

} // namespace weft::logs
