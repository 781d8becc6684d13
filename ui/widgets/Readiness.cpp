#include "ui/widgets/Readiness.h"

#include "report/StatusText.h"
#include "ui/widgets/Words.h"

#include <QDateTime>
#include <QPainter>

namespace weft::ui {

NodeCounts countsOf(const Assessment& assessment) {
    NodeCounts counts;
    for (const RosterEntry& node : assessment.roster)
        ++counts[node.level()];
    return counts;
}

Mark stateMark(Level level) { return level == Level::Good ? Mark::Good : weft::markOf(level); }

void paintReadiness(QPainter& painter, const QRect& place, const NodeCounts& counts, const QPalette& palette,
                    Qt::Orientation orientation) {
    constexpr double thinnest = 4;
    double all = 0;
    double kinds = 0;
    for (const auto& [level, count] : counts) {
        all += static_cast<double>(count);
        kinds += count > 0 ? 1 : 0;
    }
    const bool isAcross = orientation == Qt::Horizontal;
    const double spare = (isAcross ? place.width() : place.height()) + 1 - kinds * thinnest;
    double at = 0;
    for (const Level level : nodeLevels) {
        const auto count = counts.find(level);
        if (count == counts.end() || count->second == 0)
            continue;
        const double length = thinnest + spare * static_cast<double>(count->second) / all;
        QColor colour = colourOf(stateMark(level), palette);
        colour.setAlphaF(level == Level::Unchecked ? 0.35F : 1);
        painter.fillRect(isAcross ? QRectF(place.x() + at, place.y(), length - 1, place.height())
                                  : QRectF(place.x(), place.bottom() + 2 - at - length, place.width(), length - 1),
                         colour);
        at += length;
    }
}

QString localTimeOf(std::string_view time, bool inFull) {
    const QDateTime then = QDateTime::fromString(qs(time), Qt::ISODate).toLocalTime();
    const bool isToday = then.date() == QDate::currentDate();
    return then.toString(qs(isToday ? "HH:mm" : inFull ? "d MMM, HH:mm" : "d MMM"));
}

QString ageOf(std::string_view time) {
    const QDateTime then = QDateTime::fromString(qs(time), Qt::ISODate);
    if (!then.isValid())
        return {};
    const qint64 minutes = then.secsTo(QDateTime::currentDateTimeUtc()) / 60;
    if (minutes < 1)
        return QObject::tr("just now");
    if (minutes < 120)
        return QObject::tr("%1 min ago").arg(minutes);
    return minutes < 48 * 60 ? QObject::tr("%1 hours ago").arg(minutes / 60)
                             : QObject::tr("%1 days ago").arg(minutes / 60 / 24);
}

} // namespace weft::ui
