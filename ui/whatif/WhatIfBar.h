#pragma once

#include "report/WhatIfReport.h"
#include "ui/session/Page.h"

#include <QWidget>

class QLineEdit;
class QProgressBar;
class QPushButton;

namespace weft::ui {

class Label;
class SettingsBox;
class VersionBox;

// Takes what the user supposes, and works out what would follow. The Cluster and Node pages show that.
class WhatIfBar : public QWidget {
    Q_OBJECT
public:
    struct Supposed {
        AssessmentPtr assessment; // which the rest points into
        std::shared_ptr<const WhatIf> whatIf;
        std::shared_ptr<const RailMatrix> matrix;
        std::shared_ptr<const Verdict> verdict; // null while the rules run
        QString basis;
    };
    using SupposedPtr = std::shared_ptr<const Supposed>;

    explicit WhatIfBar(Session& session);

    QAction* const toggle;
    // Takes the selected port down, or brings it back.
    QAction* const togglePort;

    // Shown only while the bar is closed.
    QPushButton* makeOpenButton() const;
    QPushButton* makePortButton() const;
    // Null while the bar is closed, and until the first answer.
    SupposedPtr supposed() const { return m_supposed; }
    static PageFindings findingsOf(const SupposedPtr& supposed);
    // Whether the choices on show are not yet those for what was typed.
    bool isBehind() const { return m_worker.isBusy(); }
    // Opens the bar, as if the user had typed this.
    void suppose(const QString& variables, const QString& ports, const std::optional<Version>& nccl,
                 const std::optional<Version>& ucx);
    // Whether the page in front is one that shows what is supposed.
    void setApplies(bool applies);

Q_SIGNALS:
    void changed();
    // supposed() has gained its verdict, and nothing else.
    void judged();

protected:
    void paintEvent(QPaintEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    class Groundwork;

    void setOpen(bool open);
    void flipChosenPort();
    QString chosenPort() const;
    void describePortAction();
    void recompute();
    void runRules();
    void showBusy();
    void addToPlan();
    void complain(const QString& problem);
    void take(SupposedPtr supposed);

    Session& m_session;
    QLineEdit* m_variables;
    QLineEdit* m_ports;
    VersionBox* m_version;
    VersionBox* m_ucx;
    SettingsBox* m_base;
    Label* m_problem;
    QPushButton* m_toPlan;
    QProgressBar* m_busy;
    std::shared_ptr<Groundwork> m_groundwork;
    SupposedPtr m_supposed;
    bool m_applies = true;
    Worker m_worker{this};
    Worker m_judge{this};
};

} // namespace weft::ui
