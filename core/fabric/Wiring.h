#pragma once

#include "fabric/Nics.h"

#include <unordered_map>

// The design that the switches and cables show, and the exceptions to it. Every number that stands for a switch, a
// host, a link or a unit is a place in the list of that name in `Wiring`.
namespace weft {

enum class WiringKind : std::uint8_t {
    Unseen,        // no switch was seen
    SingleSwitch,  // all rails end in one
    RailOptimised, // in each unit, each rail has a leaf of its own
    Other,         // as when a node has all its rails in one leaf
    Partial,       // the scan was cut short, and what is left shows no design
};

enum class Tier : std::uint8_t { Leaf, Spine, Core };

using Places = std::vector<std::size_t>;

struct WiredSwitch {
    const Switch* facts = nullptr;
    Tier tier = Tier::Leaf;
    std::optional<std::size_t> unit; // of a leaf that has rails in it
    int rail = -1;                   // the one that a leaf serves, in Wiring::rails; -1 for none or several
    Places hosts;                    // with a rail in it
    Places links;                    // all that end in it
    double downRate = 0;             // Gb/s of its links to hosts and lower tiers; 0 when unknown
    double upRate = 0;

    const std::string& name() const { return facts->name; }
};

// A machine on the fabric. A scan also shows those that the snapshot lacks.
struct WiredHost {
    std::string name;
    const Node* node = nullptr;
    std::optional<std::size_t> unit; // none for one without rails, such as a storage server
    Places links;
};

// One cable, once. Its lower end is an adapter, or a switch of a tier no higher than the upper end's.
struct WiredLink {
    std::size_t upper = 0; // a switch
    std::string upperPort;
    std::optional<std::size_t> lower; // a switch
    std::optional<std::size_t> host;  // with neither, an adapter that does not say whose it is
    std::string lowerPort;            // a switch's port, or a Nic::label, or the device as the adapter describes it
    int rail = -1;                    // of the adapter, wherever it is plugged in
    std::optional<int> lanes;
    std::string speed;                // "NDR"; empty when unknown
    double rate = 0;                  // Gb/s; 0 when unknown
    std::optional<std::size_t> fault; // the first that it has a part in
};

// Hosts that share their leaves.
struct WiredUnit {
    std::string name; // "unit 1"
    Places leaves;    // by rail, then by name
    Places hosts;     // in natural order
};

struct WireEnd {
    std::string name; // a host or a switch; empty for an adapter without a name
    std::string port; // empty when any free one will do
    bool isSwitch = false;
    auto operator<=>(const WireEnd&) const = default;
};

struct FaultyCable {
    std::optional<std::size_t> link; // none for a cable that is missing
    WireEnd from;                    // the end that stays
    std::optional<WireEnd> to;       // where the other end is
    std::optional<WireEnd> belongs;  // where it should be; none when the place is right
};

// One cause.
struct WiringFault {
    enum class Kind : std::uint8_t {
        Swapped,   // cables of one host are in each other's leaves
        Misplaced, // in another unit's leaf, or another rail's
        OffPlan,   // not as the cabling plan has it
        Absent,    // hosts lack a rail that the others have
        Degraded,  // narrow or slow
        Uplinks,   // missing or uneven
        Mtu,
        Pfc,
    };
    Kind kind = Kind::Swapped;
    std::vector<FaultyCable> cables;
    Places switches;      // at fault themselves; none when only cables are
    Places hosts;         // whose traffic suffers
    std::string found;    // "1 lane", "14 uplinks"; empty when the cables say it all
    std::string expected; // "4 lanes", "18"
};

struct Wiring {
    WiringKind kind = WiringKind::Unseen;
    bool isPartial = false;    // a scan named switches or links that it did not describe
    bool showsUplinks = false; // LLDP on the nodes shows only the leaves
    Names rails;               // as Fabric::rails where the nodes' ports were seen

    std::vector<WiredSwitch> switches; // in the order of Cluster::switches
    std::vector<WiredHost> hosts;      // in natural order
    std::vector<WiredLink> links;
    std::vector<WiredUnit> units; // by their first hosts; every kind of fabric has them
    std::vector<WiringFault> faults;
    Places undecidedLeaves; // of a rail-optimised fabric: no rail has most of their cables
    Places unjudgedHosts;   // of the same: too few are built and cabled like them to say where their cables belong
    std::size_t unjudgedPlanRows = 0; // they name nothing that was seen

    std::unordered_map<std::string, std::size_t> hostByName;

    // By Node::name. Null when no cable of it was seen.
    const WiredHost* host(const std::string& name) const {
        const auto found = hostByName.find(name);
        return found == hostByName.end() ? nullptr : &hosts[found->second];
    }
    WireEnd upperEnd(const WiredLink& link) const { return {switches[link.upper].name(), link.upperPort, true}; }
    WireEnd lowerEnd(const WiredLink& link) const {
        if (link.lower)
            return {switches[*link.lower].name(), link.lowerPort, true};
        return {link.host ? hosts[*link.host].name : "", link.lowerPort};
    }
};

// Points into `cluster`, of which `fabric` is the survey.
Wiring inferWiring(const Cluster& cluster, const Fabric& fabric);

// "`leaf-1` port 3", "`mlx5_3` of gpu03".
std::string wireEndText(const WireEnd& end);
// Of one lane, in Gb/s; 0 for a speed that is not known.
double laneRate(std::string_view speed);

} // namespace weft
