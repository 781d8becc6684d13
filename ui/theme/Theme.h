#pragma once

#include "report/Table.h"
#include "report/TopologySvg.h"

#include <QColor>
#include <QFont>

class QPalette;

namespace weft::ui {

using Mark = Table::Mark;

enum class Scheme : std::uint8_t { System, Light, Dark };

void applyScheme(Scheme scheme);
Scheme savedScheme();

// Every colour follows from a palette, so a widget that asks when it paints needs no refreshing.
QColor colourOf(Mark mark, const QPalette& palette);
// A little of `colour` over the palette's Base.
QColor tint(const QColor& colour, const QPalette& palette);
// What sets a lab apart from real nodes. It is no status.
QColor labColour(const QPalette& palette);
// For groups of nodes, in order of size. None is a status, and the later ones share the last.
QColor groupColour(std::size_t place, const QPalette& palette);
QColor ruleColour(const QPalette& palette);
PictureStyle pictureStyle(const QPalette& palette, const QFont& font);

QFont codeFont(const QFont& beside);
QFont headingFont(QFont font, double scale = 1);
// The height of a line of text, which is the unit of every size.
int em();

} // namespace weft::ui
