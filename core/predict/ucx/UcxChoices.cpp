#include "predict/ucx/UcxChoices.h"

#include "catalog/Releases.h"
#include "fabric/Nics.h"

#include <fmt/format.h>

namespace weft {
namespace {

std::optional<Version> ucxVersionOf(const View& view) {
    const Library* onNode = view.seesNodeFiles ? view.node->library("ucx") : nullptr;
    return view.job->ucx ? view.job->ucx : onNode && onNode->version ? Version::parse(*onNode->version) : std::nullopt;
}

bool looksLikeVerbsDevice(const View& view, std::string_view name) {
    if (view.node->hcas)
        return view.node->hca(name) != nullptr;
    return name.starts_with("mlx5_") || name.starts_with("mlx4_") || name.starts_with("bnxt_re");
}

// On a card with planes, port 1 is never live.
std::string withLivePorts(const View& view, std::string_view name) {
    Names ports;
    if (const Hca* hca = view.node->hca(name))
        for (const Port& port : hca->ports)
            if (port.state == PortState::Active)
                ports.push_back(fmt::format("{}:{}", name, port.number));
    return ports.empty() ? fmt::format("{}:1", name) : join(ports, ",");
}

std::optional<UcxChoices::NewerSyntax> newerDeviceSyntax(const View& view, std::string_view entry,
                                                         std::string_view list) {
    if (entry.starts_with('^'))
        return {{"excludes with `^`", &ucxExcludesDevices}};
    if (hasText(entry, "["))
        return {{"has a range", &ucxTakesRanges}};
    if (!looksLikeVerbsDevice(view, entry))
        return std::nullopt;
    Names withPorts;
    for (const auto name : split(list, ','))
        withPorts.push_back(looksLikeVerbsDevice(view, name) ? withLivePorts(view, name) : std::string(name));
    return {{"names RDMA devices without `:port`", &ucxTakesDevicesWithoutPort, join(withPorts, ",")}};
}

// Unknown when the rank's devices of that kind were not all seen.
std::optional<bool> ucxFindsDevice(const View& view, std::string_view entry) {
    const auto parts = split(entry, ':');
    const Hca* hca = view.hcas ? view.node->hca(parts.front()) : nullptr;
    if (hca && isManagementSubDevice(*view.node, *hca))
        return false;
    if (hca && parts.size() == 2 && !hca->ports.empty()) {
        const auto port = std::ranges::find(hca->ports, parseNumber(parts.back()).value_or(0), &Port::number);
        return port != hca->ports.end() && port->state.value_or(PortState::Active) == PortState::Active;
    }
    if (hca || (view.netdevs && std::ranges::count(*view.netdevs, entry, &Netdev::name) > 0))
        return true;
    const bool sawAllHcas = view.hcas && !view.node->hcasPartial;
    const bool sawAllNetdevs = view.seesNodeNetwork ? view.netdevs && !view.node->netdevsPartial
                                                    : view.job->container->attachment == Attachment::Private;
    return sawAllHcas && (parts.size() > 1 || sawAllNetdevs) ? std::optional(false) : std::nullopt;
}

void chooseUcxDevices(const View& view, std::string_view list, UcxChoices& choices) {
    const auto entries = split(list, ',');
    for (const auto entry : entries) {
        auto syntax = choices.newerSyntax ? std::nullopt : newerDeviceSyntax(view, entry, list);
        if (syntax && !(choices.version && choices.version->has(*syntax->neededFor)))
            choices.newerSyntax = std::move(syntax);
        if (list.starts_with('^') || hasText(list, "["))
            continue;
        const auto found = ucxFindsDevice(view, entry);
        choices.sawAllDevices &= found.has_value();
        if (found == false)
            choices.missingDevices.emplace_back(entry);
    }
    choices.findsNoDevice = choices.missingDevices.size() == entries.size();
}

enum class UcxKind : std::uint8_t { Rdma, Tcp, Local };

std::optional<UcxKind> kindOfTransport(std::string_view name) {
    static const Names rdma{"ib",   "rc",       "rc_v",     "rc_x",      "ud",        "ud_v",    "ud_x", "dc",
                            "dc_x", "rc_verbs", "ud_verbs", "rc_mlx5",   "ud_mlx5",   "dc_mlx5", "gga",  "gga_mlx5",
                            "srd",  "rc_gda",   "ugni",     "ugni_smsg", "ugni_rdma", "ugni_udt"};
    static const Names local{"self",     "sm",   "shm",       "mm",       "posix",    "sysv",  "xpmem",     "knem",
                             "cma",      "cuda", "cuda_copy", "cuda_ipc", "gdr_copy", "rocm",  "rocm_copy", "rocm_ipc",
                             "rocm_gdr", "ze",   "ze_copy",   "ze_ipc",   "ze_gdr",   "gaudi", "gaudi_gdr"};
    name.remove_prefix(name.starts_with('\\') ? 1 : 0);
    name.remove_suffix(name.ends_with(":aux") ? 4 : 0);
    if (name == "tcp")
        return UcxKind::Tcp;
    return contains(rdma, name)    ? std::optional(UcxKind::Rdma)
           : contains(local, name) ? std::optional(UcxKind::Local)
                                   : std::nullopt;
}

// Whether the listed transports and the listed devices leave a way to another node.
bool leavesTheNode(const View& view, const std::vector<std::string_view>& transports) {
    const std::string* devices = view.text("UCX_NET_DEVICES");
    const bool isOpen = !devices || *devices == "all" || devices->starts_with('^');
    const auto hasDevice = [&](bool rdma) {
        return isOpen || std::ranges::any_of(split(*devices, ','), [&](std::string_view name) {
                   const bool isRdma = hasText(name, ":") || looksLikeVerbsDevice(view, name);
                   return isRdma == rdma || (rdma && !view.node->hcas && !name.starts_with("e"));
               });
    };
    return std::ranges::any_of(transports, [&](std::string_view name) {
        const auto kind = kindOfTransport(name);
        return kind && kind != UcxKind::Local && hasDevice(kind == UcxKind::Rdma);
    });
}

} // namespace

UcxChoices predictUcx(const View& view) {
    UcxChoices choices{.version = ucxVersionOf(view)};
    if (const std::string* devices = view.text("UCX_NET_DEVICES"); devices && *devices != "all")
        chooseUcxDevices(view, *devices, choices);
    if (const std::string* list = view.text("UCX_TLS"); list && *list != "all") {
        const auto names = split(std::string_view(*list).substr(list->starts_with('^') ? 1 : 0), ',');
        for (const auto name : names)
            if (!kindOfTransport(name))
                choices.unknownTransports.emplace_back(name);
        choices.leavesTheNode = list->starts_with('^') || leavesTheNode(view, names);
    }
    return choices;
}

} // namespace weft
