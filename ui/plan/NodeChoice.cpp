#include "ui/plan/NodeChoice.h"

#include "ui/cluster/TileView.h"
#include "ui/theme/Icons.h"
#include "ui/widgets/Readiness.h"
#include "ui/widgets/Words.h"

#include <QBoxLayout>
#include <QCheckBox>

#include <unordered_set>

namespace weft::ui {

NodeChoice::NodeChoice() : m_tiles(named(new TileView, "planTiles", tr("The job's nodes"))) {
    auto* boxes = row({new QLabel(tr("Also use"))}, em() * 2 / 3);
    for (const Level level : optionalLevels) {
        QCheckBox* box = m_boxes[level] = named(new QCheckBox, ("use-" + std::string(nameOf(level))).c_str());
        box->setIcon(icon(iconNameOf(stateMark(level)), stateMark(level)));
        box->setToolTip(
            tr("A node that cannot run the job is left out all the same. One that is mended returns by itself."));
        boxes->addWidget(box);
        connect(box, &QCheckBox::clicked, this, [this, level](bool isUsed) {
            if (isUsed)
                m_leftOut.erase(level);
            else
                m_leftOut.insert(level);
            Q_EMIT ruleChanged(std::set(m_leftOut));
        });
    }
    boxes->addStretch();
    m_tiles->setDimmedWord(tr("left out"));
    setLayout(column({m_outcome, framed(m_tiles), boxes}, em() / 3));
    hide();
}

void NodeChoice::present(const AssessmentPtr& assessment, const std::set<Level>& leftOut, const Names* included) {
    m_leftOut = leftOut;
    setHidden(!assessment);
    if (!assessment)
        return;
    for (const auto& [level, box] : m_boxes) {
        const std::size_t count = assessment->count(level);
        box->setText(count > 0 ? tr("%1 %2").arg(count).arg(qs(nameOf(level))) : qs(nameOf(level)));
        box->setChecked(!leftOut.contains(level));
        box->setHidden(level == Level::Unchecked && count == 0 && !leftOut.contains(level));
    }
    if (assessment == m_assessment && (!included || *included == m_included))
        return;
    m_assessment = assessment;
    m_included = included ? *included : Names();
    const std::size_t all = assessment->roster.size();
    m_outcome->setWords(!included ? sentence(counted(all, "node"))
                        : m_included.size() == all
                            ? tr("The job may use every node.")
                            : tr("The job may use %1 of %2 nodes.").arg(m_included.size()).arg(all));
    m_tiles->setFixedHeight((all <= 4 ? 5 : 8) * em());
    m_tiles->present(
        assessment, [](const RosterEntry&) { return true; },
        [used = std::unordered_set(m_included.begin(), m_included.end())](const RosterEntry& node) {
            return !used.empty() && node.facts && !used.contains(node.name);
        });
}

} // namespace weft::ui
