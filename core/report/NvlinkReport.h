#pragma once

#include "predict/nccl/NodeLinks.h"
#include "report/Table.h"

#include <nlohmann/json_fwd.hpp>

// NVLink between nodes, in words and tables.
namespace weft {

// A row for each domain, after those of the nodes that are in none.
Table domainTable(const NvlinkDomains& found);
// "2 NVLink domains of 18 nodes; 1 node is in none."
std::string domainSummary(const NvlinkDomains& found);
// "domain 1, with 17 other nodes", or why it is in none. Empty where NVLink stays within the node.
std::string domainOfNode(const NvlinkDomains& found, const NodeNics& node);
// Adds `nvlink_domains` and `nvlink_outside`, unless there are neither.
void putDomains(nlohmann::ordered_json& json, const NvlinkDomains& found);

// How `node` would reach each of the fabric's other nodes under `job`. Those that it reaches alike share a row.
Table peerTable(const Fabric& fabric, const NodeNics& node, const Job& job);

} // namespace weft
