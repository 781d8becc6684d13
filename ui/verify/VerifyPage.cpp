#include "ui/verify/VerifyPage.h"

#include "base/HostRange.h"
#include "report/VerifyText.h"
#include "ui/connect/LoginQuestions.h"
#include "ui/plan/CommandSource.h"
#include "ui/plan/WithoutFlags.h"
#include "ui/verify/RunVerdict.h"
#include "ui/verify/RunView.h"
#include "ui/verify/VerifyForm.h"
#include "ui/widgets/Tabs.h"
#include "ui/widgets/Words.h"
#include "verify/FollowUp.h"
#include "verify/Measured.h"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QComboBox>
#include <QFileInfo>
#include <QMenu>
#include <QMenuBar>
#include <QPushButton>
#include <QScrollArea>
#include <QSplitter>
#include <QStackedWidget>

namespace weft::ui {
namespace {

enum DrawerTab : std::uint8_t { OptionsTab, CommandsTab, DetailsTab };

} // namespace

VerifyPage::VerifyPage(Session& session, std::function<void(Plan)> amend)
    : Page(session, "verify", tr("Verify")), m_amendPlan(std::move(amend)),
      m_start(makeAction(this, "runVerify", tr("&Run the tests…"), {},
                         [this] {
                             if (const auto wanted = request(); wanted && m_preview)
                                 start(*wanted, *m_preview);
                         })),
      m_again(makeAction(this, "testAgain", tr("Test this node &again…"), {}, [this] { testAgain(); })),
      m_cancel(makeAction(this, "cancelVerify", tr("&Cancel the tests"), {}, [this] { cancel(); })),
      m_open(makeAction(this, "openRun", tr("&Open a run…"), {}, [this] { openRun(); })),
      m_copy(makeAction(this, "copyExcludeList", tr("Copy the &list of bad nodes"), {},
                        [this] {
                            QApplication::clipboard()->setText(qs(m_view->run().summary.excludeList()));
                            this->session().tell(Mark::Good, tr("Copied the list."));
                        })),
      m_view(new RunView(session)), m_form(new VerifyForm),
      m_commands(named(new Article, "verifyPreview", tr("What will run"))),
      m_tabs(named(new Tabs, "verifyTabs", tr("Verify"))), m_runs(named(new QComboBox, "verifyRuns", tr("Runs"))),
      m_startButton(buttonFor(m_start, tr("Write jobs"), Emphasis::Main)),
      m_againButton(buttonFor(m_again, tr("Test again…"))), m_cancelButton(buttonFor(m_cancel, tr("Cancel"))),
      m_amend(button(tr("Add to the plan"), "amendPlan")),
      m_readJobs(button(tr("Read the jobs' logs"), "readJobLogs")) {
    m_cancelButton->setShortcut(Qt::Key_Escape);
    m_runs->setPlaceholderText(tr("No earlier run"));
    m_runs->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    auto* split = splitter(Qt::Horizontal, "verifyPanes", m_view, makeDrawer());
    split->setSizes({6700, 3300});
    setLayout(column(
        {padded(row({m_headline, m_amend, m_readJobs, m_againButton, m_cancelButton, m_startButton})), rule(), split},
        0));
    setFocusProxy(m_view);
    connectParts();
    listRuns();
    refresh();
}

QWidget* VerifyPage::makeDrawer() {
    auto* pages = new QStackedWidget;
    QScrollArea* options = scrolling(padded(column({m_form, Stretch{}})));
    options->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    pages->addWidget(options);
    pages->addWidget(m_commands);
    pages->addWidget(m_view->details());
    for (const QString& title : {tr("Options"), tr("What will run"), tr("Result")})
        m_tabs->addTab(title);
    connect(m_tabs, &QTabBar::currentChanged, pages, &QStackedWidget::setCurrentIndex);
    auto* runs = row({m_runs, buttonFor(m_open)});
    runs->setStretchFactor(m_runs, 1);
    return widgetOf(column({m_tabs, rule(), pages, rule(), padded(runs, em(), em() / 2)}, 0));
}

void VerifyPage::connectParts() {
    connect(m_form, &VerifyForm::changed, this, &VerifyPage::refresh);
    connect(m_view, &RunView::choiceChanged, this, &VerifyPage::showButtons);
    connect(m_runs, &QComboBox::activated, this, [this](int index) {
        showRun(session().held().runs.at(m_knownRuns - 1 - static_cast<std::size_t>(index)));
    });
    connect(m_readJobs, &QPushButton::clicked, this, [this] { readRun(m_view->run().folder); });
    connect(m_amend, &QPushButton::clicked, this, [this] {
        session().tell(Mark::Good, m_view->chosenExperiment()
                                       ? tr("The plan now has the change.")
                                       : tr("The plan stays off such nodes until they are ready."));
        m_amendPlan(amendedPlan().value());
    });
    connect(&session(), &Session::clusterReplaced, this, [this] {
        m_worker.abandon(); // the tests are ended on the nodes, and their folder keeps what was measured
        session().setActivity(this, std::nullopt);
        m_isRunning = m_hasRun = false;
        m_knownRuns = 0;
        m_failure.reset();
        m_preview = fail("");
    });
    connect(&session(), &Session::workChanged, this, &VerifyPage::listRuns);
    connect(&session(), &Session::sourceChanged, this, &VerifyPage::refresh);
    connect(&session(), &Session::jobChanged, this, [this](JobSource source) {
        if (source == JobSource::Plan)
            refresh();
    });
}

void VerifyPage::addMenu(QMenuBar& bar) {
    bar.addMenu(tr("Verif&y"))->addActions({m_start, m_again, m_cancel, m_open, m_copy});
}

void VerifyPage::showEvent(QShowEvent* event) {
    Page::showEvent(event);
    refresh();
}

Result<VerifyRequest> VerifyPage::request() const {
    if (!session().assessment())
        return fail(tr("connect to the nodes, or open their snapshot, first").toStdString());
    if (!session().plan())
        return fail(tr("the kind of fabric is not settled yet; see the Plan page").toStdString());
    return m_form->request(*session().plan());
}

// The preview takes a second export, so it is made only while someone looks.
void VerifyPage::refresh() {
    m_previewer.abandon();
    const AssessmentPtr now = session().assessment();
    if (now)
        m_form->suggest(session().held().ways,
                        wayAsProbed(session().held().ways, session().plan().value_or(Plan()), now->cluster),
                        session().saved() != nullptr);
    const auto wanted = request();
    const auto take = [this](Result<VerifyPreview> preview, const QString& command) {
        m_preview = std::move(preview);
        m_commands->setBlocks(m_preview
                                  ? blocksOf(*m_preview, command)
                                  : QList<Block>{{Block::Kind::Text, sentence(m_preview.error().text()), Mark::Muted}});
        showHeadline();
    };
    if (!wanted || !isVisible())
        return take(wanted ? fail("") : fail(wanted.error()), {});
    m_previewer.run([request = *wanted, now] { return previewVerify(request, now->cluster); },
                    [take, command = qs(verifyCommandLine(*wanted, sourceForCommand(session())))](
                        Result<VerifyPreview> preview) { take(std::move(preview), command); });
    showButtons();
}

// A run that is new to the cluster comes to the front, be it the command line's.
void VerifyPage::listRuns() {
    const std::vector<VerifyRun>& runs = session().held().runs;
    m_runs->clear();
    for (auto run = runs.rbegin(); run != runs.rend(); ++run)
        m_runs->addItem(captionOf(*run));
    const bool hasGrown = runs.size() > std::exchange(m_knownRuns, runs.size());
    m_badge = badgeOfRuns(session().held());
    Q_EMIT badgeChanged();
    if (m_isRunning)
        return;
    if (hasGrown || m_hasRun)
        return showRun(hasGrown ? runs.back() : m_view->run());
    m_view->showNothing();
    showHeadline();
}

void VerifyPage::showRun(VerifyRun run) {
    const std::vector<VerifyRun>& runs = session().held().runs;
    const auto same = std::find_if(runs.rbegin(), runs.rend(), [&run](const VerifyRun& one) {
        return one.summary.startedAt == run.summary.startedAt;
    });
    m_runs->setCurrentIndex(same == runs.rend() ? -1 : static_cast<int>(same - runs.rbegin()));
    if (!m_hasRun || run.summary != m_view->run().summary) {
        m_failure.reset();
        m_tabs->setCurrentIndex(reachedNoNode(run.summary) ? OptionsTab : DetailsTab);
        m_view->showRun(std::move(run));
    }
    m_hasRun = true;
    showHeadline();
}

void VerifyPage::showHeadline() {
    showButtons();
    if (m_isRunning)
        return;
    const QString obstacle =
        withoutFlags(sentence(m_preview ? m_preview->refusal.value_or("") : m_preview.error().text()));
    if (m_failure)
        return m_headline->set(Mark::Unknown, tr("Could not test."), sentence(m_failure->text()));
    if (!m_hasRun)
        return m_headline->set(Mark::Unknown, tr("Nothing has been measured."),
                               obstacle.isEmpty() && m_preview ? qs(m_preview->where) : obstacle);
    RunVerdict said = verdictOn(m_view->run(), m_preview ? &*m_preview : nullptr, session().assessment().get());
    if (!obstacle.isEmpty())
        said.notes.prepend(tr("No new run can start. %1").arg(obstacle));
    m_headline->set(said.mark, said.verdict, said.detail);
    m_view->setNotes(said.notes);
}

std::optional<Plan> VerifyPage::amendedPlan() const {
    if (!m_hasRun || !session().plan() || !session().assessment())
        return std::nullopt;
    const verify::Experiment* experiment = m_view->chosenExperiment();
    return experiment ? planWithChange(*session().plan(), *experiment)
                      : planWithoutBadNodes(*session().plan(), m_view->run().summary, *session().assessment());
}

void VerifyPage::showButtons() {
    const bool isIdle = !m_isRunning && !m_worker.isBusy();
    const bool canStart = isIdle && !m_previewer.isBusy() && m_preview && !m_preview->refusal;
    const Node* node = m_hasRun && m_view->run().summary.jobsToRun == 0 ? m_view->chosenNode() : nullptr;
    m_start->setEnabled(canStart);
    m_startButton->setText(m_form->way() == Via::Kubectl ? tr("Write jobs") : tr("Run…"));
    m_startButton->setHidden(m_isRunning);
    m_again->setEnabled(canStart && node);
    m_againButton->setVisible(node != nullptr);
    if (node)
        m_againButton->setText(tr("Test %1 again…")
                                   .arg(fontMetrics()
                                            .elidedText(qs(printable(node->jobName())), Qt::ElideMiddle, 8 * em())
                                            .replace(u'&', qs("&&"))));
    m_cancel->setEnabled(m_isRunning && !m_cancelled);
    m_cancelButton->setVisible(m_isRunning);
    m_open->setEnabled(isIdle);
    m_copy->setEnabled(m_hasRun && !m_view->run().summary.exclude.empty());
    m_runs->setEnabled(isIdle && m_runs->count() > 0);
    m_amend->setText(m_view->chosenExperiment() ? tr("Add to the plan") : tr("Leave out of the plan"));
    m_amend->setVisible(amendedPlan().has_value());
    m_readJobs->setVisible(isIdle && m_hasRun && m_view->run().summary.jobsToRun > 0);
}

void VerifyPage::testAgain() {
    const AssessmentPtr now = session().assessment();
    auto wanted = request();
    const auto plan = wanted.and_then(
        [&](const VerifyRequest& all) { return planToTestAgain(all.plan, {m_view->chosenNode()->name}, *now); });
    if (!plan)
        return session().complain(plan.error());
    wanted->plan = *plan;
    wanted->changes.clear();
    wanted->recipe.clear();
    m_worker.run([request = *wanted, now] { return previewVerify(request, now->cluster); },
                 [this, request = *wanted](const Result<VerifyPreview>& preview) {
                     if (preview)
                         start(request, *preview);
                     else
                         session().complain(preview.error());
                     showButtons();
                 });
    showButtons();
}

void VerifyPage::start(VerifyRequest wanted, const VerifyPreview& preview) {
    const AssessmentPtr now = session().assessment();
    const QString detail = qs(preview.where + (preview.allocation.empty() ? "" : "\n\n`" + preview.allocation + "`"));
    if (wanted.access.via != Via::Kubectl && !askToGoOn(this, tr("Run these tests now?"), detail, tr("Run")))
        return;
    if (const SavedCluster* saved = session().saved()) {
        const auto folder = saved->newRunFolder();
        if (!folder)
            return session().complain(folder.error());
        wanted.folder = *folder;
    }
    m_isRunning = true;
    m_hasRun = m_cancelled = false;
    m_tunes = wanted.tunes();
    m_worker.run(
        [this, wanted, now](const std::stop_token& stop) {
            return runVerify(wanted, now->cluster, stop, observerFor(wanted, stop));
        },
        [this](Result<VerifyRun> run) { finish(std::move(run)); });
    m_view->showProgress({}, m_tunes);
    m_tabs->setCurrentIndex(DetailsTab);
    showStatus(tr("Connecting"));
}

void VerifyPage::showStatus(const QString& status) {
    const int rungs = m_tunes ? 0 : static_cast<int>(spellings(verify::Rung{}).size());
    const int done = static_cast<int>(m_view->run().summary.rungs.size());
    const QString doing = m_cancelled ? tr("Cancelling")
                          : m_tunes   ? tr("Tuning")
                                      : tr("Verifying, rung %1 of %2").arg(std::min(done + 1, rungs)).arg(rungs);
    m_headline->set(Mark::Note, doing + u'…', status);
    showButtons();
    session().setActivity(this, Activity{tr("%1: %2").arg(doing, status), done, rungs, m_cancel});
}

void VerifyPage::cancel() {
    m_cancelled = true;
    m_worker.requestStop();
    showStatus(tr("Ending the tests on the nodes"));
}

VerifyObserver VerifyPage::observerFor(const VerifyRequest& request, const std::stop_token& stop) {
    const auto post = [this](const std::function<void()>& action) {
        const auto arrive = [this, action] {
            if (m_isRunning && !m_cancelled)
                action();
        };
        QMetaObject::invokeMethod(this, arrive, Qt::QueuedConnection);
    };
    return {[this, post, folder = request.folder](const verify::Summary& summary, const std::string& status) {
                post([this, soFar = VerifyRun{summary, folder}, status] {
                    m_view->showProgress(soFar, m_tunes);
                    showStatus(qs(status));
                });
            },
            [this, post](const std::string& status) { post([this, status] { showStatus(qs(status)); }); },
            dialogPrompts(this, stop)};
}

void VerifyPage::finish(Result<VerifyRun> run) {
    m_isRunning = false;
    session().setActivity(this, std::nullopt);
    if (!run) {
        m_failure = run.error();
        m_view->showNothing();
        m_tabs->setCurrentIndex(OptionsTab);
        return showHeadline();
    }
    showRun(*run);
    if (session().assessment())
        session().revise([done = *run](HeldCluster held) { return withRun(std::move(held), done); },
                         [this, done = *run] {
                             if (!m_isRunning)
                                 showRun(done);
                         });
}

void VerifyPage::openRun() {
    const QString path = askFileToOpen(this, tr("Open a run's summary"), tr("Summaries (summary.json);;All files (*)"));
    if (path.isEmpty())
        return;
    const QFileInfo file(path);
    session().showPage(objectName());
    readRun((file.fileName() == qs(verify::summaryFileName) ? file.absolutePath() : path).toStdString());
}

void VerifyPage::readRun(const std::string& folder) {
    m_worker.run([folder] { return readVerifyFolder(folder); },
                 [this](Result<VerifyRun> earlier) {
                     const Cluster* cluster = clusterOf(session().assessment());
                     if (!earlier)
                         session().complain(earlier.error());
                     else if (cluster && !verify::ranOn(earlier->summary, *cluster))
                         session().tell(Mark::Error,
                                        tr("That run tested %1, and no node of %2.")
                                            .arg(qs(printable(foldHosts(earlier->summary.nodes))), session().title()));
                     else
                         finish(std::move(earlier));
                     showButtons();
                 });
    showButtons();
}

} // namespace weft::ui
