#include "predict/ucx/UcxDevices.h"

#include "catalog/PeerMemory.h"
#include "catalog/Releases.h"
#include "catalog/UcxCards.h"
#include "fabric/Roles.h"
#include "predict/ucx/UcxDeviceNames.h"
#include "predict/ucx/UcxGid.h"

#include <fmt/format.h>

namespace weft {
namespace {

using FlawKind = UcxFlaw::Kind;

// AMD's driver has its peer memory built in.
bool lacksGpuDirect(const Node& node) {
    return node.modules && !peerMemoryModule(*node.modules) && !contains(*node.modules, "amdgpu") &&
           node.dmabuf == false;
}

class UcxOpener {
public:
    UcxOpener(const View& view, const UcxSettings& settings)
        : m_view(view), m_settings(settings), m_transports(settings.transports), m_opened{view, &settings},
          m_inner(portsToNvSwitches(*view.node)) {}

    OpenedUcx open() && {
        UcxChoices& choices = m_opened.choices;
        choices.release = m_settings.release;
        choices.missingCopier = missingCopier();
        openPorts();
        openInterfaces();
        choices.deviceDoubt = m_opened.portDoubt.empty() ? m_opened.interfaceDoubt : m_opened.portDoubt;
        noteFlaws();
        if (!hasDataPort(false) && m_opened.portDoubt.empty())
            m_opened.noRdma = hasDataPort(true) ? whyOnlyInnerPorts() : whyNoRdma();
        start();
        return std::move(m_opened);
    }

private:
    std::string missingCopier() const {
        const auto allows = [this](const char* name) { return m_transports.useOf(name) == UcxTransports::Use::Data; };
        const bool mayBeOthers =
            items(m_view.node->gpus).empty() && m_settings.transportList.mode == UcxList::Mode::Only;
        const char* copier = m_view.isRccl ? "rocm_copy" : "cuda_copy";
        return allows(copier) || (mayBeOthers && (allows("rocm_copy") || allows("ze_copy"))) ? "" : copier;
    }

    bool hasDataPort(bool mayStayInside) const {
        return std::ranges::any_of(m_opened.choices.ports, [&](const UcxPort& port) {
            return m_transports.carriesRdmaOn(port.isMlx5) && (mayStayInside || !port.staysInside);
        });
    }

    std::optional<UcxFlaw> whyCardsAreDropped() const {
        if (const UcxFlaw* rejected = m_settings.rejectedBy("cards"))
            return *rejected;
        if (m_settings.needsGpuDirect && lacksGpuDirect(*m_view.node))
            return UcxFlaw{FlawKind::Value, "UCX_IB_GPU_DIRECT_RDMA",
                           "`UCX_IB_GPU_DIRECT_RDMA` demands GPUDirect RDMA, which is not available",
                           Fix{loadPeerMemory}};
        return std::nullopt;
    }

    bool hasRoomFor(const Hca& hca) {
        const auto& ports = m_opened.choices.ports;
        return (!ports.empty() && ports.back().hca == &hca) || m_cards++ < m_settings.mostCards;
    }

    void openPort(const Hca& hca, const Port& port, bool areDropped) {
        UcxPort opened{&hca, &port, {}, isMlx5ForUcx(hca, m_settings.release), contains(m_inner, &port)};
        m_livePorts += opened.staysInside ? 0U : 1U;
        if (!m_settings.devices.admits(namesUcxPort(m_settings, hca, port)))
            return;
        m_listedPorts += opened.staysInside ? 0U : 1U;
        if (areDropped || m_transports.openedOn(opened.isMlx5).empty())
            return;
        const auto hasEntry = hasEntryForUcx(m_view, m_settings, port);
        if (isEfa(hca))
            m_opened.portDoubt = "Weft does not predict UCX on EFA";
        else if (!port.state || !port.linkLayer)
            m_opened.portDoubt = "the state of a port was not seen; `ibv_devinfo` prints it";
        else if (!hasEntry)
            m_opened.portDoubt = "whether the entry that `UCX_IB_GID_INDEX` names is filled was not seen";
        else if (!*hasEntry)
            m_withoutEntry.push_back(opened.label());
        else if (!hasRoomFor(hca))
            m_pastLimit.push_back(opened.label());
        else
            m_opened.choices.ports.push_back(
                {&hca, &port, chooseUcxGid(m_view, m_settings, port), opened.isMlx5, opened.staysInside});
    }

