#pragma once

#include "ui/plan/ExportView.h"
#include "ui/plan/FinishStep.h"
#include "ui/plan/PlanKeeper.h"
#include "ui/plan/Wizard.h"
#include "ui/session/Page.h"

#include <QString>

class QAction;
class QMenuBar;

namespace weft::ui {

// The wizard, beside the export that its answers give. The text follows each key, and its check comes after.
class PlanPage : public Page {
public:
    explicit PlanPage(Session& session);

    void openFile(const QString& path);
    // As if the user had chosen it.
    void change(Plan plan);
    // A lab's nodes run no job.
    void keepToLab();

    void addMenu(QMenuBar& bar) override;
    PageFindings findings() const override;
    void reveal(const Finding& finding) override;
    QAction* saveAction() const override { return m_save; }
    QString topic() const override;
    Badge badge() const override { return session().assessment() && !session().holdsBack() ? m_badge : Badge(); }
    void leave(const Then& then) override;

private:
    using Use = std::function<void(const Export&)>;

    void connectSession();
    void connectWizard();
    void takeCluster();
    void startAfresh();
    void followStore();
    // With the profile and target that were settled for it, and without other profiles' answers.
    Plan settledPlan() const;
    void keepInStore();
    bool hasOwnAnswers() const;
    // Goes on once the user has let go of the answers.
    void replacePlan(const Then& then);

    void answer(const std::string& id, const std::optional<std::string>& answer);
    void recompute();
    void check(std::chrono::milliseconds delay);
    void showMade(const Export& made, const Plan& settled);
    void present(Result<PlanPreview> preview);

    bool isCurrent() const { return !m_checker.isBusy() && !session().isLoading(); }
    void resume();
    // Runs `use` on the checked export of the plan and the nodes as they now stand, once the user has accepted any
    // error in it.
    void withExport(const QString& verb, const Use& use);
    void saveExport();
    void writeExport(const QString& path, const Export& made);
    void savePlan(const Then& then = {});

    Plan m_plan;                // only what the user has said, and the rule that a fresh plan starts with
    Plan m_keptPlan;            // as last saved to a file, opened or exported
    bool m_isFresh = true;      // nobody has chosen anything
    bool m_awaitsStore = false; // it has changed since it was last kept
    bool m_hadCluster = false;
    bool m_followsChange = false;
    PlanKeeper m_keeper;
    PlanGround m_ground;
    std::shared_ptr<const PlanPreview> m_preview; // the last that was checked
    bool m_canDraft = false;                      // only answers have changed since
    Badge m_badge;
    Then m_whenCurrent;
    QString m_planFile = QStringLiteral("plan.yaml");
    QAction* m_save;
    QAction* m_copy;
    QAction* m_savePlan;
    QAction* m_run = nullptr;
    QWidget* m_runButton = nullptr;
    Headline* m_headline = new Headline;
    FinishStep* m_finish;
    Wizard* m_wizard;
    ExportView* m_view = new ExportView;
    Worker m_drafter{this};
    Worker m_checker{this};
};

} // namespace weft::ui
