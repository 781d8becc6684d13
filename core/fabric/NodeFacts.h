#pragma once

#include "model/Cluster.h"

#include <set>

namespace weft {

enum class FactScope : std::uint8_t {
    Fleet,   // should be the same on alike nodes
    Own,     // such as an address: compares only with the same node's
    Summary, // of own facts, for comparing with other nodes
    Counter,
};

struct NodeFact {
    std::string what;
    std::string value;
    FactScope scope = FactScope::Fleet;
    std::string list; // set when the fact is that a list has this member
};

// A node flattened for comparing. What was not seen is left out.
struct NodeFacts {
    std::map<std::string, NodeFact> byKey;
    std::set<std::string> wholeLists;
};

enum class NodePart : std::uint8_t { Rdma, Interfaces, Gpus, System };
NodePart partOfKey(std::string_view key);

// With `byAddress`, an RDMA device's key is its PCI address, and its name is one of its facts.
NodeFacts factsOf(const Node& node, bool byAddress);

} // namespace weft
