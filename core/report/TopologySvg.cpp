#include "report/TopologySvg.h"

#include "report/Markup.h"

#include <fmt/format.h>

namespace weft {
namespace {

class SvgDrawing {
public:
    SvgDrawing(const TopologyLayout& layout, const PictureStyle& style, const TopologyPath& lit)
        : m_layout(layout), m_style(style), m_lit(lit) {}

    std::string draw() && {
        const Rectangle page{0, 0, std::max(m_layout.width, 260), std::max(m_layout.height, 30)};
        m_svg = fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" )"
                            R"(viewBox="0 0 {0} {1}" font-family="{2}">)"
                            "\n",
                            page.width, page.height, escapedMarkup(m_style.font));
        rectangle(page, 0, fmt::format(R"(fill="{}")", m_style.background));
        for (const Rectangle& frame : m_layout.frames)
            rectangle(frame, 8, fmt::format(R"(fill="{}")", m_style.frame));
        for (std::size_t i = 0; i < m_layout.boxes.size(); ++i) {
            link(m_layout.boxes[i], m_lit.links.contains(static_cast<int>(i)));
            linkToOutlet(m_layout.boxes[i]);
            box(m_layout.boxes[i], m_lit.boxes.contains(static_cast<int>(i)));
        }
        if (m_layout.boxes.empty())
            text(TopologyLayout::textInset, 20, 12, m_style.muted, "No GPU or RDMA device was seen.");
        return m_svg + "</svg>\n";
    }

private:
    void rectangle(const Rectangle& place, int radius, const std::string& paint) {
        // Qt rounds a radius down to whole percents of half the width.
        const int across = radius == 0 ? 0 : std::max(radius, place.width / 200 + 1);
        m_svg += fmt::format(R"(<rect x="{}" y="{}" width="{}" height="{}" rx="{}" ry="{}" {}/>)"
                             "\n",
                             place.x, place.y, place.width, place.height, across, radius, paint);
    }

    void text(int x, int y, int size, const std::string& colour, const std::string& words, const char* extra = "") {
        m_svg += fmt::format(R"(<text x="{}" y="{}" font-size="{}" fill="{}"{}>{}</text>)"
                             "\n",
                             x, y, size, colour, extra, escapedMarkup(words));
    }

    void link(const TopologyBox& box, bool lit) {
        if (box.parent < 0)
            return;
        const int x = box.place.x + TopologyLayout::linkInset;
        const int top = m_layout.boxes[static_cast<std::size_t>(box.parent)].place.bottom();
        const bool narrow = box.item.linkNarrow;
        m_svg += fmt::format(R"(<path d="M{} {}V{}" stroke="{}" stroke-width="{}"{}/>)"
                             "\n",
                             x, top, box.place.y,
                             lit      ? m_style.accent
                             : narrow ? m_style.warning
                                      : m_style.line,
                             lit ? 4 : 2, box.item.linkSeen ? "" : R"( stroke-dasharray="2 3")");
        if (!box.item.link.empty())
            text(x + 6, box.place.y - 7, 10, narrow ? m_style.warning : m_style.muted, box.item.link,
                 narrow ? bold : "");
    }

    void linkToOutlet(const TopologyBox& box) {
        if (box.outlet < 0)
            return;
        const TopologyBox& outlet = m_layout.boxes[static_cast<std::size_t>(box.outlet)];
        const bool isNvlink = outlet.item.kind == TopologyItem::Kind::NvlinkSwitches;
        m_svg += fmt::format(R"(<path d="M{} {}V{}" stroke="{}" stroke-width="{}"{}/>)"
                             "\n",
                             box.place.x + TopologyLayout::linkInset, box.place.bottom(), outlet.place.y,
                             isNvlink ? hueOf(box.item) : m_style.line, isNvlink ? 3 : 2,
                             outlet.item.linkSeen ? "" : R"( stroke-dasharray="2 3")");
    }

    void box(const TopologyBox& box, bool lit) {
        using Kind = TopologyItem::Kind;
        const TopologyItem& item = box.item;
        const bool isChanged = item.change != Table::Mark::None;
        const bool standsOut = item.fault != Table::Mark::None || isChanged;
        const bool isTinted = isOfGpus(item) || item.kind == Kind::Rail || isChanged;
        const std::string& hue = hueOf(item);
        rectangle(box.place, 4, fmt::format(R"(fill="{}")", m_style.background));
        rectangle(box.place, 4,
                  fmt::format(R"(fill="{}" fill-opacity="{}" stroke="{}" stroke-width="{}"{})", hue,
                              isTinted ? 0.12 : 0,
                              lit && !isChanged ? m_style.accent
                              : standsOut       ? hue
                                                : m_style.line,
                              lit || isChanged ? 2.5 : 1, isChanged ? R"( stroke-dasharray="6 3")" : ""));

        const int x = box.place.x + TopologyLayout::textInset;
        const int y = box.place.y + (item.isBar() ? 15 : 16);
        text(x, y, 12, item.kind == Kind::OtherNic ? m_style.muted : m_style.text, item.title,
             item.kind == Kind::Switch ? "" : bold);
        int below = y;
        for (const std::string& detail : item.details) {
            const bool isFormer = isChanged && &detail == &item.details.back();
            below += 14;
            if (item.isBar())
                text(box.place.right() - TopologyLayout::textInset, y, 11, standsOut ? hue : m_style.muted, detail,
                     endAnchor);
            else
                text(x, below, 11, standsOut && !isFormer ? hue : m_style.muted, detail);
        }
    }

    static bool isOfGpus(const TopologyItem& item) {
        return item.kind == TopologyItem::Kind::Gpu || item.kind == TopologyItem::Kind::NvlinkSwitches;
    }

    const std::string& hueOf(const TopologyItem& item) const {
        if (const Table::Mark worst = std::max(item.fault, item.change); worst >= Table::Mark::Warning)
            return worst == Table::Mark::Error ? m_style.error : m_style.warning;
        return isOfGpus(item) && item.change == Table::Mark::None ? m_style.gpu : m_style.accent;
    }

    static constexpr const char* bold = R"( font-weight="bold")";
    static constexpr const char* endAnchor = R"( text-anchor="end")";

    const TopologyLayout& m_layout;
    const PictureStyle& m_style;
    const TopologyPath& m_lit;
    std::string m_svg;
};

} // namespace

std::string topologySvg(const TopologyLayout& layout, const PictureStyle& style, const TopologyPath& lit) {
    return SvgDrawing(layout, style, lit).draw();
}

} // namespace weft
