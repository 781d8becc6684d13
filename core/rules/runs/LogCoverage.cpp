#include "rules/Checks.h"

#include <fmt/format.h>

// What the log does not show.
namespace weft::logs {
namespace {

template <class Test> bool anyProcess(const LoggedRun& logged, Test test) {
    return std::ranges::any_of(logged.processes(),
                               [&](const Process* process) { return static_cast<bool>(test(*process)); });
}

void addGap(LoggedRun& logged, const std::string& what, std::initializer_list<const Rule*> unproven) {
    const std::string gap = (logged.book().log.jobs > 1 ? "for at least one run, " : "") + what;
    addDistinct(logged.book().gaps, {gap});
    for (const Rule* rule : unproven)
        logged.unchecked(*rule, gap);
}

void checkNodesShown(LoggedRun& logged) {
    std::set<std::string> shown;
    auto expected = std::ssize(logged.hosts());
    for (const Process* process : logged.processes()) {
        expected = std::max<std::ptrdiff_t>(expected, process->nodeCount);
        if (!process->network.empty())
            shown.insert(process->host);
    }
    if (std::ssize(shown) < expected)
        addGap(logged, fmt::format("only {} of {} nodes name their network", shown.size(), expected),
               {&rules::socketFallback, &rules::pluginMismatch});
    else if (logged.spread() == Spread::Unknown)
        addGap(logged, "one node is seen, and nothing tells whether the job has more",
               {&rules::socketFallback, &rules::pluginMismatch, &rules::ifnameVirtual, &rules::gdrOff});
}

void checkDetailShown(LoggedRun& logged) {
    const auto hasPortThat = [&](auto test) {
        return anyProcess(logged,
                          [&](const Process& process) { return std::ranges::any_of(process.activePorts(), test); });
    };
    const std::string needsNet = "needs `NET` in NCCL_DEBUG_SUBSYS";
    if (hasPortThat([](const UsedPort&) { return true; }) &&
        !hasPortThat([](const UsedPort& port) { return port.mtu.has_value(); })) {
        logged.unchecked(rules::mtuMismatch, needsNet);
        if (hasPortThat([](const UsedPort& port) { return port.linkLayer == "RoCE"; }))
            logged.unchecked(rules::gidNotRoutable, needsNet);
    }
    if (anyProcess(logged,
                   [](const Process& process) { return !process.activePorts().empty() && process.speeds.empty(); }))
        logged.unchecked(rules::hcaRateMismatch, "the log does not show the ports' rates; a probe of the nodes does");
    std::set<std::string> withGpuDirect;
    std::set<std::string> withVersion;
    for (const Process* process : logged.processes()) {
        if (process->usesGpuDirect().has_value() || staysOnNvlink(*process) ||
            !gpuModelOf(logged, *process).hasGpuDirect)
            withGpuDirect.insert(process->host);
        if (!process->version.empty())
            withVersion.insert(process->host);
    }
    if (withGpuDirect.size() < logged.hosts().size())
        logged.unchecked(rules::gdrOff, "not every node shows a connection that it receives on");
    if (withVersion.size() < logged.hosts().size())
        logged.unchecked(rules::versionMismatch,
                         "not every node printed its version; before NCCL 2.22 only rank 0 does");
}

// Older PyTorch aborts every communicator when it exits, so only an abort that is early or partial counts.
void checkAborts(LoggedRun& logged) {
    const Events& aborts = logged.seen(EventKind::Abort);
    const auto running =
        std::ranges::count_if(logged.processes(), [](const Process* process) { return process->completedInit; });
    if (aborts.empty() || logged.hasFailed() || (logged.madeProgress() && std::ssize(aborts) >= running))
        return;
    addGap(logged, "the application aborted a communicator, and no line says why", {&rules::jobFailed});
    logged.book().explained.insert(aborts.begin(), aborts.end());
}

void checkCoverage(LoggedRun& logged) {
    // What Weft did not keep, or could not read, is not missing from the log.
    const RunLog& log = logged.book().log;
    if (log.pastLimit ||
        std::ranges::any_of(log.files, [](const LogFile& file) { return static_cast<bool>(file.halfRead); }))
        return;
    if (!anyProcess(logged, [](const Process& process) { return !process.network.empty(); })) {
        addGap(logged,
               anyProcess(logged, [](const Process& process) { return process.showsInfo; })
                   ? "no line names the network: the output starts late, ends early, or NCCL_DEBUG_SUBSYS leaves out "
                     "`INIT`"
                   : "there are no `NCCL INFO` lines",
               {&rules::socketFallback, &rules::pluginMismatch, &rules::versionMismatch, &rules::gdrOff,
                &rules::initStuck});
        return;
    }
    checkAborts(logged);
    checkNodesShown(logged);
    if (!anyProcess(logged, [](const Process& process) { return process.completedInit; }) && !logged.madeProgress())
        addGap(logged, "no rank is shown to finish its start-up", {&rules::initStuck});
    else if (logged.isMultiNode() && !logged.madeProgress() &&
             !anyProcess(logged, [](const Process& process) { return process.connectedRings; }))
        addGap(logged, "no rank is shown to connect, and `Init COMPLETE` does not prove that the fabric works",
               {&rules::completionError, &rules::qpConnectFailed});
    if (logged.isMultiNode())
        checkDetailShown(logged);
}

} // namespace
} // namespace weft::logs

namespace weft {

const Rule rules::logTooQuiet{
    .text = {"log-too-quiet", "The log shows too little to call the run sound",
             "Without NCCL_DEBUG, NCCL prints nothing, and the worst faults print no warning. Run with NCCL_DEBUG=INFO "
             "and NCCL_DEBUG_SUBSYS=INIT,BOOTSTRAP,ENV,NET,GRAPH, and keep the output of every node. A value of "
             "NCCL_DEBUG_SUBSYS replaces the default, so `NET` alone hides the line that names the network."},
    .onLog = {Stage::Coverage, logs::checkCoverage}};

} // namespace weft
