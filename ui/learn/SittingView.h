#pragma once

#include "ui/learn/LabCommands.h"
#include "ui/widgets/Article.h"
#include "ui/widgets/Parts.h"

class QButtonGroup;
class QCheckBox;

namespace weft::ui {

// A lab's story, beside its four steps.
class SittingView : public QWidget {
    Q_OBJECT
public:
    SittingView(OpenLab& lab, const LabCommands& commands);

Q_SIGNALS:
    void linkChosen(const QString& target);

private:
    QLayout* makeCauses(const LabCommands& commands);
    QLayout* makeRepairs(const LabCommands& commands);
    void present();
    void presentCauses();
    void showSolution();

    OpenLab& m_lab;
    bool m_showsSolution = false;
    Article* m_story = named(new Article, "labStory", tr("The lab"));
    QButtonGroup* m_causes;
    QList<QCheckBox*> m_actions;
    Label* m_reply = named(new Label, "causeReply");
    QPushButton* m_name = button(tr("That is the cause"), "nameCause", Emphasis::Main);
    QWidget* m_naming = nullptr;
    QPushButton* m_runEarly;
    QPushButton* m_run;
    QPushButton* m_solution = button(tr("Solution…"), "labSolution");
    Label* m_cost = named(new Label({}, Mark::Muted), "labCost");
};

} // namespace weft::ui
