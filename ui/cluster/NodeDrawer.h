#pragma once

#include "ui/cluster/RailModel.h"
#include "ui/shell/ClusterCommands.h"
#include "ui/whatif/WhatIfBar.h"
#include "ui/widgets/Article.h"
#include "ui/widgets/Parts.h"
#include "ui/widgets/TableView.h"

class QAction;
class QLineEdit;
class QPushButton;

namespace weft::ui {

// Why the chosen node or port is as it is, and the next steps from it.
class NodeDrawer : public QWidget {
public:
    NodeDrawer(Session& session, ClusterCommands& commands, WhatIfBar& whatIf, QAction* openNode);

    // Both may be null.
    void showNode(const AssessmentPtr& assessment, const RosterEntry* node);
    // `index` may be invalid.
    void showCell(const RailModel& model, const QModelIndex& index);

private:
    void clear();
    void showPort(const Assessment& assessment, const RailRow& row, const NodeNics& node, std::size_t rail);
    void explain(const Status& status, const RosterEntry& node);
    void listChanges(const std::string& node);
    void keepRemark();

    Session& m_session;
    WhatIfBar& m_whatIf;
    MarkIcon* m_icon = new MarkIcon(em() * 5 / 4);
    Label* m_title = named(heading({}, 1.1), "drawerTitle");
    Label* m_state = named(new Label, "drawerState");
    Label* m_about = named(new Label({}, Mark::Muted), "drawerAbout");
    TableView* m_facts = named(new TableView, "cellFacts", tr("Facts of the chosen port"));
    Article* m_why = named(new Article, "drawerWhy", tr("Why"));
    QLineEdit* m_remark;
    QPushButton* m_takeDown;
    QPushButton* m_open;
    QPushButton* m_probe;
    QPushButton* m_drain;
    QPushButton* m_copy;
    std::string m_node;
    QString m_command;
};

} // namespace weft::ui
