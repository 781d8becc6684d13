#pragma once

#include "base/Text.h"

namespace weft {

// A path below /sys/devices from its last PCI root on. What comes before, such as Hyper-V's VMBus, is no bridge.
inline std::string_view fromPciRoot(std::string_view path) {
    for (std::size_t at = path.rfind("/pci"); at != std::string_view::npos && at > 0; at = path.rfind("/pci", at - 1))
        if (matchesPattern(path.substr(at + 1, path.find('/', at + 1) - at - 1), "pci[0-9a-f]*:[0-9a-f][0-9a-f]"))
            return path.substr(at + 1);
    return path;
}

} // namespace weft
