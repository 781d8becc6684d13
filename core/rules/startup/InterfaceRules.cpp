#include "rules/Checks.h"

#include "fabric/Bootstrap.h"
#include "fabric/Interfaces.h"
#include "predict/nccl/InterfaceChoice.h"
#include "predict/nccl/NameList.h"

#include <fmt/format.h>

namespace weft {
namespace {

constexpr const char* ifnameVariable = "NCCL_SOCKET_IFNAME";

// Null when it is unknown, or is a container's own.
const Netdev* bootstrapNetdev(const Rank& rank) {
    const std::string* name = rank.choices.bootstrap.chosen();
    return name && rank.view.seesNodeNetwork ? rank.node().netdev(*name) : nullptr;
}

// The address that NCCL binds on the bootstrap interface.
const Prefix* bootstrapAddress(const Rank& rank) {
    const Netdev* netdev = bootstrapNetdev(rank);
    const std::string* family = rank.view.text("NCCL_SOCKET_FAMILY");
    if (!netdev || !family || *family != "AF_INET6")
        return netdev ? firstAddress(*netdev) : nullptr;
    const auto addresses = items(netdev->addresses);
    const auto v6 = std::ranges::find_if(addresses, [](const Prefix& own) { return !own.address.isV4(); });
    return v6 == addresses.end() ? nullptr : &*v6;
}

Span spanOfBootstrapSetting(const View& view) {
    return spanOf(view, view.variable("NCCL_COMM_ID") ? "NCCL_COMM_ID" : ifnameVariable);
}

void checkIfnameNoMatch(const PredictedJob& predicted, Reporter& reporter) {
    Lazy fix([&] { return fixToManagementInterface(predicted); });
    for (const Rank& rank : predicted.ranks()) {
        if (rank.choices.bootstrap.outcome == Outcome::Unknown)
            reporter.unchecked(rank.choices.bootstrap.reason, &rank);
        else if (rank.choices.network.fails() && effectiveIfname(rank.view) && searchInterfaces(rank.view).fails())
            reporter.add({.severity = Severity::Error,
                          .message = fmt::format("`NCCL_SOCKET_IFNAME={}` matches no interface with an address",
                                                 printable(*effectiveIfname(rank.view))),
                          .where = spanOf(rank.view, ifnameVariable),
                          .effect = "NCCL will fail to start; it does not fall back to another interface",
                          .fix = fix()},
                         rank, addressedInterfacesOn(rank));
    }
}

void checkDockerBridge(const PredictedJob& predicted, Reporter& reporter) {
    const auto& container = predicted.job().container;
    const bool isOnOwnNetwork =
        container && container->runtime == Runtime::Docker && container->attachment == Attachment::Private;
    if (isOnOwnNetwork && predicted.isMultiNode() && !predicted.environments().front().seesNodeNetwork)
        reporter.add({.severity = predicted.job().nodeCount ? Severity::Error : Severity::Warning,
                      .message = "NCCL will bootstrap on the container's own network, not the host's",
                      .where = container->where,
                      .effect = "unless that is an overlay, other nodes cannot reach it, and the job will hang",
                      .fix = Fix{predicted.job().format == JobFormat::Compose ? "add `network_mode: host`"
                                                                              : "add `--network host`"}});
}

void checkIfnameVirtual(const PredictedJob& predicted, Reporter& reporter) {
    checkDockerBridge(predicted, reporter);
    Lazy fix([&] { return fixToManagementInterface(predicted); });
    for (const Rank& rank : predicted.ranks()) {
        const std::string* bootstrap = rank.choices.bootstrap.chosen();
        if (!bootstrap)
            continue;
        const bool sendsOverTcp = rank.choices.network.value == "Socket";
        for (const Netdev& netdev : *rank.view.netdevs) {
            const bool isBootstrap = netdev.name == *bootstrap;
            const bool isUsed = isBootstrap || (sendsOverTcp && contains(rank.choices.socketInterfaces, &netdev));
            const auto why = isUsed ? whyVirtual(*rank.nics, netdev) : std::nullopt;
            if (!why)
                continue;
            const bool isRootsDoing = isBootstrap && rank.view.variable("NCCL_COMM_ID");
            reporter.add({.severity = !predicted.isMultiNode() ? Severity::Note
                                      : isBootstrap            ? Severity::Error
                                                               : Severity::Warning,
                          .message = isBootstrap
                                         ? fmt::format("NCCL will bootstrap on {}, {}", quote(netdev.name), *why)
                                         : fmt::format("NCCL may send data over {}", *why),
                          .where = spanOfBootstrapSetting(rank.view),
                          .effect = "other nodes cannot reach that address, so a job of several nodes will hang",
                          .fix = isRootsDoing ? fixByRemoving("NCCL_COMM_ID") : fix()},
                         rank, isBootstrap ? rank.choices.bootstrap.reason : quote(netdev.name));
        }
    }
}

bool bootstrapsOnSelfAssigned(const Rank& rank) {
    const Prefix* own = bootstrapAddress(rank);
    return own && own->address.isV4() && own->address.isLinkLocal();
}

// Two nodes are taken to share a cable. More may be a ring, or have lost their DHCP server.
void checkSelfAssignedBootstrap(const PredictedJob& predicted, const Rank& rank, Reporter& reporter) {
    const auto isElsewhere = [](const Rank& other) {
        return bootstrapAddress(other) && !bootstrapsOnSelfAssigned(other);
    };
    const auto ranks = predicted.ranks();
    const bool isAlone = isElsewhere(ranks.front()) || isElsewhere(ranks.back());
    const bool isPair = ranks.size() <= 2 && predicted.job().nodeCount <= 2;
    reporter.add({.severity = isAlone  ? Severity::Error
                              : isPair ? Severity::Note
                                       : Severity::Warning,
                  .message = fmt::format("NCCL will bootstrap on the fabric port {}, whose address is self-assigned",
                                         quote(bootstrapNetdev(rank)->name)),
                  .where = spanOfBootstrapSetting(rank.view),
                  .effect = isAlone ? "other nodes bootstrap on another network, so the job will time out"
                                    : "it works only while one cable or one layer-2 network joins all the nodes"},
                 rank, rank.choices.bootstrap.reason);
}

void checkIfnameOnFabric(const PredictedJob& predicted, Reporter& reporter) {
    Lazy fix([&] { return fixToManagementInterface(predicted); });
    const auto ranks = predicted.ranks();
    for (const Rank& rank : ranks) {
        const Netdev* netdev = bootstrapNetdev(rank);
        const Prefix* own = bootstrapAddress(rank);
        if (!own || !(nicBehind(*rank.nics, *netdev) || netdev->name.starts_with("ib")) ||
            whyVirtual(*rank.nics, *netdev))
            continue;
        if (bootstrapsOnSelfAssigned(rank)) {
            checkSelfAssignedBootstrap(predicted, rank, reporter);
            continue;
        }
        const Netdev* management = managementInterface(*rank.nics);
        // The first and last node stand for the rest, being the likeliest to be in different racks.
        const Prefix* peer = bootstrapAddress(&rank == &ranks.front() ? ranks.back() : ranks.front());
        const bool isLinkLocal = own->address.isLinkLocal();
        if (!management || management == netdev ||
            !(isLinkLocal ||
              (peer && !peer->address.isLinkLocal() && lacksRouteTo(rank.node(), *netdev, peer->address))))
            continue;
        reporter.add({.severity = isLinkLocal ? Severity::Error : Severity::Warning,
                      .message = fmt::format("NCCL will bootstrap on the fabric port {}, which {}", quote(netdev->name),
                                             isLinkLocal ? "has only a link-local address"
                                                         : "has no route to the other nodes' ports"),
                      .where = spanOfBootstrapSetting(rank.view),
                      .effect = "the ranks may never find each other, and the job will time out",
                      .consequences = {rules::bootstrapUnreachable.id()},
                      .fix = fix()},
                     rank, rank.choices.bootstrap.reason);
    }
}

// One node on its management network, and another, which has one too, on something else.
void checkBootstrapNetworksDiffer(const PredictedJob& predicted, Reporter& reporter) {
    const auto isOnDefaultRoute = [](const Rank& rank) {
        return bootstrapAddress(rank) && bootstrapNetdev(rank)->defaultRoute == true;
    };
    const auto usual = std::ranges::find_if(predicted.ranks(), isOnDefaultRoute);
    for (const Rank& rank : usual != predicted.ranks().end() ? predicted.ranks() : std::span<const Rank>()) {
        const Prefix* own = bootstrapAddress(rank);
        if (own && bootstrapNetdev(rank)->defaultRoute == false && !own->contains(bootstrapAddress(*usual)->address) &&
            !reporter.hasErrorLeadingTo(rules::bootstrapUnreachable, rank))
            reporter.add(
                {.message = fmt::format("NCCL will bootstrap on {}, while other nodes use their management network",
                                        quote(bootstrapNetdev(rank)->name)),
                 .where = spanOfBootstrapSetting(rank.view),
                 .effect = "unless the two networks are routed to each other, the job will time out"},
                rank, rank.choices.bootstrap.reason);
    }
}

// Only nodes with different bootstrap addresses are known to be different machines.
void checkRailAddressDuplicate(const PredictedJob& predicted, Reporter& reporter) {
    std::map<Address, const Rank*> owners;
    for (const Rank& rank : predicted.ranks()) {
        const Prefix* bootstrap = bootstrapAddress(rank);
        if (!bootstrap)
            continue;
        for (const PortChoice& choice : rank.choices.ports) {
            const Nic& nic = rank.nicOf(*choice.port);
            const Prefix* own = nic.netdev && nic.technology == Technology::Roce ? firstAddress(*nic.netdev) : nullptr;
            if (!own || own->address.isLinkLocal())
                continue;
            const Rank& first = *owners.try_emplace(own->address, &rank).first->second;
            if (bootstrapAddress(first)->address != bootstrap->address)
                reporter.add(
                    {.message = fmt::format("{} has the same address as a port of another node", quote(nic.label)),
                     .devices = {nic.label},
                     .effect = "the address is its GID, so connections may reach the wrong node, or none",
                     .fix = Fix{"give each port an address of its own"}},
                    rank, fmt::format("{}, as on {}", own->address.text(), printable(first.node().name)));
        }
    }
}

void checkAddressDuplicate(const PredictedJob& predicted, Reporter& reporter) {
    checkRailAddressDuplicate(predicted, reporter);
    std::map<Address, const Node*> owners;
    for (const Rank& rank : predicted.ranks()) {
        const Prefix* own = bootstrapAddress(rank);
        if (!own || own->address.isLinkLocal() || whyVirtual(*bootstrapNetdev(rank)))
            continue;
        const Node& node = rank.node();
        const Node& first = *owners.try_emplace(own->address, &node).first->second;
        if (&first == &node)
            continue;
        const bool areTwoMachines = node.seen.via && node.hostname && first.hostname && node.hostname != first.hostname;
        reporter.add({.severity = areTwoMachines ? Severity::Warning : Severity::Note,
                      .message = "several nodes have the same bootstrap address",
                      .effect = "unless they are one machine under several names, the ranks cannot tell them apart"},
                     rank, fmt::format("{}, as on {}", own->address.text(), printable(first.name)));
    }
}

// No setting can fix this, so it is a fault of the node.
void checkNoUsableInterface(const PredictedJob& predicted, Reporter& reporter) {
    for (const Rank& rank : predicted.ranks()) {
        const Node& node = rank.node();
        const bool sawAll =
            !items(node.netdevs).empty() && !node.netdevsPartial &&
            std::ranges::all_of(*node.netdevs, [](const Netdev& own) { return own.addresses.has_value(); });
        if (sawAll && predicted.isMultiNode() && !managementInterface(*rank.nics))
            reporter.add({.message = "no interface has an address at which other nodes could reach this one",
                          .effect = "ranks find each other over TCP, even on InfiniBand, so a job may not start",
                          .fix = Fix{"bring up the management interface, or leave the node out"}},
                         rank, addressedInterfacesOn(rank));
    }
}

void checkBootstrapUnreachable(const PredictedJob& predicted, Reporter& reporter) {
    if (!predicted.hasJob())
        return checkNoUsableInterface(predicted, reporter);
    Lazy fix([&] { return fixToManagementInterface(predicted); });
    Tally<bool> isV4;
    for (const Rank& rank : predicted.ranks())
        if (const Prefix* own = bootstrapAddress(rank))
            isV4.add(own->address.isV4());
    for (const Rank& rank : predicted.ranks()) {
        const Netdev* netdev = bootstrapNetdev(rank);
        const Prefix* own = bootstrapAddress(rank);
        if (!own || whyVirtual(*rank.nics, *netdev))
            continue;
        const bool isOnFabric = nicBehind(*rank.nics, *netdev) || netdev->name.starts_with("ib");
        const bool isLinkLocal = own->address.isLinkLocal();
        const char* flaw = netdev->up == false                   ? "is down"
                           : isLinkLocal && isOnFabric           ? nullptr
                           : isLinkLocal                         ? "has only a link-local address"
                           : own->address.isV4() != isV4.usual() ? "has another address family than on the other nodes"
                                                                 : nullptr;
        if (flaw)
            reporter.add({.severity = Severity::Error,
                          .message = fmt::format("NCCL will bootstrap on {}, which {}", quote(netdev->name), flaw),
                          .where = spanOfBootstrapSetting(rank.view),
                          .effect = "the ranks will not find each other, and the job will time out",
                          .fix = fix()},
                         rank, rank.choices.bootstrap.reason);
    }
    checkBootstrapNetworksDiffer(predicted, reporter);
}

void checkIfnamePublic(const PredictedJob& predicted, Reporter& reporter) {
    Lazy picker([&] { return BootstrapPicker(nodesOf(predicted)); });
    Lazy fix([&] { return fixToManagementInterface(predicted); });
    for (const Rank& rank : predicted.ranks()) {
        const Prefix* own = bootstrapAddress(rank);
        if (!own || !isPublic(own->address) || bootstrapNetdev(rank)->defaultRoute == false ||
            nicBehind(*rank.nics, *bootstrapNetdev(rank)) ||
            reporter.hasErrorLeadingTo(rules::bootstrapUnreachable, rank))
            continue;
        const Netdev* better = picker().on(*rank.nics).netdev;
        if (better && !isPublic(firstAddress(*better)->address))
            reporter.add({.severity = Severity::Note,
                          .message = fmt::format("NCCL will bootstrap on {}, which has a public address",
                                                 quote(bootstrapNetdev(rank)->name)),
                          .where = spanOfBootstrapSetting(rank.view),
                          .effect = "a firewall may drop the connections, and without one anybody can open them",
                          .fix = fix()},
                         rank, fmt::format("{} is on a private network", quote(better->name)));
    }
}

// Their common stem, as in `hsn`, where that takes no other interface.
std::string ifnameOf(const Node& node, const Names& names) {
    const std::string stem = names.front().substr(0, names.front().find_first_of("0123456789"));
    const auto agrees = [&](const Netdev& netdev) {
        return netdev.name.starts_with(stem) == contains(names, netdev.name);
    };
    return stem.size() > 1 && std::ranges::all_of(*node.netdevs, agrees) ? stem : "=" + join(names, ",");
}

void checkIfnameManagement(const PredictedJob& predicted, Reporter& reporter) {
    for (const Rank& rank : predicted.ranks()) {
        const Netdev* netdev = bootstrapNetdev(rank);
        Names slingshot;
        for (const Nic& nic : rank.nics->nics)
            if (nic.technology == Technology::Slingshot && nic.netdev && firstAddress(*nic.netdev))
                slingshot.push_back(nic.netdev->name);
        const bool mayImageSetIt = predicted.job().container && !rank.view.variable(ifnameVariable);
        // A VLAN is named after its interface.
        if (netdev && !slingshot.empty() && !contains(slingshot, split(netdev->name, '.').front()))
            reporter.add({.severity = mayImageSetIt ? Severity::Warning : Severity::Error,
                          .message = fmt::format("NCCL will bootstrap on {}, the management network, not on Slingshot",
                                                 quote(netdev->name)),
                          .where = spanOfBootstrapSetting(rank.view),
                          .effect = std::string(mayImageSetIt ? "unless the image names an interface, " : "") +
                                    "the job may hang at start, since that network is not meant to join compute nodes",
                          .fix = fixBySetting("name the Slingshot interfaces", ifnameVariable,
                                              ifnameOf(rank.node(), slingshot))},
                         rank, rank.choices.bootstrap.reason);
    }
}

const Netdev* sharesSubnetWith(const Node& node, const Netdev& netdev) {
    for (const Prefix& own : items(netdev.addresses)) {
        if (own.address.isLinkLocal() || own.address.isLoopback())
            continue;
        const Prefix subnet = own.network();
        const auto isInSubnet = [&](const Prefix& other) {
            return other.length == own.length && subnet.contains(other.address);
        };
        for (const Netdev& other : *node.netdevs)
            if (&other != &netdev && other.up != false && std::ranges::any_of(items(other.addresses), isInSubnet))
                return &other;
    }
    return nullptr;
}

bool hasSourceRouting(const Node& node, const Netdev& netdev) {
    return netdev.master || std::ranges::any_of(items(node.routingRules), [&](const RoutingRule& rule) {
               const auto isCovered = [&](const Prefix& own) {
                   return rule.from && rule.from->length > 0 && rule.from->contains(own.address);
               };
               return rule.netdev == netdev.name || std::ranges::any_of(items(netdev.addresses), isCovered);
           });
}

void checkSubnetOverlap(const PredictedJob& predicted, Reporter& reporter) {
    for (const Rank& rank : predicted.ranks()) {
        const Node& node = rank.node();
        std::vector<const Netdev*> used{bootstrapNetdev(rank)};
        for (const PortChoice& choice : rank.choices.ports)
            if (choice.port->linkLayer == LinkLayer::Ethernet && rank.view.seesNodeNetwork)
                used.push_back(rank.nicOf(*choice.port).netdev);
        for (const Netdev* netdev : used) {
            const Netdev* twin = netdev ? sharesSubnetWith(node, *netdev) : nullptr;
            const Nic* nic = twin ? nicBehind(*rank.nics, *netdev) : nullptr;
            const bool isRoce = nic && nic->technology == Technology::Roce;
            if (!twin || (nic && !isRoce) || netdev->name.starts_with("ib") || hasSourceRouting(node, *netdev))
                continue;
            const bool mayBeRouted = isRoce && !node.routingRules;
            reporter.add({.severity = mayBeRouted ? Severity::Note : Severity::Warning,
                          .message = isRoce ? "RoCE ports of one node share an IP subnet"
                                            : fmt::format("{} shares its IP subnet with {}", quote(netdev->name),
                                                          quote(twin->name)),
                          .effect = mayBeRouted ? "this needs source routing, which was not seen; `ip rule` shows it"
                                                : "the kernel's route, not NCCL, picks the outgoing port",
                          .fix = Fix{"give each port its own subnet, or a routing table and an `ip rule` of its own"}},
                         rank, isRoce ? fmt::format("{} and {}", quote(netdev->name), quote(twin->name)) : "");
            break;
        }
    }
}

} // namespace

std::string addressedInterfacesOn(const Rank& rank) {
    if (!rank.view.seesNodeNetwork)
        return "a container with its own network has only `eth0`";
    Names names;
    for (const Netdev& netdev : *rank.view.netdevs)
        if (firstAddress(netdev) && netdev.name != "lo")
            names.push_back(netdev.name);
    return names.empty() ? "only the loopback has an address" : "those with an address are " + quotedList(names, 5);
}

const Rule rules::ifnameNoMatch{
    .text = {"ifname-no-match", "NCCL_SOCKET_IFNAME matches no interface with an address",
             "Ranks find each other over TCP, even on pure InfiniBand. The value replaces NCCL's defaults, with no "
             "fallback. `eth0` suits a Pod, but a container under Slurm shares the host's network and its names.",
             "export NCCL_SOCKET_IFNAME=eth0", "export NCCL_SOCKET_IFNAME=eno3", "dgx-roce"},
    .onJob = {checkIfnameNoMatch, Needs::JobAndNodes, Scope::AnyJob, Library::Nccl},
    .onLog = {Stage::StartUp, logs::checkNoInterface, fixToManagementInterface},
    .leadsTo = {&startFails}};

const Rule rules::ifnameVirtual{
    .text = {"ifname-virtual", "NCCL will use the loopback, a container bridge or another interface that leads nowhere",
             "NCCL takes the first interface that qualifies, and never tests it. An exclusion list replaces the "
             "built-in one, so `^docker0` lets `lo` come first. Container bridges and BMC links qualify by default.",
             "export NCCL_SOCKET_IFNAME=^docker0", "export NCCL_SOCKET_IFNAME=ens5", "tcp"},
    .onJob = {checkIfnameVirtual, Needs::JobAndNodes, Scope::BetweenNodes, Library::Nccl},
    .onLog = {Stage::StartUp, logs::checkVirtualInterfaces, fixToManagementInterface},
    .leadsTo = {&bootstrapUnreachable, &initStuck}};

const Rule rules::ifnameOnFabric{
    .text =
        {"ifname-on-fabric", "The bootstrap interface is a fabric port that the other nodes cannot reach by IP",
         "Left alone, NCCL prefers interfaces named `ib*`, whether or not IP works between them. The bootstrap carries "
         "little data and has no say in which RDMA port is used, so the management network is the right place for it."},
    .onJob = {checkIfnameOnFabric, Needs::JobAndNodes, Scope::BetweenNodes, Library::Nccl},
    .onLog = {Stage::StartUp, logs::checkBootstrapAddresses, fixToManagementInterface},
    .leadsTo = {&bootstrapUnreachable, &initStuck}};

const Rule rules::bootstrapUnreachable{
    .text = {"bootstrap-unreachable", "The ranks cannot reach each other's bootstrap address",
             "Before 2.28, NCCL takes an interface that is down as long as it has an address. A link-local IPv6 "
             "address is also enough to qualify, though no other network can reach it."},
    .onJob = {checkBootstrapUnreachable, Needs::Nodes, Scope::BetweenNodes, Library::Nccl},
    .onLog = {Stage::StartUp, logs::checkConnections},
    .leadsTo = {&bootstrapUnreachable, &initStuck},
    .isLastResort = true};

const Rule rules::addressDuplicate{.text = {"address-duplicate",
                                            "Several nodes have the same bootstrap or rail address",
                                            "The usual cause is a cloned image with a static address. It is only a "
                                            "note when they may be one machine that was probed under several names."},
                                   .onJob = {checkAddressDuplicate, Needs::Nodes, Scope::BetweenNodes, Library::Nccl},
                                   .leadsTo = {&bootstrapUnreachable, &initStuck}};

const Rule rules::ifnameManagement{
    .text = {"ifname-management", "On Slingshot, NCCL will bootstrap on the management network",
             "On HPE Cray systems the management interface comes first in the kernel's order, and is not meant to join "
             "compute nodes. Name the Slingshot interfaces, which most sites call `hsn`.",
             "export NCCL_NET_GDR_LEVEL=PHB", "export NCCL_SOCKET_IFNAME=hsn", "lumi-slingshot"},
    .onJob = {checkIfnameManagement, Needs::JobAndNodes, Scope::BetweenNodes, Library::Nccl},
    .leadsTo = {&bootstrapUnreachable, &initStuck}};

const Rule rules::ifnamePublic{
    .text = {"ifname-public", "NCCL will bootstrap on a public address, though a private network joins the nodes",
             "NCCL's sockets are not authenticated, and use any free port. Clouds often put the default route on the "
             "interface that faces the Internet, and a firewall in front of it."},
    .onJob = {checkIfnamePublic, Needs::JobAndNodes, Scope::BetweenNodes, Library::Nccl},
    .isLastResort = true};

const Rule rules::subnetOverlap{
    .text = {"subnet-overlap",
             "An Ethernet interface that the job uses shares its subnet with another on the same node",
             "Linux answers and sends through whichever interface its routing table names first, whatever address NCCL "
             "has bound. RoCE rails in one subnet work only with a routing rule for each source address."},
    .onJob = {checkSubnetOverlap, Needs::Nodes, Scope::BetweenNodes},
    .leadsTo = {&completionError, &qpConnectFailed}};

} // namespace weft
