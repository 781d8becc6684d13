#include "rules/Checks.h"

#include "catalog/Catalog.h"
#include "logs/Causes.h"
#include "logs/Scanning.h"
#include "logs/UcxLines.h"

#include <fmt/format.h>

#include <utility>

// What UCX says of its settings, and the faults that only its log shows.
namespace weft::logs {
namespace {

// An event's code tells whether the line offers any.
bool showsNoRdma(const Event& event) { return event.code == 0; }

constexpr const char* giveUcxRdma =
    "run `ucx_info -d` inside the job; UCX needs /dev/infiniband, rdma-core, its own `ib` module, and an active port "
    "with an entry at `UCX_IB_GID_INDEX`";

bool isUcxStranded(const LoggedRun& logged) {
    return !logged.seen({EventKind::UcxNothingLeft, EventKind::UcxUnreachable}).empty();
}

Fix ucxDeviceAdvice(const Event& event) {
    const Names missing = namesInDetail(event);
    Names corrected;
    for (const std::string& name : missing) {
        const std::string bare = lower(replaceAll(replaceAll(trim(name), "\"", ""), "=", ""));
        for (const std::string& meant : {bare, bare + ":1"})
            if (meant != name && hasText(after(event.message, "one or more of"), "'" + meant + "'"))
                corrected.push_back(meant);
    }
    const auto hasAny = [&](const char* characters) {
        return event.detail.find_first_of(characters) != std::string::npos;
    };
    if (corrected.size() == missing.size())
        return {"write each name exactly, and an RDMA device with its port: " + printable(join(corrected, ","))};
    if (hasAny("^*[;"))
        return {
            "list whole names with commas between them; UCX has no wildcards, `^` only from 1.21 and ranges from 1.22"};
    if (showsNoRdma(event) && (hasAny(":") || hasText(event.detail, "mlx")))
        return {giveUcxRdma};
    return {"choose from the devices that the line lists; a port that is down, or an interface without an address, is "
            "not among them"};
}

bool isAnyUcxName(std::string_view name, std::string_view patterns) {
    const auto bare = upTo(name.substr(name.starts_with('\\') ? 1 : 0), ":");
    return std::ranges::any_of(splitWords(patterns), [bare](auto pattern) { return matchesPattern(bare, pattern); });
}

// One that never leads to another node.
bool isLocalTransport(const std::string& name) {
    return name.empty() || isAnyUcxName(name, "cuda cuda_copy cuda_ipc gdr_copy rocm rocm_copy rocm_ipc rocm_gdr ze "
                                              "ze_copy ze_ipc ze_gdr gaudi gaudi_gdr cma knem xpmem");
}

bool isRdmaTransport(const std::string& name) {
    return isAnyUcxName(name, "ib [rd]c ud [rd]c_x ud_x rc_v ud_v rc_verbs ud_verbs [rd]c_mlx5 ud_mlx5 srd gga "
                              "gga_mlx5 rc_gda");
}

// MPI or NIXL failed, and UCX gave no reason but that it lacks the transport for GPU memory.
bool failedForGpuMemory(const Names& missing, const LoggedRun& logged) {
    const Events faults =
        logged.seen({EventKind::Stated, EventKind::UcxNotOpened, EventKind::UcxBadValue, EventKind::Completion});
    const auto copiesFromGpu = [](const std::string& name) {
        return isAnyUcxName(name, "cuda cuda_copy rocm rocm_copy");
    };
    const auto isReport = [&](const Event* event) {
        return event->cause->name == "ucx-failure-reported" && !logged.carriedOn(*event);
    };
    return std::ranges::any_of(missing, copiesFromGpu) && std::ranges::any_of(faults, isReport) &&
           std::ranges::none_of(faults, &Event::isUcx) && !isUcxStranded(logged);
}

Finding missingTransports(const Event& event, const LoggedRun& logged) {
    Names names = namesInDetail(event);
    if (std::ranges::all_of(names, isLocalTransport) && failedForGpuMemory(names, logged))
        return {.rule = rules::ucxLacksGpuSupport.id(),
                .severity = Severity::Error,
                .message = fmt::format("UCX does not have {} here", quotedList(names)),
                .effect = "MPI or NIXL fails when it is given GPU memory",
                .fix = Fix{"use a UCX that was built for CUDA or ROCm, and see that the job has its GPUs"}};
    if (std::ranges::all_of(names, isLocalTransport))
        return {.severity = Severity::Note,
                .message = fmt::format("`UCX_TLS` names {}, which UCX does not have here", quotedList(names)),
                .effect = "none between nodes; without `cuda_copy` or `rocm_copy`, UCX cannot be given GPU memory"};
    std::erase_if(names, isLocalTransport);
    Finding finding{.message = fmt::format("`UCX_TLS` names {}, which UCX does not have here", quotedList(names)),
                    .effect = "UCX uses the transports that remain, which may be TCP alone",
                    .fix = Fix{"choose from the names that the line lists; RoCE uses `rc`, `ud` and `dc`, as "
                               "InfiniBand does"}};
    if (showsNoRdma(event) && std::ranges::any_of(names, isRdmaTransport)) {
        finding.effect = "UCX sees no RDMA port, so it has at most TCP between nodes";
        finding.fix = Fix{giveUcxRdma};
    }
    if (isUcxStranded(logged))
        finding.effect = "UCX was left with no way to another node";
    return finding;
}

// UCX prints a field's name without the prefixes of the tables that it stands in.
Names variablesWithField(const std::string& field) {
    const auto isTable = [](std::string_view word) {
        return isAnyUcxName(word, "IB RC DC UD SRD GGA GDA EFA MLX5 VERBS RDMA CM TCP SM MM POSIX SYSV XPMEM CMA KNEM "
                                  "SCOPY SELF CUDA ROCM GDR ZE COPY IPC");
    };
    Names names;
    for (const Variable& variable : catalog()) {
        const std::string_view name = variable.name;
        if (!name.starts_with("UCX_") || !name.ends_with("_" + field))
            continue;
        const auto words = split(name.substr(0, name.size() - field.size() - 1), '_');
        if (std::all_of(words.begin() + 1, words.end(), isTable))
            names.push_back(variable.name);
    }
    std::ranges::stable_sort(names, {}, [](const std::string& name) {
        return std::pair(std::ranges::count(name, '_'), !name.starts_with("UCX_IB_"));
    });
    return names;
}

// Those that the job sets to the value in the line.
Names refusedSettings(const Event& event, const Job* job) {
    Names names;
    for (const Setting& setting : job ? std::span(job->settings) : std::span<const Setting>())
        if (hasText(setting.name, "UCX_") && setting.name.ends_with("_" + event.detail) && setting.value &&
            hasText(event.message, ": '" + *setting.value + "'"))
            addDistinct(names, {setting.name});
    return names;
}

// The line after it tells what UCX was setting up.
const char* effectOfRefusal(const Event& event, const Names& names, const LoggedRun& logged) {
    const auto isFollowedBy = [&](std::string_view cause) {
        return std::ranges::any_of(logged.seen(EventKind::UcxNotOpened), [&](const Event* next) {
            return next->cause->name == cause && next->host == event.host && next->last > event.line.at;
        });
    };
    if (contains(names, "UCX_" + event.detail) || isFollowedBy("ucx-transport-unread"))
        return "UCX failed to start";
    if (isFollowedBy("ucx-domain-unread") && findVariable("UCX_IB_" + event.detail))
        return "UCX leaves out every RDMA card, so it has at most TCP between nodes";
    return "UCX fails to start, or goes on without the devices that read it";
}

Finding refusedValue(const Event& event, const LoggedRun& logged) {
    Names names = refusedSettings(event, logged.book().job);
    if (names.empty())
        names = variablesWithField(event.detail);
    const bool isNamed = names.size() == 1;
    const auto expected = trim(after(event.message, "Expected:"));
    Finding finding{
        .rule = event.detail == "TLS" ? rules::ucxTlsInvalid.id() : rules::valueInvalid.id(),
        .severity = Severity::Error,
        .message = "UCX could not read " +
                   (isNamed ? quote(names.front()) : "a variable whose name ends in " + quote("_" + event.detail)),
        .evidence = {printable(event.message)},
        .effect = effectOfRefusal(event, names, logged),
        .fix = Fix{fmt::format("{}remove it, or give it a value of the form {}",
                               isNamed ? "" : "find it with `env | grep ^UCX_` in a rank, or in a ucx.conf; ",
                               expected.empty() ? "that `ucx_info -f` shows" : quote(expected.substr(0, 120)))},
        .variable = isNamed ? names.front() : ""};
    if (names.size() > 1)
        finding.evidence.push_back("UCX leaves out the front of the name; it may be one of " + quotedList(names, 4));
    return finding;
}

// Every release reads it as soon as it opens any RDMA transport.
bool isReadByAnyRdma(const Variable& variable) {
    return variable.name.starts_with("UCX_IB_") && !hasText(variable.name, "MLX5") && variable.firstVersion.empty() &&
           variable.lastVersion.empty();
}

Finding unusedName(const std::string& name, const std::string& guessOfUcx) {
    Finding finding{.severity = Severity::Note,
                    .message = fmt::format("UCX did not read {}", quote(name)),
                    .effect = "this release of UCX lacks it, or did not open the transport that reads it"};
    const Variable* known = findVariable(name);
    if (known && isReadByAnyRdma(*known)) {
        finding.severity = Severity::Warning;
        finding.effect = "UCX opened no RDMA transport, so it has at most TCP between nodes";
        finding.fix = Fix{"if TCP is meant, remove it; otherwise check `UCX_TLS`, `UCX_NET_DEVICES` and "
                          "`UCX_IB_GID_INDEX` against `ucx_info -d` inside the job"};
    } else if (const auto meant = guessOfUcx.empty() ? didYouMean(name) : guessOfUcx; !known && meant) {
        finding.severity = Severity::Warning;
        finding.effect = "the setting is ignored";
        finding.fix = Fix{fmt::format("did you mean {}?", quote(*meant)), {{Change::Kind::Rename, name, *meant}}};
    }
    return finding;
}

void checkUcxGids(LoggedRun& logged) {
    const auto isUnanswered = [&](const Event* event) {
        return event->code == 12 && !logged.madeProgressBefore(event->line.at);
    };
    if (!logged.seen(EventKind::UcxLinkLocalPeer).empty() &&
        std::ranges::any_of(logged.seen(EventKind::Completion), isUnanswered))
        logged.report({.rule = rules::gidNotRoutable.id(),
                       .severity = Severity::Error,
                       .message = "the connection of UCX that failed uses a link-local GID",
                       .effect = "it cannot cross a router, so the job works inside a rack and fails across racks",
                       .fix = Fix{"give the ports addresses inside the job, and remove `UCX_IB_GID_INDEX` or set it to "
                                  "the RoCE v2 entry that `show_gids` lists"}},
                      logged.seen(EventKind::UcxLinkLocalPeer));
}

// Once UCX has said why it leaves its cards out, what it then misses is no news.
void markLossOfCards(LoggedRun& logged) {
    const auto dropsCard = [](const Event* event) {
        return contains(Names{"ucx-gid-beyond-table", "ucx-domain-unread", "ucx-gpudirect-forced"}, event->cause->name);
    };
    const auto offersRdma = [](const Event* event) { return event->code == 1; };
    if (std::ranges::none_of(logged.seen({EventKind::Stated, EventKind::UcxNotOpened}), dropsCard) ||
        std::ranges::any_of(logged.seen({EventKind::UcxNoDevice, EventKind::UcxNoTransport}), offersRdma))
        return;
    for (LogFinding& found : logged.logFindings())
        if (isAnyOf(found.finding, {&rules::ucxDeviceNoMatch, &rules::ucxTlsInvalid, &rules::ucxUnreachable}))
            found.isSymptom = true;
}

} // namespace

void checkUcxDevices(LoggedRun& logged) {
    for (const Event* event : logged.seen(EventKind::UcxNoDevice))
        logged.report({.message = fmt::format("`UCX_NET_DEVICES` names {}, which UCX did not find",
                                              quotedList(namesInDetail(*event))),
                       .effect = isUcxStranded(logged) ? "UCX was left with no way to another node"
                                 : showsNoRdma(*event) ? "UCX sees no RDMA port, so it has at most TCP between nodes"
                                                       : "UCX uses the devices that remain, which may have only TCP",
                       .fix = ucxDeviceAdvice(*event)},
                      {event});
}

void checkUcxTransports(LoggedRun& logged) {
    Events unexplained = logged.seen(EventKind::UcxNothingLeft);
    for (const Event* event : logged.seen(EventKind::UcxNoTransport)) {
        Finding finding = missingTransports(*event, logged);
        Events events{event};
        if (finding.severity != Severity::Note && !logged.seen(EventKind::UcxNothingLeft).empty()) {
            finding.severity = Severity::Error;
            finding.effect = "no transport was left, and UCX failed to start";
            std::ranges::copy(std::exchange(unexplained, {}), std::back_inserter(events));
        }
        logged.report(std::move(finding), events);
    }
    for (const Event* event : unexplained) {
        const Explanation& said = event->cause->usual;
        logged.report({.severity = Severity::Error,
                       .message = said.message,
                       .evidence = {printable(event->message)},
                       .effect = "UCX failed to start",
                       .fix = Fix{said.fix}},
                      {event});
    }
    for (const Event* event : logged.seen(EventKind::UcxBadValue))
        logged.report(refusedValue(*event, logged), {event});
}

void checkUcxNames(LoggedRun& logged) {
    for (const Event* event : logged.seen(EventKind::UcxUnusedName))
        for (const std::string& entry : namesInDetail(*event))
            logged.report(unusedName(std::string(upTo(entry, "=")), std::string(after(entry, "="))), {event});
}

} // namespace weft::logs

