#pragma once

#include "tasks/Verify.h"
#include "ui/session/Session.h"
#include "ui/widgets/Article.h"
#include "ui/widgets/Parts.h"
#include "ui/widgets/TableView.h"

#include <QWidget>

class QProgressBar;
class QPushButton;
class QStackedWidget;
class QTabBar;

namespace weft::ui {

// Beside the wizard's last step: what would run, and what came of it, rung by rung.
class VerifyView : public QWidget {
    Q_OBJECT
public:
    explicit VerifyView(Session& session);

    void clear();
    // The results are offered to this plan.
    void setPlan(std::optional<Plan> plan);
    void showPreview(const Result<VerifyPreview>& preview);
    void turnToPreview();
    // `expected` is how many rows the run will have; 0 when that is not known.
    void showProgress(VerifyRun soFar, const QString& status, int expected);
    void showStatus(const QString& status);
    void showRun(VerifyRun run);
    void showFailure(const Error& error);

Q_SIGNALS:
    void planAmended(const weft::Plan& plan);

private:
    void showHeadline();
    std::optional<Plan> amendedPlan() const;
    void take(VerifyRun run);
    void showRow();
    QString chosenLog() const;

    Session& m_session;
    VerifyRun m_run;
    bool m_isFinished = false;
    std::optional<Plan> m_plan;
    std::optional<VerifyPreview> m_present; // the plan and its nodes, as last previewed
    std::vector<verify::Measurement> m_shown;
    QTabBar* m_tabs;
    QStackedWidget* m_pages;
    Article* m_preview = named(new Article, "verifyPreview", tr("What will run"));
    Headline* m_headline = named(new Headline, "verifyHeadline");
    QProgressBar* m_progress;
    TableView* m_results = named(new TableView, "verifyResults", tr("Results"));
    Label* m_remarks = named(new Label, "verifyRemarks");
    TableView* m_measurements = named(new TableView, "verifyMeasurements", tr("Measurements"));
    Label* m_exclude = named(new Label, "excludeList");
    QPushButton* m_amend;
    QPushButton* m_copy;
    QPushButton* m_openLog;
};

} // namespace weft::ui
