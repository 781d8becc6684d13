#include "ui/shell/MainWindow.h"

#include "tasks/FileKind.h"
#include "ui/check/CheckPage.h"
#include "ui/cluster/ClusterPage.h"
#include "ui/dialogs/ExplainDialog.h"
#include "ui/findings/FindingsPane.h"
#include "ui/learn/LearnPage.h"
#include "ui/logs/LogsPage.h"
#include "ui/node/NodePage.h"
#include "ui/plan/PlanPage.h"
#include "ui/shell/Banner.h"
#include "ui/shell/Sidebar.h"
#include "ui/shell/TabOrder.h"
#include "ui/shell/TopBar.h"
#include "ui/theme/Icons.h"
#include "ui/widgets/Words.h"

#include <QAction>
#include <QActionGroup>
#include <QBoxLayout>
#include <QCloseEvent>
#include <QDragEnterEvent>
#include <QDropEvent>
#include <QFileInfo>
#include <QKeySequence>
#include <QMimeData>
#include <QScreen>
#include <QSettings>
#include <QSplitter>
#include <QStackedWidget>
#include <QTimer>
#include <QUrl>

namespace weft::ui {

MainWindow::MainWindow()
    : m_commands(new ClusterCommands(this, m_session)), m_whatIf(new WhatIfBar(m_session)),
      m_plan(new PlanPage(m_session)), m_check(new CheckPage(m_session)), m_pages(named(new QStackedWidget, "pages")),
      m_pageActions(new QActionGroup(this)), m_banner(new Banner), m_findings(new FindingsPane),
      m_split(splitter(Qt::Vertical, "", m_pages, m_findings)) {
    setWindowIcon(icon("weft"));
    setAcceptDrops(true);
    addPage(new ClusterPage(m_session, *m_commands, *m_whatIf));
    addPage(new NodePage(m_session, *m_commands, *m_whatIf));
    addPage(m_plan);
    addPage(m_check);
    addPage(new LogsPage(m_session));
    auto* learn = new LearnPage(m_session);
    addPage(learn);
    m_split->setStretchFactor(0, 1);

    setCentralWidget(
        widgetOf(row({makeSidebar(m_pageActions->actions()),
                      column({new TopBar(m_session, *m_commands), learn->labBar(), m_banner, m_whatIf, m_split}, 0)},
                     0)));
    addFileMenu();
    addEditMenu();
    addViewMenu();
    addOtherMenus();

    m_news = new Banner;
    m_news->setParent(centralWidget());
    connect(&m_session, &Session::told, this, &MainWindow::tell);
    connect(&m_session, &Session::clusterChanged, this, [this] { tell(Mark::None, {}, {}); });
    connect(&m_session, &Session::pageWanted, this, &MainWindow::showPage);
    connect(&m_session, &Session::explanationWanted, this, &MainWindow::explain);
    connect(&m_session, &Session::sourceChanged, this, [this] {
        setWindowTitle(m_session.assessment() ? tr("%1[*] – Weft").arg(m_session.title()) : tr("Weft[*]"));
        setWindowModified(m_session.isUnsaved());
    });
    connect(m_split, &QSplitter::splitterMoved, this, [this] {
        if (m_findings->isOpen())
            QSettings().setValue("findingsHeight", m_findings->height());
    });
    connect(m_findings, &FindingsPane::explanationWanted, this, &MainWindow::explain);
    connect(m_findings, &FindingsPane::labWanted, &m_session, &Session::openLab);
    connect(m_findings, &FindingsPane::toggled, this, &MainWindow::setFindingsOpen);
    connect(m_findings, &FindingsPane::findingChosen, this,
            [this](const Finding& finding) { currentPage()->reveal(finding); });
    connect(m_findings, &FindingsPane::findingActivated, this, [this](const Finding& finding) {
        if (finding.where || !m_session.selectFault(finding))
            return currentPage()->setFocus();
        showPage(QStringLiteral("node"));
    });

    setWindowTitle(tr("Weft[*]"));
    resize(QSize(1366, 800).boundedTo(screen()->availableSize()));
    restoreGeometry(QSettings().value("geometry").toByteArray());
    showPage(pageNames().front());
    currentPage()->setFocus();
}

// The pages go before the session that they refer to.
MainWindow::~MainWindow() { delete takeCentralWidget(); }

// News that goes away by itself floats over the top bar, so that nothing moves under the pointer.
void MainWindow::tell(Mark mark, const QString& text, const QList<QAction*>& steps) {
    const bool passes = Banner::passes(mark);
    (passes ? m_banner : m_news)->tell(Mark::None, {}, {});
    (passes ? m_news : m_banner)->tell(mark, text, steps);
    const int width = std::min(fontMetrics().horizontalAdvance(text) + 7 * em(), centralWidget()->width() / 2);
    m_news->setGeometry(centralWidget()->width() - width - 18 * em(), em() / 3, width, m_news->heightForWidth(width));
    m_news->raise();
}

void MainWindow::addPage(Page* page) {
    m_pages->addWidget(page);
    const QString name = page->objectName();
    const bool sharesInitial = std::ranges::any_of(m_pageActions->actions(), [&name](const QAction* other) {
        return other->data().toString().front() == name.front();
    });
    QAction* action = makeAction(this, "", page->accessibleName().insert(sharesInitial ? 1 : 0, u'&'),
                                 tr("Ctrl+%1").arg(m_pages->count()), [this, name] { showPage(name); });
    action->setObjectName(name + QStringLiteral("Page"));
    action->setData(name);
    action->setToolTip(action->shortcut().toString(QKeySequence::NativeText));
    action->setCheckable(true);
    m_pageActions->addAction(action);
    connect(page, &Page::findingsChanged, this, &MainWindow::showFindings);
}

Page* MainWindow::currentPage() const { return static_cast<Page*>(m_pages->currentWidget()); }

QStringList MainWindow::pageNames() const {
    QStringList names;
    for (int i = 0; i < m_pages->count(); ++i)
        names.append(m_pages->widget(i)->objectName());
    return names;
}

void MainWindow::showPage(const QString& name) {
    const auto index = static_cast<int>(pageNames().indexOf(name));
    if (m_history.isEmpty() || m_history.back() != name)
        m_history.append(name);
    m_whatIf->setApplies(name == u"cluster" || name == u"node");
    m_pages->setCurrentIndex(index);
    m_pageActions->actions().at(index)->setChecked(true);
    currentPage()->setFocus();
    showFindings();
}

void MainWindow::goBack() {
    if (m_history.size() < 2)
        return;
    m_history.removeLast();
    showPage(m_history.takeLast());
}

void MainWindow::showFindings() {
    const PageFindings findings = currentPage()->findings();
    const bool open = m_findingsOpen.value(currentPage()->objectName(), findings.open);
    m_findings->present(findings);
    m_findings->setOpen(open);
    const int height = open ? QSettings().value("findingsHeight", 14 * em()).toInt() : m_findings->maximumHeight();
    m_split->setSizes({std::max(m_split->height() - height - m_split->handleWidth(), 1), height});
}

void MainWindow::setFindingsOpen(bool open) {
    m_findingsOpen[currentPage()->objectName()] = open;
    showFindings();
}

void MainWindow::explain(const QString& topic) {
    if (!m_explain)
        m_explain = new ExplainDialog(this, m_session);
    m_explain->explain(topic);
}

void MainWindow::openJob(const QString& path) { m_check->openFile(path); }

void MainWindow::suppose(const QString& variables, const QString& ports, const std::optional<Version>& nccl) {
    m_whatIf->suppose(variables, ports, nccl);
}

void MainWindow::reopenLastSnapshot() {
    if (const QString last = QSettings().value("lastSnapshot").toString(); QFileInfo(last).isFile())
        m_session.open(last);
}

void MainWindow::openFiles(const QStringList& paths) {
    using Sorted = std::map<FileKind, QStringList>;
    const auto sort = [paths]() -> Result<Sorted> {
        Sorted sorted;
        for (const QString& path : paths) {
            const auto kind = kindOfFile(path.toStdString());
            if (!kind)
                return fail(kind.error());
            sorted[*kind].append(path);
        }
        return sorted;
    };
    m_sorter.run(sort, [this](const Result<Sorted>& sorted) {
        if (!sorted)
            return m_session.complain(sorted.error());
        for (const auto& [kind, files] : *sorted)
            if (kind != FileKind::NodeFacts && kind != FileKind::Log && files.size() > 1)
                return m_session.tell(Mark::Error,
                                      tr("Only one snapshot, one plan and one job can be open at a time."));
        for (const auto& [kind, files] : *sorted) {
            switch (kind) {
            case FileKind::Snapshot: m_commands->openSource(files.front()); break;
            case FileKind::Plan: m_plan->openFile(files.front()); break;
            case FileKind::NodeFacts: m_commands->import({}, files); break;
            case FileKind::Job: m_check->openFile(files.front()); break;
            case FileKind::Log: m_session.openLogs(files); break;
            }
        }
    });
}

void MainWindow::takeText(const QString& text) {
    if (const std::string bytes = text.toStdString(); kindOfText(bytes) == FileKind::Log)
        m_session.openLogText({tr("pasted log"), bytes});
    else if (m_commands->paste->isEnabled())
        m_commands->import(text, {});
}

bool MainWindow::focusNextPrevChild(bool forward) { return moveFocusInLayoutOrder(*this, forward); }

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    if (event->mimeData()->hasUrls() || event->mimeData()->hasText())
        event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
    QStringList paths;
    for (const QUrl& url : event->mimeData()->urls())
        if (url.isLocalFile())
            paths.append(url.toLocalFile());
    if (paths.isEmpty())
        takeText(event->mimeData()->text());
    else
        openFiles(paths);
    event->acceptProposedAction();
}

void MainWindow::leaveFrom(int page, const Then& then) {
    if (page == m_pages->count())
        return m_commands->leave(then);
    static_cast<Page*>(m_pages->widget(page))->leave([this, page, then] { leaveFrom(page + 1, then); });
}

// Saving takes a moment, so the window refuses at first, and closes itself once all is safe.
void MainWindow::closeEvent(QCloseEvent* event) {
    if (!m_mayClose)
        leaveFrom(0, [this] {
            m_mayClose = true;
            QTimer::singleShot(0, this, &QWidget::close);
        });
    event->setAccepted(m_mayClose);
    if (m_mayClose)
        QSettings().setValue("geometry", saveGeometry());
}

} // namespace weft::ui
