#include "catalog/Families.h"
#include "catalog/Releases.h"
#include "rules/Checks.h"

#include "predict/nccl/Fusion.h"
#include "predict/nccl/Plugin.h"

#include <fmt/format.h>

// Which network each rank ends up on.
namespace weft {
namespace {

Finding rdmaDisabledFinding(const View& view, Severity severity) {
    const char* name =
        view.text("NCCL_NET") && equalIgnoringCase(*view.text("NCCL_NET"), "Socket") ? "NCCL_NET" : "NCCL_IB_DISABLE";
    return {.severity = severity,
            .message =
                fmt::format("`{}={}` turns RDMA off, RoCE as well as InfiniBand", name, printable(*view.text(name))),
            .where = spanOf(view, name),
            .effect = "between nodes that have RDMA, traffic will go over TCP",
            .fix = fixByRemoving(name)};
}

void checkRdmaDisabled(const PredictedJob& predicted, Reporter& reporter) {
    const Severity unlessProven = predicted.isMultiNode() ? Severity::Warning : Severity::Note;
    if (!predicted.hasNodes() && turnsRdmaOff(predicted.environments().front()) && !predicted.isSingleNode())
        reporter.add(rdmaDisabledFinding(predicted.environments().front(), unlessProven));
    for (const Rank& rank : predicted.ranks()) {
        const auto& network = rank.choices.network;
        const bool usesPluginAnyway = network.chosen() && network.value != "Socket";
        if (!turnsRdmaOff(rank.view) || usesPluginAnyway || rank.nics->hasRdmaHardware() == false)
            continue;
        const bool hasLiveRail =
            std::ranges::any_of(rank.nics->rails(), [](const Nic* nic) { return nic->isUp() != false; });
        Finding finding = rdmaDisabledFinding(rank.view, unlessProven);
        if ((predicted.isMultiNode() && hasLiveRail) || network.fails())
            finding = withLossOfRdma(std::move(finding), predicted, rank);
        reporter.add(std::move(finding), rank);
    }
}

bool namesAnotherPlugin(const View& view) {
    const std::string* name = view.text("NCCL_NET_PLUGIN");
    return name && !hasText(*name, "/") && view.seesNodeFiles && view.node->library("plugin") &&
           !view.variable("LD_LIBRARY_PATH");
}

void checkProvider(const PredictedJob& predicted, Reporter& reporter) {
    const Technology technology = predicted.fabric().technology;
    const std::string_view wanted = technology == Technology::Efa ? "efa" : "cxi";
    for (const View& view : predicted.environments()) {
        const std::string* text = view.text("FI_PROVIDER");
        if (technology < Technology::Slingshot || !text || text->empty())
            continue;
        const bool excludes = text->starts_with('^');
        const std::string providers = replaceAll(lower(*text).substr(excludes ? 1 : 0), ";", ",");
        if (contains(split(providers, ','), wanted) == excludes)
            reporter.add({.severity = Severity::Error,
                          .message = fmt::format("`FI_PROVIDER={}` rules out `{}`, the provider for {}",
                                                 printable(*text), wanted, nameOf(technology)),
                          .where = spanOf(view, "FI_PROVIDER"),
                          .effect = "traffic between nodes will go over TCP, or NCCL will fail to start",
                          .consequences = {rules::socketFallback.id()},
                          .fix = fixBySetting("name it", "FI_PROVIDER", std::string(wanted))});
    }
}

void checkPluginMissing(const PredictedJob& predicted, Reporter& reporter) {
    for (const Rank& rank : predicted.ranks()) {
        const bool isRequired = asksForPluginNetwork(rank.view);
        if (!isRequired && (!needsLibfabric(rank.node()) || turnsRdmaOff(rank.view)))
            continue;
        const PluginSign sign = pluginSign(rank.view);
        const std::string what = isRequired ? fmt::format("`NCCL_NET={}`", printable(*rank.view.text("NCCL_NET")))
                                            : std::string(nameOf(predicted.fabric().technology));
        if (sign == PluginSign::SwitchedOff) {
            reporter.add(
                withLossOfRdma({.message = fmt::format("`NCCL_NET_PLUGIN` turns off the plugin that {} needs", what),
                                .where = spanOf(rank.view, "NCCL_NET_PLUGIN"),
                                .fix = fixByRemoving("NCCL_NET_PLUGIN")},
                               predicted, rank),
                rank);
        } else if (sign == PluginSign::NotOnNode) {
            reporter.add(
                {.message = fmt::format("{} needs a network plugin, and none is on the node's library path", what),
                 .effect = isRequired ? "unless a module or a container brings it, NCCL will fail to start"
                                      : "unless a module or a container brings it, traffic will go over TCP",
                 .consequences = isRequired ? Names{} : Names{rules::socketFallback.id()},
                 .fix = Fix{"put the plugin's folder on `LD_LIBRARY_PATH`; for Slingshot and EFA it is aws-ofi-nccl"}},
                rank);
        } else if (sign != PluginSign::OnNode && namesAnotherPlugin(rank.view)) {
            reporter.add({.message = fmt::format("`NCCL_NET_PLUGIN={}` is not the plugin that the node has",
                                                 printable(*rank.view.text("NCCL_NET_PLUGIN"))),
                          .where = spanOf(rank.view, "NCCL_NET_PLUGIN"),
                          .effect = "unless a plugin of that name is there too, none is loaded",
                          .fix = fixByRemoving("NCCL_NET_PLUGIN")},
                         rank, "it has " + quote(rank.node().library("plugin")->path.value_or("one")));
        } else if (sign != PluginSign::OnNode) {
            reporter.unchecked(
                "the network plugin comes with the job's software, which was not seen; probe from inside the job",
                &rank);
        }
    }
    const View& view = predicted.environments().front();
    if (!predicted.hasNodes() && asksForPluginNetwork(view) && pluginSign(view) == PluginSign::SwitchedOff)
        reporter.add({.severity = Severity::Error,
                      .message = "`NCCL_NET_PLUGIN` turns off the plugin that `NCCL_NET` asks for",
                      .where = spanOf(view, "NCCL_NET_PLUGIN"),
                      .effect = "NCCL will fail to start",
                      .fix = fixByRemoving("NCCL_NET_PLUGIN")});
}

// Where the fabric cannot do without the plugin, its absence is plugin-missing.
void checkPluginOnSomeNodes(const PredictedJob& predicted, Reporter& reporter) {
    const auto loadsPlugin = [](const Rank& rank) {
        return pluginSign(rank.view) == PluginSign::OnNode && !asksForBuiltInNetwork(rank.view);
    };
    const auto other = std::ranges::find_if(predicted.ranks(), loadsPlugin);
    for (const Rank& rank : other != predicted.ranks().end() ? predicted.ranks() : std::span<const Rank>())
        if (pluginSign(rank.view) == PluginSign::NotOnNode && rank.choices.network.value == "IB" &&
            !asksForPluginNetwork(rank.view))
            reporter.add({.message = "other nodes have a network plugin that these lack",
                          .effect = "if it is on the job's library path, the ranks use different networks, and hang",
                          .fix = fixBySetting("install it everywhere, or load it nowhere", "NCCL_NET_PLUGIN", "none")},
                         rank,
                         fmt::format("{} has {}", printable(other->node().name),
                                     quote(other->node().library("plugin")->path.value_or("one"))));
}

void checkSharp(const PredictedJob& predicted, Reporter& reporter) {
    for (const View& view : predicted.environments()) {
        if (view.integer("NCCL_COLLNET_ENABLE") != 1)
            continue;
        const bool isOnRoce = predicted.fabric().technology == Technology::Roce;
        const bool forcesBuiltIn = asksForBuiltInNetwork(view);
        const char* cause = forcesBuiltIn ? "NCCL_NET" : "NCCL_NET_PLUGIN";
        if (isOnRoce || forcesBuiltIn || pluginSign(view) == PluginSign::SwitchedOff)
            reporter.add(
                {.message =
                     isOnRoce
                         ? "`NCCL_COLLNET_ENABLE` asks for SHARP, which RoCE does not have"
                         : fmt::format("`NCCL_COLLNET_ENABLE` asks for SHARP, but `{}` rules out its plugin", cause),
                 .where = spanOf(view, isOnRoce ? "NCCL_COLLNET_ENABLE" : cause),
                 .effect = "the job runs without SHARP",
                 .fix = fixByRemoving(isOnRoce ? "NCCL_COLLNET_ENABLE" : cause)});
        else
            reporter.unchecked("no node shows whether SHARP is on for the fabric; the job's log does");
    }
}

void checkVerbsLibrary(const PredictedJob& predicted, Reporter& reporter) {
    for (const Rank& rank : predicted.ranks()) {
        const Node& node = rank.node();
        if (rank.choices.network.value != "IB" || !rank.view.seesNodeFiles || !node.libraries ||
            node.library("verbs") || node.seen.via == "import" || !node.seen.via)
            continue;
        const bool isJobsOwnView = node.seen.in == Place::Pod || node.seen.in == Place::Container;
        reporter.add({.severity = isJobsOwnView ? Severity::Warning : Severity::Note,
                      .message = "libibverbs was not found on the library path",
                      .effect = "unless the job brings it, NCCL sees no RDMA device and uses TCP",
                      .fix = Fix{"install rdma-core (`libibverbs1` and `ibverbs-providers` on Debian)"}},
                     rank);
    }
}

void checkSocketFallback(const PredictedJob& predicted, Reporter& reporter) {
    for (const Rank& rank : predicted.ranks()) {
        const auto& network = rank.choices.network;
        if (network.outcome == Outcome::Unknown)
            reporter.unchecked(network.reason, &rank);
        if (network.value != "Socket" || turnsRdmaOff(rank.view) || reporter.foresees(rules::socketFallback, rank) ||
            needsLibfabric(rank.node()) || !rank.view.canOpenDevices)
            continue;
        const auto usesIb = [](const Rank& other) { return other.choices.network.value == "IB"; };
        const bool isOddOneOut =
            !(rank.node().gpus && rank.node().gpus->empty()) && std::ranges::any_of(predicted.ranks(), usesIb);
        const bool needsNoCable = !predicted.isMultiNode() && rank.nics->family &&
                                  rank.nics->family->rails.isOptional && rank.nics->rails().empty() &&
                                  !rank.nics->nics.empty();
        if ((rank.nics->hasRdmaHardware() != true && !isOddOneOut) || needsNoCable)
            continue;
        reporter.add({.severity = isOddOneOut || (predicted.isMultiNode() && predicted.hasJob()) ? Severity::Error
                                                                                                 : Severity::Warning,
                      .message = "traffic between nodes will go over TCP: " +
                                 (predicted.hasJob() ? network.reason : "no rail is usable"),
                      .effect = isOddOneOut ? "the other nodes use RDMA, so the job will hang or crash" : silentTcp,
                      .consequences = isOddOneOut ? Names{rules::pluginMismatch.id()} : Names{}},
                     rank);
    }
}

std::optional<std::string> whyStartFails(const Rank& rank) {
    const Choices& choices = rank.choices;
    if (choices.network.fails())
        return asksForPluginNetwork(rank.view) && !choices.bootstrap.fails() ? std::nullopt
                                                                             : std::optional(choices.network.reason);
    for (const PortChoice& port : choices.ports)
        if (port.gidIndex.fails())
            return port.gidIndex.reason;
    const auto isMlx5 = [](const PortChoice& port) {
        const Hca& hca = *port.hca;
        return hca.driver
                   ? hca.driver->starts_with("mlx5")
                   : !hca.name.starts_with("bnxt") && !hca.name.starts_with("irdma") && !hca.name.starts_with("mlx4");
    };
    const Version nccl = rank.view.nccl;
    if (nccl.has(crashesWithoutMlx5) && !rank.view.isRccl && !choices.ports.empty() &&
        std::ranges::none_of(choices.ports, isMlx5) && rank.view.integer("NCCL_GIN_TYPE") != 2)
        return "NCCL 2.28.7 and 2.28.9 crash when no port is an mlx5; 2.29 fixes that";
    return whyFusionFails(rank.view, choices);
}

void checkStartFails(const PredictedJob& predicted, Reporter& reporter) {
    for (const Rank& rank : predicted.ranks())
        if (const auto why = reporter.hasError(rank) ? std::nullopt : whyStartFails(rank))
            reporter.add({.severity = Severity::Error, .message = "NCCL will fail to start: " + *why}, rank);
}

} // namespace

const Rule rules::rdmaDisabled{
    .text = {"rdma-disabled", "A setting turns RDMA off in a job of several nodes",
             "NCCL's `IB` network is every verbs device, so NCCL_IB_DISABLE=1 also turns off RoCE. It is right on "
             "nodes with no RDMA hardware, and harmless on one node.",
             "export NCCL_IB_DISABLE=1", "export NCCL_IB_DISABLE=0", "roce"},
    .onJob = {checkRdmaDisabled, Needs::Job, Scope::OnFabric, Library::Nccl},
    .leadsTo = {&socketFallback, &startFails},
    .harm = Harm::Survivable};

const Rule rules::pluginMissing{
    .text =
        {"plugin-missing", "The fabric or NCCL_NET needs a network plugin that will not load",
         "Slingshot and EFA are not verbs networks: NCCL reaches them only through the libfabric plugin, and without "
         "it uses TCP in silence. The plugin is found on the rank's library path, so the image or a module decides.",
         "export NCCL_NET_PLUGIN=none", "unset NCCL_NET_PLUGIN", "lumi-slingshot"},
    .onJob = {checkPluginMissing, Needs::Job, Scope::OnFabric, Library::Nccl},
    .leadsTo = {&socketFallback, &startFails},
    .harm = Harm::Survivable};

const Rule rules::providerMismatch{
    .text = {"provider-mismatch", "FI_PROVIDER rules out the fabric's own libfabric provider",
             "The plugin reaches EFA through libfabric's `efa` provider, and Slingshot through `cxi`. A value copied "
             "from another platform leaves it with TCP, or with nothing.",
             "export FI_PROVIDER=efa", "export FI_PROVIDER=cxi", "lumi-slingshot"},
    .onJob = {checkProvider, Needs::JobAndNodes, Scope::OnFabric},
    .leadsTo = {&socketFallback, &startFails}};

const Rule rules::sharpUnavailable{
    .text = {"sharp-unavailable", "The job asks for SHARP where it cannot have it",
             "SHARP reduces inside InfiniBand switches. It needs the HPC-X plugin, NCCL_COLLNET_ENABLE=1, and a fabric "
             "on which the operator has switched it on.",
             "export NCCL_COLLNET_ENABLE=1 NCCL_NET_PLUGIN=none", "export NCCL_COLLNET_ENABLE=1"},
    .onJob = {checkSharp, Needs::Job, Scope::OnFabric, Library::Nccl},
    .onLog = {Stage::Paths, logs::checkSharp}};

const Rule rules::verbsLibraryMissing{
    .text = {"verbs-library-missing", "libibverbs cannot be loaded",
             "NCCL loads libibverbs when it starts, and if that fails it uses TCP. Slim images often lack it. Only a "
             "probe from inside the container can show this."},
    .onJob = {checkVerbsLibrary, Needs::Nodes, Scope::OnFabric},
    .leadsTo = {&socketFallback, &startFails},
    .harm = Harm::Survivable};

const Rule rules::socketFallback{
    .text = {"socket-fallback", "Traffic between nodes will go over TCP",
             "When NCCL finds no usable RDMA port it moves on to sockets, and logs that only at INFO level. The job "
             "then runs at a few percent of its speed. NCCL_NET=IB turns the fallback into an error. Where Weft knows "
             "the cause, it reports that, with this rule as a consequence."},
    .onJob = {checkSocketFallback, Needs::Nodes, Scope::OnFabric, Library::Nccl},
    .onLog = {Stage::Network, logs::checkFallback},
    .leadsTo = {&pluginMismatch, &bandwidthTcpSpeed, &bandwidthLow},
    .harm = Harm::Survivable,
    .isLastResort = true};

const Rule rules::pluginMismatch{
    .text = {"plugin-mismatch", "Ranks of one job will use different networks",
             "Each rank picks its network alone, and NCCL does not check that they agree. Ranks on different ones "
             "misread each other's handshake. The causes are a plugin that only some nodes have, and whatever takes "
             "some nodes off RDMA."},
    .onJob = {checkPluginOnSomeNodes, Needs::Nodes, Scope::BetweenNodes, Library::Nccl},
    .onLog = {Stage::Network, logs::checkNetworksAgree},
    .leadsTo = {&ranksDisagree, &completionError, &qpConnectFailed, &bootstrapUnreachable, &cudaError}};

const Rule rules::startFails{.text = {"start-fails", "NCCL will fail to start, for a reason that no other rule names",
                                      "The prediction ends in a failure: NCCL_NET names a network that is unusable, "
                                      "two ports cannot be fused, or this release has a bug that these nodes trigger.",
                                      "export NCCL_NET=IB", "export NCCL_NET=Socket", "tcp"},
                             .onJob = {checkStartFails, Needs::JobAndNodes, Scope::AnyJob, Library::Nccl},
                             .onLog = {Stage::Network, logs::checkNetworkMissing},
                             .isLastResort = true};

} // namespace weft
