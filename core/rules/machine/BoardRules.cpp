#include "catalog/Families.h"
#include "fabric/GpuLinkCounts.h"
#include "rules/Checks.h"

#include <fmt/format.h>

// Whether a node has all its GPUs, and they all their links to each other.
namespace weft {
namespace {

constexpr std::size_t gpusOfHalfABoard = 4;

bool mayShowOnlySomeGpus(const Node& node) {
    return node.gpusPartial || node.seen.in == Place::Pod || node.seen.in == Place::Container;
}

std::string gpuInWords(const Node& node, const Gpu& gpu) {
    return gpu.pci ? "the GPU at " + printable(*gpu.pci) : fmt::format("GPU {}", &gpu - node.gpus->data());
}

// Of a scheduler, that is.
std::optional<int> gpusAskedFor(const Job& job) {
    for (const char* resource : {"nvidia.com/gpu", "amd.com/gpu"})
        if (job.container && job.container->resources.contains(resource))
            return parseNumber(job.container->resources.at(resource));
    return job.scheduler == Scheduler::Slurm ? job.gpusPerNode : std::nullopt;
}

void reportGpusLostToDriver(const PredictedJob& predicted, const Rank& rank, Reporter& reporter) {
    const auto gpus = items(rank.node().gpus);
    const auto working = std::ranges::count_if(gpus, [](const Gpu& gpu) { return gpu.knownToDriver != false; });
    if (rank.node().kept.hasLostGpus && working == 0)
        return reporter.add(
            {.severity = Severity::Error,
             .message = "all the GPUs that an earlier look showed are gone",
             .effect = "no job can run there",
             .fix = Fix{"look for them in `lspci` and `dmesg`; if they were taken out on purpose, probe "
                        "the node afresh, or forget it"}},
            rank);
    const bool jobNeedsFewer = predicted.job().gpusPerNode && predicted.job().gpusPerNode <= working;
    for (const Gpu& gpu : gpus)
        if (gpu.knownToDriver == false)
            reporter.add({.severity = jobNeedsFewer ? Severity::Warning : Severity::Error,
                          .message = "a GPU is on the PCI bus, but the driver does not have it",
                          .effect = "a job that expects them all will fail there",
                          .fix = Fix{"look for an Xid or a failed start in `dmesg`, or leave the node out"}},
                         rank, gpuInWords(rank.node(), gpu));
}

// Clouds rent out a half or a quarter of a board, so that is a fault only on a host that names itself.
bool lacksFamilysGpus(const Rank& rank) {
    const Node& node = rank.node();
    const Family* family = rank.nics->family;
    if (!family || !(family->gpus > std::ssize(*node.gpus)) || mayShowOnlySomeGpus(node))
        return false;
    const bool isWholeMachine = node.seen.in == Place::Host && node.virtualMachine != true && !node.dmi.empty() &&
                                (!family->file.empty() || std::ranges::any_of(items(node.pci), isNvSwitch));
    return isWholeMachine || 2 * std::ssize(*node.gpus) > family->gpus;
}

void checkGpuCount(const PredictedJob& predicted, Reporter& reporter) {
    std::map<std::pair<int, std::optional<std::string>>, Tally<std::size_t>> countsByBuild;
    const auto buildOf = [](const Rank& rank) {
        return std::pair(rank.nics->expectedRails, rank.node().gpus->front().device);
    };
    for (const Rank& rank : predicted.ranks())
        if (!items(rank.node().gpus).empty())
            countsByBuild[buildOf(rank)].add(rank.node().gpus->size());
    for (const Rank& rank : predicted.ranks()) {
        const auto& gpus = rank.node().gpus;
        if (!gpus)
            continue;
        const auto reportTooFew = [&](const std::string& instead) {
            reporter.add({.message = fmt::format("there are {} GPUs, while {}", gpus->size(), instead),
                          .effect = "a job that expects them all will fail there",
                          .fix = Fix{"look for the GPU in `lspci` and `dmesg`, or leave the node out"}},
                         rank);
        };
        reportGpusLostToDriver(predicted, rank, reporter);
        if (gpus->empty())
            reporter.add({.severity = Severity::Note, .message = "there is no GPU, so this is probably a login node"},
                         rank);
        else if (const auto asked = gpusAskedFor(predicted.job());
                 asked > std::ssize(*gpus) && rank.node().seen.in == Place::Host)
            reporter.add({.message = fmt::format("the job asks for {} GPUs on each node, and there are {}", *asked,
                                                 gpus->size()),
                          .effect = "unless the GPUs are partitioned, it will not be scheduled there"},
                         rank);
        else if (lacksFamilysGpus(rank))
            reportTooFew(fmt::format("its family {} has {}", quote(rank.nics->family->id), *rank.nics->family->gpus));
        else if (gpus->size() + 1 == countsByBuild[buildOf(rank)].usual() && gpus->size() > 1)
            reportTooFew(fmt::format("nodes built alike have {}", gpus->size() + 1));
    }
}

// The links that GPUs should have equally many of: all on a node, or those in one place on nodes built alike.
using LinkPeers = std::tuple<const GpuModel*, std::size_t, std::size_t>;

LinkPeers linkPeersOf(const Node& node, const GpuLinkCounts& links, std::size_t index) {
    const Gpu& gpu = node.gpus->at(index);
    const GpuModel& model = gpuModelOf(gpu);
    // A slot without a bridge is no fault, and half of a board that is wired as a mesh is uneven.
    const bool isWholeSet = links.ofGpu[index] > 0 && (links.isPaired || node.gpus->size() > gpusOfHalfABoard);
    const bool isEven = links.isSwitched || ((model.onBaseboard || model.isSuperchip || isWholeSet) && !isAmd(gpu));
    return {&model, node.gpus->size(), isEven ? SIZE_MAX : index};
}

std::optional<int> familysLinks(const Rank& rank, const GpuLinkCounts& links) {
    const Family* family = rank.nics->family;
    // Direct links lead to peers, which a part of a machine does not have.
    return family && (links.isSwitched || family->gpus <= std::ssize(*rank.node().gpus)) ? family->gpuLinks
                                                                                         : std::nullopt;
}

void checkNvSwitches(const Rank& rank, Reporter& reporter) {
    const auto seen = std::ranges::count_if(items(rank.node().pci), isNvSwitch);
    const Family* family = rank.nics->family;
    if (family && seen > 0 && seen < family->nvSwitches && rank.node().virtualMachine != true &&
        !rank.node().gpusPartial)
        reporter.add({.severity = Severity::Error,
                      .message = fmt::format("only {} of the board's {} NVSwitches are on the PCI bus", seen,
                                             *family->nvSwitches),
                      .effect = "Fabric Manager does not start, or the GPUs lose a part of their links",
                      .fix = Fix{"power the node off and on, or leave it out"}},
                     rank);
}

void checkGpuLinks(const PredictedJob& predicted, Reporter& reporter) {
    std::vector<GpuLinkCounts> linksByRank;
    std::map<LinkPeers, Tally<int>> usual;
    for (const Rank& rank : predicted.ranks()) {
        const GpuLinkCounts& links = linksByRank.emplace_back(countGpuLinks(*rank.nics));
        for (std::size_t i = 0; i < links.ofGpu.size(); ++i)
            if (links.ofGpu[i])
                usual[linkPeersOf(rank.node(), links, i)].add(*links.ofGpu[i]);
    }
    for (auto links = linksByRank.begin(); const Rank& rank : predicted.ranks()) {
        const Node& node = rank.node();
        const GpuLinkCounts& own = *links++;
        checkNvSwitches(rank, reporter);
        for (std::size_t i = 0; i < own.ofGpu.size(); ++i) {
            const Gpu& gpu = node.gpus->at(i);
            const auto byFamily = familysLinks(rank, own);
            if (!own.ofGpu[i] && byFamily && gpu.knownToDriver != false)
                reporter.unchecked(fmt::format("the links between the GPUs were not seen; {} shows them",
                                               isAmd(gpu) ? "`rocm-smi --showtopotype`" : "`nvidia-smi topo -m`"),
                                   &rank);
            // Which GPUs a guest or a Pod gets, and so how they are wired to each other, is chance.
            const bool isComparable = own.isSwitched || own.isPaired || own.ofGpu.size() > gpusOfHalfABoard ||
                                      (node.virtualMachine != true && !mayShowOnlySomeGpus(node));
            if (!own.ofGpu[i] || (!byFamily && !isComparable))
                continue;
            const int expected = byFamily ? *byFamily : usual.at(linkPeersOf(node, own, i)).usual();
            if (*own.ofGpu[i] >= expected)
                continue;
            const bool isCutOff = own.ofGpu[i] == 0 && gpuModelOf(gpu).onBaseboard;
            const char* kind = isAmd(gpu) ? "xGMI link" : "NVLink";
            reporter.add(
                {.severity = isCutOff ? Severity::Error : Severity::Warning,
                 .message = fmt::format("a GPU has {} of the {} that {}", *own.ofGpu[i],
                                        counted(static_cast<std::size_t>(expected), kind),
                                        byFamily ? "it should have" : "its peers have"),
                 .effect = own.ofGpu[i] == 0
                               ? "its traffic goes over PCIe and host memory, and every collective waits for it"
                               : "every collective runs at the pace of that GPU",
                 .fix = Fix{"reset the GPUs or restart the node; if the links stay down, leave it out"}},
                rank, gpuInWords(node, gpu));
        }
    }
}

std::optional<std::string> whyNotJoined(const NvlinkFabric& fabric) {
    if (fabric.state == FabricState::NotStarted || fabric.state == FabricState::InProgress)
        return fmt::format("its fabric state is {}", quote(nameOf(*fabric.state)));
    if (fabric.state == FabricState::Completed && fabric.status && !equalIgnoringCase(*fabric.status, "success"))
        return fmt::format("its fabric status is {}", quote(*fabric.status));
    return std::nullopt;
}

void checkFabricJoined(const PredictedJob& predicted, Reporter& reporter) {
    for (const Rank& rank : predicted.ranks()) {
        const Family* family = rank.nics->family;
        const bool spansNodes = family && family->nvlinkSpansNodes;
        std::set<std::pair<std::string_view, std::int64_t>> cliques;
        for (const Gpu& gpu : items(rank.node().gpus)) {
            if (!gpu.fabric || !gpu.fabric->state) {
                if (family && family->joinsNvlinkFabric && gpu.knownToDriver != false)
                    reporter.unchecked("the GPUs' fabric state was not seen; `nvidia-smi -q` shows it", &rank);
            } else if (const auto why = whyNotJoined(*gpu.fabric)) {
                reporter.add({.severity = Severity::Error,
                              .message = "a GPU has not joined its NVLink fabric",
                              .effect = spansNodes ? "CUDA does not start, or NCCL leaves NVLink between nodes unused"
                                                   : "CUDA does not start, and reports error 802",
                              .fix = Fix{spansNodes ? "check the rack's switch trays, then reset the GPUs"
                                                    : "restart Fabric Manager, and read its log"}},
                             rank, gpuInWords(rank.node(), gpu) + ": " + *why);
            } else if (gpu.fabric->state == FabricState::Completed && gpu.fabric->cluster && gpu.fabric->clique) {
                cliques.emplace(*gpu.fabric->cluster, *gpu.fabric->clique);
            }
        }
        if (spansNodes && cliques.size() > 1)
            reporter.add({.message = "the GPUs of one node are in different NVLink cliques",
                          .effect = "some of them reach the rest of the rack only over the network",
                          .fix = Fix{"check the rack's NVLink partitions, or leave the node out"}},
                         rank);
    }
}

} // namespace

const Rule rules::gpuMissing{
    .text = {"gpu-missing", "A node has no GPU, or fewer than it should, or the driver has lost one",
             "With none, the probe has probably reached a login node. With fewer than its machine family, its peers or "
             "the job call for, a GPU has dropped off the bus. One that failed to start stays on the bus, and only the "
             "driver's list lacks it."},
    .onJob = {checkGpuCount, Needs::Nodes}};

const Rule rules::nvlinkMissing{
    .text = {"nvlink-missing", "A GPU has fewer NVLinks or xGMI links than it should",
             "The count is that of the node's machine family, or else of the GPU's peers. Without NVSwitches, GPUs of "
             "one node may differ, so each is held to the one in its place on other nodes. NCCL routes around missing "
             "links in silence. MIG mode turns a GPU's NVLinks off."},
    .onJob = {checkGpuLinks, Needs::Nodes}};

const Rule rules::nvlinkFabricNotJoined{
    .text =
        {"nvlink-fabric-not-joined", "A GPU has not registered with its NVSwitches",
         "From the H100 on, a GPU behind NVSwitches is usable once the Fabric block of `nvidia-smi -q` says Completed "
         "and Success. In an NVL72 rack, one GPU short of that makes NCCL take the NICs between all nodes."},
    .onJob = {checkFabricJoined, Needs::Nodes}};

} // namespace weft
