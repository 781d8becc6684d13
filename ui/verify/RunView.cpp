#include "ui/verify/RunView.h"

#include "base/HostRange.h"
#include "report/VerifyText.h"
#include "ui/plan/WithoutFlags.h"
#include "ui/verify/GridView.h"
#include "ui/verify/RunVerdict.h"
#include "ui/widgets/StepStrip.h"
#include "ui/widgets/Words.h"
#include "verify/Ladder.h"

#include <QBoxLayout>
#include <QDir>
#include <QPushButton>

namespace weft::ui {
namespace {

// A cell with no test in it for each of `nodes` and `rails`.
verify::ResultGrid blankGrid(const Names& nodes, const Names& rails) {
    verify::ResultGrid grid{.columns = rails.empty() ? Names{""} : rails};
    for (const std::string& node : nodes)
        grid.rows.push_back({node, std::vector<const verify::Measurement*>(grid.columns.size())});
    return grid;
}

} // namespace

RunView::RunView(Session& session)
    : m_session(session), m_ladder(named(new StepStrip, "ladder", tr("Rungs"))),
      m_grid(named(new GridView, "verifyGrid", tr("Results by node"))),
      m_tests(named(new TableView, "verifyMeasurements", tr("The chosen node's tests"))),
      m_openLog(button(tr("Open log"), "openTestLog")) {
    m_grid->setEmptyText(tr("Open a cluster to test its nodes."));
    m_openLog->setToolTip(tr("Reads the raw output of the chosen run of nccl-tests or UCX"));
    m_notesLabel->breakLongWords();
    auto* details = column({padded(column({m_title, m_remarks})), m_tests,
                            padded(column({m_notesLabel, row({m_openLog, Stretch{}})}), em(), em() / 2)},
                           0);
    details->setStretchFactor(m_tests, 1);
    m_details = widgetOf(details);
    QWidget* sheet = widgetOf(padded(column({m_grid}), em() / 2, em() / 2));
    sheet->setBackgroundRole(QPalette::Base);
    sheet->setAutoFillBackground(true);
    setLayout(column({m_ladder, rule(), sheet}, 0));
    setFocusProxy(m_ladder);

    connect(m_ladder, &QListWidget::currentRowChanged, this, &RunView::showStep);
    connect(m_grid, &GridView::chosen, this, [this] {
        showRemarks();
        if (const Node* node = chosenNode())
            m_session.select(node->name, m_grid->chosenTest() ? m_grid->chosenTest()->rail : "");
    });
    connect(m_grid, &GridView::activated, this, [this] {
        if (chosenNode())
            m_session.showPage(QStringLiteral("node"));
    });
    connect(m_tests, &TableView::rowChosen, this, [this] { m_openLog->setVisible(!chosenLog().isEmpty()); });
    connect(m_openLog, &QPushButton::clicked, this, [this] { m_session.openLogs({chosenLog()}); });
}

void RunView::take(VerifyRun run, const QString& nextRung, bool isLadder) {
    m_grid->setGrid({});
    m_run = std::move(run);
    std::vector<StepStrip::Entry> entries;
    for (const verify::RungResult& rung : m_run.summary.rungs)
        entries.push_back(
            {shortTitleOf(rung.rung), qs(wordsFor(rung.standing)), drawnMarkOf(rung.standing), qs(titleOf(rung.rung))});
    for (const verify::Rung rung : verify::allRungs())
        if (isLadder && (m_run.summary.rungs.empty() || rung > m_run.summary.rungs.back().rung)) {
            const bool isNext = entries.size() == m_run.summary.rungs.size() && !nextRung.isEmpty();
            entries.push_back({shortTitleOf(rung), isNext ? nextRung : QString(), isNext ? Mark::Note : Mark::Muted,
                               qs(titleOf(rung))});
        }
    const Table changes = m_run.summary.experiments.empty() ? Table() : resultTable(m_run.summary);
    for (const Table::Row& row : changes.rows)
        entries.push_back({qs(row.cells[0]), qs(row.cells[1]), row.mark, qs(row.cells[0])});
    m_ladder->setEntries(entries);
}

void RunView::showNothing() {
    take({}, {}, true);
    m_notes.clear();
    chooseStep(0);
}

void RunView::showProgress(VerifyRun soFar, bool tunes) {
    take(std::move(soFar), tr("testing…"), !tunes);
    m_notes.clear();
    int last = static_cast<int>(m_run.summary.rungs.size() + m_run.summary.experiments.size()) - 1;
    while (last > 0 && resultMeasurements(m_run.summary, static_cast<std::size_t>(last)).empty())
        --last;
    chooseStep(std::max(last, 0));
}

void RunView::showRun(VerifyRun run) {
    take(std::move(run), {}, false);
    const verify::Summary& summary = m_run.summary;
    const auto worst = std::ranges::max_element(summary.rungs, {}, [](const verify::RungResult& rung) {
        const bool isClear = rung.standing == verify::Standing::Passed;
        return std::tuple(!rung.measurements.empty(), rung.standing, isClear && rung.rung == verify::Rung::Perftest);
    });
    const auto adopted =
        std::ranges::find(summary.experiments, verify::Experiment::Conclusion::Adopt, &verify::Experiment::advice);
    chooseStep(static_cast<int>(adopted != summary.experiments.end() ? adopted - summary.experiments.begin()
                                                                     : worst - summary.rungs.begin()));
}

void RunView::chooseStep(int step) {
    const QSignalBlocker quiet(m_ladder);
    m_ladder->setCurrentRow(step);
    m_ladder->viewport()->update();
    showStep();
}

void RunView::showStep() {
    const verify::Summary& summary = m_run.summary;
    const auto step = static_cast<std::size_t>(m_ladder->currentRow());
    verify::ResultGrid grid =
        step < summary.rungs.size() + summary.experiments.size() ? gridOf(summary, step) : verify::ResultGrid();
    if (const AssessmentPtr now = m_session.assessment(); grid.columns.empty()) {
        Names nodes = summary.nodes;
        for (const Node& node : now&& nodes.empty() ? std::span(now->cluster.nodes) : std::span<const Node>())
            nodes.push_back(node.jobName());
        grid = blankGrid(nodes, now ? now->fabric.rails : Names());
    }
    m_grid->setGrid(std::move(grid));
    showRemarks();
}

void RunView::setNotes(const QStringList& notes) {
    m_notes = notes;
    m_notesLabel->setWords(notes.join(u'\n'));
    m_notesLabel->setHidden(notes.isEmpty());
}

void RunView::showRemarks() {
    const verify::Summary& summary = m_run.summary;
    const auto step = static_cast<std::size_t>(m_ladder->currentRow());
    const Table results = resultTable(summary);
    const bool isDone = step < results.rows.size();
    m_title->setWords(isDone                             ? qs(results.rows[step].cells[0])
                      : step < verify::allRungs().size() ? qs(titleOf(verify::allRungs()[step]))
                                                         : QString());
    QStringList remarks{isDone ? sentence(results.rows[step].cells[2]) : tr("Not tested yet.")};
    for (const std::string& remark : isDone ? resultRemarks(summary, step) : Names())
        remarks.append(qs(remark));
    m_remarks->setWords(withoutFlags(remarks.join(u'\n')));

    const verify::Measurement* chosen = m_grid->chosenTest();
    const std::string node = m_grid->chosenName();
    m_listed = chosen ? resultMeasurements(summary, step) : std::vector<verify::Measurement>();
    std::erase_if(m_listed, [&](const verify::Measurement& test) {
        return chosenExperiment() ? test != *chosen : test.rail != chosen->rail || !contains(test.nodes, node);
    });
    Table table{{{tr("Test").toStdString()}, {tr("Result").toStdString()}}};
    for (const verify::Measurement& test : m_listed) {
        const std::string_view unit = unitOf(chosenExperiment() ? verify::Rung::NcclAll : summary.rungs[step].rung);
        const std::string figure =
            test.value ? verify::figureText(*test.value) + " " + std::string(unit) : wordsFor(test.standing);
        table.rows.push_back({{printable(foldHosts(test.nodes) + " " + test.rail),
                               test.detail.empty() ? figure : printable(test.detail)},
                              drawnMarkOf(test.standing)});
    }
    m_tests->setTable(m_listed.empty() ? Table() : table);
    if (!m_listed.empty())
        m_tests->chooseRow(0);
    m_openLog->setVisible(!chosenLog().isEmpty());
    setNotes(m_notes);
    Q_EMIT choiceChanged();
}

const verify::Experiment* RunView::chosenExperiment() const {
    const auto step = static_cast<std::size_t>(m_ladder->currentRow());
    return step < m_run.summary.experiments.size() ? &m_run.summary.experiments[step] : nullptr;
}

const Node* RunView::chosenNode() const {
    const Cluster* cluster = clusterOf(m_session.assessment());
    return cluster && !chosenExperiment() ? cluster->node(m_grid->chosenName()) : nullptr;
}

// Nothing else in Weft reads the output of ping or perftest.
QString RunView::chosenLog() const {
    const int chosen = m_tests->chosenRow();
    if (chosen < 0 || chosen >= std::ssize(m_listed))
        return {};
    const QString log = qs(m_listed[static_cast<std::size_t>(chosen)].log);
    return log.endsWith(u".log") || log.endsWith(u"-ucx.txt") ? QDir(qs(m_run.folder)).filePath(log) : QString();
}

} // namespace weft::ui
