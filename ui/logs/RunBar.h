#pragma once

#include "ui/logs/FollowedRun.h"
#include "ui/session/Page.h"
#include "ui/widgets/Parts.h"

class QComboBox;
class QPlainTextEdit;

namespace weft::ui {

// The job runs of a workspace: it submits them, follows those that have not ended, and shows one.
class RunBar : public QWidget {
public:
    struct Hooks {
        // The chosen run's files; with none, tail() is to be shown.
        std::function<void(const Names&)> show;
        Then changed;
    };

    RunBar(Session& session, Hooks hooks);

    QPlainTextEdit* tail() const { return m_tail; }
    QList<QAction*> steps() const { return {m_follow, m_cancel}; }
    Badge badge() const;
    FollowedRun* chosen() const;
    // The page shows something else.
    void chooseNone();

private:
    void check(const NamedText& job, bool isOnDisk, const CheckOptions& options);
    void submit(const CheckedRun& checked);
    void takeKeptRuns();
    FollowedRun* add(FollowedRun* added);
    void choose(FollowedRun* wanted);
    void showChosen();
    void present();

    Session& m_session;
    Hooks m_hooks;
    std::vector<FollowedRun*> m_runs; // newest first
    std::set<std::string> m_folders;  // that have been taken
    bool m_showsTail = false;
    QComboBox* m_choice;
    MarkIcon* m_icon;
    Label* m_state;
    QAction* m_follow;
    QAction* m_cancel;
    QPushButton* m_followButton;
    QPushButton* m_cancelButton;
    QPlainTextEdit* m_tail;
    Worker m_checker{this};
    Worker m_submitter{this};
};

} // namespace weft::ui
