#include "ui/repair/Timeline.h"

#include "ui/theme/Icons.h"
#include "ui/widgets/Readiness.h"
#include "ui/widgets/Words.h"

#include <QDateTime>
#include <QKeyEvent>
#include <QPainter>
#include <QToolTip>

namespace weft::ui {
namespace {

int timelineCaptionWidth() { return 7 * em(); }

} // namespace

Timeline::Timeline(Session& session, ClusterCommands& commands) : m_session(session), m_commands(commands) {
    named(this, "timeline", tr("Ready nodes at each probe"));
    setFixedHeight(em() * 11 / 2);
    setFocusPolicy(Qt::StrongFocus);
    hide();
    connect(&session, &Session::historyChanged, this, [this] {
        setVisible(m_session.history().size() > 1);
        update();
    });
    connect(&session, &Session::workChanged, this, qOverload<>(&QWidget::update));
}

QRect Timeline::placeOf(std::size_t moment) const {
    const int count = std::max(static_cast<int>(m_session.history().size()), 1);
    const int pitch = std::min((width() - timelineCaptionWidth() - em()) / count, em() * 9 / 2);
    return {timelineCaptionWidth() + pitch * static_cast<int>(moment), em() / 3, pitch, height() - em() / 2};
}

const Moment* Timeline::momentAt(const QPoint& point) const {
    for (std::size_t i = 0; i < m_session.history().size(); ++i)
        if (placeOf(i).contains(point))
            return &m_session.history()[i];
    return nullptr;
}

const Moment* Timeline::compared() const {
    const auto found = std::ranges::find(m_session.history(), m_session.held().earlierNumber, &Moment::number);
    return found == m_session.history().end() ? nullptr : &*found;
}

void Timeline::compareWith(const Moment* moment) {
    if (moment)
        m_session.revise([back = moment->back](HeldCluster held) { return withLookBack(std::move(held), back); });
}

void Timeline::open(const Moment* moment) {
    if (moment && moment->back > 0)
        m_commands.openSource(QStringLiteral("%1~%2").arg(m_session.source()).arg(moment->back));
}

void Timeline::mousePressEvent(QMouseEvent* event) { compareWith(momentAt(event->pos())); }

void Timeline::mouseDoubleClickEvent(QMouseEvent* event) { open(momentAt(event->pos())); }

void Timeline::keyPressEvent(QKeyEvent* event) {
    const std::vector<Moment>& history = m_session.history();
    const Moment* now = compared() ? compared() : &history.back();
    if (event->key() == Qt::Key_Left && now != history.data())
        compareWith(now - 1);
    else if (event->key() == Qt::Key_Right && now != &history.back())
        compareWith(now + 1);
    else if (event->key() == Qt::Key_Return)
        open(now);
    else
        QWidget::keyPressEvent(event);
}

bool Timeline::event(QEvent* event) {
    const auto* help = event->type() == QEvent::ToolTip ? static_cast<QHelpEvent*>(event) : nullptr;
    const Moment* moment = help ? momentAt(help->pos()) : nullptr;
    if (!moment)
        return QWidget::event(event);
    QStringList lines{localTimeOf(moment->at, true)};
    for (const Level level : nodeLevels)
        if (moment->nodes.at(level) > 0)
            lines.append(QStringLiteral("%1 %2").arg(moment->nodes.at(level)).arg(qs(nameOf(level))));
    if (!moment->grown.empty())
        lines.append(tr("%1 grew").arg(qs(counted(moment->grown.size(), "error counter"))));
    QToolTip::showText(
        help->globalPos(),
        toolTipFor(lines.join(QStringLiteral(", ")) + tr(". Click to compare with it, twice to open it.")), this);
    return true;
}

void Timeline::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), palette().base());
    painter.fillRect(0, 0, width(), 1, ruleColour(palette()));
    painter.setPen(colourOf(Mark::Muted, palette()));
    painter.drawText(QRect(em(), 0, timelineCaptionWidth() - em(), height()), Qt::AlignVCenter | Qt::TextWordWrap,
                     tr("Ready nodes at each probe"));
    QFont small = font();
    small.setPointSizeF(small.pointSizeF() * 0.85);
    for (std::size_t i = 0; i < m_session.history().size(); ++i) {
        const Moment& moment = m_session.history()[i];
        const QRect place = placeOf(i);
        if (&moment == compared()) {
            painter.setRenderHint(QPainter::Antialiasing);
            painter.setPen(QPen(palette().color(QPalette::Link), hasFocus() ? 2 : 1));
            painter.drawRoundedRect(QRectF(place).adjusted(1.5, 0.5, -1.5, -0.5), 5, 5);
            painter.setRenderHint(QPainter::Antialiasing, false);
        }
        const QRect bar(place.center().x() - em() / 2, place.y() + em() * 4 / 3, em(), place.height() - em() * 8 / 3);
        paintReadiness(painter, bar, moment.nodes, palette(), Qt::Vertical);
        if (!moment.grown.empty())
            paintIcon(painter, "changed", {bar.right() + 3, bar.y(), em() * 3 / 4, em() * 3 / 4},
                      colourOf(Mark::Warning, palette()));
        painter.setFont(headingFont(font()));
        painter.setPen(colourOf(Mark::None, palette()));
        painter.drawText(place.adjusted(0, 2, 0, 0), Qt::AlignHCenter | Qt::AlignTop,
                         QString::number(moment.nodes.at(Level::Good)));
        painter.setFont(small);
        painter.setPen(colourOf(Mark::Muted, palette()));
        painter.drawText(place.adjusted(0, 0, 0, -2), Qt::AlignHCenter | Qt::AlignBottom, localTimeOf(moment.at));
    }
}

} // namespace weft::ui
