#pragma once

#include "predict/nccl/Prediction.h"
#include "resolve/Resolver.h"

#include <list>

namespace weft {

// Predicts the nodes of one job in turn, and works out the GPU paths of alike ones once.
class Predictor {
public:
    // All three must outlive it. There is a membership for each of the job's nodes.
    Predictor(const Job& job, std::span<const Node* const> nodes, std::span<const Membership> memberships);

    // `node` is the one at `place`, or stands in for it. Where the result's GPU paths are new, they point into it.
    NodePrediction on(std::size_t place, const Node& node);

private:
    Resolver m_resolver;
    std::span<const Membership> m_memberships;
    std::list<NodePrediction> m_kinds; // the first node of each, the last met in front
    const Node* m_outsider = nullptr;  // of the NVLink fabric, in a job that runs on all the nodes
    NvlinkUse m_outsidersUse;
};

} // namespace weft
