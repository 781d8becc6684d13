#include "ui/cluster/ClusterPage.h"

#include "report/ClusterReport.h"
#include "report/NvlinkReport.h"
#include "report/VerdictText.h"
#include "ui/cluster/WelcomeView.h"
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
      m_model(new RailModel(this)), m_faces(new QStackedWidget), m_headline(new Headline),
      m_filter(named(new QLineEdit, "nodeFilter", tr("Filter nodes"))),
      m_oddOnly(named(new QCheckBox(tr("&Odd only")), "oddOnly")),
      m_byRack(named(new QCheckBox(tr("By &rack")), "byRack")),
      m_hidden(named(new Label({}, Mark::Muted), "hiddenNodes")),
      m_view(named(new RailView(*m_model), "railMatrix", tr("Nodes by rail"))),
      m_inspector(new CellInspector(session, commands, whatIf, m_openNode)) {
    m_faces->addWidget(new WelcomeView(session, commands));
    m_faces->addWidget(makeMatrix());
    setLayout(column({m_faces}));

    connect(&session, &Session::clusterReplaced, m_filter, &QLineEdit::clear);
    connect(&session, &Session::clusterChanged, this, &ClusterPage::showAssessment);
    connect(&session, &Session::selectionChanged, this, &ClusterPage::followSelection);
    connect(&commands.probe(), &ProbeRun::previewChanged, this, &ClusterPage::showAssessment);
    connect(&commands.probe(), &ProbeRun::progressed, this, [this] {
        if (m_commands.probe().preview() && m_model->hiddenNodes() == 0)
            m_view->setEmptyText(m_commands.probe().progressText());
    });
    // After a probe that brought nodes, the preview stays until they have been taken.
    connect(&commands.probe(), &ProbeRun::runningChanged, this, [this] {
        if (!this->session().isLoading())
            showAssessment();
    });
    connect(m_filter, &QLineEdit::textChanged, this, &ClusterPage::applyFilter);
    connect(m_oddOnly, &QCheckBox::toggled, this, &ClusterPage::applyFilter);
    connect(m_byRack, &QCheckBox::toggled, this, [this](bool on) {
        QSettings().setValue("byRack", on);
        applyFilter();
    });
    connect(&whatIf, &WhatIfBar::changed, this, &ClusterPage::showAssessment);
    connect(m_view->selectionModel(), &QItemSelectionModel::currentChanged, this, &ClusterPage::choose);
    connect(m_view, &RailView::activated, this, [this](const QModelIndex& index) {
        if (!m_model->line(index.row()).row->unreachable)
            m_openNode->trigger();
    });
    showAssessment();
}

QWidget* ClusterPage::makeMatrix() {
    m_filter->setPlaceholderText(tr("Filter nodes"));
    m_filter->setClearButtonEnabled(true);
    m_filter->setFixedWidth(14 * em());
    m_hidden->setWordWrap(false);
    m_byRack->setChecked(QSettings().value("byRack", true).toBool());
    m_view->setContextMenuPolicy(Qt::ActionsContextMenu);
    m_view->addActions({m_openNode, m_whatIf.togglePort});
    auto* fact = named(new QComboBox, "railFact");
    fact->addItem(tr("What stands out"));
    for (const RailFact each : railFacts)
        fact->addItem(qs(factTitle(each)));
    connect(fact, &QComboBox::currentIndexChanged, this, [this](int index) {
        m_model->setFact(index == 0 ? std::nullopt : std::optional(railFacts.at(static_cast<std::size_t>(index - 1))));
    });
    QPushButton* retry = buttonFor(m_commands.retry, tr("Retry"));
    retry->setObjectName("retryAll");
    retry->hide();
    connect(m_commands.retry, &QAction::enabledChanged, retry, &QWidget::setVisible);
    QPushButton* plan = button(tr("Plan a job"), "planJob", Emphasis::Main);
    connect(plan, &QPushButton::clicked, this, [this] { session().showPage(QStringLiteral("plan")); });

    auto* split = splitter(Qt::Horizontal, "clusterSplitter", makeTables(), m_inspector);
    split->setStretchFactor(0, 1);
    split->setSizes({20 * em(), 20 * em()});
    m_factChoice = widgetOf(row({captionFor(tr("&Show"), fact), fact}));
    auto* tools = row({m_filter, m_factChoice, m_oddOnly, m_byRack, m_hidden, Stretch{}}, em());
    return widgetOf(
        column({padded(column({row({m_headline, retry, m_whatIf.makeOpenButton(), plan}), tools}, em() * 2 / 3)),
                rule(), split},
               0));
}

QWidget* ClusterPage::makeTables() {
    m_domains->setSelectionMode(QAbstractItemView::SingleSelection);
    m_domains->setToolTip(tr("Double-click a row to see only its nodes above."));
    connect(m_domains, &TableView::activated, this, [this](const QModelIndex& index) {
        m_filter->setText(qs(m_domains->table().rows.at(static_cast<std::size_t>(index.row())).cells[1]));
    });
    m_tables = splitter(Qt::Vertical, "", m_view, m_domains);
    m_tables->setStretchFactor(0, 1);
    return m_tables;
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
    menu->addActions({m_commands.probeAgain, m_commands.retry, m_commands.cancel});
    menu->addSeparator();
    menu->addActions({m_commands.compare, m_commands.compareWithJob, m_commands.comparePeers});
    menu->addSeparator();
    menu->addActions({m_openNode, m_whatIf.toggle, m_whatIf.togglePort});
}

