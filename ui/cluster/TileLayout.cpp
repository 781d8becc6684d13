#include "ui/cluster/TileLayout.h"

#include <algorithm>

namespace weft::ui {
namespace {

struct TileStyle {
    TileLayout::Detail detail;
    QSize tile;
    int gap;
    int between; // racks
    bool hasLabels;
};

TileLayout layOutInStyle(std::span<const int> racks, const TileStyle& style, int width, int unit) {
    TileLayout layout{style.detail};
    const QSize pitch = style.tile + QSize(style.gap, style.gap);
    const int margin = unit;
    const int label = style.hasLabels ? unit * 4 / 3 : 0;
    const int mostAcross = std::max((width - 2 * margin + style.gap) / pitch.width(), 1);
    QPoint at(margin, margin * 2 / 3);
    for (const int nodes : racks) {
        const int lines = (nodes + mostAcross - 1) / mostAcross;
        const int across = racks.size() > 1 ? (nodes + lines - 1) / lines : std::min(nodes, mostAcross);
        const int wide = std::max(across * pitch.width() - style.gap, style.hasLabels ? 6 * unit : 0);
        if (at.x() > margin && at.x() + wide > width - margin)
            at = {margin, layout.height + style.between / 2};
        if (style.hasLabels)
            layout.labels.emplace_back(at, QSize(wide, label));
        for (int i = 0; i < nodes; ++i)
            layout.tiles.emplace_back(at + QPoint(i % across * pitch.width(), label + i / across * pitch.height()),
                                      style.tile);
        layout.height = std::max(layout.height, at.y() + label + lines * pitch.height());
        at.rx() += wide + style.between;
    }
    layout.height += margin / 2;
    return layout;
}

} // namespace

TileLayout layOutTiles(std::span<const int> racks, bool areNamed, QSize room, int nameWidth, int unit) {
    using enum TileLayout::Detail;
    const auto square = [unit](int sixths) { return QSize(unit * sixths / 6, unit * sixths / 6); };
    const TileStyle styles[] = {
        {Card, {std::max(nameWidth + 3 * unit, 11 * unit), 5 * unit}, unit / 2, unit * 3 / 2, areNamed},
        {Name, {nameWidth + unit * 5 / 2, 2 * unit}, unit / 4, unit * 3 / 2, areNamed},
        {Sign, square(10), unit / 5, unit * 3 / 2, areNamed},
        {Sign, square(7), 2, unit, areNamed},
        {Dot, square(4), 2, unit, areNamed},
        {Dot, square(4), 1, unit / 2, false},
        {Dot, square(3), 1, unit / 4, false},
        {Dot, {6, 6}, 1, 3, false}};
    TileLayout layout;
    for (const TileStyle& style : styles) {
        layout = layOutInStyle(racks, style, room.width(), unit);
        if (layout.height <= room.height())
            break;
    }
    return layout;
}

} // namespace weft::ui
