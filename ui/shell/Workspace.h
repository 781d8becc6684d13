#pragma once

#include "ui/session/Page.h"

#include <QHash>

class QActionGroup;
class QBoxLayout;
class QMenuBar;
class QSplitter;
class QStackedWidget;

namespace weft::learn {
struct Course;
struct Lab;
} // namespace weft::learn

namespace weft::ui {

class Banner;
class CheckPage;
class ClusterCommands;
class ExplainDialog;
class FindingsPane;
class LabBar;
class LabCover;
class LearnPage;
class OpenLab;
class PlanPage;
class WhatIfBar;
class Workspace;
struct LabStart;

// A property of a window that only takes a picture, and must not change where the user left a cluster.
constexpr const char* leavesNoTrace = "leavesNoTrace";

// What a workspace may ask of the window that holds it.
class Workspaces {
public:
    virtual ~Workspaces() = default;

    // Brings the workspace of that file, @NAME or demo:NAME to the front, and opens it if there is none.
    virtual void open(const QString& source, const std::function<void(Workspace&)>& then = {}) = 0;
    // One without a cluster, in front: the one that was there, if it has none.
    virtual Workspace& blank() = 0;
    // Brings the workspace of that lab to the front, and makes it if there is none.
    virtual void openLab(const learn::Course& course, const learn::Lab& lab) = 0;
    // Brings the workspace of that session to the front.
    virtual void turnTo(const Session& session) = 0;
    // Asks first about unsaved and running work.
    virtual void close(Workspace& workspace, const Then& then = {}) = 0;
    // A saved cluster was made or removed.
    virtual void relist() = 0;
};

// One cluster with its own pages, plan, job and runs, so that nothing passes to another. Without a cluster it is Home.
class Workspace : public QWidget {
    Q_OBJECT

public:
    explicit Workspace(Workspaces& others);
    ~Workspace() override;

    Session& session() { return m_session; }
    ClusterCommands& commands() const { return *m_commands; }
    // For the window's menu bar, while this one is in front.
    QList<QAction*> menus() const;
    // It has no cluster, and none is on its way.
    bool isBlank() const;

    // Makes a new workspace a lab's, for good. `origin` is where the learner came from, and may be null.
    void becomeLab(LabStart start, Session* origin);
    // Null unless it is a lab's.
    OpenLab* lab() const { return m_lab; }

    QStringList pageNames() const;
    void showPage(const QString& name);
    // Snapshots, plans, job files, logs and tool output, each to where it belongs.
    void openFiles(const QStringList& paths);
    void openJob(const QString& path);
    // Text that was pasted or dropped outside a field.
    void takeText(const QString& text);
    void suppose(const QString& variables, const QString& ports, const std::optional<Version>& nccl,
                 const std::optional<Version>& ucx);

    // Calls `then`, unless the user wants to keep work that is unsaved or running.
    void leave(const Then& then);
    // Writes down where the user is, if the cluster is a saved one.
    void keepDesk();

private:
    void tell(Mark mark, const QString& text, const QList<QAction*>& steps);
    void addPage(Page* page);
    Page* pageAt(int index) const;
    Page* currentPage() const;
    void connectFindings();
    void addFileMenu();
    void addEditMenu();
    void addViewMenu();
    void addOtherMenus();
    void goBack();
    void showFindings();
    bool isCovered(const Page& page) const { return m_lab && m_session.holdsBack() && !page.showsFacts(); }
    void coverPages();
    void setFindingsOpen(bool open);
    void explain(const QString& topic);
    void restoreDesk();
    // Asks each page from `page` on, and then the cluster, about unsaved work.
    void leaveFrom(int page, const Then& then);

    Workspaces& m_others;
    Session m_session{this};
    ClusterCommands* m_commands;
    WhatIfBar* m_whatIf;
    PlanPage* m_plan;
    CheckPage* m_check;
    QMenuBar* m_menus; // never shown
    QStackedWidget* m_pages;
    QActionGroup* m_pageActions;
    Banner* m_banner;
    Banner* m_news = nullptr;
    FindingsPane* m_findings;
    QSplitter* m_split;
    ExplainDialog* m_explain = nullptr;
    LearnPage* m_learn = nullptr;
    QBoxLayout* m_column = nullptr; // the top bar, and all below it
    OpenLab* m_lab = nullptr;
    LabBar* m_labBar = nullptr;
    LabCover* m_cover = nullptr;
    QStringList m_history;
    QHash<QString, bool> m_findingsOpen; // by page, where the user has said
    Desk m_keptDesk;
    Worker m_sorter{this};
};

} // namespace weft::ui
