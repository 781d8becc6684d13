#include "catalog/Families.h"
#include "fabric/NvlinkDomains.h"
#include "predict/nccl/GpuLinks.h"
#include "rules/Bandwidth.h"

#include <fmt/format.h>

#include <cmath>
#include <set>
#include <utility>

namespace weft {
namespace {

// One way, on the wire; NCCL's own figure for a link is about four fifths of this.
std::optional<double> nvlinkWireRate(const Gpu& gpu) {
    const auto sm = smOf(gpu);
    if (!sm || isAmd(gpu))
        return std::nullopt;
    return *sm >= 100 ? 50 : *sm == 86 ? 14 : *sm >= 70 ? 25 : 20;
}

Ceiling nvlinkCeiling(int links, double rate) {
    return {Ceiling::Link::NvLink, links * rate, links * rate, 0,
            fmt::format("{} of {} GB/s", counted(static_cast<std::size_t>(links), "NVLink"), rate)};
}

// A link that is down counts in full, as a rail does.
Result<Ceiling> domainCeiling(const NodeNics& nics) {
    const auto gpus = items(nics.node->gpus);
    const auto rate = gpus.empty() ? std::nullopt : nvlinkWireRate(gpus.front());
    const int seen = gpus.empty() ? 0 : gpus.front().linksUp.value_or(0) + gpus.front().linksDown.value_or(0);
    const int links = nics.family ? nics.family->gpuLinks.value_or(seen) : seen;
    if (!rate || links <= 0)
        return fail("NVLink joins the nodes, and their GPUs' links were not seen");
    return nvlinkCeiling(links, *rate);
}

// Whether NVLink joins all of the run's nodes, or none. In between, no ceiling is known.
Result<bool> isWithinDomain(const TestRun& run, const std::vector<const NodeNics*>& members, bool isGuessed) {
    std::set<DomainId> domains;
    std::size_t joined = 0;
    bool isExpected = false;
    for (const NodeNics* nics : members) {
        const Membership own = membershipOf(*nics);
        isExpected = isExpected || own.isExpected;
        if (own.hasJoined()) {
            domains.insert(own.domain);
            ++joined;
        }
    }
    if (!isExpected && domains.size() == joined)
        return false;
    if (isGuessed || std::cmp_less(joined, *run.nodes))
        return fail("NVLink may join the test's nodes, and the snapshot does not show all of them in a domain");
    if (domains.size() > 1 && domains.size() < joined)
        return fail("the test spans NVLink domains, for which no ceiling is known");
    return domains.size() == 1;
}

Result<Ceiling> pcieCeiling(const Node& node, std::span<const Gpu> gpus) {
    std::optional<Ceiling> slowest;
    for (const Gpu& gpu : gpus) {
        if (gpuModelOf(gpu).isSuperchip)
            return fail("a superchip's PCIe link carries no data, and no link between the GPUs was seen");
        const PciDevice* slot = gpu.pci ? node.pciDevice(*gpu.pci) : nullptr;
        const auto speed = slot ? leadingDecimal(slot->maxLinkSpeed.value_or("")) : std::nullopt;
        if (!speed || *speed <= 0 || slot->maxLinkWidth.value_or(0) <= 0)
            return fail("the GPUs' PCIe links were not seen");
        const double encoding = *speed < 8 ? 0.8 : 128.0 / 130;
        const double rate = *speed * *slot->maxLinkWidth * encoding / 8;
        if (!slowest || rate < slowest->ring)
            slowest = Ceiling{Ceiling::Link::Pcie, rate, rate, 0,
                              fmt::format("PCIe x{} at {} GT/s", *slot->maxLinkWidth, *speed)};
    }
    return *slowest;
}

// The tests take a node's first GPUs unless told otherwise.
Result<Ceiling> ceilingInside(const Node& node, int used) {
    const auto gpus = items(node.gpus);
    const auto count = static_cast<std::size_t>(used);
    if (used < 2)
        return fail("one GPU exchanges nothing");
    if (gpus.size() < count)
        return fail(node.gpus ? "the test used more GPUs than the node has" : "the node's GPUs were not seen");
    int toOthers = 0;
    std::size_t linked = 0;
    for (std::size_t other = 1; other < count; ++other) {
        const auto links = nvlinksBetween(gpus, 0, other);
        if (!links)
            return fail("the links between the GPUs were not seen");
        toOthers += *links;
        linked += *links > 0 ? 1 : 0;
    }
    if (linked == 0)
        return pcieCeiling(node, gpus.first(count));
    const auto rate = nvlinkWireRate(gpus.front());
    if (linked + 1 < count || !rate)
        return fail(rate ? "only some of the GPUs are linked directly" : "the rate of the GPUs' links is not known");
    int own = 0;
    for (const auto& [peer, links] : *gpus.front().nvlinks)
        own += links;
    return nvlinkCeiling(std::min(own, toOthers), *rate);
}

Result<Ceiling> ethernetCeiling(const Node& node) {
    double fastest = 0;
    for (const Netdev& netdev : items(node.netdevs))
        if (netdev.up == true && netdev.kind != NetdevKind::Veth && netdev.kind != NetdevKind::Bridge)
            fastest = std::max(fastest, netdev.speed.value_or(0));
    if (fastest <= 0)
        return fail("the speed of the node's interfaces was not seen");
    return Ceiling{Ceiling::Link::Ethernet, fastest / 8, fastest / 8, 1, fmt::format("one link of {} Gb/s", fastest)};
}

// A rail that is down or slow counts in full, or a broken node would meet its own lowered ceiling.
Result<Ceiling> railCeiling(const NodeNics& nics, double railRate, const TestRun& run) {
    if (nics.hasRdmaHardware() == false)
        return ethernetCeiling(*nics.node);
    const int all = std::max(nics.expectedRails, static_cast<int>(nics.rails().size()));
    const auto gpus = static_cast<double>(items(nics.node->gpus).size());
    if (all == 0 || railRate <= 0)
        return fail("the rails' rates were not seen");
    if (gpus < *run.gpusPerNode())
        return fail(nics.node->gpus ? "the test used more GPUs than the node has" : "the node's GPUs were not seen");
    // Each of the devices behind a socket has the PCIe lanes for its share of one cable, however many are plugged in.
    if (const int sharers = nics.family ? nics.family->rails.perSocket : 1; sharers > 1)
        return Ceiling{Ceiling::Link::Rails, railRate / 8, 0, static_cast<double>(sharers),
                       fmt::format("{} devices that share {} Gb/s", sharers, railRate)};
    const double share = all * *run.gpusPerNode() / gpus;
    const double rails = run.groups > 1 ? share : std::ceil(share);
    return Ceiling{Ceiling::Link::Rails, rails * railRate / 8, 0, rails,
                   fmt::format("{:.3g} {} of {} Gb/s", rails, rails == 1 ? "rail" : "rails", railRate)};
}

Result<Ceiling> ceilingBetween(const NodeNics& nics, double railRate, const TestRun& run) {
    const double ranks = *run.ranks;
    const double nodes = *run.nodes;
    const int perNode = *run.gpusPerNode();
    const bool isRing = contains(splitWords("all_reduce all_gather reduce_scatter broadcast reduce"), run.collective);
    if (!isRing && run.collective != "alltoall" && perNode > 1)
        return fail(run.collective.empty() ? "the output does not say which collective ran"
                                           : "no ceiling is known for " + run.collective + " between nodes");
    auto ceiling = railCeiling(nics, railRate, run);
    if (!ceiling)
        return ceiling;
    if (run.collective == "alltoall") // each GPU sends all that is not for its own node through its share of the rails
        ceiling->ring *= (ranks - 1) / (ranks - perNode) / perNode;
    ceiling->tree = ceiling->ring * (run.collective == "all_reduce" ? (ranks - 1) / ranks * nodes / (nodes - 1) : 1);
    if (const auto inside = ceilingInside(*nics.node, perNode); inside && isRing) {
        if (inside->ring < ceiling->ring)
            return inside;
        ceiling->tree = std::min(ceiling->tree, inside->ring);
    }
    return ceiling;
}

// "A100" in "NVIDIA A100-SXM4-80GB".
bool hasOtherGpus(const TestRun& run, const Node& node) {
    const std::string tested = replaceAll(run.devices.empty() ? "" : run.devices.front().model, "-", " ");
    const std::string own = items(node.gpus).empty() ? "" : node.gpus->front().model.value_or("");
    for (const auto word : splitWords(tested))
        if (word.find_first_of("0123456789") != std::string_view::npos)
            return !own.empty() && !hasText(own, word);
    return false;
}

} // namespace

std::vector<const NodeNics*> nodesOfRun(const TestRun& run, const Fabric& fabric) {
    std::set<std::string_view> hosts;
    for (const std::string& host : run.hosts)
        hosts.insert({host, split(host, '.').front()});
    std::vector<const NodeNics*> found;
    for (const NodeNics& nics : fabric.nodes)
        if (const Node& node = *nics.node; hosts.contains(node.name) || hosts.contains(node.jobName()) ||
                                           (node.hostname && hosts.contains(*node.hostname)))
            found.push_back(&nics);
    return found;
}

Result<Ceiling> ceilingOf(const TestRun& run, const Fabric* fabric) {
    if (!fabric || fabric->nodes.empty())
        return fail("the ceiling depends on the nodes' links, and there is no cluster to compare with");
    if (!run.gpusPerNode())
        return fail("the output does not show how many nodes and GPUs took part");
    std::vector<const NodeNics*> members = nodesOfRun(run, *fabric);
    // A snapshot may hold only some nodes, or a Pod have another name than its node.
    const bool isGuessed = members.empty();
    const auto gpusOf = [](const NodeNics& nics) { return items(nics.node->gpus).size(); };
    if (isGuessed)
        members.push_back(&*std::ranges::max_element(fabric->nodes, {}, gpusOf));
    if (isGuessed && hasOtherGpus(run, *members.front()->node))
        return fail("the test ran on other nodes than the snapshot's, with other GPUs");
    double railRate = 0;
    for (const NodeNics* nics : members)
        for (const Nic* rail : nics->rails())
            railRate = std::max(railRate, rail->rate().value_or(0));

    const auto onNvlink =
        run.nodes == 1 || run.isShownOffNvlink ? Result<bool>(false) : isWithinDomain(run, members, isGuessed);
    if (!onNvlink)
        return fail(onNvlink.error());
    if (*onNvlink)
        return domainCeiling(*members.front()).map([](Ceiling ceiling) {
            ceiling.link = Ceiling::Link::NvLinkDomain;
            return ceiling;
        });
    Result<Ceiling> lowest = fail("");
    for (const NodeNics* nics : members) {
        auto own = run.nodes == 1 ? ceilingInside(*nics->node, *run.ranks) : ceilingBetween(*nics, railRate, run);
        if (!lowest || (own && own->ring < lowest->ring))
            lowest = std::move(own);
    }
    if (lowest && isGuessed)
        lowest->reason += ", as on " + printable(members.front()->node->name);
    return lowest;
}

} // namespace weft
