#pragma once

#include "ui/learn/Classroom.h"
#include "ui/widgets/Article.h"
#include "ui/widgets/Parts.h"

class QToolButton;

namespace weft::ui {

// The course as a card for each chapter, beside the chosen lab.
class LabsView : public QWidget {
    Q_OBJECT
public:
    explicit LabsView(Classroom& classroom);

    // Even before the course has loaded.
    void choose(const std::string& id);

Q_SIGNALS:
    void linkChosen(const QString& target);
    void startWanted(const QString& id);

private:
    void makeCards();
    QWidget* makeCard(const std::string& chapter);
    const learn::Lab* chosenLab() const;
    void present();

    Classroom& m_classroom;
    std::string m_chosen; // empty for the one to go on with
    std::map<std::string, QToolButton*> m_labs;
    std::map<std::string, Label*> m_counts; // by chapter
    QScrollArea* m_cards = named(scrolling(column({})), "labs", tr("Labs"));
    Article* m_story = named(new Article, "labStory", tr("The lab"));
    QPushButton* m_start = button(tr("&Start the lab again"), "startLab", Emphasis::Main);
};

} // namespace weft::ui
