#pragma once

#include "model/Cluster.h"

namespace weft {

struct CounterGrowth {
    std::string node;
    std::string port; // the device, with ":port" when it has several
    std::string counter;
    std::int64_t from = 0;
    std::int64_t to = 0;

    bool operator==(const CounterGrowth&) const = default;
};

// The error and link-down counts that are higher in `later`. One that was reset, and has counted since, grew from 0.
std::vector<CounterGrowth> grownCounters(const Cluster& earlier, const Cluster& later);

} // namespace weft
