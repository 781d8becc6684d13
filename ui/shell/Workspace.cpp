#include "ui/shell/Workspace.h"

#include "tasks/FileKind.h"
#include "ui/check/CheckPage.h"
#include "ui/cluster/ClusterPage.h"
#include "ui/dialogs/ExplainDialog.h"
#include "ui/fabric/FabricPage.h"
#include "ui/findings/FindingsPane.h"
#include "ui/learn/LearnPage.h"
#include "ui/logs/LogsPage.h"
#include "ui/node/NodePage.h"
#include "ui/plan/PlanPage.h"
#include "ui/repair/RepairPage.h"
#include "ui/shell/Banner.h"
#include "ui/shell/Sidebar.h"
#include "ui/shell/TopBar.h"
#include "ui/verify/VerifyPage.h"
#include "ui/widgets/Words.h"

#include <QAction>
#include <QActionGroup>
#include <QBoxLayout>
#include <QKeySequence>
#include <QMenuBar>
#include <QSettings>
#include <QSplitter>
#include <QStackedWidget>
#include <QTimer>
#include <QUrl>

namespace weft::ui {

Workspace::Workspace(Workspaces& others)
    : m_others(others), m_commands(new ClusterCommands(*this, others)), m_whatIf(new WhatIfBar(m_session)),
      m_plan(new PlanPage(m_session)), m_check(new CheckPage(m_session)), m_menus(new QMenuBar(this)),
      m_pages(named(new QStackedWidget, "pages")), m_pageActions(new QActionGroup(this)), m_banner(new Banner),
      m_findings(new FindingsPane), m_split(splitter(Qt::Vertical, "", m_pages, m_findings)) {
    m_menus->setNativeMenuBar(false);
    m_menus->hide();
    addPage(new ClusterPage(m_session, *m_commands, *m_whatIf));
    addPage(new NodePage(m_session, *m_commands, *m_whatIf));
    addPage(new FabricPage(m_session, *m_commands));
    addPage(new RepairPage(m_session, *m_commands));
    addPage(m_plan);
    addPage(new VerifyPage(m_session, [this](Plan plan) { m_plan->change(std::move(plan)); }));
    addPage(m_check);
    addPage(new LogsPage(m_session));
    addPage(m_learn = new LearnPage(m_session));
    m_split->setStretchFactor(0, 1);
    QList<std::pair<QAction*, const Page*>> entries;
    for (int i = 0; i < m_pages->count(); ++i)
        entries.append({m_pageActions->actions().at(i), pageAt(i)});
    m_column = column({new TopBar(m_session, *m_commands), m_banner, m_whatIf, m_split}, 0);
    setLayout(row({makeSidebar(entries), m_column}, 0));
    addFileMenu();
    addEditMenu();
    addViewMenu();
    addOtherMenus();
    m_news = new Banner;
    m_news->setParent(this);

    connect(&m_session, &Session::told, this, &Workspace::tell);
    connect(&m_session, &Session::clusterChanged, this, [this] { tell(Mark::None, {}, {}); });
    connect(&m_session, &Session::clusterReplaced, this, &Workspace::restoreDesk);
    connect(&m_session, &Session::polled, this, &Workspace::keepDesk);
    connect(&m_session, &Session::pageWanted, this, &Workspace::showPage);
    connect(&m_session, &Session::explanationWanted, this, &Workspace::explain);
    connect(m_learn, &LearnPage::startWanted, this,
            [this](const learn::Course* course, const learn::Lab* lab) { m_others.openLab(*course, *lab); });
    connectFindings();
    showPage(pageNames().front());
}

// The pages go before the session that they refer to.
Workspace::~Workspace() {
    while (auto* part = findChild<QWidget*>(QString(), Qt::FindDirectChildrenOnly))
        delete part;
}

void Workspace::connectFindings() {
    connect(m_split, &QSplitter::splitterMoved, this, [this] {
        if (m_findings->isOpen())
            QSettings().setValue("findingsHeight", m_findings->height());
    });
    connect(m_findings, &FindingsPane::explanationWanted, this, &Workspace::explain);
    connect(m_findings, &FindingsPane::labWanted, &m_session, &Session::openLab);
    connect(m_findings, &FindingsPane::toggled, this, &Workspace::setFindingsOpen);
    connect(m_findings, &FindingsPane::findingChosen, this,
            [this](const Finding& finding) { currentPage()->reveal(finding); });
    connect(m_findings, &FindingsPane::findingActivated, this, [this](const Finding& finding) {
        if (finding.where || !m_session.selectFault(finding))
            return currentPage()->setFocus();
        showPage(QStringLiteral("node"));
    });
}

QList<QAction*> Workspace::menus() const { return m_menus->actions(); }

bool Workspace::isBlank() const {
    return !m_lab && !m_session.assessment() && !m_session.isLoading() && m_session.activities().empty();
}

// News that goes away by itself floats over the top bar, so that nothing moves under the pointer.
void Workspace::tell(Mark mark, const QString& text, const QList<QAction*>& steps) {
    const bool passes = Banner::passes(mark);
    (passes ? m_banner : m_news)->tell(Mark::None, {}, {});
    (passes ? m_news : m_banner)->tell(mark, text, steps);
    const int width = std::min(fontMetrics().horizontalAdvance(text) + 7 * em(), this->width() / 2);
    m_news->setGeometry(this->width() - width - 18 * em(), em() / 3, width, m_news->heightForWidth(width));
    m_news->raise();
}

void Workspace::addPage(Page* page) {
    m_pages->addWidget(page);
    const QString name = page->objectName();
    const bool sharesInitial = std::ranges::any_of(m_pageActions->actions(), [page](const QAction* other) {
        return other->text().remove(u'&').front() == page->accessibleName().front();
    });
    QAction* action = makeAction(this, "", page->accessibleName().insert(sharesInitial ? 1 : 0, u'&'),
                                 tr("Ctrl+%1").arg(m_pages->count()), [this, name] { showPage(name); });
    action->setObjectName(name + QStringLiteral("Page"));
    action->setData(name);
    action->setToolTip(action->shortcut().toString(QKeySequence::NativeText));
    action->setCheckable(true);
    m_pageActions->addAction(action);
    connect(page, &Page::findingsChanged, this, &Workspace::showFindings);
}

Page* Workspace::pageAt(int index) const { return static_cast<Page*>(m_pages->widget(index)); }

Page* Workspace::currentPage() const { return static_cast<Page*>(m_pages->currentWidget()); }

QStringList Workspace::pageNames() const {
    QStringList names;
    for (int i = 0; i < m_pages->count(); ++i)
        names.append(m_pages->widget(i)->objectName());
    return names;
}

void Workspace::showPage(const QString& name) {
    const auto index = static_cast<int>(pageNames().indexOf(name));
    if (m_history.isEmpty() || m_history.back() != name)
        m_history.append(name);
    m_whatIf->setApplies(name == u"cluster" || name == u"node");
    m_pages->setCurrentIndex(index);
    m_pageActions->actions().at(index)->setChecked(true);
    setFocusProxy(currentPage());
    currentPage()->setFocus();
    showFindings();
    coverPages();
}

void Workspace::goBack() {
    if (m_history.size() < 2)
        return;
    m_history.removeLast();
    showPage(m_history.takeLast());
}

void Workspace::showFindings() {
    const PageFindings findings = m_session.holdsBack() ? PageFindings() : currentPage()->findings();
    const bool open = m_findingsOpen.value(currentPage()->objectName(), findings.open);
    m_findings->present(findings);
    m_findings->setOpen(open);
    const int height = open ? QSettings().value("findingsHeight", 14 * em()).toInt() : m_findings->maximumHeight();
    m_split->setSizes({std::max(m_split->height() - height - m_split->handleWidth(), 1), height});
}

void Workspace::setFindingsOpen(bool open) {
    m_findingsOpen[currentPage()->objectName()] = open;
    showFindings();
}

void Workspace::explain(const QString& topic) {
    if (!m_explain)
        m_explain = new ExplainDialog(this, m_session);
    m_explain->explain(topic);
}

void Workspace::openJob(const QString& path) { m_check->openFile(path); }

void Workspace::suppose(const QString& variables, const QString& ports, const std::optional<Version>& nccl,
                        const std::optional<Version>& ucx) {
    m_whatIf->suppose(variables, ports, nccl, ucx);
}

void Workspace::restoreDesk() {
    Desk desk = m_session.saved() ? m_session.saved()->desk() : Desk();
    const auto first = [&desk](const char* key) { return desk[key].empty() ? std::string() : desk[key].front(); };
    for (int i = 0; i < m_pages->count(); ++i)
        if (const Names& kept = desk[pageAt(i)->objectName().toStdString() + "-page"]; !kept.empty())
            pageAt(i)->restoreDesk(kept);
    m_keptDesk = desk;
    // Once the pages have the cluster.
    const auto turn = [this, page = qs(first("page")), node = first("node"), filter = qs(first("filter"))] {
        m_session.setFilter(filter);
        if (m_session.assessment()->entry(node) && node != m_session.node())
            m_session.select(node);
        if (pageNames().contains(page) && m_history.size() == 1)
            showPage(page);
    };
    connect(&m_session, &Session::workChanged, this, turn, Qt::SingleShotConnection);
}

void Workspace::keepDesk() {
    if (!m_session.saved() || m_session.isLoading() || window()->property(leavesNoTrace).toBool())
        return;
    Desk desk{{"page", {currentPage()->objectName().toStdString()}},
              {"node", {m_session.node()}},
              {"filter", {m_session.filterText().toStdString()}}};
    for (int i = 0; i < m_pages->count(); ++i)
        desk[pageAt(i)->objectName().toStdString() + "-page"] = pageAt(i)->desk();
    if (desk == std::exchange(m_keptDesk, desk))
        return;
    if (const auto kept = m_session.saved()->keepDesk(desk); !kept)
        m_session.complain(kept.error());
}

void Workspace::openFiles(const QStringList& paths) {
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
        const auto deal = [all = *sorted](Workspace& to) {
            for (const auto& [kind, files] : all) {
                switch (kind) {
                case FileKind::Snapshot: break;
                case FileKind::Plan: to.m_plan->openFile(files.front()); break;
                case FileKind::NodeFacts: to.m_commands->import({}, files); break;
                case FileKind::Job: to.m_check->openFile(files.front()); break;
                case FileKind::Log: to.m_session.openLogs(files); break;
                }
            }
        };
        if (const auto snapshot = sorted->find(FileKind::Snapshot); snapshot != sorted->end())
            m_others.open(snapshot->second.front(), deal);
        else
            deal(m_lab ? m_others.blank() : *this);
    });
}

void Workspace::takeText(const QString& text) {
    if (m_lab)
        return m_others.blank().takeText(text);
    if (const std::string bytes = text.toStdString(); kindOfText(bytes) == FileKind::Log)
        m_session.openLogText({tr("pasted log"), bytes});
    else if (m_commands->paste->isEnabled())
        m_commands->import(text, {});
}

void Workspace::leave(const Then& then) {
    for (const auto& [owner, activity] : std::map(m_session.activities()))
        if (!activity.outlivesWindow &&
            !askToGoOn(
                this,
                tr("Stop what is running on %1?").arg(m_session.assessment() ? m_session.title() : tr("the nodes")),
                activity.text, tr("Stop it")))
            return;
    if (m_lab)
        m_lab->keepJob();
    keepDesk();
    leaveFrom(0, then);
}

void Workspace::leaveFrom(int page, const Then& then) {
    if (page == m_pages->count())
        return m_lab ? then() : m_commands->leave(then);
    pageAt(page)->leave([this, page, then] { leaveFrom(page + 1, then); });
}

} // namespace weft::ui
