#pragma once

#include "tasks/Verify.h"
#include "ui/session/Page.h"
#include "ui/widgets/Parts.h"

class QComboBox;
class QPushButton;
class QTabBar;

namespace weft::ui {

class Article;
class RunView;
class VerifyForm;

// Proves the plan's settings on the fabric, or measures a change to them.
class VerifyPage : public Page {
public:
    // `amend` makes that the plan.
    VerifyPage(Session& session, std::function<void(Plan)> amend);

    void addMenu(QMenuBar& bar) override;
    Badge badge() const override { return m_badge; }

protected:
    void showEvent(QShowEvent* event) override;

private:
    QWidget* makeDrawer();
    void connectParts();
    Result<VerifyRequest> request() const;
    void refresh();
    void listRuns();
    void showRun(VerifyRun run);
    void showHeadline();
    void showButtons();
    std::optional<Plan> amendedPlan() const;

    void testAgain();
    // Asks first.
    void start(VerifyRequest wanted, const VerifyPreview& preview);
    void showStatus(const QString& status);
    void cancel();
    VerifyObserver observerFor(const VerifyRequest& request, const std::stop_token& stop);
    void openRun();
    void readRun(const std::string& folder);
    void finish(Result<VerifyRun> run);

    std::function<void(Plan)> m_amendPlan;
    Result<VerifyPreview> m_preview = fail(""); // of the request as it last stood
    std::optional<Error> m_failure;             // of the last attempt to run
    std::size_t m_knownRuns = 0;
    bool m_hasRun = false; // a finished one is on show
    bool m_isRunning = false;
    bool m_tunes = false;
    bool m_cancelled = false;
    Badge m_badge;
    QAction* m_start;
    QAction* m_again;
    QAction* m_cancel;
    QAction* m_open;
    QAction* m_copy;
    Headline* m_headline = new Headline;
    RunView* m_view;
    VerifyForm* m_form;
    Article* m_commands;
    QTabBar* m_tabs;
    QComboBox* m_runs;
    QPushButton* m_startButton;
    QPushButton* m_againButton;
    QPushButton* m_cancelButton;
    QPushButton* m_amend;
    QPushButton* m_readJobs;
    Worker m_previewer{this};
    Worker m_worker{this};
};

} // namespace weft::ui
