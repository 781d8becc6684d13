#include "ui/learn/DrillView.h"

#include "report/LearnText.h"
#include "ui/widgets/Words.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QKeyEvent>
#include <QPushButton>
#include <QRadioButton>
#include <QScrollArea>

namespace weft::ui {

DrillView::DrillView(Classroom& classroom) : m_classroom(classroom) {
    m_topic->addItem(tr("All topics in turn"));
    for (const learn::DrillTopic& each : learn::drillTopics())
        m_topic->addItem(qs(each.title), qs(each.id));
    m_seed->setText(qs(learn::freshDrillSeed()));
    m_seed->setToolTip(tr("Any word or number. Everyone who types the same one gets the same questions."));
    m_seed->setFixedWidth(8 * em());
    m_typed->setFixedWidth(8 * em());
    m_typed->setPlaceholderText(tr("A number"));
    m_go->setMinimumWidth(m_go->minimumWidth() + em());
    m_score->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    auto* header =
        padded(row({captionFor(tr("&Topic"), m_topic), m_topic, captionFor(tr("See&d"), m_seed), m_seed, m_score}),
               em() * 3 / 2, em() / 2);
    header->setStretchFactor(m_score, 1);
    QWidget* sheet = widgetOf(column(
        {m_prompt, m_listing, m_given, m_options, m_typed, row({m_go, Stretch{}}), m_outcome, m_reasons, Stretch{}},
        em() * 2 / 3));
    sheet->setFixedWidth(46 * em());
    setLayout(column({header, rule(), scrolling(padded(row({sheet, Stretch{}}), em() * 3 / 2, em()))}, 0));
    setFocusProxy(m_topic);

    connect(m_topic, &QComboBox::currentIndexChanged, this, [this] { ask(1); });
    connect(m_seed, &QLineEdit::textChanged, this, [this] { ask(1); });
    connect(m_go, &QPushButton::clicked, this, &DrillView::goOn);
    connect(&classroom, &Classroom::progressChanged, this, &DrillView::showScore);
    ask(1);
}

void DrillView::chooseTopic(const QString& topic) { m_topic->setCurrentIndex(std::max(m_topic->findData(topic), 0)); }

void DrillView::keyPressEvent(QKeyEvent* event) {
    if ((event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) && !m_seed->hasFocus())
        goOn();
    else
        QWidget::keyPressEvent(event);
}

void DrillView::ask(std::uint64_t number) {
    m_number = number;
    m_question = *learn::drillQuestion(m_seed->text().toStdString(), topic(), number);
    m_isAnswered = false;
    m_prompt->setWords(QStringLiteral("%1. ").arg(number) + qs(m_question.prompt));
    m_listing->setLines(qs(m_question.listing));
    m_given->setLines(qs(learn::givenText(m_question)));
    offerOptions();
    m_typed->clear();
    m_typed->setReadOnly(false);
    m_typed->setHidden(!m_question.options.empty());
    m_go->setText(tr("Check"));
    m_outcome->setWords({});
    m_reasons->setWords({});
    showScore();
}

void DrillView::offerOptions() {
    auto* layout = static_cast<QBoxLayout*>(m_options->layout());
    while (layout->count() > 0) {
        const std::unique_ptr<QLayoutItem> old(layout->takeAt(0));
        delete old->widget();
    }
    QWidget* earlier = m_seed;
    for (const std::string& option : m_question.options) {
        QAbstractButton* choice =
            m_question.takesSeveral ? static_cast<QAbstractButton*>(new QCheckBox) : new QRadioButton;
        choice->setText(qs(option));
        choice->setObjectName(qs("option-" + option));
        layout->addWidget(choice);
        setTabOrder(std::exchange(earlier, choice), choice);
    }
    layout->addStretch();
    m_options->setEnabled(true);
    m_options->setHidden(m_question.options.empty());
}

std::string DrillView::typedAnswer() const {
    if (m_question.options.empty())
        return m_typed->text().toStdString();
    Names chosen;
    for (const QAbstractButton* choice : m_options->findChildren<QAbstractButton*>())
        if (choice->isChecked())
            chosen.push_back(choice->text().toStdString());
    return learn::drillAnswerText(chosen);
}

void DrillView::goOn() {
    if (m_isAnswered) {
        ask(m_number + 1);
        (m_question.options.empty() ? m_typed : m_options->findChild<QWidget*>())->setFocus();
        return;
    }
    const auto answer = learn::readDrillAnswer(m_question, typedAnswer());
    if (!answer) {
        m_outcome->setTone(Mark::Muted);
        return m_outcome->setWords(sentence(answer.error().message));
    }
    const bool isRight = *answer == m_question.answer;
    m_isAnswered = true;
    m_go->setText(tr("Next question"));
    m_go->setFocus();
    m_options->setEnabled(false);
    m_typed->setReadOnly(true);
    m_outcome->setTone(isRight ? Mark::Good : Mark::Error);
    m_outcome->setWords(
        (isRight ? tr("Right: %1.") : tr("No. The answer is %1.")).arg(qs(learn::drillAnswerText(m_question.answer))));
    m_reasons->setWords(qs(join(m_question.explanation, "\n")));
    m_classroom.record([&](learn::ProgressStore& store) { store.noteAnswer(m_question, isRight); });
}

void DrillView::showScore() {
    const std::string score = learn::drillScore(m_classroom.store().progress(), topic());
    m_score->setWords(score.empty() ? QString() : tr("So far, %1").arg(qs(score)));
}

} // namespace weft::ui
