#pragma once

#include "profile/Question.h"

#include <QWidget>

#include <map>

class QBoxLayout;

namespace weft::ui {

class QuestionField;

// The questions of one step. Fields outlive an update, so that typing is never interrupted.
class QuestionForm : public QWidget {
    Q_OBJECT
public:
    explicit QuestionForm(Step step);

    // Takes those of its own step.
    void setQuestions(const std::vector<Question>& questions);
    QWidget* field(const std::string& id) const;
    bool isEmpty() const { return m_fields.empty(); }

Q_SIGNALS:
    // No answer returns to the pre-filled one.
    void answered(const std::string& id, const std::optional<std::string>& answer);

private:
    Step m_step;
    QBoxLayout* m_list;
    std::map<std::string, QuestionField*> m_fields;
};

} // namespace weft::ui
