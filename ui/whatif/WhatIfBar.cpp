#include "ui/whatif/WhatIfBar.h"

#include "catalog/Catalog.h"
#include "ui/theme/Icons.h"
#include "ui/widgets/Parts.h"
#include "ui/widgets/SettingsBox.h"
#include "ui/widgets/VersionBox.h"
#include "ui/widgets/Words.h"

#include <QBoxLayout>
#include <QCompleter>
#include <QKeyEvent>
#include <QLineEdit>
#include <QPainter>
#include <QProgressBar>
#include <QPushButton>
#include <QThreadPool>
#include <QToolButton>

namespace weft::ui {
namespace {

// Completes the name at the end of a line of several settings.
class VariableCompleter final : public QCompleter {
public:
    explicit VariableCompleter(QLineEdit* field) : QCompleter(variableNames(), field), m_field(field) {
        setCaseSensitivity(Qt::CaseInsensitive);
        setFilterMode(Qt::MatchContains);
    }

    QStringList splitPath(const QString& path) const override {
        const QString word = path.section(u' ', -1);
        return {word.size() < 2 ? QStringLiteral("=") : word};
    }

    QString pathFromIndex(const QModelIndex& index) const override {
        const QString before = m_field->text().left(m_field->text().lastIndexOf(u' ') + 1);
        return before + index.data().toString() + (before.endsWith(u"unset ") ? QString() : QStringLiteral("="));
    }

private:
    static QStringList variableNames() {
        QStringList names;
        for (const Variable& variable : catalog())
            if (variable.documented && !variable.name.ends_with('*'))
                names.append(qs(variable.name));
        return names;
    }

    QLineEdit* m_field;
};

// Freeing a copy of thousands of nodes takes long enough to be felt.
WhatIfBar::SupposedPtr shareSupposed(WhatIfBar::Supposed supposed) {
    return {new WhatIfBar::Supposed(std::move(supposed)),
            [](const WhatIfBar::Supposed* old) { QThreadPool::globalInstance()->start([old] { delete old; }); }};
}

WhatIfBar::SupposedPtr withVerdict(WhatIfBar::Supposed supposed) {
    supposed.verdict = std::make_shared<const Verdict>(supposed.whatIf->verdict());
    return shareSupposed(std::move(supposed));
}

// Up to here the rules take no time to speak of, and the findings come with the choices.
constexpr std::size_t mostNodesJudgedAtOnce = 128;

std::vector<Setting> settingsTyped(const QLineEdit& field) {
    return parseWhatIfChanges(field.text().toStdString(), {}, {}).value_or(WhatIfChanges()).settings;
}

} // namespace

// What stays the same from one key to the next. Only the worker's thread asks for the base.
class WhatIfBar::Groundwork {
public:
    Groundwork(AssessmentPtr seen, JobPtr given) : assessment(std::move(seen)), job(std::move(given)) {}

    Result<SupposedPtr> workOut(const WhatIfChanges& wanted, const QString& basis, const std::stop_token& stop) {
        if (!m_base)
            m_base = std::make_shared<const WhatIfBase>(assessment->cluster,
                                                        std::shared_ptr<const Fabric>(assessment, &assessment->fabric),
                                                        job ? *job : Job());
        return WhatIf::make(m_base, wanted, stop).map([&](const auto& whatIf) {
            Supposed supposed{assessment, whatIf, std::make_shared<const RailMatrix>(whatIf->matrix()), {}, basis};
            return (assessment->roster.size() <= mostNodesJudgedAtOnce ? withVerdict
                                                                       : shareSupposed)(std::move(supposed));
        });
    }

