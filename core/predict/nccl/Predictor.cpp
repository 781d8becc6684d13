#include "predict/nccl/Predictor.h"

#include "predict/nccl/Predict.h"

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
           (a.choices.network.chosen() || a.choices.network.reason == b.choices.network.reason) &&
           a.choices.portsKnown == b.choices.portsKnown && a.choices.portDoubt == b.choices.portDoubt &&
           std::ranges::equal(a.choices.ports, b.choices.ports, samePort) && x.gpus == y.gpus &&
           x.modules == y.modules && x.dmabuf == y.dmabuf && x.cpuVendor == y.cpuVendor &&
           x.configFiles == y.configFiles && x.pci == y.pci;
}

} // namespace

// NCCL decides for all ranks at once, so in a job on all of these, one node outside the fabric decides for the rest.
Predictor::Predictor(const Job& job, std::span<const Node* const> nodes, std::span<const Membership> memberships)
    : m_resolver(job), m_memberships(memberships) {
    const auto outside = std::ranges::find_if(memberships, [](const Membership& each) {
        return each.kind == Membership::Kind::NotJoined || each.kind == Membership::Kind::OwnNode;
    });
    if (outside == memberships.end() || (job.nodes.empty() && job.nodeCount < std::ssize(nodes)))
        return;
    m_outsider = nodes[static_cast<std::size_t>(outside - memberships.begin())];
    m_outsidersUse = predictNvlinkUse(m_resolver.on(*m_outsider), *outside);
}

NodePrediction Predictor::on(std::size_t place, const Node& node) {
    constexpr std::size_t mostKindsCompared = 16;
    NodePrediction next{m_resolver.on(node)};
    next.choices = predict(next.view);
    next.nvlink = predictNvlinkUse(next.view, m_memberships[place]);
    if (m_outsider && next.nvlink.membership.hasJoined())
        next.nvlink.link = linkBetween(next.nvlink, node.name, m_outsidersUse, m_outsider->name);
    const auto alike =
        std::ranges::find_if(m_kinds, [&next](const NodePrediction& kind) { return haveSamePaths(kind, next); });
    if (alike != m_kinds.end()) {
        next.gpuPaths = alike->gpuPaths;
        m_kinds.splice(m_kinds.begin(), m_kinds, alike);
        return next;
    }
    next.gpuPaths = std::make_shared<const GpuPaths>(predictGpuPaths(next.view, next.choices));
    m_kinds.push_front(next);
    if (m_kinds.size() > mostKindsCompared)
        m_kinds.pop_back();
    return next;
}

} // namespace weft
