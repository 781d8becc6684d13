#include "rules/Fixes.h"

#include "fabric/Bootstrap.h"
#include "fabric/Interfaces.h"
#include "predict/nccl/Plugin.h"
#include "rules/Rules.h"

#include <fmt/format.h>

namespace weft {

Span spanOf(const Setting& setting) { return setting.valueSpan ? setting.valueSpan : setting.nameSpan; }

Span spanOf(const View& view, std::string_view name) {
    const auto* variable = view.variable(name);
    return variable && variable->origin ? spanOf(*variable->origin) : Span();
}

Fix fixBySetting(const std::string& advice, const std::string& name, const std::string& value) {
    return {fmt::format("{}: {}={}", advice, name, printable(value)), {{Change::Kind::Set, name, value}}};
}

Fix fixByRemoving(const std::string& name) { return {"remove " + quote(name), {{Change::Kind::Remove, name}}}; }

Fix fixOfChanges(const std::string& advice, std::vector<Change> changes) {
    Names steps;
    for (const Change& change : changes)
        steps.push_back(change.kind == Change::Kind::Remove ? "remove " + quote(change.name)
                                                            : change.name + "=" + printable(change.value));
    return {advice + (steps.empty() ? "" : ": ") + join(steps, ", "), std::move(changes)};
}

std::optional<Fix> fixToRails(const PredictedJob& predicted) {
    std::optional<Names> common;
    for (const Rank& rank : predicted.ranks()) {
        Names rails;
        for (const Nic* nic : rank.nics->rails())
            if (nic->hca)
                rails.push_back(nic->label);
        if (rails.empty() || rank.node().hcasPartial || std::ssize(rails) < rank.nics->expectedRails)
            continue;
        sortUnique(rails);
        if (common && rails != *common)
            return Fix{"name each node's own rails, which differ; `weft export` writes such a list"};
        common = std::move(rails);
    }
    if (!common)
        return std::nullopt;
    return fixBySetting("name exactly the compute rails", "NCCL_IB_HCA", "=" + join(*common, ","));
}

std::vector<const NodeNics*> nodesOf(const PredictedJob& predicted) {
    std::vector<const NodeNics*> nodes;
    for (const Rank& rank : predicted.ranks())
        nodes.push_back(rank.nics);
    return nodes;
}

std::optional<Fix> fixToManagementInterface(const PredictedJob& predicted) {
    const BootstrapPicker picker(nodesOf(predicted));
    Names names;
    for (const Rank& rank : predicted.ranks()) {
        const Netdev* management = picker.on(*rank.nics).netdev;
        if (rank.view.seesNodeNetwork && !management)
            return std::nullopt;
        const std::string name = rank.view.seesNodeNetwork ? management->name : "eth0";
        if (!contains(names, name))
            names.push_back(name);
    }
    // One list serves all nodes only if none of them has two of its names.
    for (const Rank& rank : predicted.ranks()) {
        const auto isListed = [&](const Netdev& netdev) {
            return contains(names, netdev.name) && firstAddress(netdev);
        };
        if (names.size() > 1 && std::ranges::count_if(items(rank.node().netdevs), isListed) > 1)
            return Fix{"name each node's own management interface; `weft export` writes such a list"};
    }
    if (names.empty())
        return std::nullopt;
    return fixBySetting("name the management interface", "NCCL_SOCKET_IFNAME", "=" + join(names, ","));
}

bool lacksNetwork(const Rank& rank) { return rank.choices.network.fails() && !rank.choices.bootstrap.fails(); }

bool mayBeUnclaimed(const Rank& rank, const Nic& nic) {
    const auto& container = rank.view.job->container;
    return nic.role != Role::Compute && container && container->hasClaimedNics && !rank.view.variable("NCCL_IB_HCA");
}

Finding withLossOfRdma(Finding finding, const PredictedJob& predicted, const Rank& rank) {
    if (rank.choices.network.fails() && predicted.traffic().over(Library::Nccl)) {
        finding.severity = Severity::Error;
        finding.effect = lacksNetwork(rank) ? "NCCL will fail to start" : "once NCCL starts, it will find no RDMA";
    } else if (const Flow* cache = predicted.traffic().of(Payload::Cache);
               cache && !rank.view.canOpenDevices && !predicted.crossesNodes(Library::Nccl)) {
        finding.severity = cache->isAssumed ? Severity::Warning : Severity::Error;
        finding.effect = "the cache will go over TCP, with no error to say so";
    } else if (rank.choices.network.value == "Socket" && rank.nics->hasRdmaHardware() != false &&
               !predicted.isSingleNode()) {
        finding.severity = Severity::Error;
        finding.effect = "traffic between nodes will go over TCP, with no error to say so";
        finding.consequences.emplace_back(rules::socketFallback.id());
        const auto staysOnRdma = [](const Rank& other) { return other.choices.network.value == "IB"; };
        if (std::ranges::any_of(predicted.ranks(), staysOnRdma)) {
            finding.effect = "these nodes will use TCP and the others RDMA, so the job will hang or crash";
            finding.consequences.emplace_back(rules::pluginMismatch.id());
        }
    }
    return finding;
}

bool wantsRdma(const PredictedJob& predicted, const View& view) {
    return !turnsRdmaOff(view) || predicted.othersUseFabric();
}

bool turnsRdmaOff(const View& view) {
    const std::string* network = view.text("NCCL_NET");
    if (network && equalIgnoringCase(*network, "Socket"))
        return true;
    // The libfabric plugin does not read NCCL_IB_DISABLE.
    return view.integer("NCCL_IB_DISABLE").value_or(0) != 0 && !needsLibfabric(*view.node);
}

} // namespace weft
