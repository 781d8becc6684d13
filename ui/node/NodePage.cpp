#include "ui/node/NodePage.h"

#include "base/Write.h"
#include "fabric/SetRole.h"
#include "report/ClusterReport.h"
#include "ui/findings/FindingBlocks.h"
#include "ui/theme/Icons.h"
#include "ui/widgets/Readiness.h"
#include "ui/widgets/Words.h"

#include <QAbstractItemView>
#include <QAction>
#include <QActionGroup>
#include <QBoxLayout>
#include <QGraphicsOpacityEffect>
#include <QListView>
#include <QMenuBar>
#include <QPushButton>
#include <QScrollArea>
#include <QSplitter>
#include <QTabBar>
#include <QToolButton>

namespace weft::ui {
namespace {

enum NodeTab {
    NicTab,
    GidTab,
    PathTab,
    PairTab,
    InterfaceTab,
    TreeTab,
    SystemTab,
    DifferenceTab,
    ChangeTab,
    PeerTab,
    FaultTab
};

} // namespace

NodePage::NodePage(Session& session, ClusterCommands& commands, WhatIfBar& whatIf)
    : Page(session, "node", tr("Node")), m_commands(commands), m_whatIf(whatIf) {
    makeRoleMenu();
    m_faces->addWidget(
        emptyState(tr("No node to show"),
                   tr("A node's topology, NICs and GID tables appear here, with what NCCL will choose among them."),
                   {commands.connectToNodes, commands.open, commands.paste}));
    m_faces->addWidget(makeContent());
    setLayout(column({m_faces}));
    setFocusProxy(m_picture);

    connect(&session, &Session::clusterChanged, this, &NodePage::listNodes);
    connect(&session, &Session::clusterChanged, this, &NodePage::recompute);
    connect(&session, &Session::selectionChanged, this, &NodePage::followSelection);
    connect(&session, &Session::jobChanged, this, [this](JobSource source) {
        if (m_settings->source() == source)
            recompute();
    });
    connect(m_faults, &Article::linkChosen, &session, &Session::explain);
    connect(&whatIf, &WhatIfBar::changed, this, &NodePage::recompute);
    connect(&whatIf, &WhatIfBar::judged, this, &NodePage::recompute);
    connect(m_node, &QComboBox::activated, this, [this] {
        this->session().select(m_node->currentData().toByteArray().toStdString(), this->session().nic());
    });
    connect(m_settings, &QComboBox::currentIndexChanged, this, &NodePage::recompute);
    connect(m_version, &QComboBox::currentIndexChanged, this, &NodePage::recompute);
    const auto chooseNicRow = [this](int row) {
        chooseNic(m_report.nicEntries.at(static_cast<std::size_t>(row)).label);
    };
    connect(m_nic, &QComboBox::activated, this, chooseNicRow);
    connect(m_nics, &TableView::rowChosen, this, chooseNicRow);
    connect(m_nics, &TableView::activated, this, [this] { m_tabs->setCurrentIndex(GidTab); });
    connect(m_paths, &TableView::rowChosen, this, &NodePage::showGpu);
    connect(m_picture, &TopologyView::nicChosen, this, &NodePage::chooseNic);
    connect(m_picture, &TopologyView::gpuChosen, this, &NodePage::showGpu);
    connect(m_pairs, &GpuPairView::pairChosen, m_picture, &TopologyView::lightPair);
}

QWidget* NodePage::makeContent() {
    m_node->setMinimumContentsLength(22);
    m_node->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_node->setStyleSheet(QStringLiteral("combobox-popup: 0")); // a list that scrolls, for thousands of nodes
    static_cast<QListView*>(m_node->view())->setUniformItemSizes(true);
    m_ownSettings = widgetOf(row({captionFor(tr("&Settings"), m_settings), m_settings,
                                  captionFor(tr("NCC&L"), m_version), m_version, m_whatIf.makeOpenButton()}));
    m_node->setMaxVisibleItems(24);
    const auto arrow = [this](const char* name, const QString& words, int by) {
        auto* made = named(new QToolButton, (name + std::string("Node")).c_str(), words);
        made->setIcon(icon(name));
        made->setToolTip(words);
        made->setAutoRaise(true);
        connect(made, &QToolButton::clicked, this, [this, by] { step(by); });
        return made;
    };
    auto* chooser = row({arrow("previous", tr("The previous node that is not ready"), -1), m_node,
                         arrow("next", tr("The next node that is not ready"), 1)},
                        2);
    auto* header = padded(column({row({m_headline, buttonFor(m_commands.probeNode, tr("Probe this node"))}),
                                  row({chooser, Stretch{}, m_ownSettings})},
                                 em() / 3),
                          em(), em() / 2);
    auto* scroll = scrolling(column({m_picture}));
    m_caption->setAlignment(Qt::AlignCenter);
    m_caption->setContentsMargins(em(), 0, em(), em() / 2);
    m_caption->setAutoFillBackground(true);
    m_caption->setBackgroundRole(QPalette::Base);
    m_split = splitter(Qt::Vertical, "nodeSplitter", widgetOf(column({scroll, m_caption}, 0)), makeTabs());
    return widgetOf(column({header, rule(), m_split}, 0));
}

QWidget* NodePage::makeTabs() {
    auto* views = new QStackedWidget;
    for (QWidget* view : std::initializer_list<QWidget*>{m_nics, m_gids, m_paths, m_pairs, m_interfaces, m_tree,
                                                         m_system, m_differences, m_changes, m_toPeers, m_faults}) {
        views->addWidget(view);
        m_tabs->addTab(view->accessibleName());
    }
    m_nics->setSelectionMode(QAbstractItemView::SingleSelection);
    m_nics->setContextMenuPolicy(Qt::CustomContextMenu);
    m_interfaces->setEmptyText(tr("The interfaces were not seen."));
    m_tree->setEmptyText(tr("No GPU or RDMA device was seen."));
    m_nics->setEmptyText(tr("No RDMA device was seen."));
    m_changes->setEmptyText(tr("Nothing would change on this node."));
    m_nic->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    m_roleButton->setMenu(m_roles);
    m_roleButton->setMinimumHeight(0);
    m_takeDown->setMinimumHeight(0);
    QWidget* nicTools = widgetOf(row({captionFor(tr("N&IC"), m_nic), m_nic, m_roleButton, m_takeDown}));
    showTab(PeerTab, false);
    showTab(FaultTab, false);
    showWhatIfTools(false);
    connect(m_nics, &QWidget::customContextMenuRequested, this,
            [this](const QPoint& point) { m_roles->popup(m_nics->viewport()->mapToGlobal(point)); });
    connect(m_tabs, &QTabBar::currentChanged, this, [this, views, nicTools](int tab) {
        views->setCurrentIndex(tab);
        nicTools->setVisible(tab <= GidTab || tab == ChangeTab);
        showDifferences();
    });
    return widgetOf(column({padded(row({m_tabs, Stretch{}, nicTools}), em() / 2, 0), rule(), views}, 0));
}

void NodePage::makeRoleMenu() {
    auto* everywhere = new QAction(tr("On every node"), this);
    everywhere->setCheckable(true);
    everywhere->setChecked(true);
    auto* group = new QActionGroup(this);
    const auto add = [&](const std::string& name, const QString& text, std::optional<Role> role) {
        QAction* action = makeAction(this, name.c_str(), text, {},
                                     [this, role, everywhere] { giveRole(role, everywhere->isChecked()); });
        action->setCheckable(true);
        m_roles->addAction(group->addAction(action));
        connect(m_roles, &QMenu::aboutToShow, action, [this, action, role] {
            const NodeReport::NicEntry* nic = chosenNic();
            action->setEnabled(nic && !nic->device.empty() && isVisible());
            action->setChecked(nic && (nic->roleIsGiven ? role == nic->role : !role));
        });
    };
    add("role-auto", tr("As Weft derives it"), std::nullopt);
    for (const Role role : {Role::Compute, Role::Storage, Role::FrontEnd, Role::SwitchManagement, Role::Unused}) {
        const QString title = qs(roleTitle(role));
        add("role-" + std::string(nameOf(role)), title.left(1).toUpper() + title.mid(1), role);
    }
    m_roles->addSeparator();
    m_roles->addAction(everywhere);
}

void NodePage::addMenu(QMenuBar& bar) {
    QMenu* menu = bar.addMenu(tr("&Node"));
    menu->addMenu(m_roles);
    QAction* save = makeAction(this, "savePicture", tr("Save &picture…"), {}, [this] {
        const QString path = askFileToSave(this, tr("Save the picture"), QStringLiteral("topology.svg"));
        if (!path.isEmpty())
            session().tellSaved(
                path, writeFile(path.toStdString(),
                                sealed(topologySvg(m_picture->picture(), {}, m_picture->lit()), Product::Picture)));
    });
    menu->addAction(save);
    connect(menu, &QMenu::aboutToShow, save, [this, save] { save->setEnabled(!m_wanted.empty() && !m_isStale); });
}

void NodePage::listNodes() {
    m_peers.reset();
    m_isOfOldCluster = true;
    m_peerWorker.abandon();
    std::map<Level, QIcon> icons;
    for (const Level level : nodeLevels)
        icons[level] = icon(iconNameOf(stateMark(level)), stateMark(level));
    m_node->clear();
    for (const RosterEntry& node : session().assessment()->roster)
        m_node->addItem(
            icons[node.level()],
            qs(printable(node.name) +
               (node.level() == Level::Good || !node.isJudged ? "" : ", " + std::string(nameOf(node.level())))),
            QByteArray::fromStdString(node.name));
    m_faces->setCurrentIndex(m_node->count() == 0 ? 0 : 1);
}

void NodePage::step(int by) {
    const Assessment& now = *session().assessment();
    const auto count = std::ssize(now.roster);
    const auto from = now.entry(session().node()) - now.roster.data();
    for (const bool skipsReady : {true, false}) {
        for (std::ptrdiff_t steps = 1; steps < count; ++steps) {
            const RosterEntry& node = now.roster[static_cast<std::size_t>((from + count + by * steps) % count)];
            if (session().admits(node) && (!skipsReady || node.level() != Level::Good))
                return session().select(node.name);
        }
    }
}

void NodePage::followSelection() {
    if (session().node() == m_wanted)
        showNic();
    else
        recompute();
}

void NodePage::recompute() {
    m_wanted = session().node();
    if (m_wanted.empty()) {
        m_worker.abandon();
        return present({});
    }
    m_isStale = !isVisible() && !m_isOfOldCluster;
    if (m_isStale)
        return;
    m_node->setCurrentIndex(m_node->findData(QByteArray::fromStdString(m_wanted)));
    const auto done = [this](Shown shown) { present(std::move(shown)); };
    const RosterEntry& entry = *session().assessment()->entry(m_wanted);
    if (const auto supposed = m_whatIf.supposed();
        supposed && supposed->assessment == session().assessment() && !entry.silence)
        return m_worker.run([supposed, name = m_wanted] { return showSupposed(supposed, name); }, done);
    if (!entry.facts) {
        m_worker.abandon();
        return present({.report = {.name = m_wanted}, .faults = statusBlocks(*entry.status, entry)});
    }
    m_worker.run(
        [assessment = entry.silence ? session().assessment()->lastKnown : session().assessment(), name = m_wanted,
         chosen = m_settings->job(session()), basis = m_settings->basis(session(), entry.facts),
         nccl = m_version->version(),
         faults =
             entry.level() == Level::Good || !entry.isJudged ? QList<Block>() : statusBlocks(*entry.status, entry)] {
            Job job = chosen ? *chosen : Job();
            job.nccl = nccl ? nccl : job.nccl;
            return Shown{
                .report = reportNode(*assessment, *assessment->nicsOf(name), job), .basis = basis, .faults = faults};
        },
        done);
}

NodePage::Shown NodePage::showSupposed(const WhatIfBar::SupposedPtr& supposed, const std::string& name) {
    const WhatIf& whatIf = *supposed->whatIf;
    Shown shown{reportSupposedNode(*supposed->assessment, whatIf, name), pickChangeTable(whatIf.changesOn(name)),
                WhatIfBar::findingsOf(supposed), supposed->basis};
    if (supposed->verdict)
        shown.findings.verdict = std::make_shared<const Verdict>(verdictOn(*supposed->verdict, name));
    shown.findings.open = false;
    if (!whatIf.runsOn(name))
        shown.basis += u' ' + tr("That job does not run on this node, so no change is marked.");
    return shown;
}

void NodePage::showEvent(QShowEvent* /*event*/) {
    if (m_isStale)
        recompute();
}

void NodePage::showHeadline(const Shown& shown) {
    const NodeReport& report = shown.report;
    const RosterEntry* entry = session().assessment() ? session().assessment()->entry(report.name) : nullptr;
    const QString whyNoNvlink = report.whyNoNvlink.empty() ? QString() : sentence(report.whyNoNvlink) + u' ';
    auto* faded = new QGraphicsOpacityEffect;
    faded->setOpacity(0.5);
    faded->setEnabled(entry && entry->silence);
    m_picture->setGraphicsEffect(faded);
    if (!entry || shown.changes)
        return m_headline->set(report.mark, tr("If so, %1").arg(qs(report.summary)), whyNoNvlink + shown.basis);
    const QString age = entry->facts ? ageOf(entry->facts->seen.at.value_or("")) : QString();
    const QString detail =
        !entry->facts    ? tr("It has never answered, so there is nothing to draw.")
        : entry->silence ? tr("This is how it was when it last answered%1.").arg(age.isEmpty() ? age : qs(", ") + age)
                         : qs(report.summary) + u' ' + whyNoNvlink + shown.basis;
    m_headline->set(stateMark(entry->level()), qs(printable(entry->name) + " is " + statusText(*entry, 1) + "."),
                    detail);
}

void NodePage::present(Shown shown) {
    const bool hadRails = m_report.name.empty() || m_report.hasRails;
    const bool isAnother = m_report.name != shown.report.name;
    const QSize before = m_picture->sizeHint();
    showHeadline(shown);
    m_report = std::move(shown.report);
    m_isOfOldCluster = false;
    m_findings = std::move(shown.findings);
    m_picture->setTree(m_report.tree);
    m_nics->setTable(m_report.nics);
    m_paths->setTable(m_report.gpus.paths);
    m_paths->setEmptyText(sentence("no path is predicted: " + m_report.gpus.whyNoPaths));
    m_pairs->setReport(m_report.gpus);
    m_toPeers->setTable(m_report.peers);
    showTab(PeerTab, !m_report.peers.rows.empty());
    m_interfaces->setTable(m_report.interfaces);
    m_tree->setTable(topologyTable(m_report.tree));
    m_system->setTable(m_report.system);
    showWhatIfTools(shown.changes.has_value());
    m_changes->setTable(std::move(shown.changes).value_or(Table()));
    showDifferences();
    m_nic->clear();
    for (const NodeReport::NicEntry& nic : m_report.nicEntries)
        m_nic->addItem(qs(printable(nic.label)));
    // Without rails, what matters is how the GPUs reach each other.
    if (!m_report.name.empty() && m_report.hasRails != hadRails)
        m_tabs->setCurrentIndex(m_report.hasRails || m_report.gpus.pairs.rows.empty() ? NicTab : PairTab);
    m_faults->setBlocks(shown.faults);
    showTab(FaultTab, !shown.faults.isEmpty());
    if (isAnother && !shown.faults.isEmpty() && m_tabs->currentIndex() == NicTab)
        m_tabs->setCurrentIndex(FaultTab);
    if (m_picture->sizeHint() != before) {
        const int whole = window()->height() - 11 * em();
        const int picture = std::min(m_picture->sizeHint().height() + 2 * em(), whole * 3 / 5);
        m_split->setSizes({picture, whole - picture});
    }
    showNic();
    Q_EMIT findingsChanged();
}

void NodePage::showTab(int tab, bool shown) {
    if (shown == m_tabs->isTabVisible(tab))
        return;
    if (!shown && m_tabs->currentIndex() == tab)
        m_tabs->setCurrentIndex(NicTab);
    m_tabs->setTabVisible(tab, shown);
    m_tabs->setMinimumWidth(m_tabs->sizeHint().width());
}

void NodePage::showWhatIfTools(bool shown) {
    if (shown == m_tabs->isTabVisible(ChangeTab))
        return;
    showTab(ChangeTab, shown);
    if (shown)
        m_tabs->setCurrentIndex(ChangeTab);
    m_takeDown->setVisible(shown);
    m_roleButton->setHidden(shown);
    m_ownSettings->setHidden(shown);
}

void NodePage::showDifferences() {
    if (m_tabs->currentIndex() != DifferenceTab || !session().assessment())
        return;
    m_differences->setTable(m_peers ? differencesOf(*m_peers, m_report.name) : Table());
    if (m_peers || m_peerWorker.isBusy())
        return;
    m_differences->setEmptyText(tr("Comparing with the other nodes…"));
    m_peerWorker.run([assessment = session().assessment()] { return compareWithPeers(assessment->cluster); },
                     [this](const Result<SideBySide>& peers) {
                         m_differences->setEmptyText(
                             peers ? tr("In what was seen, this node does not differ from most others.")
                                   : sentence(peers.error().text()));
                         m_peers = peers.value_or(SideBySide());
                         showDifferences();
                     });
}

const NodeReport::NicEntry* NodePage::chosenNic() const {
    const auto& nics = m_report.nicEntries;
    auto found = std::ranges::find(nics, session().nic(), &NodeReport::NicEntry::label);
    if (found == nics.end())
        found = std::ranges::find(nics, Role::Compute, &NodeReport::NicEntry::role);
    return found == nics.end() ? nullptr : &*found;
}

void NodePage::chooseNic(const std::string& label) {
    session().select(session().node(), label);
    showNic();
}

void NodePage::showNic() {
    const NodeReport::NicEntry* nic = chosenNic();
    const int row = nic ? static_cast<int>(nic - m_report.nicEntries.data()) : -1;
    m_nics->chooseRow(row);
    m_nic->setCurrentIndex(row);
    m_roleButton->setEnabled(nic && !nic->device.empty());
    m_roleButton->setToolTip(m_roleButton->isEnabled()
                                 ? tr("Say what this NIC is for. The role outlives each new probe.")
                                 : tr("Choose a verbs device to give it a role."));
    m_gids->setTable(nic ? nic->gids : Table());
    m_gids->setEmptyText(nic ? tr("No GID was seen on this NIC.") : tr("Choose a NIC to see its GID table."));
    m_picture->lightNic(nic ? nic->label : "");
    const QString hint =
        m_report.hasRails ? tr("Choose a GPU to see the path to its NIC.") : qs(m_report.gpus.pairSummary);
    m_caption->setTone(Mark::Muted);
    m_caption->setWords(
        nic ? tr("%1, %2: %3. %4").arg(qs(quote(nic->label)), qs(roleTitle(nic->role)), qs(nic->whyRole), hint) : hint);
}

void NodePage::showGpu(int gpu) {
    const GpuReport::Route& route = m_report.gpus.routes.at(static_cast<std::size_t>(gpu));
    m_picture->lightRoute(gpu, route.nics, route.relay);
    m_paths->chooseRow(gpu);
    m_caption->setTone(Mark::None);
    m_caption->setWords(qs(route.caption));
}

void NodePage::giveRole(std::optional<Role> role, bool everywhere) {
    const NodeReport::NicEntry* nic = chosenNic();
    if (!nic)
        return;
    session().revise(
        [device = nic->device, role, nodes = everywhere ? Names() : Names{m_report.name}](HeldCluster held) {
            return withRoles(std::move(held), [&](Cluster& cluster) {
                return setRole(cluster, device, role, nodes).map([](const Names&) {});
            });
        });
}

} // namespace weft::ui
