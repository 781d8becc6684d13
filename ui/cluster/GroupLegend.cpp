#include "ui/cluster/GroupLegend.h"

#include "ui/theme/Theme.h"
#include "ui/widgets/Words.h"

#include <QPainter>

namespace weft::ui {
namespace {

QString captionOfGroup(const NodeGroup& group) { return qs(group.value + ": " + counted(group.nodes.size(), "node")); }

} // namespace

QColor colourOfGroup(const NodeGroup& group, std::size_t place, const QPalette& palette) {
    return group.isUnseen ? colourOf(Mark::Muted, palette) : groupColour(place, palette);
}

GroupLegend::GroupLegend() {
    setFixedHeight(2 * em());
    setAutoFillBackground(true);
    setBackgroundRole(QPalette::Base);
}

void GroupLegend::setGroups(std::vector<NodeGroup> groups) {
    m_groups = std::move(groups);
    QStringList captions;
    for (const NodeGroup& group : m_groups)
        captions.append(captionOfGroup(group));
    setAccessibleDescription(captions.join(QStringLiteral("; ")));
    setToolTip(toolTipFor(accessibleDescription()));
    setVisible(!m_groups.empty());
    update();
}

void GroupLegend::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    QRect room = rect().adjusted(em(), em() / 2, -em(), 0);
    for (std::size_t place = 0; place < m_groups.size(); ++place) {
        const QString caption = captionOfGroup(m_groups[place]);
        const int needed = fontMetrics().horizontalAdvance(caption) + em() * 5 / 2;
        const int keptForRest = place + 1 < m_groups.size() ? 6 * em() : 0;
        painter.setPen(colourOf(Mark::None, palette()));
        if (place > 0 && needed + keptForRest > room.width())
            return painter.drawText(room, Qt::AlignVCenter, tr("and %1 more").arg(m_groups.size() - place));
        painter.drawText(room.adjusted(em() * 6 / 5, 0, 0, 0), Qt::AlignVCenter, caption);
        painter.setPen(Qt::NoPen);
        painter.setBrush(colourOfGroup(m_groups[place], place, palette()));
        painter.drawRoundedRect(QRectF(room.x(), room.center().y() + 1 - em() * 0.4, em() * 0.8, em() * 0.8), 3, 3);
        room.setLeft(room.left() + needed);
    }
}

} // namespace weft::ui
