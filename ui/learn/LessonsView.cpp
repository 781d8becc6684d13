#include "ui/learn/LessonsView.h"

#include "ui/learn/Figures.h"
#include "ui/widgets/Words.h"

#include <QBoxLayout>
#include <QPushButton>
#include <QScrollArea>
#include <QSplitter>

namespace weft::ui {
namespace {

void addLessonSection(QBoxLayout& page, const learn::Lesson::Section& section) {
    page.addSpacing(em() / 3);
    page.addWidget(heading(qs(section.heading)));
    for (const std::string_view paragraph : splitLines(section.text))
        page.addWidget(new Label(qs(paragraph)));
    if (!section.drawing.empty())
        page.addLayout(
            column({new PictureView(section.picture, qs(section.caption)), new Label(qs(section.caption), Mark::Muted)},
                   em() / 3));
    if (!section.code.empty())
        page.addWidget(new Listing(qs(section.code)));
}

} // namespace

LessonsView::LessonsView(Classroom& classroom) : m_classroom(classroom) {
    for (const std::string& id : learn::lessonIds())
        if (auto lesson = learn::loadLesson(id))
            m_lessons.push_back(std::move(*lesson));
    m_page->setFocusPolicy(Qt::StrongFocus); // to scroll by keyboard
    auto* split = splitter(Qt::Horizontal, "lessonsSplitter", m_list, m_page);
    split->setSizes({2800, 7200});
    setLayout(column({split}));
    setFocusProxy(m_list);
    connect(m_list, &TableView::rowChosen, this,
            [this](int row) { choose(m_lessons.at(static_cast<std::size_t>(row)).id); });
    connect(&classroom, &Classroom::progressChanged, this, &LessonsView::listLessons);
    listLessons();
}

void LessonsView::showEvent(QShowEvent* /*event*/) {
    if (m_chosen < 0)
        choose(m_lessons.front().id);
}

void LessonsView::choose(const std::string& id) {
    const auto lesson = std::ranges::find(m_lessons, id, &learn::Lesson::id);
    if (lesson == m_lessons.end())
        return;
    m_chosen = static_cast<int>(lesson - m_lessons.begin());
    present(*lesson);
    m_list->chooseRow(m_chosen);
}

void LessonsView::noteRead() {
    m_classroom.record(
        [this](learn::ProgressStore& store) { store.noteRead(m_lessons.at(static_cast<std::size_t>(m_chosen))); });
}

void LessonsView::listLessons() {
    Table table{.columns = {{"Lesson"}}};
    for (const learn::Lesson& lesson : m_lessons)
        table.rows.push_back(
            {{lesson.title},
             contains(m_classroom.store().progress().lessonsRead, lesson.id) ? Mark::Good : Mark::None});
    m_list->setTable(std::move(table));
    m_list->chooseRow(m_chosen);
}

void LessonsView::present(const learn::Lesson& lesson) {
    auto* page =
        column({named(heading(qs(lesson.title), 1.3), "lessonTitle"), new Label(qs(lesson.summary), Mark::Muted)},
               em() * 2 / 3);
    for (const learn::Lesson::Section& section : lesson.sections)
        addLessonSection(*page, section);
    page->addSpacing(em() / 3);
    page->addLayout(practiceFor(lesson));
    page->addStretch();
    QWidget* text = widgetOf(page);
    text->setFixedWidth(48 * em());
    m_page->takeWidget()->deleteLater();
    m_page->setWidget(widgetOf(padded(row({text, Stretch{}}), em() * 3 / 2, em())));
}

QLayout* LessonsView::practiceFor(const learn::Lesson& lesson) {
    auto* buttons = row({});
    const auto offer = [&](const QString& text, const char* name, const std::string& target) {
        QPushButton* step = button(text, name);
        connect(step, &QPushButton::clicked, this, [this, target] {
            noteRead();
            if (!target.empty())
                Q_EMIT linkChosen(qs(target));
        });
        buttons->addWidget(step);
    };
    // These stand at its end, so whoever presses one has got there.
    offer(tr("Mark as read"), "lessonRead", "");
    if (const learn::Lab* lab = learn::nextLab(m_classroom.course(), m_classroom.store().progress(), lesson.id))
        offer(tr("Try it in a lab"), "lessonLab", "lab/" + lab->id);
    if (!lesson.drill.empty())
        offer(tr("Drill it"), "lessonDrill", "drill/" + lesson.drill);
    buttons->addStretch();
    return buttons;
}

} // namespace weft::ui
