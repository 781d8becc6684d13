#include "report/FabricLayout.h"

#include "report/ClusterReport.h"
#include "report/FabricCards.h"
#include "report/FabricText.h"

#include <fmt/format.h>

#include <utility>

namespace weft {
namespace {

using BoxKind = FabricBox::Kind;

constexpr int tierCaptionWidth = 52;
constexpr int cardGap = 8;
constexpr int cardInset = 6;
constexpr int narrowestLeaf = 21;
constexpr int widestLeaf = 56;
constexpr int narrowestUnit = 150;
constexpr int leafRowHeight = 58;
constexpr int letterWidth = 6; // of the labels, on average
constexpr std::size_t mostFaultyLines = 48;

// Names differ at their ends, and sentences at their starts. It cuts no character in two.
std::string fitted(std::string_view text, int width, bool keepsEnd = false) {
    const auto room = static_cast<std::size_t>(std::max(width / letterWidth, 2));
    if (text.size() <= room)
        return std::string(text);
    std::size_t cut = keepsEnd ? text.size() - room + 1 : room - 1;
    while (cut > 0 && (static_cast<unsigned char>(text[cut]) & 0xC0U) == 0x80U)
        --cut;
    return keepsEnd ? "…" + std::string(text.substr(cut)) : std::string(text.substr(0, cut)) + "…";
}

// The whole name where it fits, and otherwise the number that it ends in.
std::string shortName(const std::string& name, int width) {
    const std::string number = name.substr(name.find_last_not_of("0123456789") + 1);
    const bool fits = std::ssize(name) * letterWidth <= width;
    return fitted(fits || number.empty() || width > 2 * widestLeaf ? name : number, width, true);
}

class FabricArranger {
public:
    FabricArranger(const FabricMap& map, const FabricChoice& choice, int width)
        : m_map(map), m_wiring(map.wiring), m_choice(choice), m_layout{.width = std::max(width, 480)},
          m_room(m_layout.width - tierCaptionWidth - cardGap), m_boxOfSwitch(m_wiring.switches.size()),
          m_boxOfHost(m_wiring.hosts.size()), m_showsMeasured(choice.showsMeasured && !map.measured.empty()) {}

    FabricLayout arrange() && {
        addTier(Tier::Core, "cores");
        addTier(Tier::Spine, "spines");
        addCards();
        addLitLines();
        addFaultyLines();
        addLegend();
        m_layout.height = m_y + cardGap;
        return std::move(m_layout);
    }

private:
    std::size_t add(FabricBox box) {
        m_layout.boxes.push_back(std::move(box));
        return m_layout.boxes.size() - 1;
    }

    void addCaption(const Rectangle& place, std::string_view words, Table::Mark tone = Table::Mark::Muted) {
        add({.kind = BoxKind::Caption, .place = place, .label = fitted(words, place.width), .mark = tone});
    }

    void addTierCaption(int y, std::string_view words) { addCaption({4, y, tierCaptionWidth, 14}, words); }

    bool isChosenSwitch(std::size_t place) const {
        if (!m_choice.fault)
            return m_choice.oneSwitch == place;
        const WiringFault& fault = m_map.faults[*m_choice.fault];
        return contains(fault.switches, place) || std::ranges::any_of(fault.cables, [&](const FaultyCable& cable) {
                   return m_map.switchAt(cable.from) == place || (cable.to && m_map.switchAt(*cable.to) == place);
               });
    }

    std::size_t addSwitches(const Places& switches, const Rectangle& place, std::string label) {
        FabricBox box{.kind = BoxKind::Switch,
                      .place = place,
                      .label = std::move(label),
                      .isPile = switches.size() > 1,
                      .isUnseen = switches.empty()};
        for (const std::size_t one : switches) {
            box.mark = std::max(box.mark, m_map.switchMarks[one]);
            m_boxOfSwitch[one] = m_layout.boxes.size();
        }
        if (switches.size() == 1) {
            box.stands = switches[0];
            box.isChosen = isChosenSwitch(switches[0]);
        }
        return add(std::move(box));
    }

