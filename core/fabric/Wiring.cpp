#include "fabric/WiringSteps.h"

#include <fmt/format.h>

#include <set>

namespace weft {
namespace cabling {
namespace {

// A scan names a device, and LLDP an interface, which may be a leg of the device's bond.
const Nic* nicBehind(const NodeNics& node, const SwitchPort& port, bool isInterface) {
    const Netdev* netdev = isInterface ? node.node->netdev(*port.device) : nullptr;
    const auto isItsOwn = [&](const Nic& nic) {
        if (isInterface)
            return netdev && nic.netdev == netdev;
        return nic.name == *port.device &&
               (nic.label == nic.name || nic.port->number == parseNumber(port.farPort.value_or("1")));
    };
    const auto isOfItsBond = [&](const Nic& nic) {
        const Netdev* bond = netdev && netdev->master ? node.node->netdev(*netdev->master) : nullptr;
        return bond && bond->kind == NetdevKind::Bond && nic.netdev &&
               (nic.netdev == bond || nic.netdev->master == bond->name);
    };
    auto found = std::ranges::find_if(node.nics, isItsOwn);
    if (found == node.nics.end())
        found = std::ranges::find_if(node.nics, isOfItsBond);
    return found == node.nics.end() ? nullptr : &*found;
}

void listHosts(Wiring& wiring, const Cluster& cluster) {
    Names names;
    for (const Switch& facts : *cluster.switches)
        for (const SwitchPort& port : facts.ports)
            if (port.host && !port.toSwitch && wiring.hostByName.try_emplace(*port.host).second)
                names.push_back(*port.host);
    std::ranges::sort(names, naturalLess);
    for (std::string& name : names) {
        wiring.hostByName[name] = wiring.hosts.size();
        wiring.hosts.push_back({std::move(name)});
    }
    for (const Node& node : cluster.nodes)
        if (const auto found = wiring.hostByName.find(node.name); found != wiring.hostByName.end())
            wiring.hosts[found->second].node = &node;
}

const Nic* attachHost(Wiring& wiring, const Fabric& fabric, const SwitchPort& port, WiredLink& link) {
    if (!port.host)
        return nullptr;
    link.host = wiring.hostByName.at(*port.host);
    WiredHost& host = wiring.hosts[*link.host];
    host.links.push_back(wiring.links.size());
    const bool isInterface = wiring.switches[link.upper].facts->linkLayer == LinkLayer::Ethernet;
    const Nic* nic = host.node && port.device ? nicBehind(fabric.of(*host.node), port, isInterface) : nullptr;
    const bool isLeg = nic && isInterface && host.node->netdev(*port.device)->master &&
                       (nic->netdev->name != *port.device || nic->name.starts_with("mlx5_bond"));
    link.lowerPort = nic && !isLeg ? nic->label : port.device.value_or("");
    if (!nic && port.farPort.value_or("1") != "1")
        link.lowerPort += ":" + *port.farPort;
    if (nic && link.rate == 0 && !isLeg)
        link.rate = nic->rate().value_or(0);
    return nic;
}

// A cable between switches is in the lists of both, unless the scan was cut short.
NicsOfLinks listLinks(Wiring& wiring, const Fabric& fabric) {
    std::unordered_map<std::string_view, std::size_t> switchByName;
    for (const WiredSwitch& one : wiring.switches)
        switchByName.emplace(one.name(), switchByName.size());
    std::vector<std::set<std::string_view>> portsTaken(wiring.switches.size());
    NicsOfLinks nics;
    for (std::size_t near = 0; near < wiring.switches.size(); ++near) {
        for (const SwitchPort& port : wiring.switches[near].facts->ports) {
            const auto far = port.toSwitch ? switchByName.find(*port.toSwitch) : switchByName.end();
            wiring.isPartial = wiring.isPartial || (port.toSwitch && far == switchByName.end());
            if (port.toSwitch && (far == switchByName.end() || portsTaken[near].contains(port.name)))
                continue;
            WiredLink link{
                .upper = near, .upperPort = port.name, .lanes = port.lanes, .speed = port.speed.value_or("")};
            link.rate = port.lanes.value_or(0) * laneRate(link.speed);
            if (port.toSwitch) {
                link.lower = far->second;
                link.lowerPort = port.farPort.value_or("");
                if (port.farPort)
                    portsTaken[far->second].insert(*port.farPort);
                wiring.switches[far->second].links.push_back(wiring.links.size());
                wiring.showsUplinks = true;
            }
            nics.push_back(port.toSwitch ? nullptr : attachHost(wiring, fabric, port, link));
            wiring.switches[near].links.push_back(wiring.links.size());
            wiring.links.push_back(std::move(link));
        }
    }
    return nics;
}

// A spine may have a few adapters too, as of the subnet manager. Most of its neighbours then have more.
std::vector<int> heightsOfLeaves(const Wiring& wiring, const std::vector<Places>& neighbours) {
    Places adapters(wiring.switches.size());
    for (const WiredLink& link : wiring.links)
        adapters[link.upper] += link.lower ? 0U : 1U;
    std::vector<int> heights;
    for (std::size_t i = 0; i < adapters.size(); ++i) {
        const auto fuller = static_cast<std::size_t>(
            std::ranges::count_if(neighbours[i], [&](std::size_t other) { return adapters[other] > adapters[i]; }));
        const bool isAbove =
            fuller > 1 && 2 * fuller > neighbours[i].size() && 2 * adapters[i] < wiring.switches[i].links.size();
        heights.push_back((adapters[i] > 0 && !isAbove) || neighbours[i].empty() ? 0 : -1);
    }
    return heights;
}

// Each switch's distance from the leaves.
std::vector<int> heightsOf(const Wiring& wiring) {
    std::vector<Places> neighbours(wiring.switches.size());
    for (const WiredLink& link : wiring.links) {
        if (link.lower) {
            neighbours[link.upper].push_back(*link.lower);
            neighbours[*link.lower].push_back(link.upper);
        }
    }
    std::ranges::for_each(neighbours, sortOnce);
    std::vector<int> heights = heightsOfLeaves(wiring, neighbours);
    Places queue;
    for (std::size_t i = 0; i < heights.size(); ++i)
        if (heights[i] == 0)
            queue.push_back(i);
    for (std::size_t next = 0; next < queue.size(); ++next) {
        for (const std::size_t other : neighbours[queue[next]]) {
            if (heights[other] < 0) {
                heights[other] = heights[queue[next]] + 1;
                queue.push_back(other);
            }
        }
    }
    // A leaf that has no hosts yet lies as far off as a core, but joins no spines that another leaf does not.
    for (const std::size_t i : queue) {
        const auto hasItsSpines = [&](std::size_t other) {
            return heights[other] == 0 && std::ranges::includes(neighbours[other], neighbours[i]);
        };
        if (heights[i] == 2 && std::ranges::any_of(neighbours[neighbours[i].front()], hasItsSpines))
            heights[i] = 0;
    }
    std::ranges::replace(heights, -1, 1);
    return heights;
}

void arrangeInTiers(Wiring& wiring, const std::vector<int>& heights) {
    for (std::size_t i = 0; i < heights.size(); ++i)
        wiring.switches[i].tier = static_cast<Tier>(std::min(heights[i], 2));
    for (WiredLink& link : wiring.links) {
        if (link.lower && heights[*link.lower] > heights[link.upper]) {
            std::swap(*link.lower, link.upper);
            std::swap(link.lowerPort, link.upperPort);
        }
        if (link.lower && heights[*link.lower] == heights[link.upper])
            continue;
        wiring.switches[link.upper].downRate += link.rate;
        if (link.lower)
            wiring.switches[*link.lower].upRate += link.rate;
    }
}

} // namespace

FaultyCable cableAsItIs(const Wiring& wiring, std::size_t link) {
    return {link, wiring.lowerEnd(wiring.links[link]), wiring.upperEnd(wiring.links[link])};
}

Places hostsBelow(const Wiring& wiring, std::size_t top) {
    Places hosts;
    std::set<std::size_t> seen{top};
    for (Places open{top}; !open.empty();) {
        const WiredSwitch& one = wiring.switches[open.back()];
        open.pop_back();
        hosts.insert(hosts.end(), one.hosts.begin(), one.hosts.end());
        for (const std::size_t place : one.links) {
            const WiredLink& link = wiring.links[place];
            if (link.host && one.hosts.empty())
                hosts.push_back(*link.host);
            if (link.lower && wiring.switches[*link.lower].tier < one.tier && seen.insert(*link.lower).second)
                open.push_back(*link.lower);
        }
    }
    sortOnce(hosts);
    return hosts;
}

} // namespace cabling

Wiring inferWiring(const Cluster& cluster, const Fabric& fabric) {
    using namespace cabling;
    Wiring wiring{.rails = fabric.rails};
    if (items(cluster.switches).empty()) {
        wiring.unjudgedPlanRows = items(cluster.cablingPlan).size();
        return wiring;
    }
    for (const Switch& facts : *cluster.switches) {
        wiring.switches.push_back({&facts});
        wiring.isPartial = wiring.isPartial || (facts.portsPartial && facts.linkLayer != LinkLayer::Ethernet);
    }
    listHosts(wiring, cluster);
    const NicsOfLinks nics = listLinks(wiring, fabric);
    const std::vector<int> heights = heightsOf(wiring);
    arrangeInTiers(wiring, heights);
    findDesign(wiring, fabric, nics);
    findDegradedLinks(wiring, nics);
    findUnevenUplinks(wiring, heights);
    findSettingsThatDisagree(wiring, nics);
    if (cluster.cablingPlan)
        compareWithPlan(wiring, nics, *cluster.cablingPlan);
    for (std::size_t fault = 0; fault < wiring.faults.size(); ++fault)
        for (const FaultyCable& cable : wiring.faults[fault].cables)
            if (cable.link && !wiring.links[*cable.link].fault)
                wiring.links[*cable.link].fault = fault;
    return wiring;
}

std::string wireEndText(const WireEnd& end) {
    if (end.isSwitch)
        return end.port.empty() ? quote(end.name) : fmt::format("{} port {}", quote(end.name), printable(end.port));
    if (end.name.empty())
        return "an adapter without a name";
    return end.port.empty() ? printable(end.name) : fmt::format("{} of {}", quote(end.port), printable(end.name));
}

double laneRate(std::string_view speed) {
    using Speed = std::pair<std::string_view, double>;
    static constexpr Speed speeds[] = {{"NDR", 100},  {"HDR", 50}, {"XDR", 200}, {"EDR", 25}, {"FDR", 14},
                                       {"FDR10", 10}, {"QDR", 10}, {"DDR", 5},   {"SDR", 2.5}};
    const auto* found = std::ranges::find(speeds, speed, &Speed::first);
    return found == std::end(speeds) ? 0 : found->second;
}

} // namespace weft
