#pragma once

#include "collect/BrokenPath.h"

class QWidget;

namespace weft::ui {

// The hops as a chain of boxes, over the cause and what to check.
QWidget* pictureOf(const BrokenPath& path);

} // namespace weft::ui
