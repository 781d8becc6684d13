#pragma once

#include "export/SlurmTopology.h"
#include "ui/fabric/FabricView.h"
#include "ui/session/Page.h"
#include "ui/shell/ClusterCommands.h"
#include "ui/widgets/Parts.h"
#include "ui/widgets/TableView.h"

#include <QCheckBox>
#include <QComboBox>
#include <QLineEdit>

namespace weft::ui {

// Whether each cable is where it should be.
class FabricPage : public Page {
public:
    FabricPage(Session& session, ClusterCommands& commands);

    void addMenu(QMenuBar& bar) override;
    QAction* saveAction() const override { return m_savePicture; }
    QString topic() const override;
    Badge badge() const override { return m_badge; }
    bool showsFacts() const override { return true; }

protected:
    void showEvent(QShowEvent* event) override;

private:
    QWidget* makeMap();
    QWidget* makeDrawer();
    void remap();
    void take(std::shared_ptr<const FabricMap> map);
    void choose(FabricChoice choice);
    void choosePart(FabricBox::Kind kind, std::size_t place, bool isFurther);
    void chooseTyped();
    void showChoice();
    void savePicture();
    void saveTopology(TopologyForm form);

    std::shared_ptr<const FabricMap> m_map; // which keeps its assessment
    FabricChoice m_choice;
    Badge m_badge;
    std::string m_seenNode; // the session's, when the page last followed it
    QAction* m_savePicture;
    QAction* m_saveTree;
    QAction* m_saveBlocks;
    QList<QAction*> m_reading;
    QStackedWidget* m_faces;
    Headline* m_headline = new Headline;
    QLineEdit* m_from = named(new QLineEdit, "pathFrom", tr("From the node"));
    QLineEdit* m_to = named(new QLineEdit, "pathTo", tr("To the node"));
    QComboBox* m_rail = named(new QComboBox, "fabricRail", tr("Rail"));
    QCheckBox* m_measured = named(new QCheckBox(tr("Measurements")), "showMeasured");
    Label* m_problem = named(new Label({}, Mark::Error), "pathProblem");
    FabricView* m_view = named(new FabricView, "fabricPicture", tr("The switches and cables"));
    TableView* m_faults = named(new TableView, "cableFaults", tr("Faults in the cabling"));
    Label* m_title = named(heading({}, 1.1), "fabricChoice");
    Label* m_text = named(new Label, "fabricChoiceText");
    TableView* m_cables = named(new TableView, "fabricCables", tr("Its cables"));
    QPushButton* m_repair = button(tr("Show in Repair"), "cablesInRepair", Emphasis::Main);
    Worker m_mapper{this};
};

} // namespace weft::ui
