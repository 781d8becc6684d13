#include "ui/learn/LabBar.h"

#include "ui/widgets/Words.h"

#include <QBoxLayout>
#include <QPainter>
#include <QPushButton>

namespace weft::ui {

LabBar::LabBar(Classroom& classroom, const LabCommands& commands, QWidget* parent)
    : QWidget(parent), m_classroom(classroom) {
    named(this, "labBar", tr("The lab under way"));
    auto* words = column({m_title, m_words}, 2);
    auto* layout = padded(row({m_icon, words, buttonFor(commands.back), buttonFor(commands.hint),
                               buttonFor(commands.grade, {}, Emphasis::Main), buttonFor(commands.leave, tr("Leave"))}),
                          em(), em() / 3);
    layout->setStretchFactor(words, 1);
    setLayout(layout);
    connect(&classroom, &Classroom::labChanged, this, [this] { say(Mark::Note, {}); });
    connect(&classroom, &Classroom::graded, this, &LabBar::sayGrade);
    connect(&classroom, &Classroom::gradeOutdated, this, [this] {
        if (m_mark != Mark::Note) // a hint stays
            say(Mark::Note, tr("The job has changed since it was graded."));
    });
    connect(&classroom, &Classroom::hinted, this,
            [this] { say(Mark::Note, qs(m_classroom.store().hintsTaken(*m_classroom.lab()).back())); });
    hide();
}

void LabBar::setMakesWay(bool makesWay) {
    m_makesWay = makesWay;
    setVisible(m_classroom.lab() && !m_makesWay);
}

void LabBar::say(Mark mark, const QString& words) {
    const learn::Lab* lab = m_classroom.lab();
    m_mark = mark;
    m_icon->setMark(mark == Mark::Note ? Mark::None : mark);
    m_title->setWords(lab ? tr("Lab: %1").arg(qs(lab->title)) : QString());
    m_words->setWords(words);
    m_words->setHidden(words.isEmpty());
    setMakesWay(m_makesWay);
    update();
}

void LabBar::sayGrade() {
    const learn::Grade& grade = *m_classroom.grade();
    const QString more = grade.passed                ? tr("Go back to the lab to read what lay behind it.")
                         : !grade.remark.empty()     ? qs(grade.remark)
                         : !grade.objections.empty() ? sentence(grade.objections.front().finding.message)
                                                     : QString();
    say(grade.passed ? Mark::Good : Mark::Warning, (qs(grade.summary) + u' ' + more).trimmed());
}

void LabBar::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), tint(colourOf(m_mark, palette()), palette()));
    painter.fillRect(0, height() - 1, width(), 1, ruleColour(palette()));
}

} // namespace weft::ui
