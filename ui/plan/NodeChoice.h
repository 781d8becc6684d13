#pragma once

#include "profile/StatusRule.h"
#include "ui/widgets/Parts.h"

#include <map>

class QCheckBox;

namespace weft::ui {

class TileView;

// The statuses that the job may use, over a tile for each node. Those that it stays off are dimmed.
class NodeChoice : public QWidget {
    Q_OBJECT
public:
    NodeChoice();

    // `included` is null while no export tells.
    void present(const AssessmentPtr& assessment, const std::set<Level>& leftOut, const Names* included);

Q_SIGNALS:
    void ruleChanged(const std::set<Level>& leftOut);

private:
    AssessmentPtr m_assessment;
    Names m_included;
    std::set<Level> m_leftOut;
    std::map<Level, QCheckBox*> m_boxes;
    TileView* m_tiles;
    Label* m_outcome = named(new Label, "nodesUsed");
};

} // namespace weft::ui
