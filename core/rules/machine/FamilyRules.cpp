#include "catalog/Families.h"
#include "predict/nccl/NodeLinks.h"
#include "rules/Checks.h"

#include <fmt/format.h>

// What a node's machine family asks of it, and of a job on it.
namespace weft {
namespace {

bool hasFabricState(const Node& node, FabricState state) {
    const auto gpus = items(node.gpus);
    return !gpus.empty() &&
           std::ranges::all_of(gpus, [state](const Gpu& gpu) { return gpu.fabric && gpu.fabric->state == state; });
}

std::optional<bool> runs(const Node& node, const std::string& service) {
    const auto found = node.services.find(service);
    return found == node.services.end() ? std::nullopt : std::optional(found->second);
}

// What serves NVLink between nodes is idle on one node, or outside a rack; Kubernetes starts it for each job.
bool needsNoImex(const PredictedJob& predicted, const Node& node) {
    return predicted.isSingleNode() || hasFabricState(node, FabricState::NotSupported) || node.allocatable ||
           node.seen.in == Place::Pod || runs(node, "kubelet") == true ||
           predicted.job().scheduler == Scheduler::Kubernetes;
}

// The host may keep the NVSwitches, and then runs their services itself.
bool isGuestWithoutSwitches(const Rank& rank) {
    return rank.node().virtualMachine == true && std::ranges::none_of(items(rank.node().pci), isNvSwitch) &&
           std::ranges::count(rank.nics->nics, Role::SwitchManagement, &Nic::role) == 0;
}

void checkServices(const PredictedJob& predicted, Reporter& reporter) {
    std::set<std::string_view> runningSomewhere;
    for (const Rank& rank : predicted.ranks())
        for (const auto& [name, isRunning] : rank.node().services)
            if (isRunning)
                runningSomewhere.insert(name);
    for (const Rank& rank : predicted.ranks()) {
        const Node& node = rank.node();
        for (const Service& service : rank.nics->family ? rank.nics->family->services : std::span<const Service>()) {
            if ((service.drivesNvSwitches && isGuestWithoutSwitches(rank)) ||
                (service.startedByKubernetes && needsNoImex(predicted, node)))
                continue;
            const bool hasDoneItsWork = service.drivesNvSwitches && hasFabricState(node, FabricState::Completed);
            const auto isRunning = runs(node, service.name);
            if (!isRunning && !hasDoneItsWork)
                reporter.unchecked(
                    fmt::format("it was not seen whether {0} runs; `systemctl is-active {0}` shows it", service.name),
                    &rank);
            if (isRunning != false)
                continue;
            const bool mayStartWithJob = service.startedByKubernetes && !runningSomewhere.contains(service.name);
            reporter.add({.severity = hasDoneItsWork || mayStartWithJob || service.without.empty() ? Severity::Warning
                                                                                                   : Severity::Error,
                          .message = fmt::format("{} is not running", quote(service.name)),
                          .effect = hasDoneItsWork ? "the GPUs work for now, but will not after a reset"
                                    : service.without.empty()
                                        ? fmt::format("nodes of its family {} run it", quote(rank.nics->family->id))
                                        : service.without,
                          .fix = Fix{fmt::format("`sudo systemctl enable --now {}`{}", service.name,
                                                 mayStartWithJob ? ", unless a prolog starts it for each job" : "")}},
                         rank);
        }
    }
}

// A Pod sees no channel of its host's.
void checkChannelOfPod(const PredictedJob& predicted, const Container& pod, Reporter& reporter) {
    for (const Rank& rank : predicted.ranks()) {
        const NvlinkUse use = predictNvlinkUse(rank.view, membershipOf(*rank.nics));
        if (!use.membership.hasJoined() || use.link.chosen() || rank.view.seesNodeFiles ||
            rank.view.variable("NVIDIA_IMEX_CHANNELS") || rank.view.isComputed("NCCL_MNNVL_ENABLE"))
            continue;
        if (!pod.hasImexChannel.has_value())
            reporter.unchecked("the job does not show whether its Pods get an IMEX channel; give its ComputeDomain too",
                               &rank);
        else if (predicted.crossesNodes(Library::Nccl))
            reporter.add({.severity = Severity::Warning,
                          .message = "the container claims no IMEX channel",
                          .where = pod.where,
                          .effect = "unless the site adds one, NCCL stops with `MNNVL is available but not working`",
                          .fix = Fix{"add a ComputeDomain, and name its channel in the Pod's `resourceClaims` and the "
                                     "container's `resources.claims`"}},
                         rank);
    }
}

void checkImexChannel(const PredictedJob& predicted, Reporter& reporter) {
    if (const auto& container = predicted.job().container;
        container && container->runtime == Runtime::Pod && container->hasImexChannel != true)
        checkChannelOfPod(predicted, *container, reporter);
    for (const Rank& rank : predicted.ranks()) {
        const Node& node = rank.node();
        if (!rank.nics->family || !rank.nics->family->nvlinkSpansNodes || needsNoImex(predicted, node))
            continue;
        if (!node.imexChannels)
            reporter.unchecked("the IMEX channels were not seen; `ls /dev/nvidia-caps-imex-channels` shows them",
                               &rank);
        else if (node.imexChannels->empty())
            reporter.add({.message = "there is no IMEX channel in `/dev/nvidia-caps-imex-channels`",
                          .effect = "NCCL stops with `MNNVL is available but not working` when a job spans trays",
                          .fix = Fix{"load the driver with `NVreg_CreateImexChannel0=1`, unless Slurm's "
                                     "`switch/nvidia_imex` makes one for each job"}},
                         rank);
    }
}

void checkHarmfulSettings(const PredictedJob& predicted, Reporter& reporter) {
    for (const Rank& rank : predicted.ranks()) {
        const Family* family = rank.nics->family;
        for (const HarmfulSetting& setting : family ? family->never : std::span<const HarmfulSetting>())
            if (const std::string* value = rank.view.text(setting.name);
                value && setting.isMetBy(*value, rank.view.nccl))
                reporter.add({.severity = setting.severity,
                              .message = fmt::format("{} is wrong for the machine family {}",
                                                     quote(setting.name + "=" + *value), quote(family->id)),
                              .where = spanOf(rank.view, setting.name),
                              .effect = setting.effect,
                              .fix = fixByRemoving(setting.name)},
                             rank);
    }
}

// One slow rail among good ones is left to the rule that compares them.
void checkRailRate(const PredictedJob& predicted, Reporter& reporter) {
    std::map<const Family*, double> fastest;
    for (const Rank& rank : predicted.ranks())
        for (const Nic* rail : rank.nics->rails())
            if (rail->isUp() != false)
                fastest[rank.nics->family] = std::max(fastest[rank.nics->family], rail->rate().value_or(0));
    for (const Rank& rank : predicted.ranks()) {
        const Family* family = rank.nics->family;
        const double rate = fastest[family];
        if (!family || rate == 0 || !(rate < family->rails.rate) || rank.nics->wholeRails == 0 ||
            rank.node().gpusPartial || turnsRdmaOff(rank.view))
            continue;
        reporter.add({.severity = predicted.hasJob() ? Severity::Note : Severity::Warning,
                      .message = fmt::format("the rails run at {} Gb/s, while the machine family {} has {}", rate,
                                             quote(family->id), *family->rails.rate),
                      .effect = "traffic between nodes gets only that part of the machine's bandwidth",
                      .fix = Fix{"check the switches and cables; if it is meant, saving a good node (`weft hardware "
                                 "--save`) makes this "
                                 "node the standard"}},
                     rank);
    }
}

} // namespace

const Rule rules::serviceNotRunning{
    .text = {"service-not-running", "A service that this kind of machine needs is not running",
             "Fabric Manager sets up the NVSwitches of an HGX board, and must be of the driver's version. IMEX lets "
             "the trays of an NVL72 rack share GPU memory. A guest whose host keeps the NVSwitches needs no Fabric "
             "Manager, and Kubernetes starts IMEX for each ComputeDomain."},
    .onJob = {checkServices, Needs::Nodes},
    .leadsTo = {&nvlinkFabricNotJoined}};

const Rule rules::imexChannelMissing{
    .text = {"imex-channel-missing", "A tray of an NVL72 rack has no IMEX channel",
             "A job needs a channel to share GPU memory with other trays. The driver makes one when it is loaded with "
             "NVreg_CreateImexChannel0=1, and Slurm can make one for each job. A Pod gets its own by claiming the "
             "channel of a ComputeDomain."},
    .onJob = {checkImexChannel, Needs::Nodes, Scope::BetweenNodes, Library::Nccl}};

const Rule rules::settingHarmsMachine{
    .text =
        {"setting-harms-machine", "A setting is wrong for the nodes' machine family",
         "Recipes travel from one machine to the next. NCCL_CUMEM_ENABLE=0 is in OCI's for the H100, and on a GB200 it "
         "turns NVLink between nodes off without a message. `weft hardware` lists what each family must not get.",
         "export NCCL_CUMEM_ENABLE=0", "export NCCL_CUMEM_ENABLE=1", "nvl72"},
    .onJob = {checkHarmfulSettings, Needs::Nodes, Scope::BetweenNodes, Library::Nccl}};

const Rule rules::railsBelowRate{.text = {"rails-below-rate", "Every rail is slower than the machine family's",
                                          "The nodes agree with each other, so only what the machine was built for "
                                          "shows it. It is a warning about the cluster, and a note for a job."},
                                 .onJob = {checkRailRate, Needs::Nodes, Scope::OnFabric}};

} // namespace weft
