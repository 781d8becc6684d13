#include "ui/verify/VerifyView.h"

#include "report/VerifyText.h"
#include "ui/widgets/Tabs.h"
#include "ui/widgets/Words.h"
#include "verify/FollowUp.h"
#include "verify/Proof.h"
#include "verify/RungPlan.h"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QDir>
#include <QProgressBar>
#include <QPushButton>
#include <QSplitter>
#include <QStackedWidget>

namespace weft::ui {
namespace {

constexpr int previewTab = 0;
constexpr int resultsTab = 1;

} // namespace

VerifyView::VerifyView(Session& session)
    : m_session(session), m_tabs(named(new Tabs, "verifyTabs", tr("Verify"))), m_pages(new QStackedWidget),
      m_progress(named(new QProgressBar, "verifyProgress", tr("Progress"))),
      m_amend(button(tr("Leave out of the plan"), "amendPlan")),
      m_copy(button(tr("Copy exclude list"), "copyExcludeList")), m_openLog(button(tr("Open log"), "openTestLog")) {
    m_tabs->addTab(tr("What will run"));
    m_tabs->addTab(tr("Results"));
    m_progress->setTextVisible(false);
    m_progress->setFixedHeight(em() / 3);
    m_progress->hide();
    m_copy->hide();
    m_openLog->setToolTip(tr("Reads the raw output of the chosen run of nccl-tests or UCX on the Logs page"));
    QWidget* detail = widgetOf(column({padded(column({m_remarks}), em(), em() / 2), m_measurements}, 0));
    auto* tables = splitter(Qt::Vertical, "verifySplitter", m_results, detail);
    tables->setSizes({5500, 4500});
    auto* body = column({padded(column({m_headline, m_progress})), rule(), tables, rule(),
                         padded(row({m_exclude, m_amend, m_copy, m_openLog}), em(), em() / 2)},
                        0);
    body->setStretchFactor(tables, 1);
    m_exclude->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    m_pages->addWidget(m_preview);
    m_pages->addWidget(widgetOf(body));
    setLayout(column({m_tabs, rule(), m_pages}, 0));

    connect(m_tabs, &QTabBar::currentChanged, m_pages, &QStackedWidget::setCurrentIndex);
    connect(m_results, &TableView::rowChosen, this, &VerifyView::showRow);
    connect(m_measurements, &TableView::rowChosen, this, [this] { m_openLog->setEnabled(!chosenLog().isEmpty()); });
    connect(m_openLog, &QPushButton::clicked, this, [this] { m_session.openLogs({chosenLog()}); });
    connect(m_amend, &QPushButton::clicked, this, [this] {
        m_session.tell(Mark::Good, m_run.summary.experiments.empty()
                                       ? tr("The plan's Placement step now names the other nodes.")
                                       : tr("The plan now has the change."));
        Q_EMIT planAmended(amendedPlan().value());
    });
    connect(m_copy, &QPushButton::clicked, this, [this] {
        QApplication::clipboard()->setText(qs(m_run.summary.excludeList()));
        m_session.tell(Mark::Good, tr("Copied the exclude list."));
    });
    clear();
}

void VerifyView::clear() {
    take({});
    m_progress->hide();
    m_headline->set(Mark::Unknown, tr("Nothing has been measured."), tr("Run the tests, or open an earlier run."));
    turnToPreview();
}

void VerifyView::showPreview(const Result<VerifyPreview>& preview) {
    using Kind = Block::Kind;
    m_present = preview ? std::optional(*preview) : std::nullopt;
    showHeadline();
    if (!preview)
        return m_preview->setBlocks({{Kind::Text, sentence(preview.error().text()), Mark::Muted}});
    QList<Block> blocks{{Kind::Text, qs(preview->where)}};
    if (preview->refusal)
        blocks.append({Kind::Text, sentence(*preview->refusal), Mark::Warning});
    for (const std::string& note : preview->notes)
        blocks.append({Kind::Text, sentence(note), Mark::Warning});
    if (!preview->allocation.empty())
        blocks.append({Kind::Code, qs(preview->allocation)});
    for (const verify::StepPreview& step : preview->steps) {
        blocks.append(
            {Kind::Heading, qs(step.title + ": " + step.what), step.command.empty() ? Mark::Muted : Mark::None});
        if (!step.command.empty())
            blocks.append({Kind::Code, qs(step.command)});
    }
    blocks.append({Kind::Heading, tr("With the plan's settings")});
    blocks.append({Kind::Code, qs(trim(preview->settings))});
    m_preview->setBlocks(blocks);
}

void VerifyView::setPlan(std::optional<Plan> plan) {
    m_plan = std::move(plan);
    m_amend->setVisible(amendedPlan().has_value());
}

std::optional<Plan> VerifyView::amendedPlan() const {
    const auto& experiments = m_run.summary.experiments;
    const auto row = static_cast<std::size_t>(m_results->chosenRow());
    if (!m_plan || !m_isFinished)
        return std::nullopt;
    return row < experiments.size() ? planWithChange(*m_plan, experiments[row])
                                    : planWithoutBadNodes(*m_plan, m_run.summary);
}

void VerifyView::turnToPreview() { m_tabs->setCurrentIndex(previewTab); }

void VerifyView::showProgress(VerifyRun soFar, const QString& status, int expected) {
    if (m_progress->isHidden())
        m_tabs->setCurrentIndex(resultsTab);
    take(std::move(soFar));
    m_progress->setRange(0, expected);
    m_progress->setValue(static_cast<int>(m_results->table().rows.size()));
    m_progress->show();
    showStatus(status);
}

void VerifyView::showStatus(const QString& status) { m_headline->set(Mark::None, tr("Measuring…"), status); }

void VerifyView::showRun(VerifyRun run) {
    m_results->chooseRow(-1);
    take(std::move(run));
    m_progress->hide();
    m_tabs->setCurrentIndex(resultsTab);
    m_isFinished = true;
    showRow();
    showHeadline();
}

void VerifyView::showHeadline() {
    if (!m_isFinished)
        return;
    const verify::Summary& summary = m_run.summary;
    QStringList details{
        summary.jobsToRun > 0
            ? tr("Run `%1`, which starts them in turn. Then choose Read the jobs' logs.").arg(qs(jobsScriptOf(m_run)))
            : tr("The raw output is in %1.").arg(qs(quote(m_run.folder)))};
    for (const std::string& line : silentNodeLines(summary))
        details.append(tr("Did not answer: %1.").arg(qs(line)));
    for (const std::string& note : summary.notes)
        details.append(sentence(printable(note)));
    QString verdict = sentence(printable(summary.headline()));
    verdict[0] = verdict[0].toUpper(); // also before a colon
    const bool isPlainResult = !summary.experiments.empty() && summary.standing() == verify::Standing::Passed;
    Mark mark = isPlainResult ? Mark::Note : markOfStanding(summary.standing());
    if (m_present && summary.experiments.empty()) {
        const verify::Proof proof = verify::proofOf(summary, m_present->states, m_present->fabricSettings);
        for (const std::string& line : nodeNoteLines(proof.lapsed))
            details.prepend(tr("It no longer holds for %1.").arg(qs(line)));
        if (!proof.otherSettings.empty()) {
            verdict = tr("With other settings than the plan has now: %1").arg(verdict);
            details.prepend(tr("They differ in %1.").arg(qs(printable(quotedList(proof.otherSettings)))));
        } else if (!proof.lapsed.empty()) {
            verdict = tr("Out of date: %1").arg(verdict);
        }
        if (!proof.otherSettings.empty() || !proof.lapsed.empty())
            mark = std::max(mark, Mark::Unknown);
    }
    m_headline->set(mark, verdict, details.join(u' '));
}

void VerifyView::showFailure(const Error& error) {
    take({});
    m_progress->hide();
    m_tabs->setCurrentIndex(resultsTab);
    m_headline->set(Mark::Error, tr("Nothing was measured."), sentence(error.text()));
}

// The user's choice of row stays; otherwise a change to adopt is chosen, or else the worst.
void VerifyView::take(VerifyRun run) {
    m_run = std::move(run);
    m_isFinished = false;
    const int chosen = m_results->chosenRow();
    m_results->setTable(resultTable(m_run.summary));
    const auto& rows = m_results->table().rows;
    const bool tunes = !m_run.summary.experiments.empty();
    const auto weight = [tunes](const Table::Row& row) { return std::pair(tunes && row.mark == Mark::Good, row.mark); };
    const auto foremost = std::ranges::max_element(rows, {}, weight) - rows.begin();
    if (!rows.empty())
        m_results->chooseRow(chosen >= 0 && chosen < std::ssize(rows) ? chosen : static_cast<int>(foremost));
    const std::string list = m_run.summary.excludeList();
    m_exclude->setWords(list.empty() ? QString() : tr("Stay off %1").arg(qs(quote(list))));
    m_copy->setVisible(!list.empty());
    showRow();
}

void VerifyView::showRow() {
    const int chosen = m_results->chosenRow();
    const auto row = static_cast<std::size_t>(chosen);
    QStringList remarks;
    for (const std::string& remark : chosen < 0 ? Names() : resultRemarks(m_run.summary, row))
        remarks.append(qs(remark));
    m_remarks->setWords(remarks.join(u'\n'));
    m_remarks->setVisible(!remarks.isEmpty());
    m_shown = chosen < 0 ? std::vector<verify::Measurement>() : resultMeasurements(m_run.summary, row);
    m_measurements->setTable(m_shown.empty() ? Table() : measurementTable(m_run.summary, row));
    if (!m_shown.empty())
        m_measurements->chooseRow(0);
    m_amend->setText(m_run.summary.experiments.empty() ? tr("Leave out of the plan") : tr("Add to the plan"));
    m_amend->setVisible(amendedPlan().has_value());
    m_openLog->setEnabled(!chosenLog().isEmpty());
}

// The Logs page has nothing to say of ping or perftest.
QString VerifyView::chosenLog() const {
    const int chosen = m_measurements->chosenRow();
    if (chosen < 0 || chosen >= std::ssize(m_shown))
        return {};
    const QString log = qs(m_shown[static_cast<std::size_t>(chosen)].log);
    return log.endsWith(u".log") || log.endsWith(u"-ucx.txt") ? QDir(qs(m_run.folder)).filePath(log) : QString();
}

} // namespace weft::ui
