#include "fabric/Diff.h"

#include <fmt/format.h>

#include <set>

namespace weft {
namespace {

struct KnownCables {
    std::map<std::pair<std::string, std::string>, std::string> farEnds; // by a host or a switch, and its port
    std::set<std::pair<std::string, std::string>> seconds;              // the other ends of those between switches
    std::map<std::pair<std::string, std::string>, std::string> switchAt;
    std::set<std::string> wholeSwitches;
};

KnownCables cablesOf(const Cluster& cluster) {
    KnownCables cables;
    for (const Switch& one : items(cluster.switches)) {
        if (!one.portsPartial)
            cables.wholeSwitches.insert(one.name);
        for (const SwitchPort& port : one.ports) {
            const std::string far = port.farPort.value_or("1");
            if (!port.toSwitch && !port.device)
                continue;
            const auto end = port.toSwitch
                                 ? std::pair(one.name, "port " + port.name)
                                 : std::pair(port.host.value_or(""), *port.device + (far == "1" ? "" : ":" + far));
            cables.farEnds[end] = port.toSwitch ? fmt::format("{} port {}", *port.toSwitch, far)
                                                : fmt::format("{} port {}", one.name, port.name);
            if (port.toSwitch && port.lanes && port.speed)
                cables.farEnds[end] += fmt::format(", {}x {}", *port.lanes, *port.speed);
            cables.switchAt[end] = one.name;
            if (port.toSwitch && naturalLess(*port.toSwitch, one.name))
                cables.seconds.insert(end);
        }
    }
    return cables;
}

} // namespace

std::vector<Difference> diffCables(const Cluster& before, const Cluster& after) {
    const KnownCables old = cablesOf(before);
    const KnownCables fresh = cablesOf(after);
    std::vector<Difference> differences;
    for (const auto& [end, far] : fresh.farEnds) {
        const auto earlier = old.farEnds.find(end);
        const bool wasThere = earlier != old.farEnds.end();
        if (!fresh.seconds.contains(end) &&
            (wasThere ? earlier->second != far : old.wholeSwitches.contains(fresh.switchAt.at(end))))
            differences.push_back(
                {end.first, end.second + " cable", wasThere ? std::optional(earlier->second) : std::nullopt, far});
    }
    for (const auto& [end, far] : old.farEnds)
        if (!fresh.farEnds.contains(end) && !old.seconds.contains(end) &&
            fresh.wholeSwitches.contains(old.switchAt.at(end)))
            differences.push_back({end.first, end.second + " cable", far, std::nullopt});
    std::ranges::stable_sort(differences, naturalLess, [](const Difference& one) { return one.node + " " + one.what; });
    return differences;
}

} // namespace weft
