#include "base/HostRange.h"
#include "base/ImageName.h"
#include "base/Shell.h"
#include "collect/ProbeRun.h"

#include <fmt/format.h>

namespace weft::probing {
namespace {

// Before the script starts, each task names its node and all the step's, so that one that hangs or never starts is
// known.
constexpr const char* stepCommand = R"(echo "@node $SLURMD_NODENAME"; echo "@nodes $SLURM_STEP_NODELIST"; exec sh -s)";

// srun --label hands over a longer line in pieces of this size, each under the label.
constexpr std::size_t longestStepLine = 1024;

// The nodes of one step.
struct Allocation {
    Names nodelist;       // empty leaves the choice to Slurm
    std::string count;    // for --nodes
    std::size_t most = 0; // how many could have been granted
    Names poweredDown;    // kept out of a count
    SlurmReach reach;
};

Result<Allocation> allocationOfJob(const remote::CommandHost& commandHost, const NodeAccess& plan) {
    const std::string job = quote(plan.slurm.jobId);
    const auto listing =
        commandHost.ask(remote::onClusterOf(plan.slurm.extraArguments, {"squeue", "--noheader", "--states=RUNNING",
                                                                        "--format=%N", "--jobs=" + plan.slurm.jobId}));
    // With --clusters, a line that names the cluster comes first.
    const auto lines = splitLines(listing ? trim(*listing) : std::string_view());
    if (lines.empty() || lines.back().starts_with("CLUSTER:"))
        return fail(fmt::format("job {} is not running{}", job, listing ? "" : ": " + listing.error().message));
    const auto held = expandHosts(trim(lines.back()));
    if (!held)
        return fail(held.error());
    Allocation allocation;
    for (const std::string& host : plan.hosts.empty() ? *held : plan.hosts) {
        if (contains(*held, host))
            allocation.nodelist.push_back(host);
        else
            allocation.reach.leftOut.push_back({host, fmt::format("it is not a node of job {}", job)});
    }
    return allocation;
}

// A job runs in one partition. This is a node of the one that has most of the hosts, the default if it can be.
const SlurmNode* nodeOfBestPartition(const std::vector<SlurmNode>& nodes, const Names& hosts, bool isReserved) {
    const std::set<std::string_view> wanted(hosts.begin(), hosts.end());
    std::map<std::string_view, std::size_t> counts;
    for (const SlurmNode& node : nodes)
        counts[node.partition] += wanted.contains(node.name) && node.canRun(isReserved) ? 1U : 0U;
    return &*std::ranges::max_element(
        nodes, {}, [&](const SlurmNode& node) { return std::pair(counts[node.partition], node.inDefaultPartition); });
}

Allocation allocationOfHosts(const std::vector<SlurmNode>& nodes, const Names& hosts, bool isReserved,
                             bool picksPartition) {
    const SlurmNode* best = nodeOfBestPartition(nodes, hosts, isReserved);
    std::map<std::string_view, const SlurmNode*> byName;
    for (const SlurmNode& node : nodes)
        if (const SlurmNode*& known = byName[node.name]; !known || node.partition == best->partition)
            known = &node;
    Allocation allocation;
    if (picksPartition && !best->inDefaultPartition)
        allocation.reach.partition = best->partition;
    std::vector<UnreachableNode>& leftOut = allocation.reach.leftOut;
    for (const std::string& host : hosts) {
        const SlurmNode* node = byName[host];
        if (!node)
            leftOut.push_back({host, "Slurm lists no such node"});
        else if (!node->canRun(isReserved))
            leftOut.push_back({host, fmt::format("Slurm has it as {}{}", printable(node->state),
                                                 node->isPoweredDown() ? ", and a job would boot it" : "")});
        else if (node->partition != best->partition)
            leftOut.push_back(
                {host, fmt::format("Slurm has it in partition {}, and one job cannot also have those of {}",
                                   quote(node->partition), quote(best->partition))});
        else
            allocation.nodelist.push_back(host);
    }
    return allocation;
}

Result<Allocation> allocationOfFreeNodes(const std::vector<SlurmNode>& nodes, bool isReserved, bool namesPartition) {
    const bool anyPartition = namesPartition || std::ranges::none_of(nodes, &SlurmNode::inDefaultPartition);
    std::set<std::string> all;
    std::set<std::string> usable;
    Names poweredDown;
    for (const SlurmNode& node : nodes) {
        if (!anyPartition && !node.inDefaultPartition)
            continue;
        if (all.insert(node.name).second && node.isPoweredDown())
            poweredDown.push_back(node.name);
        if (node.canRun(isReserved))
            usable.insert(node.name);
    }
    if (usable.empty())
        return fail(poweredDown.empty() ? "no node of the partition can run a job: see `sinfo -R`"
                                        : "no node of the partition is running: `--nodes N` lets Slurm boot that many");
    return Allocation{
        .count = fmt::format("1-{}", usable.size()), .most = all.size(), .poweredDown = std::move(poweredDown)};
}

// Without names or a count it takes the nodes that are free, rather than wait for the whole partition to empty.
Result<Allocation> planAllocation(const remote::CommandHost& commandHost, const NodeAccess& plan) {
    const Names& arguments = plan.slurm.extraArguments;
    if (const std::string clusters = remote::slurmOption(arguments, "--clusters", "-M");
        clusters == "all" || hasText(clusters, ","))
        return fail(
            fmt::format("Slurm is asked for the clusters {}, and the nodes are of one: name that", quote(clusters)));
    if (!plan.slurm.jobId.empty())
        return allocationOfJob(commandHost, plan);
    if (plan.hosts.empty() && plan.slurm.nodes)
        return Allocation{.count = std::to_string(*plan.slurm.nodes)};
    const std::string later = remote::slurmOption(arguments, "--partition", "-p");
    const std::string& partition = later.empty() ? plan.slurm.partition : later;
    const auto nodes = listSlurmNodes(commandHost, partition, arguments);
    if (!nodes)
        return fail(nodes.error());
    const bool isReserved = !remote::slurmOption(arguments, "--reservation").empty();
    if (plan.hosts.empty())
        return allocationOfFreeNodes(*nodes, isReserved, !partition.empty());
    return allocationOfHosts(*nodes, plan.hosts, isReserved, partition.empty());
}

Names srunRequest(const SlurmOptions& slurm, const Allocation& allocation) {
    Names words{"srun", "--job-name=weft-probe"};
    const auto add = [&words](std::string_view flag, const std::string& value) {
        if (!value.empty())
            words.push_back(fmt::format("--{}={}", flag, value));
    };
    const std::string listed = allocation.nodelist.empty() ? "" : std::to_string(allocation.nodelist.size());
    add("nodes", listed.empty() ? allocation.count : listed);
    add("ntasks", listed);               // which a job around us would otherwise pass down
    if (!hasText(allocation.count, "-")) // with a range, this would shrink it to its lower end
        add("ntasks-per-node", "1");
    add("nodelist", foldHosts(allocation.nodelist));
    add("account", slurm.account);
    add("partition", slurm.partition.empty() ? allocation.reach.partition : slurm.partition);
    add("time", slurm.time.empty() ? "5" : slurm.time);
    add("gpus-per-node", slurm.gpusPerNode ? std::to_string(*slurm.gpusPerNode) : "");
    add("container-image", pyxisImage(slurm.image));
    add("jobid", slurm.jobId);
    if (!slurm.jobId.empty())
        words.emplace_back("--overlap");
    words.insert(words.end(), slurm.extraArguments.begin(), slurm.extraArguments.end());
    // The last --exclude is the one that counts.
    if (const std::string own = remote::slurmOption(words, "--exclude", "-x"); !allocation.poweredDown.empty())
        add("exclude", (own.empty() ? "" : own + ",") + foldHosts(allocation.poweredDown));
    return words;
}

// Sorts the labelled lines of a step by task, and reports each node as its output ends.
class StepReader {
public:
    StepReader(ProbeRun& run, const Allocation& allocation) : m_run(run), m_allocation(allocation) {}

