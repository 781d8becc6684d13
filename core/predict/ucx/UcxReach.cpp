#include "predict/ucx/UcxReach.h"

#include "catalog/Releases.h"
#include "fabric/Interfaces.h"
#include "predict/ucx/UcxDeviceNames.h"

#include <fmt/format.h>

namespace weft {
namespace {

// Of a path from one port, from the worst to the best. UCX takes a stranded one, and nothing arrives.
enum class Passage : std::uint8_t { Refused, Stranded, Unknown, Arrives };
enum class Obstacle : std::uint8_t { None, OtherKind, OtherSubnet, OnlyDefaultRoute, NoRoute, UnroutableGid };

struct UcxPath {
    Passage passage = Passage::Arrives;
    Obstacle obstacle = Obstacle::None;
};

constexpr double fastestUcxTcp = 17.6; // Gb/s, as UCX_TCP_MAX_BW rates any interface

// Next door in its subnet, unless that only holds the node and its router.
Address twinAddress(const Prefix& own) {
    const int hostBits = (own.address.isV4() ? 32 : 128) - own.length;
    Address twin = own.address;
    twin.bytes.back() ^= static_cast<std::uint8_t>(hostBits > 2 ? 1 : hostBits == 2 ? 4 : 2);
    return twin;
}

bool covers(const Prefix& subnet, const Address& address) {
    return subnet.address.isV4() == address.isV4() && subnet.contains(address);
}

// The longest prefix that leads to `to`, through `netdev` or with none through any interface. -1 when nothing does.
int longestRoute(const Node& node, const Netdev* netdev, const Address& to) {
    int longest = -1;
    for (const Netdev& each : netdev ? std::span(netdev, 1) : items(node.netdevs))
        for (const Prefix& own : items(each.addresses))
            longest = std::max(longest, covers(own, to) ? own.length : -1);
    for (const Route& route : items(node.routes))
        if ((!netdev || route.netdev == netdev->name) && covers(route.to, to))
            longest = std::max(longest, route.to.length);
    return longest;
}

// One end of a RoCE path.
struct RoceEnd {
    const Gid* gid = nullptr;
    const Netdev* netdev = nullptr;
    const Prefix* address = nullptr; // the interface's, for the GID; or else its first real one

    RoceEnd(const View& view, const UcxPort& opened) {
        gid = view.seesNodeGids && opened.gidIndex.chosen() ? opened.port->gid(opened.gidIndex.value) : nullptr;
        if (!gid)
            return;
        netdev = gid->netdev ? view.node->netdev(*gid->netdev) : view.node->netdevOf(*opened.port);
        for (const Prefix& own : netdev ? items(netdev->addresses) : std::span<const Prefix>())
            if ((!address && !own.address.isLinkLocal()) || (own.address == gid->value && gid->isOfAddress()))
                address = &own;
    }
};

class UcxReacher {
public:
    UcxReacher(const OpenedUcx& own, const OpenedUcx* peer)
        : m_own(own), m_peer(peer ? *peer : own), m_settings(*own.settings), m_choices(own.choices) {}

    UcxChoices reach() && {
        if (m_choices.start.fails() || !m_settings.doubt.empty())
            m_choices.network = {m_choices.start.outcome, {}, m_choices.start.reason};
        else if (m_peer.choices.start.fails())
            fail({.what = "UCX does not start on the peer"});
        else
            chooseNetwork();
        if (m_choices.cause)
            std::erase_if(m_choices.flaws, [this](const UcxFlaw& flaw) { return flaw.what == m_choices.cause->what; });
        return std::move(m_choices);
    }

private:
    bool isTwin() const { return &m_peer == &m_own; }

    void fail(UcxFlaw cause) {
        m_choices.network = {Outcome::Fails, {}, cause.what};
        m_choices.cause = std::move(cause);
    }

    // What UCX's own test says of a RoCE v2 peer.
    Obstacle testOf(const RoceEnd& here, const Address& to) const {
        const Node& node = *m_own.view.node;
        if (m_settings.test == UcxSettings::Test::Subnet) {
            const std::uint64_t bits = to.isV4() ? 32 : 128;
            const int detected = here.gid->isOfAddress() && here.address ? here.address->length : 0;
            const int length =
                m_settings.prefixLength ? static_cast<int>(std::min(bits, *m_settings.prefixLength)) : detected;
            return covers({here.gid->value, length}, to) ? Obstacle::None : Obstacle::OtherSubnet;
        }
        if (m_settings.test == UcxSettings::Test::None || !here.gid->isOfAddress() || !node.routes)
            return Obstacle::None;
        const int longest = longestRoute(node, here.netdev, to);
        if (longest == 0 && m_settings.release.has(ucxIgnoresDefaultRoutes))
            return Obstacle::OnlyDefaultRoute;
        const bool isOutdone = m_settings.release.has(ucxWantsBestRoute) && longest < longestRoute(node, nullptr, to);
        return longest < 0 || isOutdone ? Obstacle::NoRoute : Obstacle::None;
    }

