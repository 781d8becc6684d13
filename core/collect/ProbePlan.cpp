#include "base/Files.h"
#include "base/HostRange.h"
#include "base/Shell.h"
#include "collect/ProbeRun.h"

#include <fmt/format.h>
#include <unistd.h>

#include <set>

namespace weft {
namespace {

constexpr int mostFanout = 1024;
constexpr std::chrono::hours longestTimeout(12);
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

Result<void> probing::checkProbePlan(const ProbePlan& plan) {
    if (plan.fanout < 1 || plan.fanout > mostFanout)
        return fail(fmt::format("the fan-out must be from 1 to {}", mostFanout));
    if (plan.timeout < std::chrono::seconds(1) || plan.timeout > longestTimeout)
        return fail(fmt::format("the timeout must be from 1 second to {} hours", longestTimeout.count()));
    Names names = plan.hosts;
    if (!plan.login.empty())
        names.push_back(plan.login);
    if (const auto odd = std::ranges::find_if_not(names, remote::isHostName); odd != names.end())
        return fail(fmt::format("{} is not a host name", quote(*odd)));
    if (plan.via == Via::Local && !names.empty())
        return fail("--via local probes this machine, and takes no hosts and no --login");
    if (plan.via == Via::Ssh && plan.hosts.empty() && plan.slurm.partition.empty())
        return fail("name the hosts to probe, as in `gpu[01-04]`, or give --hostfile, --partition or --via");
    Names files = plan.ssh.identityFiles;
    if (!plan.ssh.configFile.empty() && plan.ssh.configFile != "none")
        files.push_back(plan.ssh.configFile);
    for (const std::string& file : files)
        if (access(file.c_str(), R_OK) != 0)
            return fail("cannot read: " + remote::systemCause(errno), file);
    return {};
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
