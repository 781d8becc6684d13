#include "ui/repair/RepairPage.h"

#include "report/RepairReport.h"
#include "report/StatusText.h"
#include "ui/dialogs/LineDialog.h"
#include "ui/repair/DrainDialog.h"
#include "ui/repair/Timeline.h"
#include "ui/widgets/Readiness.h"
#include "ui/widgets/Words.h"

#include <QBoxLayout>
#include <QMenuBar>
#include <QPushButton>
#include <QSplitter>
#include <QStackedWidget>

namespace weft::ui {

RepairPage::RepairPage(Session& session, ClusterCommands& commands)
    : Page(session, "repair", tr("Repair")), m_commands(commands),
      m_probeAll(makeAction(this, "probeFaulty", tr("&Probe the nodes on the list"), {},
                            [this] { m_commands.probeHosts(m_work.nodes()); })),
      m_drainAll(makeAction(this, "drainList", tr("&Drain list…"), {},
                            [this] { showDrainCommands(this, this->session(), m_work.open); })),
      m_sheet(makeAction(this, "rackSheet", tr("&Sheet for the rack…"), {}, [this] { saveSheet(); })),
      m_faces(new QStackedWidget), m_probeButton(buttonFor(m_probeAll, tr("Probe"), Emphasis::Main)),
      m_filter(new FilterField(session)) {
    m_faces->addWidget(emptyState(
        tr("No cluster to repair"),
        tr("Faults appear here by cause, with what to do, and are struck out when a new probe finds them mended."),
        {commands.connectToNodes, commands.open}));
    m_faces->addWidget(makeList());
    setLayout(column({m_faces}));
    setFocusProxy(m_list);

    connect(&session, &Session::workChanged, this, &RepairPage::present);
    connect(&session, &Session::filterChanged, this, &RepairPage::present);
    connect(&commands.probe(), &ProbeRun::previewChanged, this, &RepairPage::present);
    connect(&commands.probe(), &ProbeRun::runningChanged, this, &RepairPage::showRows);
    connect(m_list, &TableView::rowChosen, this, &RepairPage::showChosen);
    connect(m_plan, &QPushButton::clicked, this, [&session] { session.showPage(QStringLiteral("plan")); });
    connect(m_growth, &TableView::activated, this, [this](const QModelIndex& index) {
        const Names& cells = m_growth->table().rows.at(static_cast<std::size_t>(index.row())).cells;
        openNode(cells[0], cells[1]);
    });
    enableActions();
}

QWidget* RepairPage::makeList() {
    m_list->setSelectionMode(QAbstractItemView::SingleSelection);
    m_growthPart = widgetOf(column(
        {padded(column({heading(tr("Error counters that grew since then"))}), em() * 2 / 3, em() / 3), m_growth}, 0));
    auto* tables = splitter(Qt::Vertical, "", m_list, m_growthPart);
    tables->setSizes({2000, 1000});
    auto* split = splitter(Qt::Horizontal, "repairSplitter",
                           widgetOf(column({tables, new Timeline(session(), m_commands)}, 0)), makeDrawer());
    split->setStretchFactor(0, 1);
    split->setSizes({20 * em(), 24 * em()});
    auto* tools = row({m_filter, m_hidden}, em());
    tools->setStretchFactor(m_hidden, 1);
    return widgetOf(column(
        {padded(column({row({m_headline, buttonFor(m_drainAll), buttonFor(m_sheet), m_probeButton, m_plan}), tools})),
         rule(), split},
        0));
}

QWidget* RepairPage::makeDrawer() {
    m_drawer = widgetOf(column({padded(column({m_title, m_action}, em() / 4), em() * 2 / 3), m_faults,
                                padded(row({m_probeOne, m_drainOne, m_accept, m_explain, Stretch{}}), em() * 2 / 3)},
                               0));
    m_drawer->setAutoFillBackground(true);
    m_drawer->setBackgroundRole(QPalette::Base);
    m_faults->setToolTip(tr("Double-click to open the node."));
    connect(m_faults, &TableView::activated, this, [this](const QModelIndex& index) {
        const Fault fault = chosen().first->faults.at(static_cast<std::size_t>(index.row()));
        openNode(fault.node, fault.port);
    });
    connect(m_probeOne, &QPushButton::clicked, this, [this] { m_commands.probeHosts(chosen().first->nodes()); });
    connect(m_drainOne, &QPushButton::clicked, this,
            [this] { showDrainCommands(this, session(), {chosen().first, 1}); });
    connect(m_accept, &QPushButton::clicked, this, &RepairPage::accept);
    connect(m_explain, &QPushButton::clicked, this, [this] { session().explain(topic()); });
    return m_drawer;
}

void RepairPage::addMenu(QMenuBar& bar) { bar.addMenu(tr("&Repair"))->addActions({m_probeAll, m_drainAll, m_sheet}); }

PageFindings RepairPage::findings() const {
    if (!session().assessment() || session().holdsBack())
        return {};
    return {.verdict = {session().assessment(), &*session().assessment()->verdict},
            .open = false,
            .isOnHardware = true,
            .title = tr("Evidence, notes and what was not checked")};
}

QString RepairPage::topic() const {
    const WorkItem* item = chosen().first;
    return item && item->lead().rule != noAnswerCause ? qs(item->lead().rule) : QString();
}

std::pair<const WorkItem*, RepairPage::Kind> RepairPage::chosen() const {
    auto row = static_cast<std::size_t>(m_list->chosenRow());
    for (const auto& [items, kind] :
         {std::pair{&m_work.open, Kind::Open}, {&m_work.accepted, Kind::Accepted}, {&m_work.mended, Kind::Mended}}) {
        if (row < items->size())
            return {&(*items)[row], kind};
        row -= items->size();
    }
    return {nullptr, Kind::Open};
}

void RepairPage::present() {
    const RepairState& state = session().held().repair;
    m_faces->setCurrentIndex(state.now ? 1 : 0);
    if (!state.now)
        return;
    // Until a running probe has brought news, the list stays as it was.
    m_now = m_commands.latest()->verdict ? m_commands.latest() : state.now;
    const bool isNews = m_now != state.now && m_commands.probe().finished() > 0;
    const WorkList whole = isNews ? makeWorkList(*m_now, state.now.get(), state.notes) : state.work;
    const auto admits = [this](const std::string& node) {
        return m_now->entry(node) && session().admits(*m_now->entry(node));
    };
    m_work = narrowed(whole, [&admits](const Fault& fault) { return admits(fault.node); });
    std::vector<CounterGrowth> grown = state.grown;
    std::erase_if(grown, [&admits](const CounterGrowth& one) { return !admits(one.node); });
    m_growth->setTable(growthTable(grown));
    m_growthPart->setHidden(grown.empty());

    const Mark mark = !whole.open.empty()                  ? stateMark(whole.open.front().lead().level)
                      : m_now->count(Level::Unchecked) > 0 ? Mark::Unknown
                                                           : Mark::Good;
    const std::string since = isNews ? "" : localTimeOf(state.since, true).toStdString();
    m_headline->set(mark, qs(progressSummary(whole, since)), qs(readinessSummary(*m_now)));
    m_hidden->setTone(session().filter() ? Mark::Muted : Mark::Error);
    m_hidden->setWords(m_filter->remark());
    m_list->setEmptyText(!whole.open.empty()
                             ? m_filter->remark()
                             : tr("Nothing to repair.\n%1").arg(qs(uncheckedSummary(*m_now)).remove(u'`')));
    m_plan->setVisible(whole.open.empty());
    m_probeButton->setHidden(whole.open.empty());
    m_badge = whole.open.empty() ? Badge() : Badge{mark, QString::number(whole.nodes().size())};
    showRows();
    Q_EMIT badgeChanged();
    Q_EMIT findingsChanged();
}

void RepairPage::showRows() {
    Table table = workTable(m_work);
    for (std::size_t i = 0; i < m_work.open.size(); ++i)
        if (std::ranges::any_of(m_work.open[i].faults,
                                [this](const Fault& fault) { return m_commands.probe().awaits(fault.node); }))
            table.rows[i].cells.back() = "probing…";
    const auto same =
        std::ranges::find(table.rows, m_chosenTitle, [](const Table::Row& row) { return row.cells.front(); });
    const int row = table.rows.empty()         ? -1
                    : same == table.rows.end() ? 0
                                               : static_cast<int>(same - table.rows.begin());
    m_list->setTable(std::move(table));
    m_list->chooseRow(row);
    showChosen();
}

void RepairPage::showChosen() {
    const auto [item, kind] = chosen();
    m_drawer->setVisible(item != nullptr);
    enableActions();
    if (!item)
        return;
    m_chosenTitle = m_list->table().rows.at(static_cast<std::size_t>(m_list->chosenRow())).cells.front();
    m_title->setWords(qs(m_chosenTitle));
    m_action->setWords(kind == Kind::Mended ? tr("A new look no longer finds it.") : sentence(item->lead().action));
    m_faults->setTable(faultTable(*item));
    m_drainOne->setVisible(kind == Kind::Open);
    m_accept->setVisible(kind != Kind::Mended);
    m_accept->setText(kind == Kind::Accepted ? tr("Reopen") : tr("Accept…"));
    m_explain->setHidden(topic().isEmpty());
}

void RepairPage::enableActions() {
    const std::size_t nodes = m_work.nodes().size();
    const bool canProbe =
        session().assessment() && session().assessment()->cluster.hasRealNames() && !m_commands.probe().isRunning();
    m_probeAll->setEnabled(canProbe && nodes > 0);
    m_probeAll->setStatusTip(m_commands.probeAgain->statusTip());
    m_probeOne->setEnabled(canProbe);
    m_probeButton->setText(nodes == 1 ? tr("Probe this node") : tr("Probe these %1").arg(nodes));
    m_probeButton->setMinimumWidth(m_probeButton->sizeHint().width() + em() / 2);
    // They speak of the session's cluster, which a running probe has not yet changed.
    const bool isSettled = m_now == session().assessment();
    for (QAction* action : {m_drainAll, m_sheet})
        action->setEnabled(nodes > 0 && isSettled);
    m_drainOne->setEnabled(isSettled);
}

void RepairPage::accept() {
    const auto [item, kind] = chosen();
    const auto note = [this, faults = item->faults](const QString& reason) {
        session().revise([faults, reason = reason.toStdString()](HeldCluster held) {
            return withNotes(std::move(held), [&](RepairNotes& notes) { notes.accept(faults, reason); });
        });
    };
    if (kind == Kind::Accepted)
        return note({});
    askForLine(this,
               {.title = tr("Accept this fault"),
                .about = tr("%1, on %2, leaves the work list. The nodes keep their status.")
                             .arg(qs(item->lead().title), qs(placesText(*item))),
                .caption = tr("&Reason"),
                .verb = tr("Accept")},
               note);
}

void RepairPage::saveSheet() {
    const QString path = askFileToSave(this, tr("Save the sheet for the rack"), QStringLiteral("rack-sheet.html"));
    if (path.isEmpty())
        return;
    const std::string page = rackSheet(session().title().toStdString(), *m_now, m_work, session().held().repair.notes);
    session().tellSaved(path, writeFile(path.toStdString(), sealed(page, Product::Sheet)));
}

void RepairPage::openNode(const std::string& node, const std::string& port) {
    if (!session().assessment()->entry(node))
        return;
    session().select(node, port);
    session().showPage(QStringLiteral("node"));
}

} // namespace weft::ui
