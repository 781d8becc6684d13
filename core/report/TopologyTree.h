#pragma once

#include "fabric/Nics.h"
#include "report/Table.h"

namespace weft {

// A node's GPUs and NICs under the PCIe switches and CPUs that they hang from.
struct TopologyItem {
    enum class Kind : std::uint8_t { Cpu, Switch, Gpu, Rail, OtherNic };

    Kind kind = Kind::Cpu;
    std::string title;
    Names details;
    std::string pci;
    int gpu = -1; // its place in Node::gpus
    Names nics;   // by Nic::label; several for the ports of one device, or folded virtual functions
    bool down = false;
    std::string link;                       // to its parent, as "Gen5 x16"
    bool linkSeen = true;                   // otherwise what lies between it and its parent is unknown
    bool linkNarrow = false;                // fewer lanes than both ends offer
    Table::Mark change = Table::Mark::None; // in a what-if, how much a changed choice matters
    std::vector<TopologyItem> children;

    // Drawn as a bar that spans its children.
    bool isBar() const { return kind == Kind::Cpu || kind == Kind::Switch; }
    bool isDeadRail() const { return down && kind == Kind::Rail; }
};

// One item for each NUMA node. Devices whose place was not seen are kept, under a parent that says so.
std::vector<TopologyItem> topologyTree(const NodeNics& node);

// Indented, a row to an item.
Table topologyTable(const std::vector<TopologyItem>& tree);

// As shown to people: "front end".
std::string_view roleTitle(Role role);

} // namespace weft
