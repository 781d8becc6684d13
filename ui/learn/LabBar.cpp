#include "ui/learn/LabBar.h"

#include "ui/theme/Icons.h"
#include "ui/widgets/Words.h"

#include <QBoxLayout>
#include <QPainter>
#include <QPushButton>
#include <QToolButton>

namespace weft::ui {
namespace {

QString outcomeOfRun(const learn::Grade& grade) {
    const QString more = !grade.signs.empty() ? qs(join(grade.signs, " "))
                         : !grade.objections.empty() && grade.objections.front().finding.rule.empty()
                             ? sentence(grade.objections.front().finding.message)
                             : QString();
    return (qs(grade.summary) + u' ' + more).trimmed();
}

} // namespace

LabBar::LabBar(OpenLab& lab, const LabCommands& commands) : m_lab(lab) {
    named(this, "labBar", tr("The lab under way"));
    auto* title = named(heading(lab.name() + qs("  ·  ") + qs(lab.lab().title)), "labBarTitle");
    title->setWordWrap(false);
    title->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    const std::array steps{std::pair{tr("Look"), commands.nodes}, std::pair{tr("Name the cause"), commands.cause},
                           std::pair{tr("Mend"), lab.lab().actions.empty() ? commands.job : commands.cause},
                           std::pair{tr("Run again"), commands.run}};
    auto* way = row({}, 2);
    for (std::size_t i = 0; i < steps.size(); ++i) {
        auto* step = m_steps[i] = named(new QToolButton, ("labStep" + std::to_string(i + 1)).c_str());
        step->setText(QStringLiteral("%1  %2").arg(i + 1).arg(steps[i].first));
        step->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
        step->setAutoRaise(true);
        connect(step, &QToolButton::clicked, steps[i].second, &QAction::trigger);
        way->addWidget(step);
    }
    auto* top = row({title, way, row({buttonFor(commands.hint), buttonFor(commands.leave, tr("Leave"))})}, em());
    top->setStretchFactor(title, 1);
    auto* news = row({m_icon, m_words});
    news->setStretchFactor(m_words, 1);
    m_news = widgetOf(news);
    setLayout(padded(column({top, m_news}, em() / 4), em(), em() / 3));
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);

    connect(&lab, &OpenLab::changed, this, [this] {
        if (m_lab.isRunning() || m_lab.sitting().passed)
            m_hint.clear();
        present();
    });
    connect(&lab, &OpenLab::hinted, this, [this] {
        m_hint = qs(m_lab.classroom().store().hintsTaken(m_lab.lab()).back());
        present();
    });
    present();
}

void LabBar::setBrief(bool isBrief) {
    m_isBrief = isBrief;
    present();
}

void LabBar::present() {
    const learn::Sitting& sitting = m_lab.sitting();
    const auto& grade = m_lab.grade();
    const std::array isDone{sitting.hasNamedCause, sitting.hasNamedCause, sitting.passed || (grade && grade->isMended),
                            sitting.passed};
    for (std::size_t i = 0; i < m_steps.size(); ++i) {
        m_steps[i]->setIcon(isDone[i] ? icon("good", Mark::Good) : icon("next", Mark::Muted));
        m_steps[i]->setAccessibleDescription(isDone[i] ? tr("done") : QString());
    }
    const bool showsGrade = grade && m_hint.isEmpty() && !m_lab.isRunning();
    m_icon->setMark(!showsGrade ? Mark::Note : grade->passed ? Mark::Good : Mark::Warning);
    m_words->setWords(m_lab.isRunning() ? tr("Running…") : showsGrade ? outcomeOfRun(*grade) : m_hint);
    m_news->setHidden(m_isBrief || m_words->words().isEmpty());
}

void LabBar::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), tint(labColour(palette()), palette()));
    painter.fillRect(0, height() - 2, width(), 2, labColour(palette()));
}

} // namespace weft::ui
