#include "ui/plan/PlanPage.h"

#include "base/Write.h"
#include "report/VerdictText.h"
#include "ui/verify/VerifyStep.h"
#include "ui/widgets/Words.h"

#include <QAction>
#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QMenu>
#include <QMenuBar>
#include <QPushButton>
#include <QSplitter>
#include <QStackedWidget>

namespace weft::ui {
namespace {

QString obstacleOf(const Export& made) {
    for (const Question& question : made.questions)
        if (!question.problem.empty())
            return qs(question.text) + u' ' + sentence(question.problem);
    const auto& findings = made.verdict.findings;
    const bool hasError = !findings.empty() && findings.front().severity == Severity::Error;
    return sentence(made.refusal.value_or("") + (hasError ? ": " + findings.front().message : ""));
}

} // namespace

PlanPage::PlanPage(Session& session)
    : Page(session, "plan", tr("Plan")),
      m_save(makeAction(this, "saveExport", tr("&Save export…"), tr("Ctrl+E"), [this] { saveExport(); })),
      m_copy(makeAction(this, "copyExport", tr("&Copy export"), tr("Ctrl+Shift+C"),
                        [this] {
                            withExport(tr("Copy anyway"), [this](const Export& made) {
                                QApplication::clipboard()->setText(qs(made.text));
                                this->session().tell(Mark::Good, tr("Copied %1").arg(qs(made.fileName)));
                            });
                        })),
      m_savePlan(makeAction(this, "savePlan", tr("Save &plan…"), {}, [this] { savePlan(); })),
      m_finish(new FinishStep(session, m_savePlan)), m_verify(new VerifyStep(session)),
      m_wizard(new Wizard(m_finish, m_verify)) {
    m_text->setReadOnly(true);
    m_text->setLineWrapMode(QPlainTextEdit::WidgetWidth);
    m_text->setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    m_why->setMinimumHeight(em() * 9 / 5);
    auto* beside = new QStackedWidget;
    beside->addWidget(widgetOf(column({m_text, rule(), padded(row({m_why}), em(), em() / 2)}, 0)));
    beside->addWidget(m_verify->view());
    QWidget* exportButtons =
        widgetOf(row({buttonFor(m_copy, tr("Copy")), buttonFor(m_save, tr("Save…"), Emphasis::Main)}));
    connect(m_wizard, &Wizard::verifyStepShown, beside, [this, beside, exportButtons](bool shown) {
        beside->setCurrentIndex(shown ? 1 : 0);
        exportButtons->setHidden(shown); // they go with the export
        Q_EMIT findingsChanged();
    });
    auto* split = splitter(Qt::Horizontal, "planSplitter", m_wizard, beside);
    split->setSizes({3950, 6050});
    auto* header = row({m_headline, exportButtons});
    setLayout(column({padded(header), rule(), split}, 0));
    setFocusProxy(m_wizard);

    connect(&session, &Session::clusterReplaced, this, [this] {
        if (std::exchange(m_profileIsForTheseNodes, false))
            m_plan.profile.clear();
        this->session().setJob(JobSource::Plan, nullptr);
        m_text->showRevision({}); // or the next export would be marked as a change to this one
    });
    connect(&session, &Session::clusterChanged, this, &PlanPage::recompute);
    connect(&session, &Session::sourceChanged, this, [this] {
        if (m_preview && !m_worker.isBusy())
            m_finish->present(m_preview->plan, m_preview->made);
    });
    connect(m_wizard, &Wizard::profileChosen, this, [this](const std::string& id) {
        m_profileIsForTheseNodes = this->session().assessment() != nullptr;
        change({m_plan.target, id, m_plan.answers});
    });
    connect(m_wizard, &Wizard::targetChosen, this,
            [this](const std::string& id) { change({id, m_plan.profile, m_plan.answers}); });
    connect(m_wizard, &Wizard::answered, this, [this](const std::string& id, const std::optional<std::string>& answer) {
        if (answer)
            m_plan.answers[id] = *answer;
        else
            m_plan.answers.erase(id);
        recompute();
    });
    connect(m_verify->view(), &VerifyView::planAmended, this, &PlanPage::change);
    connect(m_text, &CodeEditor::cursorPositionChanged, this, &PlanPage::explainLine);
    recompute();
}

void PlanPage::addMenu(QMenuBar& bar) {
    QMenu* menu = bar.addMenu(tr("&Plan"));
    menu->addActions({m_save, m_copy});
    QAction* ask = makeAction(this, "askScheduler", tr("&Ask the scheduler…"), {}, [this] {
        session().showPage(objectName());
        m_wizard->showFinishStep();
    });
    menu->addAction(ask);
    connect(menu, &QMenu::aboutToShow, ask, [this, ask] { ask->setEnabled(m_finish->canAskScheduler()); });
    const auto showVerifyStep = [this] {
        session().showPage(objectName());
        m_wizard->showVerifyStep();
    };
    menu->addAction(makeAction(this, "verifyPlan", tr("&Verify on the fabric…"), {}, showVerifyStep));
    menu->addAction(makeAction(this, "openRun", tr("Open a &run…"), {}, [this, showVerifyStep] {
        showVerifyStep();
        m_verify->openRun();
    }));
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
        leave([this] {
            change(m_keptPlan = {});
            m_wizard->showFirstStep();
        });
    }));
}