    void openPorts() {
        if (!m_view.canOpenDevices)
            return;
        const bool areDropped = whyCardsAreDropped().has_value();
        m_mayHaveUnseenPorts = !m_view.hcas || m_view.node->hcasPartial;
        for (const Hca& hca : m_view.hcas ? std::span(*m_view.hcas) : std::span<const Hca>()) {
            if ((hca.canOpen == false && m_view.seesNodeFiles) || isManagementSubDevice(*m_view.node, hca))
                continue;
            m_mayHaveUnseenPorts |= hca.ports.empty();
            for (const Port& port : hca.ports)
                if (port.state.value_or(PortState::Active) == PortState::Active)
                    openPort(hca, port, areDropped);
        }
        if (m_mayHaveUnseenPorts && !areDropped && !m_transports.openedOn(true).empty() &&
            mayNameUnseenPort(m_view, m_settings))
            m_opened.portDoubt = "the RDMA devices that the job will have were not all seen";
    }

    void openInterfaces() {
        if (m_transports.useOf("tcp") == UcxTransports::Use::Off || m_settings.rejectedBy("interfaces"))
            return;
        for (const Netdev& netdev : m_view.netdevs ? std::span(*m_view.netdevs) : std::span<const Netdev>()) {
            if (!m_settings.devices.admits(contains(m_settings.devices.names, netdev.name)))
                continue;
            const auto isUsable = isUsableForUcx(netdev, m_settings);
            if (!isUsable)
                m_opened.interfaceDoubt = "the addresses of an interface were not seen; `ip addr` prints them";
            else if (*isUsable)
                m_opened.choices.interfaces.push_back(&netdev);
        }
        if (mayNameUnseenInterface(m_view, m_settings))
            m_opened.interfaceDoubt = "the interfaces that the job will have were not all seen";
    }

    UcxFlaw droppedForGid() const {
        UcxFlaw flaw{FlawKind::Gid, ucxGidVariable, "GID entry 0 is empty, and UCX drops such a port",
                     Fix{"bring the port's interface up, with an IPv6 link-local address"}};
        if (m_settings.gidIndex)
            flaw = ucxFlaw(FlawKind::Gid, ucxGidVariable,
                           fmt::format("`UCX_IB_GID_INDEX` is {}, and UCX drops each port that has no such entry",
                                       quote(*m_view.text(ucxGidVariable))),
                           "remove it: UCX picks each port's entry itself", std::nullopt);
        flaw.devices = m_withoutEntry;
        flaw.effect = idleUcxPorts;
        flaw.idlesPorts = true;
        return flaw;
    }

    UcxFlaw droppedForLimit() const {
        UcxFlaw flaw = ucxFlaw(FlawKind::Devices, ucxCardsVariable,
                               fmt::format("UCX opens only the first {} of {} cards", m_settings.mostCards, m_cards),
                               "name only the rails in `UCX_NET_DEVICES`, or raise the limit", std::to_string(m_cards));
        flaw.devices = m_pastLimit;
        flaw.effect = idleUcxPorts;
        flaw.idlesPorts = true;
        return flaw;
    }

    std::optional<UcxFlaw> unknownTransports() const {
        if (m_transports.unknownNames().empty())
            return std::nullopt;
        return UcxFlaw{
            .kind = FlawKind::Transports,
            .variable = ucxTransportsVariable,
            .what = fmt::format("`UCX_TLS` names {}, which UCX does not have", quotedList(m_transports.unknownNames())),
            .fix =
                Fix{m_transports.unknownNames().front().starts_with('^')
                        ? "`^` counts only at the very start, and then for the whole list"
                        : "names are in lower case, without spaces; RoCE uses `rc`, `ud` and `dc`, as InfiniBand does"},
            .effect = "UCX warns, and uses the others"};
    }