    // Where they do not all fit, those that are chosen or have a fault are drawn, and the others are one pile.
    void addTier(Tier tier, std::string_view noun) {
        Places shown;
        for (std::size_t place = 0; place < m_wiring.switches.size(); ++place)
            if (m_wiring.switches[place].tier == tier)
                shown.push_back(place);
        const bool isUnseen = tier == Tier::Spine && !m_wiring.showsUplinks && m_wiring.switches.size() > 1;
        if (shown.empty() && !isUnseen)
            return;
        const Rectangle frame{tierCaptionWidth, m_y, m_room, 38};
        if (m_above)
            m_layout.bundles.push_back({*m_above, frame});
        addTierCaption(m_y + 12, noun);
        add({.place = frame,
             .label = shown.empty() ? "not seen: the nodes' neighbours are only the leaves" : "",
             .isUnseen = shown.empty()});
        m_above = shown.empty() ? std::nullopt : std::optional(frame);
        m_y += frame.height + (shown.empty() ? 20 : tier == Tier::Core ? 44 : 70);

        const auto byName = [this](std::size_t place) -> std::string_view { return m_wiring.switches[place].name(); };
        std::ranges::sort(shown, naturalLess, byName);
        Places piled;
        if (std::ssize(shown) > m_room / 60) {
            const auto rank = [this](std::size_t place) {
                return std::pair(isChosenSwitch(place), m_map.switchMarks[place]);
            };
            std::ranges::stable_sort(shown, std::greater(), rank);
            const auto marked = std::ranges::count_if(
                shown, [&](std::size_t place) { return rank(place) != std::pair(false, Table::Mark::None); });
            const auto kept = shown.begin() + std::min<std::ptrdiff_t>(marked, m_room / 110 - 2);
            piled.assign(kept, shown.end());
            shown.erase(kept, shown.end());
            std::ranges::sort(shown, naturalLess, byName);
        }
        addTierBoxes(frame, shown, piled, noun);
    }

    void addTierBoxes(const Rectangle& frame, const Places& shown, const Places& piled, std::string_view noun) {
        const int inner = frame.width - cardInset;
        const int pitch = piled.empty() ? inner / std::max(static_cast<int>(shown.size()), 1) : 110;
        const int width = std::min(pitch - cardInset, 150);
        int x = frame.x + cardInset;
        for (const std::size_t place : shown) {
            addSwitches({place}, {x + (pitch - cardInset - width) / 2, frame.y + 8, width, 22},
                        fitted(printable(m_wiring.switches[place].name()), width - 6, true));
            x += pitch;
        }
        if (!piled.empty())
            addSwitches(piled, {x, frame.y + 9, frame.x + inner - x - 3, 22},
                        fmt::format("{} {}{}", piled.size(), shown.empty() ? "" : "more ", noun));
    }

    int widthOf(const FabricCard& card) const {
        return std::clamp(static_cast<int>(card.slots.size()) * m_pitch + 2 * cardInset, narrowestUnit, m_room);
    }

    void addCards() {
        int leaves = 1;
        for (const WiredUnit& unit : m_wiring.units) {
            leaves = std::max(leaves, static_cast<int>(unit.leaves.size()));
            m_mostHosts = std::max(m_mostHosts, static_cast<int>(unit.hosts.size()));
        }
        const int fit = std::max(
            (m_room + cardGap) / (std::max(leaves * narrowestLeaf + 2 * cardInset, narrowestUnit) + cardGap), 1);
        const std::vector<FabricCard> cards = fabricCards(m_map, m_choice, static_cast<std::size_t>(fit));
        const int across = std::clamp(static_cast<int>(cards.size()), 1, fit);
        m_pitch =
            std::clamp(((m_room + cardGap) / across - cardGap - 2 * cardInset) / leaves, narrowestLeaf, widestLeaf);
        m_firstRowTop = m_y;
        for (std::span rest(cards); !rest.empty();) {
            std::size_t count = 1;
            int used = widthOf(rest[0]);
            while (count < rest.size() && used + cardGap + widthOf(rest[count]) <= m_room)
                used += cardGap + widthOf(rest[count++]);
            addRow(rest.first(count), used);
            rest = rest.subspan(count);
        }
    }

