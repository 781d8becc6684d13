#include "ui/cluster/TileView.h"

#include "report/StatusText.h"
#include "ui/cluster/GroupLegend.h"
#include "ui/theme/Icons.h"
#include "ui/widgets/Readiness.h"
#include "ui/widgets/Words.h"

#include <QKeyEvent>
#include <QPainter>
#include <QScrollBar>
#include <QToolTip>

namespace weft::ui {
namespace {

using Detail = TileLayout::Detail;

// Too small for a sign, each status still has a shape of its own.
void paintDot(QPainter& painter, Level level, const QRect& place, const QColor& colour, bool isQuiet) {
    const QRectF box(place);
    QColor faint = colour;
    faint.setAlphaF(0.3F);
    painter.setPen(level == Level::NoAnswer ? QPen(colour) : Qt::NoPen);
    painter.setBrush(level == Level::NoAnswer ? QBrush() : isQuiet ? faint : colour);
    if (level == Level::Warning)
        painter.drawPolygon(QPolygonF({box.bottomLeft(), box.bottomRight(), {box.center().x(), box.top()}}));
    else if (level == Level::Error)
        painter.drawRect(box.adjusted(-0.5, -0.5, 0.5, 0.5));
    else if (level == Level::Good)
        painter.drawRoundedRect(box, 1.5, 1.5);
    else
        painter.drawEllipse(box.adjusted(0.5, 0.5, -0.5, -0.5));
}

} // namespace

TileView::TileView() {
    setFrameShape(QFrame::NoFrame);
    setFocusPolicy(Qt::StrongFocus);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    verticalScrollBar()->setSingleStep(em());
}

void TileView::present(AssessmentPtr assessment, const Test& admitted, Test awaited) {
    m_assessment = std::move(assessment);
    m_awaited = std::move(awaited);
    m_nodes.clear();
    m_rackSizes.clear();
    m_racks.clear();
    std::map<std::string_view, std::vector<const RosterEntry*>, decltype(&naturalLess)> byRack(naturalLess);
    for (const RosterEntry& node : m_assessment ? std::span(m_assessment->roster) : std::span<const RosterEntry>())
        if (admitted(node))
            byRack[node.rack].push_back(&node);
    for (const auto& [rack, nodes] : byRack) {
        m_racks.emplace_back(rack);
        m_rackSizes.push_back(static_cast<int>(nodes.size()));
        m_nodes.insert(m_nodes.end(), nodes.begin(), nodes.end());
    }
    layOut();
}

void TileView::setGroups(std::vector<NodeGroup> groups) {
    m_groupOf.clear();
    m_groups = std::move(groups);
    for (const NodeGroup& group : m_groups)
        for (const std::string& node : group.nodes)
            m_groupOf[node] = &group;
    viewport()->update();
}

const NodeGroup* TileView::groupOf(const RosterEntry& node) const {
    const auto found = m_groupOf.find(node.name);
    return found == m_groupOf.end() ? nullptr : found->second;
}

void TileView::setEmptyText(const QString& text) {
    m_emptyText = text;
    viewport()->update();
}

void TileView::layOut() {
    const auto longest =
        std::ranges::max_element(m_nodes, {}, [](const RosterEntry* node) { return node->name.size(); });
    const int name = m_nodes.empty() ? 0 : QFontMetrics(headingFont(font())).horizontalAdvance(qs((*longest)->name));
    m_layout = layOutTiles(m_rackSizes, !m_racks.empty() && !m_racks.back().empty(),
                           maximumViewportSize() - QSize(em() / 2, 0), std::min(name, 14 * em()), em());
    verticalScrollBar()->setRange(0, std::max(m_layout.height - viewport()->height(), 0));
    verticalScrollBar()->setPageStep(viewport()->height());
    viewport()->update();
}

void TileView::resizeEvent(QResizeEvent* /*event*/) { layOut(); }

void TileView::choose(const std::string& node) {
    m_chosen = node;
    if (const QRect place = placeOf(node); !place.isEmpty() && !viewport()->rect().contains(place))
        verticalScrollBar()->setValue(verticalScrollBar()->value() + place.center().y() - viewport()->height() / 2);
    if (chosenTile() >= 0)
        setAccessibleDescription(qs(printable(node) + " is " + statusText(*m_assessment->entry(node))));
    viewport()->update();
}

QRect TileView::placeOf(const std::string& node) const {
    const auto found = std::ranges::find(m_nodes, node, &RosterEntry::name);
    return found == m_nodes.end() ? QRect()
                                  : m_layout.tiles[static_cast<std::size_t>(found - m_nodes.begin())].translated(
                                        0, -verticalScrollBar()->value());
}

int TileView::chosenTile() const {
    const auto found = std::ranges::find(m_nodes, m_chosen, &RosterEntry::name);
    return found == m_nodes.end() ? -1 : static_cast<int>(found - m_nodes.begin());
}

int TileView::tileAt(const QPoint& point) const {
    const QPoint inLayout = point + QPoint(0, verticalScrollBar()->value());
    const auto found = std::ranges::find_if(
        m_layout.tiles, [&](const QRect& tile) { return tile.adjusted(0, 0, 1, 1).contains(inLayout); });
    return found == m_layout.tiles.end() ? -1 : static_cast<int>(found - m_layout.tiles.begin());
}

// In the nearest line that way, the nearest tile.
int TileView::neighbour(int tile, int down) const {
    const QPoint from = m_layout.tiles[static_cast<std::size_t>(tile)].center();
    const auto distance = [&](const QRect& other) {
        const QPoint step = other.center() - from;
        return std::tuple(step.y() * down <= 0, std::abs(step.y()), std::abs(step.x()));
    };
    return static_cast<int>(std::ranges::min_element(m_layout.tiles, {}, distance) - m_layout.tiles.begin());
}

void TileView::pick(int tile) {
    if (tile < 0 || tile >= std::ssize(m_nodes))
        return;
    choose(m_nodes[static_cast<std::size_t>(tile)]->name);
    Q_EMIT chosen(std::string(m_chosen));
}

void TileView::mousePressEvent(QMouseEvent* event) { pick(tileAt(event->pos())); }

void TileView::mouseDoubleClickEvent(QMouseEvent* event) {
    if (tileAt(event->pos()) >= 0)
        Q_EMIT activated();
}

void TileView::keyPressEvent(QKeyEvent* event) {
    const int tile = chosenTile();
    if (m_nodes.empty() || event->modifiers().testAnyFlags(Qt::ControlModifier | Qt::AltModifier))
        return event->ignore();
    switch (event->key()) {
    case Qt::Key_Left: return pick(std::max(tile - 1, 0));
    case Qt::Key_Right: return pick(tile + 1);
    case Qt::Key_Up: return pick(tile < 0 ? 0 : neighbour(tile, -1));
    case Qt::Key_Down: return pick(tile < 0 ? 0 : neighbour(tile, 1));
    case Qt::Key_Return:
    case Qt::Key_Enter: return Q_EMIT activated();
    default: QAbstractScrollArea::keyPressEvent(event);
    }
}

bool TileView::viewportEvent(QEvent* event) {
    if (event->type() != QEvent::ToolTip)
        return QAbstractScrollArea::viewportEvent(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const int tile = tileAt(help->pos());
    const RosterEntry* node = tile < 0 ? nullptr : m_nodes[static_cast<std::size_t>(tile)];
    const std::string value = node && groupOf(*node) ? " (" + groupOf(*node)->value + ")" : "";
    QToolTip::showText(help->globalPos(),
                       node ? toolTipFor(qs(printable(node->name) + value + " is " + statusText(*node))) : QString(),
                       this);
    return true;
}

void TileView::paintEvent(QPaintEvent* event) {
    QPainter painter(viewport());
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(colourOf(Mark::Muted, palette()));
    if (m_nodes.empty())
        return painter.drawText(viewport()->rect(), Qt::AlignCenter | Qt::TextWordWrap, m_emptyText);
    const int offset = verticalScrollBar()->value();
    painter.translate(0, -offset);
    for (std::size_t rack = 0; rack < m_layout.labels.size(); ++rack)
        painter.drawText(
            m_layout.labels[rack], Qt::AlignLeft | Qt::AlignTop,
            fontMetrics().elidedText(qs(printable(m_racks[rack])), Qt::ElideMiddle, m_layout.labels[rack].width()));
    for (std::size_t i = 0; i < m_nodes.size(); ++i)
        if (m_layout.tiles[i].intersects(event->rect().translated(0, offset)))
            paintTile(painter, *m_nodes[i], m_layout.tiles[i]);
    if (const int tile = chosenTile(); tile >= 0) {
        painter.setPen(QPen(palette().color(QPalette::Link), hasFocus() ? 2.5 : 1.5));
        painter.setBrush(Qt::NoBrush);
        const double radius = m_layout.detail == Detail::Dot ? 2 : 6;
        painter.drawRoundedRect(QRectF(m_layout.tiles[static_cast<std::size_t>(tile)]).adjusted(-1.5, -1.5, 1.5, 1.5),
                                radius, radius);
    }
}

void TileView::paintTile(QPainter& painter, const RosterEntry& node, const QRect& place) const {
    const bool isAwaited = m_awaited(node);
    const Level level = isAwaited && !node.facts ? Level::Unchecked : node.level();
    const Mark mark = stateMark(level);
    const QColor colour = colourOf(mark, palette());
    const NodeGroup* group = groupOf(node);
    const QColor fill =
        group ? colourOfGroup(*group, static_cast<std::size_t>(group - m_groups.data()), palette()) : colour;
    painter.setOpacity(isAwaited ? 0.45 : 1);
    if (m_layout.detail == Detail::Dot)
        return paintDot(painter, level, place, fill, group ? group == m_groups.data() : level <= Level::Unchecked);
    const bool isQuiet = level == Level::Good && !group;
    painter.setPen(
        QPen(isQuiet ? ruleColour(palette()) : fill, 1, isAwaited || node.silence ? Qt::DashLine : Qt::SolidLine));
    painter.setBrush(isQuiet ? palette().color(QPalette::Base) : tint(fill, palette()));
    painter.drawRoundedRect(QRectF(place).adjusted(0.5, 0.5, -0.5, -0.5), 5, 5);
    if (m_layout.detail == Detail::Sign)
        return paintIcon(painter, iconNameOf(mark), place.adjusted(4, 4, -4, -4), colour);
    const QRect inner = place.adjusted(em() / 2, em() / 2, -em() / 2, -em() / 2);
    const QRect first(inner.topLeft(), QSize(inner.width(), em()));
    paintIcon(painter, iconNameOf(mark), {first.x(), first.y(), em(), em()}, colour);
    painter.setFont(m_layout.detail == Detail::Card || !isQuiet ? headingFont(font()) : font());
    painter.setPen(colourOf(node.silence ? Mark::Muted : Mark::None, palette()));
    const QRect name = first.adjusted(em() * 4 / 3, 0, 2, 0);
    painter.drawText(name, Qt::AlignVCenter,
                     painter.fontMetrics().elidedText(qs(printable(node.name)), Qt::ElideMiddle, name.width()));
    painter.setFont(font());
    if (m_layout.detail == Detail::Card)
        paintCard(painter, node, inner);
}

// Its status in a word, over a pip for each rail.
void TileView::paintCard(QPainter& painter, const RosterEntry& node, const QRect& inner) const {
    const QString mark = node.isDrained() ? tr(", drained") : node.isMeasured() ? tr(", measured") : QString();
    const NodeGroup* group = groupOf(node);
    const QString word = m_awaited(node) ? m_dimmedWord : group ? qs(group->value) : qs(nameOf(node.level())) + mark;
    const bool isMuted = node.level() == Level::Good || m_awaited(node) || group;
    painter.setPen(colourOf(isMuted ? Mark::Muted : stateMark(node.level()), palette()));
    const QRect line = inner.adjusted(em() * 4 / 3, em() * 6 / 5, em() / 3, 0);
    painter.drawText(line, Qt::AlignTop, fontMetrics().elidedText(word, Qt::ElideRight, line.width()));
    const Assessment* source = node.silence ? m_assessment->lastKnown.get() : m_assessment.get();
    const NodeNics* nics = source ? source->nicsOf(node.name) : nullptr;
    const std::size_t rails = nics ? source->fabric.rails.size() : 0;
    const double pitch = std::min(inner.width() / std::max(static_cast<double>(rails), 1.0), em() * 1.25);
    painter.setPen(Qt::NoPen);
    for (std::size_t rail = 0; rail < rails; ++rail) {
        const Nic* nic = nicOnRail(*nics, rail);
        const Level level = source->statusOf({node.name, nic ? nic->label : source->fabric.rails[rail]}).level;
        const bool isFaulty = level >= Level::Warning;
        QColor colour = colourOf(node.silence || (!nic && !isFaulty) ? Mark::Muted : stateMark(level), palette());
        colour.setAlphaF(isFaulty ? 1 : 0.4F);
        const double tall = em() * (isFaulty ? 0.9 : 0.4);
        painter.setBrush(colour);
        painter.drawRoundedRect(
            QRectF(inner.x() + pitch * static_cast<double>(rail), inner.bottom() - tall, pitch * 0.8, tall), 2, 2);
    }
}

} // namespace weft::ui
