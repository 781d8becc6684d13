#include "ui/fabric/FabricView.h"

#include "report/FabricSvg.h"
#include "report/FabricText.h"
#include "ui/widgets/Words.h"

#include <QKeyEvent>
#include <QPainter>
#include <QSvgRenderer>
#include <QToolTip>

namespace weft::ui {
namespace {

// The picture's captions are a little smaller than the window's text at this scale.
double fabricScale() { return em() / 15.0; }

} // namespace

FabricView::FabricView() : m_renderer(new QSvgRenderer(this)) {
    setFocusPolicy(Qt::StrongFocus);
    setMouseTracking(true);
}

void FabricView::present(std::shared_ptr<const FabricMap> map, FabricChoice choice) {
    m_map = std::move(map);
    m_choice = std::move(choice);
    redraw();
}

void FabricView::redraw() {
    m_layout = m_map ? layOutFabric(*m_map, m_choice, static_cast<int>(width() / fabricScale())) : FabricLayout();
    if (m_map)
        m_renderer->load(QByteArray::fromStdString(fabricSvg(m_layout, pictureStyle(palette(), font()))));
    setMinimumHeight(qRound(m_layout.height * fabricScale()));
    update();
}

QPoint FabricView::centreOf(const FabricBox& box) const {
    return QPoint(box.place.x + box.place.width / 2, box.place.y + box.place.height / 2) * fabricScale();
}

const FabricBox* FabricView::boxAt(const QPointF& point) const {
    return m_layout.boxAt(qRound(point.x() / fabricScale()), qRound(point.y() / fabricScale()));
}

const FabricBox* FabricView::currentBox() const {
    const auto found = std::ranges::find_if(m_layout.boxes, [this](const FabricBox& box) {
        return box.stands && m_current == std::pair(box.kind, *box.stands);
    });
    return found == m_layout.boxes.end() ? nullptr : &*found;
}

QString FabricView::nameOf(const FabricBox& box) const {
    const Wiring& wiring = m_map->wiring;
    if (box.kind == FabricBox::Kind::Unit)
        return qs(wiring.units[*box.stands].name + ": " + hostRangeIn(wiring, wiring.units[*box.stands].hosts));
    return qs(printable(box.kind == FabricBox::Kind::Host ? wiring.hosts[*box.stands].name
                                                          : wiring.switches[*box.stands].name()));
}

bool FabricView::event(QEvent* event) {
    if (event->type() == QEvent::PaletteChange)
        redraw();
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const FabricBox* box = boxAt(help->pos());
    QToolTip::showText(help->globalPos(), box ? toolTipFor(nameOf(*box)) : QString(), this);
    return true;
}

void FabricView::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), palette().base());
    if (!m_map)
        return;
    painter.scale(fabricScale(), fabricScale());
    m_renderer->render(&painter, m_renderer->viewBoxF());
    if (const FabricBox* box = hasFocus() ? currentBox() : nullptr) {
        const Rectangle& place = box->place;
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(QPen(palette().color(QPalette::Link), 1, Qt::DotLine));
        painter.drawRoundedRect(QRectF(place.x - 3, place.y - 3, place.width + 6, place.height + 6), 5, 5);
    }
}

void FabricView::resizeEvent(QResizeEvent* event) {
    if (event->size().width() != event->oldSize().width())
        redraw();
}

void FabricView::choose(const FabricBox* box, Qt::KeyboardModifiers modifiers) {
    m_current = box ? std::optional(std::pair(box->kind, *box->stands)) : std::nullopt;
    if (box)
        Q_EMIT partChosen(box->kind, *box->stands, modifiers.testAnyFlags(Qt::ShiftModifier | Qt::ControlModifier));
    else
        Q_EMIT nothingChosen();
}

void FabricView::mousePressEvent(QMouseEvent* event) { choose(boxAt(event->position()), event->modifiers()); }

void FabricView::mouseMoveEvent(QMouseEvent* event) {
    setCursor(boxAt(event->position()) ? Qt::PointingHandCursor : Qt::ArrowCursor);
}

void FabricView::keyPressEvent(QKeyEvent* event) {
    const int key = event->key();
    const FabricBox* current = currentBox();
    if (key == Qt::Key_Space || key == Qt::Key_Return)
        return choose(current, event->modifiers());
    const int step = key == Qt::Key_Right || key == Qt::Key_Down ? 1
                     : key == Qt::Key_Left || key == Qt::Key_Up  ? -1
                                                                 : 0;
    if (step == 0)
        return QWidget::keyPressEvent(event);
    const auto& boxes = m_layout.boxes;
    for (auto place = current ? current - boxes.data() + step : 0; place >= 0 && place < std::ssize(boxes);
         place += step) {
        if (const FabricBox& box = boxes[static_cast<std::size_t>(place)]; box.stands) {
            m_current = {box.kind, *box.stands};
            setAccessibleDescription(nameOf(box));
            return update();
        }
    }
}

} // namespace weft::ui
