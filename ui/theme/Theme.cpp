#include "ui/theme/Theme.h"

#include <QApplication>
#include <QFontDatabase>
#include <QFontMetrics>
#include <QPainter>
#include <QProxyStyle>
#include <QSettings>
#include <QStyle>
#include <QStyleOption>
#include <QToolTip>

namespace weft::ui {
namespace {

struct SchemeColours {
    QRgb window, base, button, rule, text, muted, accent, error, warning, good;
};

constexpr SchemeColours lightColours{0xF3F4F6, 0xFFFFFF, 0xFAFAFB, 0xD9DCE1, 0x1C2026,
                                     0x5A6270, 0x1F5FC4, 0xB42323, 0x8A5700, 0x1B6E3C};
constexpr SchemeColours darkColours{0x23272E, 0x191C21, 0x30353E, 0x3A404A, 0xE4E7EB,
                                    0x9CA5B2, 0x7DB0FF, 0xFF8A84, 0xE8B54D, 0x6CCB8F};

const SchemeColours& coloursLike(const QPalette& palette) {
    return palette.color(QPalette::Window).lightness() < 128 ? darkColours : lightColours;
}

QColor blend(const QColor& over, const QColor& under, float share) {
    const auto mix = [share](float a, float b) { return a * share + b * (1 - share); };
    return QColor::fromRgbF(mix(over.redF(), under.redF()), mix(over.greenF(), under.greenF()),
                            mix(over.blueF(), under.blueF()));
}

// Fusion outlines controls in a darker shade of the window, which vanishes on a dark one.
class OutlinedFusion final : public QProxyStyle {
public:
    OutlinedFusion() : QProxyStyle(QStringLiteral("Fusion")) {}

    int styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                  QStyleHintReturn* data) const override {
        return hint == SH_DialogButtonBox_ButtonsHaveIcons ? 0 : QProxyStyle::styleHint(hint, option, widget, data);
    }

    void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                       const QWidget* widget) const override {
        const bool isIndicator = element == PE_IndicatorCheckBox || element == PE_IndicatorRadioButton;
        if ((!isIndicator && element != PE_FrameLineEdit) || &coloursLike(option->palette) != &darkColours)
            return QProxyStyle::drawPrimitive(element, option, painter, widget);
        if (isIndicator)
            QProxyStyle::drawPrimitive(element, option, painter, widget);
        const double radius = element == PE_IndicatorRadioButton ? option->rect.height() / 2.0 : 2;
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        painter->setBrush(Qt::NoBrush);
        painter->setPen(option->state.testFlag(State_HasFocus)
                            ? QColor(darkColours.accent)
                            : blend(darkColours.muted, darkColours.base, isIndicator ? 0.8F : 0.4F));
        painter->drawRoundedRect(QRectF(option->rect).adjusted(0.5, 0.5, -0.5, -0.5), radius, radius);
        painter->restore();
    }
};

QPalette paletteOf(const SchemeColours& colours) {
    QPalette palette(QColor(colours.button), QColor(colours.window));
    const auto set = [&palette](std::initializer_list<QPalette::ColorRole> roles, const QColor& colour) {
        for (const QPalette::ColorRole role : roles)
            palette.setColor(role, colour);
    };
    set({QPalette::Base, QPalette::ToolTipBase, QPalette::HighlightedText}, colours.base);
    set({QPalette::AlternateBase}, colours.window);
    set({QPalette::Text, QPalette::WindowText, QPalette::ButtonText, QPalette::ToolTipText}, colours.text);
    set({QPalette::PlaceholderText}, colours.muted);
    set({QPalette::Highlight, QPalette::Link, QPalette::LinkVisited}, colours.accent);
    set({QPalette::BrightText}, colours.error);
    set({QPalette::Mid, QPalette::Midlight}, colours.rule);
    for (const auto role : {QPalette::Text, QPalette::WindowText, QPalette::ButtonText, QPalette::Highlight})
        palette.setColor(QPalette::Disabled, role, blend(colours.muted, colours.window, 0.7F));
    return palette;
}

} // namespace

void applyScheme(Scheme scheme) {
    // Qt 6.4 has no hint for the system's scheme, so it is judged by the palette at start-up.
    static const SchemeColours& system = coloursLike(QApplication::palette());
    const QPalette palette = paletteOf(scheme == Scheme::System ? system
                                       : scheme == Scheme::Dark ? darkColours
                                                                : lightColours);
    if (!dynamic_cast<OutlinedFusion*>(QApplication::style()))
        QApplication::setStyle(new OutlinedFusion);
    QApplication::setPalette(palette);
    QToolTip::setPalette(palette);
}

Scheme savedScheme() { return static_cast<Scheme>(std::clamp(QSettings().value("theme").toInt(), 0, 2)); }

QColor colourOf(Mark mark, const QPalette& palette) {
    const SchemeColours& colours = coloursLike(palette);
    switch (mark) {
    case Mark::None: return colours.text;
    case Mark::Chosen:
    case Mark::Good: return colours.good;
    case Mark::Note: return colours.accent;
    case Mark::Warning: return colours.warning;
    case Mark::Error: return colours.error;
    default: return colours.muted;
    }
}

QColor tint(const QColor& colour, const QPalette& palette) { return blend(colour, coloursLike(palette).base, 0.14F); }

QColor labColour(const QPalette& palette) {
    return palette.color(QPalette::Base).lightness() < 128 ? QColor(0xC5A3FF) : QColor(0x6B3FC0);
}

QColor groupColour(std::size_t place, const QPalette& palette) {
    constexpr std::pair<QRgb, QRgb> onLightAndDark[] = {
        {0x1F5FC4, 0x7DB0FF}, {0xA8288F, 0xF08FDD}, {0x0A7480, 0x52CFDB}, {0x6B3FC0, 0xC5A3FF}, {0x1C2026, 0xE4E7EB}};
    const auto& [onLight, onDark] = onLightAndDark[std::min(place, std::size(onLightAndDark) - 1)];
    return palette.color(QPalette::Base).lightness() < 128 ? onDark : onLight;
}

QColor ruleColour(const QPalette& palette) { return coloursLike(palette).rule; }

PictureStyle pictureStyle(const QPalette& palette, const QFont& font) {
    const SchemeColours& colours = coloursLike(palette);
    const auto name = [](const QColor& colour) { return colour.name().toStdString(); };
    return {.font = font.family().toStdString(),
            .background = name(colours.base),
            .frame = name(colours.window),
            .line = name(blend(colours.muted, colours.base, 0.5F)),
            .text = name(colours.text),
            .muted = name(colours.muted),
            .accent = name(colours.accent),
            .gpu = name(colours.good),
            .warning = name(colours.warning),
            .error = name(colours.error)};
}

QFont codeFont(const QFont& beside) {
    QFont font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    font.setStyleHint(QFont::Monospace);
    font.setPointSizeF(beside.pointSizeF());
    font.setWeight(beside.weight());
    return font;
}

QFont headingFont(QFont font, double scale) {
    font.setPointSizeF(font.pointSizeF() * scale);
    font.setWeight(QFont::DemiBold);
    return font;
}

int em() { return std::max(QFontMetrics(QApplication::font()).height(), 14); }

} // namespace weft::ui
