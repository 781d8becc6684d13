#pragma once

#include "report/FabricMap.h"

// The words beside the picture of the fabric. All are printable.
namespace weft {

Table::Mark fabricMark(const FabricMap& map);
// "3 faults in the cabling."
std::string fabricVerdict(const FabricMap& map);
// "Rail-optimised: 16 nodes in 2 units, 16 leaves and 4 spines."
std::string fabricShape(const FabricMap& map);
// "A subnet of gpu[01-04] was not scanned: ..." Empty when no scan was asked for, or none failed.
std::string scanFailureText(const Cluster& cluster);
// A row for each fault, in their order.
Table cableFaultTable(const FabricMap& map);
Table unitTable(const FabricMap& map);
std::string hostRangeIn(const Wiring& wiring, const Places& hosts);

struct FabricDetail {
    std::string title; // empty when nothing is chosen
    std::string text;
    Table table;
};

FabricDetail describeChoice(const FabricMap& map, const FabricChoice& choice);

} // namespace weft
