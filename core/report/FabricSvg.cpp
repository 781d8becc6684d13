#include "report/FabricSvg.h"

#include "report/Markup.h"

#include <fmt/format.h>

namespace weft {
namespace {

class FabricDrawing {
public:
    FabricDrawing(const FabricLayout& layout, const PictureStyle& style) : m_layout(layout), m_style(style) {}

    std::string draw() && {
        m_svg = fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" )"
                            R"(viewBox="0 0 {0} {1}" font-family="{2}">)"
                            "\n",
                            m_layout.width, m_layout.height, escapedMarkup(m_style.font));
        rectangle({0, 0, m_layout.width, m_layout.height}, 0, fill(m_style.background));
        for (const FabricBundle& each : m_layout.bundles)
            bundle(each);
        for (const FabricBox& box : m_layout.boxes)
            if (box.kind == Kind::Frame)
                frame(box);
        for (const FabricLine& each : m_layout.lines)
            line(each);
        for (const FabricBox& box : m_layout.boxes) {
            if (box.kind == Kind::Caption)
                text(box.place.x, box.place.y + 11, box.mark == Mark::Muted ? 10 : 11,
                     box.mark == Mark::Muted ? m_style.muted : m_style.text, box.label, "");
            else if (box.kind == Kind::Figure)
                figure(box);
            else if (box.kind != Kind::Frame)
                part(box);
        }
        return m_svg + "</svg>\n";
    }

private:
    using Kind = FabricBox::Kind;
    using Mark = Table::Mark;

    static std::string fill(const std::string& colour, double opacity = 1) {
        return fmt::format(R"(fill="{}" fill-opacity="{}")", colour, opacity);
    }
    static std::string stroke(const std::string& colour, double width, bool isDashed = false) {
        return fmt::format(R"( stroke="{}" stroke-width="{}"{})", colour, width,
                           isDashed ? R"( stroke-dasharray="4 3")" : "");
    }

    const std::string& hueOf(Mark mark) const {
        return mark == Mark::Error     ? m_style.error
               : mark == Mark::Warning ? m_style.warning
               : mark == Mark::Good    ? m_style.gpu
               : mark == Mark::Note    ? m_style.accent
                                       : m_style.muted;
    }

    static std::string_view signFor(Mark mark) {
        return mark == Mark::Error     ? "×"
               : mark == Mark::Warning ? "!"
               : mark == Mark::Silent  ? "–"
               : mark == Mark::Note    ? "i"
                                       : "?";
    }

    void rectangle(const Rectangle& place, int radius, const std::string& paint) {
        // Qt rounds a radius down to whole percents of half the width.
        const int across = radius == 0 ? 0 : std::max(radius, place.width / 200 + 1);
        m_svg += fmt::format(R"(<rect x="{}" y="{}" width="{}" height="{}" rx="{}" ry="{}" {}/>)"
                             "\n",
                             place.x, place.y, place.width, place.height, across, radius, paint);
    }

    void text(double x, double y, int size, const std::string& colour, std::string_view words, std::string_view extra) {
        if (!words.empty())
            m_svg += fmt::format(R"(<text x="{}" y="{:.1f}" font-size="{}" fill="{}"{}>{}</text>)"
                                 "\n",
                                 x, y, size, colour, extra, escapedMarkup(words));
    }

    void centred(const Rectangle& place, int size, const std::string& colour, std::string_view words, bool isBold) {
        text(place.x + place.width / 2.0, place.y + place.height / 2.0 + size * 0.36, size, colour, words,
             isBold ? R"( text-anchor="middle" font-weight="bold")" : R"( text-anchor="middle")");
    }

    void bundle(const FabricBundle& each) {
        const auto& [upper, lower] = each;
        m_svg += fmt::format(R"(<path d="M{} {}H{}L{} {}H{}Z" {}/>)"
                             "\n",
                             upper.x, upper.bottom(), upper.right(), lower.right(), lower.y, lower.x,
                             fill(m_style.line, upper.width == lower.width ? 0.28 : 0.14));
    }

    // The edge of a second sheet shows behind it.
    void pile(const FabricBox& box, const std::string& colour) {
        if (box.isPile)
            rectangle({box.place.x + 3, box.place.y - 3, box.place.width, box.place.height}, 4,
                      fill(colour) + stroke(m_style.line, 1));
    }

