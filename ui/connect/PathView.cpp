#include "ui/connect/PathView.h"

#include "ui/theme/Icons.h"
#include "ui/widgets/Parts.h"
#include "ui/widgets/Words.h"

#include <QBoxLayout>
#include <QPainter>

namespace weft::ui {
namespace {

class HopChain final : public QWidget {
public:
    explicit HopChain(BrokenPath path) : m_path(std::move(path)) {
        named(this, "brokenPath", qs(m_path.text()));
        setFixedHeight(em() * 5 / 2);
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        const int hops = static_cast<int>(m_path.hops.size());
        const int link = 3 * em();
        const int widest = (width() - 2 - (hops - 1) * link) / hops;
        int left = 1;
        for (std::size_t hop = 0; hop < m_path.hops.size(); ++hop) {
            const Mark mark = hop < m_path.broke ? Mark::Good : hop == m_path.broke ? Mark::Error : Mark::Unknown;
            if (hop > 0)
                paintLink(painter, std::exchange(left, left + link), link, mark);
            left += paintHop(painter, qs(m_path.hops[hop]), left, widest, mark);
        }
    }

private:
    void paintLink(QPainter& painter, int left, int length, Mark mark) const {
        const QColor colour = colourOf(mark, palette());
        const QPointF tip(left + length - em() / 4.0, height() / 2.0);
        painter.setPen(QPen(colour, 1.5, mark == Mark::Good ? Qt::SolidLine : Qt::DashLine));
        painter.drawLine(QPointF(left + em() / 4.0, tip.y()), tip);
        painter.setPen(QPen(colour, 1.5));
        for (const double side : {-1, 1})
            painter.drawLine(tip, tip + QPointF(-em() / 3.0, side * em() / 4.0));
    }

    // Returns its width.
    int paintHop(QPainter& painter, const QString& name, int left, int widest, Mark mark) const {
        const bool broke = mark == Mark::Error;
        const QColor colour = colourOf(mark, palette());
        painter.setFont(broke ? headingFont(font()) : font());
        const QRect box(left, 2, std::min(painter.fontMetrics().horizontalAdvance(name) + 3 * em(), widest),
                        height() - 4);
        painter.setPen(QPen(broke ? colour : ruleColour(palette()), broke ? 2 : 1));
        painter.setBrush(broke ? tint(colour, palette()) : palette().color(QPalette::Base));
        painter.drawRoundedRect(box, 6, 6);
        paintIcon(painter, iconNameOf(mark), {left + em() * 2 / 3, box.y(), em(), box.height()}, colour);
        const QRect words = box.adjusted(2 * em(), 0, -em() / 2, 0);
        painter.setPen(colourOf(mark == Mark::Unknown ? Mark::Muted : Mark::None, palette()));
        painter.drawText(words, Qt::AlignVCenter,
                         painter.fontMetrics().elidedText(name, Qt::ElideMiddle, words.width()));
        return box.width();
    }

    BrokenPath m_path;
};

} // namespace

QWidget* pictureOf(const BrokenPath& path) {
    QString cause = sentence(path.cause);
    if (path.otherHosts > 0 && path.broke + 1 == path.hops.size())
        cause += u' ' + QObject::tr("%1 failed too.").arg(qs(counted(path.otherHosts, "other host")));
    auto* advice = new Label(path.advice.empty() ? QString() : sentence(path.advice), Mark::Muted);
    auto* words = column({named(new Label(cause, Mark::Error), "brokenCause"), advice}, 0);
    QWidget* picture = widgetOf(column({new HopChain(path), words, rule()}));
    if (path.advice.empty())
        advice->hide();
    return picture;
}

} // namespace weft::ui
