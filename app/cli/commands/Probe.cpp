#include "collect/Probe.h"
#include "assess/UnreadFaults.h"
#include "base/HostRange.h"
#include "cli/Access.h"
#include "cli/Clusters.h"
#include "cli/Terminal.h"
#include "collect/BrokenPath.h"
#include "probe/ProbeOutput.h"
#include "snapshot/Redactor.h"
#include "snapshot/Snapshot.h"

#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>
#include <map>
#include <utility>

namespace weft::cli {
namespace {

// A count that rewrites itself on a terminal, and makes way for whatever else is said.
class ProbeProgress {
public:
    void expect(std::size_t count) { m_expected = count; }
    void count(bool answered) {
        ++(answered ? m_answered : m_failed);
        if (m_isTerminal)
            fmt::print(stderr, "\r{} of {} answered, {} failed\x1b[K", m_answered,
                       std::max(m_expected, m_answered + m_failed), m_failed);
    }
    void clear() const { fmt::print(stderr, "{}", m_isTerminal ? "\r\x1b[K" : ""); }
    void say(const std::string& line) const {
        clear();
        fmt::print(stderr, "{}\n", line);
    }

private:
    bool m_isTerminal = isatty(STDERR_FILENO) != 0;
    std::size_t m_expected = 0;
    std::size_t m_answered = 0;
    std::size_t m_failed = 0;
};

// A saved cluster judges the nodes that are `known` to it by what they had before.
void printProbeSummary(const Cluster& cluster, const Names& known = {}) {
    std::map<std::string, Names> byReason;
    for (const UnreachableNode& node : cluster.unreachable)
        byReason[node.reason].push_back(node.name);
    for (const auto& [reason, names] : byReason)
        fmt::print(stderr, "{}: {}\n", printable(foldHosts(names)), printable(reason));
    Names withoutGpus;
    for (const Node& node : cluster.nodes)
        if (isProbablyLoginNode(node) && !contains(known, node.name))
            withoutGpus.push_back(node.name);
    if (!withoutGpus.empty())
        fmt::print(stderr,
                   "note: no GPUs on {}: probably a login node, whose network differs from the compute nodes'\n",
                   printable(foldHosts(withoutGpus)));
    fmt::print(stderr, "{} of {} answered\n", cluster.nodes.size(),
               counted(cluster.nodes.size() + cluster.unreachable.size(), "node"));
}

void tellWhereItBroke(const NodeAccess& access, const Cluster& seen) {
    if (!seen.nodes.empty() || seen.unreachable.empty() || !cancelledHosts(seen).empty())
        return;
    const BrokenPath path = traceFailure(access, seen.unreachable);
    tell("where it broke: " + path.text() + (path.advice.empty() ? "" : "; " + path.advice));
}

class ProbeCommand final : public Command {
public:
    const char* name() const override { return "probe"; }
    const char* summary() const override { return "Read nodes over SSH, Slurm or kubectl, and save a snapshot"; }

