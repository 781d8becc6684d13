#pragma once

#include "tasks/Verify.h"
#include "ui/session/Session.h"
#include "ui/widgets/Parts.h"

class QPushButton;

namespace weft::ui {

class GridView;
class StepStrip;
class TableView;

// A run as a picture: the ladder, and the chosen rung by node and rail. Its details go elsewhere on the page.
class RunView : public QWidget {
    Q_OBJECT
public:
    explicit RunView(Session& session);

    QWidget* details() const { return m_details; }
    // The grey ladder, over the cluster's nodes and rails.
    void showNothing();
    // It follows the last rung that was climbed.
    void showProgress(VerifyRun soFar, bool tunes);
    // It opens on a change to adopt, or else on the worst rung.
    void showRun(VerifyRun run);
    // Under the chosen rung's own remarks.
    void setNotes(const QStringList& notes);

    const VerifyRun& run() const { return m_run; }
    // Null on the ladder.
    const verify::Experiment* chosenExperiment() const;
    // Null when the chosen row is none of the cluster's nodes.
    const Node* chosenNode() const;

Q_SIGNALS:
    void choiceChanged();

private:
    void take(VerifyRun run, const QString& nextRung, bool isLadder);
    void chooseStep(int step);
    void showStep();
    void showRemarks();
    QString chosenLog() const;

    Session& m_session;
    VerifyRun m_run;
    QStringList m_notes;
    std::vector<verify::Measurement> m_listed;
    StepStrip* m_ladder;
    GridView* m_grid;
    Label* m_title = named(heading({}), "rungTitle");
    Label* m_remarks = named(new Label, "verifyRemarks");
    Label* m_notesLabel = named(new Label({}, Mark::Muted), "verifyNotes");
    TableView* m_tests;
    QPushButton* m_openLog;
    QWidget* m_details;
};

} // namespace weft::ui
