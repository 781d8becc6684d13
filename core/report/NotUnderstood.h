#pragma once

#include "model/Job.h"

// What Weft could not judge, in the same words wherever it is shown.
namespace weft {

// The inputs that were not understood, one for each reason in each file. `what` names them all, and is printable.
std::vector<Input> notUnderstood(const std::vector<Input>& inputs);
// "`NCCL_NET` at job.sh:3", of one of those.
std::string partText(const Input& part);
// A line for each, with its reason. Empty when all was understood.
std::string notUnderstoodText(const std::vector<Input>& inputs);
// "`NCCL_NET` at job.sh:3, and 2 more parts". Empty when all was understood.
std::string notUnderstoodSummary(const std::vector<Input>& inputs);

} // namespace weft
