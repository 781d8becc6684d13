#pragma once

#include "profile/Question.h"
#include "ui/widgets/Parts.h"

class QCheckBox;
class QComboBox;
class QLineEdit;
class QToolButton;

namespace weft::ui {

// One question. Its height does not depend on the answer, so that typing moves nothing.
class QuestionField final : public QWidget {
public:
    // No answer returns to the pre-filled one.
    using Answered = std::function<void(std::optional<std::string>)>;

    QuestionField(const Question& question, Answered answered);

    bool canAsk(const Question& question) const;
    void ask(const Question& question);
    // With a caption, it shrinks to one line that has the answer and Change. Without, it is whole again.
    void foldTo(const QString& caption);
    // Says under the title what happens for want of an answer.
    void warn(const QString& consequence);
    const Question& question() const { return m_question; }

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    QWidget* makeEditor();
    void showAnswer();

    Question m_question;
    Answered m_answered;
    MarkIcon* m_problem;
    Label* m_title = new Label;
    Label* m_warning = new Label({}, Mark::Warning);
    QToolButton* m_reset;
    QWidget* m_whole;
    QWidget* m_line;
    Label* m_caption = new Label({}, Mark::Muted);
    Label* m_value;
    QCheckBox* m_flag = nullptr;
    QComboBox* m_list = nullptr;
    QLineEdit* m_text = nullptr;
};

// A required answer is missing, or the answer is unusable.
inline bool blocksExport(const Question& question) { return !question.problem.empty(); }
// "Caption  value  Change", where the button is named `name`.
QWidget* changeLine(Label* caption, Label* value, const std::string& name, const std::function<void()>& change);

} // namespace weft::ui
