#include "profile/LeafPlacement.h"

#include "base/HostRange.h"

#include <fmt/format.h>

#include <set>

namespace weft {
namespace {

using UnitNodes = std::vector<const Node*>;

// From the best to the worst. A node with a cable in another leaf is not under its unit's leaves alone.
enum class HostCabling : std::uint8_t { Sound, BelowFault, Stray };

std::vector<HostCabling> cablingOfHosts(const Wiring& wiring) {
    std::vector<HostCabling> cabling(wiring.hosts.size(), HostCabling::Sound);
    for (const WiringFault& fault : wiring.faults)
        for (const std::size_t host : fault.hosts)
            cabling[host] = HostCabling::BelowFault;
    for (const WiredLink& link : wiring.links)
        if (link.host && link.rail >= 0 && link.fault)
            cabling[*link.host] = HostCabling::Stray;
    return cabling;
}

// In each unit, the best come first.
std::vector<UnitNodes> usableByUnit(const ResolvedPlan& resolved, const Wiring& wiring, HostCabling worst) {
    const std::set<const Node*> usable(resolved.included.begin(), resolved.included.end());
    const std::vector<HostCabling> cabling = cablingOfHosts(wiring);
    std::vector<UnitNodes> units;
    for (const WiredUnit& unit : wiring.units) {
        Places hosts = unit.hosts;
        std::ranges::stable_sort(hosts, {}, [&cabling](std::size_t host) { return cabling[host]; });
        UnitNodes nodes;
        for (const std::size_t host : hosts)
            if (cabling[host] <= worst && usable.contains(wiring.hosts[host].node))
                nodes.push_back(wiring.hosts[host].node);
        if (!nodes.empty())
            units.push_back(std::move(nodes));
    }
    return units;
}

// The largest while none holds the rest, and then the smallest that does, which leaves the large ones to large jobs.
// Empty when all of them do not hold it.
std::vector<UnitNodes> fewestUnits(std::vector<UnitNodes> units, std::size_t wanted) {
    std::ranges::stable_sort(units, {}, &UnitNodes::size);
    std::vector<UnitNodes> taken;
    while (!units.empty()) {
        const auto next = std::ranges::lower_bound(units, std::min(wanted, units.back().size()), {}, &UnitNodes::size);
        taken.push_back(std::move(*next));
        units.erase(next);
        if (taken.back().size() >= wanted)
            return taken;
        wanted -= taken.back().size();
    }
    return {};
}

std::string ownPlacement(const ResolvedPlan& resolved) {
    for (const std::string& option : resolved.words("sbatch-options"))
        for (const char* placing : {"--switches", "--segment", "--constraint", "--nodelist", "--reservation"})
            if (option.starts_with(placing))
                return option;
    return "";
}

} // namespace

LeafChoice chooseLeaves(const ResolvedPlan& resolved, const Wiring& wiring, std::string_view scheduler,
                        bool mayNameNodes) {
    const auto wanted = static_cast<std::size_t>(resolved.number("nodes"));
    if (wanted < 2 || wanted >= resolved.included.size() || resolved.fabric == FabricKind::SingleNode)
        return {};
    const std::vector<UnitNodes> all = usableByUnit(resolved, wiring, HostCabling::Stray);
    std::vector<UnitNodes> taken = fewestUnits(all, wanted);
    if (all.size() < 2 || taken.empty())
        return {};
    for (const HostCabling worst : {HostCabling::BelowFault, HostCabling::Sound})
        if (auto better = fewestUnits(usableByUnit(resolved, wiring, worst), wanted); better.size() == taken.size())
            taken = std::move(better);
    if (const std::string option = ownPlacement(resolved); !option.empty())
        return {.note = fmt::format("It is left to {} to keep the job under few leaves.", quote(option))};

    LeafChoice choice;
    for (const UnitNodes& unit : taken)
        choice.nodes.insert(choice.nodes.end(), unit.begin(), unit.end());
    if (scheduler != "kubernetes")
        choice.nodes.resize(wanted);
    else if (choice.nodes.size() == resolved.included.size())
        return {};
    Names names;
    for (const Node* node : choice.nodes)
        names.push_back(node->jobName());
    const std::string where =
        fmt::format("{}, which are under {}", printable(foldHosts(names)),
                    taken.size() == 1 ? "one set of leaves" : fmt::format("{} sets of leaves", taken.size()));
    if (scheduler == "none" || !mayNameNodes)
        return {.note = fmt::format("The job crosses the fewest uplinks on {}.", where)};
    choice.note = scheduler == "slurm"
                      ? fmt::format("The job is held to {}. Where Slurm has topology/tree, `--switches={}` in "
                                    "`sbatch-options` lets it choose among the free nodes instead.",
                                    where, taken.size())
                      : fmt::format("The Pods prefer {}.", where);
    return choice;
}

} // namespace weft
