#pragma once

#include "ui/cluster/RailModel.h"
#include "ui/shell/ClusterCommands.h"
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
    CellInspector(Session& session, ClusterCommands& commands, QAction* openNode);

    // `index` may be invalid.
    void inspect(const RailModel& model, const QModelIndex& index);

private:
    void inspectPort(const Survey& survey, const RailRow& row, const NodeNics& node, std::size_t rail);

    Session& m_session;
    Label* m_title;
    Label* m_about;
    TableView* m_facts;
    QPushButton* m_open;
    QPushButton* m_copy;
    QPushButton* m_retry;
    QString m_command;
};

} // namespace weft::ui