    UcxPath rocePath(const UcxPort& from, const UcxPort& to) const {
        const RoceEnd here(m_own.view, from);
        const RoceEnd there(m_peer.view, to);
        if (!here.gid || !there.gid || !here.gid->type || !there.gid->type || !here.netdev || !here.netdev->addresses)
            return {Passage::Unknown};
        const bool isV2 = here.gid->type == GidType::V2;
        const bool isAlike =
            here.gid->type == there.gid->type && (!isV2 || here.gid->value.isV4() == there.gid->value.isV4());
        if (!isAlike)
            return {Passage::Refused, Obstacle::OtherKind};
        const auto farAddress = !there.address
                                    ? std::nullopt
                                    : std::optional(isTwin() ? twinAddress(*there.address) : there.address->address);
        const Address target = isTwin() && there.gid->isOfAddress() && farAddress ? *farAddress : there.gid->value;
        if (const Obstacle obstacle = isV2 ? testOf(here, target) : Obstacle::None; obstacle != Obstacle::None)
            return {Passage::Refused, obstacle};
        if (!here.address || !farAddress || covers(*here.address, *farAddress))
            return {};
        if (!here.gid->isRoutable())
            return {Passage::Stranded, Obstacle::UnroutableGid};
        if (!m_own.view.node->routes)
            return {m_settings.test == UcxSettings::Test::Route ? Passage::Unknown : Passage::Arrives};
        return longestRoute(*m_own.view.node, here.netdev, target) < 0 ? UcxPath{Passage::Stranded, Obstacle::NoRoute}
                                                                       : UcxPath{};
    }

    UcxPath pathBetween(const UcxPort& from, const UcxPort& to) const {
        if (from.port->linkLayer != to.port->linkLayer || to.staysInside)
            return {Passage::Refused, Obstacle::OtherKind};
        return from.port->linkLayer == LinkLayer::Ethernet ? rocePath(from, to) : UcxPath{};
    }

    // The peer's port in the same place is tried first, and gives the reason when none is better.
    UcxPath bestPathFrom(std::size_t place) const {
        const auto& theirs = m_peer.choices.ports;
        if (theirs.empty())
            return {m_peer.portDoubt.empty() ? Passage::Refused : Passage::Unknown, Obstacle::OtherKind};
        const UcxPort& from = m_own.choices.ports[place];
        UcxPath best = pathBetween(from, theirs[place % theirs.size()]);
        for (std::size_t step = 1; step < theirs.size() && best.passage < Passage::Unknown; ++step)
            if (const UcxPath path = pathBetween(from, theirs[(place + step) % theirs.size()]);
                path.passage > best.passage &&
                (path.passage != Passage::Stranded || best.obstacle == Obstacle::OtherKind))
                best = path;
        return best;
    }

    UcxFlaw unroutableGid(const UcxPort& opened) const {
        constexpr auto ofGid = UcxFlaw::Kind::Gid;
        const Gid& gid = *opened.port->gid(opened.gidIndex.value);
        const char* kind = gid.type == GidType::V2 ? "link-local" : "RoCE v1";
        const auto gids = items(opened.port->gids);
        const auto better = std::ranges::find_if(gids, &Gid::isRoutable);
        UcxFlaw flaw{ofGid, ucxGidVariable,
                     m_settings.gidIndex
                         ? fmt::format("`UCX_IB_GID_INDEX` names a {} entry, which crosses no router", kind)
                         : fmt::format("UCX takes a {} GID, which crosses no router", kind),
                     Fix{"give the rail a routable address"}};
        if (better == gids.end())
            return flaw;
        const bool picksIt = better->value.isV4() || m_settings.release.has(ucxShunsLinkLocalGids);
        if (m_settings.gidIndex && picksIt)
            return ucxFlaw(ofGid, ucxGidVariable, flaw.what, "remove it: UCX picks a routable entry itself",
                           std::nullopt);
        if (!m_settings.gidIndex && m_settings.release.has(ucxFiltersGidsBySubnet))
            return ucxFlaw(ofGid, ucxSubnetsVariable, flaw.what, "rule those entries out", "^fe80::/10");
        return ucxFlaw(ofGid, ucxGidVariable, flaw.what, "name the routable entry", std::to_string(better->index));
    }

