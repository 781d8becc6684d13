#pragma once

#include "ui/learn/LabCommands.h"
#include "ui/session/Page.h"
#include "ui/widgets/Parts.h"
#include "ui/widgets/Tabs.h"

#include <QStackedWidget>

class QMenu;

namespace weft::ui {

class DrillView;
class LabsView;
class LessonsView;

// Incident labs, drills and lessons.
class LearnPage : public Page {
    Q_OBJECT
public:
    explicit LearnPage(Session& session);

    Classroom& classroom() const { return *m_classroom; }
    // In a lab's workspace: that lab becomes its first tab.
    void takeLab(OpenLab& lab, const LabCommands& commands);
    void addLabFolder(const QString& folder);

    void addMenu(QMenuBar& bar) override;
    bool showsFacts() const override { return true; }

Q_SIGNALS:
    void startWanted(const weft::learn::Course* course, const weft::learn::Lab* lab);

protected:
    void showEvent(QShowEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    void follow(const QString& link);
    void showView(QWidget* view);
    void showHeadline();
    void showProblems();
    void readProgress();
    void resetProgress();

    Classroom* m_classroom;
    QAction* m_addFolder;
    QAction* m_forgetFolders;
    QAction* m_reset;
    QPushButton* m_addButton = nullptr;
    Headline* m_headline = new Headline;
    Label* m_problems = named(new Label({}, Mark::Warning), "learnProblems");
    Tabs* m_tabs = named(new Tabs, "learnTabs", tr("Ways to learn"));
    QStackedWidget* m_views = new QStackedWidget;
    LabsView* m_labs;
    DrillView* m_drills;
    LessonsView* m_lessons;
    QWidget* m_header = nullptr;
    QMenu* m_menu = nullptr;
    OpenLab* m_lab = nullptr;
};

} // namespace weft::ui
