#pragma once

#include "assess/Assessment.h"
#include "report/Table.h"

namespace weft {

// A node's GPUs and NICs under the PCIe switches and CPUs that they hang from.
struct TopologyItem {
    enum class Kind : std::uint8_t { Cpu, Switch, Gpu, Rail, OtherNic, Socket, NvlinkSwitches };

    Kind kind = Kind::Cpu;
    std::string title;
    Names details;
    std::string pci;
    int gpu = -1;                          // its place in Node::gpus
    Names nics;                            // by Nic::label; several for the planes of one device, or other folded ports
    int socket = -1;                       // of a Socket, and of each device that shares it
    Table::Mark fault = Table::Mark::None; // a NIC's status, or what its details say is wrong
    std::string link;                      // to its parent, as "Gen5 x16"
    bool linkSeen = true;                  // otherwise what lies between it and its parent is unknown
    bool linkNarrow = false;               // fewer lanes than both ends offer
    Table::Mark change = Table::Mark::None; // in a what-if, how much a changed choice matters
    std::vector<TopologyItem> children;

    // Drawn as a bar that spans its children.
    bool isBar() const { return kind == Kind::Cpu || kind == Kind::Switch || isOutlet(); }
    // Where links leave the node: drawn below the devices that lead to it.
    bool isOutlet() const { return kind == Kind::Socket || kind == Kind::NvlinkSwitches; }
    bool leadsTo(const TopologyItem& outlet) const {
        return outlet.kind == Kind::Socket ? !isOutlet() && socket == outlet.socket : kind == Kind::Gpu;
    }
};

// One item for each NUMA node, and then the outlets. Devices whose place was not seen are kept, under a parent that
// says so.
std::vector<TopologyItem> topologyTree(const Assessment& assessment, const NodeNics& node);

// Indented, a row to an item.
Table topologyTable(const std::vector<TopologyItem>& tree);

// As shown to people: "front end".
std::string_view roleTitle(Role role);

} // namespace weft
