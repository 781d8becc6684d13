#pragma once

#include "base/Error.h"
#include "model/Choices.h"
#include "model/View.h"
#include "predict/nccl/GpuPaths.h"
#include "predict/nccl/NodeLinks.h"
#include "predict/ucx/UcxChoices.h"

namespace weft {

struct NodePrediction {
    View view;
    Choices choices;
    std::shared_ptr<const GpuPaths> gpuPaths; // alike nodes share one
    NvlinkUse nvlink;
    std::optional<UcxChoices> ucx; // where the job may use it; only `predictJob` fills it in

    bool fails() const;
    const PortChoice* portWithoutGid() const;
};

// It points into its job and cluster, which must outlive it.
struct Prediction {
    std::vector<NodePrediction> nodes;
    Names assumptions;
    Names unreachable;
};

Prediction predictJob(const Job& job, const Cluster& cluster);

// How two nodes would reach each other.
struct PairPrediction {
    Names nodes;
    Choice<NodeLink> link;
    Choice<std::string> network; // as in Choices, if both take the same
    Names assumptions;

    bool fails() const { return link.fails() || network.fails(); }
};

// `hosts` is a host range that names two of the prediction's nodes.
Result<PairPrediction> predictPair(const Prediction& prediction, const Cluster& cluster, std::string_view hosts);

} // namespace weft
