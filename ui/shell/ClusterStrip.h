#pragma once

#include "ui/shell/Workspace.h"

class QBoxLayout;

namespace weft::ui {

// Home, then a button for each saved cluster and for each other one that is open.
class ClusterStrip : public QWidget {
    Q_OBJECT

public:
    ClusterStrip();

    void present(const QList<Workspace*>& open, Workspace& front);

Q_SIGNALS:
    void homeChosen();
    void workspaceChosen(weft::ui::Workspace* workspace);
    // A saved cluster that is not open.
    void sourceChosen(const QString& source);

private:
    class Button;

    QBoxLayout* m_column;
    QList<Button*> m_buttons;
};

} // namespace weft::ui
