#pragma once

#include "ui/session/Page.h"

namespace weft::ui {

// A button for each page's action, whose data names its icon, with the page's badge.
QWidget* makeSidebar(const QList<std::pair<QAction*, const Page*>>& pages);

} // namespace weft::ui
