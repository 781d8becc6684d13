#pragma once

#include "assess/Status.h"
#include "fabric/Nics.h"

namespace weft {

enum class RailFact : std::uint8_t { State, Rate, Mtu, Gid, Firmware };
constexpr std::array railFacts{RailFact::State, RailFact::Rate, RailFact::Mtu, RailFact::Gid, RailFact::Firmware};
// "state", "rate", "mtu", "gid" or "firmware".
std::string_view nameOf(RailFact fact);

// How a value compares with the rest of its rail, from the least to the most pressing.
enum class Standing : std::uint8_t { Usual, Unknown, Odd, Absent, Broken };
std::string_view nameOf(Standing standing);
// `own`, or as much worse as `level` calls for.
Standing standingAt(Level level, Standing own = Standing::Usual);

struct Reading {
    std::string text; // "400 Gb/s", "MTU 4096", "GID 3", "down", "unknown"
    Standing standing = Standing::Unknown;
    std::string was;         // in a what-if, the text that it replaces
    bool isHarmless = false; // it stands out, but no rule objects
    bool operator==(const Reading&) const = default;
};

struct RailCell {
    std::array<Reading, railFacts.size()> readings;
    Level level = Level::Unchecked; // of the port

    const Reading& at(RailFact fact) const { return readings[static_cast<std::size_t>(fact)]; }
    // The fact to show when there is room for one: the one that stands out, or else the rate.
    RailFact headline() const;
    bool standsOut() const { return at(headline()).standing >= Standing::Odd; }
};

// Nodes whose rails read alike and whose statuses are equal, or which did not answer for one reason.
struct RailRow {
    Names nodes;
    std::string label;           // the nodes as a host range
    std::vector<RailCell> cells; // by rail; empty for nodes that did not answer
    std::optional<std::string> unreachable;
    Level level = Level::Good;
    Standing worst = Standing::Usual; // of its cells, and of its level
    bool isChanged = false;           // in a what-if
};

struct RackRows {
    std::string name;
    std::vector<RailRow> rows; // never empty
};

// A device with this many ports or more has planes, and is shown as one thing.
constexpr std::size_t fewestPlanes = 3;

// One rail, or the planes of one device.
struct RailColumn {
    std::string title;
    std::size_t first = 0; // rail
    std::size_t count = 1;
};

// What a column shows of a row: the rail that stands out most, or else its first.
struct ColumnReading {
    std::size_t rail = 0;
    Reading reading; // for planes, "4 x 200 Gb/s" or "port 6: down"
};

struct RailMatrix {
    Names rails;
    std::vector<RailColumn> columns;
    std::vector<RailCell> usual; // by rail: what most of its ports show
    std::vector<RailRow> rows;   // the worst first
    std::size_t ports = 0;       // nodes that answered, times rails
    std::size_t oddPorts = 0;
    std::size_t unseenPorts = 0;      // with no odd fact, and at least one that was not seen
    std::size_t otherFaultyNodes = 0; // with no odd cell
    // The same rows, split by rack, those with odd nodes first. Empty when nothing divides the nodes.
    std::vector<RackRows> racks;
    std::string rackBasis;
};

// The cells alone, for an Assessment to finish. Linear in the number of nodes.
RailMatrix compareRails(const Fabric& fabric);
// Makes the columns, adds the nodes that did not answer, labels and sorts the rows, and
// splits them by rack.
void arrangeRows(RailMatrix& matrix, const Cluster& cluster, const Fabric& fabric, const StatusByNode& silent = {});
// With no fact, each cell's headline. `row` must have cells.
ColumnReading readColumn(const RailMatrix& matrix, const RailRow& row, std::size_t column,
                         std::optional<RailFact> fact = {});
RailCell uniformCell(const Reading& reading);
// Absent, or unknown when not all of the node's devices were seen.
Reading missingRailReading(const NodeNics& node);

// Null when the node has no NIC on that rail.
const Nic* nicOnRail(const NodeNics& node, std::size_t rail);

} // namespace weft
