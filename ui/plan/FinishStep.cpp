#include "ui/plan/FinishStep.h"

#include "base/HostRange.h"
#include "base/Shell.h"
#include "export/DryRun.h"
#include "ui/widgets/Words.h"

#include <QAction>
#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QLineEdit>
#include <QPushButton>
#include <QSettings>

namespace weft::ui {

FinishStep::FinishStep(Session& session, QAction* savePlan)
    : m_session(session), m_command(named(new Label, "exportCommand")),
      m_sourceHint(new Label(tr("Save the snapshot first: the command reads it from its file."), Mark::Warning)),
      m_login(named(new QLineEdit(QSettings().value("connect/login").toString()), "loginNode", tr("Login node"))),
      m_ask(button(tr("Ask"), "askSchedulerButton")), m_reply(named(new Label, "schedulerReply")) {
    m_command->breakLongWords()->setFont(codeFont(font()));
    m_login->setPlaceholderText(tr("Login node; empty for this machine"));
    QPushButton* copy = button(tr("Copy command"), "copyExportCommand");
    m_scheduler = widgetOf(column({heading(tr("Would the scheduler take it?")), row({m_login, m_ask}), m_reply}));
    setLayout(column({column({heading(tr("The same on the command line")), m_command, m_sourceHint,
                              row({copy, buttonFor(savePlan), Stretch{}})}),
                      m_scheduler},
                     em() * 4 / 3));
    connect(copy, &QPushButton::clicked, this, [this] {
        QApplication::clipboard()->setText(m_command->words());
        m_session.tell(Mark::Good, tr("Copied the command."));
    });
    connect(m_login, &QLineEdit::textChanged, this, &FinishStep::showRequest);
    connect(m_login, &QLineEdit::returnPressed, this, &FinishStep::askScheduler);
    connect(m_ask, &QPushButton::clicked, this, &FinishStep::askScheduler);
}

void FinishStep::present(const Plan& plan, const Export& made) {
    const bool lacksFile = m_session.isUnsaved();
    m_command->setWords(qs(exportCommand(plan, lacksFile ? "cluster.json" : m_session.source().toStdString())));
    m_sourceHint->setVisible(lacksFile);
    m_target = findTarget(plan.target);
    if (std::exchange(m_text, made.text) != made.text)
        showRequest(); // what the scheduler said was about another text
    m_scheduler->setVisible(canAskScheduler());
    showNotes(made);
}

void FinishStep::showNotes(const Export& made) {
    auto* notes = column({}, em() * 4 / 3);
    const auto addSection = [notes](const QString& title, const auto& list, const auto& describe) {
        if (list.empty())
            return;
        auto* section = column({heading(title)});
        for (const auto& item : list)
            section->addWidget((new Label(describe(item)))->breakLongWords());
        notes->addLayout(section);
    };
    addSection(tr("Nodes left out"), made.leftOut,
               [](const LeftOut& left) { return qs(quote(foldHosts(left.nodes)) + ": " + left.why); });
    addSection(tr("Assumed or unchecked"), made.notes, [](const std::string& note) { return sentence(note); });
    addSection(tr("Unlike the usual recipe"), made.departures, [](const Departure& departure) {
        return (departure.ours.empty()
                    ? tr("%1 is left out.").arg(qs(quote(departure.usual)))
                    : tr("%1 became %2.").arg(qs(quote(departure.usual)), qs(quote(departure.ours)))) +
               u' ' + sentence(departure.why);
    });
    delete std::exchange(m_notes, widgetOf(notes));
    layout()->addWidget(m_notes);
}

void FinishStep::showRequest() {
    m_worker.abandon();
    const auto refusal = whyNoDryRun(clusterOf(m_session.assessment()));
    m_ask->setEnabled(!refusal);
    m_reply->setTone(Mark::Muted);
    if (refusal)
        m_reply->setWords(sentence(*refusal));
    else if (canAskScheduler())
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
