#pragma once

#include "ui/shell/ClusterCommands.h"
#include "ui/widgets/Parts.h"

#include <QDateTime>
#include <QString>
#include <QWidget>

class QLabel;
class QProgressBar;
class QPushButton;

namespace weft::ui {

// Which cluster is open and how old its facts are, or how far the probe has come.
class TopBar : public QWidget {
public:
    TopBar(Session& session, ClusterCommands& commands);

private:
    void refresh();

    Session& m_session;
    ClusterCommands& m_commands;
    QLabel* m_title;
    Label* m_facts;
    QProgressBar* m_progress;
    QPushButton* m_cancel;
    QPushButton* m_save;
    QPushButton* m_again;
    QPushButton* m_connect;
    QString m_shape;
    QDateTime m_seenAt;
};

} // namespace weft::ui
