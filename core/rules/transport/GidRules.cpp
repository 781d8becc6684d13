#include "catalog/Releases.h"
#include "rules/Checks.h"

#include "predict/nccl/Doubts.h"
#include "predict/nccl/GidChoice.h"

#include <fmt/format.h>

namespace weft {
namespace {

constexpr const char* gidVariable = "NCCL_IB_GID_INDEX";

template <class Visit> void forEachRocePort(const PredictedJob& predicted, Visit visit) {
    for (const Rank& rank : predicted.ranks())
        for (const PortChoice& choice : rank.choices.ports)
            if (choice.port->linkLayer == LinkLayer::Ethernet)
                visit(rank, choice);
}

bool forcesGidIndex(const View& view) { return view.integer(gidVariable).value_or(-1) >= 0; }

const Gid* gidInUse(const Rank& rank, const PortChoice& choice) {
    return rank.view.seesNodeGids && choice.gidIndex.chosen() ? choice.port->gid(choice.gidIndex.value) : nullptr;
}

// A Pod's table also lists the host's entries, whose interfaces it does not have.
bool isForeign(const Node& node, const Gid& gid) {
    if (gid.type == GidType::Hidden)
        return true;
    const bool isInside = node.seen.in == Place::Pod || node.seen.in == Place::Container;
    return isInside && node.netdevs && !node.netdevsPartial && !gid.netdev.value_or("").empty() &&
           !node.netdev(*gid.netdev);
}

const Gid* bestGid(const Node& node, const Port& port) {
    const Gid* best = nullptr;
    for (const Gid& gid : items(port.gids))
        if (gid.isRoutable() && !isForeign(node, gid) && (!best || (gid.value.isV4() && !best->value.isV4())))
            best = &gid;
    return best;
}

std::optional<Fix> fixToRoutableGid(const PredictedJob& predicted) {
    Tally<int> indexes;
    Tally<bool> isV4;
    bool anyLacksOne = false;
    const View* view = nullptr;
    forEachRocePort(predicted, [&](const Rank& rank, const PortChoice& choice) {
        const Gid* best = bestGid(rank.node(), *choice.port);
        anyLacksOne |= !best && choice.port->gids;
        if (best) {
            indexes.add(best->index);
            isV4.add(best->value.isV4());
            view = &rank.view;
        }
    });
    if (!view || (anyLacksOne && !forcesGidIndex(*view) && predicted.nccl().has(picksGidItself) && isV4.usual()))
        return Fix{"give the port's interface an IP address, or leave the port out"};
    if (!predicted.nccl().has(picksGidItself))
        return indexes.isMixed()
                   ? Fix{fmt::format("no one index fits every port: use NCCL {} or later, which chooses for each",
                                     picksGidItself.sinceText())}
                   : fixBySetting("take the routable entry", gidVariable, std::to_string(indexes.usual()));
    Fix fix;
    Names steps;
    const auto remove = [&](const char* name) {
        fix.changes.push_back({Change::Kind::Remove, name});
        steps.push_back("remove " + quote(name));
    };
    for (const char* name : {gidVariable, "NCCL_IB_ROCE_VERSION_NUM", "NCCL_IB_ADDR_RANGE"})
        if (view->variable(name) && (name == gidVariable || !forcesGidIndex(*view)))
            remove(name);
    const bool asksForV6 = view->text("NCCL_IB_ADDR_FAMILY") && *view->text("NCCL_IB_ADDR_FAMILY") == "AF_INET6";
    if (asksForV6 && isV4.usual()) {
        remove("NCCL_IB_ADDR_FAMILY");
    } else if (!asksForV6 && !isV4.usual()) {
        fix.changes.push_back({Change::Kind::Set, "NCCL_IB_ADDR_FAMILY", "AF_INET6"});
        steps.emplace_back("set `NCCL_IB_ADDR_FAMILY=AF_INET6`");
    }
    fix.text = steps.empty() ? "set `NCCL_IB_ADDR_RANGE` to the job's own network"
                             : "let NCCL find each port's routable entry: " + join(steps, ", ");
    return fix;
}

Span spanOfGidSetting(const View& view) {
    for (const char* name : {gidVariable, "NCCL_IB_ADDR_RANGE", "NCCL_IB_ROCE_VERSION_NUM", "NCCL_IB_ADDR_FAMILY"})
        if (const Span span = spanOf(view, name); span && (name == gidVariable || view.nccl.has(picksGidItself)))
            return span;
    return {};
}

std::string subjectOf(const Rank& rank, int index) {
    return forcesGidIndex(rank.view)             ? fmt::format("`NCCL_IB_GID_INDEX={}`", index)
           : !rank.view.nccl.has(picksGidItself) ? fmt::format("NCCL {}'s default GID index, 0,", rank.view.nccl.text())
                                                 : "the GID that NCCL selects";
}

void checkGidsReadAtStart(const PredictedJob& predicted, Reporter& reporter) {
    for (const Rank& rank : predicted.ranks()) {
        const auto& network = rank.choices.network;
        if (!rank.view.nccl.has(readsGidsAtStart) || turnsRdmaOff(rank.view) || rank.choices.bootstrap.fails() ||
            (network.value != "Socket" && !network.fails()))
            continue;
        for (const PortChoice& choice : rank.choices.idlePorts) {
            const char* name =
                choice.port->linkLayer == LinkLayer::InfiniBand ? "NCCL_IB_ROUTABLE_FLID_GID_INDEX" : gidVariable;
            if (choice.gidIndex.fails())
                reporter.add(withLossOfRdma({.message = "NCCL cannot pick a GID: " + choice.gidIndex.reason,
                                             .where = spanOf(rank.view, name),
                                             .devices = {choice.hca->name},
                                             .fix = fixByRemoving(name)},
                                            predicted, rank),
                             rank);
        }
    }
}

void checkGidEmpty(const PredictedJob& predicted, Reporter& reporter) {
    checkGidsReadAtStart(predicted, reporter);
    Lazy fix([&] { return fixToRoutableGid(predicted); });
    forEachRocePort(predicted, [&](const Rank& rank, const PortChoice& choice) {
        const auto report = [&](const std::string& message, const std::string& seen) {
            reporter.add({.severity = Severity::Error,
                          .message = message,
                          .where = spanOfGidSetting(rank.view),
                          .devices = {choice.hca->name},
                          .effect = "connecting through that port will fail in `ibv_modify_qp`",
                          .fix = fix()},
                         rank, seen);
        };
        const int index = choice.gidIndex.value;
        if (choice.gidIndex.reason == meetsHiddenGid)
            return;
        if (choice.gidIndex.fails())
            return report("NCCL cannot pick a GID: " + choice.gidIndex.reason, {});
        // Beside InfiniBand rails, the fault is that NCCL takes such a port at all.
        if (!rank.view.seesNodeGids && predicted.fabric().technology == Technology::InfiniBand &&
            rank.nicOf(*choice.port).role != Role::Compute)
            return;
        if (!rank.view.seesNodeGids && predicted.job().container->attachment == Attachment::Private)
            return reporter.add(
                {.severity = Severity::Error,
                 .message = "the container has no interface on the RoCE fabric, and so no GID",
                 .where = predicted.job().container->where,
                 .effect = "the devices open, but no connection can be made",
                 .fix = Fix{"use the host's network, or attach a macvlan or SR-IOV interface for each rail"}},
                rank);
        if (!rank.view.seesNodeGids)
            return reporter.unchecked("a container has its own GIDs; probe inside it (`weft probe --via kubectl`)",
                                      &rank);
        const Gid* gid = gidInUse(rank, choice);
        if (!choice.gidIndex.chosen())
            reporter.unchecked(choice.gidIndex.reason, &rank);
        else if (!gid && (!choice.port->gids || choice.port->gidsPartial))
            reporter.unchecked(gidTableNotSeen, &rank);
        else if (!gid)
            report(subjectOf(rank, index) + " is an empty slot",
                   fmt::format("{} has no entry {}", quote(choice.hca->name), index));
        else if (isForeign(rank.node(), *gid))
            report(subjectOf(rank, index) + " belongs to an interface outside the container",
                   fmt::format("entry {} of {} is on {}", index, quote(choice.hca->name),
                               gid->netdev.value_or("").empty() ? "the host or another Pod" : quote(*gid->netdev)));
    });
}

// Whether the ports in use can reach each other without a router.
enum class Reachability : std::uint8_t { OneSubnet, SubnetPerRail, Unknown, Routed };

Reachability reachabilityOf(const PredictedJob& predicted) {
    std::map<std::size_t, std::set<Prefix>> subnetsByRail;
    std::set<Prefix> subnets;
    bool isPartlyUnknown = !predicted.sawAllNodes();
    forEachRocePort(predicted, [&](const Rank& rank, const PortChoice& choice) {
        const Gid* gid = bestGid(rank.node(), *choice.port);
        isPartlyUnknown |= !gid;
        if (!gid)
            return;
        const Netdev* netdev = gid->netdev ? rank.node().netdev(*gid->netdev) : nullptr;
        const auto addresses = netdev ? items(netdev->addresses) : std::span<const Prefix>();
        const auto own = std::ranges::find(addresses, gid->value, &Prefix::address);
        isPartlyUnknown |= own == addresses.end();
        const Prefix subnet =
            (own != addresses.end() ? *own : Prefix{gid->value, gid->value.isV4() ? 24 : 64}).network();
        const int rail = rank.nicOf(*choice.port).rail;
        if (rail >= 0)
            subnetsByRail[static_cast<std::size_t>(rail)].insert(subnet);
        subnets.insert(subnet);
    });
    if (std::ranges::any_of(subnetsByRail, [](const auto& rail) { return rail.second.size() > 1; }))
        return Reachability::Routed;
    return isPartlyUnknown      ? Reachability::Unknown
           : subnets.size() > 1 ? Reachability::SubnetPerRail
                                : Reachability::OneSubnet;
}

std::pair<Severity, const char*> harmOfUnroutableGid(Reachability reachability, const View& view, bool hasBetter) {
    if (reachability == Reachability::Routed)
        return {Severity::Error,
                "the nodes are in different subnets, so connections between them will fail or time out"};
    if (reachability == Reachability::Unknown && hasBetter)
        return {Severity::Warning, "it works within one subnet, and fails as soon as the job spans a router"};
    if (reachability == Reachability::SubnetPerRail && view.integer("NCCL_CROSS_NIC") != 0)
        return {Severity::Warning, "each rail is a subnet of its own, so a connection between two rails may fail"};
    return {Severity::Note, "it works only while all the ports share one layer-2 network"};
}

struct GidsInUse {
    bool anyRoutable = false;
    bool anyV4 = false;
    std::map<int, std::set<std::string>> kindsByRail;