    // The first row spreads under the spines. The bundles of the others come down its left side.
    void addRow(std::span<const FabricCard> cards, int used) {
        const bool isFirst = m_y == m_firstRowTop;
        const int spare = isFirst ? (m_room - used) / static_cast<int>(cards.size()) : 0;
        std::optional<Rectangle> source = m_above;
        if (!isFirst && m_above) {
            const Rectangle trunk{tierCaptionWidth - 8, m_trunkTop ? *m_trunkTop : m_above->y + 16, 5, 0};
            m_layout.bundles.push_back({trunk, {trunk.x, m_y + 5, 5, 0}});
            m_layout.bundles.push_back({{trunk.x + 5, m_y, used + 3, 0}, {trunk.x + 5, m_y + 5, used + 3, 0}});
            m_trunkTop = m_y + 5;
            m_y += 16;
        }
        addTierCaption(m_y + 25, "leaves");
        addTierCaption(m_y + leafRowHeight + 22, "nodes");
        int x = tierCaptionWidth + spare / 2;
        int bottom = m_y;
        Places frames;
        for (const FabricCard& card : cards) {
            const Rectangle top{x + cardInset, m_y, widthOf(card) - 2 * cardInset, 0};
            if (source && !card.slots.empty())
                m_layout.bundles.push_back({isFirst ? *source : Rectangle{top.x, m_y - 11, top.width, 0}, top});
            frames.push_back(m_layout.boxes.size());
            bottom = std::max(bottom, addCard(card, x));
            x += widthOf(card) + cardGap + spare;
        }
        for (const std::size_t frame : frames)
            m_layout.boxes[frame].place.height = bottom - m_y;
        m_y = bottom + 14;
    }

    // Returns where it ends.
    int addCard(const FabricCard& card, int x) {
        const int inner = widthOf(card) - 2 * cardInset;
        add({.place = {x, m_y, widthOf(card), 0},
             .isPile = card.isFolded(),
             .isChosen = card.units.size() == 1 && m_choice.unit == card.units[0]});
        const int count = static_cast<int>(card.slots.size());
        const int perRow = std::clamp(inner / m_pitch, 1, std::max(count, 1));
        const int pitch = inner / perRow;
        for (int i = 0; i < count; ++i)
            addLeaf(card.slots[static_cast<std::size_t>(i)],
                    {x + cardInset + i % perRow * pitch + 1, m_y + i / perRow * leafRowHeight + 21, pitch - 2, 22});
        const int top = m_y + std::max((count + perRow - 1) / perRow, 1) * leafRowHeight + 20;
        const int y = addPips(card, {x + cardInset, top, inner, 0}) + 4;

        std::size_t nodes = card.hosts.size();
        for (const std::size_t unit : card.isFolded() ? card.units : Places())
            nodes += m_wiring.units[unit].hosts.size();
        const std::string title = card.units.empty() ? "in no unit"
                                  : card.isFolded()  ? fmt::format("{} units", card.units.size())
                                                     : m_wiring.units[card.units[0]].name;
        addCaption({x + cardInset, y, inner, 14},
                   nodes == 0 ? title : title + ", " + counted(nodes, card.units.empty() ? "host" : "node"),
                   Table::Mark::None);
        addCaption({x + cardInset, y + 15, inner, 14},
                   card.isFolded() ? "each square is a unit" : hostRangeIn(m_wiring, card.hosts));
        return y + 35;
    }

