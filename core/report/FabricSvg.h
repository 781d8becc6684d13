#pragma once

#include "report/FabricLayout.h"
#include "report/TopologySvg.h"

namespace weft {

// The one drawing of the fabric, for files and for the screen.
std::string fabricSvg(const FabricLayout& layout, const PictureStyle& style = {});

} // namespace weft
