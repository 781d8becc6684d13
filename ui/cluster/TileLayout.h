#pragma once

#include <QRect>

#include <span>
#include <vector>

namespace weft::ui {

// Where a tile for each node goes, rack by rack.
struct TileLayout {
    // How much a tile has room for, from the most to the least.
    enum class Detail : std::uint8_t { Card, Name, Sign, Dot };

    Detail detail = Detail::Card;
    std::vector<QRect> tiles;  // in the order of the racks, and of their nodes
    std::vector<QRect> labels; // by rack; none when there is no room for them
    int height = 0;
};

// The largest tiles that all fit in `room`, or else the smallest. `racks` has how many nodes each holds.
TileLayout layOutTiles(std::span<const int> racks, bool areNamed, QSize room, int nameWidth, int unit);

} // namespace weft::ui
