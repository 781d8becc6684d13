#include "ui/node/TopologyView.h"

#include "ui/theme/Theme.h"

#include <QKeyEvent>
#include <QMouseEvent>
#include <QPainter>
#include <QSvgRenderer>

namespace weft::ui {
namespace {

// The picture's ordinary text is as large as the window's at this scale.
double naturalScale() { return em() / 14.0; }

} // namespace

TopologyView::TopologyView() : m_renderer(new QSvgRenderer(this)) {
    setFocusPolicy(Qt::StrongFocus);
    setMouseTracking(true);
}

void TopologyView::setTree(const std::vector<TopologyItem>& tree) {
    m_layout = layOutTopology(tree);
    // It shrinks to fit only while it stays legible; after that it scrolls.
    constexpr double smallest = 0.7;
    setMinimumSize(sizeHint() * smallest);
    updateGeometry();
    light(-1, {});
}

QSize TopologyView::sizeHint() const {
    return QSize(m_layout.width, m_layout.height) * naturalScale() + QSize(em(), em());
}

void TopologyView::lightNic(const std::string& label) {
    const int box = m_layout.boxOfNic(label);
    light(box, {.boxes = {box}});
}

void TopologyView::lightRoute(int gpu, const Names& nics, int relay) {
    const int start = m_layout.boxOfGpu(gpu);
    TopologyPath path{.boxes = {start}};
    for (const std::string& nic : nics)
        path.add(m_layout, relay >= 0 ? m_layout.boxOfGpu(relay) : start, m_layout.boxOfNic(nic));
    light(start, std::move(path));
}

void TopologyView::lightPair(int first, int second, bool overPcie) {
    TopologyPath path{.boxes = {m_layout.boxOfGpu(first), m_layout.boxOfGpu(second)}};
    if (overPcie)
        path.add(m_layout, m_layout.boxOfGpu(first), m_layout.boxOfGpu(second));
    light(m_layout.boxOfGpu(first), std::move(path));
}

void TopologyView::light(int current, TopologyPath path) {
    m_current = current;
    m_lit = std::move(path);
    m_renderer->load(QByteArray::fromStdString(topologySvg(m_layout, pictureStyle(palette(), font()), m_lit)));
    update();
}

QTransform TopologyView::toWidget() const {
    const QSizeF size = m_renderer->viewBoxF().size().expandedTo({1, 1});
    const double scale =
        std::min({(width() - em()) / size.width(), (height() - em()) / size.height(), 1.25 * naturalScale()});
    return QTransform::fromTranslate((width() - scale * size.width()) / 2, (height() - scale * size.height()) / 2)
        .scale(scale, scale);
}

QPoint TopologyView::centreOf(int box) const {
    const Rectangle& place = m_layout.boxes.at(static_cast<std::size_t>(box)).place;
    return toWidget().map(QPoint(place.x + place.width / 2, place.y + place.height / 2));
}

void TopologyView::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), palette().base());
    painter.setTransform(toWidget());
    m_renderer->render(&painter, m_renderer->viewBoxF());
    if (!hasFocus() || m_current < 0)
        return;
    const Rectangle& place = m_layout.boxes[static_cast<std::size_t>(m_current)].place;
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(palette().color(QPalette::Link), 1, Qt::DotLine));
    painter.drawRoundedRect(QRectF(place.x - 3.5, place.y - 3.5, place.width + 7, place.height + 7), 6, 6);
}

void TopologyView::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange)
        light(m_current, m_lit);
}

bool TopologyView::isDevice(int box) const {
    if (box < 0)
        return false;
    const TopologyItem& item = m_layout.boxes[static_cast<std::size_t>(box)].item;
    return item.gpu >= 0 || !item.nics.empty();
}

int TopologyView::deviceAt(const QPointF& point) const {
    const QPoint inside = toWidget().inverted().map(point).toPoint();
    const int box = m_layout.boxAt(inside.x(), inside.y());
    return isDevice(box) ? box : -1;
}

void TopologyView::choose(int box) {
    const TopologyItem item = m_layout.boxes[static_cast<std::size_t>(box)].item;
    if (item.gpu >= 0)
        Q_EMIT gpuChosen(item.gpu);
    else
        Q_EMIT nicChosen(item.nics.front());
}

void TopologyView::mousePressEvent(QMouseEvent* event) {
    if (const int box = deviceAt(event->position()); box >= 0)
        choose(box);
}

void TopologyView::mouseMoveEvent(QMouseEvent* event) {
    setCursor(deviceAt(event->position()) >= 0 ? Qt::PointingHandCursor : Qt::ArrowCursor);
}

void TopologyView::keyPressEvent(QKeyEvent* event) {
    const int key = event->key();
    const int step = key == Qt::Key_Right || key == Qt::Key_Down ? 1
                     : key == Qt::Key_Left || key == Qt::Key_Up  ? -1
                                                                 : 0;
    if (step == 0)
        return QWidget::keyPressEvent(event);
    for (int box = m_current + step; box >= 0 && box < std::ssize(m_layout.boxes); box += step)
        if (isDevice(box))
            return choose(box);
}

} // namespace weft::ui
