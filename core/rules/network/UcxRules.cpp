#include "rules/Fixes.h"
#include "rules/Rule.h"

#include <fmt/format.h>

namespace weft {
namespace {

constexpr const char* ucxDevices = "UCX_NET_DEVICES";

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

// What this or an older UCX cannot parse, and the first release that can.
std::optional<std::pair<std::string, Version>> newerDeviceSyntax(const View& view, std::string_view entry) {
    if (entry.starts_with('^'))
        return {{"excludes with `^`", {1, 21, 0}}};
    if (hasText(entry, "["))
        return {{"has a range", {1, 22, 0}}};
    if (looksLikeVerbsDevice(view, entry))
        return {{"names RDMA devices without `:port`", {1, 21, 0}}};
    return std::nullopt;
}

void checkDeviceSyntax(const View& view, const Rank* rank, Reporter& reporter) {
    const auto entries = split(*view.text(ucxDevices), ',');
    const auto ucx = ucxVersionOf(view);
    for (const auto entry : entries) {
        const auto syntax = newerDeviceSyntax(view, entry);
        if (!syntax || ucx >= syntax->second)
            continue;
        Finding finding{
            .severity = ucx ? Severity::Error : Severity::Note,
            .message = fmt::format("`UCX_NET_DEVICES` {}, which works only from UCX 1.{}", syntax->first,
                                   syntax->second.release),
            .where = spanOf(view, ucxDevices),
            .effect = ucx ? fmt::format("UCX {} will not find those devices", ucx->text())
                          : "an older UCX will not find those devices; give its version with --ucx",
        };
        if (looksLikeVerbsDevice(view, entry)) {
            Names withPorts;
            for (const auto name : entries)
                withPorts.push_back(looksLikeVerbsDevice(view, name) ? withLivePorts(view, name) : std::string(name));
            finding.fix = fixBySetting("add the ports", ucxDevices, join(withPorts, ","));
        }
        return rank ? reporter.add(std::move(finding), *rank) : reporter.add(finding);
    }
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

void checkUcxDevices(const PredictedJob& predicted, Reporter& reporter) {
    const auto listsDevices = [](const View& view) { return view.text(ucxDevices) && *view.text(ucxDevices) != "all"; };
    if (!predicted.hasNodes() && listsDevices(predicted.environments().front())) {
        checkDeviceSyntax(predicted.environments().front(), nullptr, reporter);
        reporter.unchecked(whyNodesAreNeeded);
    }
    for (const Rank& rank : predicted.ranks()) {
        if (!listsDevices(rank.view))
            continue;
        checkDeviceSyntax(rank.view, &rank, reporter);
        const std::string& text = *rank.view.text(ucxDevices);
        if (text.starts_with('^') || hasText(text, "["))
            continue;
        Names missing;
        const auto entries = split(text, ',');
        for (const auto entry : entries) {
            const auto found = ucxFindsDevice(rank.view, entry);
            if (!found)
                reporter.unchecked("the devices and interfaces that the job will have were not all seen", &rank);
            else if (!*found)
                missing.emplace_back(entry);
        }
        if (!missing.empty())
            reporter.add(
                {.severity = missing.size() == entries.size() ? Severity::Error : Severity::Warning,
                 .message = fmt::format("`UCX_NET_DEVICES` names {}, which UCX will not find", quotedList(missing)),
                 .where = spanOf(rank.view, ucxDevices),
                 .effect = missing.size() == entries.size() ? "UCX, and so MPI, is left with no way to another node"
                                                            : "UCX warns, and uses the others",
                 .fix = Fix{"write exact names of active ports, as `mlx5_0:1`, or of interfaces, as `eth0`"}},
                rank);
    }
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
    const std::string* devices = view.text(ucxDevices);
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

std::optional<Finding> flawInTransports(const PredictedJob& predicted, const View& view, std::string_view text) {
    const bool excludes = text.starts_with('^');
    const auto names = split(text.substr(excludes ? 1 : 0), ',');
    if (text.empty() || contains(names, "all"))
        return Finding{.severity = Severity::Error,
                       .message = text.empty() ? "`UCX_TLS` is empty" : "`UCX_TLS` has `all` inside a list",
                       .effect = "UCX will fail to start",
                       .fix = fixByRemoving("UCX_TLS")};
    Names unknown;
    for (const auto name : names)
        if (!kindOfTransport(name))
            unknown.emplace_back(name);
    const bool isStranded = !excludes && predicted.isMultiNode() && !leavesTheNode(view, names);
    if (!unknown.empty())
        return Finding{
            .severity = isStranded ? Severity::Error : Severity::Warning,
            .message = fmt::format("`UCX_TLS` names {}, which UCX does not have", quotedList(unknown)),
            .effect = isStranded ? "no transport to another node is left" : "UCX warns, and uses the others",
            .fix = Fix{"names are in lower case, without spaces; RoCE uses `rc`, `ud` and `dc`, as InfiniBand does"}};
    if (isStranded)
        return Finding{.severity = Severity::Error,
                       .message = "`UCX_TLS` leaves no transport to another node on the devices that UCX may use",
                       .effect = "MPI will fail to connect",
                       .fix = Fix{"pair `tcp` with interfaces such as `eth0`, and `rc` with ports such as `mlx5_0:1`"}};
    const bool copiesFromGpu = contains(names, "cuda") || contains(names, "cuda_copy");
    if (!excludes && !copiesFromGpu && (contains(names, "gdr_copy") || contains(names, "cuda_ipc")))
        return Finding{.message = "`UCX_TLS` has a CUDA transport without `cuda_copy`",
                       .effect = "UCX cannot handle GPU memory without it",
                       .fix = fixBySetting("add it", "UCX_TLS", std::string(text) + ",cuda_copy")};
    return std::nullopt;
}

void checkUcxTransports(const PredictedJob& predicted, Reporter& reporter) {
    for (const View& view : predicted.environments()) {
        const std::string* text = view.text("UCX_TLS");
        if (auto finding = text && *text != "all" ? flawInTransports(predicted, view, *text) : std::nullopt) {
            finding->where = spanOf(view, "UCX_TLS");
            reporter.add(*finding);
        }
    }
}

} // namespace

Rules ucxRules() {
    return {
        {{"ucx-device-no-match", "UCX_NET_DEVICES names a device that UCX will not find",
          "UCX takes exact names: `device:port` for RDMA and the interface's name for TCP. It has no prefixes and no "
          "`=`, so a value of NCCL_IB_HCA cannot be copied across. A device without its port works only from UCX 1.21.",
          "export UCX_NET_DEVICES=eth0", "export UCX_NET_DEVICES=mlx5_0:1", "roce"},
         Needs::Job,
         true,
         checkUcxDevices},
        {{"ucx-tls-invalid", "UCX_TLS names an unknown transport, or a set that cannot work",
          "There is no `roce`, `rdma` or `verbs` transport. TCP runs only on the interfaces in UCX_NET_DEVICES and the "
          "RDMA transports only on its ports, so the two lists must fit each other.",
          "export UCX_TLS=rc,gdr_copy", "export UCX_TLS=rc,cuda_copy,gdr_copy"},
         Needs::Job,
         false,
         checkUcxTransports},
    };
}

} // namespace weft