PageFindings ClusterPage::findings() const {
    if (!session().assessment() || m_commands.probe().preview())
        return {};
    if (m_whatIf.supposed())
        return WhatIfBar::findingsOf(m_whatIf.supposed());
    return {.verdict = {session().assessment(), &*session().assessment()->verdict}, .isOnHardware = true};
}

void ClusterPage::reveal(const Finding& finding) {
    if (session().selectFault(finding) && m_model->lineOf(session().node()) < 0) {
        m_filter->clear();
        m_oddOnly->setChecked(false);
    }
    followSelection();
}

void ClusterPage::showAssessment() {
    const AssessmentPtr preview = m_commands.probe().preview();
    const auto supposed = preview ? nullptr : m_whatIf.supposed();
    {
        const QScopedValueRollback syncing(m_syncing, true);
        m_model->setAssessment(preview ? preview : session().assessment(),
                               supposed ? std::shared_ptr<const RailMatrix>(supposed, &supposed->matrix) : nullptr);
    }
    showDomains();
    m_factChoice->setHidden(supposed != nullptr);
    m_byRack->setVisible(m_model->assessment() && !m_model->matrix().racks.empty());
    if (m_model->assessment())
        m_byRack->setToolTip(toolTipFor(tr("Told apart by %1").arg(qs(m_model->matrix().rackBasis))));
    const bool changesFace = m_faces->currentIndex() != (m_model->assessment() ? 1 : 0);
    m_faces->setCurrentIndex(m_model->assessment() ? 1 : 0);
    setFocusProxy(m_model->assessment() ? m_view : m_faces->currentWidget());

    m_openNode->setEnabled(!preview && !session().node().empty());
    applyFilter();
    showHeadline();
    // Last, since a table that gains focus with no current cell chooses its first.
    if (changesFace && isVisible())
        setFocus();
}

void ClusterPage::showHeadline() {
    Q_EMIT findingsChanged();
    const AssessmentPtr& assessment = m_model->assessment();
    if (!assessment)
        return;
    if (assessment != session().assessment())
        return m_headline->set(Mark::None, tr("Probing…"), tr("Rows fill in as nodes answer."));
    if (const auto supposed = m_whatIf.supposed())
        return m_headline->set(std::max({markOf(supposed->whatIf->level()), markOf(supposed->verdict), Mark::Note}),
                               qs(changesSummary(*supposed->whatIf)),
                               tr("Each cell is what NCCL would choose. %1").arg(supposed->basis));
    const RailMatrix& matrix = assessment->matrix;
    const Mark whenGood = matrix.rails.empty() ? Mark::Note : Mark::Good;
    QString lead = qs(matrixSummary(assessment->cluster, matrix));
    QString domains = qs(domainSummary(assessment->domains));
    if (matrix.oddPorts == 0 && assessment->domains.lacksNodes())
        lead.swap(domains);
    QStringList details{sentence(verdictSummary(*assessment->verdict)), qs(familySummary(assessment->fabric)), domains};
    details.removeAll(QString());
    m_headline->set(assessment->level() == Level::Good ? whenGood : markOf(assessment->level()), lead,
                    details.join(u' '));
}

void ClusterPage::applyFilter() {
    m_model->setFilter(m_filter->text(), m_oddOnly->isChecked(), m_byRack->isChecked());
    const std::size_t hidden = m_model->hiddenNodes();
    m_hidden->setWords(hidden > 0 ? tr("The filter hides %1.").arg(qs(counted(hidden, "node"))) : QString());
    m_view->setEmptyText(hidden > 0 ? m_hidden->words() : tr("Waiting for the first node."));
    followSelection();
}

void ClusterPage::followSelection() {
    if (m_syncing)
        return;
    const QScopedValueRollback syncing(m_syncing, true);
    const AssessmentPtr& assessment = m_model->assessment();
    const Node* node =
        assessment && assessment == session().assessment() ? assessment->cluster.node(session().node()) : nullptr;
    int rail = -1;
    if (node)
        for (const Nic& nic : assessment->fabric.of(*node).nics)
            rail = nic.label == session().nic() ? nic.rail : rail;
    const QModelIndex index =
        node ? m_model->index(m_model->lineOf(node->name), m_model->columnOf(rail)) : QModelIndex();
    m_view->selectionModel()->setCurrentIndex(index, QItemSelectionModel::ClearAndSelect);
    m_inspector->inspect(*m_model, index);
}

void ClusterPage::choose(const QModelIndex& index) {
    if (m_syncing)
        return;
    const QScopedValueRollback syncing(m_syncing, true);
    m_inspector->inspect(*m_model, index);
    const AssessmentPtr& assessment = m_model->assessment();
    if (!index.isValid() || assessment != session().assessment() || m_model->line(index.row()).row->unreachable)
        return;
    const RailModel::Line& line = m_model->line(index.row());
    const bool staysInGroup = line.fold == RailModel::Fold::Folded && contains(line.row->nodes, session().node());
    const NodeNics& node =
        assessment->fabric.of(*assessment->cluster.node(staysInGroup ? session().node() : *line.node));
    const auto rail = m_model->railAt(index);
    const Nic* nic = rail ? nicOnRail(node, *rail) : nullptr;
    session().select(node.node->name, nic ? nic->label : "");
}

} // namespace weft::ui
