#pragma once

#include "base/Words.h"
#include "fabric/RailAddresses.h"
#include "profile/Facts.h"
#include "profile/ProfileSpec.h"

namespace weft {

// A value that the user gave, which holds everywhere, or else the profile's, which holds where it is right.
struct Preference {
    std::string value;
    bool given = false;
    bool operator==(const Preference&) const = default;
};

// What the job asks of each node.
struct Demands {
    FabricKind fabric = FabricKind::Roce;
    Version nccl = newestKnownNccl;
    std::optional<Version> ucx;
    Attachment attachment = Attachment::Host;
    Preference hcas;
    Preference interface;
    Preference gidIndex;
    Addressing addressing = Addressing::Routable;
    bool ipv6 = false;
    std::size_t gpus = 0;
    std::map<std::string, std::int64_t> resources;
    Scheduler scheduler = Scheduler::None;
    Names tolerations; // KEY[=VALUE][:EFFECT]
    bool operator==(const Demands&) const = default;
};

struct NodeValues {
    const Node* node = nullptr;
    // Those that were seen, of:
    //   hcas, interface, gid-index   the values of NCCL's variables
    //   netdev                       the one interface that `interface` leads to
    //   ports                        "mlx5_0:1,mlx5_3:1"; on Slingshot and TCP, interfaces
    //   health                       the same, each followed by ":RATE:MTU"
    std::map<std::string, std::string, std::less<>> values;
    std::string fault; // why the job cannot work there
    // By question id, where the facts allow several values: why, and the command on the node that would settle it.
    std::map<std::string, std::string> doubts;
    std::vector<const Nic*> rails; // that the job uses
};

// Unknown for one without RDMA.
Technology technologyFor(FabricKind fabric);

std::vector<NodeValues> deriveNodeValues(const NodeList& nodes, const Demands& demands);

// Whether a rank has the interfaces and GIDs that were seen on the node.
bool sharesNetwork(const Node& node, Attachment attachment);

} // namespace weft
