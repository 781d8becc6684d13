#pragma once

#include "ui/plan/QuestionField.h"

#include <array>
#include <map>

class QBoxLayout;

namespace weft::ui {

class Disclosure;

// The questions of one step: the open ones, those that most jobs answer, a line for each main fact, and the rest folded
// away. Fields outlive an update, and keep their place while they are on screen.
class QuestionForm : public QWidget {
    Q_OBJECT
public:
    // `lead` comes after the open questions, and may be null.
    QuestionForm(QWidget* lead, const char* foldName);

    void setQuestions(const std::vector<Question>& questions);
    // Unfolds it, and gives it the focus.
    QWidget* reveal(const std::string& id);

Q_SIGNALS:
    // No answer returns to the pre-filled one.
    void answered(const std::string& id, const std::optional<std::string>& answer);

private:
    enum class Tier : std::uint8_t { Open, Usual, Line, Folded };
    struct Placed {
        QuestionField* field = nullptr;
        Tier tier = Tier::Folded;
    };

    static Tier tierOf(const Question& question);
    Placed placeFor(const Question& question);

    std::array<QBoxLayout*, 4> m_lists{}; // by tier
    Disclosure* m_more = nullptr;
    std::map<std::string, Placed> m_fields;
};

} // namespace weft::ui
