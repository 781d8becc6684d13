#include "collect/BrokenPath.h"

#include "remote/Access.h"

namespace weft {
namespace {

constexpr std::pair<std::string_view, std::string_view> adviceByCause[] = {
    {"permission denied", "check the user and the key"},
    {"connection refused", "check that sshd runs there, and its port"},
    {"cannot be resolved", "check the name; it may be known only behind a jump host or a login node"},
    {"timed out", "check that it is up; it may be reachable only through a VPN, a jump host or a login node"},
    {"no route", "it may be reachable only through a VPN, a jump host or a login node"},
    {"network is unreachable", "it may be reachable only through a VPN, a jump host or a login node"},
};

// How the causes begin that lie with Slurm or Kubernetes, not with a host that was named.
constexpr std::string_view schedulersFaults[] = {"cannot list ", "Slurm ", "job ", "srun", "no node of "};

// The nearest first. Nothing when ssh cannot read its configuration.
std::optional<Names> bastionsBefore(const std::string& host, const SshOptions& ssh, const std::stop_token& stop) {
    remote::Deadline deadline(std::chrono::seconds(10), stop);
    Names names;
    for (auto target = remote::SshTarget::of(host, ssh);;) {
        const auto config = remote::SshConfig::resolve(target, deadline);
        if (!config)
            return remote::isInstalled("ssh") ? std::nullopt : std::optional(names);
        const auto bastion = config->bastion(ssh.configFile);
        if (!bastion || contains(names, bastion->name))
            return names;
        target = *bastion;
        names.insert(names.begin(), target.name);
    }
}

// The first host with the commonest cause.
UnreachableNode typicalFailure(const Result<std::vector<UnreachableNode>>& failures) {
    if (!failures || failures->empty())
        return {"", failures ? "it has no node to probe" : failures.error().text()};
    std::map<std::string_view, std::size_t> counts;
    for (const UnreachableNode& node : *failures)
        ++counts[node.reason];
    return *std::ranges::max_element(*failures, {}, [&](const UnreachableNode& node) { return counts[node.reason]; });
}

} // namespace

std::string BrokenPath::text() const {
    Names marked = hops;
    marked[broke] = "[" + marked[broke] + "]";
    return join(marked, " > ");
}

BrokenPath traceFailure(const NodeAccess& access, const Result<std::vector<UnreachableNode>>& failures,
                        const std::stop_token& stop) {
    const UnreachableNode failure = typicalFailure(failures);
    const std::string host = failure.name.empty() && !access.hosts.empty() ? access.hosts.front() : failure.name;
    BrokenPath path{
        .hops = {"you"}, .cause = failure.reason, .otherHosts = failure.name.empty() ? 0 : failures->size() - 1};
    std::optional<std::size_t> broke;
    const auto add = [&](const std::string& name, bool isAtFault) {
        if (isAtFault && !broke)
            broke = path.hops.size();
        path.hops.push_back(printable(name));
    };
    const auto addGateway = [&](const std::string& name, const std::string& fault) {
        const std::size_t at = broke ? std::string::npos : failure.reason.find(fault);
        if (at != std::string::npos)
            path.cause = failure.reason.substr(at + fault.size());
        add(name, at != std::string::npos);
    };

    const std::string first = !access.login.empty() ? access.login : access.via == Via::Ssh ? host : "";
    const auto bastions = !remote::checkAccess(access) ? std::nullopt
                          : first.empty()              ? std::optional(Names())
                                                       : bastionsBefore(first, access.ssh, stop);
    if (!bastions)
        broke = 0;
    for (const std::string& bastion : bastions.value_or(Names()))
        addGateway(bastion, remote::faultOfBastion(bastion));
    if (!access.login.empty())
        addGateway(access.login, remote::faultOfLoginNode(access.login));
    if (access.via == Via::Slurm || access.via == Via::Kubectl || host.empty())
        add(access.via == Via::Kubectl ? "Kubernetes" : "Slurm",
            std::ranges::any_of(schedulersFaults, [&](auto start) { return failure.reason.starts_with(start); }));
    if (!host.empty())
        add(host, true);
    path.broke = broke.value_or(path.hops.size() - 1);
    const bool isOverSsh = !contains(Names{"you", "Slurm", "Kubernetes"}, path.hops[path.broke]) &&
                           (access.via == Via::Ssh || path.broke + 1 < path.hops.size());
    for (const auto& [words, advice] : adviceByCause)
        if (isOverSsh && path.advice.empty() && hasText(path.cause, words))
            path.advice = advice;
    path.cause = printable(path.cause);
    return path;
}

} // namespace weft
