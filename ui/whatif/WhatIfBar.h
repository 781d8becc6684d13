#pragma once

#include "report/WhatIfReport.h"
#include "ui/session/Page.h"

#include <QWidget>

class QLineEdit;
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
        RailMatrix matrix;
        Verdict verdict;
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
    // Opens the bar, as if the user had typed this.
    void suppose(const QString& variables, const QString& ports, const std::optional<Version>& nccl);
    // Whether the page in front is one that shows what is supposed.
    void setApplies(bool applies);

Q_SIGNALS:
    void changed();

protected:
    void paintEvent(QPaintEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void setOpen(bool open);
    void flipChosenPort();
    QString chosenPort() const;
    void describePortAction();
    void recompute();
    void complain(const QString& problem);
    void take(SupposedPtr supposed);

    Session& m_session;
    QLineEdit* m_variables;
    QLineEdit* m_ports;
    VersionBox* m_version;
    SettingsBox* m_base;
    Label* m_problem;
    SupposedPtr m_supposed;
    bool m_applies = true;
    Worker m_worker{this};
};

} // namespace weft::ui
