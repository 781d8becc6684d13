#include "catalog/Releases.h"
#include "rules/Checks.h"

#include "base/HostRange.h"

#include <fmt/format.h>

// The settings that a log shows: each by the rules for a job's, and all across ranks.
namespace weft::logs {
namespace {

// Rules that judge a value by itself. One that minds an absent variable cannot be used, as absence proves nothing here.
bool judgesValueAlone(const Finding& finding) {
    using namespace rules;
    return isAnyOf(finding, {&valueInvalid, &valueOutOfRange, &retriesTooFew, &protocolUnsafe, &algorithmTooNarrow,
                             &tuningForced, &p2pDisabled, &trafficClassIsDscp, &shmDisabled, &gdrOff});
}

// The same rules, but knowing the GPUs if the cluster has the node.
std::optional<Severity> severityOfNoP2p(const LoggedRun& logged, const Process& process, const Job& job) {
    if (const NodeNics* nics = logged.nicsOf(process.host)) {
        const Cluster one{.nodes = {*nics->node}};
        for (const Finding& finding : judge(&job, &one).findings)
            if (finding.rule == rules::p2pDisabled)
                return finding.severity;
    }
    const GpuModel& gpu = gpuModelOf(logged, process);
    return !gpu.hasPeerAccess && !gpu.takesBridges ? std::optional(Severity::Note) : std::nullopt;
}

void fitToRun(Finding& finding, const LoggedRun& logged, const Process& process, const Job& job) {
    if (finding.rule == rules::p2pDisabled) {
        if (severityOfNoP2p(logged, process, job) == Severity::Note) {
            finding.severity = Severity::Note;
            finding.effect = "little or none: these GPUs have no direct path to lose";
            finding.fix.reset();
        } else if (!process.setting("NCCL_P2P_DISABLE") && logged.version() < logsP2pDisableByName.since) {
            finding.evidence.emplace_back("up to NCCL 2.22, `NCCL_P2P_DISABLE=1` is logged under this name too");
            finding.fix =
                Fix{"remove `NCCL_P2P_DISABLE` or `NCCL_P2P_LEVEL`, whichever the job sets",
                    {{Change::Kind::Remove, logged.book().job && logged.book().job->setting("NCCL_P2P_DISABLE")
                                                ? "NCCL_P2P_DISABLE"
                                                : "NCCL_P2P_LEVEL"}}};
        }
    } else if (finding.rule == rules::gdrOff) {
        const bool losesNothing = process.usesTcp() || !gpuModelOf(logged, process).hasGpuDirect;
        finding.severity = losesNothing ? Severity::Note : logged.betweenNodes(finding.severity);
    } else if (finding.rule == rules::algorithmTooNarrow && logged.seen(EventKind::NoAlgorithm).empty()) {
        finding.severity = logged.version() ? Severity::Warning : Severity::Note;
    }
}

std::vector<Finding> judgeValues(const LoggedRun& logged, const Process& process) {
    Job job = jobOfSettings(process, logged.book().log);
    job.nccl = job.nccl ? job.nccl : logged.version();
    if (logged.spread() == Spread::OneNode)
        job.nodeCount = 1;
    std::vector<Finding> findings = judge(&job, nullptr).findings;
    std::erase_if(findings, std::not_fn(judgesValueAlone));
    for (Finding& finding : findings) {
        fitToRun(finding, logged, process, job);
        finding.where = {};
    }
    return findings;
}

// A variable is printed when it is first needed, so its absence counts only on a host that got that far.
std::map<std::string, Names> hostsByValue(const LoggedRun& logged, const std::string& name, bool isReadInInit) {
    std::map<std::string, Names> hosts;
    std::set<std::string> showing;
    for (const Process* process : logged.processes()) {
        if (const SeenSetting* setting = process->setting(name)) {
            hosts[quote(setting->value)].push_back(process->host);
            showing.insert(process->host);
        }
    }
    if (hosts.empty() || !isReadInInit || logged.book().log.isDeduplicated)
        return hosts;
    for (const Process* process : logged.processes())
        if (!showing.contains(process->host) && process->completedInit && process->bootstrapLine &&
            process->networkLine)
            hosts["unset"].push_back(process->host);
    return hosts;
}

void checkVersions(LoggedRun& logged) {
    std::map<std::string, Names> hosts;
    for (const Event* event : logged.seen(EventKind::Version))
        hosts[event->detail].push_back(event->host.empty() ? "a rank" : event->host);
    const Events& clashes = logged.seen(EventKind::VersionClash);
    if (hosts.size() < 2 && clashes.empty())
        return;
    Finding finding{
        .severity = Severity::Error,
        .message = "the ranks run different versions of NCCL",
        .effect = "they misread each other's first messages, and the job fails or hangs",
        .fix = Fix{"use one image or environment on every node, and look for a second copy on the library path"}};
    finding.evidence = hostsWithEach(hosts);
    Tally<std::string> versions;
    for (const auto& [version, names] : hosts)
        for (std::size_t i = 0; i < names.size(); ++i)
            versions.add(version);
    if (!clashes.empty())
        finding.evidence.push_back(printable(clashes.front()->message) +
                                   " (versions are numbers there: 2.27.7 would be 22707)");
    Events odd = logged.seen(EventKind::Version);
    std::erase_if(odd, [&](const Event* event) { return event->detail == versions.usual(); });
    LogFinding& logFinding = logged.report(std::move(finding), odd.empty() ? clashes : odd);
    for (const Event* event : clashes) {
        addLine(logFinding, event->line);
        logged.book().explained.insert(event);
    }
}

} // namespace

Names hostsWithEach(std::map<std::string, Names>& hosts) {
    Names lines;
    for (auto& [value, names] : hosts) {
        sortUnique(names);
        lines.push_back(fmt::format("{}: {}", printable(foldHosts(names)), value));
    }
    return lines;
}

void checkValues(LoggedRun& logged) {
    std::map<std::string, std::vector<Finding>> judged; // by settings
    for (const Process* process : logged.processes()) {
        std::string key = process->gpu + process->network;
        for (const auto& [name, setting] : process->settings)
            key += fmt::format("\n{}={}", name, name.ends_with("_FILE") || name == "NCCL_HOSTID" ? "" : setting.value);
        const auto [entry, isNew] = judged.try_emplace(key);
        if (isNew && !process->settings.empty())
            entry->second = judgeValues(logged, *process);
        for (const Finding& finding : entry->second) {
            const SeenSetting* setting = process->setting(finding.variable);
            logged.report(finding, *process, setting ? setting->line : process->first);
        }
    }
}

void checkAgreement(LoggedRun& logged) {
    for (const auto& [name, agreement] : variablesToAgreeOn) {
        if (agreement == Agreement::InJobOnly)
            continue;
        auto hosts = hostsByValue(logged, name, agreement == Agreement::ReadInInit);
        if (hosts.size() < 2)
            continue;
        Finding finding{.severity = Severity::Error,
                        .message = fmt::format("`{}` differs between ranks", name),
                        .effect = "NCCL does not check that ranks agree on it, and they hang or disagree on sizes",
                        .fix = Fix{"give every rank the same value; mpirun forwards only the names given with -x"}};
        finding.evidence = hostsWithEach(hosts);
        for (const Process* process : logged.processes())
            if (const SeenSetting* setting = process->setting(name))
                logged.report(finding, *process, setting->line);
    }
}

// The launching node shows settings that are printed at once, and no other node shows any.
void checkForwarding(LoggedRun& logged) {
    Names with;
    bool othersStarted = false;
    const Process* leader = nullptr;
    for (const Process* process : logged.processes()) {
        if (!process->settings.empty())
            with.push_back(process->host);
        if (contains(process->ranks, 0) && (process->setting("NCCL_SOCKET_IFNAME") || process->setting("NCCL_IB_HCA")))
            leader = process;
    }
    for (const Process* process : leader ? logged.processes() : Processes())
        othersStarted |= process->host != leader->host && process->bootstrapLine && process->networkLine;
    sortUnique(with);
    if (!othersStarted || with.size() != 1 || logged.book().log.isDeduplicated)
        return;
    Names names;
    for (const auto& [name, setting] : leader->settings)
        names.push_back(name);
    for (const auto& [name, setting] : leader->settings)
        logged.report({.message = fmt::format("{} reached only the node of rank 0", quotedList(names)),
                       .effect = "the other nodes run with NCCL's defaults",
                       .fix = Fix{"pass the settings on to every rank; mpirun forwards only the names given with -x"}},
                      *leader, setting.line);
}

Job jobOfSettings(const Process& process, const RunLog& log) {
    Job job{.nccl = Version::parse(process.version)};
    for (const auto& [name, setting] : process.settings) {
        Span place = placeOf(setting.line, log);
        place.offset = job.settings.size(); // two may share a line
        job.settings.push_back({.name = name, .value = setting.value, .nameSpan = place, .valueSpan = place});
    }
    return job;
}

} // namespace weft::logs

namespace weft {

const Rule rules::versionMismatch{
    .text =
        {"version-mismatch", "Ranks of one job run different versions of NCCL",
         "Versions differ in what ranks first tell each other. From 2.23 NCCL says so; before that the job fails in "
         "odd ways. Before 2.22 only rank 0 prints its version, and another may appear only in PyTorch's exception."},
    .onLog = {Stage::Settings, logs::checkVersions},
    .leadsTo = {&ranksDisagree, &completionError, &qpConnectFailed, &bootstrapUnreachable, &cudaError}};

} // namespace weft
