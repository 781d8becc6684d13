#pragma once

#include <QList>

class QAction;

namespace weft::ui {

// A button for each page's action, whose data names its icon.
QWidget* makeSidebar(const QList<QAction*>& pages);

} // namespace weft::ui
