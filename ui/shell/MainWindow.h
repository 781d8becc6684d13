#pragma once

#include "ui/session/Page.h"

#include <QHash>
#include <QMainWindow>
#include <QString>
#include <QStringList>

class QActionGroup;
class QSplitter;
class QStackedWidget;

namespace weft::ui {

class Banner;
class CheckPage;
class ClusterCommands;
class ExplainDialog;
class FindingsPane;
class PlanPage;
class WhatIfBar;

// The frame around the pages: menus, sidebar and findings pane.
class MainWindow : public QMainWindow {
public:
    MainWindow();
    ~MainWindow() override;

    Session& session() { return m_session; }
    QStringList pageNames() const;
    void showPage(const QString& name);
    // Snapshots, plans, job files, logs and tool output, each to where it belongs.
    void openFiles(const QStringList& paths);
    void openJob(const QString& path);
    void suppose(const QString& variables, const QString& ports, const std::optional<Version>& nccl);
    void reopenLastSnapshot();

protected:
    bool focusNextPrevChild(bool forward) override;
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void tell(Mark mark, const QString& text, const QList<QAction*>& steps);
    void addPage(Page* page);
    Page* currentPage() const;
    void addFileMenu();
    void addEditMenu();
    void addViewMenu();
    void addOtherMenus();
    // Text that was pasted or dropped outside a field.
    void takeText(const QString& text);
    void goBack();
    void showFindings();
    void setFindingsOpen(bool open);
    void explain(const QString& topic);
    // Asks each page from `page` on, and then the cluster, about unsaved work.
    void leaveFrom(int page, const Then& then);

    Session m_session{this};
    ClusterCommands* m_commands;
    WhatIfBar* m_whatIf;
    PlanPage* m_plan;
    CheckPage* m_check;
    QStackedWidget* m_pages;
    QActionGroup* m_pageActions;
    Banner* m_banner;
    Banner* m_news = nullptr;
    FindingsPane* m_findings;
    QSplitter* m_split;
    ExplainDialog* m_explain = nullptr;
    QStringList m_history;
    QHash<QString, bool> m_findingsOpen; // by page, where the user has said
    bool m_mayClose = false;
    Worker m_sorter{this};
};

} // namespace weft::ui