    const AssessmentPtr assessment;
    const JobPtr job;

private:
    std::shared_ptr<const WhatIfBase> m_base;
};

WhatIfBar::WhatIfBar(Session& session)
    : toggle(makeAction(this, "whatIf", tr("What &if…"), tr("Ctrl+I"), [this] { setOpen(toggle->isChecked()); })),
      togglePort(makeAction(this, "togglePort", {}, tr("Ctrl+D"), [this] { flipChosenPort(); })), m_session(session),
      m_variables(named(new QLineEdit, "whatIfVariables", tr("Variables to suppose"))),
      m_ports(named(new QLineEdit, "whatIfPorts", tr("Ports to suppose down"))),
      m_version(named(new VersionBox, "whatIfNccl", tr("NCCL version"))),
      m_ucx(named(new VersionBox(VersionBox::OfUcx()), "whatIfUcx", tr("UCX version"))),
      m_base(named(new SettingsBox, "whatIfBase", tr("Settings to start from"))),
      m_problem(named(new Label({}, Mark::Error), "whatIfProblem")),
      m_toPlan(button(tr("Add to the plan"), "addToPlan")),
      m_busy(named(new QProgressBar, "whatIfBusy", tr("Working it out"))) {
    setObjectName("whatIfBar");
    toggle->setCheckable(true);
    toggle->setStatusTip(tr("Try a variable, a version of NCCL or UCX, or a dead port. The snapshot stays as it is."));
    m_variables->setPlaceholderText(tr("type NAME=VALUE or unset NAME"));
    m_ports->setPlaceholderText(tr("NODES:DEVICE"));
    m_ports->setToolTip(tr("Such as gpu[01-04]:mlx5_0 or all:mlx5_0. Ctrl+D adds the chosen port."));
    m_variables->setCompleter(new VariableCompleter(m_variables));
    for (VersionBox* box : {m_version, m_ucx})
        box->setItemText(0, tr("Unchanged"));
    auto* close = named(new QToolButton, "closeWhatIf", tr("Close what if"));
    close->setIcon(icon("close", Mark::Muted));
    close->setToolTip(tr("Back to what was seen (Esc)"));
    close->setAutoRaise(true);
    QLabel* title = captionFor(tr("What if"), m_variables);
    title->setFont(headingFont(font()));
    auto* fields = row({title, m_variables, m_toPlan, captionFor(tr("Ports &down"), m_ports), m_ports,
                        captionFor(tr("NCC&L"), m_version), m_version, captionFor(tr("UC&X"), m_ucx), m_ucx,
                        captionFor(tr("Fro&m"), m_base), m_base, close});
    fields->setStretchFactor(m_variables, 5);
    fields->setStretchFactor(m_ports, 2);
    m_busy->setRange(0, 0);
    m_busy->setTextVisible(false);
    m_busy->setFixedHeight(em() * 2 / 5);
    QSizePolicy steady = m_busy->sizePolicy();
    steady.setRetainSizeWhenHidden(true);
    m_busy->setSizePolicy(steady);
    m_busy->hide();
    m_toPlan->setEnabled(false);
    m_toPlan->setToolTip(tr("Sets these variables in the plan's job"));
    auto* inner = column({fields, m_problem}, em() / 4);
    inner->setContentsMargins(em(), em() / 3, em(), 0);
    setLayout(column({inner, m_busy, rule()}, 0));
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
    m_problem->hide();
    hide();

    for (QLineEdit* field : {m_variables, m_ports}) {
        field->setFont(codeFont(font()));
        field->setClearButtonEnabled(true);
        connect(field, &QLineEdit::textChanged, this, &WhatIfBar::recompute);
    }
    for (const QComboBox* box : std::initializer_list<QComboBox*>{m_version, m_ucx, m_base})
        connect(box, &QComboBox::currentIndexChanged, this, &WhatIfBar::recompute);
    connect(m_toPlan, &QPushButton::clicked, this, &WhatIfBar::addToPlan);
    connect(m_variables, &QLineEdit::textChanged, this, [this] {
        m_toPlan->setEnabled(std::ranges::count(settingsTyped(*m_variables), Operation::Set, &Setting::operation) > 0);
    });
    connect(close, &QToolButton::clicked, toggle, &QAction::trigger);
    connect(m_ports, &QLineEdit::textChanged, this, &WhatIfBar::describePortAction);
    connect(&session, &Session::selectionChanged, this, &WhatIfBar::describePortAction);
    connect(&session, &Session::jobChanged, this, &WhatIfBar::recompute);
    connect(&session, &Session::clusterReplaced, this, [this] {
        setOpen(false);
        m_ports->clear();
    });
    connect(&session, &Session::clusterChanged, this, [this] {
        toggle->setEnabled(!m_session.node().empty() && !m_session.holdsBack());
        if (m_session.holdsBack())
            setOpen(false);
        describePortAction();
        m_groundwork.reset();
        take(nullptr);
        recompute();
    });
    toggle->setEnabled(false);
    describePortAction();
}

QPushButton* WhatIfBar::makeOpenButton() const {
    QPushButton* made = buttonFor(toggle);
    connect(toggle, &QAction::toggled, made, &QWidget::setHidden);
    return made;
}

QPushButton* WhatIfBar::makePortButton() const {
    QPushButton* made = buttonFor(togglePort, togglePort->iconText());
    connect(togglePort, &QAction::changed, made, [made, action = togglePort] { made->setText(action->iconText()); });
    return made;
}

PageFindings WhatIfBar::findingsOf(const SupposedPtr& supposed) {
    return {.verdict = supposed->verdict,
            .job = {supposed, &supposed->whatIf->job()},
            .status = supposed->verdict ? QString() : tr("Running the rules…"),
            .title = tr("Findings, if so")};
}

void WhatIfBar::suppose(const QString& variables, const QString& ports, const std::optional<Version>& nccl,
                        const std::optional<Version>& ucx) {
    m_variables->setText(variables);
    m_ports->setText(ports);
    m_version->setVersion(nccl);
    m_ucx->setVersion(ucx);
    setOpen(true);
}

void WhatIfBar::setApplies(bool applies) {
    const bool returns = applies && !m_applies;
    m_applies = applies;
    setVisible(applies && toggle->isChecked());
    if (returns)
        recompute();
}

void WhatIfBar::setOpen(bool open) {
    toggle->setChecked(open);
    if (open && !m_applies)
        m_session.showPage(QStringLiteral("cluster"));
    setVisible(open);
    if (open) {
        m_variables->setFocus();
        return recompute();
    }
    m_worker.abandon();
    take(nullptr);
}

QString WhatIfBar::chosenPort() const { return qs(m_session.node() + ":" + m_session.nic()); }

void WhatIfBar::describePortAction() {
    const bool isDown = toggle->isChecked() && m_ports->text().split(u' ').contains(chosenPort());
    togglePort->setText(isDown ? tr("Bring the chosen port back &up") : tr("Suppose the chosen port is &down"));
    togglePort->setIconText(isDown ? tr("Bring up") : tr("Take down"));
    togglePort->setEnabled(!m_session.nic().empty() && !m_session.holdsBack());
    togglePort->setStatusTip(togglePort->isEnabled() ? tr("Only in the what-if: %1").arg(chosenPort())
                                                     : tr("Choose a port first"));
}

void WhatIfBar::flipChosenPort() {
    QStringList ports = m_ports->text().split(u' ', Qt::SkipEmptyParts);
    if (ports.removeAll(chosenPort()) == 0 || !toggle->isChecked())
        ports.append(chosenPort());
    if (!toggle->isChecked() || !m_applies)
        setOpen(true);
    m_ports->setText(ports.join(u' '));
    describePortAction();
}

void WhatIfBar::recompute() {
    if (!toggle->isChecked() || !m_applies || !m_session.assessment())
        return;
    const auto wanted = parseWhatIfChanges(m_variables->text().toStdString(), m_ports->text().toStdString(),
                                           m_version->version(), m_ucx->version());
    // Half a name is no mistake while it is being typed.
    const std::chrono::milliseconds patience(wanted ? 0 : 700);
    const JobPtr job = m_base->job(m_session);
    if (!m_groundwork || m_groundwork->job != job)
        m_groundwork = std::make_shared<Groundwork>(m_session.assessment(), job);
    m_judge.abandon();
    m_worker.run(
        [groundwork = m_groundwork, basis = m_base->basis(m_session), wanted](const std::stop_token& stop) {
            return wanted.and_then(
                [&](const WhatIfChanges& parsed) { return groundwork->workOut(parsed, basis, stop); });
        },
        [this](const Result<SupposedPtr>& supposed) {
            complain(supposed ? QString() : sentence(supposed.error().text()));
            if (supposed)
                take(*supposed);
            runRules();
        },
        patience);
    showBusy();
}

// They cannot be stopped, so they wait for a pause in the typing.
void WhatIfBar::runRules() {
    if (m_supposed && !m_supposed->verdict)
        m_judge.run([supposed = m_supposed] { return withVerdict(*supposed); },
                    [this](SupposedPtr supposed) {
                        m_supposed = std::move(supposed);
                        showBusy();
                        Q_EMIT judged();
                    },
                    std::chrono::milliseconds(300));
    showBusy();
}

void WhatIfBar::showBusy() {
    const bool takesLong = m_session.assessment() && m_session.assessment()->roster.size() > mostNodesJudgedAtOnce;
    m_busy->setVisible(takesLong && (m_worker.isBusy() || m_judge.isBusy()));
}

// The plan can set a variable, but not unset one, so those stay supposed.
void WhatIfBar::addToPlan() {
    std::vector<Setting> last;
    for (const Setting& setting : settingsTyped(*m_variables)) {
        std::erase_if(last, [&setting](const Setting& earlier) { return earlier.name == setting.name; });
        last.push_back(setting);
    }
    Names assignments;
    Names left;
    for (const Setting& setting : last) {
        if (setting.operation == Operation::Set)
            assignments.push_back(setting.name + "=" + *setting.value);
        else
            left.push_back("unset " + setting.name);
    }
    m_variables->setFocus();
    m_variables->setText(qs(join(left, " ")));
    if (assignments.empty())
        return;
    m_base->setCurrentIndex(0);
    m_session.addToPlan(assignments);
    m_session.tell(Mark::Good, tr("The plan now sets %1.").arg(qs(quotedList(assignments))));
}

void WhatIfBar::complain(const QString& problem) {
    m_problem->setWords(m_supposed ? problem + u' ' + tr("The last answer is still shown.") : problem);
    m_problem->setHidden(problem.isEmpty());
}

void WhatIfBar::take(SupposedPtr supposed) {
    describePortAction();
    m_judge.abandon();
    showBusy();
    if (std::exchange(m_supposed, std::move(supposed)) != m_supposed)
        Q_EMIT changed();
}

void WhatIfBar::paintEvent(QPaintEvent* /*event*/) {
    QPainter(this).fillRect(rect(), tint(colourOf(Mark::Note, palette()), palette()));
}

void WhatIfBar::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Escape)
        setOpen(false);
    else
        QWidget::keyPressEvent(event);
}

} // namespace weft::ui
