#include "ui/plan/Wizard.h"

#include "ui/theme/Icons.h"
#include "ui/widgets/Words.h"

#include <QBoxLayout>
#include <QFrame>
#include <QListWidget>
#include <QListWidgetItem>
#include <QPainter>
#include <QPushButton>
#include <QScrollArea>
#include <QStackedWidget>
#include <QStyle>
#include <QStyleOptionViewItem>
#include <QStyledItemDelegate>

namespace weft::ui {
namespace {

constexpr int firstQuestionStep = 2;
constexpr int stepMarkRole = Qt::UserRole;

class StepDelegate final : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    QSize sizeHint(const QStyleOptionViewItem& /*option*/, const QModelIndex& /*index*/) const override {
        return {em(), em() * 5 / 2};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        const QPalette& palette = option.palette;
        const bool isCurrent = option.state.testFlag(QStyle::State_Selected);
        const auto mark = static_cast<Mark>(index.data(stepMarkRole).toInt());
        const QColor accent = palette.color(QPalette::Link);
        const QRect badge(option.rect.x() + em(), option.rect.center().y() - em() * 3 / 4, em() * 3 / 2, em() * 3 / 2);
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        if (option.state.testFlag(QStyle::State_HasFocus))
            painter->fillRect(option.rect, tint(accent, palette));
        if (mark == Mark::Error) {
            paintIcon(*painter, iconNameOf(mark), badge, colourOf(mark, palette));
        } else {
            painter->setPen(isCurrent ? accent : ruleColour(palette));
            painter->setBrush(isCurrent ? accent : palette.color(QPalette::Base));
            painter->drawEllipse(badge);
            painter->setPen(isCurrent ? palette.color(QPalette::Base) : colourOf(Mark::Muted, palette));
            painter->drawText(badge, Qt::AlignCenter, QString::number(index.row() + 1));
        }
        painter->setFont(isCurrent ? headingFont(option.font) : option.font);
        painter->setPen(colourOf(mark, palette));
        painter->drawText(option.rect.adjusted(3 * em(), 0, 0, 0), Qt::AlignVCenter, index.data().toString());
        painter->restore();
    }
};

ChoiceList::Choice choiceOf(const Recommendation& ranked, bool judged) {
    const Profile& profile = ranked.profile;
    ChoiceList::Choice choice{profile.file.empty() ? profile.id : profile.file, qs(profile.title), qs(profile.summary)};
    if (!judged)
        return choice;
    QStringList reasons;
    for (const std::string& reason : ranked.reasons)
        reasons.append(sentence(reason));
    choice.about = ranked.fits == Fit::No ? reasons.value(0) : choice.about + u'\n' + reasons.join(u' ');
    choice.verdict = ranked.fits == Fit::Yes     ? QObject::tr("fits")
                     : ranked.fits == Fit::Maybe ? QObject::tr("may fit")
                                                 : QObject::tr("does not fit");
    choice.tone = ranked.fits == Fit::Yes ? Mark::Good : ranked.fits == Fit::Maybe ? Mark::Warning : Mark::Muted;
    return choice;
}

} // namespace

Wizard::Wizard(FinishStep* finish, QWidget* verify)
    : m_steps(named(new QListWidget, "steps", tr("Steps"))), m_contents(new QStackedWidget),
      m_profiles(new ChoiceList("profile")), m_targets(new ChoiceList("target")),
      m_back(button(tr("&Back"), "previousStep")), m_next(button(tr("Ne&xt"), "nextStep")) {
    m_steps->setItemDelegate(new StepDelegate(m_steps));
    m_steps->setFrameShape(QFrame::NoFrame);
    m_steps->viewport()->setBackgroundRole(QPalette::Window);
    m_steps->setFixedWidth(9 * em());
    addStep(tr("Profile"), tr("What kind of fabric is it?"), m_profiles);
    addStep(tr("Target"), tr("What should Weft write?"), m_targets);
    const std::array titles{tr("What Weft cannot see"), tr("What runs, and how"), tr("Where it runs"),
                            tr("Optional settings")};
    for (const Step step : {Step::Fabric, Step::Job, Step::Placement, Step::Tuning}) {
        auto* form = m_forms.emplace_back(new QuestionForm(step));
        addStep(qs(nameOf(step)), titles.at(static_cast<std::size_t>(step)), form);
        connect(form, &QuestionForm::answered, this, &Wizard::answered);
    }
    addStep(tr("Finish"), {}, finish);
    addStep(tr("Verify"), tr("Does it work on the fabric?"), verify);
    setLayout(row({padded(column({m_steps}), 0, em() / 2),
                   column({m_contents, padded(row({Stretch{}, m_back, m_next}), em(), em() / 2)}, 0)},
                  0));
    setFocusProxy(m_steps);

    connect(m_profiles, &ChoiceList::chosen, this, &Wizard::profileChosen);
    connect(m_targets, &ChoiceList::chosen, this, &Wizard::targetChosen);
    connect(m_steps, &QListWidget::currentRowChanged, m_contents, &QStackedWidget::setCurrentIndex);
    connect(m_steps, &QListWidget::currentRowChanged, this, &Wizard::enableButtons);
    connect(m_steps, &QListWidget::currentRowChanged, this,
            [this](int step) { Q_EMIT verifyStepShown(step == m_steps->count() - 1); });
    connect(m_back, &QPushButton::clicked, this, [this] { m_steps->setCurrentRow(neighbour(-1)); });
    connect(m_next, &QPushButton::clicked, this, [this] { m_steps->setCurrentRow(neighbour(1)); });
    showFirstStep();
}

