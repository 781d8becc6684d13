#include "base/Decode.h"
#include "base/Files.h"
#include "base/HostRange.h"
#include "base/Shell.h"
#include "collect/Probe.h"

#include <set>

namespace weft {
namespace {

constexpr std::size_t largestHostfile = 16 * mebibyte;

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

Result<Names> readHostfile(const std::string& path) {
    const auto read = readFile(path, largestHostfile).map(cleanPaste);
    if (!read)
        return fail(read.error());
    const std::string& text = *read;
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

std::string probeCommandLine(const NodeAccess& plan) {
    const NodeAccess usual;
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
    if (plan.scansFabric)
        words.emplace_back("--scan-fabric");
    return shellWords(words);
}

bool isProbablyLoginNode(const Node& node) { return node.gpus && node.gpus->empty(); }

} // namespace weft
