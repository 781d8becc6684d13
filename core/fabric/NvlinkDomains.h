#pragma once

#include "fabric/Nics.h"

// Which nodes NVLink joins, as their GPUs report it. What NCCL makes of that is in predict/NodeLinks.h.
namespace weft {

// GPU Feature Discovery puts it on a Kubernetes node, with the value UUID.CLIQUE.
constexpr const char* cliqueLabel = "nvidia.com/gpu.clique";

struct DomainId {
    std::string cluster; // a UUID, in lower case
    std::int64_t clique = 0;
    auto operator<=>(const DomainId&) const = default;
};

// How far one node's NVLink reaches.
struct Membership {
    enum class Kind : std::uint8_t { OwnNode, Unknown, NotJoined, Joined };

    Kind kind = Kind::Unknown;
    DomainId domain;         // when it has joined one
    std::string why;         // when it has not; printable
    bool isExpected = false; // its family's NVLink spans nodes

    bool hasJoined() const { return kind == Kind::Joined; }
};

Membership membershipOf(const NodeNics& node);
// For a node whose family is not at hand.
Membership membershipOf(const Node& node);

struct NvlinkDomain {
    DomainId id;
    std::size_t number = 0; // from 1, in the order of their first nodes' names
    std::vector<const Node*> nodes;

    Names names() const;
};

// Nodes that should be in a domain, and for one reason are not known to be.
struct DomainlessNodes {
    Membership::Kind kind = Membership::Kind::Unknown;
    std::string why;
    Names names;
};

// Empty where NVLink stays within each node. It points into the fabric's cluster.
struct NvlinkDomains {
    std::vector<NvlinkDomain> domains;
    std::vector<DomainlessNodes> outside;
    std::map<const Node*, std::size_t> places; // in `domains`

    bool isEmpty() const { return domains.empty() && outside.empty(); }
    // Whether a node is known not to have joined.
    bool lacksNodes() const {
        return std::ranges::count(outside, Membership::Kind::NotJoined, &DomainlessNodes::kind) > 0;
    }
    // Null for a node that is in none.
    const NvlinkDomain* of(const Node& node) const;
};

NvlinkDomains findNvlinkDomains(const Fabric& fabric);

} // namespace weft
