#pragma once

#include "tasks/Export.h"
#include "ui/session/Session.h"
#include "ui/widgets/Parts.h"

#include <QWidget>

class QAction;
class QLineEdit;
class QPushButton;

namespace weft::ui {

// The end of the last step: the scheduler's own word on the export, and the same on the command line.
class FinishStep : public QWidget {
public:
    FinishStep(Session& session, QAction* savePlan);

    // `text` is empty while there is none that has been checked.
    void present(const Plan& plan, const std::string& text);
    void askScheduler();
    bool canAskScheduler() const { return hasScheduler() && !m_text.empty(); }

private:
    bool hasScheduler() const { return m_target && m_target->scheduler != Scheduler::None; }
    void showRequest();

    Session& m_session;
    const Target* m_target = nullptr;
    std::string m_text;
    Label* m_command;
    Label* m_sourceHint;
    QWidget* m_scheduler;
    QLineEdit* m_login;
    QPushButton* m_ask;
    Label* m_reply;
    Worker m_worker{this};
};

} // namespace weft::ui
