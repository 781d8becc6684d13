#include "ui/shell/Banner.h"

#include "ui/theme/Icons.h"

#include <QAction>
#include <QBoxLayout>
#include <QLayoutItem>
#include <QPainter>
#include <QPushButton>
#include <QToolButton>

namespace weft::ui {

Banner::Banner() : m_icon(new MarkIcon(em())), m_text(named(new Label, "bannerText")), m_steps(row({})) {
    setObjectName("banner");
    auto* dismiss = named(new QToolButton, "dismiss", tr("Dismiss"));
    dismiss->setIcon(icon("close", Mark::Muted));
    dismiss->setAutoRaise(true);
    auto* layout = padded(row({m_icon, m_text, m_steps, dismiss}), em(), em() / 3);
    layout->setStretchFactor(m_text, 1);
    setLayout(layout);
    m_fade.setSingleShot(true);
    m_reveal.setSingleShot(true);
    connect(&m_reveal, &QTimer::timeout, this, &QWidget::show);
    connect(&m_fade, &QTimer::timeout, this, &QWidget::hide);
    connect(dismiss, &QToolButton::clicked, this, &QWidget::hide);
    hide();
}

bool Banner::passes(Mark mark) { return mark == Mark::Muted || mark == Mark::Good || mark == Mark::Note; }

void Banner::tell(Mark mark, const QString& text, const QList<QAction*>& steps) {
    while (const std::unique_ptr<QLayoutItem> old{m_steps->takeAt(0)}) {
        old->widget()->hide();
        old->widget()->deleteLater(); // its click may be what led here
    }
    for (QAction* step : steps)
        m_steps->addWidget(buttonFor(step));
    m_mark = mark;
    m_icon->setMark(mark);
    m_text->setWords(text);
    setHidden(text.isEmpty() || mark == Mark::Muted);
    if (mark == Mark::Muted)
        m_reveal.start(std::chrono::milliseconds(300));
    else
        m_reveal.stop();
    update();
    if (mark == Mark::Good || mark == Mark::Note)
        m_fade.start(std::chrono::seconds(6));
    else
        m_fade.stop();
}

void Banner::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), tint(colourOf(m_mark, palette()), palette()));
    painter.setPen(ruleColour(palette()));
    if (passes(m_mark))
        painter.drawRect(rect().adjusted(0, 0, -1, -1));
    else
        painter.drawLine(rect().bottomLeft(), rect().bottomRight());
}

} // namespace weft::ui
