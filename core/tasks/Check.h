#pragma once

#include "model/Cluster.h"
#include "model/Error.h"
#include "model/Finding.h"

namespace weft {

struct CheckOptions {
    const Cluster* cluster = nullptr;
    std::optional<Version> nccl;
    std::optional<Version> ucx;
    std::string against; // a profile's id or file
};

// One verdict on all of `jobs`, with each fix's edits attached; with no job, on the health of the cluster.
// The jobs are given the versions in `options`.
Result<Verdict> checkJobs(std::vector<Job>& jobs, const CheckOptions& options);

// The text of an option such as --nccl; nothing when it is empty.
Result<std::optional<Version>> parseNcclVersion(std::string_view text);
Result<std::optional<Version>> parseUcxVersion(std::string_view text);

} // namespace weft
