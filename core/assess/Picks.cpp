#include "assess/Picks.h"

#include "base/HostRange.h"
#include "fabric/RailAddresses.h"
#include "predict/nccl/GidChoice.h"
#include "predict/nccl/GpuPaths.h"
#include "predict/nccl/PeerPaths.h"
#include "report/NvlinkReport.h"

#include <fmt/format.h>

namespace weft {
namespace {

using PickKind = Pick::Kind;

Pick nicPick(const Nic& nic, std::string value, Table::Mark mark, std::string reason, std::string detail = {}) {
    return {PickKind::Nic, nic.label, std::move(value), std::move(detail), mark, std::move(reason)};
}

Pick pickOfUsedNic(const NodeNics& node, const View& view, const Choice<int>& choice, const Nic& nic) {
    using enum Table::Mark;
    if (choice.fails())
        return nicPick(nic, "fails", Error, "fails: " + choice.reason);
    const int* index = choice.chosen();
    const std::string value = index ? fmt::format("GID {}", *index) : "used";
    const std::string use = index ? "used, with " + value : "used; its GID is unknown";
    if (index && view.seesNodeGids && nic.technology == Technology::Roce) {
        const Gid* gid = nic.port->gid(*index);
        if (!gid && nic.port->gids && !nic.port->gidsPartial)
            return nicPick(nic, value, Error, use + ", which is an empty slot", "empty slot");
        if (gid && isPoorGid(node, *gid))
            return nicPick(nic, value, Warning, use + ", which is not routable", "not routable");
    }
    if (nic.role != Role::Compute)
        return nicPick(nic, value, Warning, use + ", though it is no rail", "no rail");
    return nicPick(nic, value, index ? Chosen : Unknown, use);
}

Pick pickOfText(PickKind kind, std::string what, const Choice<std::string>& choice) {
    if (choice.chosen())
        return {kind, std::move(what), printable(choice.value), {}, Table::Mark::None, choice.reason};
    const Table::Mark mark = choice.fails() ? Table::Mark::Error : Table::Mark::Unknown;
    return {kind, std::move(what), choice.fails() ? "fails" : "unknown", {}, mark, choice.reason};
}

Pick pickOfNetwork(const NodeNics& node, const Choices& choices) {
    Pick pick = pickOfText(PickKind::Network, "network", choices.network);
    if (pick.value == "IB")
        pick.value = "RDMA";
    if (pick.value == "Socket") {
        pick.value = "TCP";
        pick.mark = node.rails().empty() ? Table::Mark::None : Table::Mark::Error;
    }
    return pick;
}

Pick pickOfGpu(const Choices& choices, const GpuPaths& paths, std::size_t gpu) {
    Pick pick{PickKind::Gpu, fmt::format("GPU {}", gpu)};
    if (gpu >= paths.gpus.size()) {
        const bool hasNone = paths.outcome == Outcome::Fails || choices.network.fails() ||
                             (choices.network.chosen() && choices.network.value == "Socket");
        pick.value = hasNone ? "no RDMA" : "unknown";
        pick.reason = paths.reason;
        return pick;
    }
    const GpuRoutes& routes = paths.gpus[gpu];
    if (routes.localNics.empty())
        return {PickKind::Gpu, pick.what, "no NIC", {}, Table::Mark::Warning, routes.reason};
    for (const std::size_t nic : routes.localNics)
        pick.nics.push_back(paths.nics[nic].name);
    const NicPath& path = routes.paths[routes.localNics.front()];
    const bool areMany = pick.nics.size() > 2;
    pick.value = areMany ? counted(pick.nics.size(), "NIC") : printable(join(pick.nics, ", "));
    pick.detail = fmt::format("{}, {}", nameOf(path.type), path.gdrSend ? "GDR" : path.gdrRecv ? "GDR in" : "no GDR");
    pick.mark = path.gdrRecv || !gpuModelOf(*routes.gpu).hasGpuDirect ? Table::Mark::None : Table::Mark::Warning;
    pick.reason = (areMany ? "any of " + printable(foldHosts(pick.nics)) + "; " : "") + path.reason;
    return pick;
}

bool isPickOf(const Pick& pick, const TopologyItem& item) {
    if (pick.kind == PickKind::NodeLink)
        return item.kind == TopologyItem::Kind::NvlinkSwitches;
    return pick.kind == PickKind::Gpu ? item.gpu >= 0 && pick.what == item.title
                                      : pick.kind == PickKind::Nic && contains(item.nics, pick.what);
}

} // namespace

bool isPoorGid(const NodeNics& node, const Gid& gid) {
    if (!gid.type || gid.isRoutable())
        return false;
    const auto addressing = usualAddressing({&node});
    return !addressing || !isFabricGid(*node.node, gid, *addressing, false);
}

Pick pickOfNic(const NodeNics& node, const View& view, const Choices& choices, const Nic& nic) {
    using enum Table::Mark;
    if (const auto used = std::ranges::find(choices.ports, nic.port, &PortChoice::port); used != choices.ports.end())
        return pickOfUsedNic(node, view, used->gidIndex, nic);
    const bool isDown = nic.isUp() == false;
    const auto unused = [&](const char* value, Table::Mark mark, std::string reason) {
        return nicPick(nic, isDown ? "down" : value, isDown && nic.role == Role::Compute ? Error : mark,
                       std::move(reason));
    };
    const auto skipped = std::ranges::find(choices.skipped, nic.port, &SkippedPort::port);
    const std::string* network = choices.network.chosen();
    const bool byPlugin = network && *network != "IB" && *network != "Socket";
    if (skipped != choices.skipped.end() && !(byPlugin && skipped->why == Skip::NotVerbsLink)) {
        constexpr std::array reasons{"it cannot be opened", "it is not active", "it is neither InfiniBand nor Ethernet",
                                     "not in NCCL_IB_HCA", "past NCCL's limit on ports"};
        return unused("unused", Muted, fmt::format("skipped: {}", reasons[static_cast<std::size_t>(skipped->why)]));
    }
    if (byPlugin)
        return unused("plugin", None, isDown ? "left to the plugin, but it is down" : "left to the plugin");
    return network || choices.network.fails() ? unused("unused", None, "not used") : unused("unknown", None, "unknown");
}

Pick pickOfGpuPairs(const View& view) {
    const auto paths = predictPeerPaths(view);
    std::map<PeerTransport, std::size_t> counts;
    Names reasons;
    for (const PeerPath& path : paths) {
        ++counts[path.transport];
        if (!contains(reasons, path.reason))
            reasons.push_back(path.reason);
    }
    Names parts;
    for (const auto& [transport, pairs] : counts)
        parts.push_back(fmt::format("{} for {}", nameOf(transport), counted(pairs, "pair")));
    return {PickKind::GpuPairs, "GPU to GPU", join(parts, ", "), {}, Table::Mark::None, join(reasons, "; ")};
}

Pick pickOfNvlink(const NvlinkUse& use) {
    return {PickKind::NodeLink,
            "within its NVLink domain",
            use.matters() ? std::string(wordFor(use.link)) : "",
            {},
            markOf(use),
            use.link.reason};
}

std::vector<Pick> picksOf(const NodeNics& node, const View& view, const Choices& choices, const GpuPaths& paths) {
    const bool stops = paths.outcome == Outcome::Fails && !choices.network.fails();
    std::vector picks{pickOfNetwork(node, choices), pickOfText(PickKind::Bootstrap, "bootstrap", choices.bootstrap),
                      Pick{PickKind::StartUp, "NIC fusion", stops ? "fails" : "no fault", "",
                           stops ? Table::Mark::Error : Table::Mark::None, stops ? paths.reason : ""}};
    for (const Nic& nic : node.nics) {
        Pick& pick = picks.emplace_back(pickOfNic(node, view, choices, nic));
        if (pick.value == "unused" && nic.role == Role::Compute)
            pick.mark = Table::Mark::Warning;
    }
    for (std::size_t gpu = 0; gpu < items(node.node->gpus).size(); ++gpu)
        picks.push_back(pickOfGpu(choices, paths, gpu));
    return picks;
}

std::vector<PickChange> changesBetween(const std::vector<Pick>& before, const std::vector<Pick>& after) {
    std::vector<PickChange> changes;
    for (std::size_t i = 0; i < after.size(); ++i)
        if (!after[i].readsLike(before[i]))
            changes.push_back({before[i], after[i]});
    return changes;
}

Table pickChangeTable(const std::vector<PickChange>& changes) {
    Table table{.columns = {{"What"}, {"Now"}, {"Would be"}, {"Why"}}};
    std::map<Names, std::size_t> rowOf;
    std::vector<Names> subjects;
    for (const auto& [before, after] : changes) {
        // GPUs that end alike share a row, though each had a NIC of its own.
        const Names likeness{after.kind == PickKind::Gpu ? "" : before.text(), after.text(), after.reason};
        const auto [found, isNew] = rowOf.try_emplace(likeness, subjects.size());
        if (isNew) {
            table.rows.push_back(
                {{"", before.text(), after.text(), printable(after.reason)}, std::max(after.mark, Table::Mark::Note)});
            subjects.emplace_back();
        }
        Names& cells = table.rows[found->second].cells;
        subjects[found->second].push_back(after.what);
        cells[0] = printable(foldHosts(subjects[found->second]));
        if (cells[1] != before.text())
            cells[1] = "various";
    }
    return table;
}

void showPicks(std::vector<TopologyItem>& tree, const std::vector<Pick>& picks,
               const std::vector<PickChange>& changes) {
    for (TopologyItem& item : tree) {
        showPicks(item.children, picks, changes);
        const auto isOwn = [&item](const Pick& pick) { return isPickOf(pick, item); };
        const auto own = std::ranges::find_if(picks, isOwn);
        if (own == picks.end())
            continue;
        const auto change = std::ranges::find_if(changes, isOwn, &PickChange::after);
        const Pick& pick = change == changes.end() ? *own : change->after;
        if (item.isOutlet()) {
            if (change != changes.end()) {
                item.details = {fmt::format("{}, was {}", pick.value, change->before.value)};
                item.change = std::max(pick.mark, Table::Mark::Note);
            }
            continue;
        }
        item.details = {pick.value};
        if (!pick.detail.empty())
            item.details.push_back(pick.detail);
        if (change == changes.end())
            continue;
        const Pick& before = change->before;
        item.details.push_back("was " +
                               (pick.value == before.value && !before.detail.empty() ? before.detail : before.value));
        item.change = std::max(pick.mark, Table::Mark::Note);
    }
}

} // namespace weft
