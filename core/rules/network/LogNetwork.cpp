#include "catalog/Recognise.h"
#include "predict/nccl/GpuPaths.h"
#include "rules/Checks.h"

#include "predict/nccl/NameList.h"
#include "rules/runs/LogFacts.h"

#include <fmt/format.h>

// Which network each rank ended up on, and why.
namespace weft::logs {
namespace {

const SeenSetting* rdmaSwitch(const Process& process, std::string& name) {
    const SeenSetting* network = process.setting("NCCL_NET");
    const SeenSetting* disable = process.setting("NCCL_IB_DISABLE");
    const bool namesSocket = network && equalIgnoringCase(network->value, "Socket");
    name = namesSocket ? "NCCL_NET" : "NCCL_IB_DISABLE";
    return namesSocket ? network : disable && disable->value != "0" ? disable : nullptr;
}

bool hasInterface(const Process& process, const std::function<bool(const std::string&)>& isWanted) {
    return isWanted(process.bootstrap.name) || std::ranges::any_of(process.sockets, isWanted, &Interface::name);
}

bool namesOnlyInterfaces(const Process& process, const SeenSetting& hcas) {
    const NameList list = NameList::parse(hcas.value, 32);
    const auto isInterface = [&](const NameList::Entry& entry) {
        return hasInterface(process, [&](const std::string& name) { return name == entry.name; });
    };
    return !list.excludes && !list.entries.empty() && std::ranges::all_of(list.entries, isInterface);
}

// Reports why the process has no RDMA, if its lines prove why. `effect` carries the severity and what followed.
bool explainLossOfRdma(LoggedRun& logged, const Process& process, const Finding& effect) {
    const auto cause = [&](const Rule& rule, std::string message, Fix fix) {
        Finding finding = effect;
        finding.rule = rule.id();
        finding.message = std::move(message);
        finding.fix = std::move(fix);
        return finding;
    };
    std::string name;
    const SeenSetting* hcas = process.setting("NCCL_IB_HCA");
    const bool hasNoPort = !process.ports || process.ports->empty();
    if (const SeenSetting* off = rdmaSwitch(process, name))
        logged.report(
            cause(rules::rdmaDisabled,
                  fmt::format("`{}={}` turned RDMA off, RoCE as well as InfiniBand", name, printable(off->value)),
                  fixByRemoving(name)),
            process, off->line);
    else if (hasInterface(process, [](const std::string& own) { return own.starts_with("hsn"); }) &&
             process.provider.empty())
        logged.report(cause(rules::pluginMissing, "Slingshot needs the libfabric plugin, and NCCL is not using it",
                            Fix{"put the folder of aws-ofi-nccl on `LD_LIBRARY_PATH`"}),
                      process, process.networkLine ? process.networkLine : process.first);
    else if (const Events missing = logged.seenOn(process, EventKind::NoVerbsLibrary);
             !missing.empty() && !process.ports)
        logged.report(cause(rules::verbsLibraryMissing, "libibverbs could not be loaded",
                            Fix{"install rdma-core in the image (`libibverbs1` and `ibverbs-providers` on Debian)"}),
                      missing);
    else if (const Events unfit = logged.seenOn(process, EventKind::NoVerbsProvider); !unfit.empty() && hasNoPort)
        logged.report(
            cause(rules::verbsLibraryMissing, "libibverbs has no provider that fits the kernel's driver",
                  Fix{"install in the image the provider that matches the host's driver, such as the vendor's"}),
            unfit);
    else if (const Events closed = logged.seenOn(process, EventKind::DeviceClosed); !closed.empty() && hasNoPort)
        logged.report(cause(rules::rdmaResourceMissing, "the RDMA devices are visible, but could not be opened",
                            Fix{"give the container `/dev/infiniband`, or the Pod the cluster's RDMA resource"}),
                      closed);
    else if (hcas && hasNoPort && namesOnlyInterfaces(process, *hcas))
        logged.report(cause(rules::hcaNoMatch, "`NCCL_IB_HCA` names IP interfaces, not RDMA devices",
                            Fix{"use the names that `ibv_devinfo` prints"}),
                      process, hcas->line);
    else
        return false;
    return true;
}

void guessAtLossOfRdma(LoggedRun& logged, const Process& process, Finding& finding) {
    const SeenSetting* hcas = process.setting("NCCL_IB_HCA");
    for (const Event* event : logged.seenOn(process, EventKind::PluginFailed))
        finding.evidence.push_back("a plugin did not start: " + printable(event->message));
    const auto isOfGid = [](const Event* event) { return hasText(event->message, "ibv_query_gid failed"); };
    if (std::ranges::any_of(logged.seenOn(process, EventKind::Stated), isOfGid)) {
        finding.evidence.emplace_back("NCCL gave up RDMA when it could not read a port's GID");
        finding.fix = Fix{"remove `NCCL_IB_GID_INDEX`, or give it an entry that every RoCE port in use has"};
    } else if (!process.provider.empty() && process.network != "Socket") {
        finding.evidence.push_back("libfabric chose the provider " + quote(process.provider));
        finding.fix = Fix{"check `FI_PROVIDER`, and that `fi_info` lists `efa` or `cxi` inside the job"};
    } else if (process.ports && process.ports->empty() && hcas) {
        Names reasons;
        const Explanation& said = likeliest(causeNamed("no-listed-port"), logged, {.process = &process}, reasons);
        finding.evidence.push_back(
            fmt::format("no active port passed `NCCL_IB_HCA={}`: {}", printable(hcas->value), said.message));
        addDistinct(finding.evidence, reasons);
        finding.fix = Fix{said.fix};
        if (!logged.book().cluster)
            logged.unchecked(rules::hcaNoMatch,
                             "a log does not show which devices a node has; a snapshot to compare with does");
    } else if (process.ports && process.ports->empty()) {
        finding.evidence.emplace_back(
            "NCCL found no active InfiniBand or RoCE port; EFA and Slingshot need their plugin");
        finding.fix = Fix{"if the nodes have RDMA, run `ibv_devinfo` inside the job; if they have none, TCP is right"};
    } else {
        finding.evidence.emplace_back("no line says why; `NCCL_NET=Socket` has this effect, and is not logged");
        finding.fix = Fix{"look for `NCCL_NET` and `NCCL_IB_DISABLE` in the job and the image"};
    }
}

// A host that the snapshot does not name, such as a Pod, is taken to be on one of its nodes.
bool isKnownToLackRdma(const LoggedRun& logged, const Process& process) {
    const auto lacksIt = [](const NodeNics& node) { return node.hasRdmaHardware() == false; };
    const auto& nodes = logged.book().fabric.nodes;
    const NodeNics* own = logged.nicsOf(process.host);
    return own ? lacksIt(*own) : !nodes.empty() && std::ranges::all_of(nodes, lacksIt);
}

void reportFallback(LoggedRun& logged, const Process& process) {
    Finding finding{.severity = logged.betweenNodes(Severity::Error),
                    .message = "traffic between nodes went over TCP",
                    .effect = silentTcp};
    if (isKnownToLackRdma(logged, process)) {
        finding.severity = Severity::Note;
        finding.effect = "none: these nodes have no RDMA hardware";
    } else if (!logged.isMultiNode()) {
        finding.message = "NCCL chose TCP, and the log does not show whether the job has several nodes";
        finding.effect = "none on one node; between nodes, a small fraction of the fabric's bandwidth";
    } else if (!explainLossOfRdma(logged, process,
                                  {.severity = finding.severity,
                                   .effect = finding.effect,
                                   .consequences = {rules::socketFallback.id()}})) {
        guessAtLossOfRdma(logged, process, finding);
    }
    logged.report(std::move(finding), process, process.networkLine);
    // Whether a missing plugin matters depends on the fabric, which a log on TCP does not show.
    for (const Event* event : logged.seen(EventKind::NoPlugin))
        if (logged.isMultiNode())
            logged.book().explained.insert(event);
    for (const EventKind sign : {EventKind::NoDevice, EventKind::NoVerbsLibrary, EventKind::PluginFailed})
        for (const Event* event : logged.seenOn(process, sign))
            logged.book().explained.insert(event);
}

// NCCL's own lines do not name the GPU, but some families are known by their devices' names.
const GpuModel& gpuImpliedByPorts(const Process& process) {
    Node node{.hcas = std::vector<Hca>()};
    for (const UsedPort& port : process.activePorts())
        node.hcas->push_back({.name = deviceOf(port)});
    const Family* family = recogniseFamily(node);
    for (const Condition& sign : family ? std::span(family->signs) : std::span<const Condition>())
        if (const auto gpu = std::ranges::find(sign, "gpu", &Clause::name); gpu != sign.end())
            return gpuModelNamed(gpu->pattern);
    return gpuModelNamed("");
}

// One staged link holds up its whole ring. A few are usual where small communicators have too few near NICs.
void checkPartlyStaged(LoggedRun& logged) {
    for (const Process* process : logged.processes()) {
        const Connections& connections = process->connections;
        if (!connections.receivesDirect || connections.stagedReceives == 0)
            continue;
        const bool areFew = connections.stagedReceives < connections.collectiveReceives / 3;
        logged.report({.severity = areFew ? Severity::Note : Severity::Warning,
                       .message = "some of a rank's connections do not use GPUDirect RDMA, though its others do",
                       .effect = "those go through host memory, and slow every ring that they are part of",
                       .fix = Fix{"NCCL gave a GPU a NIC that is far from it: compare `NCCL_CROSS_NIC`, "
                                  "`NCCL_NET_GDR_LEVEL` and the plugin's version with those of a good run"}},
                      *process, connections.stagedCollective);
    }
}

} // namespace

void checkFallback(LoggedRun& logged) {
    std::set<std::string> reported; // a host's ranks are alike in this
    for (const Process* process : logged.processes()) {
        if (process->usesTcp() && logged.spread() != Spread::OneNode && !staysOnNvlink(*process) &&
            reported.insert(process->host).second)
            reportFallback(logged, *process);
    }
}

void checkNetworkMissing(LoggedRun& logged) {
    std::set<std::string> explained;
    for (const Event* event : logged.seen(EventKind::NetworkMissing)) {
        const bool isBuiltIn = event->detail.empty() || contains(Names{"ib", "socket"}, lower(event->detail));
        Finding finding{.rule = isBuiltIn ? rules::startFails.id() : rules::pluginMissing.id(),
                        .severity = Severity::Error,
                        .message = event->detail.empty()
                                       ? "no network could start"
                                       : fmt::format("`NCCL_NET` asks for the network {}, which could not start",
                                                     quote(event->detail)),
                        .effect = "NCCL failed to start",
                        .fix = Fix{isBuiltIn ? "check `NCCL_NET`, then that `NCCL_IB_HCA` names active ports and any "
                                               "plugin is on the library path"
                                             : "put the plugin's folder on `LD_LIBRARY_PATH`, or remove `NCCL_NET`"},
                        .preventedStart = true};
        const Process* process = logged.processOf(*event);
        if (process && isBuiltIn && explained.insert(event->host).second)
            explainLossOfRdma(logged, *process, finding);
        logged.report(std::move(finding), {event});
    }
    for (const Event* event : logged.seen(EventKind::NetworkMissing).empty()
                                  ? Events()
                                  : logged.seen({EventKind::NoDevice, EventKind::NoPlugin, EventKind::PluginFailed,
                                                 EventKind::NoVerbsLibrary}))
        logged.book().explained.insert(event);
}

void checkNetworksAgree(LoggedRun& logged) {
    std::map<std::string, Names> hosts;
    Tally<std::pair<bool, std::string>> networks; // on a tie, the one without a plugin is the odd one
    const auto kindOf = [](const Process& process) { return std::pair(process.network != "Socket", process.network); };
    for (const Process* process : logged.processes()) {
        if (process->network.empty())
            continue;
        hosts[quote(process->network)].push_back(process->host);
        networks.add(kindOf(*process));
    }
    if (!networks.isMixed())
        return;
    Finding finding{
        .severity = logged.betweenNodes(Severity::Error),
        .message = "the ranks use different networks",
        .effect = "they misread each other's handshake, and the job hangs or crashes",
        .fix = Fix{"use one image and one `NCCL_NET_PLUGIN` on every rank; `none` gives all the built-in network"}};
    finding.evidence = hostsWithEach(hosts);
    const auto usual = networks.usual();
    for (const Process* process : logged.processes())
        if (!process->network.empty() && kindOf(*process) != usual)
            logged.report(finding, *process, process->networkLine);
    for (const Event* event : logged.seen({EventKind::NoPlugin, EventKind::PluginFailed}))
        logged.book().explained.insert(event);
}

void checkGpuDirect(LoggedRun& logged) {
    const auto& processes = logged.processes();
    const auto isDirect = [](const Process* process) { return process->usesGpuDirect() == true; };
    const auto showsConnections = [](const Process* process) { return process->connections.receives; };
    const bool anyIsDirect = std::ranges::any_of(processes, isDirect);
    const bool anySendsDirect =
        std::ranges::any_of(processes, [](const Process* process) { return process->connections.sendsDirect; });
    const bool anyShowsConnections = std::ranges::any_of(processes, showsConnections);
    for (const Process* process : logged.isMultiNode() ? processes : Processes()) {
        const Connections& connections = process->connections;
        const bool isOddSender = anySendsDirect && connections.sends && !process->usesGpuDirect().has_value();
        const bool isOffSomewhere = connections.ringsStaged && !anyShowsConnections && !anyIsDirect;
        if (process->usesTcp() || staysOnNvlink(*process) ||
            (process->usesGpuDirect() != false && !isOffSomewhere && !isOddSender))
            continue;
        const GpuModel& named = gpuModelOf(logged, *process);
        const GpuModel& gpu = named.vendor.empty() ? gpuImpliedByPorts(*process) : named;
        if (!gpu.hasGpuDirect) {
            logged.report({.severity = Severity::Note,
                           .message = "data between nodes goes through host memory, since " + whyNoGpuDirect(gpu),
                           .evidence = &gpu == &named ? Names() : Names{"the GPU is told by the NICs' names"},
                           .effect = "none that a setting or a driver could change"},
                          *process, connections.staged ? connections.staged : connections.ringsStaged);
            continue;
        }
        const bool isUnsupported = connections.unsupported && !connections.supported;
        Finding finding{.message = isUnsupported ? "GPUDirect RDMA is not available"
                                                 : "connections between nodes do not use GPUDirect RDMA",
                        .effect = stagedData};
        const Cause& cause = causeNamed(isUnsupported ? "no-peer-memory" : "staged");
        finding.fix = Fix{likeliest(cause, logged, {.process = process}, finding.evidence).fix};
        LogFinding& logFinding =
            logged.report(std::move(finding), *process, isUnsupported ? connections.unsupported : Line());
        addLine(logFinding, connections.staged ? connections.staged : connections.ringsStaged);
    }
    checkPartlyStaged(logged);
}

void checkSharp(LoggedRun& logged) {
    const auto asksForIt = [](const Process* process) {
        const SeenSetting* setting = process->setting("NCCL_COLLNET_ENABLE");
        return setting && setting->value == "1";
    };
    Finding finding{.message = "`NCCL_COLLNET_ENABLE=1` asked for SHARP, which could not start",
                    .effect = "the job runs without SHARP",
                    .fix = Fix{"ask the fabric's operator to start the aggregation manager, or remove the setting"}};
    const Events& failures = logged.seen(EventKind::SharpFailed);
    if (std::ranges::any_of(logged.processes(), asksForIt) && !failures.empty()) {
        if (std::ranges::any_of(failures, [](const Event* event) { return hasText(event->message, "group create"); }))
            finding.fix = Fix{"the aggregation manager answered, but gave no tree: another job or communicator may "
                              "hold it; ask the fabric's operator, or remove the setting"};
        logged.report(finding, failures);
        return;
    }
    finding.message = "`NCCL_COLLNET_ENABLE=1` asked for SHARP, but NCCL's built-in network has none";
    finding.fix = Fix{"load the HPC-X plugin, or remove the setting"};
    for (const Process* process : logged.processes())
        if (logged.isMultiNode() && asksForIt(process) && process->network == "IB")
            logged.report(finding, *process, process->setting("NCCL_COLLNET_ENABLE")->line);
}

} // namespace weft::logs