    void frame(const FabricBox& box) {
        pile(box, m_style.frame);
        const bool hasEdge = box.isPile || box.isUnseen || box.isChosen;
        rectangle(box.place, 6,
                  fill(box.isUnseen ? m_style.background : m_style.frame) +
                      (hasEdge
                           ? stroke(box.isChosen ? m_style.accent : m_style.line, box.isChosen ? 2 : 1, box.isUnseen)
                           : ""));
        centred(box.place, 11, m_style.muted, box.label, false);
    }

    void line(const FabricLine& each) {
        const Rectangle& upper = m_layout.boxes[each.upper].place;
        const Rectangle& lower = m_layout.boxes[each.lower].place;
        const bool belongs = each.kind == FabricLine::Kind::Belongs;
        const int aside = belongs ? 4 : 0; // of swapped cables, each is where the other belongs
        const int toX = lower.x + lower.width / 2 + aside;
        // A wide pile is met straight above the other end.
        const int fromX = m_layout.boxes[each.upper].isPile && upper.width > 100
                              ? std::clamp(toX, upper.x + 8, upper.right() - 8)
                              : upper.x + upper.width / 2 + aside;
        const bool isLevel = upper.y == lower.y;
        const int fromY = isLevel ? upper.y : upper.bottom();
        const int bendY = isLevel ? fromY - 36 : (fromY + lower.y) / 2;
        const bool isLit = each.kind == FabricLine::Kind::Lit;
        m_svg += fmt::format(R"(<path d="M{0} {1}C{0} {2} {3} {2} {3} {4}" fill="none"{5} stroke-opacity="{6}"/>)"
                             "\n",
                             fromX, fromY, bendY, toX, lower.y,
                             stroke(isLit                     ? m_style.accent
                                    : each.mark == Mark::None ? m_style.text
                                                              : hueOf(each.mark),
                                    isLit || belongs ? 1.2
                                    : each.isChosen  ? 3
                                                     : 1.8,
                                    belongs),
                             isLit && m_layout.lines.size() > 40 ? 0.5 : 1);
    }

    void figure(const FabricBox& box) {
        const bool isBad = box.mark >= Mark::Warning;
        rectangle(box.place, 4, fill(isBad ? hueOf(box.mark) : m_style.frame));
        if (box.mark == Mark::Good)
            rectangle(box.place, 4, fill(hueOf(box.mark), 0.14));
        centred(box.place, 9, isBad ? m_style.background : hueOf(box.mark), box.label, isBad);
    }

    void part(const FabricBox& box) {
        const bool isSwitch = box.kind == Kind::Switch;
        const bool isMarked = box.mark >= Mark::Unknown;
        const bool isFaulty = box.mark >= Mark::Note && box.mark != Mark::Silent;
        const bool isBelowFault = box.mark == Mark::Muted;
        const std::string& hue = isFaulty       ? hueOf(box.mark)
                                 : box.isLit    ? m_style.accent
                                 : isBelowFault ? m_style.warning
                                                : m_style.line;
        if (box.place.width > 100)
            pile(box, m_style.background);
        rectangle(box.place, 3, fill(box.isUnseen ? m_style.frame : m_style.background));
        const double opacity = isFaulty || box.isLit || isBelowFault ? 0.2 : isSwitch || isMarked ? 0 : 0.45;
        const bool hasEdge = isSwitch || isMarked || box.isLit || box.isChosen;
        rectangle(box.place, 3,
                  fill(hue, opacity) + (hasEdge ? stroke(box.isChosen && !isFaulty ? m_style.accent : hue,
                                                         box.isChosen ? 2.5 : 1, box.isUnseen)
                                                : ""));
        if (!isSwitch)
            return centred(box.place, 10, hueOf(box.mark), isMarked ? signFor(box.mark) : "", true);
        centred(box.place, 10, box.isUnseen ? m_style.muted : m_style.text, box.label, false);
        if (!isFaulty)
            return;
        const Rectangle badge{box.place.right() - 7, box.place.y - 5, 10, 10};
        rectangle(badge, 5, fill(hue));
        centred(badge, 9, m_style.background, signFor(box.mark), true);
    }

    const FabricLayout& m_layout;
    const PictureStyle& m_style;
    std::string m_svg;
};

} // namespace

std::string fabricSvg(const FabricLayout& layout, const PictureStyle& style) {
    return FabricDrawing(layout, style).draw();
}

} // namespace weft
