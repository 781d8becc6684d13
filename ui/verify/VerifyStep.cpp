#include "ui/verify/VerifyStep.h"

#include "ui/connect/LoginQuestions.h"
#include "ui/verify/VerifyForm.h"
#include "ui/widgets/Words.h"

#include <QBoxLayout>
#include <QFileInfo>
#include <QPushButton>

namespace weft::ui {

VerifyStep::VerifyStep(Session& session)
    : m_session(session), m_view(new VerifyView(session)), m_form(new VerifyForm),
      m_run(button(tr("Write jobs"), "runVerify", Emphasis::Main)), m_cancel(button(tr("Cancel"), "cancelVerify")),
      m_open(button(tr("Open a run…"), "openVerifyRun")), m_readJobs(button(tr("Read the jobs' logs"), "readJobLogs")),
      m_why(named(new Label({}, Mark::Muted), "verifyWhy")),
      m_command(named(new Label({}, Mark::Muted), "verifyCommand")) {
    m_command->breakLongWords()->setFont(codeFont(font()));
    m_cancel->setShortcut(Qt::Key_Escape);
    setLayout(
        column({m_form, row({m_run, m_cancel, m_open, Stretch{}}), row({m_readJobs, Stretch{}}), m_why, m_command},
               em() * 2 / 3));

    connect(m_form, &VerifyForm::changed, this, &VerifyStep::refresh);
    connect(m_form, &VerifyForm::purposeChanged, m_view, &VerifyView::turnToPreview);
    connect(m_run, &QPushButton::clicked, this, &VerifyStep::start);
    connect(m_cancel, &QPushButton::clicked, this, &VerifyStep::cancel);
    connect(m_open, &QPushButton::clicked, this, &VerifyStep::openRun);
    connect(m_readJobs, &QPushButton::clicked, this, [this] { readRun(m_waitingFolder); });
    connect(&session, &Session::clusterReplaced, this, [this] {
        m_worker.abandon(); // the tests are ended on the nodes, and their folder keeps what was measured
        m_waitingFolder.clear();
        m_view->clear();
    });
    connect(&session, &Session::sourceChanged, this, &VerifyStep::refresh);
    showButtons();
}

void VerifyStep::setPlan(std::optional<Plan> plan) {
    m_view->setPlan(plan);
    m_plan = std::move(plan);
    refresh();
}

// The preview takes a second export, so it is made only while someone looks.
void VerifyStep::refresh() {
    m_preview.reset();
    m_previewer.abandon();
    const AssessmentPtr assessment = m_session.assessment();
    if (assessment && m_plan)
        m_form->suggestWay(usualWayToVerify(*m_plan, assessment->cluster));
    const Result<VerifyRequest> wanted =
        !assessment ? fail(tr("connect to the nodes, or open their snapshot, first").toStdString())
        : !m_plan   ? fail(tr("choose a profile first").toStdString())
                    : m_form->request(*m_plan);
    m_why->setWords(wanted ? QString() : sentence(wanted.error().text()));
    m_command->setWords({});
    showButtons();
    if (!wanted)
        return m_view->showPreview(fail(wanted.error()));
    if (!isVisible())
        return;
    m_command->setWords(
        qs(verifyCommandLine(*wanted, m_session.isUnsaved() ? "cluster.json" : m_session.source().toStdString())));
    m_previewer.run([request = *wanted, assessment] { return previewVerify(request, assessment->cluster); },
                    [this](const Result<VerifyPreview>& preview) {
                        m_view->showPreview(preview);
                        const auto obstacle = preview ? preview->refusal : preview.error().text();
                        m_why->setWords(obstacle ? sentence(*obstacle) : QString());
                        if (!obstacle)
                            m_preview = *preview;
                        showButtons();
                    });
}

void VerifyStep::showButtons() {
    const bool isRunning = m_worker.isBusy();
    m_run->setText(m_form->way() == Via::Kubectl ? tr("Write jobs") : tr("Run…"));
    m_cancel->setVisible(isRunning);
    m_cancel->setEnabled(!m_cancelled);
    m_run->setEnabled(m_preview && !isRunning);
    m_open->setVisible(!isRunning);
    m_readJobs->setVisible(!isRunning && !m_waitingFolder.empty());
    m_why->setVisible(!m_why->words().isEmpty());
}

void VerifyStep::start() {
    const VerifyRequest wanted = m_form->request(*m_plan).value(); // it has been previewed
    const AssessmentPtr assessment = m_session.assessment();
    const QString detail =
        qs(m_preview->where + (m_preview->allocation.empty() ? "" : "\n\n`" + m_preview->allocation + "`"));
    if (wanted.access.via != Via::Kubectl && !askToGoOn(this, tr("Run these tests now?"), detail, tr("Run")))
        return;
    m_cancelled = false;
    m_worker.run(
        [this, wanted, assessment](const std::stop_token& stop) {
            return runVerify(wanted, assessment->cluster, stop, observerFor(wanted, stop));
        },
        [this](Result<VerifyRun> run) { finish(std::move(run)); });
    m_view->showProgress({}, tr("Connecting"), 0);
    showButtons();
}

void VerifyStep::cancel() {
    m_cancelled = true;
    m_worker.requestStop();
    m_view->showStatus(tr("Cancelling: ending the tests on the nodes"));
    showButtons();
}

VerifyObserver VerifyStep::observerFor(const VerifyRequest& request, const std::stop_token& stop) {
    const auto post = [this](const std::function<void()>& action) {
        const auto arrive = [this, action] {
            if (m_worker.isBusy() && !m_cancelled)
                action();
        };
        QMetaObject::invokeMethod(this, arrive, Qt::QueuedConnection);
    };
    const int rows = request.tunes() ? 0 : static_cast<int>(spellings(verify::Rung{}).size());
    return {[this, post, rows, folder = request.folder](const verify::Summary& summary, const std::string& status) {
                post([this, rows, soFar = VerifyRun{summary, folder}, status] {
                    m_view->showProgress(soFar, qs(status), rows);
                });
            },
            [this, post](const std::string& status) { post([this, status] { m_view->showStatus(qs(status)); }); },
            dialogPrompts(this, stop)};
}

void VerifyStep::finish(Result<VerifyRun> run) {
    if (run)
        m_waitingFolder = run->summary.jobsToRun > 0 ? run->folder : "";
    showButtons();
    if (!run)
        return m_view->showFailure(run.error());
    m_session.revise([done = *run](HeldCluster held) { return withRun(std::move(held), done); });
    m_view->showRun(std::move(*run));
}

void VerifyStep::openRun() {
    if (m_worker.isBusy())
        return;
    const QString path = askFileToOpen(this, tr("Open a run's summary"), tr("Summaries (summary.json);;All files (*)"));
    if (path.isEmpty())
        return;
    const QFileInfo file(path);
    readRun((file.fileName() == qs(verify::summaryFileName) ? file.absolutePath() : path).toStdString());
}

void VerifyStep::readRun(const std::string& folder) {
    m_worker.run([folder] { return readVerifyFolder(folder); },
                 [this](Result<VerifyRun> earlier) { finish(std::move(earlier)); });
}

} // namespace weft::ui
