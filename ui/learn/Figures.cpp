#include "ui/learn/Figures.h"

#include "ui/widgets/Words.h"

#include <QPainter>

namespace weft::ui {
namespace {

void paintFigureGround(QWidget& figure) {
    QPainter painter(&figure);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(ruleColour(figure.palette()));
    painter.setBrush(figure.palette().color(QPalette::Base));
    painter.drawRoundedRect(QRectF(figure.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 4, 4);
}

} // namespace

PictureView::PictureView(learn::Picture picture, const QString& description) : m_picture(std::move(picture)) {
    setAccessibleName(description);
    setSizePolicy(QSizePolicy::Minimum, QSizePolicy::Fixed);
}

QSizeF PictureView::cell() const { return {em() * 0.6, em() * 1.15}; }

QSize PictureView::sizeHint() const {
    return QSizeF((m_picture.width + 3) * cell().width(), (m_picture.height + 1) * cell().height()).toSize();
}

QPointF PictureView::middleOf(int x, int y) const {
    const double left = (width() - m_picture.width * cell().width()) / 2;
    return {std::round(left + (x + 0.5) * cell().width()) + 0.5, std::round((y + 1) * cell().height()) + 0.5};
}

QRectF PictureView::placeOf(const learn::Picture::Box& box) const {
    return {middleOf(box.left, box.top), middleOf(box.right, box.bottom)};
}

QColor PictureView::colourOf(learn::Tone tone) const {
    constexpr std::array marks{Mark::None, Mark::Muted, Mark::Note, Mark::Good, Mark::Error};
    return ui::colourOf(marks[static_cast<std::size_t>(tone)], palette());
}

void PictureView::paintEvent(QPaintEvent* /*event*/) {
    paintFigureGround(*this);
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    for (const learn::Picture::Box& box : m_picture.boxes) {
        const bool isQuiet = box.tone <= learn::Tone::Muted;
        painter.setPen(colourOf(isQuiet ? learn::Tone::Muted : box.tone));
        painter.setBrush(isQuiet ? palette().color(QPalette::Window) : tint(colourOf(box.tone), palette()));
        painter.drawRoundedRect(placeOf(box), 5, 5);
    }
    for (const learn::Picture::Stroke& stroke : m_picture.strokes)
        paintStroke(painter, stroke);
    for (const learn::Picture::Words& words : m_picture.words)
        paintWords(painter, words);
}

// A good line is thick and a bad one dashed, so that neither depends on its colour.
void PictureView::paintStroke(QPainter& painter, const learn::Picture::Stroke& stroke) const {
    const QColor colour = colourOf(stroke.tone == learn::Tone::Plain ? learn::Tone::Muted : stroke.tone);
    const bool isAcross = stroke.y1 == stroke.y2;
    const QPointF along = isAcross ? QPointF(1, 0) : QPointF(0, 1);
    const QPointF aside = along.transposed();
    const double head = cell().width();
    // A head fills its cell, and so touches the edge in the next one.
    const double reach = isAcross ? cell().width() : cell().height();
    const auto end = [&](QPointF middle, bool hasArrow, double way) {
        const QPointF foot = middle + along * way * (reach - head - 2);
        painter.setPen(Qt::NoPen);
        painter.setBrush(colour);
        if (hasArrow)
            painter.drawPolygon(
                QPolygonF({foot + along * way * head, foot + aside * head * 0.6, foot - aside * head * 0.6}));
        return hasArrow ? foot : middle;
    };
    const QPointF from = end(middleOf(stroke.x1, stroke.y1), stroke.startsWithArrow, -1);
    const QPointF to = end(middleOf(stroke.x2, stroke.y2), stroke.endsWithArrow, 1);
    painter.setPen(QPen(colour, stroke.tone == learn::Tone::Good ? 3 : 1.5,
                        stroke.tone == learn::Tone::Bad ? Qt::DashLine : Qt::SolidLine));
    painter.drawLine(from, to);
}

void PictureView::paintWords(QPainter& painter, const learn::Picture::Words& words) const {
    const QPointF start = middleOf(words.x, words.y) - QPointF(cell().width() / 2, cell().height() / 2);
    QRectF place(start, QSizeF(static_cast<double>(words.text.size()) * cell().width(), cell().height()));
    if (words.centredIn)
        place.moveCenter({placeOf(m_picture.boxes[*words.centredIn]).center().x(), place.center().y()});
    painter.setPen(colourOf(words.tone));
    painter.setFont(words.tone > learn::Tone::Muted ? headingFont(font()) : font());
    const Qt::Alignment alignment = words.isInBox && !words.centredIn ? Qt::AlignLeft : Qt::AlignHCenter;
    painter.drawText(place, static_cast<int>(alignment | Qt::AlignVCenter) | Qt::TextDontClip, qs(words.text));
}

Listing::Listing(const QString& lines) {
    setTextFormat(Qt::PlainText);
    setTextInteractionFlags(Qt::TextSelectableByMouse);
    setFont(codeFont(font()));
    setContentsMargins(em() * 2 / 3, em() / 2, em() * 2 / 3, em() / 2);
    setText(lines.trimmed());
}

void Listing::setLines(const QString& lines) {
    setText(lines.trimmed());
    setHidden(text().isEmpty());
}

void Listing::paintEvent(QPaintEvent* event) {
    paintFigureGround(*this);
    QLabel::paintEvent(event);
}

} // namespace weft::ui