    void addLeaf(const LeafSlot& slot, const Rectangle& place) {
        const std::string name = slot.rail >= 0            ? m_wiring.rails[static_cast<std::size_t>(slot.rail)]
                                 : slot.leaves.size() == 1 ? m_wiring.switches[slot.leaves[0]].name()
                                                           : "";
        addSwitches(slot.leaves, place, shortName(printable(name), place.width - 2));
        const int width = std::min(place.width, 32);
        const Rectangle above{place.x + (place.width - width) / 2, place.y - 17, width, 13};
        if (m_showsMeasured) {
            addFigure(slot, &MeasuredLeaf::up, above);
            addFigure(slot, &MeasuredLeaf::down, {above.x, place.bottom() + 4, width, 13});
            return;
        }
        std::set<std::ptrdiff_t> counts;
        for (const std::size_t leaf : slot.leaves)
            counts.insert(std::ranges::count_if(m_wiring.switches[leaf].links,
                                                [&](std::size_t link) { return m_wiring.links[link].lower == leaf; }));
        if (m_above && counts.size() == 1)
            add({.kind = BoxKind::Figure, .place = above, .label = std::to_string(*counts.begin())});
    }

    void addFigure(const LeafSlot& slot, std::optional<LinkFigure> MeasuredLeaf::* side, const Rectangle& place) {
        std::optional<LinkFigure> worst;
        bool isWhole = true;
        for (const std::size_t leaf : slot.leaves) {
            const auto figure = m_map.measured.contains(leaf) ? m_map.measured.at(leaf).*side : std::nullopt;
            isWhole = isWhole && figure;
            if (figure && (!worst || figure->isWorseThan(*worst)))
                worst = figure;
        }
        if (worst && (isWhole || worst->standing >= verify::Standing::Slow))
            add({.kind = BoxKind::Figure,
                 .place = place,
                 .label = worst->gigabits                        ? fmt::format("{:.0f}", *worst->gigabits)
                          : markOf(*worst) == Table::Mark::Error ? "×"
                                                                 : "–",
                 .mark = markOf(*worst)});
    }

    // A square for each host, or for each folded unit. Returns where they end.
    int addPips(const FabricCard& card, const Rectangle& area) {
        const Places& all = card.isFolded() ? card.units : card.hosts;
        const int count = static_cast<int>(all.size());
        const int most = std::max(count, m_mostHosts);
        const int perRow = std::max(area.width / (most * 21 <= area.width ? 21 : most <= 128 ? 16 : 12), 1);
        const int pitch = area.width / perRow;
        const int left = area.x + (area.width - std::min(count, perRow) * pitch) / 2;
        for (int i = 0; i < count; ++i) {
            const std::size_t place = all[static_cast<std::size_t>(i)];
            FabricBox pip{.kind = card.isFolded() ? BoxKind::Unit : BoxKind::Host,
                          .place = {left + i % perRow * pitch + 1, area.y + i / perRow * pitch, pitch - 3, pitch - 3},
                          .stands = place,
                          .mark = card.isFolded() ? m_map.unitMarks[place] : Table::Mark::None,
                          .isChosen = !card.isFolded() && contains(m_choice.hosts, place)};
            for (const std::size_t host : card.isFolded() ? m_wiring.units[place].hosts : Places{place}) {
                pip.mark = std::max(pip.mark, m_map.hostMarks[host]);
                m_boxOfHost[host] = m_layout.boxes.size();
            }
            add(std::move(pip));
        }
        return area.y + (count + perRow - 1) / perRow * pitch;
    }

    std::optional<std::size_t> boxOfEnd(const WireEnd& end) const {
        if (const auto place = m_map.switchAt(end))
            return m_boxOfSwitch[*place];
        const auto host = m_wiring.hostByName.find(end.name);
        return end.isSwitch || host == m_wiring.hostByName.end() ? std::nullopt : m_boxOfHost[host->second];
    }

    std::optional<FabricLine> lineBetween(const WireEnd& one, const WireEnd& other, FabricLine::Kind kind) const {
        const auto first = boxOfEnd(one);
        const auto second = boxOfEnd(other);
        if (!first || !second || first == second)
            return std::nullopt;
        const bool isFirstAbove = m_layout.boxes[*first].place.y < m_layout.boxes[*second].place.y;
        return FabricLine{kind, isFirstAbove ? *first : *second, isFirstAbove ? *second : *first};
    }

