#include "ui/shell/Sidebar.h"

#include "ui/theme/Icons.h"
#include "ui/widgets/Parts.h"

#include <QAction>
#include <QBoxLayout>
#include <QPainter>
#include <QToolButton>

namespace weft::ui {
namespace {

class PageButton final : public QToolButton {
public:
    explicit PageButton(QAction* action) {
        setDefaultAction(action);
        setObjectName(action->objectName() + QStringLiteral("Button"));
        setFixedSize(em() * 9 / 2, em() * 15 / 4);
        setAttribute(Qt::WA_Hover);
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        const QColor ink = colourOf(isChecked() ? Mark::Note : underMouse() ? Mark::None : Mark::Muted, palette());
        painter.setPen(hasFocus() ? QPen(palette().color(QPalette::Link)) : Qt::NoPen);
        painter.setBrush(isChecked() ? QBrush(tint(ink, palette())) : Qt::NoBrush);
        painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6);
        paintIcon(painter, defaultAction()->data().toString().toStdString(), {0, em() / 2, width(), em() * 3 / 2}, ink);
        painter.setPen(ink);
        painter.drawText(rect().adjusted(0, 0, 0, -em() / 2), Qt::AlignHCenter | Qt::AlignBottom,
                         defaultAction()->iconText());
    }
};

} // namespace

QWidget* makeSidebar(const QList<QAction*>& pages) {
    auto* buttons = padded(column({}, em() / 4), em() / 3, em() / 2);
    for (QAction* page : pages)
        buttons->addWidget(new PageButton(page));
    buttons->addStretch();
    return widgetOf(row({buttons, rule(Qt::Vertical)}, 0));
}

} // namespace weft::ui
