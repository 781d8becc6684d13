#pragma once

#include "ui/session/Page.h"
#include "ui/shell/ClusterCommands.h"
#include "ui/widgets/FilterField.h"
#include "ui/widgets/Parts.h"
#include "ui/widgets/TableView.h"

namespace weft::ui {

// What to do next, by cause, and whether the last repair worked.
class RepairPage : public Page {
public:
    RepairPage(Session& session, ClusterCommands& commands);

    void addMenu(QMenuBar& bar) override;
    PageFindings findings() const override;
    QAction* saveAction() const override { return m_sheet; }
    QLineEdit* filterField() const override { return m_filter; }
    QString topic() const override;
    Badge badge() const override { return m_badge; }

private:
    enum class Kind : std::uint8_t { Open, Accepted, Mended };

    QWidget* makeList();
    QWidget* makeDrawer();
    // Null when no row is chosen.
    std::pair<const WorkItem*, Kind> chosen() const;
    void present();
    void showRows();
    void showChosen();
    void enableActions();
    void accept();
    void saveSheet();
    void openNode(const std::string& node, const std::string& port);

    ClusterCommands& m_commands;
    AssessmentPtr m_now; // which a running probe may have brought up to date
    WorkList m_work;     // as far as the filter admits it
    Badge m_badge;
    std::string m_chosenTitle;
    QAction* m_probeAll;
    QAction* m_drainAll;
    QAction* m_sheet;
    QStackedWidget* m_faces;
    Headline* m_headline = new Headline;
    QPushButton* m_probeButton;
    QPushButton* m_plan = button(tr("Plan a job"), "planAfterRepair", Emphasis::Main);
    FilterField* m_filter;
    Label* m_hidden = named(new Label({}, Mark::Muted), "hiddenNodes");
    TableView* m_list = named(new TableView, "workList", tr("What is to be repaired"));
    QWidget* m_growthPart = nullptr;
    TableView* m_growth = named(new TableView, "counterGrowth", tr("Error counters that grew"));
    QWidget* m_drawer = nullptr;
    Label* m_title = named(heading({}, 1.1), "causeTitle");
    Label* m_action = named(new Label, "causeAction");
    TableView* m_faults = named(new TableView, "causeFaults", tr("Where it is"));
    QPushButton* m_probeOne = button(tr("Probe"), "probeCause");
    QPushButton* m_drainOne = button(tr("Drain…"), "drainCause");
    QPushButton* m_accept = button(tr("Accept…"), "acceptCause");
    QPushButton* m_explain = button(tr("Why"), "explainCause");
};

} // namespace weft::ui
