#pragma once

#include "report/NodeGroups.h"

#include <QWidget>

namespace weft::ui {

QColor colourOfGroup(const NodeGroup& group, std::size_t place, const QPalette& palette);

// One line that says what the tiles' colours stand for.
class GroupLegend : public QWidget {
public:
    GroupLegend();
    void setGroups(std::vector<NodeGroup> groups);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    std::vector<NodeGroup> m_groups;
};

} // namespace weft::ui
