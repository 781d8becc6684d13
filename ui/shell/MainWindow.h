#pragma once

#include "ui/shell/Workspace.h"

#include <QMainWindow>

namespace weft::ui {

class ClusterStrip;
class Dock;

// The strip of clusters, the workspace in front, and the dock of all that runs.
class MainWindow : public QMainWindow, private Workspaces {
public:
    MainWindow();
    ~MainWindow() override;

    // The one in front.
    Workspace& workspace() const;
    Session& session() const { return workspace().session(); }

    void open(const QString& source, const std::function<void(Workspace&)>& then = {}) override;
    // The saved cluster or the file that was last in front, if it is still there.
    // The labs that were open come back too, and with `labMayLead` one of them may be in front.
    void reopenLast(bool labMayLead = true);
    using QMainWindow::close;

protected:
    bool focusNextPrevChild(bool forward) override;
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    Workspace& blank() override;
    void close(Workspace& unwanted, const Then& then) override;
    void relist() override;
    void openLab(const learn::Course& course, const learn::Lab& lab) override;
    void turnTo(const Session& wanted) override;

    QList<Workspace*> workspaces() const;
    Workspace& add();
    // Null, after a complaint, if its folder cannot be used.
    Workspace* addLab(const learn::Course& course, const learn::Lab& lab, bool keepsPass);
    // Returns the one that was in front, if any was.
    Workspace* reopenLabs();
    void rememberLabs();
    void discard(Workspace& unwanted);
    void bringToFront(Workspace& wanted);
    void showTitle();
    void leaveFrom(int place, const Then& then);

    QStackedWidget* m_stack;
    ClusterStrip* m_strip;
    Dock* m_dock;
    bool m_mayClose = false;
};

} // namespace weft::ui
