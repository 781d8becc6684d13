#pragma once

#include "model/Cluster.h"

// The output of `ibnetdiscover` and `iblinkinfo`.
namespace weft::probe {

struct FabricScan {
    std::string tool;
    int line = 0;
    std::vector<Switch> switches;
    std::size_t adapters = 0;
    bool isPartial = false;
};

// Takes the scans out of `text`, and leaves empty lines in their place.
std::vector<FabricScan> takeScans(std::string& text);

} // namespace weft::probe
