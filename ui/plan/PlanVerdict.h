#pragma once

#include "assess/Assessment.h"
#include "export/Export.h"
#include "ui/theme/Theme.h"

#include <QString>

namespace weft::ui {

// What the headline and the badge say of a checked export.
struct PlanVerdict {
    Mark mark = Mark::None;
    QString verdict;
    QString detail;
    int questions = 0; // that are open, or in the way
};

// `nodes` may be null.
PlanVerdict verdictOn(const Export& made, const Assessment* nodes);
// Why it has a refusal.
QString obstacleOf(const Export& made);

} // namespace weft::ui
