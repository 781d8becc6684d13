#include "model/Files.h"
#include "model/HostRange.h"
#include "model/Shell.h"
#include "remote/Exchange.h"
#include "tasks/Probe.h"

#include <set>

namespace weft {
namespace {

constexpr std::size_t largestHostfile = 16 * mebibyte;

void keepUserRoles(const Node& earlier, Node& fresh) {
    if (!fresh.hcas)
        return;
    for (Hca& hca : *fresh.hcas)
        for (const Hca& old : items(earlier.hcas))
            if (old.role && (old.pci && hca.pci ? old.pci == hca.pci : old.name == hca.name))
                hca.role = old.role;
}

// Without what follows a name: " slots=8", or ":8" as MPICH has it.
std::string hostsOnLine(std::string_view line) {
    std::string hosts;
    for (std::string_view word : splitWords(line.substr(0, line.find('#')))) {
        if (const auto parts = split(word, ':'); parts.size() == 2 && parseNumber(parts[1]))
            word = parts[0];
        if (!hasText(word, "="))
            hosts.append(word).push_back(' ');
    }
    return hosts;
}

} // namespace

Names unreachableHosts(const Cluster& cluster) {
    Names names;
    for (const UnreachableNode& node : cluster.unreachable)
        names.push_back(node.name);
    return names;
}

Cluster mergeProbe(Cluster earlier, Cluster fresh) {
    std::map<std::string, std::size_t> places;
    for (const Node& node : earlier.nodes)
        places.emplace(node.name, static_cast<std::size_t>(&node - earlier.nodes.data()));
    // A host that was never tried loses nothing.
    const Names failedBefore = unreachableHosts(earlier);
    std::erase_if(fresh.unreachable, [&](const UnreachableNode& node) {
        return node.reason == remote::cancelledReason &&
               (places.contains(node.name) || contains(failedBefore, node.name));
    });
    const Names failed = unreachableHosts(fresh);
    std::set<std::string> tried(failed.begin(), failed.end());
    const std::set<std::string> lost = tried;
    const bool wasSorted = std::ranges::is_sorted(earlier.nodes, naturalLess, &Node::name);
    for (Node& node : fresh.nodes) {
        tried.insert(node.name);
        if (const auto place = places.find(node.name); place != places.end()) {
            keepUserRoles(earlier.nodes[place->second], node);
            earlier.nodes[place->second] = std::move(node);
        } else {
            earlier.nodes.push_back(std::move(node));
        }
    }
    std::erase_if(earlier.nodes, [&](const Node& node) { return lost.contains(node.name); });
    if (wasSorted)
        std::ranges::sort(earlier.nodes, naturalLess, &Node::name);
    std::erase_if(earlier.unreachable, [&](const UnreachableNode& node) { return tried.contains(node.name); });
    earlier.unreachable.insert(earlier.unreachable.end(), fresh.unreachable.begin(), fresh.unreachable.end());
    if (fresh.networkAttachments)
        earlier.networkAttachments = std::move(fresh.networkAttachments);
    return earlier;
}

Result<Names> readHostfile(const std::string& path) {
    const auto raw = readFile(path, largestHostfile);
    if (!raw)
        return fail(raw.error());
    const std::string text = cleanPaste(*raw);
    if (text.find('\0') != std::string::npos)
        return fail("is binary, not a list of hosts", path);
    Names hosts;
    std::set<std::string> listed;
    int number = 0;
    for (const std::string_view line : splitLines(text)) {
        ++number;
        const std::string ranges = hostsOnLine(line);
        const auto names = ranges.empty() ? Names() : expandHosts(ranges);
        if (!names)
            return fail(names.error().message, path, number);
        std::ranges::copy_if(*names, std::back_inserter(hosts),
                             [&](const auto& name) { return listed.insert(name).second; });
        if (hosts.size() > mostHostsInRange)
            return fail("names more than " + counted(mostHostsInRange, "host"), path, number);
    }
    if (hosts.empty())
        return fail("names no host", path);
    return hosts;
}

std::string probeCommandLine(const ProbePlan& plan) {
    const ProbePlan usual;
    Names words{"weft", "probe"};
    if (!plan.hosts.empty())
        words.push_back(foldHosts(plan.hosts));
    const auto add = [&words](const char* flag, std::string_view value, std::string_view standard = {}) {
        if (value != standard)
            words.insert(words.end(), {flag, std::string(value)});
    };
    add("--via", nameOf(plan.via), nameOf(usual.via));
    add("--login", plan.login);
    add("--ssh-client", nameOf(plan.ssh.client), nameOf(usual.ssh.client));
    add("-F", plan.ssh.configFile);
    add("-l", plan.ssh.user);
    for (const std::string& file : plan.ssh.identityFiles)
        add("-i", file);
    add("-J", plan.ssh.jump);
    add("--account", plan.slurm.account);
    add("--partition", plan.slurm.partition);
    add("--time", plan.slurm.time);
    add("--jobid", plan.slurm.jobId);
    add("--image", plan.slurm.image);
    add("--nodes", std::to_string(plan.slurm.nodes.value_or(0)), "0");
    add("--gpus-per-node", std::to_string(plan.slurm.gpusPerNode.value_or(0)), "0");
    for (const std::string& argument : plan.slurm.extraArguments)
        words.push_back("--srun=" + argument);
    add("--context", plan.kube.context);
    add("--namespace", plan.kube.inNamespace);
    add("--selector", plan.kube.selector);
    add("--container", plan.kube.container);
    add("--fanout", std::to_string(plan.fanout), std::to_string(usual.fanout));
    add("--timeout", std::to_string(plan.timeout.count()), std::to_string(usual.timeout.count()));
    if (plan.sudo)
        words.emplace_back("--sudo");
    return shellWords(words);
}

bool isProbablyLoginNode(const Node& node) { return node.gpus && node.gpus->empty(); }

std::span<const std::string_view> spellings(Via) {
    static constexpr std::string_view names[] = {"ssh", "slurm", "kubectl", "local"};
    return names;
}

std::span<const std::string_view> spellings(SshClient) {
    static constexpr std::string_view names[] = {"auto", "libssh", "openssh"};
    return names;
}

} // namespace weft
