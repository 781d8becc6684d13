#include "ui/learn/LabsView.h"

#include "ui/learn/LabStory.h"
#include "ui/widgets/Words.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QGridLayout>
#include <QPushButton>
#include <QScrollBar>
#include <QSplitter>

namespace weft::ui {
namespace {

QWidget* stepCaption(const QString& text) {
    auto* caption = new Label(text, Mark::Muted);
    caption->setWordWrap(false);
    caption->setMinimumWidth(caption->sizeHint().width());
    return caption;
}

} // namespace

LabsView::LabsView(Classroom& classroom, const LabCommands& commands)
    : m_classroom(classroom), m_actionsCaption(stepCaption(tr("Have this done"))) {
    auto* explanation =
        new Label(tr("Its nodes and its job will appear on the other pages, in place of what is there."), Mark::Muted);
    auto* before = padded(row({m_start, explanation}, em()));
    before->setStretchFactor(explanation, 1);
    m_before = widgetOf(before);

    auto* steps = new QGridLayout;
    steps->setContentsMargins(em(), em() * 2 / 3, em(), em() * 2 / 3);
    steps->setHorizontalSpacing(em());
    steps->setVerticalSpacing(em() * 2 / 3);
    steps->addWidget(stepCaption(tr("Investigate")), 0, 0);
    steps->addLayout(row({buttonFor(commands.nodes), buttonFor(commands.log), buttonFor(commands.job), Stretch{}}), 0,
                     1);
    steps->addWidget(m_actionsCaption, 1, 0);
    steps->addLayout(m_actions, 1, 1);
    steps->addWidget(stepCaption(tr("Hand in")), 2, 0);
    steps->addLayout(row({buttonFor(commands.grade, {}, Emphasis::Main), buttonFor(commands.nothingBroken), Stretch{},
                          buttonFor(commands.hint), m_solution}),
                     2, 1);
    steps->setColumnStretch(1, 1);
    m_during = widgetOf(steps);

    m_list->setEmptyText(tr("Loading the labs…"));
    auto* split =
        splitter(Qt::Horizontal, "labsSplitter", m_list, widgetOf(column({m_story, rule(), m_before, m_during}, 0)));
    split->setSizes({4200, 5800});
    setLayout(column({split}));
    setFocusProxy(m_list);

    connect(m_list, &TableView::rowChosen, this,
            [this](int row) { choose(m_classroom.course().labs.at(static_cast<std::size_t>(row)).id); });
    connect(m_story, &Article::linkChosen, this, &LabsView::linkChosen);
    connect(m_start, &QPushButton::clicked, this, [this] { m_classroom.start(*chosenLab()); });
    connect(m_solution, &QPushButton::clicked, this, &LabsView::showSolution);
    for (const auto signal : {&Classroom::courseChanged, &Classroom::progressChanged})
        connect(&classroom, signal, this, &LabsView::listLabs);
    connect(&classroom, &Classroom::labChanged, this, &LabsView::present);
    present();
}

const learn::Lab* LabsView::chosenLab() const { return isUnderWay() ? m_classroom.lab() : m_classroom.find(m_chosen); }

bool LabsView::isUnderWay() const { return m_classroom.lab() && m_classroom.lab()->id == m_chosen; }

void LabsView::choose(const std::string& id) {
    m_showsSolution = m_showsSolution && id == m_chosen;
    m_chosen = id;
    present();
    m_story->verticalScrollBar()->setValue(0);
}

void LabsView::listLabs() {
    const learn::Course& course = m_classroom.course();
    const learn::Progress& progress = m_classroom.store().progress();
    Table table{.columns = {{"No.", Table::Style::Number}, {"Lab"}, {"Chapter"}}};
    std::string chapter;
    for (const learn::Lab& lab : course.labs) {
        const learn::LabRecord record = progress.of(lab.id);
        table.rows.push_back(
            {{std::to_string(course.numberOf(lab)), lab.title + (record.started && !record.passed ? " (started)" : ""),
              lab.chapter == chapter ? "" : lab.chapter},
             record.passed ? Mark::Good : Mark::None});
        chapter = lab.chapter;
    }
    m_list->setTable(std::move(table));
    if (!chosenLab() && !course.labs.empty()) {
        const learn::Lab* next = learn::nextLab(course, progress);
        m_chosen = (next ? *next : course.labs.front()).id;
    }
    present();
}

void LabsView::listActions() {
    const learn::Lab* lab = m_classroom.lab();
    const std::vector<learn::LabAction> actions = lab ? lab->actions : std::vector<learn::LabAction>();
    while (std::cmp_less(m_actions->count(), actions.size())) {
        auto* box = new QCheckBox;
        const auto index = static_cast<std::size_t>(m_actions->count());
        connect(box, &QCheckBox::clicked, this, [this, index](bool taken) {
            m_classroom.setActionTaken(m_classroom.lab()->actions.at(index).id, taken);
        });
        QWidget* earlier = index == 0 ? m_during->findChild<QWidget*>(qs("labJobButton"))
                                      : m_actions->itemAt(m_actions->count() - 1)->widget();
        m_actions->addWidget(box);
        setTabOrder(earlier, box);
    }
    for (std::size_t i = 0; std::cmp_less(i, m_actions->count()); ++i) {
        auto* box = static_cast<QCheckBox*>(m_actions->itemAt(static_cast<int>(i))->widget());
        box->setVisible(i < actions.size());
        if (i >= actions.size())
            continue;
        box->setObjectName(qs(actions[i].id));
        box->setText(qs(replaceAll(actions[i].text, "&", "&&")));
        box->setChecked(contains(m_classroom.actionsTaken(), actions[i].id));
    }
    m_actionsCaption->setHidden(actions.empty());
}

void LabsView::present() {
    const learn::Lab* lab = chosenLab();
    const bool startHadFocus = m_start->hasFocus();
    m_before->setVisible(lab && !isUnderWay());
    m_during->setVisible(isUnderWay());
    if (startHadFocus && isUnderWay())
        m_during->findChild<QWidget*>(qs("labNodesButton"))->setFocus();
    listActions();
    const learn::Lab* listed = m_classroom.find(m_chosen);
    m_list->chooseRow(listed ? static_cast<int>(m_classroom.course().numberOf(*listed)) - 1 : -1);
    m_solution->setEnabled(!m_showsSolution);
    const int scroll = m_story->verticalScrollBar()->value();
    m_story->setBlocks(lab ? labStory(m_classroom, *lab, m_showsSolution) : QList<Block>());
    m_story->verticalScrollBar()->setValue(scroll);
}

void LabsView::showSolution() {
    const bool isPassed = m_classroom.store().progress().of(m_chosen).passed;
    if (!isPassed &&
        !askToGoOn(this, tr("Show the solution?"), tr("You can still hand the lab in afterwards."), tr("Show it")))
        return;
    m_showsSolution = true;
    m_classroom.record([this](learn::ProgressStore& store) { store.noteSolutionSeen(*chosenLab()); });
}

} // namespace weft::ui