    UcxFlaw flawOf(Obstacle obstacle, const UcxPort& port) const {
        constexpr auto ofRoute = UcxFlaw::Kind::Route;
        switch (obstacle) {
        case Obstacle::UnroutableGid: return unroutableGid(port);
        case Obstacle::OtherSubnet:
            return ucxFlaw(ofRoute, m_settings.testVariable,
                           quote(m_settings.testVariable) +
                               " rules out peers in other subnets, and these rails are routed",
                           "remove it", std::nullopt);
        case Obstacle::OnlyDefaultRoute:
            return ucxFlaw(ofRoute, ucxReachVariable,
                           "UCX 1.19 does not count default routes, and the rails have no others", "turn its test off",
                           "all");
        case Obstacle::NoRoute:
            return {ofRoute, "", "no route leads through the rails to the peer's, or a better one leads elsewhere",
                    Fix{"add a route to the other nodes' subnet on each rail"}};
        default:
            return {UcxFlaw::Kind::Gid, "",
                    "UCX opens no port of the same kind, RoCE version and address family on the peer",
                    Fix{"make the nodes' ports and GID tables alike"}};
        }
    }

    // The best passage of any port. Ports that are worse off leave a flaw; with no better one, it is the cause.
    Passage surveyPorts(std::optional<UcxFlaw>& cause) {
        Passage best = Passage::Refused;
        std::optional<UcxFlaw> stranded;
        for (std::size_t place = 0; place < m_own.choices.ports.size(); ++place) {
            const UcxPort& port = m_own.choices.ports[place];
            if (!m_settings.transports.carriesRdmaOn(port.isMlx5) || port.staysInside)
                continue;
            const UcxPath path = bestPathFrom(place);
            best = std::max(best, path.passage);
            m_choices.ports[place].reaches = path.passage == Passage::Arrives;
            auto& flaw = path.passage == Passage::Stranded ? stranded : cause;
            if (path.passage > Passage::Stranded)
                continue;
            if (!flaw)
                flaw = flawOf(path.obstacle, port);
            flaw->devices.push_back(port.label());
        }
        if (cause && !cause->devices.empty() && !m_own.noRdma && best > Passage::Stranded && !cause->variable.empty()) {
            m_choices.flaws.push_back(*cause);
            m_choices.flaws.back().effect = idleUcxPorts;
            m_choices.flaws.back().idlesPorts = true;
        }
        if (stranded && best == Passage::Stranded) {
            cause = std::move(stranded);
        } else if (stranded) {
            stranded->effect = "a connection that UCX puts on such a port times out";
            m_choices.flaws.push_back(std::move(*stranded));
        }
        return best;
    }

    bool hasInnerDataPort() const {
        return std::ranges::any_of(m_own.choices.ports, [this](const UcxPort& port) {
            return port.staysInside && m_settings.transports.carriesRdmaOn(port.isMlx5);
        });
    }

    // To UCX they are InfiniBand ports in the peer's subnet, so it takes them before TCP.
    void failOnInnerPorts(UcxFlaw cause) {
        std::erase_if(m_choices.flaws, [&cause](const UcxFlaw& flaw) { return flaw.what == cause.what; });
        cause.what += "; UCX is left with ports that lead only to the node's own NVSwitches";
        fail(std::move(cause));
    }

    Choice<std::string> tcpWay() const {
        const auto farEnd = [this](const Netdev& netdev) -> const Prefix* {
            const auto& theirs = m_peer.choices.interfaces;
            const auto found = std::ranges::find(theirs, netdev.name, &Netdev::name);
            return found == theirs.end() ? nullptr : ucxAddressOn(**found, m_settings);
        };
        const auto leadsNowhere = [&](const Netdev& netdev) {
            const Prefix* far = isTwin() || !m_own.view.seesNodeNetwork ? nullptr : farEnd(netdev);
            const Address& own = ucxAddressOn(netdev, m_settings)->address;
            return whyVirtual(netdev) && (far ? far->address == own : !own.isLinkLocal());
        };
        std::vector<const Netdev*> outward = m_own.choices.interfaces;
        std::erase_if(outward,
                      [this](const Netdev* netdev) { return ucxAddressOn(*netdev, m_settings)->address.isLoopback(); });
        if (outward.empty() || (m_peer.choices.interfaces.empty() && m_peer.interfaceDoubt.empty()))
            return {m_own.interfaceDoubt.empty() ? Outcome::Fails : Outcome::Unknown, {}, m_own.interfaceDoubt};
        // A large message takes the two fastest, unless one is under a quarter of the other.
        const auto speedOf = [](const Netdev* netdev) { return std::min(netdev->speed.value_or(0), fastestUcxTcp); };
        std::ranges::sort(outward, {},
                          [&](const Netdev* one) { return std::pair(-speedOf(one), std::string_view(one->name)); });
        const auto deadEnd = std::ranges::find_if(outward, [&](const Netdev* netdev) { return leadsNowhere(*netdev); });
        if (deadEnd == outward.end())
            return {Outcome::Chosen, {}, {}};
        const std::string which = quote((*deadEnd)->name) + " for TCP, which has the same address on every node";
        if (outward.size() > 1 && (!(*deadEnd)->speed || !outward.front()->speed))
            return {Outcome::Unknown, {}, "UCX may take " + which};
        if (deadEnd - outward.begin() > 1 || 4 * speedOf(*deadEnd) < speedOf(outward.front()))
            return {Outcome::Chosen, {}, {}};
        return {Outcome::Fails, (*deadEnd)->name, "UCX takes " + which};
    }

