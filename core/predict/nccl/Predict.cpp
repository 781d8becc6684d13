#include "predict/nccl/Predict.h"

#include "catalog/Releases.h"
#include "fabric/Nics.h"
#include "predict/nccl/Doubts.h"
#include "predict/nccl/Fusion.h"
#include "predict/nccl/GidChoice.h"
#include "predict/nccl/InterfaceChoice.h"
#include "predict/nccl/NameList.h"
#include "predict/nccl/Plugin.h"

#include <fmt/format.h>

#include <set>
#include <utility>

namespace weft {
namespace {

bool cannotOpen(const View& view, const Hca& hca) {
    return !view.canOpenDevices || (hca.canOpen == false && view.seesNodeFiles);
}

std::optional<Skip> whySkipped(const View& view, const Hca& hca, const Port& port, bool listed) {
    if (cannotOpen(view, hca))
        return Skip::CannotOpen;
    if (port.state && port.state != PortState::Active)
        return Skip::NotActive;
    if (port.linkLayer == LinkLayer::Unspecified)
        return Skip::NotVerbsLink;
    return listed ? std::nullopt : std::optional(Skip::NotListed);
}

// The ports that the IB network would take. Returns why they are not all known, if they are not.
std::string walkPorts(const View& view, Choices& choices) {
    if (const auto why = whyComputed(view, {"NCCL_IB_HCA"}))
        return *why;
    if (!view.hcas)
        return view.node->hcas ? "the container's virtual functions were not seen; probe from inside it"
                               : "the RDMA devices were not seen; `ibv_devinfo` shows them";
    const NameList list = hcaListOf(view);
    std::string doubt = view.node->hcasPartial ? "only some RDMA devices were seen; `ibv_devinfo` shows them all" : "";
    choices.ports.reserve(view.hcas->size());
    for (const Hca& hca : *view.hcas) {
        if (isManagementSubDevice(*view.node, hca))
            continue;
        if (hca.ports.empty() && list.admits(hca.name))
            doubt = fmt::format("the ports of {} were not seen; `ibv_devinfo` shows them", quote(hca.name));
        for (const Port& port : hca.ports) {
            const bool listed = list.admits(hca.name, port.number);
            if (const auto why = whySkipped(view, hca, port, listed))
                choices.skipped.push_back({&hca, &port, *why, listed});
            else if (!port.state)
                doubt = fmt::format("the state of {} was not seen; `ibv_devinfo` shows it", quote(hca.name));
            else if (choices.ports.size() == mostPorts(view.nccl))
                choices.skipped.push_back({&hca, &port, Skip::OverLimit, listed});
            else
                choices.ports.push_back({&hca, &port, chooseGid(view, port)});
        }
    }
    const auto hasAddress = [](const PortChoice& choice) { return choice.hca->pci.has_value(); };
    if (view.nccl.has(ordersPortsByPci) && view.integer("NCCL_IB_DEVICE_PCI_ORDER") != 0 &&
        std::ranges::all_of(choices.ports, hasAddress))
        std::ranges::stable_sort(choices.ports, {}, [](const PortChoice& choice) -> auto& { return *choice.hca->pci; });
    return doubt;
}

std::string whyNoPort(const View& view, const Choices& choices) {
    const auto any = [&](auto condition) { return std::ranges::any_of(choices.skipped, condition); };
    if (choices.skipped.empty())
        return "there is no RDMA device";
    if (!any([](const SkippedPort& port) { return port.listed; }))
        return "`NCCL_IB_HCA` matches no device";
    if (any([](const SkippedPort& port) { return port.listed && port.why == Skip::CannotOpen; }))
        return "the RDMA devices cannot be opened";
    if (any([](const SkippedPort& port) { return port.listed && port.why == Skip::NotActive; }))
        return view.text("NCCL_IB_HCA") ? "no port that `NCCL_IB_HCA` selects is active" : "no RDMA port is active";
    return "no port is InfiniBand or RoCE";
}

std::optional<std::string> whyPlanesAreRefused(const View& view, const Choices& choices) {
    constexpr std::size_t mostPlanes = 12;
    constexpr unsigned reservedBit = 1U << 14U;
    const std::string* text = view.text("NCCL_IB_HCA");
    if (!view.nccl.has(namesRailsAndPlanes) || !text || !hasText(*text, ":"))
        return std::nullopt;
    const NameList list = hcaListOf(view);
    std::set<int> planes;
    for (const PortChoice& choice : choices.ports)
        if (const auto* entry = list.entryFor(choice.hca->name, choice.port->number); entry && entry->plane)
            planes.insert(*entry->plane);
    for (const int plane : planes)
        if ((static_cast<unsigned>(plane) & reservedBit) != 0)
            return fmt::format("NCCL refuses the plane {} in `NCCL_IB_HCA`", plane);
    if (planes.size() > mostPlanes)
        return fmt::format("`NCCL_IB_HCA` names {} planes, and NCCL takes at most {}", planes.size(), mostPlanes);
    return std::nullopt;
}

// Why the IB network does not start, though it has ports.
std::optional<std::string> whyPortsAreGivenUp(const View& view, const Choices& choices) {
    for (const PortChoice& choice : choices.ports)
        if (choice.gidIndex.fails() && view.nccl.has(readsGidsAtStart))
            return fmt::format("NCCL gives up RDMA when it cannot read a GID of {}: {}", quote(choice.hca->name),
                               choice.gidIndex.reason);
    return whyPlanesAreRefused(view, choices);
}

// libfabric opens EFA through the same device files as verbs does.
bool isShutOutOfEfa(const View& view) {
    const auto opens = [&](const Hca& hca) { return isEfa(hca) && !cannotOpen(view, hca); };
    return std::ranges::any_of(items(view.node->hcas), isEfa) && std::ranges::none_of(*view.node->hcas, opens);
}

Choice<std::string> pluginNetwork(const View& view, const std::string& wanted) {
    if (isShutOutOfEfa(view))
        return {Outcome::Fails, {}, fmt::format("`NCCL_NET` asks for {}, and no EFA device opens", quote(wanted))};
    const PluginSign sign = pluginSign(view);
    if (sign == PluginSign::OnNode || sign == PluginSign::Intended)
        return {Outcome::Chosen, wanted, "`NCCL_NET` asks for it, provided that the plugin loads"};
    return {Outcome::Fails, {}, fmt::format("`NCCL_NET` asks for {}, and no such plugin is in sight", quote(wanted))};
}

Choice<std::string> chooseNetwork(const View& view, const Choices& choices, const std::string& portDoubt) {
    if (const auto why = whyComputed(view, {"NCCL_NET"}))
        return {Outcome::Unknown, {}, *why};
    const std::string* wanted = view.text("NCCL_NET");
    if (wanted && wanted->empty())
        return {Outcome::Fails, {}, "`NCCL_NET` is empty, which names no network"};
    if (asksForPluginNetwork(view))
        return pluginNetwork(view, *wanted);
    if (wanted && equalIgnoringCase(*wanted, "Socket"))
        return {Outcome::Chosen, "Socket", "`NCCL_NET` asks for it"};
    if (!wanted && needsLibfabric(*view.node) && !isShutOutOfEfa(view) && pluginSign(view) >= PluginSign::Intended)
        return {Outcome::Chosen, "Libfabric", "a plugin comes before the built-in networks, provided that it loads"};
    if (const auto why = whyComputed(view, {"NCCL_IB_DISABLE"}))
        return {Outcome::Unknown, {}, *why};

    const bool disabled = view.integer("NCCL_IB_DISABLE").value_or(0) != 0;
    const auto givenUp = whyPortsAreGivenUp(view, choices);
    if (!disabled && !choices.ports.empty() && !givenUp)
        return {Outcome::Chosen, "IB", counted(choices.ports.size(), "active RDMA port")};
    if (!disabled && !givenUp && !portDoubt.empty() && view.canOpenDevices)
        return {Outcome::Unknown, {}, portDoubt};
    const std::string why = disabled               ? "`NCCL_IB_DISABLE` turns RDMA off"
                            : givenUp              ? *givenUp
                            : !view.canOpenDevices ? "the container is given no RDMA devices"
                                                   : whyNoPort(view, choices);
    if (wanted)
        return {Outcome::Fails, {}, why + ", and `NCCL_NET=IB` forbids TCP"};
    return {Outcome::Chosen, "Socket", why};
}

// Where the transport pairs a card's ports itself, it connects through both or through neither.
void failPairsTogether(const View& view, Choices& choices) {
    const auto fails = [](const PortChoice& choice) { return choice.gidIndex.fails(); };
    if (view.nccl.has(groupsPortsByDistance) || std::ranges::none_of(choices.ports, fails))
        return;
    const auto gidOf = [&](const NetDevice::Member& member) -> Choice<int>& {
        return std::ranges::find(choices.ports, member.port, &PortChoice::port)->gidIndex;
    };
    const auto devices = fusePorts(view, choices);
    for (const NetDevice& device : devices.value) {
        Choice<int>& first = gidOf(device.members.front());
        Choice<int>& second = gidOf(device.members.back());
        if (first.fails() != second.fails())
            (first.fails() ? second : first) = first.fails() ? first : second;
    }
}

} // namespace

Choices predict(const View& view) {
    Choices choices;
    const auto search = searchInterfaces(view);
    choices.bootstrap = chooseBootstrap(view, search);
    choices.socketInterfaces = search.value;
    choices.portDoubt = walkPorts(view, choices);
    failPairsTogether(view, choices);
    choices.network = chooseNetwork(view, choices, choices.portDoubt);
    if (choices.bootstrap.fails() || search.fails())
        choices.network = {Outcome::Fails, {}, choices.bootstrap.fails() ? choices.bootstrap.reason : search.reason};

    const bool drivesVerbs = choices.network.value == "IB" ||
                             (choices.network.chosen() && asksForPluginNetwork(view) && !needsLibfabric(*view.node));
    choices.portsKnown = choices.network.outcome != Outcome::Unknown && (!drivesVerbs || choices.portDoubt.empty());
    if (!drivesVerbs)
        choices.idlePorts = std::exchange(choices.ports, {});
    return choices;
}

} // namespace weft
