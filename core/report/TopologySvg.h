#pragma once

#include "report/TopologyLayout.h"

namespace weft {

// The defaults suit white paper.
struct PictureStyle {
    std::string font = "DejaVu Sans, Verdana, sans-serif";
    std::string background = "#FFFFFF";
    std::string frame = "#F3F4F6";
    std::string line = "#B4BAC4";
    std::string text = "#1C2026";
    std::string muted = "#5A6270";
    std::string accent = "#1F5FC4";
    std::string gpu = "#1B6E3C";
    std::string warning = "#8A5700";
    std::string error = "#B42323";
};

// The one drawing of a node, for files and for the screen.
std::string topologySvg(const TopologyLayout& layout, const PictureStyle& style = {}, const TopologyPath& lit = {});

} // namespace weft
