#include "catalog/Releases.h"
#include "rules/Checks.h"

#include "fabric/Interfaces.h"
#include "fabric/Ring.h"
#include "predict/nccl/Doubts.h"
#include "predict/nccl/Plugin.h"

#include <fmt/format.h>

#include <utility>

// What the rails' addresses show of their cables.
namespace weft {
namespace {

std::optional<Prefix> subnetOfRail(const Nic& nic) {
    const Prefix* own = nic.netdev ? firstAddress(*nic.netdev) : nullptr;
    return own && !own->address.isLinkLocal() ? std::optional(own->network()) : std::nullopt;
}

// Its switches then say more than its addresses can.
bool hasSwappedCables(const Wiring& wiring, const Node& node) {
    const WiredHost* host = wiring.host(node.name);
    return host && std::ranges::any_of(host->links, [&](std::size_t link) {
               const auto fault = wiring.links[link].fault;
               return fault && wiring.faults[*fault].kind == WiringFault::Kind::Swapped;
           });
}

void checkRailsSwapped(const PredictedJob& predicted, Reporter& reporter) {
    reportWiringFaults(predicted, reporter, {WiringFault::Kind::Swapped});
    std::map<Prefix, Tally<int>> railsBySubnet;
    const auto isFullBuild = [&](const Rank& rank) {
        return rank.nics->expectedRails == std::ssize(predicted.fabric().rails) && rank.node().seen.in != Place::Pod;
    };
    for (const Rank& rank : predicted.ranks())
        for (const Nic* nic : rank.nics->rails())
            if (const auto subnet = subnetOfRail(*nic);
                subnet && isFullBuild(rank) && nic->isUp() != false && !turnsRdmaOff(rank.view))
                railsBySubnet[*subnet].add(nic->rail);
    if (std::ranges::none_of(railsBySubnet, [](const auto& subnet) { return subnet.second.isMixed(); }) ||
        Ring::find(predicted.fabric()))
        return;
    // With two nodes the vote is tied, and the first node's wiring is taken as the plan.
    const auto usualRail = [&](const Prefix& subnet) {
        for (const Nic& nic : predicted.ranks().size() == 2 ? predicted.ranks().front().nics->nics : std::vector<Nic>())
            if (nic.rail >= 0 && subnetOfRail(nic) == subnet)
                return nic.rail;
        return railsBySubnet.at(subnet).usual();
    };
    for (const Rank& rank : predicted.ranks()) {
        Names swapped;
        std::string seen;
        for (const Nic* nic : isFullBuild(rank) ? rank.nics->rails() : std::vector<const Nic*>()) {
            const auto subnet = subnetOfRail(*nic);
            const auto isInIt = [&](const Nic& other) { return subnetOfRail(other) == subnet; };
            if (!subnet || !railsBySubnet.contains(*subnet) || usualRail(*subnet) == nic->rail ||
                std::ranges::count_if(rank.nics->nics, isInIt) > 1)
                continue;
            swapped.push_back(nic->name);
            seen = fmt::format("{} is in {}, where other nodes have {}", quote(nic->label), subnet->text(),
                               quote(predicted.fabric().rails.at(static_cast<std::size_t>(usualRail(*subnet)))));
        }
        if (swapped.size() > 1 && !hasSwappedCables(predicted.wiring(), rank.node()))
            reporter.add(
                {.message = quotedList(swapped) + " are on each other's subnets",
                 .devices = swapped,
                 .effect = "traffic meant to stay on one rail crosses the spine, or is lost where rails are not joined",
                 .fix = Fix{"swap the cables or the addresses back"}},
                rank, seen);
    }
}

// The live RoCE rails that the job uses, each with its address.
std::vector<std::pair<const Nic*, Prefix>> addressedRailsInUse(const Rank& rank) {
    std::vector<std::pair<const Nic*, Prefix>> rails;
    for (const PortChoice& choice : rank.choices.ports)
        if (const Nic& nic = rank.nicOf(*choice.port);
            nic.rail >= 0 && nic.technology == Technology::Roce && rank.view.seesNodeGids && subnetOfRail(nic))
            rails.emplace_back(&nic, *firstAddress(*nic.netdev));
    return rails;
}

void checkRailUnreachable(const PredictedJob& predicted, Reporter& reporter) {
    // Only a probe shows every routing table. A gateway is taken to lead to the other nodes.
    const auto isShutIn = [](const Node& node, const Netdev& netdev) {
        return node.routes && node.routingRules && !netdev.master && !hasGateway(node, netdev);
    };
    std::map<int, Tally<Prefix>> subnetsByRail;
    std::map<std::pair<int, Prefix>, std::pair<const Node*, Address>> examples;
    for (const Rank& rank : predicted.ranks()) {
        for (const auto& [nic, own] : addressedRailsInUse(rank)) {
            if (!isShutIn(rank.node(), *nic->netdev) ||
                rank.nics->expectedRails != std::ssize(predicted.fabric().rails))
                continue;
            subnetsByRail[nic->rail].add(own.network());
            examples.try_emplace({nic->rail, own.network()}, &rank.node(), own.address);
        }
    }
    if (std::ranges::none_of(subnetsByRail, [](const auto& rail) { return rail.second.isMixed(); }) ||
        Ring::find(predicted.fabric()))
        return;
    std::map<int, Prefix> usual;
    for (const auto& [rail, subnets] : subnetsByRail)
        usual[rail] = subnets.usual();
    for (const Rank& rank : predicted.ranks()) {
        for (const auto& [nic, own] : addressedRailsInUse(rank)) {
            const auto isItsSubnet = [subnet = own.network()](const auto& rail) { return rail.second == subnet; };
            if (!examples.contains({nic->rail, own.network()}) || std::ranges::any_of(usual, isItsSubnet))
                continue;
            const auto& [peer, address] = examples.at({nic->rail, usual.at(nic->rail)});
            if (lacksRouteTo(rank.node(), *nic->netdev, address))
                reporter.add(
                    {.message = fmt::format("{} has no route to the same rail of other nodes", quote(nic->label)),
                     .devices = {nic->label},
                     .effect = "connections between them on that rail will fail",
                     .fix = Fix{"put both ends of a cable in one subnet, or add a route through the rail's router"}},
                    rank, fmt::format("it is {}, and {} has {}", own.text(), printable(peer->name), address.text()));
        }
    }
}

// Of the whole snapshot, since two nodes at opposite sides of a ring show nothing by themselves.
std::optional<Ring> ringOf(const PredictedJob& predicted) {
    return predicted.ranks().size() > 1 ? Ring::find(predicted.fabric()) : std::nullopt;
}

bool usesOwnTransport(const Rank& rank) { return rank.choices.network.value == "IB" && rank.view.seesNodeGids; }

using RanksByNode = std::map<const NodeNics*, const Rank*>;

RanksByNode ranksOnRing(const PredictedJob& predicted, const Ring& ring) {
    RanksByNode ranks;
    for (const Rank& rank : predicted.ranks())
        if (usesOwnTransport(rank) && !ring.portsOf(*rank.nics).empty())
            ranks.emplace(rank.nics, &rank);
    return ranks;
}

void checkCableMissing(const PredictedJob& predicted, Reporter& reporter) {
    const auto ring = ringOf(predicted);
    const RanksByNode ranks = ring ? ranksOnRing(predicted, *ring) : RanksByNode();
    for (const auto& [node, rank] : ranks) {
        auto joined = ring->neighboursOf(*node);
        joined.push_back(node);
        const auto stranger =
            std::ranges::find_if(ranks, [&joined](const auto& other) { return !contains(joined, other.first); });
        if (stranger == ranks.end())
            continue;
        const std::string* algorithm = rank->view.text("NCCL_ALGO");
        const bool mayKeepToNeighbours = !predicted.hasJob() ||
                                         predicted.job().nodeCount.value_or(INT32_MAX) < std::ssize(ranks) ||
                                         (algorithm && equalIgnoringCase(*algorithm, "Ring"));
        reporter.add({.severity = mayKeepToNeighbours ? Severity::Warning : Severity::Error,
                      .message = "the nodes are cabled without a switch, and some have no cable between them",
                      .effect = "a node forwards no RDMA, so a connection between those will time out",
                      .fix = Fix{"keep a job to nodes that are all cabled to each other, or add a switch"}},
                     *rank, "no subnet in common with " + printable(stranger->second->node().name));
    }
}

// NCCL starts from the same place in the list of ports on both nodes.
struct Pairing {
    bool alwaysMeets = true;   // each port is cabled to its counterpart
    bool oneEndMeets = true;   // of each two counterparts, one at least faces the other node
    std::string firstMismatch; // as evidence
};

Pairing pairingOf(const Ring& ring, const Rank& rank, const Rank& peer) {
    Pairing pairing;
    for (std::size_t i = 0; i < std::min(rank.choices.ports.size(), peer.choices.ports.size()); ++i) {
        const Nic& near = rank.nicOf(*rank.choices.ports[i].port);
        const Nic& far = peer.nicOf(*peer.choices.ports[i].port);
        const RingPort* nearEnd = ring.port(*rank.nics, near);
        const RingPort* farEnd = ring.port(*peer.nics, far);
        if (!nearEnd || !farEnd || nearEnd->address.contains(farEnd->address.address))
            continue;
        if (std::exchange(pairing.alwaysMeets, false))
            pairing.firstMismatch = fmt::format("{} has no cable to {} of {}", quote(near.label), quote(far.label),
                                                printable(peer.node().name));
        pairing.oneEndMeets &= nearEnd->peer == peer.nics || farEnd->peer == rank.nics;
    }
    return pairing;
}

constexpr const char* subnetRouting = "NCCL_IB_SUBNET_AWARE_ROUTING";
constexpr const char* subnetPrefixLength = "NCCL_IB_SUBNET_PREFIX_LEN";

Finding ringFinding(Severity severity, std::string message, Fix fix, Span where = {}) {
    return {.severity = severity,
            .message = std::move(message),
            .where = std::move(where),
            .effect = "NCCL pairs ports that share no cable, and the connection times out",
            .fix = std::move(fix)};
}

std::optional<Finding> faultOfRingSettings(const Ring& ring, const View& view) {
    if (!view.nccl.has(routesBySubnet))
        return ringFinding(Severity::Error,
                           fmt::format("a ring without a switch needs `{}=1`, which NCCL {} does not have",
                                       subnetRouting, view.nccl.text()),
                           {"use NCCL 2.30.7 or later; two nodes can instead each name the ports that face the other"});
    if (view.integer(subnetRouting).value_or(0) == 0)
        return ringFinding(Severity::Error, fmt::format("a ring without a switch needs `{}=1`", subnetRouting),
                           fixBySetting("let NCCL find the port that faces each peer", subnetRouting, "1"),
                           spanOf(view, subnetRouting));
    const auto length = view.integer(subnetPrefixLength).value_or(usualSubnetPrefixLength);
    if (length < 1 || length > 32 || !ring.isToldApartBy(static_cast<int>(length)))
        return ringFinding(
            Severity::Error,
            fmt::format("NCCL compares {} bits of each address, which do not tell the cables apart", length),
            ring.isToldApartBy(ring.prefixLength())
                ? fixBySetting("name the subnets' length", subnetPrefixLength, std::to_string(ring.prefixLength()))
                : Fix{"give each cable an IPv4 /24 of its own"},
            spanOf(view, subnetPrefixLength));
    if (pluginSign(view) == PluginSign::OnNode && !asksForBuiltInNetwork(view))
        return ringFinding(Severity::Warning,
                           "a network plugin may replace the transport that knows the ring's subnets",
                           fixBySetting("load none", "NCCL_NET_PLUGIN", "none"));
    return std::nullopt;
}

std::optional<Finding> findingOnRing(const PredictedJob& predicted, const Ring& ring, const View& view,
                                     const Pairing& pairing) {
    if (auto fault = predicted.hasJob() ? faultOfRingSettings(ring, view) : std::nullopt)
        return fault;
    // A fused device tells the peer of both its ports, and a single port only of itself.
    if (!pairing.oneEndMeets && (!predicted.hasJob() || view.integer("NCCL_IB_MERGE_NICS") == 0))
        return ringFinding(Severity::Warning, "the ring's cables do not all run the same way round",
                           {"cable the first socket of each node to the second of the next"});
    if (predicted.job().nccl)
        return std::nullopt;
    return Finding{.severity = Severity::Note,
                   .message = "the nodes form a ring without a switch",
                   .effect = fmt::format("a job on it needs NCCL 2.30.7 or later, and `{}=1`", subnetRouting)};
}

void checkRingUnrouted(const PredictedJob& predicted, Reporter& reporter) {
    const auto ring = ringOf(predicted);
    if (!ring)
        return;
    const RanksByNode ranks = ranksOnRing(predicted, *ring);
    for (const Rank& rank : predicted.ranks()) {
        if (!ranks.contains(rank.nics)) {
            if (rank.choices.network.chosen() && rank.choices.network.value != "Socket")
                reporter.unchecked("in a ring without a switch, the ports of a plugin or a Pod are not predicted",
                                   &rank);
            continue;
        }
        if (const auto why = whyComputed(rank.view, {subnetRouting, subnetPrefixLength})) {
            reporter.unchecked(*why, &rank);
            continue;
        }
        for (const NodeNics* neighbour : ring->neighboursOf(*rank.nics)) {
            const Pairing pairing =
                ranks.contains(neighbour) ? pairingOf(*ring, rank, *ranks.at(neighbour)) : Pairing();
            if (auto finding =
                    pairing.alwaysMeets ? std::nullopt : findingOnRing(predicted, *ring, rank.view, pairing)) {
                const bool isFault = finding->severity != Severity::Note;
                reporter.add(std::move(*finding), rank, isFault ? pairing.firstMismatch : "");
            }
        }
    }
}

} // namespace

const Rule rules::railsSwapped{
    .text = {"rails-swapped", "A rail is in the leaf, or on the subnet, that the other nodes use for a different rail",
             "NCCL pairs the first NIC of one node with the first of the next. Weft sees a swap in a scan of the "
             "fabric or the LLDP neighbours, and without those only where each rail has a subnet of its own."},
    .onJob = {checkRailsSwapped, Needs::Nodes, Scope::OnFabric},
    .leadsTo = {&completionError, &qpConnectFailed}};

const Rule rules::railUnreachable{
    .text = {"rail-unreachable", "A RoCE rail is in another subnet than on other nodes, and has no route to theirs",
             "RoCE v2 finds its next hop in the routes of the port's own interface, so the management network's "
             "default route does not help. On a direct cable the usual cause is a slip in one of the two addresses."},
    .onJob = {checkRailUnreachable, Needs::Nodes, Scope::OnFabric}};

const Rule rules::cableMissing{
    .text =
        {"cable-missing", "Nodes that are cabled without a switch are not all cabled to each other",
         "RDMA crosses one cable, and NCCL connects more pairs than the neighbours of its ring. With two sockets on "
         "each node, three nodes are the most that work without a switch. Weft sees a cable as a subnet of two nodes."},
    .onJob = {checkCableMissing, Needs::Nodes, Scope::OnFabric}};

const Rule rules::ringUnrouted{
    .text = {"ring-unrouted", "In a ring without a switch, NCCL will pair ports that share no cable",
             "NCCL pairs the first port of one node with the first of the next, but in a ring each port reaches one "
             "neighbour. From 2.30.7, NCCL_IB_SUBNET_AWARE_ROUTING=1 makes it take the port that is in the peer's "
             "subnet. It compares 24 bits, or as many as NCCL_IB_SUBNET_PREFIX_LEN says."},
    .onJob = {checkRingUnrouted, Needs::Nodes, Scope::OnFabric, Library::Nccl}};

} // namespace weft
