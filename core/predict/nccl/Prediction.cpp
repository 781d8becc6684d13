#include "predict/nccl/Prediction.h"

#include "base/HostRange.h"
#include "predict/nccl/GidChoice.h"
#include "predict/nccl/Plugin.h"
#include "predict/nccl/Predict.h"
#include "resolve/Assumptions.h"
#include "resolve/Resolver.h"

namespace weft {
namespace {

// Whether everything that GPU paths depend on is the same.
bool haveSamePaths(const NodePrediction& a, const NodePrediction& b) {
    const Node& x = *a.view.node;
    const Node& y = *b.view.node;
    const auto samePort = [](const PortChoice& p, const PortChoice& q) {
        return p.hca->name == q.hca->name && p.hca->pci == q.hca->pci && p.hca->numaNode == q.hca->numaNode &&
               p.port->number == q.port->number && p.port->rate == q.port->rate &&
               p.port->linkLayer == q.port->linkLayer;
    };
    return a.view.environment == b.view.environment && a.choices.network.value == b.choices.network.value &&
           a.choices.portsKnown == b.choices.portsKnown &&
           std::ranges::equal(a.choices.ports, b.choices.ports, samePort) && x.gpus == y.gpus &&
           x.modules == y.modules && x.dmabuf == y.dmabuf && x.cpuVendor == y.cpuVendor &&
           x.configFiles == y.configFiles && x.pci == y.pci;
}

// NCCL decides for all ranks at once, so in a job on all of these, one node outside the fabric decides for the rest.
void spreadLossOfNvlink(std::vector<NodePrediction>& nodes) {
    const auto spoiler = std::ranges::find_if(nodes, [](const NodePrediction& node) {
        return contains(std::array{Membership::Kind::NotJoined, Membership::Kind::OwnNode},
                        node.nvlink.membership.kind);
    });
    for (NodePrediction& node : spoiler == nodes.end() ? std::span<NodePrediction>() : std::span(nodes))
        if (node.nvlink.membership.hasJoined())
            node.nvlink.link =
                linkBetween(node.nvlink, node.view.node->name, spoiler->nvlink, spoiler->view.node->name);
}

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
    for (const NodePrediction& node : nodes)
        for (const std::string& assumption : node.gpuPaths->assumptions)
            if (!contains(assumptions, assumption))
                assumptions.push_back(assumption);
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
           (nvlink.link.fails() && view.job->nodeCount != 1) || portWithoutGid();
}

const PortChoice* NodePrediction::portWithoutGid() const {
    const auto found = std::ranges::find_if(choices.ports, [this](const PortChoice& choice) {
        return choice.gidIndex.fails() || isEmptySlot(view, *choice.port, choice.gidIndex);
    });
    return found == choices.ports.end() ? nullptr : &*found;
}

Prediction predictJob(const Job& job, const Cluster& cluster) {
    constexpr std::size_t mostKindsCompared = 16;
    Prediction prediction;
    std::vector<std::size_t> kinds; // the first node of each
    Resolver resolver(job);
    for (const Node* node : nodesOfJob(job, cluster)) {
        NodePrediction next{resolver.on(*node)};
        next.choices = predict(next.view);
        next.nvlink = predictNvlinkUse(next.view, membershipOf(*node));
        const auto alike =
            std::ranges::find_if(kinds, [&](std::size_t i) { return haveSamePaths(prediction.nodes[i], next); });
        next.gpuPaths = alike != kinds.end()
                            ? prediction.nodes[*alike].gpuPaths
                            : std::make_shared<const GpuPaths>(predictGpuPaths(next.view, next.choices));
        if (alike == kinds.end() && kinds.size() < mostKindsCompared)
            kinds.push_back(prediction.nodes.size());
        prediction.nodes.push_back(std::move(next));
    }
    if (!job.nodes.empty() || job.nodeCount >= std::ssize(prediction.nodes))
        spreadLossOfNvlink(prediction.nodes);
    prediction.assumptions = assumptionsOf(job, cluster, prediction.nodes);
    prediction.unreachable = unreachableNodesOfJob(job, cluster);
    return prediction;
}

} // namespace weft
