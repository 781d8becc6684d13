#pragma once

#include "tasks/Verify.h"
#include "verify/Tuning.h"

namespace weft::verify {

// A request, checked and worked out on a cluster, into which it points.
struct Setup {
    TestedNodes tested;
    Plan plan;     // with its profile and target settled
    Tuning tuning; // without knobs for the ladder
    std::vector<Rung> rungs;
    Conditions conditions;
    Summary summary; // before any test
};

Result<Setup> setUp(const VerifyRequest& request, const Cluster& cluster);

} // namespace weft::verify
