#include "rules/Checks.h"

#include "catalog/PeerMemory.h"
#include "predict/nccl/GpuLinks.h"
#include "predict/nccl/GpuPaths.h"

#include <fmt/format.h>

// How GPUs reach each other and their NICs.
namespace weft {
namespace {

// Known to have no NVLink, and either no shared PCIe switch or no driver support.
bool gainsNothingFromP2p(const Node& node) {
    const auto gpus = items(node.gpus);
    if (gpus.size() < 2)
        return !gpus.empty();
    if (!std::ranges::all_of(gpus, [](const Gpu& gpu) { return gpu.nvlinks && gpu.nvlinks->empty(); }))
        return false;
    const auto areKnownFarApart = [&](const Gpu& gpu, std::size_t peer) {
        const auto cell = gpu.distances.find(fmt::format("GPU{}", peer));
        auto distance = gpu.pci && gpus[peer].pci ? distanceBetween(node, *gpu.pci, *gpus[peer].pci) : std::nullopt;
        if (!distance && cell != gpu.distances.end())
            distance = pathTypeOfMatrixCell(cell->second);
        return distance >= PathType::Phb;
    };
    bool shareNoSwitch = true;
    for (std::size_t i = 0; i < gpus.size(); ++i)
        for (std::size_t peer = i + 1; peer < gpus.size(); ++peer)
            shareNoSwitch = shareNoSwitch && areKnownFarApart(gpus[i], peer);
    return shareNoSwitch || std::ranges::none_of(gpus, [](const Gpu& gpu) { return gpuModelOf(gpu).hasPeerAccess; });
}

// Calls `visit` with each rank, or once with no rank when there are no nodes.
template <class Visit> void reportPerView(const PredictedJob& predicted, Reporter& reporter, Visit visit) {
    if (auto finding = predicted.hasNodes() ? std::nullopt : visit(predicted.environments().front()))
        reporter.add(*finding);
    for (const Rank& rank : predicted.ranks())
        if (auto finding = visit(rank.view))
            reporter.add(std::move(*finding), rank);
}

void checkP2pDisabled(const PredictedJob& predicted, Reporter& reporter) {
    reportPerView(predicted, reporter, [](const View& view) -> std::optional<Finding> {
        if (peerLevelSet(view) != PathType::Loc)
            return std::nullopt;
        const char* name = view.integer("NCCL_P2P_DISABLE") == 1 ? "NCCL_P2P_DISABLE" : "NCCL_P2P_LEVEL";
        const bool isHarmless = gainsNothingFromP2p(*view.node);
        return Finding{.severity = isHarmless ? Severity::Note : Severity::Warning,
                       .message = fmt::format("`{}` turns GPU peer-to-peer off, over NVLink as well as PCIe", name),
                       .where = spanOf(view, name),
                       .effect = isHarmless
                                     ? "little or none: these GPUs have no direct path to lose"
                                     : "GPUs of one node exchange data through host memory, several times slower",
                       .fix = isHarmless ? std::nullopt : std::optional(fixByRemoving(name))};
    });
}

void checkShmDisabled(const PredictedJob& predicted, Reporter& reporter) {
    for (const View& view : predicted.environments())
        if (view.integer("NCCL_SHM_DISABLE") == 1)
            reporter.add({.message = "`NCCL_SHM_DISABLE` turns shared memory off",
                          .where = spanOf(view, "NCCL_SHM_DISABLE"),
                          .effect = "GPUs of one node that cannot use peer-to-peer talk over the network instead",
                          .fix = fixByRemoving("NCCL_SHM_DISABLE")});
}

// The GPUs whose preferred NICs are too far away for GPUDirect RDMA.
std::size_t gpusOutOfGdrReach(const Rank& rank) {
    const GpuPaths paths = predictGpuPaths(rank.view, rank.choices);
    return static_cast<std::size_t>(std::ranges::count_if(paths.gpus, [](const GpuRoutes& gpu) {
        return std::ranges::none_of(gpu.localNics, [&](std::size_t nic) { return gpu.paths[nic].gdrRecv; });
    }));
}

void checkGdrOff(const PredictedJob& predicted, Reporter& reporter) {
    constexpr const char* level = "NCCL_NET_GDR_LEVEL";
    for (const View& view : predicted.environments())
        if (levelSetBy(view, level) == PathType::Loc && !turnsRdmaOff(view))
            reporter.add({.message = "`NCCL_NET_GDR_LEVEL` turns GPUDirect RDMA off",
                          .where = spanOf(view, level),
                          .effect = stagedData,
                          .fix = fixByRemoving(level)});
    // Predicting paths is costly, so one node stands for those with the same settings and as many parts.
    std::map<std::tuple<const Environment*, std::size_t, std::size_t>, std::size_t> farGpus;
    for (const Rank& rank : predicted.ranks()) {
        const Node& node = rank.node();
        const auto canHaveIt = [](const Gpu& gpu) { return gpuModelOf(gpu).hasGpuDirect; };
        if (rank.choices.ports.empty() || (node.gpus && std::ranges::none_of(*node.gpus, canHaveIt)) ||
            levelSetBy(rank.view, level) == PathType::Loc)
            continue;
        const auto support = gpuDirectSupport(rank.view);
        if (support.outcome == Outcome::Unknown) {
            reporter.unchecked(support.reason, &rank);
            continue;
        }
        if (!support.value) {
            reporter.add(
                {.message = "GPUDirect RDMA is not available", .effect = stagedData, .fix = Fix{loadPeerMemory}}, rank,
                support.reason);
            continue;
        }
        const auto [far, isNew] =
            farGpus.try_emplace({rank.view.environment.get(), rank.choices.ports.size(), items(node.pci).size()});
        if (isNew)
            far->second = gpusOutOfGdrReach(rank);
        if (far->second > 0)
            reporter.add(
                {.severity = rank.view.variable(level) ? Severity::Warning : Severity::Note,
                 .message =
                     fmt::format("{} will have no NIC near enough for GPUDirect RDMA", counted(far->second, "GPU")),
                 .where = spanOf(rank.view, level),
                 .effect = stagedData,
                 .fix = Fix{"`weft predict` shows the paths; a wider `NCCL_NET_GDR_LEVEL` helps only on some CPUs"}},
                rank);
    }
}

// Root ports redirect by design. It is on a switch that redirection takes traffic off its short path.
bool isSwitchPortAboveGpu(const Node& node, const PciDevice& bridge) {
    if (!hasText(bridge.path, "/"))
        return bridge.vendor != "8086" && bridge.vendor != "1022" &&
               !hasText(bridge.description.value_or(""), "Intel") && !hasText(bridge.description.value_or(""), "AMD");
    const auto steps = split(bridge.path, '/');
    if (steps.size() < 4)
        return false;
    const auto upstreamPort =
        std::string_view(bridge.path).substr(0, steps[0].size() + steps[1].size() + steps[2].size() + 2);
    return !node.gpus || std::ranges::any_of(*node.gpus, [&](const Gpu& gpu) {
        const PciDevice* device = gpu.pci ? node.pciDevice(*gpu.pci) : nullptr;
        return !device || device->path.starts_with(upstreamPort);
    });
}

void checkAcs(const PredictedJob& predicted, Reporter& reporter) {
    for (const Rank& rank : predicted.ranks()) {
        const Node& node = rank.node();
        if (node.virtualMachine == true || (node.gpus && node.gpus->empty()))
            continue;
        Names redirecting;
        bool anySeen = false;
        for (const PciDevice& device : items(node.pci)) {
            anySeen |= device.acsRedirects.has_value();
            if (device.acsRedirects == true && isSwitchPortAboveGpu(node, device))
                redirecting.emplace_back(device.address());
        }
        if (!anySeen)
            reporter.unchecked(
                "reading ACS takes root; probe with sudo (`weft probe --sudo`), or import `sudo lspci -vvv`", &rank);
        else if (!redirecting.empty())
            reporter.add({.severity = node.iommu == "on" ? Severity::Error : Severity::Warning,
                          .message = "PCIe ACS redirects peer traffic on the GPUs' switches",
                          .effect = "NCCL does not notice; peer-to-peer and GPUDirect transfers crawl, hang or fail",
                          .fix = Fix{"turn ACS off in the firmware settings, or with `setpci` at each boot"}},
                         rank, "on " + quotedList(redirecting, 3));
    }
}

} // namespace

const Rule rules::p2pDisabled{.text = {"p2p-disabled", "GPU peer-to-peer is turned off",
                                       "NCCL_P2P_DISABLE=1 is a common workaround for a hang on one machine, and then "
                                       "travels with the script. It turns off NVLink too. It is only a note on GPUs "
                                       "known to have no NVLink that share no PCIe switch or are GeForce cards.",
                                       "export NCCL_P2P_DISABLE=1", "export NCCL_P2P_DISABLE=0"},
                              .onJob = {checkP2pDisabled, Needs::Job, Scope::AnyJob, Library::Nccl},
                              .leadsTo = {&bandwidthLow, &bandwidthTcpSpeed, &bandwidthNoP2p}};

const Rule rules::shmDisabled{.text = {"shm-disabled", "Shared memory between the GPUs of a node is turned off",
                                       "NCCL tries peer-to-peer, then shared memory, then the network. Turning off the "
                                       "second does not force the first: it forces the third.",
                                       "export NCCL_SHM_DISABLE=1", "export NCCL_SHM_DISABLE=0"},
                              .onJob = {checkShmDisabled, Needs::Job, Scope::AnyJob, Library::Nccl},
                              .leadsTo = {&bandwidthLow, &bandwidthTcpSpeed, &bandwidthNoP2p}};

const Rule rules::gdrOff{
    .text = {"gdr-off", "GPUDirect RDMA is switched off or unavailable",
             "GPUDirect RDMA lets the NIC read and write GPU memory. It needs a peer-memory module or DMA-BUF, so a "
             "missing module alone proves nothing, and a NIC no farther from the GPU than NCCL_NET_GDR_LEVEL allows. A "
             "GB10 or a GeForce card cannot have it, so there it is not missed.",
             "export NCCL_NET_GDR_LEVEL=LOC", "export NCCL_NET_GDR_LEVEL=PXB"},
    .onJob = {checkGdrOff, Needs::JobOrNodes, Scope::OnFabric, Library::Nccl},
    .onLog = {Stage::Paths, logs::checkGpuDirect},
    .leadsTo = {Lead(&gdrOff, isOfSetting), &bandwidthLow, &bandwidthTcpSpeed, &bandwidthNoP2p}};

const Rule rules::acsEnabled{
    .text = {"acs-enabled", "PCIe Access Control Services redirect peer traffic on a bare-metal GPU node",
             "With ACS on, a switch sends traffic between its own ports up to the CPU. Firmware updates and reboots "
             "tend to turn it back on. In a virtual machine it must stay on."},
    .onJob = {checkAcs, Needs::Nodes},
    .leadsTo = {&completionError, &bandwidthLow, &bandwidthTcpSpeed, &bandwidthNoP2p}};

} // namespace weft
