#pragma once

#include "ui/theme/Theme.h"

#include <QIcon>
#include <QString>

class QColor;
class QPainter;

namespace weft::ui {

// `name` is a file of resources/icons, without its ending.
void paintIcon(QPainter& painter, std::string_view name, const QRect& place, const QColor& colour);
// Tinted each time it is painted, so it follows the theme.
QIcon icon(std::string_view name, Mark tone = Mark::None);

// Each mark has a shape of its own, or none: colour is never alone.
std::string_view iconNameOf(Mark mark);
QString wordFor(Mark mark);

} // namespace weft::ui
