#include "predict/nccl/Prediction.h"

#include "base/HostRange.h"
#include "base/Json.h"

#include <fmt/format.h>

namespace weft {
namespace {

Result<const NodePrediction*> predictionOn(const Prediction& prediction, const Cluster& cluster,
                                           const std::string& name) {
    const Node* node = cluster.node(name);
    const auto found = std::ranges::find_if(
        prediction.nodes, [node](const NodePrediction& each) { return node && each.view.node->name == node->name; });
    if (found != prediction.nodes.end())
        return &*found;
    if (node)
        return fail(fmt::format("the job does not run on {}", quote(name)));
    if (std::ranges::count(cluster.unreachable, name, &UnreachableNode::name) > 0)
        return fail(fmt::format("{} did not answer the probe", quote(name)));
    return fail(fmt::format("the snapshot has no node {}", quote(name)));
}

// NCCL sets up its network even when NVLink carries the data.
Choice<std::string> sharedNetwork(const NodePrediction& first, const NodePrediction& second) {
    for (const Outcome outcome : {Outcome::Fails, Outcome::Unknown})
        for (const NodePrediction* node : {&first, &second})
            if (node->choices.network.outcome == outcome)
                return {outcome,
                        {},
                        fmt::format("on {}, {}", printable(node->view.node->name), node->choices.network.reason)};
    for (const NodePrediction* node : {&first, &second})
        if (const PortChoice* choice = node->portWithoutGid())
            return {Outcome::Fails,
                    {},
                    fmt::format("on {}, NCCL gets no GID for {}", printable(node->view.node->name),
                                quote(choice->hca->name))};
    const Choice<std::string>& network = first.choices.network;
    if (network.value == second.choices.network.value)
        return network;
    return {
        Outcome::Fails,
        {},
        fmt::format("one would use {} and the other {}", quote(network.value), quote(second.choices.network.value))};
}

} // namespace

Result<PairPrediction> predictPair(const Prediction& prediction, const Cluster& cluster, std::string_view hosts) {
    const auto names = expandHosts(hosts);
    if (!names)
        return fail(names.error());
    std::vector<const NodePrediction*> ends;
    for (const std::string& name : names->size() == 2 ? *names : Names()) {
        const auto end = predictionOn(prediction, cluster, name);
        if (!end)
            return fail(end.error());
        ends.push_back(*end);
    }
    if (ends.empty() || ends[0] == ends[1])
        return fail(fmt::format("{} does not name two different nodes, as `gpu01,gpu02` does", quote(hosts)));
    PairPrediction pair{{ends[0]->view.node->name, ends[1]->view.node->name}};
    pair.link = linkBetween(ends[0]->nvlink, pair.nodes[0], ends[1]->nvlink, pair.nodes[1]);
    pair.network = sharedNetwork(*ends[0], *ends[1]);
    pair.assumptions = prediction.assumptions;
    pair.assumptions.emplace_back("every other GPU of the job has joined its NVLink fabric, if these have");
    return pair;
}

} // namespace weft