    void declare(Options& options) override {
        options.arguments("HOSTS", m_hosts, "Names and ranges, as in gpu[001-064],gpu100; with kubectl, Pods");
        options.value("-o,--output", "FILE", m_output,
                      "The snapshot to write, or @NAME, which remembers the hosts and options");
        options.value("--via", "HOW", m_via, "ssh (default), slurm, kubectl or local");
        options.value("--hostfile", "FILE", m_hostfile, "Also the hosts in this file");
        options.flag("--retry", m_retry, "Probe the snapshot's failed hosts, or HOSTS, into the same file");
        options.flag("--faulty", m_faulty, "Probe only the nodes on the work list of @NAME");
        options.flag("--afresh", m_afresh, "Drop the earlier faults of these nodes that this probe cannot read");
        options.value("--login", "HOST", m_plan.login, "Run ssh, srun or kubectl on this host");
        options.flag("--sudo", m_plan.sudo, "Use `sudo -n` to read ACS, the cards' VPD, LLDP and the fabric");
        options.flag("--scan-fabric", m_plan.scansFabric, "Also run `ibnetdiscover` on one node of each subnet");
        options.number("--fanout", "N", m_fanout, "Hosts at a time (default: 32)");
        options.number("--timeout", "SECONDS", m_timeout, "For each host (default: 60)");
        options.flag("--redact", m_redact, "Save stand-ins for host names, addresses and GUIDs");
        options.flag("--print-script", m_printScript, "Print the script, to run by hand and give to `weft import`");

        m_ssh.declare(options, m_plan.ssh);

        options.value("-A,--account", "ACCOUNT", m_plan.slurm.account, "Slurm: the account to charge");
        options.value("-p,--partition", "NAME", m_plan.slurm.partition,
                      "Slurm: the partition; over ssh, all its nodes");
        options.value("-t,--time", "TIME", m_plan.slurm.time, "Slurm: the time limit (default: 5 minutes)");
        options.number("-N,--nodes", "N", m_nodes, "Slurm: how many nodes (default: those that are free)");
        options.number("--gpus-per-node", "N", m_gpus, "Slurm: GPUs to ask for");
        options.value("--jobid", "ID", m_plan.slurm.jobId, "Slurm: probe inside this running job");
        options.value("--image", "IMAGE", m_plan.slurm.image, "Slurm: probe inside this container, through pyxis");
        options.repeated("--srun", "OPTION", m_plan.slurm.extraArguments, "Slurm: passed on, as in --srun=--qos=debug");
        options.flag("-y,--yes", m_yes, "Slurm: do not ask before spending an allocation");

        options.value("--context", "NAME", m_plan.kube.context, "kubectl: the context");
        options.value("-n,--namespace", "NAME", m_plan.kube.inNamespace, "kubectl: the namespace");
        options.value("--selector", "LABELS", m_plan.kube.selector, "kubectl: the Pods to probe, as in app=train");
        options.value("-c,--container", "NAME", m_plan.kube.container, "kubectl: the container in each Pod");
    }

    Result<Exit> run() override {
        if (m_printScript && m_plan.scansFabric)
            return fail("the script would scan from every node; run `ibnetdiscover` on one, and import its output");
        if (m_printScript)
            return told(writeFile(m_output.empty() ? "-" : m_output, probeScript(m_plan.sudo), true)).map([] {
                return Exit::Ok;
            });
        if (isSavedSource(m_output))
            return SavedCluster::named(m_output).and_then(
                [this](const SavedCluster& saved) { return probeSaved(saved); });
        if (const auto ready = checkOutput()
                                   .and_then([this] { return readOptions(); })
                                   .and_then([this] { return checkOptions(m_plan); })
                                   .and_then([this] { return readEarlier(); });
            !ready)
            return fail(ready.error());
        if (m_retry && m_plan.hosts.empty()) {
            fmt::print(stderr, "{} has no failed hosts to retry\n", printable(m_output));
            return Exit::Ok;
        }
        allowManyConnections();
        const Interrupts interrupts;
        auto cluster = probeCluster(m_plan, interrupts.token(), observer(interrupts.token()));
        m_progress.clear();
        if (!cluster)
            return fail(cluster.error());
        return save(std::move(*cluster)).map([&](Exit exit) {
            return interrupts.token().stop_requested() ? Exit::Interrupted : exit;
        });
    }

private:
    Result<Exit> probeSaved(const SavedCluster& saved) {
        const auto probes = readOptions().and_then([&] { return probesOf(saved); });
        if (!probes)
            return fail(probes.error());
        if (probes->empty()) {
            tell(saved.source() + (m_retry ? " has no failed hosts to retry" : " has nothing on its work list"));
            return Exit::Ok;
        }
        allowManyConnections();
        const Interrupts interrupts;
        auto probed = probeAll(*probes, interrupts.token(), observer(interrupts.token()));
        m_progress.clear();
        if (!probed)
            return fail(probed.error());
        printProbeSummary(probed->cluster, m_known);
        if (probes->size() == 1)
            tellWhereItBroke(probes->front(), probed->cluster);
        const bool allAnswered = probed->cluster.unreachable.empty() && !probed->cluster.nodes.empty();
        // When nothing answers the first time, the fault is more likely in the options than in the nodes.
        const bool hasFailures = cancelledHosts(probed->cluster).size() < probed->cluster.unreachable.size();
        if (probed->cluster.nodes.empty() && !(hasFailures && saved.exists())) {
            tell("nothing answered, so nothing was saved");
        } else {
            probed->isAfresh = m_afresh;
            if (const auto kept = keepProbe(saved, std::move(*probed)); !kept)
                return fail(kept.error());
            tell("saved " + saved.source());
            tellProgress(saved);
        }
        return interrupts.token().stop_requested() ? Exit::Interrupted : allAnswered ? Exit::Ok : Exit::NodesMissing;
    }

