#pragma once

#include "assess/NodeQuery.h"
#include "report/Table.h"

// The nodes, sorted by one thing in which they may differ without a fault.
namespace weft {

struct NodeTrait {
    std::string_view id;
    std::string_view title;
    std::string (*valueOn)(const RosterEntry&, const NodeNics&); // empty when it was not seen
};

std::span<const NodeTrait> nodeTraits();
Result<const NodeTrait*> findNodeTrait(std::string_view id);

struct NodeGroup {
    std::string value; // printable
    bool isUnseen = false;
    Names nodes;
};

// The largest first, and those on which it was not seen last.
std::vector<NodeGroup> groupNodes(const Assessment& assessment, const NodeTrait& trait, const NodeQuery& query = {});
Table groupTable(const NodeTrait& trait, const std::vector<NodeGroup>& groups);

} // namespace weft
