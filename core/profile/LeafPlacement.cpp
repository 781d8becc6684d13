#include "profile/LeafPlacement.h"

#include "base/HostRange.h"

#include <fmt/format.h>

#include <set>

namespace weft {
namespace {

using UnitNodes = std::vector<const Node*>;

// A node with a cable in another leaf is not under its unit's leaves alone.
std::vector<UnitNodes> usableByUnit(const ResolvedPlan& resolved, const Wiring& wiring, bool withStrays) {
    const std::set<const Node*> usable(resolved.included.begin(), resolved.included.end());
    std::vector<UnitNodes> units;
    for (const WiredUnit& unit : wiring.units) {
        const auto isElsewhere = [&](std::size_t link) {
            return wiring.links[link].rail >= 0 && wiring.links[link].fault;
        };
        UnitNodes sound;
        UnitNodes strays;
        for (const std::size_t place : unit.hosts)
            if (const WiredHost& host = wiring.hosts[place]; usable.contains(host.node))
                (std::ranges::any_of(host.links, isElsewhere) ? strays : sound).push_back(host.node);
        if (withStrays)
            sound.insert(sound.end(), strays.begin(), strays.end());
        if (!sound.empty())
            units.push_back(std::move(sound));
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
    const std::vector<UnitNodes> all = usableByUnit(resolved, wiring, true);
    std::vector<UnitNodes> taken = fewestUnits(all, wanted);
    if (all.size() < 2 || taken.empty())
        return {};
    if (auto sound = fewestUnits(usableByUnit(resolved, wiring, false), wanted); sound.size() == taken.size())
        taken = std::move(sound);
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