    // None when only the failed or the faulty are asked for, and there are none.
    Result<std::vector<NodeAccess>> probesOf(const SavedCluster& saved) {
        if (m_redact)
            return fail("a saved cluster keeps the real names; `weft redact` copies it without them");
        Names troubles;
        const Ways ways = saved.ways(troubles);
        tellTroubles(troubles);
        const auto opened = saved.exists() || m_retry || m_faulty ? openCluster(saved.source()) : fail("");
        if (!opened && (m_retry || m_faulty))
            return fail(opened.error());
        if (opened && !opened->cluster.hasRealNames())
            return fail("holds a demo or stand-ins, whose names cannot be probed", saved.source());
        if (m_plan.hosts.empty() && (m_retry || m_faulty)) {
            const auto hosts = m_faulty ? openRepair(saved.source(), "", troubles).map([](const RepairState& state) {
                return state.work.nodes();
            })
                                        : unreachableHosts(opened->cluster);
            if (!hosts)
                return fail(hosts.error());
            if (hosts->empty())
                return {};
            m_plan.hosts = *hosts;
        }
        if (opened && ways.empty() && m_plan.hosts.empty() && m_plan.via == Via::Ssh && m_plan.slurm.partition.empty())
            return fail("does not know how to reach its hosts; name them once, with the options that they need",
                        saved.source());
        m_known = opened ? unreachableHosts(opened->cluster) : Names();
        for (const Node& node : opened ? std::span(opened->cluster.nodes) : std::span<const Node>())
            m_known.push_back(node.name);
        sortUnique(m_known);
        auto probes = probesFor(widened(ways, m_known), m_plan, !m_via.empty());
        for (const NodeAccess& probe : probes)
            if (const auto usable = checkOptions(probe); !usable)
                return fail(usable.error());
        return probes;
    }

    // Before any node is touched or any allocation spent.
    Result<void> checkOutput() const {
        if (m_output.empty())
            return fail("say where to save the snapshot, as in `-o cluster.json`");
        if (m_faulty || m_afresh)
            return fail(fmt::format("{} needs a saved cluster, as in `-o @lab`", m_faulty ? "--faulty" : "--afresh"));
        if (m_redact && m_retry)
            return fail("--retry needs the hosts' real names, so it cannot go with --redact; `weft redact` "
                        "copies a finished snapshot without them");
        std::error_code ignored;
        const auto path = std::filesystem::absolute(m_output, ignored);
        if (m_output != "-" && std::filesystem::is_directory(path, ignored))
            return fail("is a folder, not a file", m_output);
        if (!isStream(m_output) &&
            access((std::filesystem::exists(path, ignored) ? path : path.parent_path()).c_str(), W_OK) != 0)
            return fail("cannot write: " + std::generic_category().message(errno), m_output);
        return {};
    }

    Result<void> readOptions() {
        const auto via = m_ssh.read(m_plan.ssh).and_then([this] { return parseVia(m_via.empty() ? "ssh" : m_via); });
        if (!via)
            return fail(via.error());
        m_plan.via = *via;
        m_plan.fanout = clampedToInt(m_fanout.value_or(m_plan.fanout));
        m_plan.timeout = std::chrono::seconds(clampedToInt(m_timeout.value_or(m_plan.timeout.count())));
        if (m_nodes)
            m_plan.slurm.nodes = clampedToInt(*m_nodes);
        if (m_gpus)
            m_plan.slurm.gpusPerNode = clampedToInt(*m_gpus);
        // As kubectl itself has it.
        if (via == Via::Kubectl && m_plan.login.empty() && m_plan.kube.selector.empty())
            m_plan.kube.selector = std::exchange(m_plan.ssh.user, {});
        return readHosts();
    }

    static Result<void> checkOptions(const NodeAccess& plan) {
        if (plan.via != Via::Slurm && plan.slurm != SlurmOptions{.partition = plan.slurm.partition})
            return fail("Slurm's options need --via slurm");
        if (plan.via != Via::Kubectl && plan.kube != KubeOptions())
            return fail("kubectl's options need --via kubectl");
        return {};
    }