    void noteFlaws() {
        auto& flaws = m_opened.choices.flaws;
        flaws = m_settings.oddities;
        for (const auto& [readers, flaw] : m_settings.malformed)
            flaws.push_back(flaw);
        m_missing = missingUcxDevices(m_view, m_settings);
        for (const auto& flaw : {m_missing, unknownTransports()})
            if (flaw)
                flaws.push_back(*flaw);
        if (!m_withoutEntry.empty())
            flaws.push_back(droppedForGid());
        if (!m_pastLimit.empty())
            flaws.push_back(droppedForLimit());
    }

    UcxFlaw transportsLeaveNoRdma() const {
        if (const auto unknown =
                m_settings.transportList.mode == UcxList::Mode::Only ? unknownTransports() : std::nullopt)
            return *unknown;
        const bool wantsMlx5 = m_transports.carriesRdmaOn(true);
        return {.kind = FlawKind::Transports,
                .variable = ucxTransportsVariable,
                .what = wantsMlx5
                            ? "`UCX_TLS` allows RDMA only on mlx5 cards, and this release does not know these as such"
                            : "`UCX_TLS` allows no RDMA transport",
                .fix = Fix{"add `rc`, which runs on every RDMA card"},
                .isAsked = !wantsMlx5};
    }

    // Nothing on a node without RDMA, unless the job asks for nothing else.
    std::optional<UcxFlaw> whyNoRdma() const {
        const bool allowsTcp = m_transports.useOf("tcp") == UcxTransports::Use::Data;
        if (!m_view.canOpenDevices && m_transports.carriesRdmaOn(true) && !items(m_view.node->hcas).empty())
            return UcxFlaw{.kind = FlawKind::Devices,
                           .what = "the container is given no RDMA device for UCX",
                           .fix = Fix{"request the site's RDMA resource, or pass in /dev/infiniband"},
                           .isAsked = allowsTcp};
        if (m_livePorts == 0 && !m_mayHaveUnseenPorts) {
            if (allowsTcp || !m_transports.carriesRdmaOn(true))
                return allowsTcp ? std::nullopt : std::optional(transportsLeaveNoRdma());
            return UcxFlaw{FlawKind::Transports, ucxTransportsVariable,
                           "`UCX_TLS` allows only RDMA between nodes, and the job has no active RDMA port",
                           Fix{"give the job an RDMA device, or add `tcp`"}};
        }
        if (!m_transports.carriesRdmaOn(true))
            return transportsLeaveNoRdma();
        if (m_listedPorts == 0 && !(m_mayHaveUnseenPorts && mayNameUnseenPort(m_view, m_settings)))
            return m_missing ? *m_missing : devicesLeaveNoRdma(m_view, m_settings);
        if (auto dropped = whyCardsAreDropped())
            return dropped;
        return m_withoutEntry.empty() ? transportsLeaveNoRdma() : droppedForGid();
    }

    std::optional<UcxFlaw> whyOnlyInnerPorts() const {
        if (m_listedPorts > 0)
            return whyNoRdma();
        if (m_livePorts > 0)
            return UcxFlaw{FlawKind::Devices, ucxDevicesVariable,
                           "`UCX_NET_DEVICES` names no RDMA port to another node",
                           Fix{"name the rails, each with its port"}};
        return UcxFlaw{FlawKind::Devices, ucxDevicesVariable, "the job has no active RDMA port to another node",
                       Fix{"name the interface that joins the nodes in `UCX_NET_DEVICES`, and allow `tcp`"}};
    }

