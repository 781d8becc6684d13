#include "catalog/Releases.h"
#include "rules/Checks.h"
#include "rules/runs/LogFacts.h"
#include "rules/transport/LogOnset.h"

#include <fmt/format.h>

// Failures of RDMA itself: completions, queue pairs, GIDs and links.
namespace weft::logs {
namespace {

constexpr int flushed = 5;
constexpr int retriesExceeded = 12;

std::string_view nameOfStatus(int status) {
    const auto names =
        splitWords("SUCCESS LOC_LEN_ERR LOC_QP_OP_ERR LOC_EEC_OP_ERR LOC_PROT_ERR WR_FLUSH_ERR MW_BIND_ERR "
                   "BAD_RESP_ERR LOC_ACCESS_ERR REM_INV_REQ_ERR REM_ACCESS_ERR REM_OP_ERR RETRY_EXC_ERR "
                   "RNR_RETRY_EXC_ERR LOC_RDD_VIOL_ERR REM_INV_RD_REQ_ERR REM_ABORT_ERR INV_EECN_ERR INV_EEC_STATE_ERR "
                   "FATAL_ERR RESP_TIMEOUT_ERR GENERAL_ERR TM_ERR TM_RNDV_INCOMPLETE");
    return status >= 0 && status < std::ssize(names) ? names[static_cast<std::size_t>(status)] : "unknown";
}

std::map<int, Events> byCode(const Events& events) {
    std::map<int, Events> groups;
    for (const Event* event : events)
        groups[event->code.value_or(-1)].push_back(event);
    return groups;
}

std::string vendorCodesOf(const Events& events) {
    Names codes;
    for (const Event* event : events)
        if (event->vendorCode && *event->vendorCode > 0)
            codes.push_back(fmt::format("{0} (0x{0:x})", *event->vendorCode));
    sortUnique(codes);
    codes.resize(std::min<std::size_t>(codes.size(), 4));
    return join(codes, ", ");
}

// A status has its own explanation. Without one, the line's words may.
std::map<std::pair<int, const Cause*>, Events> completionsByKind(const LoggedRun& logged) {
    std::map<std::pair<int, const Cause*>, Events> groups;
    for (const Event* event : logged.seen(EventKind::Completion))
        if (!event->cause->usual.weight)
            groups[{event->code.value_or(-1), event->code ? causeOf(event->sign, event->code) : event->cause}]
                .push_back(event);
    return groups;
}

std::string describeCompletion(int status, const std::string& meaning) {
    if (status < 0)
        return meaning.empty() ? "an RDMA operation completed with an error" : meaning;
    return fmt::format("an RDMA operation ended with status {} ({}){}{}", status, nameOfStatus(status),
                       meaning.empty() ? "" : ": ", meaning);
}

void checkCompletions(LoggedRun& logged) {
    for (const auto& [kind, events] : completionsByKind(logged)) {
        const auto [status, cause] = kind;
        Finding finding{.severity = Severity::Error,
                        .effect = "the connection is lost, and the job with it",
                        .completionStatus = status < 0 ? std::nullopt : std::optional(status)};
        const Explanation& said = likeliest(*cause, logged, {events}, finding.evidence);
        finding.message = describeCompletion(status, said.message);
        finding.fix = Fix{said.fix};
        if (const std::string codes = vendorCodesOf(events); !codes.empty())
            finding.evidence.push_back("vendor error " + codes);
        LogFinding& logFinding = logged.report(std::move(finding), events);
        logFinding.isSymptom = status == flushed;
        for (const Event* event : events)
            if (status == retriesExceeded || status == 10 || status == 11)
                logFinding.peers.push_back(event->peer);
        sortUnique(logFinding.peers);
        if (status != flushed)
            describePattern(logFinding, events, logged);
        if (status == 4 && &said == &cause->usual)
            logged.unchecked(rules::acsEnabled,
                             "a log does not show ACS; a probe with sudo (`weft probe --sudo`) does");
    }
}

void checkOldRdmaCore(LoggedRun& logged) {
    Events events = logged.seen(EventKind::Completion);
    std::erase_if(events, [](const Event* event) { return !event->isUcx || event->vendorCode != 0x89; });
    if (!events.empty())
        logged.report(
            {.message = "UCX failed with vendor error 0x89, as it does on an rdma-core older than the adapter needs",
             .effect = "UCX starts and then fails on transfer, even where NCCL's tests pass",
             .fix = Fix{"use rdma-core 54 or later in the image, and a UCX built against it"}},
            events);
}

// Some releases return an error from the RDMA transport and print only its stack.
void checkSilentFailures(LoggedRun& logged) {
    std::set<int> warned;
    for (const auto& [sign, events] : logged.book().events)
        for (const Event* event : logged.seen(sign))
            if (event->isWarning)
                warned.insert(event->process);
    for (const Event* event : logged.seen(EventKind::SilentFailure)) {
        const Process* process = logged.processOf(*event);
        if (!process || process->activePorts().empty() || warned.contains(event->process) || logged.carriedOn(*event))
            continue;
        logged.report({.severity = Severity::Error,
                       .message = "a call in the RDMA transport failed, with no warning",
                       .evidence = {"NCCL 2.21 to 2.25 do this when the choice of GID has to read an empty slot, as "
                                    "in a Pod with `AF_INET6`"},
                       .effect = "the connection cannot be set up",
                       .fix = Fix{"compare `show_gids` inside the job with `NCCL_IB_ADDR_FAMILY`"}},
                      {event});
    }
}

void checkQueuePairs(LoggedRun& logged) {
    Events failed = logged.seen(EventKind::QpConnect);
    const bool gaveUp = !failed.empty();
    for (const Event* retry : gaveUp ? Events() : logged.seen(EventKind::QpRetry))
        if (!logged.carriedOn(*retry))
            failed.push_back(retry);
    for (const Event* retry : gaveUp ? logged.seen(EventKind::QpRetry) : Events())
        logged.book().explained.insert(retry);
    for (const auto& [code, events] : byCode(failed)) {
        Names reasons;
        const Explanation& said = likeliest(*causeOf(EventKind::QpConnect, code), logged, {events}, reasons);
        Finding finding{.severity = gaveUp ? Severity::Error : Severity::Warning,
                        .message = fmt::format("a queue pair could not be connected: {}", said.message),
                        .evidence = reasons,
                        .effect =
                            gaveUp ? "the job fails at its first transfer" : "the log ends while NCCL is still trying",
                        .fix = Fix{said.fix}};
        const Process* process = logged.processOf(*events.front());
        if (const SeenSetting* index = process ? process->setting("NCCL_IB_GID_INDEX") : nullptr)
            finding.evidence.push_back("`NCCL_IB_GID_INDEX` is " + printable(index->value));
        describePattern(logged.report(std::move(finding), events), events, logged);
    }
    checkSilentFailures(logged);
}

// The event's own, or else what the process logged when it connected that port. Nothing on InfiniBand.
std::optional<Address> localGidOf(const Event& event, const Process* process) {
    if (!process || process->activePorts().empty())
        return event.localGid;
    std::set<std::optional<Address>> logged;
    for (const UsedPort& port : process->activePorts()) {
        if (!event.device.empty() && deviceOf(port) != event.device && port.device != event.device)
            continue;
        if (port.linkLayer == "IB" && !event.device.empty())
            return std::nullopt;
        if (port.gid)
            logged.insert(port.gid);
    }
    return event.localGid ? event.localGid : logged.size() == 1 ? *logged.begin() : std::nullopt;
}

Fix gidAdvice(const LoggedRun& logged, const Process* process) {
    const bool isForced = process && process->setting("NCCL_IB_GID_INDEX");
    const auto version = logged.version();
    if (version && !version->has(picksGidItself))
        return {"set `NCCL_IB_GID_INDEX` to the RoCE v2 entry of the port's address, as `show_gids` lists it; unset, "
                "it is 0 before NCCL 2.21"};
    if (isForced && version)
        return {"remove `NCCL_IB_GID_INDEX`, so that NCCL chooses for each port",
                {{Change::Kind::Remove, "NCCL_IB_GID_INDEX"}}};
    return {"check that the port has an address inside the job, of the family in `NCCL_IB_ADDR_FAMILY`, and that no "
            "index is forced"};
}

void checkFabricEvents(LoggedRun& logged) {
    const bool failedInTransport = !logged.seen({EventKind::Completion, EventKind::QpConnect}).empty();
    for (const EventKind sign : {EventKind::ManagerActivity, EventKind::GidChanged}) {
        const Events& events = logged.seen(sign);
        if (events.empty())
            continue;
        const bool mayBeCause = failedInTransport && !std::ranges::all_of(events, [&](const Event* event) {
                                    return logged.carriedOn(*event);
                                });
        logged.report({.severity = mayBeCause ? Severity::Warning : Severity::Note,
                       .message = sign == EventKind::GidChanged ? "a port's GID table changed during the run"
                                                                : "the subnet manager was active during the run",
                       .effect = !mayBeCause ? "none, as long as the job carries on"
                                 : sign == EventKind::GidChanged
                                     ? "an address came or went, and connections that used it are lost"
                                     : "routes may have changed under the job"},
                      events);
    }
}

} // namespace

void checkGids(LoggedRun& logged) {
    for (const Event* event : logged.seen({EventKind::QpConnect, EventKind::Completion})) {
        if (event->sign == EventKind::Completion && event->code != retriesExceeded)
            continue;
        const Process* process = logged.processOf(*event);
        const auto local = localGidOf(*event, process);
        if (!local)
            continue;
        const Address remote = event->remoteGid.value_or(*local);
        Finding finding{.severity = Severity::Error, .fix = gidAdvice(logged, process)};
        const auto report = [&](const Rule& rule, const char* message, const char* effect) {
            finding.rule = rule.id();
            finding.message = message;
            finding.effect = effect;
            logged.report(finding, {event});
        };
        if (local->isZero() || remote.isZero()) {
            report(rules::gidEmpty,
                   local->isZero() ? "the GID index in use has no entry on the port"
                                   : "the GID index in use has no entry on the peer's port",
                   "the kernel refuses the connection");
            continue;
        }
        // Link-local GIDs that had been carrying traffic share a segment, and are not what failed.
        if ((local->isLinkLocal() || remote.isLinkLocal()) && !logged.madeProgressBefore(event->line.at))
            report(rules::gidNotRoutable, "the connection that failed uses a link-local GID",
                   "it cannot cross a router, so the job works inside a rack and fails across racks");
        const bool areAlike = local->isLinkLocal() == remote.isLinkLocal() && local->isV4() == remote.isV4();
        if (!areAlike)
            report(rules::gidDiffersAcrossNodes, "the two ends use different kinds of GID",
                   "they cannot address each other");
    }
}

} // namespace weft::logs

