#include "fabric/Wiring.h"

#include <fmt/format.h>

namespace weft {

Wiring inferWiring(const Cluster& cluster, const Fabric& fabric) {
    Wiring wiring{.rails = fabric.rails};
    for (const Switch& facts : items(cluster.switches))
        wiring.switches.push_back({&facts});
    return wiring;
}

std::string wireEndText(const WireEnd& end) {
    if (end.isSwitch)
        return end.port.empty() ? quote(end.name) : fmt::format("{} port {}", quote(end.name), printable(end.port));
    return end.name.empty() ? "an adapter without a name"
                            : fmt::format("{} of {}", quote(end.port), printable(end.name));
}

std::string_view ruleIdOf(WiringFault::Kind kind) {
    constexpr std::string_view ids[] = {"rails-swapped",        "cable-misplaced",      "cable-misplaced",
                                        "cable-absent",         "switch-link-degraded", "switch-uplinks-uneven",
                                        "switch-mtu-too-small", "switch-pfc-mismatch"};
    return ids[static_cast<std::size_t>(kind)];
}

} // namespace weft
