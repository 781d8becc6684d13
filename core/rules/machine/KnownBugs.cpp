#include "catalog/Catalog.h"
#include "catalog/Releases.h"
#include "fabric/Interfaces.h"
#include "rules/Checks.h"
#include "rules/settings/ValueSyntax.h"

#include <fmt/format.h>

// Bugs of released NCCLs that only some jobs meet. Those that are sure to stop a job are part of the prediction.
namespace weft {
namespace {

// What of this job and node meets the bug, if anything does.
using Exposure = std::optional<std::string>;

bool usesRoce(const PortChoice& choice) { return choice.port->linkLayer == LinkLayer::Ethernet; }

bool allowsForAllReduce(const View& view, const char* variable, const char* word) {
    const std::string* list = view.text(variable);
    return !list || contains(allowedFor("allreduce", *findVariable(variable), *list, view.nccl), word);
}

Exposure runsTreesWithLl128(const PredictedJob&, const Rank& rank) {
    const auto gpus = items(rank.node().gpus);
    if (gpus.size() < 2 || rank.choices.ports.size() < gpus.size() || !gpuModelOf(gpus.front()).onBaseboard ||
        !allowsForAllReduce(rank.view, "NCCL_ALGO", "tree") || !allowsForAllReduce(rank.view, "NCCL_PROTO", "ll128"))
        return std::nullopt;
    return "each GPU has a NIC, and the job allows trees and LL128";
}

Exposure mayDisagreeOnCrossNic(const PredictedJob& predicted, const Rank& rank) {
    const auto policyOf = [](const Rank& one) { return one.view.integer("NCCL_CROSS_NIC").value_or(2); };
    const Rank& first = predicted.ranks().front();
    if (policyOf(rank) != policyOf(first))
        return "`NCCL_CROSS_NIC` is not as on " + printable(first.node().name);
    if (policyOf(rank) == 2 && rank.choices.portsKnown && first.choices.portsKnown && !rank.choices.ports.empty() &&
        !first.choices.ports.empty() && rank.choices.ports.size() != first.choices.ports.size())
        return fmt::format("NCCL takes {} here, and {} on {}", counted(rank.choices.ports.size(), "port"),
                           first.choices.ports.size(), printable(first.node().name));
    return std::nullopt;
}

Exposure exchangesEce(const PredictedJob&, const Rank& rank) {
    const auto hasEce = [](const PortChoice& choice) {
        return usesRoce(choice) && choice.hca->driver.value_or(choice.hca->name).starts_with("mlx5");
    };
    if (rank.view.integer("NCCL_IB_ECE_ENABLE") == 0 || std::ranges::none_of(rank.choices.ports, hasEce))
        return std::nullopt;
    return "the job uses RoCE on ConnectX cards";
}

// NVIDIA names no size. This one is Weft's.
Exposure isOfLargeScale(const PredictedJob& predicted, const Rank& rank) {
    constexpr std::int64_t manyGpus = 1024;
    const Job& job = predicted.job();
    const std::int64_t gpus =
        std::int64_t{job.nodeCount.value_or(0)} * job.gpusPerNode.value_or(std::ssize(items(rank.node().gpus)));
    return gpus >= manyGpus ? Exposure(fmt::format("the job has {} GPUs", gpus)) : std::nullopt;
}

Exposure hasIpv4Root(const PredictedJob&, const Rank& rank) {
    const std::string* root = rank.view.text("NCCL_COMM_ID");
    const auto address = root ? Address::parse(root->substr(0, root->find(':'))) : std::nullopt;
    // A virtual interface has a finding of its own, which gives this reason.
    const Netdev* taken = rank.node().netdev(rank.choices.bootstrap.value);
    if (!address || !address->isV4() || (taken && whyVirtual(*taken)))
        return std::nullopt;
    return "`NCCL_COMM_ID` is an IPv4 address";
}

Exposure recoversRocePorts(const PredictedJob&, const Rank& rank) {
    if (rank.view.integer("NCCL_IB_RESILIENCY_PORT_RECOVERY").value_or(0) == 0 ||
        std::ranges::none_of(rank.choices.ports, usesRoce))
        return std::nullopt;
    return "the job turns on port recovery, and uses RoCE";
}

struct KnownBug {
    const Behaviour* releases;
    Exposure (*exposure)(const PredictedJob&, const Rank&);
    Severity severity;
    const char* fault;
    const char* effect;
    const char* wayAround; // may be null
};

constexpr KnownBug knownBugs[] = {
    {&corruptsTreesWithLl128, runsTreesWithLl128, Severity::Warning, "can corrupt data in trees with LL128",
     "an all-reduce may give wrong results, with no error", "set `NCCL_PROTO=^LL128`"},
    {&hangsOnUnevenCrossNic, mayDisagreeOnCrossNic, Severity::Warning,
     "hangs when ranks disagree on whether rings may cross rails", "the job may hang as it starts",
     "give every rank the same ports and the same `NCCL_CROSS_NIC`"},
    // No node shows whether its fabric depends on ECE.
    {&exchangesEceWrongly, exchangesEce, Severity::Note, "exchanges the cards' ECE options wrongly",
     "where the fabric relies on them for adaptive routing or congestion control, RoCE may be slow", nullptr},
    {&hangsAtLargeScale, isOfLargeScale, Severity::Warning, "can hang at large scale",
     "its main thread and its proxy may get out of order, and the job then hangs", nullptr},
    {&invertsSubnetTest, hasIpv4Root, Severity::Warning, "takes an interface that is not on the root's subnet",
     "the ranks may not find each other", "remove `NCCL_COMM_ID`"},
    {&recoversWithStaleGid, recoversRocePorts, Severity::Warning, "recovers a RoCE port with its old GID index",
     "after a link has flapped, the port may never come back", nullptr},
};

Finding findingOf(const KnownBug& bug, Version nccl) {
    const std::string fixedIn = Behaviour{.since = bug.releases->until.value_or(newestKnownNccl)}.sinceText();
    return {.severity = bug.severity,
            .message = fmt::format("NCCL {} {}", nccl.text(), bug.fault),
            .evidence = {fmt::format("known from {}", bug.releases->source)},
            .effect = bug.effect,
            .fix = Fix{fmt::format("use NCCL {} or later{}{}", fixedIn, bug.wayAround ? ", or " : "",
                                   bug.wayAround ? bug.wayAround : "")}};
}

void checkKnownBugs(const PredictedJob& predicted, Reporter& reporter) {
    const auto& nccl = predicted.job().nccl;
    if (!nccl || predicted.isSingleNode())
        return;
    for (const KnownBug& bug : knownBugs)
        for (const Rank& rank : nccl->has(*bug.releases) ? predicted.ranks() : std::span<const Rank>())
            // RCCL takes fixes at its own pace, which its number does not show.
            if (const Exposure seen = rank.view.isRccl ? Exposure() : bug.exposure(predicted, rank))
                reporter.add(findingOf(bug, *nccl), rank, *seen);
}

} // namespace

const Rule rules::ncclKnownBug{
    .text = {"nccl-known-bug", "The job's release of NCCL has a bug that this job on these nodes can meet",
             "Weft has a table of releases with a known fault in the network, and of what it takes to meet each. It "
             "needs the job's version, from its image or `--nccl`. A version without a patch number means the last "
             "patch of its series."},
    .onJob = {checkKnownBugs, Needs::JobAndNodes, Scope::BetweenNodes, Library::Nccl}};

} // namespace weft