void PlanPage::openFile(const QString& path) {
    auto plan = loadPlan(path.toStdString());
    if (!plan)
        return session().complain(plan.error());
    leave([this, path, opened = std::move(*plan)] {
        m_planFile = path;
        m_profileIsForTheseNodes = false;
        change(m_keptPlan = opened);
        session().showPage(objectName());
    });
}

void PlanPage::change(Plan plan) {
    m_plan = std::move(plan);
    recompute();
}

void PlanPage::recompute() {
    m_worker.run(
        [plan = m_plan, assessment = session().assessment()] {
            return previewPlan(plan, clusterOf(assessment), assessment ? &assessment->fabric : nullptr);
        },
        [this](Result<PlanPreview> preview) { present(std::move(preview)); });
}

void PlanPage::present(Result<PlanPreview> preview) {
    const Then waiting = std::exchange(m_whenCurrent, {});

    m_preview = preview ? std::make_shared<const PlanPreview>(std::move(*preview)) : nullptr;
    const bool hasText = m_preview && !m_preview->made.text.empty();
    session().setJob(JobSource::Plan, hasText ? JobPtr(m_preview, &m_preview->made.job) : nullptr);
    session().setPlan(m_preview && !m_preview->made.lacksProfile() ? std::optional(m_preview->plan) : std::nullopt);
    m_verify->setPlan(session().plan());
    m_text->showRevision(hasText ? qs(m_preview->made.text) : QString());
    Q_EMIT findingsChanged();
    explainLine();
    if (!m_preview)
        return m_headline->set(Mark::Error, sentence(preview.error().text()),
                               tr("Choose another profile, or use Plan > Start again."));
    const Export& made = m_preview->made;
    m_text->setFindings(made.verdict.findings, made.fileName, made.text);
    m_text->setPlaceholderText(made.lacksProfile() ? tr("The export appears here once you have chosen a profile.")
                                                   : tr("The export appears here as soon as it can be written."));
    m_wizard->setProfiles(m_preview->profiles, session().assessment() != nullptr,
                          made.profile.file.empty() ? made.profile.id : made.profile.file);
    m_wizard->setTargets(made.profile.targets, m_preview->plan.target);
    m_wizard->setQuestions(made.questions);
    m_finish->present(m_preview->plan, made);
    showHeadline();
    if (waiting)
        waiting();
}

