#pragma once

#include "tasks/Run.h"

class QWidget;

namespace weft::ui {

// Shows the check's verdict and the command, and calls `submit` if the user agrees.
void askToRun(QWidget* parent, CheckedRun checked, const Cluster* cluster,
              const std::function<void(const CheckedRun&)>& submit);

} // namespace weft::ui
