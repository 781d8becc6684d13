#include "ui/plan/QuestionForm.h"

#include "ui/widgets/Parts.h"
#include "ui/widgets/Words.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QLineEdit>
#include <QToolButton>
#include <QWheelEvent>

namespace weft::ui {

class QuestionField final : public QWidget {
public:
    using Answered = std::function<void(std::optional<std::string>)>;

    QuestionField(const Question& question, Answered answered)
        : m_kind(question.kind), m_choices(question.choices), m_answered(std::move(answered)), m_title(new Label),
          m_reset(named(new QToolButton, ("reset-" + question.id).c_str())), m_note(new Label({}, Mark::Muted)),
          m_problem(named(new Label({}, Mark::Error), ("problem-" + question.id).c_str())) {
        QWidget* editor = named(makeEditor(), ("answer-" + question.id).c_str(), qs(question.text));
        setFocusProxy(editor);
        m_reset->setText(tr("Reset"));
        m_reset->setToolTip(tr("Go back to the pre-filled answer"));
        m_reset->setAutoRaise(true);
        m_reset->setMaximumHeight(em() * 4 / 3);
        m_title->setMinimumHeight(em() * 4 / 3);
        connect(m_reset, &QToolButton::clicked, this, [this] { m_answered(std::nullopt); });
        auto* title = m_flag ? row({editor, m_title, m_reset}) : row({m_title, m_reset});
        title->setStretchFactor(m_title, 1);
        setLayout(m_flag ? column({title, m_problem, m_note}, 3) : column({title, editor, m_problem, m_note}, 3));
    }

    bool canAsk(const Question& question) const {
        return question.kind == m_kind &&
               std::ranges::equal(question.choices, m_choices,
                                  [](const auto& a, const auto& b) { return a.id == b.id && a.label == b.label; });
    }

    void ask(const Question& question) {
        m_title->setWords(qs(question.text));
        m_reset->setVisible(question.given);
        const bool isMissing = question.required && question.answer.empty();
        m_problem->setWords(question.problem.empty() && isMissing ? tr("This needs an answer.")
                                                                  : sentence(question.problem));
        m_problem->setHidden(m_problem->words().isEmpty());
        const QString why =
            question.given || question.reason.empty() ? QString() : tr("Pre-filled: %1").arg(qs(question.reason));
        m_note->setWords((sentence(question.help) + u'\n' + why).trimmed());
        m_note->setHidden(m_note->words().isEmpty());
        m_hasPrefill = !question.prefilled.empty();

        const QString answer = qs(question.answer);
        const bool isBeingRetyped = question.given && m_text && m_text->hasFocus() && m_text->text().isEmpty();
        if (m_flag)
            m_flag->setChecked(answer == u"yes");
        else if (!m_text)
            m_list->setCurrentIndex(m_list->findData(answer));
        else if (m_text->text().trimmed() != answer.trimmed() && !isBeingRetyped) {
            m_text->setText(answer);
            m_text->setCursorPosition(0);
        }
    }

private:
    QWidget* makeEditor() {
        if (m_kind == Question::Kind::Flag) {
            m_flag = new QCheckBox;
            connect(m_flag, &QCheckBox::clicked, this, [this](bool on) { m_answered(on ? "yes" : "no"); });
            return m_flag;
        }
        if (m_kind == Question::Kind::Choice || !m_choices.empty()) {
            m_list = new ScrollProofComboBox;
            m_list->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
            const bool isFree = m_kind != Question::Kind::Choice;
            for (const Question::Option& option : m_choices)
                m_list->addItem(qs(isFree || option.label.empty() ? option.id : option.label), qs(option.id));
            m_list->setEditable(isFree);
            m_list->setInsertPolicy(QComboBox::NoInsert);

            connect(m_list, &QComboBox::activated, this,
                    [this] { m_answered(m_list->currentData().toString().toStdString()); });
            if (!isFree)
                return m_list;
            m_list->setCompleter(nullptr);
        }
        m_text = m_list ? m_list->lineEdit() : new QLineEdit;
        connect(m_text, &QLineEdit::textEdited, this, [this](const QString& text) {
            m_answered(text.isEmpty() && !m_hasPrefill ? std::nullopt : std::optional(text.trimmed().toStdString()));
        });
        return m_list ? static_cast<QWidget*>(m_list) : m_text;
    }

    // Scrolling the form must not change an answer on the way.
    class ScrollProofComboBox final : public QComboBox {
    protected:
        void wheelEvent(QWheelEvent* event) override { event->ignore(); }
    };

    Question::Kind m_kind;
    std::vector<Question::Option> m_choices;
    Answered m_answered;
    bool m_hasPrefill = false;
    Label* m_title;
    QToolButton* m_reset;
    Label* m_note;
    Label* m_problem;
    QCheckBox* m_flag = nullptr;
    QComboBox* m_list = nullptr;
    QLineEdit* m_text = nullptr;
};

QuestionForm::QuestionForm(Step step) : m_step(step), m_list(column({}, em())) { setLayout(m_list); }

QWidget* QuestionForm::field(const std::string& id) const { return m_fields.at(id); }

void QuestionForm::setQuestions(const std::vector<Question>& questions) {
    std::map<std::string, QuestionField*> kept;
    QWidget* previous = nullptr;
    for (const Question& question : questions) {
        if (question.step != m_step)
            continue;
        const auto old = m_fields.find(question.id);
        QuestionField* field = nullptr;
        if (old != m_fields.end() && old->second->canAsk(question))
            field = m_fields.extract(old).mapped();
        else
            field = new QuestionField(question,
                                      [this, id = question.id](const auto& answer) { Q_EMIT answered(id, answer); });
        if (const auto place = static_cast<int>(kept.size()); m_list->indexOf(field) != place) {
            m_list->removeWidget(field);
            m_list->insertWidget(place, field);
            if (previous)
                setTabOrder(previous, field);
        }
        field->ask(question);
        kept.emplace(question.id, field);
        previous = field;
    }
    for (const auto& [id, field] : std::exchange(m_fields, std::move(kept)))
        delete field;
}

} // namespace weft::ui
