#pragma once

#include "model/Job.h"

#include <span>

namespace weft {

// A kind of file that Weft writes.
struct Target {
    std::string_view id;
    std::string_view title;
    std::string_view summary;
    JobFormat format;
    Scheduler scheduler;
};

std::span<const Target> allTargets();
const Target* findTarget(std::string_view id);

} // namespace weft
