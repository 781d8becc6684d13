#pragma once

#include "base/Error.h"
#include "model/Job.h"

#include <span>

namespace weft {

struct ResolvedPlan;
struct Draft;

// A kind of file that Weft writes.
struct Target {
    std::string_view id;
    std::string_view title;
    std::string_view summary;
    JobFormat format;
    Scheduler scheduler;
    Result<Draft> (*write)(ResolvedPlan& resolved);
};

std::span<const Target> allTargets();
const Target* findTarget(std::string_view id);

} // namespace weft
