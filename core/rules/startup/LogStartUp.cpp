#include "rules/Checks.h"

#include "base/HostRange.h"
#include "fabric/Interfaces.h"
#include "logs/Causes.h"

#include <fmt/format.h>

// Whether the ranks found each other.
namespace weft::logs {
namespace {

constexpr int connectionRefused = 111;

Fix nameManagementInterface() { return {"set `NCCL_SOCKET_IFNAME` to an interface that every node can reach"}; }

std::optional<std::string_view> whyLeadsNowhere(const Interface& interface) {
    Netdev netdev{.name = interface.name};
    if (const auto address = Prefix::parse(interface.address))
        netdev.addresses = {{*address}};
    return whyVirtual(netdev);
}

bool isLinkLocal(const Interface& interface) {
    const auto address = Address::parse(interface.address);
    return address && address->isLinkLocal();
}

bool completedInit(const LoggedRun& logged) {
    const auto spannedNodes = [](const Process* process) {
        return process->completedInit && process->unfinished.empty();
    };
    return std::ranges::any_of(logged.processes(), spannedNodes);
}

Events failedConnections(const LoggedRun& logged) {
    Events failed = logged.seen(EventKind::ConnectFailed);
    for (const Event* retry : logged.seen(EventKind::ConnectRetry))
        if (!logged.carriedOn(*retry))
            failed.push_back(retry);
    return failed;
}

// The ranks of the largest communicator that never printed "Init START", as "3,8-15".
std::string ranksNotSeen(const LoggedRun& logged) {
    int count = 0;
    for (const Process* process : logged.processes())
        count = std::max(count, process->rankCount);
    std::set<int> seen;
    for (const Process* process : logged.processes())
        if (process->rankCount == count)
            seen.insert(process->ranks.begin(), process->ranks.end());
    Names stretches;
    int next = 0;
    seen.insert(count);
    for (const int rank : seen) {
        if (rank > next && next < count && stretches.size() < 12)
            stretches.push_back(rank - 1 == next ? std::to_string(next) : fmt::format("{}-{}", next, rank - 1));
        next = std::min(rank, count - 1) + 1;
    }
    return join(stretches, ",");
}

// PyTorch's watchdog ends a hang with an abort, so a crash counts only without a timeout.
Events crashesOf(const LoggedRun& logged) {
    Events crashes;
    for (const Event* event : logged.seen(EventKind::Failure))
        if (event->cause == &causeNamed("crash") || event->cause == &causeNamed("segfault"))
            crashes.push_back(event);
    return logged.seen({EventKind::Timeout, EventKind::TimeLimit}).empty() ? crashes : Events();
}

void reportCrashInStartUp(LoggedRun& logged, const Events& crashes) {
    logged
        .report(
            {.rule = rules::startUpCrash.id(),
             .severity = Severity::Error,
             .message = "ranks crashed while they were joining a communicator",
             .evidence = {printable(crashes.front()->message)},
             .effect = "the job ends before any data is sent",
             .fix = Fix{"take a backtrace from the core file; check that NCCL, its plugins and CUDA fit each other"}},
            crashes)
        .isSymptom = true;
}

void checkStuck(LoggedRun& logged) {
    const RunLog& log = logged.book().log;
    // Earlier collectives of the only communicator came to an end, so lines are missing, not ranks.
    const auto hasSeveral = [](const Process* process) { return process->communicators.size() > 1; };
    if (std::ranges::any_of(logged.seen(EventKind::Timeout), &Event::isUnderWay) &&
        std::ranges::none_of(logged.processes(), hasSeveral))
        return;
    Finding finding{
        .severity = logged.hasFailed() ? Severity::Error : Severity::Warning,
        .message = "ranks began to join a communicator, and never finished",
        .effect = "the job hangs until every rank has joined, unless the log was cut here",
        .fix = Fix{"look at the ranks that are missing; if none is, check the firewall and `NCCL_SOCKET_IFNAME`"}};
    if (const std::string absent = ranksNotSeen(logged); !absent.empty())
        finding.evidence.push_back(
            fmt::format("no `Init START` from ranks {}: they never got there, or their output is not here", absent));
    Names late;
    for (const Process* process : logged.processes())
        if (process->showsInfo && process->rankCount == 0)
            late.push_back(process->host);
    sortUnique(late);
    if (!late.empty())
        finding.evidence.push_back(
            fmt::format("on {}, NCCL started and did not get as far", printable(foldHosts(late))));
    const Events crashes = crashesOf(logged);
    for (const Process* process : log.isDeduplicated || log.pastLimit ? Processes() : logged.processes()) {
        for (const auto& [pointer, line] : process->unfinished) {
            if (process->rankCount <= 1 || logged.carriedOn({.last = line.at}))
                continue;
            if (!crashes.empty())
                return reportCrashInStartUp(logged, crashes);
            logged.report(finding, *process, line).isSymptom = true;
        }
    }
}

} // namespace

void checkNoInterface(LoggedRun& logged) {
    for (const Event* event : logged.seen(EventKind::NoInterface)) {
        const Process* process = logged.processOf(*event);
        const SeenSetting* name = process ? process->setting("NCCL_SOCKET_IFNAME") : nullptr;
        LogFinding& logFinding = logged.report(
            {.severity = Severity::Error,
             .message = fmt::format("`NCCL_SOCKET_IFNAME{}` matches no interface with an address",
                                    name ? "=" + printable(name->value) : ""),
             .effect = "NCCL failed to start; it does not fall back to another interface",
             .fix =
                 Fix{"name an interface that `ip -br addr` shows inside the job; the image may set the variable too"}},
            {event});
        addLine(logFinding, name ? name->line : Line());
    }
}

void checkVirtualInterfaces(LoggedRun& logged) {
    // Containers on one machine have a name each, and do reach each other over its loopback.
    const Severity severity = completedInit(logged) && !logged.hasFailed() ? Severity::Warning : Severity::Error;
    for (const Process* process : logged.spread() == Spread::OneNode ? Processes() : logged.processes()) {
        // A start that completed shows a cable between the two ends of 169.254.
        const bool isOnCable = severity == Severity::Warning && isLinkLocal(process->bootstrap);
        if (const auto why = whyLeadsNowhere(process->bootstrap); why && !isOnCable)
            logged.report({.severity = logged.betweenNodes(severity),
                           .message = fmt::format("NCCL bootstrapped on {}, {}", quote(process->bootstrap.name), *why),
                           .effect = "other nodes cannot reach that address",
                           .fix = nameManagementInterface()},
                          *process, process->bootstrapLine ? process->bootstrapLine : process->portsLine);
        for (const Interface& socket : process->sockets)
            if (const auto why = whyLeadsNowhere(socket);
                why && process->usesTcp() && socket.name != process->bootstrap.name)
                logged.report({.severity = logged.betweenNodes(Severity::Warning),
                               .message = fmt::format("NCCL may send data over {}", *why),
                               .effect = "other nodes cannot reach that address",
                               .fix = nameManagementInterface()},
                              *process, process->socketsLine);
    }
}

void checkBootstrapAddresses(LoggedRun& logged) {
    const Events failed = failedConnections(logged);
    if (!logged.isMultiNode() || completedInit(logged))
        return;
    std::set<std::string> unreached;
    for (const Event* event : failed)
        if (event->code != connectionRefused)
            unreached.insert(event->peer);
    std::map<std::string, std::string> owners;
    for (const Process* process : logged.processes()) {
        const Interface& own = process->bootstrap;
        if (own.address.empty() || whyLeadsNowhere(own))
            continue;
        const bool isOnFabric = own.name.starts_with("ib");
        if (isLinkLocal(own) || (isOnFabric && unreached.contains(process->host)))
            logged.report({.rule = isOnFabric ? rules::ifnameOnFabric.id() : rules::bootstrapUnreachable.id(),
                           .severity = failed.empty() ? Severity::Warning : Severity::Error,
                           .message = fmt::format("NCCL bootstrapped on {}{}, which {}",
                                                  isOnFabric ? "the fabric port " : "", quote(own.name),
                                                  isLinkLocal(own) ? "has only a link-local address"
                                                                   : "the other nodes could not reach"),
                           .effect = "the ranks cannot find each other",
                           .fix = nameManagementInterface()},
                          *process, process->bootstrapLine);
        else if (owners.try_emplace(own.address, process->host).first->second != process->host)
            logged.report(
                {.rule = own.address.starts_with("172.17.") ? rules::ifnameVirtual.id() : rules::addressDuplicate.id(),
                 .severity = failed.empty() ? Severity::Warning : Severity::Error,
                 .message = fmt::format("several nodes bootstrapped on the same address, {}", printable(own.address)),
                 .effect = "each reaches itself where it means another",
                 .fix = Fix{"run containers with `--network host`, and name the management interface"}},
                *process, process->bootstrapLine);
    }
}

void checkConnections(LoggedRun& logged) {
    std::map<int, Events> byCause;
    for (const Event* event : failedConnections(logged))
        byCause[event->code.value_or(0)].push_back(event);
    for (const auto& [code, events] : byCause) {
        const bool gaveUp = std::ranges::count(events, EventKind::ConnectFailed, &Event::sign) > 0;
        const bool isRefused = code == connectionRefused;
        const bool isOfStore =
            std::ranges::all_of(events, [](const Event* event) { return hasText(event->message, "client socket"); });
        Names peers;
        for (const Event* event : events)
            if (!event->peer.empty())
                peers.push_back(event->peer);
        sortUnique(peers);
        LogFinding& logFinding = logged.report(
            {.severity = gaveUp ? Severity::Error : Severity::Warning,
             .message = fmt::format("a TCP connection between ranks {}", isRefused                    ? "was refused"
                                                                         : code == 110                ? "timed out"
                                                                         : code == 101 || code == 113 ? "has no route"
                                                                                                      : "failed"),
             .evidence = peers.empty() ? Names() : Names{"to " + printable(foldHosts(peers))},
             .effect = gaveUp ? "the job could not start" : "the log ends while NCCL is still trying",
             .fix = isOfStore ? Fix{"this is PyTorch's rendezvous, which NCCL's variables do not govern: check that "
                                    "`MASTER_ADDR` or `--rdzv-endpoint` names a node that listens, and the firewall"}
                    : isRefused
                        ? Fix{"look for an earlier error on the peer, which may have exited; then check the "
                              "firewall and `NCCL_SOCKET_IFNAME`"}
                        : Fix{"set `NCCL_SOCKET_IFNAME` to an interface that every node can reach, and open all "
                              "TCP ports between the nodes"}},
            events);
        logFinding.isSymptom = isRefused;
        logFinding.commonPeer = peers.size() == 1 ? peers.front() : "";
        logFinding.peers = std::move(peers);
    }
}

void checkGloo(LoggedRun& logged) {
    const Events& broken = logged.seen(EventKind::GlooMesh);
    const Events& onLoopback = logged.seen(EventKind::GlooLoopback);
    if (broken.empty() && onLoopback.empty())
        return;
    const bool isHarmless =
        logged.spread() == Spread::OneNode || (!onLoopback.empty() && logged.carriedOn(*onLoopback.back()));
    logged.report(
        {.severity = !broken.empty() ? Severity::Error
                     : isHarmless    ? Severity::Note
                                     : Severity::Warning,
         .message = onLoopback.empty()
                        ? "PyTorch's Gloo backend could not connect its mesh"
                        : "PyTorch's Gloo backend could not resolve the host's name, and bound to the loopback",
         .effect = "a Gloo group cannot span nodes; Gloo does not read NCCL's variables",
         .fix = Fix{"set `GLOO_SOCKET_IFNAME` to an interface that every node can reach"}},
        logged.seen({EventKind::GlooLoopback, EventKind::GlooMesh}));
}

} // namespace weft::logs

namespace weft {

const Rule rules::initStuck{.text = {"init-stuck", "Ranks began to join a communicator, and never finished",
                                     "`Init START` without `Init COMPLETE` is a rank that waits for the others. The "
                                     "culprit is usually one that printed neither: it crashed, has not made the call, "
                                     "or cannot reach rank 0. A log that was cut short looks the same."},
                            .onLog = {Stage::StartUp, logs::checkStuck}};

const Rule rules::startUpCrash{
    .text = {"start-up-crash", "Ranks crashed while they were joining a communicator",
             "A signal such as a segmentation fault came between `Init START` and `Init COMPLETE`. The ranks were not "
             "waiting for each other, so neither the firewall nor the choice of interface is at fault."}};

} // namespace weft
