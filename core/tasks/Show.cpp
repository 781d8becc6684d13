#include "tasks/Show.h"

#include "base/HostRange.h"
#include "resolve/Resolver.h"

#include <fmt/format.h>

namespace weft {

Survey::Survey(Cluster seen)
    : cluster(std::move(seen)), fabric(surveyFabric(cluster)), matrix(railMatrix(cluster, fabric)),
      domains(findNvlinkDomains(fabric)) {}

Result<const NodeNics*> findNode(const Survey& survey, std::string_view name) {
    const Cluster& cluster = survey.cluster;
    if (const Node* node = cluster.node(name))
        return &survey.fabric.of(*node);
    if (const auto dead = std::ranges::find(cluster.unreachable, name, &UnreachableNode::name);
        dead != cluster.unreachable.end())
        return fail(fmt::format("{} did not answer the probe: {}", quote(name), printable(dead->reason)));
    Names known;
    for (const Node& node : cluster.nodes)
        known.push_back(node.name);
    return fail(fmt::format("no node is called {}; the snapshot has {}", quote(name),
                            known.empty() ? "none" : printable(foldHosts(known))));
}

NodeReport showNode(const Survey& survey, const NodeNics& node, const Job& job) {
    NodeReport report = reportNode(node, resolve(job, *node.node));
    addDomain(report, survey.fabric, survey.domains, node, job);
    return report;
}

std::string settingsBasis(const Job* job, const Node* node) {
    if (!job)
        return "with no job's settings: these are NCCL's defaults";
    const bool leftOut = node && nodesOfJob(*job, Cluster{.nodes = {*node}}).empty();
    return fmt::format("with the settings of {}{}", quote(baseName(job->file)),
                       leftOut ? ", which does not run on this node" : "");
}

Verdict verdictOn(const Verdict& verdict, const std::string& node) {
    const auto applies = [&node](const auto& item) { return item.nodes.empty() || contains(item.nodes, node); };
    Verdict own{.assumptions = verdict.assumptions, .judged = {node}};
    std::ranges::copy_if(verdict.findings, std::back_inserter(own.findings), applies);
    std::ranges::copy_if(verdict.suppressed, std::back_inserter(own.suppressed), applies);
    std::ranges::copy_if(verdict.unchecked, std::back_inserter(own.unchecked), applies);
    return own;
}

std::string timeText(std::string_view time) { return printable(replaceAll(replaceAll(time, "T", " "), "Z", " UTC")); }

} // namespace weft
