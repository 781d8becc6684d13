#include "rules/LoggedRun.h"

#include <fmt/format.h>

// What the log does not show.
namespace weft::logs {
namespace {

template <class Test> bool anyProcess(const Inquest& inquest, Test test) {
    return std::ranges::any_of(inquest.processes(),
                               [&](const Process* process) { return static_cast<bool>(test(*process)); });
}

void addGap(Inquest& inquest, const std::string& what, std::initializer_list<const char*> rules) {
    const std::string gap = (inquest.book().log.jobs > 1 ? "for at least one run, " : "") + what;
    if (!contains(inquest.book().gaps, gap))
        inquest.book().gaps.push_back(gap);
    for (const char* rule : rules)
        inquest.unchecked(rule, gap);
}

void checkNodesShown(Inquest& inquest) {
    std::set<std::string> shown;
    auto expected = std::ssize(inquest.hosts());
    for (const Process* process : inquest.processes()) {
        expected = std::max<std::ptrdiff_t>(expected, process->nodeCount);
        if (!process->network.empty())
            shown.insert(process->host);
    }
    if (std::ssize(shown) < expected)
        addGap(inquest, fmt::format("only {} of {} nodes name their network", shown.size(), expected),
               {"socket-fallback", "plugin-mismatch"});
    else if (inquest.spread() == Spread::Unknown)
        addGap(inquest, "one node is seen, and nothing tells whether the job has more",
               {"socket-fallback", "plugin-mismatch", "ifname-virtual", "gdr-off"});
}

void checkDetailShown(Inquest& inquest) {
    const auto hasPortThat = [&](auto test) {
        return anyProcess(inquest,
                          [&](const Process& process) { return std::ranges::any_of(process.activePorts(), test); });
    };
    const std::string needsNet = "needs `NET` in NCCL_DEBUG_SUBSYS";
    if (hasPortThat([](const UsedPort&) { return true; }) &&
        !hasPortThat([](const UsedPort& port) { return port.mtu.has_value(); })) {
        inquest.unchecked("mtu-mismatch", needsNet);
        if (hasPortThat([](const UsedPort& port) { return port.linkLayer == "RoCE"; }))
            inquest.unchecked("gid-not-routable", needsNet);
    }
    if (anyProcess(inquest,
                   [](const Process& process) { return !process.activePorts().empty() && process.speeds.empty(); }))
        inquest.unchecked("hca-rate-mismatch", "the log does not show the ports' rates; `weft check --cluster` does");
    std::set<std::string> withGpuDirect;
    std::set<std::string> withVersion;
    for (const Process* process : inquest.processes()) {
        if (process->usesGpuDirect().has_value() || staysOnNvlink(*process) ||
            !gpuModelOf(inquest, *process).hasGpuDirect)
            withGpuDirect.insert(process->host);
        if (!process->version.empty())
            withVersion.insert(process->host);
    }
    if (withGpuDirect.size() < inquest.hosts().size())
        inquest.unchecked("gdr-off", "not every node shows a connection that it receives on");
    if (withVersion.size() < inquest.hosts().size())
        inquest.unchecked("version-mismatch", "not every node printed its version; before NCCL 2.22 only rank 0 does");
}

// Older PyTorch aborts every communicator when it exits, so only an abort that is early or partial counts.
void checkAborts(Inquest& inquest) {
    const Events& aborts = inquest.seen(Sign::Abort);
    const auto running =
        std::ranges::count_if(inquest.processes(), [](const Process* process) { return process->completedInit; });
    if (aborts.empty() || inquest.hasFailed() || (inquest.madeProgress() && std::ssize(aborts) >= running))
        return;
    addGap(inquest, "the application aborted a communicator, and no line says why", {"job-failed"});
    inquest.book().explained.insert(aborts.begin(), aborts.end());
}

} // namespace

void checkCoverage(Inquest& inquest) {
    if (!anyProcess(inquest, [](const Process& process) { return !process.network.empty(); })) {
        addGap(inquest,
               anyProcess(inquest, [](const Process& process) { return process.showsInfo; })
                   ? "no line names the network: the output starts late, ends early, or NCCL_DEBUG_SUBSYS leaves out "
                     "`INIT`"
                   : "there are no `NCCL INFO` lines",
               {"socket-fallback", "plugin-mismatch", "version-mismatch", "gdr-off", "init-stuck"});
        return;
    }
    checkAborts(inquest);
    checkNodesShown(inquest);
    if (!anyProcess(inquest, [](const Process& process) { return process.completedInit; }) && !inquest.madeProgress())
        addGap(inquest, "no rank is shown to finish its start-up", {"init-stuck"});
    else if (inquest.isMultiNode() && !inquest.madeProgress() &&
             !anyProcess(inquest, [](const Process& process) { return process.connectedRings; }))
        addGap(inquest, "no rank is shown to connect, and `Init COMPLETE` does not prove that the fabric works",
               {"completion-error", "qp-connect-failed"});
    if (inquest.isMultiNode())
        checkDetailShown(inquest);
}

} // namespace weft::logs
