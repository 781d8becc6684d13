#pragma once

#include "ui/session/Session.h"

#include <QAction>
#include <QString>
#include <QWidget>

class QLineEdit;
class QMenuBar;

namespace weft::ui {

// What the findings pane shows for a page.
struct PageFindings {
    std::shared_ptr<const Verdict> verdict; // null while there is none; `status` then says why
    JobPtr job;                             // whose texts the findings point into
    QString status;                         // when this is empty too, the pane is hidden
    bool open = true;                       // until the user says otherwise
    bool isOnHardware = false;              // and so says nothing of any job
    QString title;                          // where "Findings" would mislead
};

struct Badge {
    Mark mark = Mark::None;
    QString text;
};

// The window knows its pages by this alone. Each one watches the session for itself.
class Page : public QWidget {
    Q_OBJECT
public:
    // `name` is also its icon, and its name on the command line.
    Page(Session& session, const char* name, const QString& title) : m_session(session) {
        setObjectName(QLatin1String(name));
        setAccessibleName(title);
    }

    // Its commands for the menu bar.
    virtual void addMenu(QMenuBar& /*bar*/) {}
    virtual PageFindings findings() const { return {}; }
    // Leads to the finding's cell, device or line.
    virtual void reveal(const Finding& finding) { m_session.selectFault(finding); }
    // What Ctrl+S does here; null for saving the snapshot.
    virtual QAction* saveAction() const { return nullptr; }
    virtual QLineEdit* filterField() const { return nullptr; }
    // What F1 explains.
    virtual QString topic() const { return {}; }
    // Beside its icon in the sidebar: a count or a word, or with no text the mark alone.
    virtual Badge badge() const { return {}; }
    // What a saved cluster keeps of it for the next start, such as the paths of its files.
    virtual Names desk() const { return {}; }
    virtual void restoreDesk(const Names& /*kept*/) {}
    // It has something to show while Session::holdsBack(). The workspace covers any other page, and its menus.
    virtual bool showsFacts() const { return false; }
    // Calls `then`, unless there is unsaved work that the user wants to keep.
    virtual void leave(const Then& then) { then(); }

Q_SIGNALS:
    void findingsChanged();
    void badgeChanged();

protected:
    Session& session() const { return m_session; }

private:
    Session& m_session;
};

} // namespace weft::ui
