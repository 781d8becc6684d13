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
    PageButton(QAction* action, const Page& page) : m_page(page) {
        connect(&page, &Page::badgeChanged, this, [this] {
            setAccessibleDescription(m_page.badge().text);
            update();
        });
        setDefaultAction(action);
        setObjectName(action->objectName() + QStringLiteral("Button"));
        setFixedSize(em() * 9 / 2, em() * 7 / 2);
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
        paintBadge(painter);
    }

private:
    void paintBadge(QPainter& painter) const {
        const Badge badge = m_page.badge();
        const QColor colour = colourOf(badge.mark, palette());
        if (badge.text.isEmpty())
            return paintIcon(painter, iconNameOf(badge.mark),
                             {width() - em() * 5 / 4, em() / 4, em() * 7 / 8, em() * 7 / 8}, colour);
        QFont small = headingFont(font(), 0.8);
        const int wide = std::max(QFontMetrics(small).horizontalAdvance(badge.text) + em() / 2, em());
        const QRect place(width() - wide - em() / 4, em() / 5, wide, em());
        painter.setPen(Qt::NoPen);
        painter.setBrush(colour);
        painter.drawRoundedRect(place, em() / 2.0, em() / 2.0);
        painter.setFont(small);
        painter.setPen(palette().color(QPalette::Base));
        painter.drawText(place, Qt::AlignCenter, badge.text);
    }

    const Page& m_page;
};

} // namespace

QWidget* makeSidebar(const QList<std::pair<QAction*, const Page*>>& pages) {
    auto* buttons = padded(column({}, em() / 4), em() / 3, em() / 2);
    for (const auto& [action, page] : pages)
        buttons->addWidget(new PageButton(action, *page));
    buttons->addStretch();
    return widgetOf(row({buttons, rule(Qt::Vertical)}, 0));
}

} // namespace weft::ui
