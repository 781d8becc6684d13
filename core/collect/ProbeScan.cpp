#include "collect/ProbeRun.h"

#include "base/Words.h"
#include "fabric/Nics.h"
#include "probe/ProbeOutput.h"
#include "snapshot/Switches.h"

#include <fmt/format.h>

// One scan for each InfiniBand subnet, from the first port that no scan has shown yet.
namespace weft::probing {
namespace {

// The ports of a card that manages NVSwitches lead into the node's own NVLink fabric.
std::vector<ScanPoint> pointsToScanFrom(const Cluster& cluster) {
    std::vector<ScanPoint> points;
    for (const NodeNics& node : surveyFabric(cluster).nodes)
        for (const Nic& nic : node.nics)
            if (nic.technology == Technology::InfiniBand && nic.role != Role::SwitchManagement && nic.port &&
                nic.port->state.value_or(PortState::Down) != PortState::Down && isPlainName(nic.name))
                points.push_back({node.node->name, nic.name, nic.port->number});
    return points;
}

bool isInAScan(const Node& node, const ScanPoint& point) {
    return std::ranges::any_of(node.hca(point.device)->ports,
                               [&](const Port& port) { return port.number == point.port && port.peer; });
}

} // namespace

void scanSubnets(Cluster& cluster, const ProbeRun& run, const Scanner& scan) {
    constexpr std::size_t mostNodesInVain = 3;
    constexpr int mostScans = 32;
    const std::vector<ScanPoint> points = pointsToScanFrom(cluster);
    if (points.empty())
        run.status("no node has an InfiniBand port with a link, so there is no fabric to scan");
    std::map<std::string, Node*> nodes;
    for (Node& node : cluster.nodes)
        nodes[node.name] = &node;
    std::map<std::string, std::string> failures;
    int scans = 0;
    for (const ScanPoint& point : points) {
        Node& node = *nodes.at(point.node);
        if (isInAScan(node, point) || failures.contains(node.name) || failures.size() == mostNodesInVain)
            continue;
        if (++scans > mostScans)
            break;
        run.status(fmt::format("scanning the fabric from {} of {}", point.device, point.node));
        auto switches = scan(point).and_then(readScanOutput);
        if (switches) {
            for (Switch& one : *switches)
                one.seenAt = node.seen.at;
            addScan(cluster, std::move(*switches));
            joinSwitches(cluster);
        }
        // A scan that does not show its own port would be run again from every other.
        if (!switches || !isInAScan(node, point)) {
            failures[node.name] = switches ? "the scan does not show this node's port" : switches.error().message;
            run.status(fmt::format("no scan of the fabric from {}: {}", node.name, failures[node.name]));
        }
    }
    for (const ScanPoint& point : points)
        if (Node& node = *nodes.at(point.node); !isInAScan(node, point))
            node.unknown["switches"] = failures.contains(node.name) ? failures[node.name]
                                       : failures.empty()           ? "there are too many subnets"
                                                                    : failures.begin()->second;
}

} // namespace weft::probing