    std::optional<UcxFlaw> whyPortStopsUcx(const UcxPort& opened) const {
        constexpr std::uint64_t serviceLevels = 16;
        constexpr std::uint64_t defaultPartition = 0x7fff;
        const Names& transports = m_transports.openedOn(opened.isMlx5);
        for (const std::string& transport : transports)
            if (const UcxFlaw* rejected = m_settings.rejectedBy(transport))
                return *rejected;
        const auto byRemoving = [](FlawKind kind, const char* name, std::string what) {
            return ucxFlaw(kind, name, std::move(what), "correct the value, or remove it", std::nullopt);
        };
        if (opened.gidIndex.fails())
            return byRemoving(FlawKind::Gid, ucxSubnetsVariable, opened.gidIndex.reason);
        const bool isRoce = opened.port->linkLayer == LinkLayer::Ethernet;
        if (m_settings.serviceLevel >= serviceLevels && (!isRoce || transports.back().ends_with("_mlx5")))
            return byRemoving(FlawKind::Value, "UCX_IB_SL", "`UCX_IB_SL` is beyond 15, the highest service level");
        if (!isRoce && m_settings.partition > defaultPartition)
            return byRemoving(FlawKind::Value, "UCX_IB_PKEY",
                              "`UCX_IB_PKEY` is beyond 0x7fff; UCX takes the key without its membership bit");
        if (!isRoce && m_settings.partition.value_or(defaultPartition) != defaultPartition)
            return UcxFlaw{.variable = "UCX_IB_PKEY",
                           .what = "`UCX_IB_PKEY` names a partition that the ports have only if the site has set it up",
                           .fix = Fix{"`grep -v 0x0000 /sys/class/infiniband/*/ports/*/pkeys/*` lists a node's keys"},
                           .isAssumed = true};
        const Gid* gid = isRoce && opened.gidIndex.chosen() ? opened.port->gid(opened.gidIndex.value) : nullptr;
        if (gid && gid->type == GidType::V2 && m_settings.test == UcxSettings::Test::Subnet &&
            m_settings.prefixLength > (gid->value.isV4() ? 32U : 128U) && m_settings.prefixLength != UINT64_MAX)
            return byRemoving(FlawKind::Value, ucxPrefixVariable,
                              "`UCX_IB_ROCE_SUBNET_PREFIX_LEN` is longer than the rails' addresses");
        return std::nullopt;
    }

    // Each transport on each device counts as one.
    std::optional<UcxFlaw> whyTooMany() const {
        constexpr std::size_t mostResources = 128;
        std::size_t count = m_opened.choices.interfaces.size();
        for (const UcxPort& port : m_opened.choices.ports)
            count += m_transports.openedOn(port.isMlx5).size();
        for (const char* transport : {"self", "posix", "sysv", "cma"})
            count += m_transports.useOf(transport) == UcxTransports::Use::Off ? 0U : 1U;
        if (count < mostResources + (m_settings.release.has(ucxFillsLastResource) ? 1 : 0))
            return std::nullopt;
        return UcxFlaw{FlawKind::Devices, ucxDevicesVariable,
                       "its devices and transports make more pairs than the 128 that UCX has room for",
                       Fix{"list fewer ports in `UCX_NET_DEVICES`, or fewer transports in `UCX_TLS`, such as `rc_x`"}};
    }

    bool hasNothingUsable() const {
        using enum UcxTransports::Use;
        const UcxChoices& choices = m_opened.choices;
        const bool hasGpu = m_settings.release.has(ucxStartsOnGpuAlone) && choices.missingCopier.empty() &&
                            !items(m_view.node->gpus).empty();
        return !m_transports.carriesWithinNode() && !hasGpu && !hasDataPort(true) &&
               (choices.interfaces.empty() || m_transports.useOf("tcp") != Data);
    }

    std::optional<UcxFlaw> whyNoStart() const {
        const UcxChoices& choices = m_opened.choices;
        if (hasNothingUsable() && choices.deviceDoubt.empty())
            return whyNothingLeaves(m_opened);
        if (auto tooMany = whyTooMany())
            return tooMany;
        for (const UcxPort& port : choices.ports)
            if (auto flaw = whyPortStopsUcx(port))
                return flaw;
        for (const char* transport : {"tcp", "self", "posix", "sysv", "cma"}) {
            const bool isOpened = std::string_view(transport) == "tcp"
                                      ? !choices.interfaces.empty()
                                      : m_transports.useOf(transport) != UcxTransports::Use::Off;
            if (const UcxFlaw* rejected = isOpened ? m_settings.rejectedBy(transport) : nullptr)
                return *rejected;
        }
        return std::nullopt;
    }