    void addLitLines() {
        for (const std::size_t place : litLinks(m_map, m_choice)) {
            const WiredLink& link = m_wiring.links[place];
            if (const auto line =
                    lineBetween(m_wiring.upperEnd(link), m_wiring.lowerEnd(link), FabricLine::Kind::Lit)) {
                m_layout.lines.insert(*line);
                m_layout.boxes[line->upper].isLit = m_layout.boxes[line->lower].isLit = true;
            }
        }
    }

    // Too many would hide each other, and one that crosses a row of units hides that. Their ends are marked anyway.
    void addFaultyLines() {
        std::set<FabricLine> others;
        for (std::size_t place = 0; place < m_map.faults.size(); ++place) {
            for (const FaultyCable& cable : m_map.faults[place].cables) {
                for (const auto& [end, kind] :
                     {std::pair{&cable.to, FabricLine::Kind::Faulty}, {&cable.belongs, FabricLine::Kind::Belongs}}) {
                    auto line = *end ? lineBetween(cable.from, **end, kind) : std::nullopt;
                    if (!line)
                        continue;
                    line->mark =
                        kind == FabricLine::Kind::Belongs && cable.to ? Table::Mark::None : m_map.faultMarks[place];
                    line->isChosen = m_choice.fault == place;
                    const int upper = m_layout.boxes[line->upper].place.y;
                    if (line->isChosen)
                        m_layout.lines.insert(*line);
                    else if (m_layout.boxes[line->lower].place.y <
                             std::max(upper, m_firstRowTop) + 3 * leafRowHeight - 20)
                        others.insert(*line);
                }
            }
        }
        if (others.size() <= mostFaultyLines)
            m_layout.lines.merge(others);
    }

    void addLegend() {
        Names lines;
        if (m_wiring.kind == WiringKind::RailOptimised)
            lines.emplace_back("Each leaf is named for its rail.");
        if (m_showsMeasured)
            lines.push_back(
                "Gb/s in perftest, at worst: above a leaf to other leaves, below it to its nodes. Measured " +
                timeText(m_map.measuredAt) + ".");
        else if (m_above)
            lines.emplace_back("Above a leaf is the count of its uplinks.");
        if (std::ranges::count(m_layout.lines, FabricLine::Kind::Belongs, &FabricLine::kind) > 0)
            lines.emplace_back("A dashed line is where a cable belongs.");
        if (const std::string all = join(lines, " "); std::ssize(all) * letterWidth <= m_room)
            lines = {all};
        for (const std::string& line : lines)
            addCaption({tierCaptionWidth, std::exchange(m_y, m_y + 16), m_room, 14}, line);
    }

    const FabricMap& m_map;
    const Wiring& m_wiring;
    const FabricChoice& m_choice;
    FabricLayout m_layout;
    int m_room;
    std::vector<std::optional<std::size_t>> m_boxOfSwitch;
    std::vector<std::optional<std::size_t>> m_boxOfHost;
    bool m_showsMeasured;
    int m_y = 12;
    int m_pitch = narrowestLeaf;
    int m_mostHosts = 0; // of any unit
    int m_firstRowTop = 0;
    std::optional<Rectangle> m_above; // the frame of the lowest tier so far
    std::optional<int> m_trunkTop;
};

} // namespace

const FabricBox* FabricLayout::boxAt(int x, int y) const {
    const auto found = std::ranges::find_if(boxes, [x, y](const FabricBox& box) {
        return box.stands && x >= box.place.x - 1 && x <= box.place.right() + 1 && y >= box.place.y - 1 &&
               y <= box.place.bottom() + 1;
    });
    return found == boxes.end() ? nullptr : &*found;
}

FabricLayout layOutFabric(const FabricMap& map, const FabricChoice& choice, int width) {
    return FabricArranger(map, choice, width).arrange();
}

} // namespace weft
