#include "rules/Checks.h"

#include "base/HostRange.h"
#include "predict/nccl/NameList.h"
#include "rules/runs/LogFacts.h"

#include <fmt/format.h>

// The ports that each rank took.
namespace weft::logs {
namespace {

Names devicesOf(const Process& process) {
    Names names;
    for (const UsedPort& port : process.activePorts())
        names.push_back(deviceOf(port));
    sortUnique(names);
    return names;
}

std::string hcaListOf(const Process& process) {
    const SeenSetting* setting = process.setting("NCCL_IB_HCA");
    return setting ? setting->value : "";
}

void reportOvermatch(LoggedRun& logged, const Process& process) {
    const NameList list = NameList::parse(hcaListOf(process), 32);
    const Names devices = devicesOf(process);
    const Names extra = list.excludes || list.exact ? Names() : matchedOnlyByPrefix(list, devices);
    if (extra.empty())
        return;
    const auto isWholeName = [&](const NameList::Entry& entry) { return contains(devices, entry.name); };
    LogFinding& logFinding =
        logged.report({.severity = logged.spread() == Spread::OneNode ? Severity::Note : Severity::Warning,
                       .message = fmt::format("`NCCL_IB_HCA` also matched {}", quotedList(extra)),
                       .devices = extra,
                       .evidence = {"without a leading `=`, each name is a prefix"},
                       .effect = "traffic may cross ports that the list did not name",
                       .fix = std::ranges::all_of(list.entries, isWholeName)
                                  ? fixBySetting("match whole names", "NCCL_IB_HCA", "=" + hcaListOf(process))
                                  : Fix{"begin the list with `=`, and give whole names"}},
                      process, process.setting("NCCL_IB_HCA")->line);
    addLine(logFinding, process.portsLine);
}

// The line that shows a port's fact.
enum class ShownBy : std::uint8_t { ListOfPorts, Connection };

// Calls `describe` with the devices of a process whose fact is not the usual one, and with both facts.
template <class FactOf, class Describe>
void reportOddPorts(LoggedRun& logged, ShownBy shownBy, FactOf factOf, Describe describe) {
    using Fact = typename std::invoke_result_t<FactOf, const Process&, const UsedPort&>::value_type;
    Tally<Fact> facts;
    for (const Process* process : logged.processes())
        for (const UsedPort& port : process->activePorts())
            if (const auto fact = factOf(*process, port))
                facts.add(*fact);
    if (!facts.isMixed())
        return;
    const Fact usual = facts.usual();
    for (const Process* process : logged.processes()) {
        for (const UsedPort& port : process->activePorts()) {
            const auto fact = factOf(*process, port);
            if (!fact || *fact == usual)
                continue;
            Finding finding = describe(*fact, usual);
            finding.devices = {deviceOf(port)};
            logged.report(std::move(finding), *process,
                          shownBy == ShownBy::Connection ? port.connected : process->portsLine);
        }
    }
}

// Nothing unless every rank shows all its connections.
std::optional<Names> devicesWithConnections(const LoggedRun& logged) {
    Names connected;
    for (const Process* process : logged.processes()) {
        if (!process->connectedRings || process->portsFused)
            return std::nullopt;
        for (const UsedPort& port : process->activePorts())
            if (port.index < 64 && (process->connections.devices >> port.index) % 2 == 1)
                connected.push_back(deviceOf(port));
    }
    sortUnique(connected);
    return connected.size() > 1 ? std::optional(connected) : std::nullopt;
}

void excuseIdlePorts(LoggedRun& logged, const Rule& rule) {
    const auto connected = devicesWithConnections(logged);
    for (LogFinding& logFinding : logged.logFindings()) {
        Finding& finding = logFinding.finding;
        if (finding.rule != rule || finding.severity != Severity::Warning || !connected ||
            !logged.seen({EventKind::Completion, EventKind::QpConnect}).empty() ||
            std::ranges::find_first_of(finding.devices, *connected) != finding.devices.end())
            continue;
        finding.severity = Severity::Note;
        finding.effect = "none in this run: no node made a connection through them";
    }
}

} // namespace

void checkOvermatch(LoggedRun& logged) {
    for (const Process* process : logged.processes())
        reportOvermatch(logged, *process);
}

void checkLinkLayers(LoggedRun& logged) {
    const Events& clashes = logged.seen(EventKind::LinkLayerClash);
    const Finding finding{.severity = clashes.empty() ? logged.betweenNodes(Severity::Warning) : Severity::Error,
                          .message = "the ports in use include both InfiniBand and RoCE",
                          .effect = "a connection that pairs one of each fails",
                          .fix = Fix{"name only the compute rails in `NCCL_IB_HCA`"}};
    reportOddPorts(
        logged, ShownBy::ListOfPorts,
        [](const Process&, const UsedPort& port) { return std::optional(port.linkLayer == "IB"); },
        [&](bool, bool) { return Finding(finding); });
    if (!clashes.empty())
        logged.report(finding, clashes);
    excuseIdlePorts(logged, rules::hcaMixedLinkLayer);
}

void checkRates(LoggedRun& logged) {
    const auto gigabits = [](const Process& process, const UsedPort& port) {
        const auto speed = process.speeds.find(port.device);
        return speed == process.speeds.end() ? std::nullopt : std::optional(speed->second / 1000);
    };
    reportOddPorts(logged, ShownBy::ListOfPorts, gigabits, [&](int odd, int usual) {
        return Finding{
            .severity = logged.betweenNodes(Severity::Warning),
            .message = fmt::format("ports run at {} Gb/s, while the others in use run at {}", odd, usual),
            .effect = "a ring runs at the speed of its slowest link",
            .fix = Fix{"if it is a rail, check its cable and switch port; if not, leave it out of `NCCL_IB_HCA`"}};
    });
    excuseIdlePorts(logged, rules::hcaRateMismatch);
}

void checkMtus(LoggedRun& logged) {
    reportOddPorts(
        logged, ShownBy::Connection, [](const Process&, const UsedPort& port) { return port.mtu; },
        [&](int odd, int usual) {
            return Finding{
                .severity = logged.betweenNodes(Severity::Warning),
                .message = fmt::format("ports have an MTU of {}, while the others in use have {}", odd, usual),
                .effect = "from NCCL 2.20.3 to 2.27 large transfers between them fail; otherwise they are slower",
                .fix = Fix{"give every rail's interface the same MTU"}};
        });
}

void checkFixedGids(LoggedRun& logged) {
    const auto kindAtFixedIndex = [](const Process& process, const UsedPort& port) -> std::optional<std::string> {
        const SeenSetting* index = process.setting("NCCL_IB_GID_INDEX");
        if (!index || index->value.starts_with('-') || !port.gid || port.gid->isZero())
            return std::nullopt;
        return port.gid->isLinkLocal() ? "a link-local" : port.gid->isV4() ? "an IPv4" : "a global IPv6";
    };
    reportOddPorts(
        logged, ShownBy::Connection, kindAtFixedIndex, [&](const std::string& odd, const std::string& usual) {
            return Finding{.severity = logged.betweenNodes(Severity::Warning),
                           .message = fmt::format(
                               "`NCCL_IB_GID_INDEX` is {} entry on some ports, and {} one on the others", odd, usual),
                           .effect = "a connection between the two kinds fails",
                           .fix = Fix{"on NCCL 2.21 or later, remove the variable; before that, set it for each node"}};
        });
}

// Compares ranks that were given the same list, since some jobs give each rank its own port.
void checkMissingPorts(LoggedRun& logged) {
    std::map<std::string, Tally<std::pair<std::size_t, Names>>> byList;
    std::set<std::pair<std::string, std::string>> tallied; // each host once for each list
    for (const Process* process : logged.processes())
        if (const Names devices = devicesOf(*process);
            !devices.empty() && !process->portsCut && tallied.emplace(process->host, hcaListOf(*process)).second)
            byList[hcaListOf(*process)].add({devices.size(), devices});
    std::map<std::string, Names> usualOf;
    for (const auto& [list, tally] : byList)
        usualOf[list] = tally.usual().second;
    for (const Process* process : logged.processes()) {
        const Names own = devicesOf(*process);
        const Names& usual = usualOf[hcaListOf(*process)];
        if (own.empty() || process->portsCut || own.size() >= usual.size())
            continue;
        Names missing;
        std::ranges::set_difference(usual, own, std::back_inserter(missing), naturalLess);
        const bool haveSameNames = missing.size() + own.size() == usual.size();
        Names evidence{"NCCL skips in silence a port that is down or gone"};
        const Explanation& said =
            likeliest(causeNamed("port-skipped"), logged, {.process = process, .devices = missing}, evidence);
        logged.report({.rule = haveSameNames ? rules::hcaPortDown.id() : rules::railMissing.id(),
                       .severity = logged.betweenNodes(Severity::Warning),
                       .message = haveSameNames ? fmt::format("NCCL did not take {}, which the other nodes use",
                                                              quotedList(missing))
                                                : fmt::format("NCCL took {}, and on the other nodes {}",
                                                              counted(own.size(), "port"), usual.size()),
                       .devices = haveSameNames ? missing : Names(),
                       .evidence = evidence,
                       .effect = "the node is slower, and its traffic may cross rails that are not connected",
                       .fix = Fix{said.fix}},
                      *process, process->portsLine);
    }
}

// An entry that no node took is a wrong name, or a port that is down everywhere.
void checkIdleEntries(LoggedRun& logged) {
    std::map<std::string, std::pair<const Process*, std::set<std::string>>> takenByList;
    for (const Process* process : logged.processes()) {
        if (process->activePorts().empty() || hcaListOf(*process).empty())
            continue;
        auto& [first, taken] = takenByList[hcaListOf(*process)];
        first = !first || process->portsCut ? process : first;
        for (const UsedPort& port : process->activePorts())
            taken.insert(deviceOf(port));
    }
    for (const auto& [text, use] : takenByList) {
        const NameList list = NameList::parse(text, 32);
        Names idle;
        for (const NameList::Entry& entry : list.entries)
            if (std::ranges::none_of(use.second, [&](const std::string& name) { return list.matches(entry, name); }))
                idle.push_back(entry.text);
        if (!idle.empty() && !list.excludes && !use.first->portsCut)
            logged.report(
                {.severity = Severity::Note,
                 .message = fmt::format("`NCCL_IB_HCA` names {}, which NCCL took on no node", quotedList(idle)),
                 .effect = "a name is wrong or its ports are down; NCCL skips both in silence"},
                *use.first, use.first->portsLine);
    }
}

} // namespace weft::logs