    void start() {
        UcxChoices& choices = m_opened.choices;
        const UcxFlaw* rejected = m_settings.rejectedBy("ucp");
        if (rejected || m_settings.doubt.empty())
            choices.cause = rejected ? *rejected : whyNoStart();
        if (!choices.cause && !m_settings.doubt.empty()) {
            choices.start = {Outcome::Unknown, false, m_settings.doubt};
            choices.deviceDoubt = m_settings.doubt;
        } else if (choices.cause) {
            choices.start = {Outcome::Fails, false, choices.cause->what};
            choices.deviceDoubt.clear();
        } else {
            const bool isInDoubt =
                hasNothingUsable() || (!m_settings.malformed.empty() && !choices.deviceDoubt.empty());
            choices.start = {isInDoubt ? Outcome::Unknown : Outcome::Chosen, true, choices.deviceDoubt};
            return noteTransports();
        }
        choices.ports.clear();
        choices.interfaces.clear();
    }

    void noteTransports() {
        UcxChoices& choices = m_opened.choices;
        for (const bool isMlx5 : {false, true})
            if (std::ranges::count(choices.ports, isMlx5, &UcxPort::isMlx5) > 0)
                for (const std::string& transport : m_transports.openedOn(isMlx5))
                    choices.transports.push_back(transport.substr(0, 2));
        if (!choices.interfaces.empty())
            choices.transports.emplace_back("tcp");
        sortUnique(choices.transports);
    }

    const View& m_view;
    const UcxSettings& m_settings;
    const UcxTransports& m_transports;
    OpenedUcx m_opened;
    std::vector<const Port*> m_inner; // to the NVSwitches
    std::size_t m_livePorts = 0;      // neither count has those
    std::size_t m_listedPorts = 0;
    bool m_mayHaveUnseenPorts = false;
    std::uint64_t m_cards = 0;
    Names m_withoutEntry;
    Names m_pastLimit;
    std::optional<UcxFlaw> m_missing;
};

} // namespace

OpenedUcx openUcx(const View& view, const UcxSettings& settings) { return UcxOpener(view, settings).open(); }

UcxFlaw whyNothingLeaves(const OpenedUcx& opened) {
    const UcxSettings& settings = *opened.settings;
    const bool allowsTcp = settings.transports.useOf("tcp") == UcxTransports::Use::Data;
    if (opened.noRdma && !opened.noRdma->isAsked)
        return *opened.noRdma;
    if (!allowsTcp)
        return {FlawKind::Transports, ucxTransportsVariable,
                settings.transports.carriesRdmaOn(true) ? "`UCX_TLS` allows no TCP, and `UCX_NET_DEVICES` no RDMA port"
                                                        : "`UCX_TLS` allows no transport between nodes",
                Fix{"pair `tcp` with interfaces such as `eth0`, and `rc` with ports such as `mlx5_0:1`"}};
    if (const UcxFlaw* rejected = settings.rejectedBy("interfaces"))
        return *rejected;
    // Without an RDMA transport, mending the name of a card would gain nothing.
    const bool namesCount = settings.transports.carriesRdmaOn(true) || !namesOnlyCards(opened.view, settings);
    if (auto missing = namesCount ? missingUcxDevices(opened.view, settings) : std::nullopt)
        return *missing;
    if (settings.devices.mode == UcxList::Mode::All)
        return {FlawKind::Devices, ucxDevicesVariable, "no interface has an address through which UCX could leave",
                Fix{"give the node's interface an address, or allow an RDMA transport"}};
    return {settings.transports.carriesRdmaOn(true) ? FlawKind::Devices : FlawKind::Transports,
            settings.transports.carriesRdmaOn(true) ? ucxDevicesVariable : ucxTransportsVariable,
            settings.transports.carriesRdmaOn(true)
                ? "`UCX_NET_DEVICES` leaves no device that leads to another node"
                : "`UCX_TLS` allows only TCP between nodes, and `UCX_NET_DEVICES` no interface that leads there",
            Fix{"pair `tcp` with interfaces such as `eth0`, and `rc` with ports such as `mlx5_0:1`"}};
}

} // namespace weft
