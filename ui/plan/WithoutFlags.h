#pragma once

#include <QString>

namespace weft::ui {

// Advice of core's on a plan or a run, with the place in the window instead of the command line's option.
QString withoutFlags(QString advice);

} // namespace weft::ui
