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

Result<WhatIfBar::SupposedPtr> workOut(const AssessmentPtr& assessment, const JobPtr& job, const WhatIfChanges& wanted,
                                       const QString& basis) {
    // Freeing a copy of thousands of nodes takes long enough to be felt.
    const auto dispose = [](const WhatIfBar::Supposed* old) {
        QThreadPool::globalInstance()->start([old] { delete old; });
    };
    return WhatIf::make(assessment->cluster, job ? *job : Job(), wanted).map([&](const auto& whatIf) {
        return WhatIfBar::SupposedPtr(
            new WhatIfBar::Supposed{assessment, whatIf, whatIf->matrix(), whatIf->verdict(), basis}, dispose);
    });
}

} // namespace

WhatIfBar::WhatIfBar(Session& session)
    : toggle(makeAction(this, "whatIf", tr("What &if…"), tr("Ctrl+I"), [this] { setOpen(toggle->isChecked()); })),
      togglePort(makeAction(this, "togglePort", {}, tr("Ctrl+D"), [this] { flipChosenPort(); })), m_session(session),
      m_variables(named(new QLineEdit, "whatIfVariables", tr("Variables to suppose"))),
      m_ports(named(new QLineEdit, "whatIfPorts", tr("Ports to suppose down"))),
      m_version(named(new VersionBox, "whatIfNccl", tr("NCCL version"))),
      m_base(named(new SettingsBox, "whatIfBase", tr("Settings to start from"))),
      m_problem(named(new Label({}, Mark::Error), "whatIfProblem")) {
    setObjectName("whatIfBar");
    toggle->setCheckable(true);
    toggle->setStatusTip(tr("Try a variable, an NCCL version or a dead port. The snapshot stays as it is."));
    m_variables->setPlaceholderText(tr("type NAME=VALUE or unset NAME"));
    m_ports->setPlaceholderText(tr("NODES:DEVICE"));
    m_ports->setToolTip(tr("Such as gpu[01-04]:mlx5_0 or all:mlx5_0. Ctrl+D adds the chosen port."));
    m_variables->setCompleter(new VariableCompleter(m_variables));
    m_version->setItemText(0, tr("Unchanged"));
    auto* close = named(new QToolButton, "closeWhatIf", tr("Close what if"));
    close->setIcon(icon("close", Mark::Muted));
    close->setToolTip(tr("Back to what was seen (Esc)"));
    close->setAutoRaise(true);
    QLabel* title = captionFor(tr("What if"), m_variables);
    title->setFont(headingFont(font()));
    auto* fields = row({title, m_variables, captionFor(tr("Ports &down"), m_ports), m_ports,
                        captionFor(tr("NCC&L"), m_version), m_version, captionFor(tr("Fro&m"), m_base), m_base, close});
    fields->setStretchFactor(m_variables, 5);
    fields->setStretchFactor(m_ports, 2);
    setLayout(column({padded(column({fields, m_problem}, em() / 4), em(), em() / 3), rule()}, 0));
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
    m_problem->hide();
    hide();

    for (QLineEdit* field : {m_variables, m_ports}) {
        field->setFont(codeFont(font()));
        field->setClearButtonEnabled(true);
        connect(field, &QLineEdit::textChanged, this, &WhatIfBar::recompute);
    }
    for (const QComboBox* box : std::initializer_list<QComboBox*>{m_version, m_base})
        connect(box, &QComboBox::currentIndexChanged, this, &WhatIfBar::recompute);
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
    return {.verdict = {supposed, &supposed->verdict},
            .job = {supposed, &supposed->whatIf->job()},
            .title = tr("Findings, if so")};
}

void WhatIfBar::suppose(const QString& variables, const QString& ports, const std::optional<Version>& nccl) {
    m_variables->setText(variables);
    m_ports->setText(ports);
    m_version->setVersion(nccl);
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
    const auto wanted =
        parseWhatIfChanges(m_variables->text().toStdString(), m_ports->text().toStdString(), m_version->version());
    // Half a name is no mistake while it is being typed.
    const std::chrono::milliseconds patience(wanted ? 0 : 700);
    m_worker.run(
        [assessment = m_session.assessment(), job = m_base->job(m_session), basis = m_base->basis(m_session), wanted] {
            return wanted.and_then(
                [&](const WhatIfChanges& parsed) { return workOut(assessment, job, parsed, basis); });
        },
        [this](const Result<SupposedPtr>& supposed) {
            complain(supposed ? QString() : sentence(supposed.error().text()));
            if (supposed)
                take(*supposed);
        },
        patience);
}

void WhatIfBar::complain(const QString& problem) {
    m_problem->setWords(m_supposed ? problem + u' ' + tr("The last answer is still shown.") : problem);
    m_problem->setHidden(problem.isEmpty());
}

void WhatIfBar::take(SupposedPtr supposed) {
    describePortAction();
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
