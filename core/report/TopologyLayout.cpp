#include "report/TopologyLayout.h"

namespace weft {
namespace {

constexpr int boxGap = 6;
constexpr int groupGap = 14;
constexpr int framePadding = 10;
constexpr int barHeight = 22;
constexpr int cardHeight = 50; // with two lines of details
constexpr int detailHeight = 14;
constexpr int linkHeight = 22;
constexpr int outletGap = 12;
constexpr int narrowestCard = 80;
constexpr std::size_t longestLabel = 24;

// No font is at hand here, so these allow for a wide one.
int titleWidth(const std::string& text) { return static_cast<int>(text.size()) * 8; }
int detailWidth(const std::string& text) { return static_cast<int>(text.size()) * 13 / 2; }

std::string clipped(const std::string& text) {
    return text.size() <= longestLabel ? text : printable(text.substr(0, longestLabel - 3)) + "...";
}

int ownWidth(const TopologyItem& item) {
    int width = titleWidth(clipped(item.title));
    for (const std::string& detail : item.details)
        width = item.isBar() ? width + detailWidth(detail) : std::max(width, detailWidth(clipped(detail)));
    return std::max(narrowestCard, width + 2 * TopologyLayout::textInset);
}

// Places the item with its corner at x and y, and its children in a row below it. Returns what they all cover.
Rectangle placeItem(std::vector<TopologyBox>& boxes, const TopologyItem& item, int parent, int x, int y) {
    const std::size_t index = boxes.size();
    const int height = item.isBar() ? barHeight : cardHeight + (item.details.size() > 2 ? detailHeight : 0);
    TopologyItem& shown = boxes.emplace_back(TopologyBox{item, {x, y, 0, height}, parent}).item;
    shown.children.clear();
    shown.title = clipped(shown.title);
    std::ranges::transform(shown.details, shown.details.begin(), clipped);

    Rectangle covered{x, y, ownWidth(item), height};
    int next = x;
    for (const TopologyItem& child : item.children) {
        const Rectangle below = placeItem(boxes, child, static_cast<int>(index), next, y + height + linkHeight);
        covered.width = std::max(covered.width, below.right() - x);
        covered.height = std::max(covered.height, below.bottom() - y);
        next = below.right() + (child.isBar() ? groupGap : boxGap);
    }
    boxes[index].place.width = covered.width;
    return covered;
}

// Below the row of frames that holds the boxes from `first` on. The switch trays span the row, a socket its devices.
void placeOutlets(TopologyLayout& layout, const std::vector<TopologyItem>& tree, std::size_t first) {
    const std::size_t end = layout.boxes.size();
    const int y = layout.height + outletGap;
    for (const TopologyItem& outlet : tree) {
        std::optional<Rectangle> place;
        for (TopologyBox& box : std::span(layout.boxes).subspan(first, outlet.isOutlet() ? end - first : 0)) {
            if (!box.item.leadsTo(outlet))
                continue;
            box.outlet = static_cast<int>(layout.boxes.size());
            place = place.value_or(Rectangle{box.place.x, y, 0, barHeight});
            place->width = std::max(place->width, box.place.right() - place->x);
        }
        if (!place)
            continue;
        if (outlet.kind == TopologyItem::Kind::NvlinkSwitches)
            *place = {framePadding, y, layout.width - 2 * framePadding, barHeight};
        TopologyItem& shown = layout.boxes.emplace_back(TopologyBox{outlet, *place}).item;
        const int room = place->width - titleWidth(shown.title) - 2 * TopologyLayout::textInset;
        std::erase_if(shown.details, [room](const std::string& detail) { return detailWidth(detail) > room; });
        layout.height = place->bottom() + 1;
    }
}

template <class Predicate> int indexOfBox(const TopologyLayout& layout, Predicate wanted) {
    const auto found = std::ranges::find_if(layout.boxes, wanted);
    return found == layout.boxes.end() ? -1 : static_cast<int>(found - layout.boxes.begin());
}

std::vector<int> ancestry(const TopologyLayout& layout, int box) {
    std::vector<int> chain;
    for (; box >= 0; box = layout.boxes[static_cast<std::size_t>(box)].parent)
        chain.push_back(box);
    return chain;
}

} // namespace

TopologyLayout layOutTopology(const std::vector<TopologyItem>& tree, int widest) {
    TopologyLayout layout;
    int x = 0;
    int y = 0;
    std::size_t firstOfRow = 0;
    // Each row needs its own copy of an outlet, which is worse than a wide picture.
    if (std::ranges::any_of(tree, &TopologyItem::isOutlet))
        widest += widest / 2;
    for (const TopologyItem& cpu : tree) {
        if (cpu.isOutlet())
            continue;
        std::vector<TopologyBox> predicted;
        const Rectangle size = placeItem(predicted, cpu, -1, 0, 0);
        Rectangle frame{x, y, size.width + 2 * framePadding, size.height + 2 * framePadding};
        if (x > 0 && frame.right() > widest) {
            placeOutlets(layout, tree, firstOfRow);
            firstOfRow = layout.boxes.size();
            frame.x = 0;
            frame.y = y = layout.height + framePadding;
        }
        placeItem(layout.boxes, cpu, -1, frame.x + framePadding, frame.y + framePadding);
        layout.frames.push_back(frame);
        layout.width = std::max(layout.width, frame.right());
        layout.height = std::max(layout.height, frame.bottom());
        x = frame.right() + framePadding;
    }
    placeOutlets(layout, tree, firstOfRow);
    return layout;
}

int TopologyLayout::boxOfGpu(int gpu) const {
    return indexOfBox(*this, [gpu](const TopologyBox& box) { return gpu >= 0 && box.item.gpu == gpu; });
}

int TopologyLayout::boxOfNic(std::string_view label) const {
    return indexOfBox(*this, [label](const TopologyBox& box) { return contains(box.item.nics, label); });
}

int TopologyLayout::boxAt(int x, int y) const {
    return indexOfBox(*this, [x, y](const TopologyBox& box) {
        return x >= box.place.x && x < box.place.right() && y >= box.place.y && y < box.place.bottom();
    });
}

void TopologyPath::add(const TopologyLayout& layout, int from, int to) {
    const std::array sides{ancestry(layout, from), ancestry(layout, to)};
    for (std::size_t side = 0; side < sides.size(); ++side) {
        for (const int box : sides[side]) {
            boxes.insert(box);
            if (contains(sides[1 - side], box))
                break;
            if (layout.boxes[static_cast<std::size_t>(box)].parent >= 0)
                links.insert(box);
        }
    }
}

} // namespace weft