    bool hasStarted() const { return !m_tasks.empty(); }

    // Whether a node has ended.
    bool takeOutput(std::string_view line) {
        const auto [task, piece] = taskOf(line);
        if (!task || task->reported)
            return false;
        task->unfinished += piece;
        if (piece.size() == longestStepLine && task->unfinished.size() <= m_request.mostOutput)
            return false;
        const std::string whole = std::exchange(task->unfinished, {});
        const std::string_view text = whole;
        if (text.starts_with("@node ")) {
            task->node = trim(text.substr(6));
        } else if (text.starts_with("@nodes ")) {
            announce(text.substr(7));
        } else {
            task->outcome.output.append(text).push_back('\n');
            if (task->outcome.output.size() > m_request.mostOutput)
                task->outcome.failure = remote::endlessOutputReason;
            if (task->outcome.output.ends_with(m_request.endMark) || !task->outcome.failure.empty())
                report(*task);
        }
        return task->reported;
    }

    void takeError(std::string_view line) {
        if (line.starts_with("srun: job ") || line.starts_with("srun: Job ") || line.starts_with("srun: Req") ||
            line.starts_with("pyxis: "))
            m_run.status(std::string(line));
    }

    void finish(const std::string& cause) {
        for (auto& [number, task] : m_tasks) {
            task.outcome.failure = cause;
            if (!task.reported)
                report(task);
        }
        m_run.failTheRest(cause);
    }

private:
    struct Task {
        std::string node;
        std::string unfinished; // the pieces of a long line
        remote::Outcome outcome;
        bool reported = false;
    };

    std::pair<Task*, std::string_view> taskOf(std::string_view line) {
        const std::size_t colon = line.find(':');
        const auto number = parseNumber(trim(line.substr(0, colon)));
        if (!number || colon == std::string_view::npos)
            return {};
        return {&m_tasks[*number], line.substr(std::min(colon + 2, line.size()))};
    }

