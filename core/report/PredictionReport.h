#pragma once

#include "predict/nccl/Prediction.h"

#include <nlohmann/json_fwd.hpp>

namespace weft {

// Alike nodes are shown once.
std::string predictionText(const Prediction& prediction);
nlohmann::ordered_json predictionJson(const Prediction& prediction);
std::string pairText(const PairPrediction& pair);
nlohmann::ordered_json pairJson(const PairPrediction& pair);

} // namespace weft
