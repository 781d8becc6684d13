#pragma once

#include "model/Choices.h"
#include "model/View.h"
#include "predict/GpuPaths.h"

#include <nlohmann/json_fwd.hpp>

namespace weft {

struct NodePrediction {
    View view;
    Choices choices;
    std::shared_ptr<const GpuPaths> gpuPaths; // alike nodes share one

    bool fails() const;
};

// It points into its job and cluster, which must outlive it.
struct Prediction {
    std::vector<NodePrediction> nodes;
    Names assumptions;
    Names unreachable;
};

Prediction predictJob(const Job& job, const Cluster& cluster);

// Alike nodes are shown once.
std::string predictionText(const Prediction& prediction);
nlohmann::ordered_json predictionJson(const Prediction& prediction);

} // namespace weft
