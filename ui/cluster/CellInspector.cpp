#include "ui/cluster/CellInspector.h"

#include "catalog/Families.h"
#include "report/ClusterReport.h"
#include "ui/widgets/Words.h"

#include <QAction>
#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QPushButton>

namespace weft::ui {

CellInspector::CellInspector(Session& session, ClusterCommands& commands, WhatIfBar& whatIf, QAction* openNode)
    : m_session(session), m_whatIf(whatIf), m_title(named(heading({}), "inspectorTitle")),
      m_about(new Label({}, Mark::Muted)), m_why(named(new Label, "inspectorWhy")),
      m_facts(named(new TableView, "cellFacts", tr("Facts of the chosen port"))),
      m_changes(named(new Article, "cellChanges", tr("What would change"))), m_takeDown(whatIf.makePortButton()),
      m_open(buttonFor(openNode, tr("Open node"))), m_copy(button(tr("Copy command"), "copyCommand")),
      m_retry(buttonFor(commands.retry, tr("Retry"), Emphasis::Main)) {
    setAutoFillBackground(true);
    setBackgroundRole(QPalette::Base);
    setLayout(column({padded(column({m_title, m_about, m_why}, 2), em() * 2 / 3), m_facts, m_changes,
                      padded(row({m_retry, m_open, m_copy, m_takeDown, Stretch{}}), em() * 2 / 3)},
                     0));
    for (QWidget* rare : std::initializer_list<QWidget*>{m_retry, m_takeDown, m_changes, m_why})
        rare->hide();
    connect(m_copy, &QPushButton::clicked, this, [this] {
        QApplication::clipboard()->setText(m_command);
        m_session.tell(Mark::Good, tr("Copied `%1`").arg(m_command));
    });
}

void CellInspector::inspect(const RailModel& model, const QModelIndex& index) {
    m_why->hide();
    m_facts->setTable({});
    m_facts->setHidden(model.showsChoices());
    m_changes->setBlocks({});
    m_changes->setVisible(model.showsChoices());
    for (QPushButton* step : {m_open, m_copy, m_retry, m_takeDown})
        step->hide();
    if (!index.isValid()) {
        m_title->setWords(tr("Nothing chosen"));
        m_about->setWords(tr("Choose a cell to compare a port with the rest of its rail."));
        return;
    }
    const Assessment& assessment = *model.assessment();
    const RailModel::Line& line = model.line(index.row());
    m_title->setWords(line.isGroup() ? qs(counted(line.row->nodes.size(), "alike node")) : qs(printable(*line.node)));
    if (line.row->unreachable) {
        m_about->setWords(tr("Did not answer: %1").arg(qs(*line.row->unreachable)));
        m_retry->show();
        return;
    }
    m_open->show();
    if (model.showsChoices())
        return listChanges(*line.node);
    const NodeNics& node = assessment.fabric.of(*assessment.cluster.node(*line.node));
    if (const auto rail = model.railAt(index))
        return inspectPort(assessment, *line.row, node, *rail);
    const std::size_t rails = node.rails().size();
    const QString gpus = qs((node.family ? printable(node.family->title) + ": " : "") + gpuSummary(*node.node));
    m_about->setWords(rails > 0 ? gpus + qs(", " + counted(rails, "rail"))
                      : node.node->hcas
                          ? tr("%1, and no rail. Open the node to see how its GPUs reach each other.").arg(gpus)
                          : tr("%1; its RDMA devices were not seen.").arg(gpus));
    m_facts->setTable(oddPortTable(assessment.matrix, *line.row));
    explain(assessment.statusOf({node.node->name}));
}

void CellInspector::explain(const Status& status) {
    constexpr std::size_t mostShown = 3; // the findings pane lists them all
    Names reasons = reasonsOf(status);
    if (const std::size_t count = reasons.size(); count > mostShown) {
        reasons.resize(mostShown);
        reasons.push_back("and " + counted(count - mostShown, "more fault"));
    }
    m_why->setTone(markOf(status.level));
    m_why->setWords(status.isFaulty() ? sentence(joinClauses(reasons)) : tr("Not all of it was seen or checked."));
    m_why->setVisible(status.level != Level::Good);
}

void CellInspector::listChanges(const std::string& node) {
    const WhatIf& whatIf = *m_whatIf.supposed()->whatIf;
    const auto changes = whatIf.changesOn(node);
    m_about->setWords(!whatIf.runsOn(node) ? tr("The job does not run here. Start from no settings to see this node.")
                      : changes.empty()    ? tr("Nothing would change here.")
                                           : tr("%1 would change.").arg(qs(counted(changes.size(), "choice"))));
    QList<Block> blocks;
    for (const Table::Row& row : pickChangeTable(changes).rows) {
        blocks.append({Block::Kind::Heading, qs(row.cells[0])});
        blocks.append({Block::Kind::Text, tr("%1, instead of %2").arg(qs(row.cells[2]), qs(row.cells[1])), row.mark});
        blocks.append({Block::Kind::Text, sentence(row.cells[3]), Mark::Muted});
    }
    m_changes->setBlocks(std::move(blocks));
    m_takeDown->show();
}

void CellInspector::inspectPort(const Assessment& assessment, const RailRow& row, const NodeNics& node,
                                std::size_t rail) {
    const Nic* nic = nicOnRail(node, rail);
    m_title->setWords(m_title->words() + u' ' + qs(quote(nic ? nic->label : assessment.matrix.rails[rail])));
    m_facts->setTable(cellTable(assessment.matrix, row.cells[rail], rail));
    explain(assessment.statusOf({node.node->name, nic ? nic->label : assessment.matrix.rails[rail]}));
    Names about{"Rail " + std::to_string(rail)};
    if (nic && nic->netdev)
        about.push_back(quote(nic->netdev->name));
    if (nic && nic->hca && nic->hca->pci)
        about.push_back(quote(*nic->hca->pci));
    m_about->setWords(qs(join(about, ", ")));
    if (nic) {
        m_command = qs(portCommand(*node.node, *nic));
        m_copy->setToolTip(toolTipFor(m_command));
        m_copy->show();
    }
}

} // namespace weft::ui
