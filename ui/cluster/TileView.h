#pragma once

#include "report/NodeGroups.h"
#include "ui/cluster/TileLayout.h"

#include <QAbstractScrollArea>

namespace weft::ui {

// A tile for each node, by rack, as large as the room allows.
class TileView : public QAbstractScrollArea {
    Q_OBJECT

public:
    using Test = std::function<bool(const RosterEntry&)>;

    TileView();

    // Those that are not `admitted` are left out. Those that are `awaited` are being probed.
    void present(AssessmentPtr assessment, const Test& admitted, Test awaited);
    // Colours the tiles by these; with none, by status.
    void setGroups(std::vector<NodeGroup> groups);
    void setEmptyText(const QString& text);
    // What the card of an awaited node says, where dimming means something else.
    void setDimmedWord(const QString& word) { m_dimmedWord = word; }
    // From code it emits nothing.
    void choose(const std::string& node);
    // In the viewport; empty when the node has no tile.
    QRect placeOf(const std::string& node) const;
    const std::vector<const RosterEntry*>& nodes() const { return m_nodes; }

Q_SIGNALS:
    void chosen(const std::string& node);
    void activated();

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    bool viewportEvent(QEvent* event) override;

private:
    void layOut();
    // Places in m_nodes, or -1.
    int tileAt(const QPoint& point) const;
    int chosenTile() const;
    int neighbour(int tile, int down) const;
    void pick(int tile);
    // Null when the tiles are coloured by status.
    const NodeGroup* groupOf(const RosterEntry& node) const;
    void paintTile(QPainter& painter, const RosterEntry& node, const QRect& place) const;
    void paintCard(QPainter& painter, const RosterEntry& node, const QRect& inner) const;

    AssessmentPtr m_assessment;
    Test m_awaited;
    std::vector<const RosterEntry*> m_nodes; // by rack
    std::vector<int> m_rackSizes;
    Names m_racks;
    std::vector<NodeGroup> m_groups;
    std::unordered_map<std::string_view, const NodeGroup*> m_groupOf;
    TileLayout m_layout;
    std::string m_chosen;
    QString m_emptyText;
    QString m_dimmedWord = tr("probing…");
};

} // namespace weft::ui
