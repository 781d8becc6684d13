#include "predict/nccl/Prediction.h"

#include "base/HostRange.h"
#include "predict/nccl/GidChoice.h"
#include "predict/nccl/Plugin.h"
#include "predict/nccl/Predictor.h"
#include "predict/ucx/UcxPredictor.h"
#include "resolve/Assumptions.h"

namespace weft {
namespace {

Names assumptionsOf(const Job& job, const Cluster& cluster, const std::vector<NodePrediction>& nodes) {
    const auto onAnyNode = [&](auto condition) { return std::ranges::any_of(nodes, condition); };
    Names assumptions = assumptionsAbout(&job, &cluster);
    assumptions.emplace_back(onAnyNode([](const NodePrediction& node) { return !node.view.seesNodeNetwork; })
                                 ? "the container has its own `eth0`, and the devices that the snapshot shows"
                                 : "the job sees the interfaces and devices that the snapshot shows");
    assumptions.emplace_back("libibverbs loads, and the devices open unless the snapshot shows otherwise");
    const auto usesPlugin = [](const NodePrediction& node) {
        return !contains(Names{"", "IB", "Socket"}, node.choices.network.value);
    };
    assumptions.emplace_back(onAnyNode(usesPlugin) ? "the network plugin loads" : "no network plugin takes over");
    if (onAnyNode([](const NodePrediction& node) { return !node.view.seesNodeFiles || !node.view.node->configFiles; }))
        assumptions.emplace_back("no config file sets anything more");
    const auto assume = [&assumptions](const Names& more) {
        std::ranges::copy_if(more, std::back_inserter(assumptions),
                             [&](const auto& one) { return !contains(assumptions, one); });
    };
    for (const NodePrediction& node : nodes) {
        assume(node.gpuPaths->assumptions);
        assume(node.ucx ? assumptionsAbout(*node.ucx) : Names());
    }
    Names stragglers;
    for (const NodePrediction& node : nodes)
        if (node.nvlink.membership.kind == Membership::Kind::NotJoined)
            stragglers.push_back(node.view.node->name);
    if (!stragglers.empty() && onAnyNode([](const auto& node) { return node.nvlink.link.value == NodeLink::NvLink; }))
        assumptions.push_back("where NVLink is predicted between nodes, the job keeps off " +
                              printable(foldHosts(stragglers)));
    return assumptions;
}

} // namespace

bool NodePrediction::fails() const {
    return choices.bootstrap.fails() || choices.network.fails() || gpuPaths->outcome == Outcome::Fails ||
           (nvlink.link.fails() && view.job->nodeCount != 1) || portWithoutGid() ||
           (ucx && isSetUpForUcx(view) && (view.job->nodeCount == 1 ? ucx->start.fails() : ucx->fails()));
}

const PortChoice* NodePrediction::portWithoutGid() const {
    const auto found = std::ranges::find_if(choices.ports, [this](const PortChoice& choice) {
        return choice.gidIndex.fails() || isEmptySlot(view, *choice.port, choice.gidIndex);
    });
    return found == choices.ports.end() ? nullptr : &*found;
}

Prediction predictJob(const Job& job, const Cluster& cluster) {
    const std::vector<const Node*> nodes = nodesOfJob(job, cluster);
    std::vector<Membership> memberships;
    for (const Node* node : nodes)
        memberships.push_back(membershipOf(*node));
    Predictor predictor(job, nodes, memberships);
    Prediction prediction;
    UcxPredictor ucx(job, nodes);
    for (std::size_t place = 0; place < nodes.size(); ++place) {
        NodePrediction& node = prediction.nodes.emplace_back(predictor.on(place, *nodes[place]));
        if (mayUseUcx(node.view))
            node.ucx = ucx.on(place, *nodes[place]);
    }
    prediction.assumptions = assumptionsOf(job, cluster, prediction.nodes);
    prediction.unreachable = unreachableNodesOfJob(job, cluster);
    return prediction;
}

} // namespace weft