namespace weft {

const Rule rules::fabricEvent{
    .text = {"fabric-event", "The subnet manager was active, or a GID table changed",
             "NCCL prints each event of a port as a warning. If the job carries on, they are harmless. A changed GID "
             "table means that an address came or went, and a forced index may now be another entry."},
    .onLog = {Stage::Transport, logs::checkFabricEvents},
    .leadsTo = {&completionError, &qpConnectFailed}};

const Rule rules::rdmaCoreTooOld{
    .text = {"rdma-core-too-old", "UCX failed with vendor error 0x89",
             "On Spectrum-X RoCE, CoreWeave documents this error for a UCX built on an rdma-core before 54: it starts, "
             "and fails on transfer. NCCL takes another path, so its tests may pass. Elsewhere the code means only "
             "that the peer's side failed."},
    .onLog = {Stage::Transport, logs::checkOldRdmaCore},
    .leadsTo = {&completionError}};

const Rule rules::qpConnectFailed{
    .text =
        {"qp-connect-failed", "A queue pair could not be connected",
         "`ibv_modify_qp` is where the kernel resolves the peer's GID. Errno 110 is a GID that did not resolve, 101 "
         "one with no route, 22 a wrong index or address family, and 19 or 61 an index that is empty or belongs to "
         "another network namespace. From NCCL 2.22 it fails after `Init COMPLETE`, at the first collective."},
    .onLog = {Stage::Transport, logs::checkQueuePairs},
    .harm = Harm::EndsRank};

const Rule rules::completionError{
    .text =
        {"completion-error", "An RDMA operation completed with an error",
         "The status tells what happened; the vendor's code has no public table. 12 is a peer that never acknowledged: "
         "no path at the first transfer, and later a flap, congestion or a peer that died. 4 is a NIC that cannot "
         "reach GPU memory, mostly through ACS or the IOMMU. 5 only follows an earlier error. 10 and 11 are failures "
         "on the peer's side, and 1 and 9 suggest different MTUs.\n\nErrors that begin at once on many nodes point to "
         "the fabric. Errors that keep coming from one node point to its configuration or its port."},
    .onLog = {Stage::Transport, logs::checkCompletions}};

} // namespace weft
