#pragma once

#include "ui/verify/VerifyView.h"

namespace weft::ui {

class VerifyForm;

// The wizard's last step: proves the plan on the fabric, or measures a change to it.
class VerifyStep : public QWidget {
public:
    explicit VerifyStep(Session& session);

    VerifyView* view() const { return m_view; }
    // Nothing while the plan cannot be read.
    void setPlan(std::optional<Plan> plan);
    void openRun();

private:
    void refresh();
    void showButtons();
    void start();
    void cancel();
    VerifyObserver observerFor(const VerifyRequest& request, const std::stop_token& stop);
    void readRun(const std::string& folder);
    void finish(Result<VerifyRun> run);

    Session& m_session;
    VerifyView* m_view;
    std::optional<Plan> m_plan;
    std::optional<VerifyPreview> m_preview; // of the request as it stands
    std::string m_waitingFolder;            // of Kubernetes jobs that have no log yet
    bool m_cancelled = false;
    VerifyForm* m_form;
    QPushButton* m_run;
    QPushButton* m_cancel;
    QPushButton* m_open;
    QPushButton* m_readJobs;
    Label* m_why;
    Label* m_command;
    Worker m_previewer{this};
    Worker m_worker{this};
};

} // namespace weft::ui