    explicit GidsInUse(const PredictedJob& predicted) {
        forEachRocePort(predicted, [this](const Rank& rank, const PortChoice& choice) {
            if (const Gid* gid = gidInUse(rank, choice)) {
                anyRoutable |= gid->isRoutable();
                anyV4 |= gid->value.isV4();
                kindsByRail[rank.nicOf(*choice.port).rail].insert(kindOf(*gid) + (gid->value.isV4() ? "4" : "6"));
            }
        });
    }

    // With one GPU on each of two nodes, no connection crosses rails.
    bool meetsOnlyItsLike(const PredictedJob& predicted, const Rank& rank, const PortChoice& choice) const {
        return predicted.ranks().size() == 2 && predicted.sawAllNodes() && items(rank.node().gpus).size() == 1 &&
               kindsByRail.at(rank.nicOf(*choice.port).rail).size() == 1;
    }
};

void checkGidNotRoutable(const PredictedJob& predicted, Reporter& reporter) {
    Lazy fix([&] { return fixToRoutableGid(predicted); });
    Lazy reachability([&] { return reachabilityOf(predicted); });
    Lazy inUse([&] { return GidsInUse(predicted); });
    forEachRocePort(predicted, [&](const Rank& rank, const PortChoice& choice) {
        const Gid* gid = gidInUse(rank, choice);
        if (!gid || gid->isRoutable() || isForeign(rank.node(), *gid))
            return;
        if (!gid->type && !gid->value.isLinkLocal())
            return reporter.unchecked(gidTypesNotSeen, &rank);
        const Gid* best = bestGid(rank.node(), *choice.port);
        auto [severity, effect] = harmOfUnroutableGid(reachability(), rank.view, best != nullptr);
        if (inUse().anyRoutable || (inUse().anyV4 && !gid->value.isV4())) {
            const bool meetsOnlyItsLike =
                severity != Severity::Error && inUse().meetsOnlyItsLike(predicted, rank, choice);
            severity = meetsOnlyItsLike ? Severity::Warning : Severity::Error;
            effect = meetsOnlyItsLike ? "it works only while each port is paired with its like, on one layer-2 network"
                     : inUse().anyRoutable
                         ? "the other ports use routable GIDs, and a connection between the two kinds will fail"
                         : "the other ports use IPv4 GIDs, and a connection between the two kinds will fail";
        }
        const bool isWholeFabric = severity == Severity::Note && !predicted.hasJob();
        reporter.add({.severity = severity,
                      .message = isWholeFabric ? "the rails have only link-local addresses"
                                 : predicted.hasJob()
                                     ? fmt::format("{} is not routable ({})", subjectOf(rank, gid->index), kindOf(*gid))
                                     : fmt::format("the rail {} has no routable GID", quote(choice.hca->name)),
                      .where = spanOfGidSetting(rank.view),
                      .devices = {choice.hca->name},
                      .effect = effect,
                      .fix = fix()},
                     rank,
                     best ? fmt::format("entry {} is routable ({})", best->index, kindOf(*best))
                          : fmt::format("{} has no routable entry", quote(choice.hca->name)));
    });
}

void checkGidDiffers(const PredictedJob& predicted, Reporter& reporter) {
    const auto kindInUse = [](const Rank& rank, const PortChoice& choice) {
        const Gid* gid = gidInUse(rank, choice);
        const bool isKnown = gid && gid->type && forcesGidIndex(rank.view);
        return isKnown ? std::optional(
                             std::tuple(gid->isRoutable(), gid->value.isV4(), *gid->type, gid->value.isLinkLocal()))
                       : std::nullopt;
    };
    Tally<std::tuple<bool, bool, GidType, bool>> kinds;
    forEachRocePort(predicted, [&](const Rank& rank, const PortChoice& choice) {
        if (const auto kind = kindInUse(rank, choice))
            kinds.add(*kind);
    });
    if (!kinds.isMixed())
        return;
    const auto fix = fixToRoutableGid(predicted);
    forEachRocePort(predicted, [&](const Rank& rank, const PortChoice& choice) {
        if (const auto kind = kindInUse(rank, choice); kind && kind != kinds.usual())
            reporter.add(
                {.severity = Severity::Error,
                 .message = subjectOf(rank, choice.gidIndex.value) + " is not the same kind of entry on every port",
                 .where = spanOf(rank.view, gidVariable),
                 .devices = {choice.hca->name},
                 .effect = "ports that differ in address family or RoCE version cannot connect",
                 .fix = fix},
                rank, fmt::format("on {} it is {}", quote(choice.hca->name), kindOf(*gidInUse(rank, choice))));
    });
}

Fix fixForPodsGid(const View& view) {
    if (view.nccl.has(picksGidItself) || view.sharesGidTables)
        return {
            fmt::format("use NCCL {} or later, and leave `NCCL_IB_GID_INDEX` unset; or look the index up as the Pod "
                        "starts, as Weft's export for a macvlan does",
                        passesOverHiddenGids.sinceText())};
    return {fmt::format("use NCCL {} or later, and leave `NCCL_IB_GID_INDEX` unset", picksGidItself.sinceText())};
}

void checkGidIndexInPod(const PredictedJob& predicted, Reporter& reporter) {
    const auto& container = predicted.job().container;
    if (!container || container->attachment == Attachment::Host || container->attachment == Attachment::Private ||
        predicted.fabric().technology == Technology::InfiniBand)
        return;
    for (const View& view : predicted.environments()) {
        if (view.seesNodeGids)
            continue;
        if (forcesGidIndex(view))
            reporter.add({
                .severity = container->attachment == Attachment::Sriov || container->networks.empty()
                                ? Severity::Note
                                : Severity::Warning,
                .message = "`NCCL_IB_GID_INDEX` is fixed, but the Pod's GID table is not the host's",
                .where = spanOf(view, gidVariable),
                .effect = "a macvlan's entries come after the host's and vary by Pod; a wrong index fails to connect",
                .fix = view.nccl.has(view.sharesGidTables ? passesOverHiddenGids : picksGidItself)
                           ? fixByRemoving(gidVariable)
                           : fixForPodsGid(view),
            });
        else if (!view.nccl.has(picksGidItself) && !view.isComputed(gidVariable) &&
                 predicted.fabric().technology == Technology::Roce)
            reporter.add({
                .message = fmt::format("NCCL {} uses GID index 0, which in a Pod is the host's or link-local",
                                       view.nccl.text()),
                .where = container->where,
                .effect = "connections may fail",
                .fix = fixForPodsGid(view),
            });
    }
}

void checkHiddenGids(const PredictedJob& predicted, Reporter& reporter) {
    const auto findingFor = [&](const View& view, Severity severity) {
        const bool isSure = severity == Severity::Error;
        return Finding{
            .severity = severity,
            .message = fmt::format("NCCL {} {} on RoCE GIDs that are hidden from the Pod", view.nccl.text(),
                                   isSure ? "will fail" : "may fail"),
            .where = predicted.job().container ? predicted.job().container->where : Span(),
            .effect = isSure ? "no connection can be made: NCCL cannot read the type of an entry that is not the Pod's"
                             : "with NVIDIA's kernel modules, no connection can be made while the host or another Pod "
                               "has an address on the rail",
            .fix = fixForPodsGid(view)};
    };
    forEachRocePort(predicted, [&](const Rank& rank, const PortChoice& choice) {
        const bool fails = choice.gidIndex.reason == meetsHiddenGid;
        if (fails || (!choice.gidIndex.fails() && mayMeetHiddenGid(rank.view, choice.port)))
            reporter.add(findingFor(rank.view, fails ? Severity::Error : Severity::Warning), rank);
    });
    const View& view = predicted.environments().front();
    if (!predicted.hasNodes() && view.canOpenDevices && !turnsRdmaOff(view) && mayMeetHiddenGid(view))
        reporter.add(findingFor(view, Severity::Warning));
}

void checkOlderNccl(const PredictedJob& predicted, Reporter& reporter) {
    if (predicted.job().nccl)
        return;
    for (const Rank& rank : predicted.ranks()) {
        const auto reliesOnSelection = [&](const PortChoice& choice) {
            return choice.port->linkLayer == LinkLayer::Ethernet &&
                   !(choice.gidIndex.chosen() && choice.gidIndex.value == 0);
        };
        if (!forcesGidIndex(rank.view) && std::ranges::any_of(rank.choices.ports, reliesOnSelection))
            reporter.add({.severity = Severity::Note,
                          .message = fmt::format("the job relies on NCCL choosing the GID, which it does from {}",
                                                 picksGidItself.sinceText()),
                          .effect = "an older NCCL takes index 0, which does not cross routers",
                          .fix = Fix{"name the job's version of NCCL (`--nccl`)"}},
                         rank);
    }
}

} // namespace

const Rule rules::gidEmpty{
    .text = {"gid-empty", "The GID index in use has no entry on a RoCE port",
             "A port has GIDs only for the addresses of its interfaces, two for each. NCCL takes a fixed index "
             "unchecked, and the kernel refuses an empty one at the first connection. A Pod without an interface on "
             "the fabric has no entry of its own at all.",
             "export NCCL_IB_GID_INDEX=5", "export NCCL_IB_GID_INDEX=3", "roce"},
    .onJob = {checkGidEmpty, Needs::Nodes, Scope::OnFabric, Library::Nccl},
    .onLog = {Stage::Transport, logs::checkGids},
    .leadsTo = {&gidDiffersAcrossNodes, &completionError, &qpConnectFailed}};

const Rule rules::gidNotRoutable{
    .text = {"gid-not-routable", "The GID in use is link-local or RoCE v1",
             "Only a RoCE v2 entry with a real IP address crosses a router, so such a job works within a rack and "
             "hangs across racks. Before NCCL 2.21 an unset index means 0, which is link-local v1. From 2.21 NCCL "
             "looks for an IPv4 v2 entry, and settles for 0 in silence if there is none.",
             "export NCCL_IB_GID_INDEX=1", "export NCCL_IB_GID_INDEX=3", "dgx-roce"},
    .onJob = {checkGidNotRoutable, Needs::Nodes, Scope::OnFabric, Library::Nccl},
    .leadsTo = {&gidDiffersAcrossNodes, &completionError, &qpConnectFailed}};

const Rule rules::gidDiffersAcrossNodes{
    .text = {"gid-differs-across-nodes", "A fixed GID index is a different kind of entry on different ports",
             "One index serves every port of every node, but an extra address, a VLAN or a link that flapped shifts a "
             "table. From NCCL 2.21, leave the index unset."},
    .onJob = {checkGidDiffers, Needs::JobAndNodes, Scope::OnFabric, Library::Nccl},
    .onLog = {Stage::Ports, logs::checkFixedGids},
    .leadsTo = {&completionError, &qpConnectFailed}};

const Rule rules::gidIndexInPod{
    .text =
        {"gid-index-in-pod", "A Pod with its own network depends on a fixed GID index",
         "An index read from the host says nothing about a Pod. Each macvlan adds entries after those already there, "
         "so they differ from one Pod to the next. From NCCL 2.26 leave it unset; before, look it up as the Pod "
         "starts."},
    .onJob = {checkGidIndexInPod, Needs::Job, Scope::OnFabric, Library::Nccl}};

const Rule rules::gidHiddenFromPod{
    .text = {"gid-hidden-from-pod", "NCCL before 2.26 fails on the GIDs that a Pod cannot see",
             "A Pod on a macvlan or an ipvlan shares each port's GID table with the host and other Pods. NVIDIA's "
             "kernel modules (MLNX_OFED and DOCA) hide the others' entries in /sys, but verbs still returns them. NCCL "
             "2.21 to 2.25 fail when they cannot read the type of one that fits, and the rail's subnet as "
             "NCCL_IB_ADDR_RANGE does not keep those out. It is an error where a snapshot of the host shows both the "
             "modules and such an entry."},
    .onJob = {checkHiddenGids, Needs::Job, Scope::OnFabric, Library::Nccl},
    .leadsTo = {&gidEmpty, &qpConnectFailed}};

const Rule rules::needsNewerNccl{
    .text =
        {"needs-newer-nccl", "The settings would not work on an older NCCL",
         "With no version given, Weft assumes the newest that it knows. The version that counts is the job's, which "
         "usually comes from an image or a wheel: python -c 'import torch; print(torch.cuda.nccl.version())'."},
    .onJob = {checkOlderNccl, Needs::JobAndNodes, Scope::OnFabric, Library::Nccl}};

} // namespace weft
