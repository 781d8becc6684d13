#include "ui/plan/QuestionField.h"

#include "ui/widgets/Words.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QKeyEvent>
#include <QLineEdit>
#include <QToolButton>
#include <QWheelEvent>

namespace weft::ui {
namespace {

// Scrolling the form must not change an answer on the way.
class ScrollProofComboBox final : public QComboBox {
protected:
    void wheelEvent(QWheelEvent* event) override { event->ignore(); }
};

QToolButton* smallButton(const QString& text, const std::string& name) {
    auto* made = named(new QToolButton, name.c_str());
    made->setText(text);
    made->setAutoRaise(true);
    made->setMaximumHeight(em() * 4 / 3);
    return made;
}

// Laying out a label's text again is what a keystroke would spend most on.
void setChangedWords(Label* label, const QString& words) {
    if (label->words() != words)
        label->setWords(words);
}

} // namespace

QWidget* changeLine(Label* caption, Label* value, const std::string& name, const std::function<void()>& change) {
    QToolButton* button = smallButton(QObject::tr("Change"), name);
    QObject::connect(button, &QToolButton::clicked, button, change);
    caption->setFixedWidth(6 * em());
    auto* line = row({caption, value->breakLongWords(), button});
    line->setStretchFactor(value, 1);
    return widgetOf(line);
}

QuestionField::QuestionField(const Question& question, Answered answered)
    : m_question(question), m_answered(std::move(answered)),
      m_problem(named(new MarkIcon(em()), ("problem-" + question.id).c_str())),
      m_reset(smallButton(tr("Reset"), "reset-" + question.id)),
      m_value(named(new Label, ("value-" + question.id).c_str())) {
    QWidget* editor = named(makeEditor(), ("answer-" + question.id).c_str(), qs(question.text));
    editor->installEventFilter(this);
    setFocusProxy(editor);
    m_reset->setToolTip(tr("Go back to the pre-filled answer"));
    QSizePolicy keepsRoom = m_reset->sizePolicy();
    keepsRoom.setRetainSizeWhenHidden(true);
    for (QWidget* passing : std::initializer_list<QWidget*>{m_reset, m_problem})
        passing->setSizePolicy(keepsRoom);
    m_title->setMinimumHeight(em() * 4 / 3);
    m_warning->hide();
    connect(m_reset, &QToolButton::clicked, this, [this] { m_answered(std::nullopt); });
    auto* title = m_flag ? row({editor, m_title, m_reset, m_problem}) : row({m_title, m_reset, m_problem});
    title->setStretchFactor(m_title, 1);
    m_whole = widgetOf(m_flag ? column({title, m_warning}, 2) : column({title, editor, m_warning}, 2));
    m_line = changeLine(m_caption, m_value, "change-" + question.id, [this] {
        foldTo({});
        setFocus();
    });
    m_line->hide();
    setLayout(column({m_whole, m_line}, 0));
}

bool QuestionField::canAsk(const Question& question) const {
    return question.kind == m_question.kind &&
           std::ranges::equal(question.choices, m_question.choices,
                              [](const auto& a, const auto& b) { return a.id == b.id && a.label == b.label; });
}

void QuestionField::ask(const Question& question) {
    m_question = question;
    setChangedWords(m_title, qs(question.text));
    m_reset->setVisible(question.given);
    if (!m_warning->isHidden())
        m_warning->setTone(question.open.empty() ? Mark::Muted : Mark::Warning);
    m_problem->setMark(blocksExport(question) ? Mark::Error : Mark::None);
    showAnswer();
}

void QuestionField::showAnswer() {
    const QString answer = qs(m_question.answer);
    const auto option = std::ranges::find(m_question.choices, m_question.answer, &Question::Option::id);
    const bool hasLabel = option != m_question.choices.end() && !option->label.empty();
    setChangedWords(m_value, qs(printable(hasLabel ? option->label : m_question.answer)));
    const bool isBeingRetyped = m_question.given && m_text && m_text->hasFocus() && m_text->text().isEmpty();
    if (m_flag) {
        m_flag->setChecked(answer == u"yes");
    } else if (!m_text) {
        m_list->setCurrentIndex(m_list->findData(answer));
    } else if (m_text->text().trimmed() != answer.trimmed() && !isBeingRetyped) {
        m_text->setText(answer);
        m_text->setCursorPosition(0);
    }
}

void QuestionField::foldTo(const QString& caption) {
    setChangedWords(m_caption, caption);
    m_whole->setVisible(caption.isEmpty());
    m_line->setHidden(caption.isEmpty());
}

void QuestionField::warn(const QString& consequence) {
    setChangedWords(m_warning, consequence);
    m_warning->setHidden(consequence.isEmpty());
}

// On X11 a text field takes Ctrl+E for the end of its line, and the page would never see it.
bool QuestionField::eventFilter(QObject* /*watched*/, QEvent* event) {
    return event->type() == QEvent::ShortcutOverride &&
           static_cast<QKeyEvent*>(event)->keyCombination() == QKeyCombination(Qt::ControlModifier, Qt::Key_E);
}

QWidget* QuestionField::makeEditor() {
    if (m_question.kind == Question::Kind::Flag) {
        m_flag = new QCheckBox;
        connect(m_flag, &QCheckBox::clicked, this, [this](bool on) { m_answered(on ? "yes" : "no"); });
        return m_flag;
    }
    if (m_question.kind == Question::Kind::Choice || !m_question.choices.empty()) {
        m_list = new ScrollProofComboBox;
        m_list->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        const bool isFree = m_question.kind != Question::Kind::Choice;
        for (const Question::Option& option : m_question.choices)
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
        m_answered(text.isEmpty() && m_question.prefilled.empty() ? std::nullopt
                                                                  : std::optional(text.trimmed().toStdString()));
    });
    return m_list ? static_cast<QWidget*>(m_list) : m_text;
}

} // namespace weft::ui
