#pragma once

#include "ui/shell/Workspace.h"

class QBoxLayout;

namespace weft::ui {

// A line for each probe, test or job that runs, in whichever workspace.
class Dock : public QWidget {
public:
    Dock();

    void present(const QList<Workspace*>& workspaces);

private:
    class Line;

    QBoxLayout* m_column;
    std::map<const QObject*, Line*> m_lines; // by the activity's owner
};

} // namespace weft::ui
