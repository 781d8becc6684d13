#include "ui/plan/PlanPage.h"

#include "base/Write.h"
#include "profile/PlanSettings.h"
#include "ui/plan/PlanVerdict.h"
#include "ui/widgets/Words.h"

#include <QAction>
#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QMenu>
#include <QMenuBar>
#include <QPushButton>
#include <QSplitter>

namespace weft::ui {

PlanPage::PlanPage(Session& session)
    : Page(session, "plan", tr("Plan")), m_keeper(session),
      m_save(makeAction(this, "saveExport", tr("&Save export…"), tr("Ctrl+E"), [this] { saveExport(); })),
      m_copy(makeAction(this, "copyExport", tr("&Copy export"), tr("Ctrl+Shift+C"),
                        [this] {
                            withExport(tr("Copy anyway"), [this](const Export& made) {
                                QApplication::clipboard()->setText(qs(made.text));
                                this->session().tell(Mark::Good, tr("Copied %1").arg(qs(made.fileName)));
                            });
                        })),
      m_savePlan(makeAction(this, "savePlan", tr("Save &plan…"), {}, [this] { savePlan(); })),
      m_finish(new FinishStep(session, m_savePlan)), m_wizard(new Wizard(m_finish)) {
    auto* split = splitter(Qt::Horizontal, "planSplitter", m_wizard, m_view);
    split->setSizes({3600, 6400});
    m_run = makeAction(this, "runPlan", tr("&Run…"), {}, [this] {
        withExport(tr("Go on"), [this](const Export& made) {
            this->session().runJob({qs(made.fileName), made.text}, false, {.nccl = made.job.nccl, .ucx = made.job.ucx});
        });
    });
    m_runButton = buttonFor(m_run, tr("Run…"));
    auto* header =
        row({m_headline, buttonFor(m_copy, tr("Copy")), m_runButton, buttonFor(m_save, tr("Save…"), Emphasis::Main)});
    setLayout(column({padded(header), rule(), split}, 0));
    setFocusProxy(m_wizard);
    connectSession();
    connectWizard();
    recompute();
}

void PlanPage::keepToLab() {
    m_run->setVisible(false);
    m_runButton->hide();
}

void PlanPage::connectSession() {
    connect(&session(), &Session::clusterReplaced, this, &PlanPage::takeCluster);
    connect(&session(), &Session::clusterChanged, this, [this] {
        m_ground = {session().assessment()};
        if (m_isFresh)
            startAfresh();
        recompute();
    });
    connect(&session(), &Session::sourceChanged, this, [this] {
        if (m_preview && isCurrent())
            m_finish->present(settledPlan(), m_preview->made.text);
        resume();
    });
    connect(&session(), &Session::settingsWanted, this, [this](const Names& assignments) {
        if (auto amended = planWithSettings(m_plan, assignments))
            change(std::move(*amended));
    });
    connect(&session(), &Session::polled, this, [this] {
        followStore();
        resume();
    });
}

void PlanPage::connectWizard() {
    connect(&m_wizard->profiles(), &ProfileChoice::chosen, this,
            [this](const std::string& id) { change({m_plan.target, id, m_plan.answers}); });
    connect(m_wizard, &Wizard::targetChosen, this,
            [this](const std::string& id) { change({id, m_plan.profile, m_plan.answers}); });
    connect(m_wizard, &Wizard::answered, this, &PlanPage::answer);
    connect(&m_wizard->nodes(), &NodeChoice::ruleChanged, this,
            [this](const std::set<Level>& leftOut) { change(leavingOut(m_plan, leftOut)); });
}

void PlanPage::addMenu(QMenuBar& bar) {
    QMenu* menu = bar.addMenu(tr("&Plan"));
    menu->addActions({m_save, m_copy, m_run});
    QAction* ask = makeAction(this, "askScheduler", tr("&Ask the scheduler…"), {}, [this] {
        session().showPage(objectName());
        m_wizard->showStage(Wizard::Review);
    });
    menu->addAction(ask);
    connect(menu, &QMenu::aboutToShow, ask, [this, ask] { ask->setEnabled(m_finish->canAskScheduler()); });
    menu->addSeparator();
    menu->addAction(makeAction(this, "openPlan", tr("&Open plan…"), {}, [this] {
        if (const QString path = askFileToOpen(this, tr("Open a plan"), tr("Plans (*.yaml *.yml);;All files (*)"));
            !path.isEmpty())
            openFile(path);
    }));
    menu->addAction(m_savePlan);
    menu->addAction(makeAction(this, "openProfile", tr("Use a profile &file…"), {}, [this] {
        if (const QString path = askFileToOpen(this, tr("Use a profile"), tr("Profiles (*.yaml *.yml)"));
            !path.isEmpty()) {
            session().showPage(objectName());
            change({m_plan.target, path.toStdString(), m_plan.answers});
        }
    }));
    menu->addAction(makeAction(this, "newPlan", tr("Start a&gain"), {}, [this] {
        replacePlan([this] {
            startAfresh();
            m_awaitsStore = true;
            recompute();
            m_wizard->showStage(Wizard::Where);
        });
    }));
}

void PlanPage::openFile(const QString& path) {
    auto plan = loadPlan(path.toStdString());
    if (!plan)
        return session().complain(plan.error());
    replacePlan([this, path, opened = std::move(*plan)] {
        m_planFile = path;
        change(m_keptPlan = opened);
        session().showPage(objectName());
    });
}

// What was answered before there was any cluster goes on with the first, unless that has a plan of its own.
void PlanPage::takeCluster() {
    m_keeper.forget();
    if (std::exchange(m_hadCluster, true)) {
        startAfresh();
        m_awaitsStore = false;
    }
    if (auto stored = m_keeper.takeNews()) {
        m_plan = std::move(*stored);
        m_isFresh = m_awaitsStore = false;
    }
    m_preview.reset();
    m_whenCurrent = {};
    session().setPlan(std::nullopt);
    session().setJob(JobSource::Plan, nullptr);
    m_view->showText({}, false); // or the next export would be marked as a change to this one
}

void PlanPage::startAfresh() {
    const AssessmentPtr nodes = session().assessment();
    m_plan = m_keptPlan = leavingOut({}, nodes ? levelsToSpare(*nodes) : std::set<Level>());
    m_isFresh = true;
}

void PlanPage::followStore() {
    if (m_awaitsStore) // its target is not settled before its profile is
        return isCurrent() && m_canDraft ? keepInStore() : void();
    auto stored = m_keeper.takeNews();
    if (!stored)
        return;
    m_plan = std::move(*stored);
    m_isFresh = false;
    recompute();
    session().tell(Mark::Note,
                   tr("Another program changed the plan of %1, so it was read again.").arg(session().title()));
}

Plan PlanPage::settledPlan() const {
    if (!m_canDraft) {
        Plan plan = m_plan;
        if (plan.target.empty()) // a plan's file must name one
            plan.target = m_preview && !m_preview->plan.target.empty() ? m_preview->plan.target : "slurm";
        return plan;
    }
    return planWithin({m_preview->plan.target, m_preview->plan.profile, m_plan.answers}, m_preview->made.profile);
}

// A cluster that is not a saved one may yet become one.
void PlanPage::keepInStore() {
    if (!session().saved())
        return;
    m_keeper.keep(settledPlan());
    m_isFresh = m_awaitsStore = false;
}

// A profile, a target or a status is one click away; answers are work.
bool PlanPage::hasOwnAnswers() const {
    const auto own = leavingOut(m_plan, {}).answers;
    return !own.empty() && own != leavingOut(m_keptPlan, {}).answers;
}

void PlanPage::replacePlan(const Then& then) {
    if (!hasOwnAnswers())
        return then();
    askBeforeLosing(
        this, tr("Save the plan's answers to a file first?"), [this](const Then& next) { savePlan(next); }, then);
}

void PlanPage::leave(const Then& then) {
    if (m_awaitsStore)
        keepInStore();
    if (session().saved() && m_keeper.holds(settledPlan()))
        return then();
    replacePlan(then);
}

void PlanPage::change(Plan plan) {
    const bool isSameFile = plan.target == m_plan.target && plan.profile == m_plan.profile;
    m_plan = std::move(plan);
    m_isFresh = false;
    m_awaitsStore = true;
    m_followsChange = isSameFile;
    recompute();
}

void PlanPage::answer(const std::string& id, const std::optional<std::string>& answer) {
    // The check of thousands of nodes cannot be stopped, so it waits for a pause in the typing.
    constexpr std::size_t manyNodes = 256;
    constexpr std::chrono::milliseconds pause(200);
    if (answer)
        m_plan.answers[id] = *answer;
    else
        m_plan.answers.erase(id);
    m_isFresh = false;
    m_awaitsStore = m_followsChange = true;
    if (m_canDraft)
        m_drafter.run([answers = m_plan.answers, earlier = m_preview,
                       ground = m_ground] { return draftAnswers(answers, *earlier, ground); },
                      [this](const Export& draft) { showMade(draft, m_preview->plan); });
    check(m_ground.health && m_ground.health->roster.size() > manyNodes ? pause : std::chrono::milliseconds());
}

void PlanPage::recompute() {
    m_canDraft = false;
    m_drafter.abandon();
    check({});
}

void PlanPage::check(std::chrono::milliseconds delay) {
    m_checker.run([plan = m_plan, ground = m_ground] { return previewPlan(plan, ground); },
                  [this](Result<PlanPreview> preview) { present(std::move(preview)); }, delay);
    m_headline->set(Mark::Unknown, tr("Checking…"), tr("Saving waits for the check."));
    m_finish->present(settledPlan(), {});
}

void PlanPage::showMade(const Export& made, const Plan& settled) {
    m_wizard->nodes().present(m_ground.health, levelsLeftOut(m_plan), made.lacksProfile() ? nullptr : &made.included);
    m_wizard->present(made, settled.target);
    if (made.text.empty() && m_canDraft && !m_view->editor().document()->isEmpty())
        m_view->showOutdated(tr("This is the last file that could be written."));
    else
        m_view->showText(made.text, m_followsChange);
}

void PlanPage::present(Result<PlanPreview> preview) {
    m_drafter.abandon();
    const bool lackedProfile = m_preview && m_preview->made.lacksProfile();
    m_preview = preview ? std::make_shared<const PlanPreview>(std::move(*preview)) : nullptr;
    PlanVerdict said{Mark::Error};
    if (m_preview) {
        const Export& made = m_preview->made;
        m_wizard->profiles().present(m_preview->profiles, m_ground.health != nullptr,
                                     made.profile.file.empty() ? made.profile.id : made.profile.file);
        showMade(made, m_preview->plan);
        if (m_view->editor().isEnabled())
            m_view->showCheck(m_preview);
        if (made.lacksProfile() && !lackedProfile)
            m_wizard->showProblem();
        said = verdictOn(made, m_ground.health.get());
    } else {
        m_view->showText({}, false);
        said = {Mark::Error, sentence(preview.error().text()),
                tr("Choose another profile, or use Plan > Start again.")};
    }
    m_canDraft = m_preview && !m_preview->made.lacksProfile();
    m_followsChange = false;
    const bool hasText = m_preview && !m_preview->made.text.empty();
    m_finish->present(settledPlan(), hasText ? m_preview->made.text : "");
    m_headline->set(said.mark, said.verdict, said.detail);
    // A question that nobody has come to yet is no fault.
    m_badge = said.questions > 0
                  ? Badge{m_isFresh ? Mark::Note : std::max(said.mark, Mark::Warning), QString::number(said.questions)}
                  : Badge{said.mark};
    session().setPlan(m_canDraft ? std::optional(settledPlan()) : std::nullopt);
    session().setJob(JobSource::Plan, hasText ? JobPtr(m_preview, &m_preview->made.job) : nullptr);
    Q_EMIT findingsChanged();
    Q_EMIT badgeChanged();
    resume();
}

PageFindings PlanPage::findings() const {
    if (!m_preview || m_preview->made.text.empty())
        return {.status = tr("There is no export to check yet."), .open = false};
    const Verdict& verdict = m_preview->made.verdict;
    return {{m_preview, &verdict}, {m_preview, &m_preview->made.job}, {}, verdict.count(Severity::Error) > 0};
}

void PlanPage::reveal(const Finding& finding) {
    Page::reveal(finding);
    m_view->editor().goToLine(finding.where.line);
}

QString PlanPage::topic() const {
    const QString variable = m_view->editor().hasFocus() ? m_view->editor().topicAtCursor() : QString();
    return variable.isEmpty() && m_preview ? qs(m_preview->plan.profile) : variable;
}

void PlanPage::resume() {
    if (m_whenCurrent && isCurrent())
        std::exchange(m_whenCurrent, {})();
}

// The plan and the nodes may change while a dialog is open, so each dialog is followed by another look.
void PlanPage::withExport(const QString& verb, const Use& use) {
    if (!isCurrent()) {
        m_whenCurrent = [this, verb, use] { withExport(verb, use); };
        return;
    }
    session().showPage(objectName());
    const std::shared_ptr<const PlanPreview> preview = m_preview;
    if (!preview || preview->made.text.empty())
        return m_wizard->showProblem();
    if (preview->made.refusal && !askToGoOn(this, tr("This export is not ready."), obstacleOf(preview->made), verb))
        return;
    if (!isCurrent() || preview != m_preview)
        return withExport(verb, use);
    use(preview->made);
}

void PlanPage::saveExport() {
    withExport(tr("Save anyway"), [this](const Export& made) {
        const QString path = askFileToSave(this, tr("Save the export"), qs(made.fileName));
        if (path.isEmpty())
            return;
        if (isCurrent() && m_preview && &m_preview->made == &made)
            writeExport(path, made);
        else
            withExport(tr("Save anyway"), [this, path](const Export& fresh) { writeExport(path, fresh); });
    });
}

void PlanPage::writeExport(const QString& path, const Export& made) {
    if (!session().tellSaved(path, writeFile(path.toStdString(), sealed(made.text, Product::Export), made.executable)))
        return;
    m_keptPlan = m_plan;
    m_awaitsStore = true; // so that the command line gives the same bytes
    keepInStore();
}

void PlanPage::savePlan(const Then& then) {
    const QString path = askFileToSave(this, tr("Save the plan"), m_planFile);
    if (path.isEmpty() || !session().tellSaved(path, weft::savePlan(settledPlan(), path.toStdString())))
        return;
    m_planFile = path;
    m_keptPlan = m_plan;
    if (then)
        then();
}

} // namespace weft::ui