namespace weft {

const Rule rules::ucxOpenFailed{
    .text = {"ucx-open-failed", "UCX could not open a device or a transport",
             "UCX opens every device that UCX_NET_DEVICES allows, and by default that is all of them, so one port that "
             "is no rail can stop it. Open MPI may then go on without UCX, over TCP; that makes this a warning where "
             "the job went on. `ucx_info -d` inside the job shows the same error without MPI."},
    .onLog = {Stage::Tests, logs::markLossOfCards}};

const Rule rules::ucxConnectFailed{
    .text = {"ucx-connect-failed", "UCX chose a way to a peer, and it did not work",
             "UCX pairs devices by their speed, and takes for granted that any port reaches any other. Where rails are "
             "separate networks, or an interface is only a local bridge, the connection is refused or times out. It "
             "reads none of NCCL's variables, so NCCL may work on the same nodes."},
    .onLog = {Stage::Transport, logs::checkUcxGids}};

const Rule rules::ucxLacksGpuSupport{
    .text = {"ucx-lacks-gpu-support", "UCX was given GPU memory that it cannot handle",
             "Without its `cuda_copy` or `rocm_copy` transport, UCX takes GPU memory for the host's, and crashes or "
             "cannot register it. Distributions build UCX without them, and UCX_TLS may leave them out. `ucx_info -d` "
             "lists the transports."},
    .leadsTo = {&memoryRegistrationFailed}};

} // namespace weft
