#pragma once

#include "ui/shell/ClusterCommands.h"
#include "ui/widgets/TableView.h"

class QGridLayout;

namespace weft::ui {

class FoundLine;

// The saved clusters, and every way to begin.
class HomeView : public QWidget {
public:
    HomeView(Session& session, ClusterCommands& commands);

protected:
    void showEvent(QShowEvent* event) override;

private:
    class SavedCard;

    void listSources();
    void listSaved();
    void assessNext();

    ClusterCommands& m_commands;
    QWidget* m_savedPart;
    QGridLayout* m_grid;
    FoundLine* m_found;
    std::vector<SavedCard*> m_cards;
    TableView* m_sources;
    QStringList m_sourceOfRow;
    Worker m_assessor{this};
};

} // namespace weft::ui
