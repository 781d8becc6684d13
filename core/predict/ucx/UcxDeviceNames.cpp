#include "predict/ucx/UcxDeviceNames.h"

#include "base/Words.h"
#include "catalog/Releases.h"
#include "fabric/Nics.h"

#include <fmt/format.h>

namespace weft {
namespace {

const Hca* seenCard(const View& view, std::string_view name) { return view.hcas ? view.node->hca(name) : nullptr; }

const Netdev* seenInterface(const View& view, std::string_view name) {
    if (!view.netdevs)
        return nullptr;
    const auto found = std::ranges::find(*view.netdevs, name, &Netdev::name);
    return found == view.netdevs->end() ? nullptr : &*found;
}

bool looksLikeCard(const View& view, std::string_view name) {
    const auto startsIt = [&](const char* prefix) { return name.starts_with(prefix); };
    return isPlainName(name) && !seenInterface(view, name) &&
           (seenCard(view, name) || std::ranges::any_of(std::array{"mlx5_", "mlx4_", "bnxt_re", "ionic_"}, startsIt));
}

bool mayBeUnseenPort(const View& view, const UcxSettings& settings, std::string_view entry) {
    const auto parts = split(entry, ':');
    const Hca* card = seenCard(view, parts.front());
    if (card ? !card->ports.empty() : view.hcas && !view.node->hcasPartial)
        return false;
    if (parts.size() == 1)
        return settings.release.has(ucxExcludesDevices) && isPlainName(entry) && !seenInterface(view, entry) &&
               !entry.starts_with('e') && entry != "lo";
    return parts.size() == 2 && isPlainName(parts.front()) && parseNumber(parts.back()) > 0;
}

bool mayBeUnseenInterface(const View& view, std::string_view entry) {
    const bool sawAll = view.seesNodeNetwork ? view.netdevs && !view.node->netdevsPartial
                                             : view.job->container->attachment == Attachment::Private;
    return !sawAll && isPlainName(entry) && !seenInterface(view, entry) && !looksLikeCard(view, entry);
}

bool isLiveForUcx(const Port& port) { return port.state.value_or(PortState::Active) == PortState::Active; }

bool entryNamesPort(std::string_view entry, Version release, const Hca& hca, const Port& port) {
    if (!entry.starts_with(hca.name))
        return false;
    entry.remove_prefix(hca.name.size());
    return entry.empty() ? release.has(ucxExcludesDevices) : entry == ":" + std::to_string(port.number);
}

bool mayBeFound(const View& view, const UcxSettings& settings, const std::string& entry) {
    if (const Netdev* netdev = seenInterface(view, entry); netdev && isUsableForUcx(*netdev, settings) != false)
        return true;
    const Hca* card = seenCard(view, std::string_view(entry).substr(0, entry.find(':')));
    const auto isIt = [&](const Port& port) {
        return isLiveForUcx(port) && entryNamesPort(entry, settings.release, *card, port);
    };
    return (card && !isManagementSubDevice(*view.node, *card) && std::ranges::any_of(card->ports, isIt)) ||
           mayBeUnseenPort(view, settings, entry) || mayBeUnseenInterface(view, entry);
}

// On a card with planes, port 1 is never live.
std::string withLivePorts(const View& view, const std::string& name) {
    Names ports;
    if (const Hca* hca = seenCard(view, name))
        for (const Port& port : hca->ports)
            if (port.state == PortState::Active)
                ports.push_back(fmt::format("{}:{}", name, port.number));
    return ports.empty() ? name + ":1" : join(ports, ",");
}

// A form that only a later release takes.
std::optional<UcxFlaw> newerDeviceSyntax(const View& view, const UcxSettings& settings, const Names& missing) {
    const auto flaw = [&](const char* does, const Behaviour& needed, Fix fix) {
        return UcxFlaw{UcxFlaw::Kind::Devices, ucxDevicesVariable,
                       fmt::format("`UCX_NET_DEVICES` {}, which works only from UCX {}", does, needed.sinceText()),
                       std::move(fix)};
    };
    UcxList expanded = settings.devices;
    expanded.expandRanges();
    if (!settings.release.has(ucxExcludesDevices) && settings.devices.names.front().starts_with('^'))
        return flaw("excludes with `^`", ucxExcludesDevices, {"list the devices that UCX may use"});
    if (expanded.names != settings.devices.names)
        return flaw("has a range", ucxTakesRanges,
                    {"write each name", {{Change::Kind::Set, ucxDevicesVariable, join(expanded.names, ",")}}});
    const auto lacksPort = [&](const std::string& name) { return looksLikeCard(view, name); };
    if (settings.release.has(ucxExcludesDevices) || std::ranges::none_of(missing, lacksPort))
        return std::nullopt;
    for (std::string& name : expanded.names)
        name = lacksPort(name) ? withLivePorts(view, name) : name;
    return flaw("names RDMA devices without `:port`", ucxExcludesDevices,
                {"add the ports", {{Change::Kind::Set, ucxDevicesVariable, join(expanded.names, ",")}}});
}

std::string_view whyNotFound(const View& view, const UcxSettings& settings, const std::string& entry) {
    if (const Netdev* netdev = seenInterface(view, entry))
        return netdev->kind == NetdevKind::Bridge && !settings.takesBridges ? "which UCX leaves out as a bridge"
               : netdev->up == false                                        ? "which UCX leaves out while it is down"
                                     : "which UCX leaves out for want of an address";
    const Hca* card = seenCard(view, std::string_view(entry).substr(0, entry.find(':')));
    const auto isIt = [&](const Port& port) { return entryNamesPort(entry, settings.release, *card, port); };
    return card && std::ranges::any_of(card->ports, isIt) ? "which UCX leaves out while it is not active"
                                                          : "which UCX will not find";
}

} // namespace

bool namesUcxPort(const UcxSettings& settings, const Hca& hca, const Port& port) {
    return std::ranges::any_of(settings.devices.names, [&](const std::string& entry) {
        return entryNamesPort(entry, settings.release, hca, port);
    });
}

const Prefix* ucxAddressOn(const Netdev& netdev, const UcxSettings& settings) {
    for (const std::string& family : settings.tcpFamilies)
        for (const Prefix& own : items(netdev.addresses))
            if (own.address.isV4() == (family == "inet") &&
                (!own.address.isLinkLocal() || (own.address.isV4() && !settings.release.has(ucxShunsSelfAssigned))))
                return &own;
    return nullptr;
}

std::optional<bool> isUsableForUcx(const Netdev& netdev, const UcxSettings& settings) {
    if (netdev.up == false || (netdev.kind == NetdevKind::Bridge && !settings.takesBridges))
        return false;
    return netdev.addresses ? std::optional(ucxAddressOn(netdev, settings) != nullptr) : std::nullopt;
}

bool mayNameUnseenPort(const View& view, const UcxSettings& settings) {
    return settings.devices.mode != UcxList::Mode::Only ||
           std::ranges::any_of(settings.devices.names,
                               [&](const std::string& entry) { return mayBeUnseenPort(view, settings, entry); });
}

bool mayNameUnseenInterface(const View& view, const UcxSettings& settings) {
    if (settings.devices.mode != UcxList::Mode::Only)
        return mayBeUnseenInterface(view, "unseen");
    return std::ranges::any_of(settings.devices.names,
                               [&](const std::string& entry) { return mayBeUnseenInterface(view, entry); });
}

bool namesOnlyCards(const View& view, const UcxSettings& settings) {
    return std::ranges::all_of(settings.devices.names, [&view](std::string_view entry) {
        return looksLikeCard(view, entry.substr(0, entry.find(':')));
    });
}

std::optional<UcxFlaw> missingUcxDevices(const View& view, const UcxSettings& settings) {
    Names missing;
    if (settings.devices.mode == UcxList::Mode::Only)
        std::ranges::copy_if(settings.devices.names, std::back_inserter(missing),
                             [&](const std::string& entry) { return !mayBeFound(view, settings, entry); });
    if (missing.empty())
        return std::nullopt;
    auto flaw = newerDeviceSyntax(view, settings, missing);
    if (!flaw) {
        const std::string_view why = whyNotFound(view, settings, missing.front());
        const bool isAlike = std::ranges::all_of(
            missing, [&](const std::string& entry) { return whyNotFound(view, settings, entry) == why; });
        flaw = {UcxFlaw::Kind::Devices, ucxDevicesVariable,
                fmt::format("`UCX_NET_DEVICES` names {}, {}", quotedList(missing),
                            isAlike ? why : "which UCX will not find"),
                Fix{"write exact names of active ports, as `mlx5_0:1`, or of interfaces with an address, as `eth0`"}};
    }
    flaw->effect = "UCX warns, and uses the others";
    return flaw;
}

UcxFlaw devicesLeaveNoRdma(const View& view, const UcxSettings& settings) {
    UcxFlaw flaw{.kind = UcxFlaw::Kind::Devices,
                 .variable = ucxDevicesVariable,
                 .what = "`UCX_NET_DEVICES` leaves out every RDMA port",
                 .fix = Fix{"name the ports, as in `mlx5_0:1`"},
                 .isAsked = true};
    const auto isRailsInterface = [&](const std::string& entry) {
        const Netdev* netdev = seenInterface(view, entry);
        const auto isItsPort = [&](const Port& port) { return view.node->netdevOf(port) == netdev; };
        const auto isItsCard = [&](const Hca& hca) { return std::ranges::any_of(hca.ports, isItsPort); };
        return netdev && netdev->defaultRoute != true &&
               (netdev->kind == NetdevKind::InfiniBand || std::ranges::any_of(items(view.node->hcas), isItsCard));
    };
    const auto rail = std::ranges::find_if(settings.devices.names, isRailsInterface);
    if (settings.devices.mode == UcxList::Mode::Only && rail != settings.devices.names.end()) {
        flaw.what = fmt::format("`UCX_NET_DEVICES` names {}, the interface of an RDMA port, which selects TCP on it",
                                quote(*rail));
        flaw.isAsked = false;
    }
    return flaw;
}

} // namespace weft
