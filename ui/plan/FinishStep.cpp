#include "ui/plan/FinishStep.h"

#include "base/Shell.h"
#include "export/DryRun.h"
#include "ui/plan/CommandSource.h"
#include "ui/widgets/Disclosure.h"
#include "ui/widgets/Words.h"

#include <QAction>
#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QLineEdit>
#include <QPushButton>

namespace weft::ui {

FinishStep::FinishStep(Session& session, QAction* savePlan)
    : m_session(session), m_command(named(new Label, "exportCommand")),
      m_sourceHint(new Label(tr("Save the snapshot first: the command reads it from its file."), Mark::Warning)),
      m_login(named(new QLineEdit, "loginNode", tr("Login node"))), m_ask(button(tr("Ask"), "askSchedulerButton")),
      m_reply(named(new Label, "schedulerReply")) {
    m_command->breakLongWords()->setFont(codeFont(font()));
    m_login->setPlaceholderText(tr("Login node; empty for this machine"));
    QPushButton* copy = button(tr("Copy command"), "copyExportCommand");
    m_scheduler = widgetOf(column({heading(tr("Would the scheduler take it?")), row({m_login, m_ask}), m_reply}));
    QWidget* command = widgetOf(column({m_command, m_sourceHint, row({copy, buttonFor(savePlan), Stretch{}})}));
    setLayout(column({m_scheduler, new Disclosure(tr("The same on the command line"), "showExportCommand", command)}));
    connect(&session, &Session::workChanged, this, [this] {
        if (const NodeAccess* known = accessTo(m_session.held().ways); !m_login->isModified())
            m_login->setText(known ? qs(known->login) : QString());
    });
    connect(copy, &QPushButton::clicked, this, [this] {
        QApplication::clipboard()->setText(m_command->words());
        m_session.tell(Mark::Good, tr("Copied the command."));
    });
    connect(m_login, &QLineEdit::textChanged, this, &FinishStep::showRequest);
    connect(m_login, &QLineEdit::returnPressed, this, &FinishStep::askScheduler);
    connect(m_ask, &QPushButton::clicked, this, &FinishStep::askScheduler);
}

void FinishStep::present(const Plan& plan, const std::string& text) {
    m_command->setWords(qs(exportCommand(plan, sourceForCommand(m_session))));
    m_sourceHint->setVisible(m_session.isUnsaved());
    m_target = findTarget(plan.target);
    if (std::exchange(m_text, text) != text || text.empty())
        showRequest(); // what the scheduler said was about another text
    m_scheduler->setVisible(hasScheduler());
}

void FinishStep::showRequest() {
    m_worker.abandon();
    const auto refusal = whyNoDryRun(clusterOf(m_session.assessment()));
    m_ask->setEnabled(!refusal && canAskScheduler());
    m_reply->setTone(Mark::Muted);
    if (refusal)
        m_reply->setWords(sentence(*refusal));
    else if (hasScheduler())
        m_reply->setWords(tr("Runs `%1`, which starts nothing.")
                              .arg(qs(shellWords(dryRunCommand(*m_target, m_login->text().trimmed().toStdString())))));
}

void FinishStep::askScheduler() {
    if (!canAskScheduler() || whyNoDryRun(clusterOf(m_session.assessment())))
        return;
    m_ask->setEnabled(false);
    m_reply->setTone(Mark::Muted);
    m_reply->setWords(tr("Asking…"));
    m_worker.run([target = m_target, text = m_text, login = m_login->text().trimmed().toStdString()](
                     const std::stop_token& stop) { return dryRun(*target, text, login, stop); },
                 [this](const Result<DryRun>& reply) {
                     m_ask->setEnabled(true);
                     m_reply->setTone(reply && reply->accepted ? Mark::Good : Mark::Error);
                     m_reply->setWords(!reply ? sentence(reply.error().text())
                                              : (reply->accepted ? tr("Accepted.") : tr("Not accepted.")) + u'\n' +
                                                    qs(trim(reply->output)));
                 });
}

} // namespace weft::ui
