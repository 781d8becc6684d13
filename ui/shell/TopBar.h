#pragma once

#include "ui/shell/ClusterCommands.h"
#include "ui/widgets/Readiness.h"

class QLabel;
class QPushButton;
class QToolButton;

namespace weft::ui {

// Which cluster is open, how many of its nodes are ready, and how old its facts are. A count filters on a click.
class TopBar : public QWidget {
public:
    TopBar(Session& session, ClusterCommands& commands);

private:
    class Share;

    void showCounts();
    void refresh();

    Session& m_session;
    ClusterCommands& m_commands;
    QLabel* m_title;
    Share* m_share;
    std::map<Level, QToolButton*> m_counts;
    Label* m_facts;
    QPushButton* m_keep;
    QPushButton* m_again;
    QPushButton* m_connect;
    std::string m_seenAt;
};

} // namespace weft::ui
