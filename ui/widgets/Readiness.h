#pragma once

#include "assess/Assessment.h"
#include "ui/widgets/Parts.h"

#include <map>

class QPainter;

// A node's status, drawn alike wherever it appears.
namespace weft::ui {

using NodeCounts = std::map<Level, std::size_t>;

NodeCounts countsOf(const Assessment& assessment);
// Unlike markOf(), it has a mark for a ready node.
Mark stateMark(Level level);
// A bar in which each status has its share, and none that any node has is too thin to see.
void paintReadiness(QPainter& painter, const QRect& place, const NodeCounts& counts, const QPalette& palette,
                    Qt::Orientation orientation = Qt::Horizontal);
// "just now", "4 min ago", for a time as snapshots hold it; empty for none.
QString ageOf(std::string_view time);
// "09:12" today, and "25 Dec" on another day; `inFull`, with both.
QString localTimeOf(std::string_view time, bool inFull = false);

} // namespace weft::ui
