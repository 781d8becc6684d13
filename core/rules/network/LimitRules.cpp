#include "catalog/Releases.h"
#include "rules/Checks.h"

#include "predict/nccl/Plugin.h"

#include <fmt/format.h>

// What the job is allowed to use: devices, locked memory and shared memory.
namespace weft {
namespace {

constexpr std::int64_t enoughMemlockKib = std::int64_t{1} << 20U;
constexpr std::int64_t defaultShmKib = std::int64_t{64} << 10U;
constexpr std::int64_t recommendedShmKib = std::int64_t{1} << 20U; // by NCCL's manual
constexpr int usualGpusPerNode = 8;

// Of Docker's two spellings, the one that the job's file has.
const char* inDockersWords(const Job& job, const char* asOption, const char* inCompose) {
    return job.format == JobFormat::Compose ? inCompose : asOption;
}

std::string sizeText(std::int64_t kib) {
    return kib % 1024 == 0 ? fmt::format("{} MiB", kib / 1024) : fmt::format("{} KiB", kib);
}

bool isLowMemlock(std::optional<std::int64_t> kib) { return kib && kib != unlimited && kib < enoughMemlockKib; }

bool usesRdma(const PredictedJob& predicted, const Rank& rank) {
    return wantsRdma(predicted, rank.view) && rank.view.canOpenDevices && rank.nics->hasRdmaHardware() == true &&
           (rank.choices.network.value != "Socket" || needsLibfabric(rank.node()) || predicted.othersUseFabric());
}

// Without the nodes, only the job's own settings can show that it expects RDMA.
bool expectsRdma(const PredictedJob& predicted) {
    const View& view = predicted.environments().front();
    return predicted.othersUseFabric() ||
           (!turnsRdmaOff(view) &&
            (view.variable("NCCL_IB_HCA") || view.variable("NCCL_IB_GID_INDEX") || view.variable("FI_PROVIDER")));
}

void checkDoubtfulDevices(const PredictedJob& predicted, const Container& container, Reporter& reporter) {
    const auto mayHaveRdma = [](const Rank& rank) { return rank.nics->hasRdmaHardware() != false; };
    if (!wantsRdma(predicted, predicted.environments().front()) ||
        (predicted.hasNodes() && std::ranges::none_of(predicted.ranks(), mayHaveRdma)))
        return;
    const auto mayBeDevice = [](const auto& resource) {
        return hasText(resource.first, "/") && !hasText(resource.first, "gpu");
    };
    const bool isPod = container.runtime == Runtime::Pod;
    const bool hasOnlyMount = isPod ? container.unreadClaims.empty() && container.attachment != Attachment::Secondary &&
                                          std::ranges::none_of(container.resources, mayBeDevice)
                                    : container.runtime == Runtime::Docker;
    if (hasOnlyMount && contains(container.mounts, "/dev/infiniband"))
        reporter.add({.message = "/dev/infiniband is mounted, which shows the devices but does not allow opening them",
                      .where = container.where,
                      .effect = "unless a device rule admits them, traffic between nodes will go over TCP",
                      .fix = Fix{isPod ? "request the site's RDMA resource, or make the container privileged"
                                       : inDockersWords(predicted.job(), "use `--device /dev/infiniband`",
                                                        "use `devices: [/dev/infiniband]`")}});
    else if (container.runtime == Runtime::Docker || container.runtime == Runtime::Pod)
        reporter.unchecked("the job does not show which RDMA devices its container gets; probe from inside it");
}

void checkRdmaResourceMissing(const PredictedJob& predicted, Reporter& reporter) {
    const auto& container = predicted.job().container;
    if (container && !container->hasRdmaDevices)
        checkDoubtfulDevices(predicted, *container, reporter);
    Finding withheld{.severity = Severity::Note,
                     .message = "the container is given no RDMA devices",
                     .where = container ? container->where : Span(),
                     .effect = "on a cluster with RDMA, traffic between nodes will go over TCP",
                     .fix = Fix{container && container->runtime == Runtime::Pod
                                    ? "request the site's RDMA resource, such as `rdma/ib: 1`, under `resources.limits`"
                                    : inDockersWords(predicted.job(), "add `--device /dev/infiniband`",
                                                     "add `devices: [/dev/infiniband]`")}};
    if (!predicted.hasNodes() && container && container->hasRdmaDevices == false && !predicted.isSingleNode() &&
        wantsRdma(predicted, predicted.environments().front())) {
        withheld.severity = expectsRdma(predicted) && predicted.isMultiNode() ? Severity::Warning : Severity::Note;
        reporter.add(withheld);
    }
    for (const Rank& rank : predicted.ranks()) {
        const bool matters =
            predicted.isMultiNode() || lacksNetwork(rank) || (!predicted.isSingleNode() && expectsRdma(predicted));
        if (!matters || !wantsRdma(predicted, rank.view) || rank.nics->hasRdmaHardware() == false)
            continue;
        Names closed;
        for (const SkippedPort& skipped : rank.choices.skipped)
            if (skipped.why == Skip::CannotOpen && skipped.listed && rank.nicOf(*skipped.port).role == Role::Compute)
                closed.push_back(skipped.hca->name);
        if (!rank.view.canOpenDevices)
            reporter.add(rank.nics->hasRdmaHardware() ? withLossOfRdma(withheld, predicted, rank) : withheld, rank);
        else if (!closed.empty() && rank.choices.ports.empty())
            reporter.add(withLossOfRdma({.message = "the RDMA devices are listed in /sys, but cannot be opened",
                                         .devices = closed,
                                         .fix = Fix{"load `ib_uverbs`, and give the job /dev/infiniband"}},
                                        predicted, rank),
                         rank);
    }
}

bool namesNoSetting(const Finding&, const Finding& effect) { return effect.variable.empty(); }

Finding memlockFinding(Severity severity, std::string message, const char* advice, Span where = {}) {
    return {.severity = severity,
            .message = std::move(message),
            .where = std::move(where),
            .effect = "registering memory with the NIC fails with \"Cannot allocate memory\"",
            .fix = Fix{advice}};
}

void checkMemlockOnNode(const PredictedJob& predicted, const Rank& rank, Reporter& reporter) {
    const Job& job = predicted.job();
    const Node& node = rank.node();
    const auto limit =
        job.limits.memlockKib == unlimited && node.memlockHardKib ? node.memlockHardKib : node.memlockKib;
    const bool isSettled = job.container && job.container->mayLockMemory;
    if (isSettled || (rank.view.seesNodeLimits && limit && !isLowMemlock(limit)))
        return;
    if (!rank.view.seesNodeLimits)
        reporter.unchecked("a job's limits are not a login's; a probe through Slurm (`weft probe --via slurm`) or in a "
                           "Pod (`--via kubectl`) sees them",
                           &rank);
    else if (!limit)
        reporter.unchecked("the limit was not seen; `ulimit -l` shows it", &rank);
    if (!isLowMemlock(limit))
        return;
    const bool isJobsOwn = rank.view.seesNodeLimits && (predicted.hasJob() || node.seen.in == Place::Slurm);
    const bool isContained = node.seen.in == Place::Pod || node.seen.in == Place::Container;
    const bool willFail =
        isJobsOwn && job.launcher != Launcher::None && !(job.limits.memlockKib && !node.memlockHardKib);
    Finding finding = memlockFinding(
        willFail    ? Severity::Error
        : isJobsOwn ? Severity::Warning
                    : Severity::Note,
        fmt::format("locked memory is limited to {}{}", sizeText(*limit),
                    isJobsOwn     ? ""
                    : isContained ? " in the container"
                                  : " for a login"),
        "set memlock to unlimited in limits.conf, and `LimitMEMLOCK=infinity` for slurmd or the container runtime");
    if (!isJobsOwn && isContained) {
        finding.effect = "unless the container has IPC_LOCK, which lifts the limit, RDMA will fail";
        reporter.unchecked("the container's capabilities were not seen; check its manifest as the job", &rank);
    } else if (!isJobsOwn)
        finding.effect = "a Slurm job or a container has limits of its own; if they are as low, RDMA will fail";
    reporter.add(std::move(finding), rank);
}

void checkMemlockLow(const PredictedJob& predicted, Reporter& reporter) {
    const Job& job = predicted.job();
    const auto knownToLock = [](const Rank& rank) {
        return rank.view.seesNodeLimits && rank.node().memlockKib && !isLowMemlock(rank.node().memlockKib);
    };
    const auto isOnRdma = [&](const Rank& rank) { return usesRdma(predicted, rank); };
    const bool rdmaInUse = predicted.hasNodes() ? std::ranges::any_of(predicted.ranks(), isOnRdma)
                                                : job.container && job.container->hasRdmaDevices == true;
    if (!rdmaInUse)
        return;
    if (isLowMemlock(job.limits.memlockKib))
        return reporter.add(memlockFinding(
            Severity::Error, "the job limits its own locked memory to " + sizeText(*job.limits.memlockKib),
            "use `ulimit -l unlimited`"));
    if (job.container && job.container->mayLockMemory == false &&
        !(predicted.hasNodes() && std::ranges::all_of(predicted.ranks(), knownToLock))) {
        Finding finding =
            memlockFinding(Severity::Warning, "nothing lifts the container's limit on locked memory",
                           job.container->runtime == Runtime::Pod
                               ? "add `IPC_LOCK` to `securityContext.capabilities.add`"
                               : inDockersWords(job, "add `--ulimit memlock=-1`", "add `ulimits: {memlock: -1}`"),
                           job.container->where);
        finding.effect = "unless the site has raised the runtime's own limit, as some clouds do, " + finding.effect;
        return reporter.add(finding);
    }
    for (const Rank& rank : predicted.ranks())
        if (isOnRdma(rank))
            checkMemlockOnNode(predicted, rank, reporter);
}

// What one communicator takes of /dev/shm. Each rank has its proxy's pool of operations (`ncclProxyOpsPool`) and,
// without peer-to-peer, a buffer of 9.2 MiB for each channel of the ring, of which there are at least two.
std::int64_t shmNeededKib(std::int64_t ranks, Version nccl) {
    constexpr int ringMib = 19;
    int poolMib = 0;
    for (const auto& [since, mib] : proxyPoolMib)
        poolMib = nccl >= since ? mib : poolMib;
    return ranks * (poolMib + ringMib) * 1024;
}

bool setsShmSize(const Job& job) {
    return job.container && (job.container->hasDefaultShm == true || job.container->shmKib);
}

// `rank` is null when there are no nodes.
std::optional<std::int64_t> shmKibOf(const Job& job, const Rank* rank) {
    if (setsShmSize(job))
        return job.container->shmKib.value_or(defaultShmKib);
    const bool isOverridden = job.container && job.container->hasDefaultShm == false;
    return rank && rank->view.seesNodeFiles && !isOverridden ? rank->node().shmKib : std::nullopt;
}

Finding shmFinding(const PredictedJob& predicted, std::int64_t kib) {
    const Job& job = predicted.job();
    Finding finding{.message = "/dev/shm is only " + sizeText(kib),
                    .effect = "NCCL's shared-memory buffers and PyTorch's data loaders fill it, and the job dies",
                    .fix = Fix{"give it 1 GiB or more"}};
    if (!setsShmSize(job)) {
        finding.severity = job.scheduler == Scheduler::None && predicted.hasJob() ? Severity::Warning : Severity::Note;
        return finding;
    }
    finding.message.insert(0, "the container's ");
    finding.where = job.container->where;
    if (job.container->runtime != Runtime::Pod)
        finding.fix =
            Fix{inDockersWords(job, "use `--ipc host` or `--shm-size 8g`", "use `ipc: host` or `shm_size: 8g`")};
    else if (!job.container->shmKib)
        finding.fix = Fix{"mount an `emptyDir` with `medium: Memory` on /dev/shm"};
    return finding;
}

void checkShmOn(const PredictedJob& predicted, const Rank* rank, Reporter& reporter) {
    const Job& job = predicted.job();
    std::optional<std::int64_t> gpus = job.gpusPerNode;
    if (!gpus && rank && rank->node().gpus)
        gpus = std::ssize(*rank->node().gpus);
    const std::int64_t ranks = gpus.value_or(2);
    const auto kib = shmKibOf(job, rank);
    if (ranks > 1 && !kib && job.container && !job.container->hasDefaultShm.has_value())
        reporter.unchecked("the job does not show how large its container's /dev/shm is; probe from inside it", rank);
    if (ranks < 2 || !kib || *kib >= recommendedShmKib)
        return;
    const std::int64_t needed = shmNeededKib(ranks, predicted.nccl());
    if (*kib >= needed && *kib > defaultShmKib) {
        if (!gpus && *kib < shmNeededKib(usualGpusPerNode, predicted.nccl()))
            reporter.unchecked("whether /dev/shm is large enough depends on a node's GPUs, which were not seen", rank);
        return;
    }
    Finding finding = shmFinding(predicted, *kib);
    if (*kib < needed)
        finding.evidence = {fmt::format("without peer-to-peer, {} ranks of NCCL {} take {} for one communicator", ranks,
                                        predicted.nccl().text(), sizeText(needed))};
    return rank ? reporter.add(std::move(finding), *rank) : reporter.add(finding);
}

void checkShmTooSmall(const PredictedJob& predicted, Reporter& reporter) {
    const auto sharesMemory = [](const Flow& flow) {
        return flow.payload != Payload::StartUp && flow.payload != Payload::Cache;
    };
    if (std::ranges::none_of(predicted.traffic().flows, sharesMemory))
        return;
    if (!predicted.hasNodes())
        checkShmOn(predicted, nullptr, reporter);
    for (const Rank& rank : predicted.ranks())
        checkShmOn(predicted, &rank, reporter);
}

} // namespace

const Rule rules::rdmaResourceMissing{
    .text = {"rdma-resource-missing", "A container on RDMA hardware is not given the devices",
             "A container lists the adapters in /sys whether or not it may open them. Without /dev/infiniband, from a "
             "device flag, an RDMA resource or privileged mode, NCCL finds none and uses TCP.",
             "docker run --gpus all --network host --ipc host trainer torchrun --nnodes 2 train.py",
             "docker run --gpus all --network host --ipc host --device /dev/infiniband --ulimit memlock=-1 trainer "
             "torchrun --nnodes 2 train.py",
             "infiniband"},
    .onJob = {checkRdmaResourceMissing, Needs::JobOrNodes, Scope::OnFabric},
    .leadsTo = {&socketFallback, &startFails, {&ucxOffRails, namesNoSetting}},
    .harm = Harm::Survivable};

const Rule rules::memlockLow{
    .text = {"memlock-low", "Locked memory is limited where RDMA is used",
             "RDMA pins the memory that it sends from. A login's limit says nothing about a job's: Slurm copies the "
             "submitting shell's, and a container gets its runtime's. IPC_LOCK lifts the limit, but only for root. "
             "Weft counts anything under 1 GiB as low.",
             "docker run --gpus all --network host --ipc host --device /dev/infiniband trainer torchrun --nnodes 2 "
             "train.py",
             "docker run --gpus all --network host --ipc host --device /dev/infiniband --ulimit memlock=-1 trainer "
             "torchrun --nnodes 2 train.py"},
    .onJob = {checkMemlockLow, Needs::JobOrNodes, Scope::OnFabric},
    .leadsTo = {&memlockLow, &memoryRegistrationFailed},
    .harm = Harm::EndsRank};

const Rule rules::shmTooSmall{
    .text = {"shm-too-small", "/dev/shm is too small for the ranks of a node",
             "GPUs that cannot use peer-to-peer exchange data through /dev/shm, and so do PyTorch's data loaders. For "
             "each communicator, a rank takes up to 33 MiB for its proxy (7 MiB before NCCL 2.23), and without "
             "peer-to-peer at least 19 MiB more, so eight ranks need 416 MiB. Weft reports less than that sum, and the "
             "containers' default of 64 MiB. The 1 GiB that NVIDIA recommends always passes.",
             "docker run --gpus all trainer torchrun --nproc-per-node 4 train.py",
             "docker run --gpus all --shm-size 8g trainer torchrun --nproc-per-node 4 train.py"},
    .onJob = {checkShmTooSmall, Needs::JobOrNodes},
    .harm = Harm::EndsRank};

} // namespace weft
