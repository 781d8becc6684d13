#include "collect/Discovery.h"

#include "base/HostRange.h"
#include "base/Words.h"
#include "collect/ProbeRun.h"
#include "remote/KubeContexts.h"
#include "remote/SshHosts.h"

#include <fmt/format.h>

namespace weft {
namespace {

// gpu01 and gpu117 have one shape.
std::string shapeOfName(const std::string& name) {
    std::string shape;
    for (const char letter : name) {
        const bool isDigit = letter >= '0' && letter <= '9';
        if (!isDigit || !shape.ends_with('#'))
            shape += isDigit ? '#' : letter;
    }
    return shape;
}

std::vector<Offer> offersOfHosts(const remote::ConfiguredHosts& found, SshOptions ssh) {
    ssh.configFile = found.file;
    std::set<std::string> jumps;
    for (const remote::ConfiguredHost& host : found.hosts)
        jumps.insert(host.jumps.begin(), host.jumps.end());
    std::map<std::tuple<bool, std::string, std::string>, Names> groups;
    for (const remote::ConfiguredHost& host : found.hosts) {
        const std::string way = host.hasOwnProxy ? "a proxy command" : printable(join(host.jumps, ", "));
        groups[{jumps.contains(host.name), shapeOfName(host.name), way}].push_back(host.name);
    }
    std::vector<Offer> offers;
    for (auto& [key, hosts] : groups) {
        const auto& [isJump, shape, way] = key;
        sortUnique(hosts);
        offers.push_back({Offer::Source::SshConfig,
                          foldHosts(hosts),
                          counted(hosts.size(), isJump ? "jump host" : "host") + (way.empty() ? "" : " via " + way),
                          hosts.front(),
                          {.hosts = hosts, .ssh = ssh}});
    }
    return offers;
}

// Clouds put the cluster's own name last: "arn:aws:eks:REGION:ID:cluster/NAME", "gke_PROJECT_ZONE_NAME".
std::string stemOfContext(const std::string& context) {
    return context.substr(context.starts_with("arn:")   ? context.rfind('/') + 1
                          : context.starts_with("gke_") ? context.rfind('_') + 1
                                                        : 0);
}

std::vector<Offer> offersOfContexts(const remote::KubeContexts& found) {
    std::vector<Offer> offers;
    for (const auto& [name, inNamespace] : found.contexts) {
        const bool isCurrent = name == found.current;
        offers.insert(isCurrent ? offers.begin() : offers.end(),
                      {Offer::Source::Kubeconfig,
                       printable(name),
                       fmt::format("{}context{}", isCurrent ? "current " : "",
                                   inNamespace.empty() ? "" : ", namespace " + printable(inNamespace)),
                       stemOfContext(name),
                       {.via = Via::Kubectl, .kube = {name, inNamespace}}});
    }
    return offers;
}

using Inquiry = std::function<Result<std::vector<Offer>>(const remote::CommandHost&, const NodeAccess& way)>;

Result<std::vector<Offer>> inquire(Via via, const NodeAccess& from, const std::stop_token& stop, const Prompts& prompts,
                                   const Inquiry& inquiry) {
    const NodeAccess way{.via = via, .login = from.login, .ssh = from.login.empty() ? SshOptions() : from.ssh};
    return remote::checkAccess(way).and_then([&] {
        const remote::RunOptions runOptions{1, from.timeout, stop, prompts, [](const std::string&) {}};
        remote::SshFleet fleet(way.ssh, runOptions);
        return remote::openLoginNode(fleet, way).and_then([&](const remote::Gateway* login) {
            return inquiry(remote::CommandHost(login, runOptions), way);
        });
    });
}

struct PartitionListing {
    Names nodes;
    std::size_t idle = 0;
    bool hasGpus = false;
};

std::vector<Offer> offersOfPartitions(const std::vector<probing::SlurmNode>& nodes, const NodeAccess& way,
                                      const SshOptions& ssh) {
    std::map<std::string, PartitionListing> partitions;
    for (const probing::SlurmNode& node : nodes) {
        PartitionListing& partition = partitions[node.partition];
        partition.nodes.push_back(node.name);
        partition.idle += node.state == "idle" ? 1U : 0U;
        partition.hasGpus = partition.hasGpus || node.hasGpus;
    }
    std::vector<std::pair<std::string, PartitionListing>> listed(partitions.begin(), partitions.end());
    std::ranges::stable_partition(listed, [](const auto& each) { return each.second.hasGpus; });
    std::vector<Offer> offers;
    for (auto& [name, partition] : listed) {
        sortUnique(partition.nodes);
        NodeAccess job = way;
        job.slurm.partition = name;
        const std::string size = counted(partition.nodes.size(), partition.hasGpus ? "GPU node" : "node");
        offers.push_back({Offer::Source::Slurm, printable(name),
                          fmt::format("partition of {}, {} idle", size, partition.idle), name, job});
        const auto hasSameHosts = [&own = partition.nodes](const Offer& offer) { return offer.access.hosts == own; };
        if (std::ranges::none_of(offers, hasSameHosts))
            offers.push_back({Offer::Source::Slurm,
                              foldHosts(partition.nodes),
                              fmt::format("all of {}, over ssh", printable(name)),
                              name,
                              {.hosts = partition.nodes, .login = way.login, .ssh = ssh}});
    }
    return offers;
}

} // namespace

std::span<const std::string_view> spellings(Offer::Source) {
    static constexpr std::string_view names[] = {"ssh-config", "kubeconfig", "slurm", "kube-server"};
    return names;
}

// A range of hosts is more likely a cluster than a context is, and a context more likely than a lone host.
Discovered discoverLocally(const SshOptions& ssh) {
    const remote::ConfiguredHosts hosts = remote::readConfiguredHosts(ssh.configFile);
    const remote::KubeContexts contexts = remote::readKubeContexts();
    Discovered found{offersOfContexts(contexts), hosts.troubles};
    std::ranges::move(offersOfHosts(hosts, ssh), std::back_inserter(found.offers));
    std::ranges::stable_sort(found.offers, std::greater(),
                             [](const Offer& offer) { return std::max<std::size_t>(offer.access.hosts.size(), 1); });
    std::ranges::copy(contexts.troubles, std::back_inserter(found.troubles));
    return found;
}

Result<std::vector<Offer>> askSlurm(const NodeAccess& from, const std::stop_token& stop, const Prompts& prompts) {
    return inquire(Via::Slurm, from, stop, prompts, [&from](const remote::CommandHost& host, const NodeAccess& way) {
        return probing::listSlurmNodes(host, "").map(
            [&](const std::vector<probing::SlurmNode>& nodes) { return offersOfPartitions(nodes, way, from.ssh); });
    });
}

Result<std::vector<Offer>> askKubernetes(const NodeAccess& from, const std::stop_token& stop, const Prompts& prompts) {
    // The current context may be another by the time that the cluster is probed again.
    const std::string context =
        from.kube.context.empty() && from.login.empty() ? remote::readKubeContexts().current : from.kube.context;
    const auto list = [&context](const remote::CommandHost& host, NodeAccess way) -> Result<std::vector<Offer>> {
        way.kube.context = context;
        const auto listing = host.ask(probing::kubectlCommand(way.kube, {"get", "namespaces", "--output=name"}));
        if (!listing)
            return fail("cannot list namespaces: " + listing.error().message);
        std::vector<Offer> offers;
        for (const std::string_view line : splitLines(*listing)) {
            way.kube.inNamespace = baseName(line);
            if (line.starts_with("namespace/") && isPlainName(way.kube.inNamespace))
                offers.push_back({Offer::Source::KubeServer, way.kube.inNamespace,
                                  context.empty() ? "namespace" : "namespace in " + printable(context),
                                  context.empty() ? way.kube.inNamespace : stemOfContext(context), way});
        }
        std::ranges::stable_partition(offers, [](const Offer& offer) { return !offer.title.starts_with("kube-"); });
        return offers;
    };
    return inquire(Via::Kubectl, from, stop, prompts, list);
}

} // namespace weft
