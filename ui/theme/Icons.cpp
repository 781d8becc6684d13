#include "ui/theme/Icons.h"

#include "base/Embedded.h"

#include <QApplication>
#include <QIconEngine>
#include <QPainter>
#include <QPixmap>
#include <QPixmapCache>
#include <QStyle>
#include <QSvgRenderer>

namespace weft::ui {
namespace {

QPixmap tintedPixmap(std::string_view name, const QSize& pixels, const QColor& colour) {
    const QString key =
        QStringLiteral("weft %1 %2 %3").arg(QString::fromUtf8(QByteArrayView(name)), colour.name()).arg(pixels.width());
    QPixmap pixmap;
    if (QPixmapCache::find(key, &pixmap))
        return pixmap;
    pixmap = QPixmap(pixels);
    pixmap.fill(Qt::transparent);
    if (const auto svg = embedded("resources/icons/" + std::string(name) + ".svg")) {
        QPainter painter(&pixmap);
        QSvgRenderer(QByteArray::fromStdString(replaceAll(*svg, "currentColor", colour.name().toStdString())))
            .render(&painter);
    }
    QPixmapCache::insert(key, pixmap);
    return pixmap;
}

class TintedIcon final : public QIconEngine {
public:
    TintedIcon(std::string_view name, Mark tone) : m_name(name), m_tone(tone) {}

    void paint(QPainter* painter, const QRect& place, QIcon::Mode mode, QIcon::State /*state*/) override {
        paintIcon(*painter, m_name, place, colour(mode));
    }
    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State /*state*/) override {
        return tintedPixmap(m_name, size, colour(mode));
    }
    QIconEngine* clone() const override { return new TintedIcon(m_name, m_tone); }

private:
    QColor colour(QIcon::Mode mode) const {
        const QPalette palette = QApplication::palette();
        if (mode == QIcon::Selected)
            return palette.color(QPalette::HighlightedText);
        return colourOf(mode == QIcon::Disabled ? Mark::Muted : m_tone, palette);
    }

    std::string m_name;
    Mark m_tone;
};

} // namespace

void paintIcon(QPainter& painter, std::string_view name, const QRect& place, const QColor& colour) {
    if (name.empty())
        return;
    const int side = std::min(place.width(), place.height());
    const QRect square = QStyle::alignedRect(Qt::LeftToRight, Qt::AlignCenter, {side, side}, place);
    painter.drawPixmap(square, tintedPixmap(name, square.size() * painter.device()->devicePixelRatioF(), colour));
}

QIcon icon(std::string_view name, Mark tone) { return QIcon(new TintedIcon(name, tone)); }

std::string_view iconNameOf(Mark mark) {
    constexpr std::array names{"", "", "good", "good", "unknown", "note", "warning", "absent", "error"};
    return names[static_cast<std::size_t>(mark)];
}

QString wordFor(Mark mark) {
    constexpr std::array words{"", "", "chosen", "good", "unknown", "note", "warning", "no answer", "error"};
    return QObject::tr(words[static_cast<std::size_t>(mark)]);
}

} // namespace weft::ui
