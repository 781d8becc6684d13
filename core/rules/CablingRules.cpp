#include "rules/Advice.h"
#include "rules/Rule.h"

#include "fabric/Interfaces.h"

#include <fmt/format.h>

// What the rails' addresses show of their cables.
namespace weft {
namespace {

std::optional<Prefix> subnetOfRail(const Nic& nic) {
    const Prefix* own = nic.netdev ? firstAddress(*nic.netdev) : nullptr;
    return own && !own->address.isLinkLocal() ? std::optional(own->network()) : std::nullopt;
}

void checkRailsSwapped(const Trial& trial, Reporter& reporter) {
    std::map<Prefix, Tally<int>> railsBySubnet;
    const auto isFullBuild = [&](const Rank& rank) {
        return rank.nics->expectedRails == std::ssize(trial.fabric().rails) && rank.node().seen.in != Place::Pod;
    };
    for (const Rank& rank : trial.ranks())
        for (const Nic* nic : rank.nics->rails())
            if (const auto subnet = subnetOfRail(*nic);
                subnet && isFullBuild(rank) && nic->isUp() != false && !turnsRdmaOff(rank.view))
                railsBySubnet[*subnet].add(nic->rail);
    if (std::ranges::none_of(railsBySubnet, [](const auto& subnet) { return subnet.second.isMixed(); }))
        return;
    // With two nodes the vote is tied, and the first node's wiring is taken as the plan.
    const auto usualRail = [&](const Prefix& subnet) {
        for (const Nic& nic : trial.ranks().size() == 2 ? trial.ranks().front().nics->nics : std::vector<Nic>())
            if (nic.rail >= 0 && subnetOfRail(nic) == subnet)
                return nic.rail;
        return railsBySubnet.at(subnet).usual();
    };
    for (const Rank& rank : trial.ranks()) {
        Names swapped;
        std::string seen;
        for (const Nic* nic : isFullBuild(rank) ? rank.nics->rails() : std::vector<const Nic*>()) {
            const auto subnet = subnetOfRail(*nic);
            const auto isInIt = [&](const Nic& other) { return subnetOfRail(other) == subnet; };
            if (!subnet || !railsBySubnet.contains(*subnet) || usualRail(*subnet) == nic->rail ||
                std::ranges::count_if(rank.nics->nics, isInIt) > 1)
                continue;
            swapped.push_back(nic->name);
            seen = fmt::format("{} is in {}, where other nodes have {}", quote(nic->label), subnet->text(),
                               quote(trial.fabric().rails.at(static_cast<std::size_t>(usualRail(*subnet)))));
        }
        if (swapped.size() > 1)
            reporter.add(
                {.message = quotedList(swapped) + " are on each other's subnets",
                 .devices = swapped,
                 .effect = "traffic meant to stay on one rail crosses the spine, or is lost where rails are not joined",
                 .fix = Fix{"swap the cables or the addresses back"}},
                rank, seen);
    }
}

} // namespace

Rules cablingRules() {
    return {
        {{"rails-swapped", "A rail is on the subnet that the other nodes use for a different rail",
          "NCCL pairs the first NIC of one node with the first of the next. Weft can see a swap only through "
          "addresses, so not on InfiniBand without IP, nor where all rails share a subnet."},
         Needs::Nodes,
         true,
         checkRailsSwapped},
    };
}

} // namespace weft
