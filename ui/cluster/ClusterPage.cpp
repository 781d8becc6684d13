#include "ui/cluster/ClusterPage.h"

#include "report/ClusterReport.h"
#include "report/NvlinkReport.h"
#include "ui/cluster/HomeView.h"
#include "ui/repair/Timeline.h"
#include "ui/widgets/Readiness.h"
#include "ui/widgets/Words.h"

#include <QAbstractItemView>
#include <QAction>
#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QItemSelectionModel>
#include <QLineEdit>
#include <QMenu>
#include <QMenuBar>
#include <QPushButton>
#include <QScopedValueRollback>
#include <QSettings>
#include <QSplitter>
#include <QStackedWidget>

namespace weft::ui {

ClusterPage::ClusterPage(Session& session, ClusterCommands& commands, WhatIfBar& whatIf)
    : Page(session, "cluster", tr("Cluster")), m_commands(commands), m_whatIf(whatIf),
      m_openNode(makeAction(this, "openNode", tr("Open the chosen &node"), {},
                            [&session] { session.showPage(QStringLiteral("node")); })),
      m_forget(makeAction(this, "forgetNode", tr("For&get the chosen node…"), {}, [this] { forgetNode(); })),
      m_model(new RailModel(this)), m_faces(new QStackedWidget), m_headline(new Headline),
      m_repair(button(tr("Repair"), "goToRepair", Emphasis::Main)),
      m_plan(button(tr("Plan a job"), "planJob", Emphasis::Main)), m_planAnyway(button(tr("Plan a job"), "planJob")),
      m_filter(new FilterField(session)), m_viewChoice(named(new Tabs, "clusterViews", tr("Show the nodes as"))),
      m_oddOnly(named(new QCheckBox(tr("&Odd only")), "oddOnly")),
      m_byRack(named(new QCheckBox(tr("By rac&k")), "byRack")),
      m_hidden(named(new Label({}, Mark::Muted), "hiddenNodes")), m_pictures(new QStackedWidget),
      m_tiles(named(new TileView, "tiles", tr("A tile for each node"))),
      m_view(named(new RailView(*m_model), "railMatrix", tr("Nodes by rail"))),
      m_drawer(new NodeDrawer(session, commands, whatIf, m_openNode)) {
    m_faces->addWidget(new HomeView(session, commands));
    m_faces->addWidget(makeOverview());
    setLayout(column({m_faces}));

    connect(&session, &Session::clusterChanged, this, &ClusterPage::showAssessment);
    connect(&session, &Session::workChanged, this, &ClusterPage::showNextStep);
    connect(&session, &Session::selectionChanged, this, &ClusterPage::followSelection);
    connect(&session, &Session::filterChanged, this, &ClusterPage::showPicture);
    connect(&commands.probe(), &ProbeRun::previewChanged, this, &ClusterPage::showAssessment);
    connect(&commands.probe(), &ProbeRun::runningChanged, m_tiles->viewport(), qOverload<>(&QWidget::update));
    connect(m_viewChoice, &QTabBar::currentChanged, this, &ClusterPage::showPicture);
    connect(m_oddOnly, &QCheckBox::toggled, this, &ClusterPage::showPicture);
    connect(m_byRack, &QCheckBox::toggled, this, [this](bool on) {
        QSettings().setValue("byRack", on);
        showPicture();
    });
    connect(&whatIf, &WhatIfBar::changed, this, &ClusterPage::showAssessment);
    connect(&whatIf, &WhatIfBar::judged, this, &ClusterPage::showHeadline);
    connect(m_tiles, &TileView::chosen, this, [&session](const std::string& node) {
        if (session.assessment() && session.assessment()->entry(node))
            session.select(node);
    });
    connect(m_tiles, &TileView::activated, m_openNode, &QAction::trigger);
    connect(m_view->selectionModel(), &QItemSelectionModel::currentChanged, this, &ClusterPage::choose);
    connect(m_view, &RailView::activated, m_openNode, &QAction::trigger);
    showAssessment();
}

QWidget* ClusterPage::makeOverview() {
    m_viewChoice->addTab(tr("Tiles"));
    m_viewChoice->addTab(tr("Rails"));
    m_hidden->setWordWrap(false);
    m_hidden->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_byRack->setChecked(QSettings().value("byRack", true).toBool());
    auto* fact = named(new QComboBox, "railFact");
    fact->addItem(tr("What stands out"));
    for (const RailFact each : railFacts)
        fact->addItem(qs(factTitle(each)));
    connect(fact, &QComboBox::currentIndexChanged, this, [this](int index) {
        m_model->setFact(index == 0 ? std::nullopt : std::optional(railFacts.at(static_cast<std::size_t>(index - 1))));
    });
    m_trait = named(new QComboBox, "colourBy");
    m_trait->addItem(tr("Status"));
    for (const NodeTrait& trait : nodeTraits())
        m_trait->addItem(qs(trait.title));
    connect(m_trait, &QComboBox::currentIndexChanged, this, &ClusterPage::showGroups);
    m_traitChoice = widgetOf(row({captionFor(tr("Colour &by"), m_trait), m_trait}));
    connect(m_repair, &QPushButton::clicked, this, [this] { session().showPage(QStringLiteral("repair")); });
    for (QPushButton* plan : {m_plan, m_planAnyway})
        connect(plan, &QPushButton::clicked, this, [this] { session().showPage(QStringLiteral("plan")); });

    auto* split =
        splitter(Qt::Horizontal, "clusterSplitter",
                 widgetOf(column({m_legend, makePictures(), new Timeline(session(), m_commands)}, 0)), m_drawer);
    split->setStretchFactor(0, 1);
    split->setSizes({20 * em(), 20 * em()});
    m_factChoice = widgetOf(row({captionFor(tr("&Show"), fact), fact}));
    auto* tools = row({m_viewChoice, m_filter, m_traitChoice, m_factChoice, m_oddOnly, m_byRack, m_hidden}, em());
    tools->setStretchFactor(m_hidden, 1);
    auto* header =
        column({row({m_headline, m_whatIf.makeOpenButton(), m_planAnyway, m_plan, m_repair}), tools}, em() / 3);
    header->setContentsMargins(em(), em() * 2 / 3, em(), 0);
    return widgetOf(column({header, rule(), split}, 0));
}

QWidget* ClusterPage::makePictures() {
    auto* only = makeAction(this, "filterByRack", tr("Show only this rack"), {}, [this] {
        if (const RosterEntry* node = session().assessment()->entry(session().node()); node && !node->rack.empty())
            session().setFilter(QStringLiteral("rack:") + qs(replaceAll(node->rack, " ", "_")));
    });
    connect(&session(), &Session::clusterChanged, only,
            [this, only] { only->setVisible(!session().assessment()->matrix.racks.empty()); });
    for (QWidget* picture : std::initializer_list<QWidget*>{m_tiles, m_view}) {
        picture->setContextMenuPolicy(Qt::ActionsContextMenu);
        picture->addActions({m_openNode, m_commands.probeNode, m_commands.probeAfresh, only, m_forget});
        m_pictures->addWidget(picture);
    }
    m_view->addAction(m_whatIf.togglePort);
    m_domains->setSelectionMode(QAbstractItemView::SingleSelection);
    m_domains->setToolTip(tr("Double-click a row to see only its nodes above."));
    connect(m_domains, &TableView::activated, this, [this](const QModelIndex& index) {
        session().setFilter(qs(m_domains->table().rows.at(static_cast<std::size_t>(index.row())).cells[1]));
    });
    m_tables = splitter(Qt::Vertical, "", m_pictures, m_domains);
    m_tables->setStretchFactor(0, 1);
    return m_tables;
}

// What is supposed shows only by rail.
bool ClusterPage::showsRails() const { return m_viewChoice->currentIndex() == 1 || m_model->showsChoices(); }

Names ClusterPage::desk() const { return {m_viewChoice->currentIndex() == 1 ? "rails" : "tiles"}; }

void ClusterPage::restoreDesk(const Names& kept) { m_viewChoice->setCurrentIndex(kept.front() == "rails" ? 1 : 0); }

void ClusterPage::forgetNode() {
    const std::string node = session().node();
    if (askToGoOn(this, tr("Take %1 out of this cluster?").arg(qs(printable(node))),
                  tr("It is no longer counted or probed."), tr("Forget")))
        session().revise([node](HeldCluster held) { return withoutNodes(std::move(held), {node}); });
}

void ClusterPage::showDomains() {
    constexpr int mostRowsUnscrolled = 4;
    const AssessmentPtr& assessment = m_model->assessment();
    m_domains->setTable(assessment ? domainTable(assessment->domains) : Table());
    const int rows = static_cast<int>(m_domains->table().rows.size());
    m_domains->setVisible(rows > 0);
    const int height = (std::min(rows, mostRowsUnscrolled) + 1) * em() * 9 / 4;
    m_tables->setSizes({std::max(m_tables->height() - height, height), height});
}

void ClusterPage::addMenu(QMenuBar& bar) {
    QMenu* menu = bar.addMenu(tr("&Cluster"));
    menu->addActions({m_commands.connectToNodes, m_commands.probeThisMachine, m_commands.paste});
    menu->addSeparator();
    menu->addActions(
        {m_commands.probeAgain, m_commands.probeNode, m_commands.probeAfresh, m_commands.retry, m_commands.cancel});
    menu->addSeparator();
    menu->addActions({m_commands.compare, m_commands.compareWithJob, m_commands.comparePeers});
    menu->addSeparator();
    menu->addActions({m_openNode, m_forget, m_whatIf.toggle, m_whatIf.togglePort});
}

PageFindings ClusterPage::findings() const {
    return m_model->showsChoices() && m_whatIf.supposed() ? WhatIfBar::findingsOf(m_whatIf.supposed()) : PageFindings();
}

void ClusterPage::showAssessment() {
    const auto supposed = m_commands.probe().preview() ? nullptr : m_whatIf.supposed();
    {
        const QScopedValueRollback syncing(m_syncing, true);
        m_model->setAssessment(supposed ? supposed->assessment : m_commands.latest(),
                               supposed ? supposed->matrix : nullptr);
    }
    showDomains();
    const bool changesFace = m_faces->currentIndex() != (m_model->assessment() ? 1 : 0);
    m_faces->setCurrentIndex(m_model->assessment() ? 1 : 0);
    showPicture();
    showHeadline();
    showNextStep();
    if (supposed)
        m_view->scrollToChange();
    // Last, since a table that gains focus with no current cell chooses its first.
    if (changesFace && isVisible())
        setFocus();
}

void ClusterPage::showNextStep() {
    const std::size_t faulty = session().held().repair.work.nodes().size();
    m_repair->setText(tr("Repair %1").arg(qs(counted(faulty, "node"))));
    m_repair->setMinimumWidth(m_repair->sizeHint().width() + em() / 2);
    m_repair->setVisible(faulty > 0);
    m_planAnyway->setVisible(faulty > 0);
    m_plan->setVisible(faulty == 0 && session().assessment() && !session().holdsBack());
}

void ClusterPage::showHeadline() {
    Q_EMIT findingsChanged();
    const AssessmentPtr& assessment = m_model->assessment();
    if (!assessment)
        return;
    if (session().holdsBack())
        return m_headline->set(Mark::None, qs(readinessSummary(*assessment)),
                               qs(clusterShape(assessment->cluster, assessment->fabric) + "."));
    if (!assessment->verdict)
        return m_headline->set(Mark::None, tr("Probing…"), tr("Tiles fill in as nodes answer."));
    if (const auto supposed = m_model->showsChoices() ? m_whatIf.supposed() : nullptr)
        return m_headline->set(std::max({markOf(supposed->whatIf->level()),
                                         supposed->verdict ? markOf(*supposed->verdict) : Mark::None, Mark::Note}),
                               qs(changesSummary(*supposed->whatIf)),
                               tr("Each cell is what NCCL, or UCX, would choose. %1").arg(supposed->basis));
    // Nodes that are ready on no rail will not give a job RDMA.
    const bool lacksRails = assessment->matrix.rails.empty();
    QStringList details{lacksRails ? qs(matrixSummary(assessment->cluster, assessment->matrix)) : QString(),
                        (assessment->cluster.unreachable.empty() ? QString() : tr("Answered: ")) +
                            qs(clusterShape(assessment->cluster, assessment->fabric) + "."),
                        qs(familySummary(assessment->fabric)), qs(domainSummary(assessment->domains))};
    details.removeAll(QString());
    m_headline->set(assessment->level() == Level::Good && lacksRails ? Mark::Note : stateMark(assessment->level()),
                    qs(readinessSummary(*assessment)), details.join(u' '));
}

void ClusterPage::showPicture() {
    const AssessmentPtr assessment = m_model->assessment();
    const bool rails = showsRails();
    {
        const QScopedValueRollback syncing(m_syncing, true);
        m_model->setFilter(session().filter().value_or(NodeQuery()), m_oddOnly->isChecked(), m_byRack->isChecked());
    }
    m_tiles->present(
        assessment, [this](const RosterEntry& node) { return session().admits(node); },
        [this](const RosterEntry& node) { return m_commands.probe().awaits(node.name); });
    const std::size_t hidden = m_model->hiddenNodes();
    m_hidden->setTone(session().filter() ? Mark::Muted : Mark::Error);
    m_hidden->setWords(rails && hidden > 0 ? tr("The filter hides %1.").arg(qs(counted(hidden, "node")))
                                           : m_filter->remark());
    const QString whyEmpty = m_hidden->words().isEmpty() ? tr("Waiting for the first node.") : m_hidden->words();
    m_view->setEmptyText(whyEmpty);
    m_tiles->setEmptyText(whyEmpty);

    m_viewChoice->setVisible(!m_model->showsChoices());
    m_factChoice->setVisible(rails && !m_model->showsChoices());
    m_traitChoice->setVisible(!rails);
    showGroups();
    m_oddOnly->setVisible(rails);
    m_byRack->setVisible(rails && assessment && !m_model->matrix().racks.empty());
    if (assessment)
        m_byRack->setToolTip(toolTipFor(tr("Told apart by %1").arg(qs(m_model->matrix().rackBasis))));
    const QScopedValueRollback turning(m_turning, true);
    m_pictures->setCurrentIndex(rails ? 1 : 0);
    setFocusProxy(assessment ? m_pictures->currentWidget() : m_faces->currentWidget());
    followSelection();
}

void ClusterPage::showGroups() {
    const AssessmentPtr& assessment = m_model->assessment();
    std::vector<NodeGroup> groups;
    if (const int chosen = m_trait->currentIndex(); assessment && chosen > 0 && !showsRails())
        groups = groupNodes(*assessment, nodeTraits()[static_cast<std::size_t>(chosen - 1)]);
    m_legend->setGroups(groups);
    m_tiles->setGroups(std::move(groups));
}

void ClusterPage::followSelection() {
    const AssessmentPtr& assessment = m_model->assessment();
    const NodeNics* node = assessment && session().assessment() ? assessment->nicsOf(session().node()) : nullptr;
    m_openNode->setEnabled(node != nullptr);
    m_forget->setEnabled(!session().node().empty() && session().assessment()->cluster.hasRealNames());
    m_tiles->choose(session().node());
    if (m_syncing)
        return;
    const QScopedValueRollback syncing(m_syncing, true);
    int rail = -1;
    for (const Nic& nic : node ? std::span(node->nics) : std::span<const Nic>())
        rail = nic.label == session().nic() ? nic.rail : rail;
    const QModelIndex index =
        assessment ? m_model->index(m_model->lineOf(session().node()), m_model->columnOf(rail)) : QModelIndex();
    m_view->selectionModel()->setCurrentIndex(index, QItemSelectionModel::ClearAndSelect);
    if (showsRails())
        m_drawer->showCell(*m_model, index);
    else
        m_drawer->showNode(assessment, assessment ? assessment->entry(session().node()) : nullptr);
}

void ClusterPage::choose(const QModelIndex& index) {
    if (m_syncing || m_turning)
        return;
    const QScopedValueRollback syncing(m_syncing, true);
    m_drawer->showCell(*m_model, index);
    if (!index.isValid() || !session().assessment())
        return;
    const RailModel::Line& line = m_model->line(index.row());
    const bool staysInGroup = line.fold == RailModel::Fold::Folded && contains(line.row->nodes, session().node());
    const std::string name = staysInGroup ? session().node() : *line.node;
    const auto rail = m_model->railAt(index);
    const Nic* nic = rail ? nicOnRail(*m_model->assessment()->nicsOf(name), *rail) : nullptr;
    if (session().assessment()->entry(name))
        session().select(name, nic ? nic->label : "");
}

} // namespace weft::ui
