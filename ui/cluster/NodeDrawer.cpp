#include "ui/cluster/NodeDrawer.h"

#include "catalog/Families.h"
#include "report/ClusterReport.h"
#include "report/NodeReport.h"
#include "report/WhatIfReport.h"
#include "ui/findings/FindingBlocks.h"
#include "ui/repair/DrainDialog.h"
#include "ui/widgets/Readiness.h"
#include "ui/widgets/Words.h"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QLineEdit>
#include <QPushButton>

namespace weft::ui {

NodeDrawer::NodeDrawer(Session& session, ClusterCommands& commands, WhatIfBar& whatIf, QAction* openNode)
    : m_session(session), m_whatIf(whatIf), m_remark(named(new QLineEdit, "nodeRemark", tr("A note on this node"))),
      m_takeDown(whatIf.makePortButton()), m_open(buttonFor(openNode, tr("Open node"))),
      m_probe(buttonFor(commands.probeNode, tr("Probe"))), m_drain(button(tr("Drain…"), "drainNode")),
      m_copy(button(tr("Copy command"), "copyCommand")) {
    setAutoFillBackground(true);
    setBackgroundRole(QPalette::Base);
    m_remark->setPlaceholderText(tr("A note, such as “cable ordered”"));
    m_facts->setFixedHeight(em() * 12);
    auto* title = row({m_icon, m_title});
    title->setStretchFactor(m_title, 1);
    setLayout(column(
        {padded(column({title, m_state, m_about}, 2), em() * 2 / 3), m_facts, m_why,
         padded(column({m_remark, row({m_open, m_probe, m_drain, m_copy, m_takeDown, Stretch{}})}), em() * 2 / 3)},
        0));
    clear();
    connect(m_copy, &QPushButton::clicked, this, [this] {
        QApplication::clipboard()->setText(m_command);
        m_session.tell(Mark::Good, tr("Copied `%1`").arg(m_command));
    });
    connect(m_drain, &QPushButton::clicked, this, [this] {
        showDrainCommands(this, m_session, narrowed(m_session.held().repair.work, [this](const Fault& fault) {
                                               return fault.node == m_node;
                                           }).open);
    });
    connect(m_remark, &QLineEdit::editingFinished, this, &NodeDrawer::keepRemark);
    connect(m_why, &Article::linkChosen, &session, &Session::explain);
}

void NodeDrawer::keepRemark() {
    if (!m_remark->isModified())
        return;
    m_remark->setModified(false);
    m_session.revise([node = m_node, text = m_remark->text().toStdString()](HeldCluster held) {
        return withNotes(std::move(held), [&](RepairNotes& notes) { notes.remark(node, text); });
    });
}

void NodeDrawer::clear() {
    m_icon->setMark(Mark::None);
    m_title->setWords(tr("Nothing chosen"));
    m_about->setWords(tr("Choose a node to see why it is as it is."));
    m_why->setBlocks({});
    for (QWidget* part :
         std::initializer_list<QWidget*>{m_state, m_facts, m_remark, m_open, m_probe, m_drain, m_copy, m_takeDown})
        part->hide();
}

void NodeDrawer::showNode(const AssessmentPtr& assessment, const RosterEntry* node) {
    const bool isTyping = node && node->name == m_node && m_remark->hasFocus();
    if (!isTyping)
        keepRemark();
    clear();
    if (!assessment || !node)
        return;
    m_node = node->name;
    m_title->setWords(qs(printable(node->name)));
    QStringList about;
    if (const NodeNics* nics = assessment->nicsOf(node->name)) {
        const std::size_t rails = nics->rails().size();
        about.append(qs((nics->family ? printable(nics->family->title) + ": " : "") + gpuSummary(*nics->node) + ", " +
                        (rails > 0          ? counted(rails, "rail")
                         : nics->node->hcas ? "no rail"
                                            : "RDMA devices not seen") +
                        "."));
        if (const QString age = ageOf(nics->node->seen.at.value_or(""));
            !age.isEmpty() && !assessment->cluster.synthetic)
            about.append((node->silence ? tr("Last answered %1.") : tr("Seen %1.")).arg(age));
        m_open->show();
    }
    m_about->setWords(about.join(u' '));
    explain(*node->status, *node);
    const auto& remarks = m_session.held().repair.notes.remarks;
    if (!isTyping)
        m_remark->setText(remarks.contains(m_node) ? qs(remarks.at(m_node)) : QString());
    m_remark->setVisible(m_session.saved() != nullptr);
    if (isTyping)
        m_remark->setFocus();
    m_probe->setVisible(assessment->cluster.hasRealNames());
    m_drain->setVisible(node->level() >= Level::Warning);
}

void NodeDrawer::explain(const Status& status, const RosterEntry& node) {
    m_icon->setMark(stateMark(status.level));
    m_state->setTone(stateMark(status.level));
    const QString state = qs(nameOf(status.level));
    m_state->setWords(state.front().toUpper() + state.mid(1) + qs(marksText(node)));
    m_state->show();
    m_why->setBlocks(statusBlocks(status, node));
}

void NodeDrawer::showCell(const RailModel& model, const QModelIndex& index) {
    if (!index.isValid())
        return showNode(nullptr, nullptr);
    const RailModel::Line& line = model.line(index.row());
    showNode(model.assessment(), model.assessment()->entry(*line.node));
    if (line.isGroup())
        m_title->setWords(qs(counted(line.row->nodes.size(), "alike node")));
    for (QWidget* ofOne : std::initializer_list<QWidget*>{m_remark, m_probe, m_drain})
        if (line.isGroup() || model.showsChoices())
            ofOne->hide();
    if (line.row->unreachable)
        return;
    if (model.showsChoices())
        return listChanges(*line.node);
    if (const auto rail = model.railAt(index))
        showPort(*model.assessment(), *line.row, *model.assessment()->nicsOf(*line.node), *rail);
}

void NodeDrawer::listChanges(const std::string& node) {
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
    m_why->setBlocks(std::move(blocks));
    m_takeDown->show();
}

void NodeDrawer::showPort(const Assessment& assessment, const RailRow& row, const NodeNics& node, std::size_t rail) {
    const Nic* nic = nicOnRail(node, rail);
    const std::string& label = nic ? nic->label : assessment.matrix.rails[rail];
    m_title->setWords(m_title->words() + u' ' + qs(quote(label)));
    m_facts->setTable(cellTable(assessment.matrix, row.cells[rail], rail));
    m_facts->show();
    const RosterEntry& entry = *assessment.entry(node.node->name);
    const Status& status = assessment.statusOf({entry.name, label});
    m_why->setBlocks(status.isFaulty() ? statusBlocks(status, entry) : QList<Block>());
    if (row.cells[rail].at(row.cells[rail].headline()).isHarmless)
        m_why->setBlocks(
            {{Block::Kind::Text, tr("It differs from its rail, but no rule objects to that."), Mark::Muted}});
    Names about{"Rail " + std::to_string(rail)};
    if (nic && nic->netdev)
        about.push_back(quote(nic->netdev->name));
    if (nic && nic->hca && nic->hca->pci)
        about.push_back(quote(*nic->hca->pci));
    m_about->setWords(qs(join(about, ", ")));
    if (nic) {
        m_command = qs(portCommand(*node.node, *nic, accessTo(m_session.held().ways, entry.name)));
        m_copy->setToolTip(toolTipFor(m_command));
        m_copy->show();
        m_drain->hide();
    }
}

} // namespace weft::ui
