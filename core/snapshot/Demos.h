#pragma once

#include "base/Error.h"
#include "model/Cluster.h"

namespace weft {

constexpr std::string_view demoPrefix = "demo:";

struct Demo {
    std::string name;
    std::string description;
};

// One key of a blueprint's `faults`, on one host.
struct DemoFault {
    std::string host;
    std::string device; // a NIC or an interface; empty for the node itself
    std::string key;
    std::string value; // as YAML, and of the type that the key takes
};

struct DemoVariation {
    Names hosts;                   // empty for the demo's own
    std::vector<DemoFault> faults; // a later one wins
};

// The synthetic clusters in resources/demos.
std::vector<Demo> demos();
Result<Cluster> demoCluster(std::string_view name, const DemoVariation& variation = {});

} // namespace weft
