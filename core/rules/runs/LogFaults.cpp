#include "rules/Checks.h"

#include "catalog/Catalog.h"

#include <fmt/format.h>

// Faults that one line states, and the lines that are normal.
namespace weft::logs {
namespace {

enum class Weight : std::uint8_t {
    Fatal,
    Survivable, // a note when the run goes on after it
    Symptom,    // as Survivable, and any other error explains it
    Slows,
    Remark,
};

struct PlainFault {
    EventKind sign;
    const Rule& rule;
    Weight weight;
    const char* message;
    const char* effect;
    const char* advice;
    bool quotesLine = false;
};

constexpr PlainFault plainFaults[] = {
    {EventKind::Memlock, rules::memlockLow, Weight::Fatal, "a verbs call could not lock memory",
     "RDMA cannot register its buffers",
     "raise `ulimit -l` to unlimited where the ranks start; a container needs `IPC_LOCK` or `--ulimit memlock=-1`"},
    {EventKind::MemlockLimit, rules::memlockLow, Weight::Slows, "libibverbs warns that locked memory is limited",
     "registering buffers may fail", "raise `ulimit -l` to unlimited where the ranks start"},
    {EventKind::Registration, rules::memoryRegistrationFailed, Weight::Survivable,
     "memory could not be registered with the NIC", "the connection cannot be set up",
     "check the peer-memory module and the GPU's BAR1 size; NCCL_NET_GDR_LEVEL=LOC tells whether it is GPU memory",
     true},
    {EventKind::FusionFailed, rules::startFails, Weight::Survivable, "NCCL could not fuse the ports of one card",
     "NCCL 2.24 and 2.25 fail to start", "set NCCL_NET_MERGE_LEVEL=LOC, or select ports of one link layer"},
    {EventKind::AdapterFailed, rules::adapterFailed, Weight::Fatal,
     "an adapter reported a catastrophic error, or went away", "every connection through it is lost",
     "read the node's `dmesg`, and keep jobs off it"},
    {EventKind::NoSubnetInterface, rules::bootstrapUnreachable, Weight::Fatal,
     "no interface is on the subnet of `NCCL_COMM_ID`", "NCCL failed to start",
     "give `NCCL_COMM_ID` an address on a subnet that all nodes share, or remove it"},
    {EventKind::ShmFull, rules::shmTooSmall, Weight::Fatal, "a segment could not be created in `/dev/shm`",
     "GPUs of one node cannot connect through shared memory",
     "run Docker with `--shm-size=1g`; in a Pod, mount an `emptyDir` with `medium: Memory` there"},
    {EventKind::ShmVanished, rules::shmVanished, Weight::Symptom, "a shared-memory segment vanished",
     "GPUs of one node cannot connect through shared memory",
     "look for a rank that exited; otherwise set `RemoveIPC=no` in systemd's logind.conf"},
    {EventKind::SharedGpu, rules::gpuShared, Weight::Fatal, "two ranks use the same GPU", "NCCL failed to start",
     "select each rank's GPU by its local rank, and start no more ranks than there are GPUs", true},
    {EventKind::Nvls, rules::nvlinkSetupFailed, Weight::Survivable, "NVLink multicast could not be set up",
     "NCCL failed to start", "check Fabric Manager and the NVSwitches; NCCL_NVLS_ENABLE=0 does without"},
    {EventKind::Mnnvl, rules::nvlinkSetupFailed, Weight::Survivable,
     "NVLink between nodes is present, and does not work", "NCCL failed to start",
     "start `nvidia-imex` on every node (`nvidia-imex-ctl -N` shows its peers), and give the job a channel in "
     "`/dev/nvidia-caps-imex-channels`; NCCL_MNNVL_ENABLE=0 starts the job too, but over the slower NICs"},
    {EventKind::MnnvlInsisted, rules::nvlinkSetupFailed, Weight::Survivable,
     "the job insists on NVLink between nodes, and NCCL cannot have it", "NCCL failed to start",
     "see that NCCL_CUMEM_ENABLE is not 0, and that `Fabric` in `nvidia-smi -q` is `Completed` for every GPU"},
    {EventKind::Cuda, rules::cudaError, Weight::Survivable, "a call to the GPU failed",
     "the rank stops, and the others lose their peer", "look at the GPU's memory and driver, not at the fabric", true},
    {EventKind::HostAdvice, rules::hostAdvice, Weight::Remark, "RCCL advises a change to the node",
     "performance may vary", "", true},
    {EventKind::SizeMismatch, rules::ranksDisagree, Weight::Fatal, "the ranks disagree on a message's size",
     "the collective fails",
     "check that all ranks make the same calls with the same sizes, and have the same NCCL and settings"},
    {EventKind::BadValue, rules::valueInvalid, Weight::Survivable, "NCCL could not read a setting",
     "it stops, or uses the default", "correct the value; `weft check` finds it in the job", true},
    {EventKind::NoAlgorithm, rules::algorithmTooNarrow, Weight::Fatal,
     "no algorithm or protocol is left for a collective", "the call fails",
     "remove `NCCL_ALGO` and `NCCL_PROTO`, or restrict only one collective, as in `allreduce:tree`"},
    {EventKind::GlooNoInterface, rules::glooNoMatch, Weight::Fatal,
     "`GLOO_SOCKET_IFNAME` names an interface that the node lacks", "PyTorch fails to start",
     "give the whole name of an interface; Gloo takes no prefixes", true},
    {EventKind::UcxNothingLeft, rules::ucxTlsInvalid, Weight::Fatal,
     "`UCX_TLS` and `UCX_NET_DEVICES` leave UCX no transport", "UCX failed to start",
     "list TCP with an interface, or the RDMA transports with `device:port`", true},
    {EventKind::UcxUnreachable, rules::ucxUnreachable, Weight::Fatal, "UCX has no transport to a peer",
     "MPI or NIXL cannot connect",
     "check that `UCX_TLS` and `UCX_NET_DEVICES` leave both ends a transport between nodes"},
    {EventKind::WrongHandshake, rules::foreignConnection, Weight::Symptom,
     "a connection did not speak the expected handshake", "NCCL drops it; if it was a rank's, the job hangs or fails",
     "compare the ranks' networks, versions and settings, of which mpirun forwards only those given with -x; otherwise "
     "look for a port scanner or another job"},
    {EventKind::QueuePairEvent, rules::adapterFailed, Weight::Symptom, "the adapter reported an error on a queue pair",
     "that connection is lost", "look at the errors on the other end", true},
    {EventKind::PeerClosed, rules::peerLost, Weight::Symptom, "a peer closed its connection",
     "that peer failed first, and the cause is in its output",
     "read the log of the peer, and its `dmesg` for the OOM killer"},
    {EventKind::Exception, rules::applicationError, Weight::Symptom, "the program raised an exception of its own",
     "that rank stops, and the others lose their peer or wait for it",
     "read its traceback; nothing in it points to the fabric", true},
    {EventKind::Aftermath, rules::jobFailed, Weight::Symptom, "NCCL gave up after an earlier error",
     "the communicator is lost", "look for the first warning, on this node or another", true},
    {EventKind::OutOfMemory, rules::outOfMemory, Weight::Fatal,
     "a rank was killed for using too much of the host's memory", "the other ranks lose their peer",
     "ask for more memory, or use less; the fabric is not at fault"},
    {EventKind::TimeLimit, rules::jobFailed, Weight::Symptom, "the scheduler ended the job at its time limit",
     "it needs more time, or it had stopped making progress", "compare the time of its last output with the limit"},
    {EventKind::Timeout, rules::jobFailed, Weight::Symptom, "a collective timed out",
     "some rank never made its call, or its data never arrived",
     "compare what each rank was doing; a rank that is stuck elsewhere makes the others wait"},
    {EventKind::Failure, rules::jobFailed, Weight::Symptom, "the job ended with an error", "", "", true},
    {EventKind::Invented, rules::logNotFromNccl, Weight::Slows,
     "NCCL prints no lines such as `transport selected:`; they come from a tutorial, not from a run",
     "they say nothing of which network was used",
     "look for `Using network IB` or `Using network Socket`, and for `Channel 00/0 : ... via NET/IB/0`"},
};

Severity severityOf(Weight weight, const Events& events, const LoggedRun& logged) {
    const auto carriedOn = [&](const Event* event) { return logged.carriedOn(*event); };
    switch (weight) {
    case Weight::Fatal: return Severity::Error;
    case Weight::Slows: return Severity::Warning;
    case Weight::Remark: return Severity::Note;
    default: break;
    }
    const EventKind sign = events.front()->sign;
    if (sign != EventKind::TimeLimit && std::ranges::all_of(events, carriedOn))
        return sign == EventKind::BadValue ? Severity::Warning : Severity::Note;
    // At the end of a sound run, ranks that exit close their connections too.
    if (sign == EventKind::TimeLimit && logged.madeProgress())
        return Severity::Warning;
    if ((sign != EventKind::PeerClosed && sign != EventKind::Aftermath) || !logged.madeProgress() || logged.hasFailed())
        return Severity::Error;
    const auto& tests = logged.book().log.testRuns;
    return !tests.empty() && std::ranges::all_of(tests, &TestRun::isFinished) ? Severity::Note : Severity::Warning;
}

Names namesIn(const std::string& list) {
    Names names;
    for (const auto name : split(list, ','))
        names.emplace_back(name);
    return names;
}

Fix ucxDeviceAdvice(const Event& event) {
    Names withPorts;
    for (const std::string& name : namesIn(event.detail))
        if (hasText(event.message, "'" + name + ":1'"))
            withPorts.push_back(name + ":1");
    if (withPorts.size() == namesIn(event.detail).size())
        return {"give each RDMA device with its port: " + printable(join(withPorts, ","))};
    return {"choose from the devices that the line lists"};
}

} // namespace

void checkPlainFaults(LoggedRun& logged) {
    for (const PlainFault& fault : plainFaults) {
        const Events& events = logged.seen(fault.sign);
        if (events.empty())
            continue;
        const bool endsJob = fault.sign == EventKind::Failure || fault.sign == EventKind::Timeout;
        Finding finding{.rule = fault.rule.id(),
                        .severity = endsJob ? Severity::Error : severityOf(fault.weight, events, logged),
                        .message = fault.message,
                        .effect = fault.effect};
        if (finding.severity == Severity::Note && fault.weight != Weight::Remark)
            finding.effect = "none seen: the run went on";
        if (*fault.advice != '\0')
            finding.fix = Fix{fault.advice};
        for (const Event* event : fault.quotesLine ? events : Events())
            if (finding.evidence.size() < 2 && (event == events.front() || event->detail != events.front()->detail))
                finding.evidence.push_back(printable(event->message));
        LogFinding& logFinding = logged.report(std::move(finding), events);
        logFinding.isSymptom = fault.weight == Weight::Symptom;
        if (fault.sign == EventKind::PeerClosed && !events.front()->peer.empty()) {
            logFinding.commonPeer = events.front()->peer;
            logFinding.finding.evidence.push_back("the first to go was " + printable(logFinding.commonPeer));
        }
    }
}

void checkUcxDevices(LoggedRun& logged) {
    for (const Event* event : logged.seen(EventKind::UcxNoDevice))
        logged.report({.message = fmt::format("`UCX_NET_DEVICES` names {}, which UCX did not find",
                                              quotedList(namesIn(event->detail))),
                       .effect = "MPI and NIXL use what is left, or cannot reach other nodes",
                       .fix = ucxDeviceAdvice(*event)},
                      {event});
}

void checkUcxTransports(LoggedRun& logged) {
    for (const Event* event : logged.seen(EventKind::UcxNoTransport))
        logged.report(
            {.message =
                 fmt::format("`UCX_TLS` names {}, which UCX does not have here", quotedList(namesIn(event->detail))),
             .effect = "UCX uses the transports that remain",
             .fix = Fix{"check the spelling, and that the job sees the hardware; RoCE uses the `ib` transports"}},
            {event});
    for (const Event* event : logged.seen(EventKind::UcxBadValue))
        logged.report({.rule = event->detail == "TLS" ? rules::ucxTlsInvalid.id() : rules::valueInvalid.id(),
                       .severity = Severity::Error,
                       .message = fmt::format("UCX could not read {}", quote("UCX_" + event->detail)),
                       .evidence = {printable(event->message)},
                       .effect = "UCX failed to start",
                       .variable = "UCX_" + event->detail},
                      {event});
}

void checkUcxNames(LoggedRun& logged) {
    for (const Event* event : logged.seen(EventKind::UcxUnusedName)) {
        const std::string name = event->detail.substr(0, event->detail.find_first_of(" ,"));
        const auto meant = findVariable(name) ? std::nullopt : didYouMean(name);
        logged.report({.severity = meant || (hasText(event->detail, "maybe") && !findVariable(name)) ? Severity::Warning
                                                                                                     : Severity::Note,
                       .message = fmt::format("UCX did not read {}", quote(name)),
                       .effect = "the name is misspelt, or its module is not loaded",
                       .fix = meant ? std::optional(Fix{fmt::format("did you mean {}?", quote(*meant)),
                                                        {{Change::Kind::Rename, name, *meant}}})
                                    : std::nullopt},
                      {event});
    }
}

void checkUnknownWarnings(LoggedRun& logged) {
    constexpr std::size_t mostKindsShown = 10;
    std::map<std::string, Events> byShape;
    Names order;
    for (const Event* event : logged.seen(EventKind::Warning)) {
        const bool isNewKind = !byShape.contains(event->detail);
        const std::string shape = isNewKind && order.size() >= mostKindsShown ? "" : event->detail;
        if (!byShape.contains(shape))
            order.push_back(shape);
        byShape[shape].push_back(event);
    }
    for (const std::string& shape : order) {
        const Events& events = byShape[shape];
        const bool carriedOn =
            std::ranges::all_of(events, [&](const Event* event) { return logged.carriedOn(*event); });
        logged
            .report(
                {.severity = carriedOn            ? Severity::Note
                             : logged.hasFailed() ? Severity::Error
                                                  : Severity::Warning,
                 .message = shape.empty() ? "further warnings that Weft does not know"
                                          : "a warning that Weft does not know: " +
                                                printable(events.front()->message.substr(0, 160)),
                 .effect = carriedOn ? "none seen: the run went on" : "nothing shows that the run went on after it"},
                events)
            .isSymptom = true;
    }
}

std::optional<std::string_view> whyNormal(EventKind sign) {
    switch (sign) {
    case EventKind::NoPlugin:
        return "NCCL looks for a network plugin and otherwise uses its own, which serves InfiniBand and RoCE";
    case EventKind::PluginFailed: return "a plugin for another fabric did not start, and NCCL took the next network";
    case EventKind::SymbolProbe:
        return "NCCL asks each library for its newest interface first, and settles for an older one";
    case EventKind::OptionalPlugin: return "tuners, profilers and the other plugins are optional";
    case EventKind::LibraryProbe: return "several names and providers are tried, and one is enough";
    case EventKind::NoVerbsLibrary:
    case EventKind::NoDevice: return "no traffic of this run is shown to need the built-in RDMA network";
    case EventKind::NoVerbsProvider: return "it concerns a device that this run did not need";
    case EventKind::DeviceClosed: return "a container sees every device, and may open only those given to it";
    case EventKind::SharpFailed: return "NCCL works without SHARP, and no line shows that it was asked for";
    case EventKind::SharpDeclined:
        return "the plugin leaves this communicator to the ordinary network, by its settings";
    case EventKind::SharpTypes: return "the switches reduce the other data types, and NCCL reduces these itself";
    case EventKind::MergeRefused: return "ports of different link layers stay separate";
    case EventKind::ConnectRetry: return "the peer was not listening yet, and a later try succeeded";
    case EventKind::QpRetry: return "a later try succeeded";
    case EventKind::PortUp: return "a port came up";
    case EventKind::NoMulticast: return "only NVSwitch systems from Hopper on have NVLink multicast";
    case EventKind::HostPlugin: return "it says only that the CPU drives the network, as it nearly always does";
    case EventKind::NoSpeed: return "the interface reports no speed, and NCCL assumes one";
    case EventKind::RasSocket: return "NCCL's own diagnostics listen on the loopback, and a run does without them";
    case EventKind::ServiceClosed: return "a rank of the same node has finished with its helper thread";
    case EventKind::DistantPair: return "NCCL rates every GPU against every NIC, and uses the near ones";
    case EventKind::Abort: return "the application closed the communicator; if it failed, the cause is earlier";
    default: return std::nullopt;
    }
}

} // namespace weft::logs