void Wizard::addStep(const QString& name, const QString& title, QWidget* content) {
    m_steps->addItem(name);
    auto* layout = padded(column({content, Stretch{}}, em() * 2 / 3), em(), em());
    if (!title.isEmpty())
        layout->insertWidget(0, heading(title));
    QScrollArea* area = scrolling(layout);
    area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_contents->addWidget(area);
}

void Wizard::setProfiles(const std::vector<Recommendation>& ranked, bool judged, const std::string& chosen) {
    std::vector<ChoiceList::Choice> choices;
    for (const Recommendation& each : ranked)
        choices.push_back(choiceOf(each, judged));
    m_profiles->setChoices(choices, chosen);
}

void Wizard::setTargets(const Names& offered, const std::string& chosen) {
    std::vector<ChoiceList::Choice> choices;
    for (const Target& target : allTargets())
        if (contains(offered, target.id))
            choices.push_back({std::string(target.id), qs(target.title), sentence(target.summary)});
    m_targets->setChoices(choices, chosen);
}

void Wizard::setQuestions(const std::vector<Question>& questions) {
    m_problemStep = 0;
    m_problemField = nullptr;
    for (int step = 0; step < std::ssize(m_forms); ++step) {
        QuestionForm* form = m_forms[static_cast<std::size_t>(step)];
        form->setQuestions(questions);
        const auto problem = std::ranges::find_if(questions, [step](const Question& question) {
            return static_cast<int>(question.step) == step &&
                   (!question.problem.empty() || (question.required && question.answer.empty()));
        });
        const bool blocks = problem != questions.end();
        QListWidgetItem* item = m_steps->item(firstQuestionStep + step);
        item->setData(stepMarkRole, static_cast<int>(blocks            ? Mark::Error
                                                     : form->isEmpty() ? Mark::Muted
                                                                       : Mark::None));
        item->setToolTip(blocks            ? tr("An answer here is missing or unusable")
                         : form->isEmpty() ? tr("Nothing to ask here")
                                           : QString());
        item->setFlags(form->isEmpty() ? Qt::NoItemFlags : Qt::ItemIsEnabled | Qt::ItemIsSelectable);
        if (blocks && !m_problemField) {
            m_problemStep = firstQuestionStep + step;
            m_problemField = form->field(problem->id);
        }
    }
    enableButtons();
}

void Wizard::showFirstStep() { m_steps->setCurrentRow(0); }
void Wizard::showFinishStep() { m_steps->setCurrentRow(m_steps->count() - 2); }
void Wizard::showVerifyStep() { m_steps->setCurrentRow(m_steps->count() - 1); }

void Wizard::showProblem() {
    m_steps->setCurrentRow(m_problemStep);
    if (!m_problemField)
        return;
    m_problemField->setFocus();
    static_cast<QScrollArea*>(m_contents->currentWidget())->ensureWidgetVisible(m_problemField);
}

int Wizard::neighbour(int direction) const {
    for (int step = m_steps->currentRow() + direction; step >= 0 && step < m_steps->count(); step += direction)
        if (m_steps->item(step)->flags() != Qt::NoItemFlags)
            return step;
    return -1;
}

void Wizard::enableButtons() {
    m_back->setEnabled(neighbour(-1) >= 0);
    m_next->setEnabled(neighbour(1) >= 0);
}

} // namespace weft::ui
