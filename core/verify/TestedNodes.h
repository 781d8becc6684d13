#pragma once

#include "fabric/Nics.h"
#include "launch/Ranks.h"
#include "predict/nccl/NodeLinks.h"
#include "verify/Summary.h"
#include "verify/Zones.h"

namespace weft::verify {

// One rail on one node, as NCCL is predicted to use it.
struct Lane {
    std::string device; // empty unless it is driven through verbs
    int port = 1;
    std::optional<int> gid;  // not set on InfiniBand, or where it cannot be known
    std::string gidDoubt;    // "empty", "link-local" or "RoCE v1"
    bool isEmulated = false; // and so its rate means nothing
    std::optional<double> rate;
    std::string netdev;
    std::optional<Address> address;
    std::optional<int> mtu;
};

// One end of a cable between two members: places in TestedNodes::members and TestedNodes::rails.
struct CableEnd {
    std::size_t member = 0;
    std::size_t rail = 0;
};

// A node under test.
struct Member {
    const Node* node = nullptr;
    std::string name; // as jobs know it
    std::size_t rack = 0;
    std::optional<Address> bootstrap;
    std::string whyNoBootstrap;        // empty in a Pod's own network, where a name stands for the address
    std::map<std::size_t, Lane> lanes; // by place in TestedNodes::rails
    std::string whyNoLanes;
    Names perftestOptions; // traffic class, service level and queue pairs
    int gpus = 0;
    NvlinkUse nvlink;
};

// Places in TestedNodes::members.
using Members = std::vector<std::size_t>;

// A plan on a cluster, reduced to what the tests need. It points into the cluster.
struct TestedNodes {
    const Cluster* cluster = nullptr;
    Fabric fabric;
    ResolvedPlan resolved;
    Job job;
    launch::Launch launch;       // the plan's own
    std::vector<Member> members; // rack by rack
    Names racks;
    std::string rackBasis;
    Names rails;
    std::map<std::size_t, Zones> zones; // by rail; where it has none, the racks stand in
    std::optional<std::vector<std::pair<CableEnd, CableEnd>>> ringCables; // set when there is no switch
    bool seesNodeNetwork = true;
    bool usesUcxOverRdma = false;
    bool keepsToOneRail = false;

    Members everyone() const;
    Names namesOf(const Members& some) const;
    bool crossRacks(const Members& some) const;
    std::size_t zoneOf(std::size_t member, std::size_t rail) const;
    // Their traffic on that rail is known to take an uplink.
    bool crossLeaves(const Members& some, std::size_t rail) const;
    // Whether NCCL may join them all by NVLink, and so leave the network untried.
    bool mayShareNvlink(const Members& some) const;
    // A shell word for where other nodes reach it.
    std::string peerWord(std::size_t member) const;
    // The GPUs that each of them has.
    int gpusOfEach(const Members& some) const;
    // The plan's launch on these nodes, with a task for each GPU. On one node, one task drives them all.
    launch::Launch launchOn(const Members& some) const;
    // Shell code that loads the plan's environment modules.
    std::string modulesCode() const;
    // Shell code that makes the plan's settings on the node that runs it.
    std::string settingsText() const;
    // The same for a task of `some`, with what its launcher needs.
    std::string taskText(const launch::Launch& some) const;
};

// `job` is the export of `resolved`, read back.
TestedNodes makeTestedNodes(ResolvedPlan resolved, Job job, const Cluster& cluster, const Fabric& fabric);

} // namespace weft::verify
