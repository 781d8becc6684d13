#include "report/NodeGpus.h"

#include "base/HostRange.h"
#include "predict/nccl/GpuPaths.h"
#include "predict/nccl/PeerPaths.h"
#include "report/StatusText.h"

#include <fmt/format.h>

namespace weft {
namespace {

void addGpuRoute(GpuReport& report, const NodeNics& node, const GpuPaths& paths, std::size_t gpu) {
    const GpuRoutes& routes = paths.gpus[gpu];
    GpuReport::Route& route = report.routes[gpu];
    const std::string title = fmt::format("GPU {}", gpu);
    if (routes.localNics.empty()) {
        route.caption = fmt::format("{} has no NIC: {}", title, routes.reason);
        report.paths.rows.push_back({{title, "none", "", "", routes.reason}, Table::Mark::Warning});
        return;
    }
    for (const std::size_t nic : routes.localNics)
        for (const NetDevice::Member& member : paths.nics[nic].members)
            if (const Nic* found = node.find(*member.port))
                route.nics.push_back(found->label);
    const NicPath& path = routes.paths[routes.localNics.front()];
    route.relay = path.relay ? static_cast<int>(*path.relay) : -1;
    const bool canBeDirect = gpuModelOf(*routes.gpu).hasGpuDirect;
    const char* direct = path.gdrRecv  ? (path.gdrSend ? "on" : "on for receiving")
                         : canBeDirect ? "off"
                                       : "not offered";
    const std::string nics = printable(route.nics.size() > 2 ? foldHosts(route.nics) : join(route.nics, ", "));
    route.caption = fmt::format("{} uses {}: {}, {}. GPUDirect RDMA is {}.", title, nics, nameOf(path.type),
                                meaningOf(path.type), direct);
    report.paths.rows.push_back({{title, nics, std::string(nameOf(path.type)), direct, path.reason},
                                 path.gdrRecv || !canBeDirect ? Table::Mark::None : Table::Mark::Warning});
}

void addGpuPairs(GpuReport& report, const View& view, bool overXgmi) {
    const std::size_t count = report.routes.size();
    report.pairs.columns = {{"Transport"}, {"Pairs"}, {"Why"}};
    report.grid.assign(count, std::vector<GpuReport::Pair>(count));
    const auto peers = predictPeerPaths(view);
    std::vector<Names> members;
    std::map<std::string, std::size_t> byTransport;
    for (const PeerPath& peer : peers) {
        const bool isLinked = peer.transport == PeerTransport::NvLink;
        const std::string transport(isLinked && overXgmi ? "XGMI" : nameOf(peer.transport));
        Names why = peer.reasons;
        why.insert(why.end(), peer.hazards.begin(), peer.hazards.end());
        const Names cells{transport, "", joinClauses(why)};
        const auto alike = std::ranges::find(report.pairs.rows, cells, &Table::Row::cells);
        const auto row = static_cast<std::size_t>(alike - report.pairs.rows.begin());
        if (row == members.size()) {
            report.pairs.rows.push_back({cells, markOf(levelOf(peer))});
            members.emplace_back();
        }
        members[row].push_back(fmt::format("{}-{}", peer.first, peer.second));
        ++byTransport[transport];
        const std::string text = isLinked && peer.links > 0 ? fmt::format("{} x{}", transport, peer.links) : transport;
        report.grid[peer.first][peer.second] =
            report.grid[peer.second][peer.first] = {text, row, !isLinked && peer.transport != PeerTransport::Unknown};
    }
    for (std::size_t row = 0; row < members.size(); ++row)
        report.pairs.rows[row].cells[1] = members[row].size() == peers.size() ? "all" : join(members[row], " ");
    Names parts;
    for (const auto& [transport, pairs] : byTransport)
        parts.push_back(fmt::format("{} for {}", transport, counted(pairs, "pair")));
    report.pairSummary = parts.empty() ? "" : "Between GPUs: " + join(parts, ", ") + ".";
    if (std::ranges::count(peers, PeerTransport::Unknown, &PeerPath::transport) == 0)
        report.pairTransports = join(parts, " and ");
}

} // namespace

GpuReport reportGpus(const NodeNics& node, const View& view, const Choices& choices) {
    const auto gpus = items(node.node->gpus);
    GpuReport report{.routes = std::vector<GpuReport::Route>(gpus.size())};
    report.paths.columns = {{"GPU"}, {"NICs"}, {"Path"}, {"GPUDirect"}, {"Why"}};
    const GpuPaths paths = predictGpuPaths(view, choices);
    if (paths.outcome != Outcome::Chosen)
        report.whyNoPaths = paths.reason;
    report.stopsNccl = paths.outcome == Outcome::Fails && !choices.network.fails();
    for (std::size_t gpu = 0; gpu < gpus.size(); ++gpu) {
        if (gpu < paths.gpus.size())
            addGpuRoute(report, node, paths, gpu);
        else
            report.routes[gpu].caption =
                fmt::format("No path to a NIC is predicted for GPU {}: {}.", gpu, paths.reason);
    }
    addGpuPairs(report, view, !gpus.empty() && isAmd(gpus.front()));
    return report;
}

} // namespace weft
