#include "ui/logs/LogsPage.h"

#include "base/Files.h"
#include "report/BandwidthReport.h"
#include "report/LogReport.h"
#include "report/NotUnderstood.h"
#include "ui/logs/BandwidthPlot.h"
#include "ui/logs/CausesView.h"
#include "ui/logs/LinesView.h"
#include "ui/logs/RunBar.h"
#include "ui/logs/StagesBar.h"
#include "ui/widgets/TableView.h"
#include "ui/widgets/Tabs.h"
#include "ui/widgets/Words.h"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QComboBox>
#include <QMenu>
#include <QMenuBar>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QSplitter>
#include <QStackedWidget>
#include <QStandardItemModel>

namespace weft::ui {
namespace {

enum LogTab : std::uint8_t { CausesTab, RanksTab, PredictionTab, BandwidthTab, NormalTab, NotUnderstoodTab };

std::vector<logs::Source> logSourcesOf(const QStringList& paths) {
    std::vector<logs::Source> sources;
    for (const QString& path : paths)
        sources.push_back({path.toStdString()});
    return sources;
}

LogTab tabOfStage(RunStage::Kind stage) {
    return stage == RunStage::Kind::Speed ? BandwidthTab : stage == RunStage::Kind::Network ? RanksTab : CausesTab;
}

Mark markOfDiagnosis(const Diagnosis& diagnosis) {
    if (!diagnosis.logFindings.empty() && diagnosis.logFindings.front().finding.severity != Severity::Note)
        return markOf(diagnosis.logFindings.front().finding.severity);
    return diagnosis.showsEnough() ? Mark::Good : Mark::Unknown;
}

} // namespace

LogsPage::LogsPage(Session& session)
    : Page(session, "logs", tr("Runs")),
      m_open(makeAction(this, "openLogs", tr("&Open logs…"), tr("Ctrl+Shift+L"), [this] { chooseFiles(); })),
      m_openFolder(makeAction(this, "openLogFolder", tr("Open &folder…"), {},
                              [this] {
                                  if (const QString folder = askFolderToOpen(this, tr("Open a folder of logs"));
                                      !folder.isEmpty())
                                      open(logSourcesOf({folder}));
                              })),
      m_paste(makeAction(this, "pasteLog", tr("&Paste log"), {}, [this] { paste(); })),
      m_reload(makeAction(this, "reloadLogs", tr("Read &again"), {},
                          [this] {
                              read(m_sources);
                              this->session().showPage(objectName());
                          })),
      m_copy(makeAction(this, "copyDiagnosis", tr("&Copy diagnosis"), {},
                        [this] { QApplication::clipboard()->setText(qs(diagnosisText(*m_examined.diagnosis))); })),
      m_savePlot(makeAction(this, "savePlot", tr("&Save plot…"), {}, [this] { savePlot(); })),
      m_close(makeAction(this, "closeLogs", tr("C&lose logs"), {},
                         [this] {
                             m_reader.abandon();
                             m_sources.clear();
                             m_runBar->chooseNone();
                             take({});
                         })),
      m_states(new QStackedWidget), m_headline(new Headline), m_context(named(new QComboBox, "logContext")),
      m_tabs(named(new Tabs, "logTabs", tr("Views of the log"))),
      m_causes(named(new CausesView, "logCauses", tr("Diagnosis"))),
      m_ranks(named(new TableView, "logRanks", tr("Ranks"))),
      m_comparison(named(new TableView, "logPrediction", tr("Prediction"))),
      m_results(named(new TableView(0), "logResults", tr("Test results"))),
      m_plot(named(new BandwidthPlot, "logPlot", tr("Bus bandwidth against message size"))),
      m_reading(named(new Label, "logReading")), m_normal(named(new TableView, "logNormal", tr("Normal lines"))),
      m_notUnderstood(named(new TableView, "logNotUnderstood", tr("Not understood"))), m_lines(new LinesView) {
    m_states->addWidget(emptyState(tr("Find out why a job failed or crawled"),
                                   tr("Run a job from the Plan or the Check page. Or open, drop or paste a job's "
                                      "output, or the results of nccl-tests.\n\n"
                                      "NCCL says most with:\n`%1`")
                                       .arg(qs(debugSettings)),
                                   {m_open, m_openFolder, m_paste}));
    m_states->addWidget(makeReader());
    m_stages = new StagesBar(session, [this](RunStage::Kind stage) {
        if (m_tabs->isTabVisible(tabOfStage(stage)))
            m_tabs->setCurrentIndex(tabOfStage(stage));
    });
    const auto runChanged = [this] {
        showStages();
        Q_EMIT badgeChanged();
    };
    m_runBar = new RunBar(session, {[this](const Names& files) { showRun(files); }, runChanged});
    m_states->addWidget(m_runBar->tail());
    setLayout(column({m_runBar, m_stages, m_states}, 0));
    connectViews();

    connect(&session, &Session::logsWanted, this, [this](const QStringList& paths) { open(logSourcesOf(paths)); });
    connect(&session, &Session::logTextWanted, this, [this](const NamedText& log) {
        open({{log.name.toStdString(), std::make_shared<const std::string>(log.text)}});
    });
    connect(&session, &Session::clusterReplaced, this, [this] { m_choseContext = false; });
    connect(&session, &Session::clusterChanged, this, &LogsPage::examine);
    connect(&session, &Session::jobChanged, this, [this] {
        offerContexts();
        if (m_examined.job)
            examine();
    });
    take({});
}

QWidget* LogsPage::makeReader() {
    m_context->addItems({tr("Nothing"), tr("The cluster"), tr("The job on the Check page"), tr("The planned job")});
    m_context->setToolTip(
        tr("The cluster adds the prediction, and causes that no log shows. A job adds its settings."));
    auto* header = row({m_headline, captionFor(tr("Compare &with"), m_context), m_context,
                        buttonFor(m_paste, tr("Paste")), buttonFor(m_open, tr("Open…"))});
    header->setStretchFactor(m_headline, 1);
    auto* split = splitter(Qt::Vertical, "logsSplitter", makeTabs(), m_lines);
    split->setSizes({6000, 4000});
    return widgetOf(column({padded(header), rule(), split}, 0));
}

QWidget* LogsPage::makeTabs() {
    QWidget* beside = widgetOf(column({m_results, padded(column({m_reading}))}, 0));
    beside->setAutoFillBackground(true);
    beside->setBackgroundRole(QPalette::Base);
    auto* bandwidth = splitter(Qt::Horizontal, "logPlotSplitter", m_plot, beside);
    bandwidth->setAccessibleName(tr("Bandwidth"));
    bandwidth->setSizes({4500, 5500});
    auto* views = new QStackedWidget;
    for (QWidget* view :
         std::initializer_list<QWidget*>{m_causes, m_ranks, m_comparison, bandwidth, m_normal, m_notUnderstood}) {
        views->addWidget(view);
        m_tabs->addTab(view->accessibleName());
    }
    m_ranks->setEmptyText(tr("No line tells what a rank chose. Run again with %1.").arg(qs(debugSettings)));
    m_comparison->setEmptyText(tr("To set the prediction beside what happened, open a cluster and compare with it."));
    m_normal->setEmptyText(tr("No line looks alarming and is normal."));
    connect(m_tabs, &Tabs::currentChanged, views, &QStackedWidget::setCurrentIndex);
    return widgetOf(column({m_tabs, rule(), views}, 0));
}

void LogsPage::connectViews() {
    const auto whenChosen = [this](TableView* table, const std::function<void(std::size_t)>& lead) {
        connect(table, &TableView::rowChosen, this, [lead](int row) { lead(static_cast<std::size_t>(row)); });
        connect(table, &TableView::clicked, this,
                [lead](const QModelIndex& cell) { lead(static_cast<std::size_t>(cell.row())); });
    };
    whenChosen(m_ranks, [this](std::size_t row) {
        m_lines->lead({m_examined.groups[row].line}, m_ranks->table().rows[row].mark);
    });
    whenChosen(m_normal, [this](std::size_t row) {
        const Diagnosis& diagnosis = *m_examined.diagnosis;
        m_lines->lead({diagnosis.firstLineOf(diagnosis.normal()[row])}, Mark::None);
    });
    whenChosen(m_notUnderstood, [this](std::size_t row) { showPart(row); });
    whenChosen(m_comparison, [this](std::size_t row) {
        m_lines->lead({m_examined.diagnosis->comparisons[row].line}, m_comparison->table().rows[row].mark);
    });
    whenChosen(m_results, [this](std::size_t row) {
        showResult(static_cast<int>(row));
        m_lines->lead({lineAt({m_runs[row].run.file, std::max(m_runs[row].run.rows.back().line, 1)})}, Mark::None);
    });
    connect(m_causes, &CausesView::clueChosen, this, &LogsPage::showLogFinding);
    connect(m_causes, &CausesView::explanationWanted, &session(), &Session::explain);
    connect(m_context, &QComboBox::activated, this, [this] {
        m_choseContext = true;
        examine();
    });
}

void LogsPage::addMenu(QMenuBar& bar) {
    QMenu* menu = bar.addMenu(tr("R&uns"));
    menu->addActions({m_open, m_openFolder, m_paste, m_reload, m_close});
    menu->addSeparator();
    menu->addActions(m_runBar->steps() + m_stages->steps());
    menu->addSeparator();
    menu->addActions(m_lines->steps());
    menu->addSeparator();
    menu->addActions({m_copy, m_savePlot});
}

PageFindings LogsPage::findings() const {
    if (!m_examined.diagnosis)
        return {};
    return {.verdict = {m_examined.diagnosis, &m_examined.diagnosis->verdict}, .job = m_examined.job, .open = false};
}

void LogsPage::reveal(const Finding& finding) {
    for (const LogFinding& logFinding :
         m_examined.diagnosis ? std::span(m_examined.diagnosis->logFindings) : std::span<const LogFinding>())
        if (logFinding.finding == finding)
            showLogFinding(logFinding);
}

QString LogsPage::topic() const {
    const auto& diagnosis = m_examined.diagnosis;
    return diagnosis && !diagnosis->logFindings.empty() ? qs(diagnosis->logFindings.front().finding.rule) : QString();
}

void LogsPage::chooseFiles() {
    if (const QStringList paths = askFilesToOpen(this, tr("Open logs or test results")); !paths.isEmpty())
        open(logSourcesOf(paths));
}

void LogsPage::paste() {
    const QString text = QApplication::clipboard()->text();
    if (text.trimmed().isEmpty())
        session().tell(Mark::Warning, tr("The clipboard holds no text."));
    else
        session().openLogText({tr("pasted text"), text.toStdString()});
}

void LogsPage::savePlot() {
    const QString path = askFileToSave(this, tr("Save the plot"), QStringLiteral("bandwidth.svg"));
    if (!path.isEmpty())
        session().tellSaved(path, writeFile(path.toStdString(), sealed(bandwidthSvg(m_runs), Product::Picture)));
}

Badge LogsPage::badge() const { return m_runBar->badge(); }

void LogsPage::showRun(const Names& files) {
    std::vector<logs::Source> sources;
    for (const std::string& file : files)
        sources.push_back({file});
    if (!sources.empty())
        return read(sources);
    m_reader.abandon();
    take({});
    m_states->setCurrentWidget(m_runBar->tail());
}

Names LogsPage::desk() const {
    Names paths;
    for (const logs::Source& source : m_opened.log ? m_sources : std::vector<logs::Source>())
        if (!source.text)
            paths.push_back(QFileInfo(qs(source.name)).absoluteFilePath().toStdString());
    return paths;
}

void LogsPage::restoreDesk(const Names& kept) {
    QStringList paths;
    for (const std::string& path : kept)
        if (QFileInfo::exists(qs(path)))
            paths.append(qs(path));
    if (!paths.isEmpty() && !m_opened.log && !m_reader.isBusy() && !m_runBar->chosen())
        read(logSourcesOf(paths));
}

void LogsPage::open(const std::vector<logs::Source>& sources) {
    m_runBar->chooseNone();
    read(sources);
    session().showPage(objectName());
}

void LogsPage::read(const std::vector<logs::Source>& sources) {
    m_reader.run([sources](const std::stop_token& stop) { return openLogs(sources, stop); },
                 [this, sources](Result<OpenedLogs> opened) {
                     if (!opened) {
                         m_states->setCurrentIndex(m_opened.log ? 1 : 0);
                         showHeadline();
                         return session().complain(opened.error());
                     }
                     m_sources = sources;
                     take(std::move(*opened));
                 });
    m_states->setCurrentIndex(1);
    m_close->setEnabled(true);
    m_headline->set(Mark::None, tr("Reading…"));
}

void LogsPage::take(OpenedLogs opened) {
    m_doctor.abandon();
    m_opened = std::move(opened);
    m_lines->setLogs(m_opened);
    present({});
    m_states->setCurrentIndex(m_opened.log ? 1 : 0);
    m_reload->setEnabled(m_opened.log != nullptr);
    m_close->setEnabled(m_opened.log != nullptr);

    QStringList files;
    std::vector<NamedText> pasted;
    for (const logs::Source& source : m_opened.sources) {
        if (std::ranges::count(m_opened.log->testRuns, source.name, &TestRun::file) == 0)
            continue;
        if (source.text)
            pasted.push_back({qs(source.name), *source.text});
        else
            files.append(qs(source.name));
    }
    session().setResults(std::move(files), std::move(pasted));
    examine();
}

// Until the user says otherwise, a log is compared with the cluster only if it names one of its nodes.
void LogsPage::offerContexts() {
    const Cluster* cluster = clusterOf(session().assessment());
    const std::array isThere{true, cluster != nullptr, session().job(JobSource::Check) != nullptr,
                             session().job(JobSource::Plan) != nullptr};
    auto* model = qobject_cast<QStandardItemModel*>(m_context->model());
    for (std::size_t i = 0; i < isThere.size(); ++i)
        model->item(static_cast<int>(i))->setEnabled(isThere[i]);
    if (!m_choseContext)
        m_context->setCurrentIndex(cluster && m_opened.log && ranOn(*m_opened.log, *cluster) ? 1 : 0);
}

void LogsPage::examine() {
    offerContexts();
    if (!m_opened.log)
        return;
    const auto context = static_cast<Context>(m_context->currentIndex());
    const JobPtr job = context < Context::CheckedJob
                           ? nullptr
                           : session().job(context == Context::CheckedJob ? JobSource::Check : JobSource::Plan);
    // A run is of its own job, unless the user says otherwise.
    const FollowedRun* own = job || (m_choseContext && context == Context::Nothing) ? nullptr : m_runBar->chosen();
    m_doctor.run(
        [opened = m_opened, assessment = context == Context::Nothing ? nullptr : session().assessment(), chosen = job,
         record = own ? own->record() : run::JobRun(), submitted = own ? own->jobs() : std::vector<Job>()] {
            const auto jobs = submitted.empty() ? jobsOfRun(record) : submitted;
            const JobPtr compared = jobs.empty() ? chosen : std::make_shared<const Job>(jobs.front());
            auto diagnosis =
                std::make_shared<const Diagnosis>(examineLogs(opened, clusterOf(assessment), compared.get()));
            return Examined{diagnosis, groupRanks(*diagnosis), compared};
        },
        [this](Examined examined) { present(std::move(examined)); });
}

void LogsPage::present(Examined examined) {
    const bool isNewLog = !m_examined.diagnosis;
    m_examined = std::move(examined);
    const Diagnosis none;
    const Diagnosis& diagnosis = m_examined.diagnosis ? *m_examined.diagnosis : none;
    m_runs = measuredRuns(diagnosis);
    m_causes->present(m_examined.diagnosis, m_examined.job);
    m_ranks->setTable(rankTable(m_examined.groups));
    m_comparison->setTable(comparisonTable(diagnosis));
    m_normal->setTable(normalLinesTable(diagnosis));
    m_notUnderstood->setTable(notUnderstoodTable(diagnosis));
    m_tabs->setTabVisible(NotUnderstoodTab, !diagnosis.verdict.understoodAll());
    m_results->setTable(testRunsTable(m_runs));
    m_tabs->setTabVisible(BandwidthTab, !m_runs.empty());
    showResult(0);
    m_copy->setEnabled(m_examined.diagnosis != nullptr);
    m_savePlot->setEnabled(!m_runs.empty());
    showStages();
    Q_EMIT findingsChanged();
    if (!m_examined.diagnosis)
        return;
    showHeadline();
    const bool hasAlarm = diagnosis.verdict.count(Severity::Note) < diagnosis.logFindings.size();
    const auto parts = notUnderstood(diagnosis.verdict.inputs);
    const bool hasOddPart = !parts.empty() && parts.front().what != wholeRun;
    if (isNewLog)
        m_tabs->setCurrentIndex(hasAlarm                 ? CausesTab
                                : hasOddPart             ? NotUnderstoodTab
                                : !m_runs.empty()        ? BandwidthTab
                                : diagnosis.gaps.empty() ? RanksTab
                                                         : CausesTab);
    if (hasAlarm)
        showLogFinding(diagnosis.logFindings.front());
    else if (hasOddPart && parts.front().where)
        showPart(0);
    else
        m_lines->lead({m_examined.groups.empty() ? logs::Line{{0, 1}} : m_examined.groups.front().line}, Mark::None);
}

void LogsPage::showStages() {
    const FollowedRun* shown = m_runBar ? m_runBar->chosen() : nullptr;
    const bool isLive = shown && !shown->record().hasEnded();
    m_stages->present({shown ? std::optional(shown->record()) : std::nullopt,
                       isLive ? shown->soFar() : m_examined.diagnosis, m_examined.job});
}

void LogsPage::showHeadline() {
    if (const auto& diagnosis = m_examined.diagnosis)
        m_headline->set(markOfDiagnosis(*diagnosis), qs(diagnosisHeadline(*diagnosis)), qs(diagnosisScope(*diagnosis)));
}

// A cause that only the snapshot or the job shows has no lines, but what followed from it has.
void LogsPage::showLogFinding(const LogFinding& logFinding) {
    const LogFinding& shown =
        logFinding.lines.empty() && !logFinding.followers.empty() ? logFinding.followers.front() : logFinding;
    const logs::Line place = lineAt(shown.finding.where);
    if (!shown.lines.empty() || place)
        m_lines->lead(shown.lines.empty() ? std::vector{place} : shown.lines, markOf(logFinding.finding.severity),
                      shown.lineCount);
}

void LogsPage::showPart(std::size_t row) {
    const Input part = notUnderstood(m_examined.diagnosis->verdict.inputs)[row];
    if (const logs::Line line = lineAt(part.where))
        m_lines->lead({line}, Mark::Unknown, part.count);
}

// The chosen run comes first, since the plot draws the first one's ceiling.
void LogsPage::showResult(int row) {
    std::vector<JudgedRun> runs = m_runs;
    if (!runs.empty())
        std::rotate(runs.begin(), runs.begin() + row, runs.begin() + row + 1);
    m_reading->setWords(runs.empty() ? QString() : sentence(runs.front().reading));
    m_plot->setRuns(std::move(runs));
}

logs::Line LogsPage::lineAt(const Span& where) const {
    const auto& files = m_opened.log->files;
    const auto file = std::ranges::find(files, where.file, &logs::LogFile::name);
    return file == files.end() ? logs::Line() : logs::Line{{static_cast<int>(file - files.begin()), where.line}};
}

} // namespace weft::ui
