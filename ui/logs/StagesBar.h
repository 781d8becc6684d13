#pragma once

#include "report/RunStages.h"
#include "ui/session/Session.h"

#include <QWidget>

class QPushButton;

namespace weft::ui {

class StepStrip;

// How far the run that is on show came, and what to do next.
class StagesBar : public QWidget {
public:
    struct Shown {
        std::optional<run::JobRun> run;
        std::shared_ptr<const Diagnosis> diagnosis;
        JobPtr job; // that the output is of, if that is known
    };

    StagesBar(Session& session, const std::function<void(RunStage::Kind)>& lead);

    void present(Shown shown);
    QList<QAction*> steps() const { return {m_fix, m_send}; }

private:
    void offerSteps();
    void send();

    Session& m_session;
    Shown m_shown;
    std::vector<RunStage> m_stages;
    std::vector<Finding> m_fixes;
    run::Bearing m_suspects;
    StepStrip* m_strip;
    QAction* m_fix;
    QAction* m_send;
    QPushButton* m_fixButton;
    QPushButton* m_sendButton;
};

} // namespace weft::ui
