#include "rules/Checks.h"

#include <fmt/format.h>

namespace weft {
namespace {

constexpr const char* ucxDevices = "UCX_NET_DEVICES";

std::optional<Finding> flawInDeviceSyntax(const View& view, const UcxChoices& ucx) {
    const auto& syntax = ucx.newerSyntax;
    if (!syntax)
        return std::nullopt;
    return Finding{
        .severity = ucx.version ? Severity::Error : Severity::Note,
        .message = fmt::format("`UCX_NET_DEVICES` {}, which works only from UCX {}", syntax->what,
                               syntax->neededFor->sinceText()),
        .where = spanOf(view, ucxDevices),
        .effect = ucx.version ? fmt::format("UCX {} will not find those devices", ucx.version->text())
                              : "an older UCX will not find those devices; give its version with --ucx",
        .fix = syntax->withPorts ? std::optional(fixBySetting("add the ports", ucxDevices, *syntax->withPorts))
                                 : std::nullopt,
    };
}

void checkUcxDevices(const PredictedJob& predicted, Reporter& reporter) {
    const View& first = predicted.environments().front();
    if (!predicted.hasNodes() && first.text(ucxDevices) && *first.text(ucxDevices) != "all") {
        if (const auto flaw = flawInDeviceSyntax(first, predictUcx(first)))
            reporter.add(*flaw);
        reporter.unchecked(whyNodesAreNeeded);
    }
    for (const Rank& rank : predicted.ranks()) {
        const UcxChoices& ucx = rank.ucx;
        if (const auto flaw = flawInDeviceSyntax(rank.view, ucx))
            reporter.add(*flaw, rank);
        if (!ucx.sawAllDevices)
            reporter.unchecked("the devices and interfaces that the job will have were not all seen", &rank);
        if (!ucx.missingDevices.empty())
            reporter.add({.severity = ucx.findsNoDevice ? Severity::Error : Severity::Warning,
                          .message = fmt::format("`UCX_NET_DEVICES` names {}, which UCX will not find",
                                                 quotedList(ucx.missingDevices)),
                          .where = spanOf(rank.view, ucxDevices),
                          .effect = ucx.findsNoDevice ? "UCX, and so MPI, is left with no way to another node"
                                                      : "UCX warns, and uses the others",
                          .fix = Fix{"write exact names of active ports, as `mlx5_0:1`, or of interfaces, as `eth0`"}},
                         rank);
    }
}

std::optional<Finding> flawInTransports(const PredictedJob& predicted, const View& view, std::string_view text) {
    const bool excludes = text.starts_with('^');
    const auto names = split(text.substr(excludes ? 1 : 0), ',');
    if (text.empty() || contains(names, "all"))
        return Finding{.severity = Severity::Error,
                       .message = text.empty() ? "`UCX_TLS` is empty" : "`UCX_TLS` has `all` inside a list",
                       .effect = "UCX will fail to start",
                       .fix = fixByRemoving("UCX_TLS")};
    const UcxChoices ucx = predictUcx(view);
    const Names& unknown = ucx.unknownTransports;
    const bool isStranded = predicted.isMultiNode() && !ucx.leavesTheNode;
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

const Rule rules::ucxDeviceNoMatch{
    .text =
        {"ucx-device-no-match", "UCX_NET_DEVICES names a device that UCX will not find",
         "UCX takes exact names: `device:port` for RDMA and the interface's name for TCP. It has no prefixes and no "
         "`=`, so a value of NCCL_IB_HCA cannot be copied across. A device without its port works only from UCX 1.21.",
         "export UCX_NET_DEVICES=eth0", "export UCX_NET_DEVICES=mlx5_0:1", "roce"},
    .onJob = {checkUcxDevices, Needs::Job, Scope::BetweenNodes},
    .onLog = {Stage::Faults, logs::checkUcxDevices},
    .leadsTo = {&ucxTlsInvalid, &ucxUnreachable}};

const Rule rules::ucxTlsInvalid{
    .text = {"ucx-tls-invalid", "UCX_TLS names an unknown transport, or a set that cannot work",
             "There is no `roce`, `rdma` or `verbs` transport. TCP runs only on the interfaces in UCX_NET_DEVICES and "
             "the RDMA transports only on its ports, so the two lists must fit each other.",
             "export UCX_TLS=rc,gdr_copy", "export UCX_TLS=rc,cuda_copy,gdr_copy"},
    .onJob = {checkUcxTransports},
    .onLog = {Stage::Faults, logs::checkUcxTransports},
    .leadsTo = {&ucxUnreachable}};

} // namespace weft
