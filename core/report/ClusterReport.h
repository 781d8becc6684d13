#pragma once

#include "assess/NodeQuery.h"
#include "remote/Options.h"
#include "report/StatusText.h"

#include <nlohmann/json_fwd.hpp>

namespace weft {

// "16 nodes, 8 x H100 each, 8 RoCE rails".
std::string clusterShape(const Cluster& cluster, const Fabric& fabric);
// "Hardware: GB200 NVL72 tray." Empty when no node's family is known.
std::string familySummary(const Fabric& fabric);
// The earliest of the times at which its nodes were seen; empty when none is known.
std::string oldestSighting(const Cluster& cluster);
// One sentence on the matrix. It speaks only of what was seen.
std::string matrixSummary(const Cluster& cluster, const RailMatrix& matrix);
// Each fact of one cell, beside what the rest of its rail shows.
Table cellTable(const RailMatrix& matrix, const RailCell& cell, std::size_t rail);
// Reads a port's facts afresh, from where Weft read them. `access` may be null.
std::string portCommand(const Node& node, const Nic& nic, const NodeAccess* access);
// "Rack 10.20.1.0/24 (8 nodes)".
std::string rackTitle(const RackRows& rack);
std::string_view factTitle(RailFact fact);
// "2026-12-25T10:00:00Z" as "2026-12-25 10:00:00 UTC".
std::string timeText(std::string_view time);

// A few racks are always shown apart, and many only `byRack`.
std::string clusterText(const Assessment& assessment, bool byRack = false);
// `query` narrows only the list of statuses.
nlohmann::ordered_json clusterJson(const Assessment& assessment, const NodeQuery& query = {});
// The nodes that the query admits, with those of one status and the same reasons together, the worst first.
Table statusTable(const Assessment& assessment, const NodeQuery& query = {});

} // namespace weft
