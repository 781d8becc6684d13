#include "collect/Ways.h"

#include <algorithm>
#include <map>
#include <set>

namespace weft {
namespace {

// This machine, and the list of a Kubernetes cluster's Nodes, are read whole.
bool takesHosts(const Way& way) {
    return way.access.via != Via::Local &&
           !(way.findsHosts && way.access.via == Via::Kubectl && way.access.kube.selector.empty());
}

// For exactly these hosts, without what would choose others.
NodeAccess narrowedTo(NodeAccess access, Names hosts) {
    access.hosts = std::move(hosts);
    access.slurm.nodes.reset();
    access.kube.selector.clear();
    if (access.via != Via::Slurm)
        access.slurm.partition.clear();
    return access;
}

NodeAccess overlaid(NodeAccess access, const NodeAccess& given) {
    const NodeAccess usual;
    const auto take = []<class Record>(Record& own, const Record& wanted, const Record& unsaid, auto... members) {
        ((own.*members = wanted.*members == unsaid.*members ? own.*members : wanted.*members), ...);
    };
    take(access, given, usual, &NodeAccess::login, &NodeAccess::fanout, &NodeAccess::timeout, &NodeAccess::sudo,
         &NodeAccess::scansFabric);
    take(access.ssh, given.ssh, usual.ssh, &SshOptions::client, &SshOptions::configFile, &SshOptions::user,
         &SshOptions::identityFiles, &SshOptions::jump);
    take(access.slurm, given.slurm, usual.slurm, &SlurmOptions::account, &SlurmOptions::partition, &SlurmOptions::time,
         &SlurmOptions::jobId, &SlurmOptions::image, &SlurmOptions::nodes, &SlurmOptions::gpusPerNode,
         &SlurmOptions::extraArguments);
    take(access.kube, given.kube, usual.kube, &KubeOptions::context, &KubeOptions::inNamespace, &KubeOptions::selector,
         &KubeOptions::container);
    return access;
}

std::map<std::string, std::size_t> wayOfEachHost(const Ways& ways) {
    std::map<std::string, std::size_t> wayOf;
    for (std::size_t i = 0; i < ways.size(); ++i)
        for (const std::string& host : ways[i].hosts)
            wayOf[host] = i;
    return wayOf;
}

} // namespace

std::vector<NodeAccess> probesFor(const Ways& ways, const Names& hosts) {
    std::vector<NodeAccess> probes;
    if (hosts.empty()) {
        for (const Way& way : ways)
            probes.push_back(way.findsHosts ? way.access : narrowedTo(way.access, way.hosts));
        return probes;
    }
    const auto wayOf = wayOfEachHost(ways);
    const auto first = static_cast<std::size_t>(std::ranges::find_if(ways, takesHosts) - ways.begin());
    std::map<std::size_t, Names> byWay;
    for (const std::string& host : hosts)
        byWay[wayOf.contains(host) ? wayOf.at(host) : first].push_back(host);
    for (auto& [place, some] : byWay) {
        const Way way = place < ways.size() ? Way{ways[place].access, {}, ways[place].findsHosts} : Way();
        probes.push_back(takesHosts(way) ? narrowedTo(way.access, std::move(some)) : way.access);
    }
    return probes;
}

Ways widened(Ways ways, const Names& known) {
    const auto wayOf = wayOfEachHost(ways);
    const auto first =
        std::ranges::find_if(ways, [](const Way& way) { return !way.findsHosts && way.access.via == Via::Ssh; });
    if (first != ways.end())
        std::ranges::copy_if(known, std::back_inserter(first->hosts),
                             [&wayOf](const std::string& host) { return !wayOf.contains(host); });
    return ways;
}

std::vector<NodeAccess> probesFor(const Ways& ways, const NodeAccess& given, bool isViaGiven) {
    Ways fitting = ways;
    std::erase_if(fitting, [&](const Way& way) { return isViaGiven && way.access.via != given.via; });
    if (fitting.empty())
        return {given};
    const bool choosesHosts = !given.slurm.partition.empty() || !given.kube.selector.empty() || given.slurm.nodes;
    auto probes = given.hosts.empty() && choosesHosts ? std::vector{narrowedTo(fitting.front().access, {})}
                                                      : probesFor(fitting, given.hosts);
    for (NodeAccess& probe : probes)
        probe = overlaid(std::move(probe), given);
    return probes;
}

const NodeAccess* accessTo(const Ways& ways, const std::string& host) {
    const auto best = std::ranges::max_element(
        ways, {}, [&host](const Way& way) { return std::pair(contains(way.hosts, host), way.hosts.size()); });
    return best == ways.end() ? nullptr : &best->access;
}

NodeAccess withLoginOf(const Ways& ways, const NodeAccess& given) {
    NodeAccess access{.via = given.via, .hosts = given.hosts};
    if (const NodeAccess* known = accessTo(ways)) {
        access.login = known->login;
        access.ssh = known->ssh;
        if (known->via == given.via) {
            access.slurm = {.account = known->slurm.account, .partition = known->slurm.partition};
            access.kube = {.context = known->kube.context, .inNamespace = known->kube.inNamespace};
        }
    }
    return overlaid(std::move(access), given);
}

void forgetHosts(Ways& ways, const Names& hosts) {
    const std::set<std::string> leaving(hosts.begin(), hosts.end());
    for (Way& way : ways)
        std::erase_if(way.hosts, [&leaving](const std::string& host) { return leaving.contains(host); });
    std::erase_if(ways, [](const Way& way) { return way.hosts.empty(); });
}

void rememberWay(Ways& ways, const NodeAccess& access, const Names& answered, const Names& silent) {
    const bool findsHosts = access.hosts.empty();
    const NodeAccess plain = narrowedTo(access, {});
    const auto wayOf = wayOfEachHost(ways);
    Names moved;
    for (const Names* hosts : {&answered, &silent}) {
        const bool isProven = hosts == &answered || (findsHosts && !answered.empty());
        std::ranges::copy_if(*hosts, std::back_inserter(moved), [&](const std::string& host) {
            const auto known = wayOf.find(host);
            return known == wayOf.end() ||
                   (isProven && (findsHosts || narrowedTo(ways[known->second].access, {}) != plain));
        });
    }
    forgetHosts(ways, moved);
    const Way fresh{findsHosts ? access : plain, {}, findsHosts};
    auto same = std::ranges::find_if(
        ways, [&fresh](const Way& way) { return way.access == fresh.access && way.findsHosts == fresh.findsHosts; });
    if (same == ways.end())
        same = ways.insert(same, fresh);
    same->hosts.insert(same->hosts.end(), moved.begin(), moved.end());
    sortUnique(same->hosts);
    std::erase_if(ways, [](const Way& way) { return way.hosts.empty(); });
}

Cluster Probed::mergedInto(Cluster earlier, Ways& ways) && {
    for (const Part& part : parts) {
        // Slurm gives the nodes that are free, which says nothing of the others.
        const bool findsAll = part.access.hosts.empty() && part.access.via != Via::Slurm && !part.answered.empty();
        const auto same = std::ranges::find(ways, part.access, &Way::access);
        Names gone = findsAll && same != ways.end() && same->findsHosts ? same->hosts : Names();
        std::set<std::string> found(part.answered.begin(), part.answered.end());
        found.insert(part.silent.begin(), part.silent.end());
        std::erase_if(gone, [&found](const std::string& host) { return found.contains(host); });
        rememberWay(ways, part.access, part.answered, part.silent);
        forgetHosts(ways, gone);
        dropNodes(earlier, gone);
    }
    return mergeProbe(std::move(earlier), std::move(cluster));
}

Result<Probed> probeAll(const std::vector<NodeAccess>& probes, const std::stop_token& stop,
                        const ProbeObserver& observer) {
    Probed probed;
    std::optional<Error> trouble;
    for (const NodeAccess& access : probes) {
        auto seen = probeCluster(access, stop, observer);
        if (seen) {
            probed.parts.push_back({access, {}, unreachableHosts(*seen)});
            probed.parts.back().access.scansFabric = false;
            for (const Node& node : seen->nodes)
                probed.parts.back().answered.push_back(node.name);
        } else {
            trouble = seen.error();
            if (observer.onStatus && probes.size() > 1)
                observer.onStatus(printable(trouble->text()));
            seen = Cluster();
            for (const std::string& host : access.hosts)
                seen->unreachable.push_back({host, trouble->text()});
        }
        probed.cluster =
            &access == probes.data() ? std::move(*seen) : mergeProbe(std::move(probed.cluster), std::move(*seen));
    }
    if (trouble && probed.parts.empty())
        return fail(*trouble);
    return probed;
}

} // namespace weft
