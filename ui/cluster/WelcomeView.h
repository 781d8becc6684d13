#pragma once

#include "ui/shell/ClusterCommands.h"
#include "ui/widgets/TableView.h"

#include <QStringList>
#include <QWidget>

namespace weft::ui {

// The first screen: every way to begin.
class WelcomeView : public QWidget {
public:
    WelcomeView(Session& session, ClusterCommands& commands);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void listSources();

    TableView* m_sources;
    QStringList m_sourceOfRow;
};

} // namespace weft::ui
