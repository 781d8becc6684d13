#include "ui/learn/SittingView.h"

#include "learn/Causes.h"
#include "report/LearnText.h"
#include "ui/learn/LabStory.h"
#include "ui/widgets/Words.h"

#include <QBoxLayout>
#include <QButtonGroup>
#include <QCheckBox>
#include <QPushButton>
#include <QRadioButton>
#include <QScrollArea>
#include <QScrollBar>
#include <QSplitter>

namespace weft::ui {
namespace {

QString choiceText(const std::string& text) { return qs(replaceAll(replaceAll(printable(text), "&", "&&"), "`", "")); }

QLayout* labStep(int number, const QString& title, QLayout* content) {
    content->setContentsMargins(em(), 0, 0, 0);
    return column({heading(QStringLiteral("%1  %2").arg(number).arg(title)), content}, em() / 3);
}

} // namespace

SittingView::SittingView(OpenLab& lab, const LabCommands& commands)
    : m_lab(lab), m_causes(new QButtonGroup(this)), m_runEarly(buttonFor(commands.run)),
      m_run(buttonFor(commands.run, {}, Emphasis::Main)) {
    auto* last = row({m_runEarly, m_run, m_cost, m_solution});
    last->setStretchFactor(m_cost, 1);
    auto* steps =
        column({labStep(1, tr("Look"),
                        row({buttonFor(commands.nodes, tr("The nodes")), buttonFor(commands.log, tr("The log")),
                             buttonFor(commands.job, tr("The job")), Stretch{}})),
                labStep(2, tr("Name the cause"), makeCauses(commands)), labStep(3, tr("Mend"), makeRepairs(commands)),
                labStep(4, tr("Run again"), last), Stretch{}},
               em());
    auto* split = splitter(Qt::Horizontal, "sittingSplitter", m_story, scrolling(padded(steps, em() * 3 / 2, em())));
    split->setSizes({4700, 5300});
    setLayout(column({split}));
    setFocusProxy(m_story);

    connect(m_story, &Article::linkChosen, this, &SittingView::linkChosen);
    connect(m_solution, &QPushButton::clicked, this, &SittingView::showSolution);
    connect(&lab, &OpenLab::changed, this, &SittingView::present);
    connect(&lab, &OpenLab::startedOver, this, [this] { m_showsSolution = false; });
    connect(&lab.classroom(), &Classroom::courseChanged, this, &SittingView::present);
    present();
}

QLayout* SittingView::makeCauses(const LabCommands& commands) {
    auto* choices = column({}, em() / 4);
    for (const learn::Cause& cause : m_lab.lab().causes) {
        auto* choice = new QRadioButton(choiceText(cause.text));
        choice->setObjectName(qs("cause-" + learn::letterOf(m_lab.lab(), cause)));
        m_causes->addButton(choice, choices->count());
        choices->addWidget(choice);
    }
    connect(m_causes, &QButtonGroup::idToggled, this,
            [this] { m_name->setEnabled(m_causes->checkedButton() != nullptr); });
    connect(m_name, &QPushButton::clicked, this, [this] {
        m_story->setFocus();
        m_lab.nameCause(m_lab.lab().causes.at(static_cast<std::size_t>(m_causes->checkedId())));
    });
    m_name->setToolTip(tr("Choose one first. A wrong one costs the clean pass."));
    m_naming = widgetOf(row({m_name, buttonFor(commands.findings), Stretch{}}));
    return column({choices, m_reply, m_naming});
}

QLayout* SittingView::makeRepairs(const LabCommands& commands) {
    auto* repairs = column({}, em() / 4);
    for (const learn::LabAction& action : m_lab.lab().actions) {
        auto* box = m_actions.emplace_back(new QCheckBox(choiceText(action.text)));
        box->setObjectName(qs(action.id));
        connect(box, &QCheckBox::clicked, this,
                [this, id = action.id](bool taken) { m_lab.setActionTaken(id, taken); });
        repairs->addWidget(box);
    }
    repairs->addLayout(row({buttonFor(commands.job), Stretch{}}));
    return repairs;
}

void SittingView::presentCauses() {
    const learn::Sitting& sitting = m_lab.sitting();
    const learn::Cause* last = nullptr;
    m_causes->setExclusive(false);
    for (int i = 0; i < m_causes->buttons().size(); ++i) {
        const learn::Cause& cause = m_lab.lab().causes[static_cast<std::size_t>(i)];
        const bool isNamed = sitting.hasNamedCause && cause.isRight;
        const bool isRuledOut = contains(sitting.ruledOut, cause.text);
        QAbstractButton* choice = m_causes->button(i);
        QFont struck = font();
        struck.setStrikeOut(isRuledOut);
        choice->setFont(struck);
        choice->setEnabled(isNamed || (!sitting.hasNamedCause && !isRuledOut));
        choice->setChecked(isNamed || (choice->isChecked() && choice->isEnabled()));
        if (isNamed || (!sitting.hasNamedCause && isRuledOut && cause.text == sitting.ruledOut.back()))
            last = &cause;
    }
    m_causes->setExclusive(true);
    m_reply->setTone(sitting.hasNamedCause ? Mark::Good : Mark::Warning);
    m_reply->setWords(last ? qs(learn::replyTo(*last)) : QString());
    m_reply->setVisible(last != nullptr);
    m_naming->setVisible(!sitting.hasNamedCause);
    m_name->setEnabled(std::ranges::any_of(m_causes->buttons(), &QAbstractButton::isChecked));
}

void SittingView::present() {
    const learn::Sitting& sitting = m_lab.sitting();
    presentCauses();
    for (QCheckBox* box : std::as_const(m_actions))
        box->setChecked(contains(sitting.actions, box->objectName().toStdString()));
    m_run->setVisible(sitting.hasNamedCause);
    m_runEarly->setVisible(!sitting.hasNamedCause);
    const learn::LabRecord record = m_lab.classroom().store().progress().of(m_lab.lab().id);
    const std::string cost = learn::costOf(record);
    m_cost->setWords(record.passed || cost.empty() ? QString() : tr("So far: %1.").arg(qs(cost)));
    m_solution->setEnabled(!m_showsSolution);
    const int scroll = m_story->verticalScrollBar()->value();
    m_story->setBlocks(labStory(m_lab, m_showsSolution));
    m_story->verticalScrollBar()->setValue(scroll);
}

void SittingView::showSolution() {
    if (!m_lab.sitting().passed &&
        !askToGoOn(this, tr("Show the solution?"), tr("You can still pass the lab, but not cleanly."), tr("Show it")))
        return;
    m_showsSolution = true;
    m_lab.noteSolutionSeen();
}

} // namespace weft::ui
