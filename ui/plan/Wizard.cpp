#include "ui/plan/Wizard.h"

#include "ui/widgets/StepStrip.h"
#include "ui/widgets/Words.h"

#include <QApplication>
#include <QBoxLayout>
#include <QPushButton>
#include <QScrollArea>
#include <QStackedWidget>

namespace weft::ui {
namespace {

constexpr const char* targetQuestion = "target";

Wizard::Stage stageOf(const Question& question) {
    if (question.id == "nodes" || question.step == Step::Placement)
        return question.id == "time" ? Wizard::What : Wizard::Where;
    return contains(Names{"nccl", "ucx", "ucx-version"}, question.id) || question.step == Step::Job ? Wizard::What
                                                                                                    : Wizard::Review;
}

Question askForTarget(const Names& offered, const std::string& chosen) {
    Question question{.id = targetQuestion,
                      .kind = Question::Kind::Choice,
                      .text = QObject::tr("What should Weft write?").toStdString(),
                      .answer = chosen};
    for (const Target& target : allTargets()) {
        if (contains(offered, target.id))
            question.choices.push_back({std::string(target.id), std::string(target.title)});
        if (target.id == chosen)
            question.help = target.summary;
    }
    return question;
}

StepStrip::Entry entryOf(const QString& title, const std::vector<Question>& questions) {
    if (const auto count = std::ranges::count_if(questions, blocksExport))
        return {title, QObject::tr("%1 to answer").arg(count), Mark::Error};
    if (const auto count = std::ranges::count_if(questions, [](const Question& one) { return !one.open.empty(); }))
        return {title, QObject::tr("%1 open").arg(count), Mark::Warning};
    return {title};
}

} // namespace

Wizard::Wizard(QWidget* finish)
    : m_steps(named(new StepStrip, "steps", tr("Steps"))), m_contents(new QStackedWidget),
      m_forms{new QuestionForm(m_nodes, "moreWhere"), new QuestionForm(nullptr, "moreWhat"),
              new QuestionForm(m_profiles, "moreReview")},
      m_back(button(tr("&Back"), "previousStep")), m_next(button(tr("Ne&xt"), "nextStep")) {
    for (QuestionForm* form : m_forms) {
        auto* content = padded(column({form, Stretch{}}, em()));
        if (form == m_forms.back())
            content->insertWidget(1, finish);
        QScrollArea* area = scrolling(content);
        area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
        m_contents->addWidget(area);
        connect(form, &QuestionForm::answered, this,
                [this](const std::string& id, const std::optional<std::string>& answer) {
                    if (id == targetQuestion)
                        Q_EMIT targetChosen(answer.value_or(""));
                    else
                        Q_EMIT answered(id, answer);
                });
    }
    m_hint->setFixedHeight(em() * 7 / 2);
    m_hint->setAlignment(Qt::AlignTop);
    setLayout(column({m_steps, rule(), m_contents, rule(),
                      padded(column({m_hint, row({Stretch{}, m_back, m_next})}, em() / 4), em(), em() / 2)},
                     0));
    setFocusProxy(m_steps);
    setMinimumWidth(25 * em());

    connect(m_steps, &QListWidget::currentRowChanged, this, &Wizard::followStage);
    connect(m_back, &QPushButton::clicked, this, [this] { m_steps->setCurrentRow(m_steps->currentRow() - 1); });
    connect(m_next, &QPushButton::clicked, this, [this] { m_steps->setCurrentRow(m_steps->currentRow() + 1); });
    connect(qApp, &QApplication::focusChanged, m_hint, [this] { showHint(); }, Qt::QueuedConnection);
    present({}, {});
    showStage(Where);
}

void Wizard::present(const Export& made, const std::string& target) {
    std::array<std::vector<Question>, 3> asked;
    if (!made.lacksProfile())
        asked[Where].push_back(askForTarget(made.profile.targets, target));
    m_problem.reset();
    for (const Question& question : made.questions) {
        if (question.id == leaveOutQuestion && !blocksExport(question) && !m_nodes->isHidden())
            continue;
        asked[stageOf(question)].push_back(question);
        if (blocksExport(question) && !m_problem)
            m_problem = question;
    }
    for (const Stage stage : {Where, What, Review})
        m_forms[stage]->setQuestions(asked[stage]);
    m_steps->setEntries({entryOf(tr("Where"), asked[Where]), entryOf(tr("What"), asked[What]),
                         made.lacksProfile() && made.refusal
                             ? StepStrip::Entry{tr("Review"), tr("which fabric?"), Mark::Unknown}
                             : entryOf(tr("Review"), asked[Review])});
    showHint();
}

void Wizard::showStage(Stage stage) { m_steps->setCurrentRow(stage); }

void Wizard::followStage() {
    const int stage = m_steps->currentRow();
    m_contents->setCurrentIndex(stage);
    if ((stage == Where && m_back->hasFocus()) || (stage == Review && m_next->hasFocus()))
        m_steps->setFocus();
    m_back->setEnabled(stage > Where);
    m_next->setEnabled(stage < Review);
}

void Wizard::showProblem() {
    showStage(m_problem ? stageOf(*m_problem) : Review);
    if (!m_problem)
        return m_profiles->setOpen(true);
    QWidget* field = m_forms[stageOf(*m_problem)]->reveal(m_problem->id);
    static_cast<QScrollArea*>(m_contents->currentWidget())->ensureWidgetVisible(field);
}

// One place for all that is said of the field in hand, so that the form stays short and still.
void Wizard::showHint() {
    const QuestionField* field = nullptr;
    for (QWidget* part = focusWidget(); part && part != this && !field; part = part->parentWidget())
        field = dynamic_cast<const QuestionField*>(part);
    const Question question = field && field->isVisible() ? field->question() : Question();
    const bool isWrong = blocksExport(question);
    const QString hint =
        (sentence(question.problem) + u' ' + sentence(question.help) + u' ' +
         (question.given || question.reason.empty() ? QString() : tr("Pre-filled: %1").arg(qs(question.reason))))
            .trimmed();
    m_hint->setTone(isWrong ? Mark::Error : Mark::Muted);
    m_hint->setWords(hint);
    m_hint->setToolTip(toolTipFor(hint));
}

} // namespace weft::ui