    // RC has no way to make its first contact.
    bool lacksSetUpTransport(bool isMlx5, bool hasTcp) const {
        using enum UcxTransports::Use;
        const UcxTransports& transports = m_settings.transports;
        return transports.useOn("rc", isMlx5) == Data && transports.useOn("ud", isMlx5) == Off &&
               !(m_settings.release.has(ucxSetsUpOverAnyTransport) &&
                 (hasTcp || transports.useOn("dc", isMlx5) != Off));
    }

    void chooseRdma(Passage passage, const Choice<std::string>& tcp) {
        using enum UcxTransports::Use;
        const UcxTransports& transports = m_settings.transports;
        const bool isMlx5 = m_own.choices.ports.empty() || std::ranges::any_of(m_own.choices.ports, &UcxPort::isMlx5);
        const bool isOnlyUd = transports.useOn("rc", isMlx5) != Data && transports.useOn("dc", isMlx5) != Data;
        const bool mayFallToTcp = m_own.choices.ports.empty() && !tcp.fails();
        if (lacksSetUpTransport(isMlx5, !tcp.fails()) && !mayFallToTcp)
            fail({UcxFlaw::Kind::Transports, ucxTransportsVariable,
                  "`UCX_TLS` allows RC, but not UD, with which RC sets its connections up",
                  Fix{"allow `ud`; the names `rc`, `rc_v` and `rc_x` bring it, and `rc_verbs` and `rc_mlx5` do not"}});
        else if (passage == Passage::Unknown)
            m_choices.network = {Outcome::Unknown,
                                 {},
                                 !m_own.portDoubt.empty() ? m_own.portDoubt
                                 : !m_own.view.seesNodeGids
                                     ? "the container's GIDs and routes were not seen"
                                     : "the rails' GIDs, addresses and routes were not all seen"};
        else if (isOnlyUd && tcp.chosen() && !m_settings.release.has(ucxSendsBulkOverUd))
            m_choices.network = {Outcome::Unknown, {}, "short messages go over UD, and long ones may go over TCP"};
        else
            m_choices.network = {Outcome::Chosen, "rdma",
                                 m_choices.reachingPorts() == m_choices.ports.size()
                                     ? "each RDMA port that it opens reaches the peer"
                                     : fmt::format("of the {} ports that it opens, {} can reach the peer",
                                                   m_choices.ports.size(), m_choices.reachingPorts())};
    }

    void chooseNetwork() {
        std::optional<UcxFlaw> noRdma = m_own.noRdma;
        Passage passage = surveyPorts(noRdma);
        if (!m_own.portDoubt.empty() && m_settings.transports.carriesRdmaOn(true))
            passage = std::max(passage, Passage::Unknown);
        const Choice<std::string> tcp = tcpWay();
        if (passage > Passage::Stranded)
            return chooseRdma(passage, tcp);
        if (passage == Passage::Stranded)
            return fail(*noRdma);
        if (noRdma && hasInnerDataPort())
            return failOnInnerPorts(*noRdma);
        if (tcp.fails() && !tcp.value.empty())
            return fail({UcxFlaw::Kind::Devices, ucxDevicesVariable, tcp.reason,
                         Fix{"name the interface that joins the nodes in `UCX_NET_DEVICES`"}});
        if (tcp.fails() || m_settings.transports.useOf("tcp") != UcxTransports::Use::Data)
            return fail(noRdma && !m_own.noRdma ? *noRdma : whyNothingLeaves(m_own));
        m_choices.cause = noRdma;
        m_choices.network = {tcp.outcome, "tcp",
                             !tcp.chosen() ? tcp.reason
                             : noRdma      ? noRdma->what
                                           : "the job has no active RDMA port"};
    }

    const OpenedUcx& m_own;
    const OpenedUcx& m_peer;
    const UcxSettings& m_settings;
    UcxChoices m_choices;
};

} // namespace

UcxChoices reachWithUcx(const OpenedUcx& own, const OpenedUcx* peer) { return UcxReacher(own, peer).reach(); }

} // namespace weft
