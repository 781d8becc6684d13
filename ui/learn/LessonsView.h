#pragma once

#include "ui/learn/Classroom.h"
#include "ui/widgets/Parts.h"
#include "ui/widgets/TableView.h"

namespace weft::ui {

class LessonsView : public QWidget {
    Q_OBJECT
public:
    explicit LessonsView(Classroom& classroom);

    void choose(const std::string& id);

Q_SIGNALS:
    // "lab/ID" or "drill/TOPIC".
    void linkChosen(const QString& target);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void listLessons();
    void noteRead();
    void present(const learn::Lesson& lesson);
    QLayout* practiceFor(const learn::Lesson& lesson);

    Classroom& m_classroom;
    std::vector<learn::Lesson> m_lessons;
    int m_chosen = -1;
    TableView* m_list = named(new TableView, "lessons", tr("Lessons"));
    QScrollArea* m_page = named(scrolling(column({})), "lesson", tr("The lesson"));
};

} // namespace weft::ui
