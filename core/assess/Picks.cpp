#include "assess/Picks.h"

#include "base/HostRange.h"
#include "fabric/RailAddresses.h"
#include "predict/nccl/GidChoice.h"
#include "predict/nccl/GpuPaths.h"
#include "predict/ucx/UcxChoices.h"

#include <fmt/format.h>

namespace weft {
namespace {

using PickKind = Pick::Kind;

Pick nicPick(const Nic& nic, std::string value, Level level, std::string reason, std::string detail = {}) {
    return {PickKind::Nic, nic.label, std::move(value), std::move(detail), level, {std::move(reason)}};
}

Pick pickOfUsedNic(const NodeNics& node, const View& view, const Choice<int>& choice, const Nic& nic) {
    using enum Level;
    if (choice.fails())
        return nicPick(nic, "fails", Error, "fails: " + choice.reason);
    const int* index = choice.chosen();
    const std::string value = index ? fmt::format("GID {}", *index) : "used";
    const std::string use = index ? "used, with " + value : "used; its GID is unknown";
    if (index && view.seesNodeGids && nic.technology == Technology::Roce) {
        const Gid* gid = nic.port->gid(*index);
        if (isEmptySlot(view, *nic.port, choice))
            return nicPick(nic, value, Error, use + ", which is an empty slot", "empty slot");
        if (gid && isPoorGid(node, *gid))
            return nicPick(nic, value, Warning, use + ", which is not routable", "not routable");
    }
    if (nic.role != Role::Compute)
        return nicPick(nic, value, Warning, use + ", though it is no rail", "no rail");
    Pick pick = nicPick(nic, value, index ? Good : Unchecked, use);
    pick.use = Pick::Use::Taken;
    return pick;
}

Pick pickOfText(PickKind kind, std::string what, const Choice<std::string>& choice) {
    if (choice.chosen())
        return {kind, std::move(what), printable(choice.value), {}, Level::Good, {choice.reason}};
    const Level level = choice.fails() ? Level::Error : Level::Unchecked;
    return {kind, std::move(what), choice.fails() ? "fails" : "unknown", {}, level, {choice.reason}};
}

Pick pickOfNetwork(const NodeNics& node, const Choices& choices) {
    Pick pick = pickOfText(PickKind::Network, "network", choices.network);
    if (pick.value == "IB")
        pick.value = "RDMA";
    if (pick.value == "Socket") {
        pick.value = "TCP";
        pick.level = node.rails().empty() ? Level::Good : Level::Error;
    }
    return pick;
}

Pick pickOfGpu(const Choices& choices, const GpuPaths& paths, std::size_t gpu) {
    Pick pick{PickKind::Gpu, fmt::format("GPU {}", gpu)};
    if (gpu >= paths.gpus.size()) {
        const bool hasNone = paths.outcome == Outcome::Fails || choices.network.fails() ||
                             (choices.network.chosen() && choices.network.value == "Socket");
        pick.value = hasNone ? "no RDMA" : "unknown";
        pick.reasons = {paths.reason};
        return pick;
    }
    const GpuRoutes& routes = paths.gpus[gpu];
    if (routes.localNics.empty())
        return {PickKind::Gpu, pick.what, "no NIC", {}, Level::Warning, {routes.reason}};
    for (const std::size_t nic : routes.localNics)
        pick.nics.push_back(paths.nics[nic].name);
    const NicPath& path = routes.paths[routes.localNics.front()];
    const bool areMany = pick.nics.size() > 2;
    pick.value = areMany ? counted(pick.nics.size(), "NIC") : printable(join(pick.nics, ", "));
    pick.detail = fmt::format("{}, {}", nameOf(path.type), path.gdrSend ? "GDR" : path.gdrRecv ? "GDR in" : "no GDR");
    pick.level = path.gdrRecv || !gpuModelOf(*routes.gpu).hasGpuDirect ? Level::Good : Level::Warning;
    if (areMany)
        pick.reasons = {"any of " + printable(foldHosts(pick.nics))};
    pick.reasons.push_back(path.reason);
    return pick;
}

// Asks how a node addresses its rails only once, and only if a GID is in doubt.
class GidJudge {
public:
    explicit GidJudge(const NodeNics& node) : m_node(node) {}

