#pragma once

#include "export/Export.h"
#include "ui/plan/NodeChoice.h"
#include "ui/plan/ProfileChoice.h"
#include "ui/plan/QuestionForm.h"

class QPushButton;
class QStackedWidget;

namespace weft::ui {

class StepStrip;

// Where, What and Review, which can be taken in any order.
class Wizard : public QWidget {
    Q_OBJECT
public:
    enum Stage : std::uint8_t { Where, What, Review };

    // `finish` ends the last step.
    explicit Wizard(QWidget* finish);

    NodeChoice& nodes() const { return *m_nodes; }
    ProfileChoice& profiles() const { return *m_profiles; }
    void present(const Export& made, const std::string& target);
    void showStage(Stage stage);
    // Goes to the first question that stands in the way of an export, or else to the profile.
    void showProblem();

Q_SIGNALS:
    void targetChosen(const std::string& id);
    void answered(const std::string& id, const std::optional<std::string>& answer);

private:
    void followStage();
    void showHint();

    StepStrip* m_steps;
    QStackedWidget* m_contents;
    NodeChoice* m_nodes = new NodeChoice;
    ProfileChoice* m_profiles = new ProfileChoice;
    std::array<QuestionForm*, 3> m_forms;
    Label* m_hint = named(new Label({}, Mark::Muted), "questionHint");
    QPushButton* m_back;
    QPushButton* m_next;
    std::optional<Question> m_problem;
};

} // namespace weft::ui