    Result<void> readHosts() {
        if (!m_hostfile.empty()) {
            const auto listed = readHostfile(m_hostfile);
            if (!listed)
                return fail(listed.error());
            m_hosts.insert(m_hosts.end(), listed->begin(), listed->end());
        }
        auto hosts = m_hosts.empty() ? Names() : expandHosts(join(m_hosts, ","));
        if (!hosts)
            return fail(hosts.error());
        m_plan.hosts = std::move(*hosts);
        return {};
    }

    Result<void> readEarlier() {
        if (!m_retry)
            return {};
        auto earlier = loadCluster(m_output);
        if (!earlier)
            return fail(earlier.error());
        if (!earlier->hasRealNames())
            return fail(earlier->redacted ? "is redacted: its names are stand-ins, so it cannot be retried"
                                          : "is a demo: its names are invented, so it cannot be retried",
                        m_output);
        const auto via =
            earlier->nodes.empty() ? std::nullopt : parseEnum<Via>(earlier->nodes.front().seen.via.value_or(""));
        if (via && via != m_plan.via)
            return fail(fmt::format("was probed with --via {}: retry it the same way", nameOf(*via)), m_output);
        if (m_plan.hosts.empty())
            m_plan.hosts = unreachableHosts(*earlier);
        m_earlier = std::move(*earlier);
        return {};
    }

    ProbeObserver observer(const std::stop_token& stop) {
        ProbeObserver observer{.onHosts = [this](const Names& hosts) { m_progress.expect(hosts.size()); },
                               .onNode = [this](const Node&) { m_progress.count(true); },
                               .onFailure = [this](const UnreachableNode&) { m_progress.count(false); },
                               .onStatus = [this](const std::string& text) { m_progress.say(text); }};
        observer.confirm = [this, stop](const std::string& request) {
            m_progress.say("Asking Slurm for: " + printable(request));
            return m_yes || hasText(request, "--jobid") || isatty(STDIN_FILENO) == 0 ||
                   lower(askUser("Go ahead (yes/no)?", true, stop).value_or("")).starts_with('y');
        };
        observer.prompts = m_ssh.prompts(stop, [this] { m_progress.clear(); });
        return observer;
    }

    // What no node answered is still a record of their faults, but never worth an existing file.
    Result<Exit> save(Cluster cluster) {
        std::error_code ignored;
        const bool keepsOld = cluster.nodes.empty() && !isStream(m_output) &&
                              std::filesystem::is_regular_file(m_output, ignored) &&
                              std::filesystem::file_size(m_output, ignored) > 0;
        printProbeSummary(cluster);
        tellWhereItBroke(m_plan, cluster);
        if (keepsOld || (cluster.nodes.empty() && cluster.unreachable.empty())) {
            fmt::print(stderr, "nothing answered, so {} was not written\n", printable(m_output));
            return Exit::NodesMissing;
        }
        if (m_earlier) {
            cluster = mergeProbe(*m_earlier, std::move(cluster));
            keepUnreadFaults(*m_earlier, cluster);
        } else {
            carryOverFromFile(m_output, cluster);
        }
        // Stand-ins need not name the same hosts as last time.
        if (const auto saved = told(m_redact ? saveCluster(redacted(cluster), m_output)
                                             : saveCluster(cluster, m_output, Lineage::Revision));
            !saved)
            return fail(saved.error());
        if (!isStandardOutput(m_output))
            fmt::print(stderr, "saved {}{}\n", printable(m_output),
                       cluster.unreachable.empty() || m_redact
                           ? ""
                           : "; add --retry, without the hosts, to try the failed ones again");
        return cluster.unreachable.empty() ? Exit::Ok : Exit::NodesMissing;
    }

    NodeAccess m_plan;
    Names m_hosts;
    Names m_known; // to the saved cluster
    std::string m_output;
    std::string m_via;
    SshFlags m_ssh;
    std::string m_hostfile;
    std::optional<long long> m_fanout;
    std::optional<long long> m_timeout;
    std::optional<long long> m_nodes;
    std::optional<long long> m_gpus;
    bool m_retry = false;
    bool m_faulty = false;
    bool m_afresh = false;
    bool m_redact = false;
    bool m_printScript = false;
    bool m_yes = false;
    std::optional<Cluster> m_earlier;
    ProbeProgress m_progress;
};

} // namespace

std::unique_ptr<Command> makeProbeCommand() { return std::make_unique<ProbeCommand>(); }

} // namespace weft::cli