    void announce(std::string_view nodelist) {
        if (m_knowsNodes)
            return;
        const auto granted = expandHosts(nodelist);
        if (!granted)
            return;
        m_knowsNodes = true;
        m_run.expect(*granted);
        if (granted->size() < m_allocation.most)
            m_run.status(fmt::format("Slurm granted {} of the partition's {}, so the snapshot is a sample",
                                     granted->size(), counted(m_allocation.most, "node")));
    }

    void report(Task& task) {
        task.reported = true;
        if (task.node.empty() || !m_nodes.insert(task.node).second)
            return;
        m_run.add(task.node, std::exchange(task.outcome, {}), [this](Node& node) {
            if (!m_run.plan().slurm.image.empty())
                node.seen.in = Place::Container;
        });
    }

    ProbeRun& m_run;
    const Allocation& m_allocation;
    const remote::Request m_request = m_run.request();
    bool m_knowsNodes = !m_allocation.nodelist.empty();
    std::map<int, Task> m_tasks;
    std::set<std::string> m_nodes; // a job around us may ask for several tasks on each
};

} // namespace

// A job that names a node in any other state waits until an administrator acts.
// sinfo(1) marks one that does not respond with *, and one in a maintenance reservation with $.
bool SlurmNode::canRun(bool isReserved) const {
    const auto isIn = [this](std::string_view start) { return state.starts_with(start); };
    if (hasText(state, "*") || isPoweredDown() || (hasText(state, "$") && !isReserved))
        return false;
    return (isReserved && isIn("maint")) ||
           std::ranges::any_of(Names{"idle", "mix", "alloc", "comp", "planned", "reserved"}, isIn);
}

Result<std::vector<SlurmNode>> listSlurmNodes(const remote::CommandHost& commandHost, const std::string& partition,
                                              const Names& arguments) {
    Names command = remote::onClusterOf(arguments, {"sinfo", "--noheader", "--Node", "--format=%N %T %P %G"});
    if (!partition.empty())
        command.push_back("--partition=" + partition);
    const auto listing = commandHost.ask(command);
    if (!listing)
        return fail("cannot list Slurm's nodes: " + listing.error().message);
    std::vector<SlurmNode> nodes;
    for (const std::string_view line : splitLines(*listing))
        if (const auto words = splitWords(line); words.size() >= 3 && remote::isHostName(words[0]))
            nodes.push_back({std::string(words[0]), std::string(words[1]), replaceAll(words[2], "*", ""),
                             words[2].ends_with('*'), words.size() > 3 && hasText(words[3], "gpu")});
    if (nodes.empty())
        return fail(partition.empty() ? "Slurm lists no nodes"
                                      : fmt::format("Slurm lists no nodes in partition {}", quote(partition)));
    return nodes;
}

Result<SlurmReach> reachOfSlurm(const remote::CommandHost& commandHost, const NodeAccess& plan) {
    return planAllocation(commandHost, plan).map([](const Allocation& allocation) { return allocation.reach; });
}

Result<Names> partitionHosts(const remote::CommandHost& commandHost, const std::string& partition) {
    return listSlurmNodes(commandHost, partition).map([](const std::vector<SlurmNode>& nodes) {
        Names names;
        for (const SlurmNode& node : nodes)
            names.push_back(node.name);
        sortUnique(names);
        return names;
    });
}

Result<void> probeThroughSlurm(ProbeRun& run, const remote::CommandHost& commandHost, const std::stop_token& stop) {
    const NodeAccess& plan = run.plan();
    const auto allocation = planAllocation(commandHost, plan);
    if (!allocation)
        return fail(allocation.error());
    Names command = srunRequest(plan.slurm, *allocation);
    const bool hasWork = !allocation->nodelist.empty() || !allocation->count.empty();
    if (hasWork && !run.confirm(shellWords(command)))
        return fail("the request to Slurm was declined");
    if (allocation->count.empty())
        run.expect(plan.hosts.empty() ? allocation->nodelist : plan.hosts);
    for (const UnreachableNode& node : allocation->reach.leftOut)
        run.addFailure(node.name, node.reason);
    if (!hasWork)
        return {};

    command.insert(command.end(),
                   {"--label", "--kill-on-bad-exit=0", "--wait=0", "--mpi=none", "sh", "-c", stepCommand});
    StepReader reader(run, *allocation);
    remote::Deadline deadline(plan.timeout, stop);
    std::optional<remote::Deadline::Pause> queueing(deadline);
    const remote::Request request{.input = run.request().input,
                                  .onOutputLine =
                                      [&](std::string_view line) {
                                          queueing.reset();
                                          if (reader.takeOutput(line))
                                              deadline.restart();
                                      },
                                  .onErrorLine = [&](std::string_view line) { reader.takeError(line); }};
    const std::string cause = remote::causeOfSrun(commandHost.run(command, request, deadline));
    if (!reader.hasStarted() && !allocation->count.empty())
        return fail(cause);
    reader.finish(cause);
    return {};
}

} // namespace weft::probing
