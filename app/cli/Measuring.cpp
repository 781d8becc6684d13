#include "cli/Measuring.h"

#include "base/HostRange.h"
#include "cli/Terminal.h"
#include "report/VerifyText.h"
#include "verify/FollowUp.h"
#include "verify/Measured.h"

#include <fmt/format.h>
#include <unistd.h>

namespace weft::cli {

void MeasuringCommand::declare(Options& options) {
    NodeAccess& access = m_request.access;
    declareOwn(options);
    m_plan.declare(options);
    options.value("--via", "HOW", m_via, "ssh, slurm, local or kubectl (default: by the plan, or as it was probed)");
    options.value("-o,--output", "FOLDER", m_request.folder, "A new folder for the raw output and the summary");
    options.value("--read", "FOLDER", m_earlier, "Show an earlier run, or judge the logs of its Kubernetes jobs");
    options.flag("--dry-run", m_onlyShows, "Only show what would run");
    options.flag("-y,--yes", m_yes, "Do not ask first");
    options.flag("--json", m_json, "Print the summary as JSON");
    options.number("--timeout", "SECONDS", m_timeout, "For each test (default: 30 for RDMA, 300 for nccl-tests)");
    options.value("--nccl-tests", "FOLDER", m_request.testsFolder,
                  "Where nccl-tests is on the nodes, if not on the PATH");
    options.value("--login", "HOST", access.login, "Run ssh or Slurm's commands on this host");
    options.number("--fanout", "N", m_fanout, "Hosts or steps at a time (default: 32)");
    m_ssh.declare(options, access.ssh);
    options.value("--time", "TIME", access.slurm.time, "Slurm: the allocation's time limit (default: 30 minutes)");
    options.value("--jobid", "ID", access.slurm.jobId, "Slurm: use this running job's nodes");
    options.repeated("--salloc", "OPTION", access.slurm.extraArguments, "Slurm: passed on, as in --salloc=--qos=debug");
}

Result<Exit> MeasuringCommand::run() {
    if (!m_earlier.empty())
        return showEarlier();
    if (m_plan.cluster.empty())
        return fail("name the snapshot of the nodes to test, as in `--cluster cluster.json`; `weft probe` takes one");
    const auto opened = openAndTell(m_plan.cluster);
    if (!opened)
        return fail(opened.error());
    m_saved = opened->saved;
    const Cluster& cluster = opened->cluster;
    const auto preview = readOptions(cluster).and_then([&] { return previewVerify(m_request, cluster); });
    if (!preview)
        return fail(preview.error());
    if (m_onlyShows) {
        fmt::print("{}", m_json ? previewJson(*preview) : previewText(*preview));
        return Exit::Ok;
    }
    fmt::print(stderr, "{}\n", previewText(*preview));
    if (preview->refusal)
        return fail(*preview->refusal);
    return measure(cluster);
}

Result<Exit> MeasuringCommand::showEarlier() const {
    const auto earlier = readVerifyFolder(m_earlier);
    const auto opened = earlier && isSavedSource(m_plan.cluster) ? openAndTell(m_plan.cluster) : OpenedCluster();
    if (!earlier || !opened)
        return fail(earlier ? opened.error() : earlier.error());
    if (opened->saved && !verify::ranOn(earlier->summary, opened->cluster))
        return fail("tested no node of " + opened->saved->source(), m_earlier);
    return (opened->saved ? opened->saved->keepRun(*earlier) : Result<void>()).map([&] { return report(*earlier); });
}

Result<void> MeasuringCommand::readOptions(const Cluster& cluster) {
    auto plan = m_plan.plan();
    if (plan && !m_again.empty())
        plan = expandHosts(m_again).and_then(
            [&](const Names& nodes) { return planToTestAgain(*plan, nodes, *assess(cluster)); });
    if (!plan)
        return fail(plan.error());
    m_request.plan = *plan;
    NodeAccess& access = m_request.access;
    Names troubles;
    const Ways ways = m_saved ? m_saved->ways(troubles) : Ways();
    tellTroubles(troubles);
    const auto via = !m_via.empty()   ? parseVia(m_via)
                     : accessTo(ways) ? accessTo(ways)->via
                                      : usualWayToVerify(*plan, cluster);
    if (!via)
        return fail(via.error());
    access.via = *via;
    access.fanout = clampedToInt(m_fanout.value_or(access.fanout));
    if (m_timeout)
        m_request.limit = std::chrono::seconds(clampedToInt(*m_timeout));
    if (via != Via::Slurm && !(access.slurm.time + access.slurm.jobId + join(access.slurm.extraArguments, "")).empty())
        return fail("Slurm's options need --via slurm");
    return m_ssh.read(access.ssh).and_then([&] {
        access = withLoginOf(ways, access);
        return readOwn(m_request);
    });
}

Result<Exit> MeasuringCommand::measure(const Cluster& cluster) {
    allowManyConnections();
    const Interrupts interrupts;
    const std::stop_token stop = interrupts.token();
    if (!m_yes && m_request.access.via != Via::Kubectl) {
        if (isatty(STDIN_FILENO) == 0)
            return fail("nothing was run, since there is no terminal to ask on; `--yes` goes ahead");
        if (!lower(askUser("Go ahead (yes/no)?", true, stop).value_or("")).starts_with('y'))
            return stop.stop_requested() ? Result<Exit>(Exit::Interrupted) : fail("nothing was run");
    }
    const auto say = [](const std::string& line) { fmt::print(stderr, "{}\n", line); };
    const VerifyObserver observer{.onProgress = [say](const verify::Summary&, const std::string& line) { say(line); },
                                  .onStatus = say,
                                  .prompts = m_ssh.prompts(stop, [] {})};
    const auto folder = m_saved && m_request.folder.empty() ? m_saved->newRunFolder() : m_request.folder;
    if (!folder)
        return fail(folder.error());
    m_request.folder = *folder;
    return runVerify(m_request, cluster, stop, observer).and_then([&](const VerifyRun& done) {
        say("");
        const Exit exit = report(done);
        return (m_saved ? m_saved->keepRun(done) : Result<void>()).map([&] {
            return done.summary.cancelled ? Exit::Interrupted : exit;
        });
    });
}

Exit MeasuringCommand::report(const VerifyRun& run) const {
    fmt::print("{}", m_json ? summaryJson(run.summary) : verifyText(run));
    const verify::Standing standing = run.summary.standing();
    if (standing > verify::Standing::NotChecked)
        return Exit::Failed;
    if (!run.summary.unreachable.empty())
        return Exit::NodesMissing;
    return standing == verify::Standing::NotChecked ? Exit::Incomplete : Exit::Ok;
}

} // namespace weft::cli
