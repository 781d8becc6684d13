#pragma once

#include "fabric/Wiring.h"

#include <set>

// The cables that traffic may take. Which of several equal ways it does take is the routing's choice, which no scan
// shows.
namespace weft {

// Between the ports that two hosts have on one rail.
struct RailPath {
    int rail = -1;
    std::optional<std::size_t> fromLeaf; // none where no cable was seen
    std::optional<std::size_t> toLeaf;
    std::optional<int> switches; // that it crosses; none when no way was seen
    std::set<std::size_t> links; // of every shortest way
};

// One for each rail, or only for `rail` if that is not negative.
std::vector<RailPath> pathsBetween(const Wiring& wiring, std::size_t from, std::size_t to, int rail);
// Those of the hosts on that rail, and all that lead up from its leaves.
std::set<std::size_t> linksOfRail(const Wiring& wiring, int rail);
std::optional<std::size_t> linkOnRail(const Wiring& wiring, std::size_t host, int rail);

} // namespace weft
