#pragma once

#include "report/FabricMap.h"

namespace weft {

// One leaf, or those that have the same place in each of the folded units.
struct LeafSlot {
    Places leaves; // none where the unit lacks the leaf of this rail
    int rail = -1;
};

// A unit, several that are folded into one, or what belongs to no unit.
struct FabricCard {
    Places units;
    std::vector<LeafSlot> slots;
    Places hosts; // none when it is folded

    bool isFolded() const { return units.size() > 1; }
};

// Units that do not fit in a row are folded with their like, but for those that are chosen or have a fault.
std::vector<FabricCard> fabricCards(const FabricMap& map, const FabricChoice& choice, std::size_t perRow);

} // namespace weft