    bool isPoor(const Gid& gid) {
        if (!gid.type || gid.isRoutable())
            return false;
        if (!std::exchange(m_hasAsked, true))
            m_addressing = usualAddressing({&m_node});
        return !m_addressing || !isFabricGid(*m_node.node, gid, *m_addressing, false);
    }

private:
    const NodeNics& m_node;
    bool m_hasAsked = false;
    std::optional<Addressing> m_addressing;
};

class Likeness {
public:
    template <class... Parts> void add(const Parts&... parts) { (addOne(parts), ...); }
    std::string text() && { return std::move(m_text); }

private:
    void addOne(const std::string& words) { m_text.append(words).push_back('\0'); }
    template <class T> void addOne(const Choice<T>& choice) { add(choice.outcome, choice.value, choice.reason); }
    template <class T> void addOne(const T& number) {
        static_assert(std::has_unique_object_representations_v<T>);
        m_text.append(reinterpret_cast<const char*>(&number), sizeof number);
    }

    std::string m_text;
};

} // namespace

bool isPoorGid(const NodeNics& node, const Gid& gid) { return GidJudge(node).isPoor(gid); }

Pick pickOfNic(const NodeNics& node, const View& view, const Choices& choices, const Nic& nic) {
    using enum Level;
    if (const auto used = std::ranges::find(choices.ports, nic.port, &PortChoice::port); used != choices.ports.end())
        return pickOfUsedNic(node, view, used->gidIndex, nic);
    const bool isDown = nic.isUp() == false;
    const auto unused = [&](const char* value, std::string reason) {
        return nicPick(nic, isDown ? "down" : value, isDown && nic.role == Role::Compute ? Error : Good,
                       std::move(reason));
    };
    const auto skipped = std::ranges::find(choices.skipped, nic.port, &SkippedPort::port);
    const std::string* network = choices.network.chosen();
    const bool byPlugin = network && *network != "IB" && *network != "Socket";
    if (skipped != choices.skipped.end() && !(byPlugin && skipped->why == Skip::NotVerbsLink)) {
        constexpr std::array reasons{"it cannot be opened", "it is not active", "it is neither InfiniBand nor Ethernet",
                                     "not in NCCL_IB_HCA", "past NCCL's limit on ports"};
        Pick pick = unused("unused", fmt::format("skipped: {}", reasons[static_cast<std::size_t>(skipped->why)]));
        pick.use = Pick::Use::Skipped;
        return pick;
    }
    if (byPlugin)
        return unused("plugin", isDown ? "left to the plugin, but it is down" : "left to the plugin");
    return network || choices.network.fails() ? unused("unused", "not used") : unused("unknown", "unknown");
}

Pick pickOfGpuPairs(const View& view) {
    const auto paths = predictPeerPaths(view);
    std::map<PeerTransport, std::size_t> counts;
    Names reasons;
    for (const PeerPath& path : paths) {
        ++counts[path.transport];
        for (const std::string& clause : path.reasons)
            if (!contains(reasons, clause))
                reasons.push_back(clause);
    }
    Names parts;
    for (const auto& [transport, pairs] : counts)
        parts.push_back(fmt::format("{} for {}", nameOf(transport), counted(pairs, "pair")));
    return {PickKind::GpuPairs, "GPU to GPU", join(parts, ", "), {}, Level::Good, reasons};
}

Pick pickOfLink(const Choice<NodeLink>& link, bool shouldBeNvlink) {
    Pick pick{PickKind::NodeLink, "within its NVLink domain", std::string(wordFor(link)), {}, Level::Good,
              {link.reason}};
    if (!link.chosen())
        pick.level = link.fails() ? Level::Error : Level::Unchecked;
    else if (link.value == NodeLink::NvLink)
        pick.use = Pick::Use::Taken;
    else if (shouldBeNvlink)
        pick.level = Level::Warning;
    return pick;
}

Pick pickOfNvlink(const NvlinkUse& use) {
    const Pick pick = pickOfLink(use.link, true);
    return use.matters() ? pick : Pick{.kind = pick.kind, .what = pick.what, .reasons = pick.reasons};
}

Pick pickOfUcx(const UcxChoices& choices) {
    Pick pick = pickOfText(PickKind::Ucx, "UCX", choices.network);
    if (choices.fails())
        pick.value = choices.start.fails() ? "does not start" : "cannot connect";
    if (!choices.network.chosen())
        return pick;
    pick.value = upper(choices.network.value);
    if (!choices.usesRdma()) {
        pick.level = choices.cause && !choices.cause->isAsked ? Level::Warning : Level::Good;
        return pick;
    }
    const Choice<int>& first = choices.ports.front().gidIndex;
    const auto hasIt = [&first](const UcxPort& port) {
        return port.gidIndex.chosen() && port.gidIndex.value == first.value;
    };
    pick.detail = counted(choices.reachingPorts(), "port") +
                  (std::ranges::all_of(choices.ports, hasIt) ? ", GID " + std::to_string(first.value) : "");
    for (const UcxFlaw& flaw : choices.flaws) {
        pick.level = Level::Warning;
        pick.reasons.push_back(flaw.what);
    }
    return pick;
}

std::vector<Pick> picksOf(const NodeNics& node, const View& view, const Choices& choices, const GpuPaths& paths) {
    const bool stops = paths.outcome == Outcome::Fails && !choices.network.fails();
    std::vector picks{pickOfNetwork(node, choices), pickOfText(PickKind::Bootstrap, "bootstrap", choices.bootstrap),
                      Pick{PickKind::StartUp, "NIC fusion", stops ? "fails" : "no fault", "",
                           stops ? Level::Error : Level::Good, stops ? Names{paths.reason} : Names()}};
    for (const Nic& nic : node.nics) {
        Pick& pick = picks.emplace_back(pickOfNic(node, view, choices, nic));
        if (pick.value == "unused" && nic.role == Role::Compute)
            pick.level = Level::Warning;
    }
    for (std::size_t gpu = 0; gpu < items(node.node->gpus).size(); ++gpu)
        picks.push_back(pickOfGpu(choices, paths, gpu));
    return picks;
}

std::string likenessOfPicks(const NodeNics& node, const View& view, const Choices& choices, const NvlinkUse& nvlink) {
    Likeness likeness;
    GidJudge judge(node);
    likeness.add(choices.network, choices.bootstrap, nvlink.link, nvlink.matters(), view.seesNodeGids);
    for (const Nic& nic : node.nics) {
        const auto used = std::ranges::find(choices.ports, nic.port, &PortChoice::port);
        const auto skipped = std::ranges::find(choices.skipped, nic.port, &SkippedPort::port);
        likeness.add(nic.label, nic.role, nic.rail, nic.technology, nic.isUp() == false, used != choices.ports.end(),
                     skipped == choices.skipped.end() ? -1 : static_cast<int>(skipped->why));
        if (used == choices.ports.end())
            continue;
        const Choice<int>& index = used->gidIndex;
        const Gid* gid = index.chosen() && nic.technology == Technology::Roce ? nic.port->gid(index.value) : nullptr;
        likeness.add(index, isEmptySlot(view, *nic.port, index), gid && judge.isPoor(*gid));
    }
    return std::move(likeness).text();
}

Level levelOf(const PeerPath& path) {
    return !path.hazards.empty()                      ? Level::Warning
           : path.transport == PeerTransport::Unknown ? Level::Unchecked
                                                      : Level::Good;
}

bool worksAlone(const NodeNics& node, const View& view, const Choices& choices) {
    return choices.network.chosen() && choices.network.value == "Socket" && node.rails().empty() &&
           items(node.node->gpus).size() > 1 && view.job->nodeCount.value_or(1) == 1;
}

Level levelOfChoices(const NodeNics& node, const View& view, const Choices& choices) {
    if (choices.bootstrap.fails() || predictGpuPaths(view, choices).outcome == Outcome::Fails)
        return Level::Error;
    Level level =
        std::max(pickOfNetwork(node, choices).level, pickOfNvlink(predictNvlinkUse(view, membershipOf(node))).level);
    for (const Nic& nic : node.nics)
        level = std::max(level, pickOfNic(node, view, choices, nic).level);
    if (worksAlone(node, view, choices))
        for (const PeerPath& path : predictPeerPaths(view))
            level = std::max(level, levelOf(path));
    return level;
}

std::vector<PickChange> changesBetween(const std::vector<Pick>& before, const std::vector<Pick>& after) {
    std::vector<PickChange> changes;
    for (std::size_t i = 0; i < after.size(); ++i)
        if (!after[i].readsLike(before[i]))
            changes.push_back({before[i], after[i]});
    return changes;
}

} // namespace weft
