#include "resolve/Assumptions.h"

#include <fmt/format.h>

namespace weft {

std::optional<std::string> assumptionAboutRelease(Version nccl) {
    const bool isOlder = nccl.before(oldestKnownNccl.series, oldestKnownNccl.release);
    if (!isOlder && !isNewerThanKnownNccl(nccl))
        return std::nullopt;
    return fmt::format("NCCL {}, which is {} than any release that Weft knows, acts like {}", nccl.text(),
                       isOlder ? "older" : "newer", (isOlder ? oldestKnownNccl : newestKnownNccl).text());
}

Names assumptionsAbout(const Job* job, const Cluster* cluster) {
    Names assumptions;
    if (cluster && cluster->synthetic)
        assumptions.emplace_back("the cluster is a synthetic demo, and describes no real machine");
    if (job && cluster && cluster->redacted)
        assumptions.emplace_back("the snapshot is redacted, so a host or an address that the job names is not in it");
    if (!job)
        return assumptions;
    if (!job->nccl)
        assumptions.push_back(fmt::format("the job uses NCCL {}; name its version (`--nccl`), since before 2.21 an "
                                          "unset GID index means 0",
                                          newestKnownNccl.text()));
    else if (auto assumption = assumptionAboutRelease(*job->nccl))
        assumptions.push_back(std::move(*assumption));
    if (cluster && !job->nodes.empty() && !cluster->node(job->nodes.front()))
        assumptions.push_back(fmt::format("the job's node {}, which is not in the snapshot, is like those that are",
                                          quote(job->nodes.front())));
    for (const Setting& setting : job->settings)
        if (setting.operation == Operation::Source && setting.reach == Reach::EveryRank)
            assumptions.push_back(fmt::format("{}, which was not read, overrides none of the job's settings",
                                              setting.value ? quote(*setting.value) : "a sourced script"));
    return assumptions;
}

Names unreachableNodesOfJob(const Job& job, const Cluster& cluster) {
    const auto isInCluster = [&](const std::string& name) {
        return cluster.node(name) || std::ranges::count(cluster.unreachable, name, &UnreachableNode::name) > 0;
    };
    // Slurm adds nodes to a list that is shorter than the count.
    const bool namesAllItsNodes = !cluster.unreachable.empty() && !job.nodes.empty() &&
                                  job.nodeCount.value_or(0) <= std::ssize(job.nodes) && isInCluster(job.nodes.front());
    Names names;
    for (const UnreachableNode& node : cluster.unreachable)
        if (!namesAllItsNodes || contains(job.nodes, node.name))
            names.push_back(node.name);
    return names;
}

} // namespace weft
