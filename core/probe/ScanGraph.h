#pragma once

#include "probe/ScanText.h"

// A scan's lines, whichever tool printed them. They point into its text.
namespace weft::probe {

struct ScannedEnd {
    std::optional<bool> isSwitch; // `iblinkinfo` does not say so of the far end
    std::uint64_t guid = 0;       // 0 when it is not shown
    int lid = 0;
    int port = 0;
    std::string_view description;
};

struct ScannedLink {
    ScannedEnd near; // whose record the line is in
    ScannedEnd far;
    std::optional<int> lanes;
    std::string_view speed;
};

struct ScanGraph {
    std::vector<ScannedEnd> switches; // that have a record
    std::vector<ScannedLink> links;
    bool hasGaps = false; // something was left out or could not be read
};

void buildSwitches(ScanGraph graph, FabricScan& scan);

} // namespace weft::probe
