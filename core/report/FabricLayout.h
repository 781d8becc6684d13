#pragma once

#include "report/FabricMap.h"
#include "report/TopologyLayout.h"

namespace weft {

struct FabricBox {
    // In the order in which they are drawn. The cables lie between the frames and the rest.
    enum class Kind : std::uint8_t {
        Frame,   // around a tier or a unit
        Caption, // words alone
        Switch,
        Host,
        Unit,   // one of those that are folded
        Figure, // a count of uplinks, or a measurement
    };
    Kind kind = Kind::Frame;
    Rectangle place;
    std::string label;
    std::optional<std::size_t> stands; // for this switch, host or unit of the wiring, if for one alone
    Table::Mark mark = Table::Mark::None;
    bool isPile = false;   // it stands for several
    bool isUnseen = false; // only its place is known
    bool isLit = false;
    bool isChosen = false;
};

// All the cables between two boxes.
struct FabricLine {
    enum class Kind : std::uint8_t { Lit, Faulty, Belongs };
    Kind kind = Kind::Lit;
    std::size_t upper = 0; // places in `boxes`
    std::size_t lower = 0;
    Table::Mark mark = Table::Mark::None;
    bool isChosen = false;
    auto operator<=>(const FabricLine&) const = default;
};

// Sound cables, as one faint band from the lower edge of `upper` to the upper edge of `lower`.
struct FabricBundle {
    Rectangle upper;
    Rectangle lower;
};

struct FabricLayout {
    int width = 0;
    int height = 0;
    std::vector<FabricBundle> bundles;
    std::vector<FabricBox> boxes;
    std::set<FabricLine> lines;

    // The switch, host or folded unit there. Null for none.
    const FabricBox* boxAt(int x, int y) const;
};

// Fixed tiers from the cores down; the units flow from left to right, and wrap at `width`.
FabricLayout layOutFabric(const FabricMap& map, const FabricChoice& choice, int width = 1100);

} // namespace weft
