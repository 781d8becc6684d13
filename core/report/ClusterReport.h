#pragma once

#include "assess/RailMatrix.h"
#include "report/Table.h"

#include <nlohmann/json_fwd.hpp>

namespace weft {

// "16 nodes, 8 x H100 each, 8 RoCE rails".
std::string clusterShape(const Cluster& cluster, const Fabric& fabric);
// "Hardware: GB200 NVL72 tray." Empty when no node's family is known.
std::string familySummary(const Fabric& fabric);
// The earliest of the times at which its nodes were seen; empty when none is known.
std::string oldestSighting(const Cluster& cluster);
// One sentence on the matrix. It speaks of the rails only, and of what was seen of them.
std::string matrixSummary(const Cluster& cluster, const RailMatrix& matrix);
// Each fact of one cell, beside what the rest of its rail shows.
Table cellTable(const RailMatrix& matrix, const RailCell& cell, std::size_t rail);
// The cells of a row that stand out.
Table oddPortTable(const RailMatrix& matrix, const RailRow& row);
// Reads a port's facts afresh, from where Weft read them.
std::string portCommand(const Node& node, const Nic& nic);
// "Rack 10.20.1.0/24 (8 nodes)".
std::string rackTitle(const RackRows& rack);
std::string_view factTitle(RailFact fact);
Table::Mark markOf(Standing standing);

// A few racks are always shown apart, and many only `byRack`.
std::string clusterText(const Cluster& cluster, const Fabric& fabric, const RailMatrix& matrix, bool byRack = false);
nlohmann::ordered_json clusterJson(const Cluster& cluster, const Fabric& fabric, const RailMatrix& matrix);

} // namespace weft