void PlanPage::showHeadline() {
    const Export& made = m_preview->made;
    const Cluster* cluster = clusterOf(session().assessment());
    if (made.lacksProfile())
        return m_headline->set(Mark::Unknown, tr("Weft cannot tell which profile fits."),
                               sentence(*made.refusal) + tr(" Choose one below, or paste that output."));
    if (made.refusal)
        return m_headline->set(Mark::Error, tr("Not ready to save."), obstacleOf(made));
    std::size_t leftOut = 0;
    for (const LeftOut& group : made.leftOut)
        leftOut += group.nodes.size();
    const QString file = qs(quote(made.fileName));
    QString verdict =
        !cluster ? tr("%1 is not checked against any node.").arg(file)
        : cluster->synthetic
            ? tr("%1 is checked against this demo, but no real node.").arg(file)
            : tr("%1 was read back and checked against %2.").arg(file, qs(counted(made.verdict.judged.size(), "node")));
    if (leftOut > 0)
        verdict += u' ' + tr("It leaves out %1.").arg(qs(counted(leftOut, "node")));
    m_headline->set(std::max({markOf(made.verdict), cluster ? Mark::None : Mark::Unknown,
                              leftOut > 0 ? Mark::Warning : Mark::None}),
                    verdict, qs(made.profile.title) + QStringLiteral(". ") + sentence(verdictSummary(made.verdict)));
}

void PlanPage::explainLine() {
    QString why = tr("Choose a setting's line to see why it is there. F1 explains the variable.");
    if (m_preview)
        for (const Setting& setting : m_preview->made.job.settings)
            if (setting.nameSpan.line == m_text->currentLine() && !setting.reason.empty())
                why = qs(quote(setting.name) + ": ") + sentence(setting.reason) +
                      (setting.source.empty() ? QString() : tr(" Source: %1").arg(qs(setting.source)));
    m_why->setWords(why);
}

PageFindings PlanPage::findings() const {
    if (!m_preview || m_preview->made.text.empty())
        return {.status = tr("There is no export to check yet."), .open = false};
    const Verdict& verdict = m_preview->made.verdict;
    return {{m_preview, &verdict},
            {m_preview, &m_preview->made.job},
            {},
            markOf(verdict) >= Mark::Warning && !m_verify->isVisible()};
}

void PlanPage::reveal(const Finding& finding) {
    Page::reveal(finding);
    m_text->goToLine(finding.where.line);
}

QString PlanPage::topic() const {
    const QString variable = m_text->hasFocus() ? m_text->topicAtCursor() : QString();
    return variable.isEmpty() && m_preview ? qs(m_preview->plan.profile) : variable;
}

void PlanPage::withExport(const QString& verb, const std::function<void(const Export&)>& use) {
    if (m_worker.isBusy()) {
        m_whenCurrent = [this, verb, use] { withExport(verb, use); };
        return;
    }
    session().showPage(objectName());
    const std::shared_ptr<const PlanPreview> preview = m_preview;
    if (!preview || preview->made.text.empty())
        return m_wizard->showProblem();
    if (!preview->made.refusal || askToGoOn(this, tr("This export is not ready."), obstacleOf(preview->made), verb))
        use(preview->made);
}

void PlanPage::saveExport() {
    withExport(tr("Save anyway"), [this](const Export& made) {
        const QString path = askFileToSave(this, tr("Save the export"), qs(made.fileName));
        if (!path.isEmpty() &&
            session().tellSaved(path,
                                writeFile(path.toStdString(), sealed(made.text, Product::Export), made.executable)))
            m_keptPlan = m_plan;
    });
}

void PlanPage::savePlan(const Then& then) {
    const QString path = askFileToSave(this, tr("Save the plan"), m_planFile);
    const Plan settled = m_preview ? Plan{m_preview->plan.target, m_preview->plan.profile, m_plan.answers} : m_plan;
    if (path.isEmpty() || !session().tellSaved(path, weft::savePlan(settled, path.toStdString())))
        return;
    m_planFile = path;
    m_keptPlan = m_plan;
    if (then)
        then();
}

// A profile or a target is one click away; answers are work.
void PlanPage::leave(const Then& then) {
    if (m_plan.answers == m_keptPlan.answers)
        return then();
    askBeforeLosing(this, tr("Save the plan's answers first?"), [this](const Then& next) { savePlan(next); }, then);
}

} // namespace weft::ui
