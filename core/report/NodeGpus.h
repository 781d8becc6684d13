#pragma once

#include "fabric/Nics.h"
#include "model/Choices.h"
#include "model/View.h"
#include "report/Table.h"

namespace weft {

// How a node's GPUs reach the network and each other.
struct GpuReport {
    struct Route {
        Names nics;     // by Nic::label
        int relay = -1; // the GPU that sends for it, if another does
        std::string caption;
    };

    std::vector<Route> routes; // one for each GPU
    Table paths;               // one row for each GPU; none when the paths are unknown
    std::string whyNoPaths;
    bool stopsNccl = false; // it fails as it works out the paths
    Table pairs;            // pairs that talk alike share a row
    std::string pairSummary;
    std::string pairTransports; // "NVLink for 28 pairs"; empty unless every pair's is known
    // GPU by GPU: how they talk, in a word or two, and their row of `pairs`. Empty on the diagonal.
    struct Pair {
        std::string text;
        std::size_t row = 0;
        bool overPcie = false;
    };
    std::vector<std::vector<Pair>> grid;
};

GpuReport reportGpus(const NodeNics& node, const View& view, const Choices& choices);

} // namespace weft
