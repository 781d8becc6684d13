#pragma once

#include "model/Choices.h"
#include "model/Finding.h"

// What UCX makes of a View. Pointers lead into the View's Node.
namespace weft {

// Something in the settings, or in how they meet the node, that costs UCX a device, a peer or its start.
struct UcxFlaw {
    enum class Kind : std::uint8_t { Value, Devices, Transports, Gid, Route };

    Kind kind = Kind::Value;
    std::string variable; // at fault, or the one that would mend it
    std::string what;     // lower case, and without the node's name or addresses
    std::optional<Fix> fix;
    Names devices;
    std::string effect;      // where UCX carries on in spite of it
    bool isAsked = false;    // the job turns RDMA off on purpose
    bool isAssumed = false;  // it rests on a fact that no probe reads
    bool idlesPorts = false; // `devices` carry nothing, which matters only for rails
};

struct UcxPort {
    const Hca* hca = nullptr;
    const Port* port = nullptr;
    Choice<int> gidIndex;
    bool isMlx5 = false;
    bool staysInside = false; // it leads only to the node's own NVSwitches, which UCX cannot tell
    bool reaches = false;     // it can carry data to the peer

    std::string label() const { return hca->name + ":" + std::to_string(port->number); }
};

struct UcxChoices {
    Version release;
    bool isReleaseAssumed = false;
    Choice<bool> start;
    Choice<std::string> network; // to another node: "rdma" or "tcp"
    std::vector<UcxPort> ports;
    std::vector<const Netdev*> interfaces;
    Names transports;             // the families that it opens, of dc, rc, tcp and ud
    std::string deviceDoubt;      // why it may open other devices than these
    std::optional<UcxFlaw> cause; // why it does not start, cannot connect, or has no RDMA
    std::vector<UcxFlaw> flaws;   // that it carries on in spite of
    bool isPeersFault = false;    // a peer like itself would be reached
    std::string missingCopier;    // the transport for these GPUs' memory, if UCX_TLS leaves it out

    bool fails() const { return start.fails() || network.fails(); }
    std::size_t reachingPorts() const {
        return static_cast<std::size_t>(std::ranges::count(ports, true, &UcxPort::reaches));
    }
    bool usesRdma() const { return network.chosen() && network.value == "rdma"; }
};

} // namespace weft
