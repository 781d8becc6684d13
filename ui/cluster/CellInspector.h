#pragma once

#include "ui/cluster/RailModel.h"
#include "ui/shell/ClusterCommands.h"
#include "ui/whatif/WhatIfBar.h"
#include "ui/widgets/Article.h"
#include "ui/widgets/Parts.h"
#include "ui/widgets/TableView.h"

#include <QModelIndex>
#include <QString>
#include <QWidget>

class QAction;
class QPushButton;

namespace weft::ui {

// All that is known of the chosen cell or row, and the next steps from it.
class CellInspector : public QWidget {
public:
    CellInspector(Session& session, ClusterCommands& commands, WhatIfBar& whatIf, QAction* openNode);

    // `index` may be invalid.
    void inspect(const RailModel& model, const QModelIndex& index);

private:
    void inspectPort(const Assessment& assessment, const RailRow& row, const NodeNics& node, std::size_t rail);
    void explain(const Status& status);
    void listChanges(const std::string& node);

    Session& m_session;
    WhatIfBar& m_whatIf;
    Label* m_title;
    Label* m_about;
    Label* m_why;
    TableView* m_facts;
    Article* m_changes;
    QPushButton* m_takeDown;
    QPushButton* m_open;
    QPushButton* m_copy;
    QPushButton* m_retry;
    QString m_command;
};

} // namespace weft::ui
