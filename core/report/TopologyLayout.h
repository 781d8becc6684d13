#pragma once

#include "report/TopologyTree.h"

#include <set>

namespace weft {

// In units in which ordinary text is 12 high.
struct Rectangle {
    int x = 0;
    int y = 0;
    int width = 0;
    int height = 0;

    int right() const { return x + width; }
    int bottom() const { return y + height; }
};

struct TopologyBox {
    TopologyItem item; // without its children
    Rectangle place;
    int parent = -1; // whose bar spans this box; the link to it runs straight up
    int outlet = -1; // likewise, straight down
};

struct TopologyLayout {
    static constexpr int linkInset = 12; // from a box's left edge to its link
    static constexpr int textInset = 8;

    int width = 0;
    int height = 0;
    std::vector<Rectangle> frames; // one around each NUMA node
    std::vector<TopologyBox> boxes;

    // The place in `boxes`, or -1.
    int boxOfGpu(int gpu) const;
    int boxOfNic(std::string_view label) const;
    int boxAt(int x, int y) const;
};

// The boxes and links that traffic between devices crosses. A link goes by the box at its lower end.
struct TopologyPath {
    std::set<int> boxes;
    std::set<int> links;

    void add(const TopologyLayout& layout, int from, int to);
};

// NUMA nodes flow from left to right, and wrap at `widest`.
TopologyLayout layOutTopology(const std::vector<TopologyItem>& tree, int widest = 1100);

} // namespace weft
