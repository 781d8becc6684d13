#pragma once

#include "ui/learn/LabCommands.h"

#include <QStackedWidget>

namespace weft::ui {

// Stands in for a page that would tell the answer. For the Runs page it has the log as it was printed.
class LabCover : public QStackedWidget {
public:
    LabCover(const learn::Lab& lab, const LabCommands& commands);

    void standInFor(const QString& page);
};

} // namespace weft::ui
