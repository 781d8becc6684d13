#include "fabric/WiringPaths.h"

namespace weft {
namespace {

void forEachNeighbour(const Wiring& wiring, std::size_t place, auto&& visit) {
    for (const std::size_t number : wiring.switches[place].links)
        if (const WiredLink& link = wiring.links[number]; link.lower)
            visit(link.upper == place ? *link.lower : link.upper, number);
}

// For each switch, or -1 for one that no cable leads to.
std::vector<int> hopsFrom(const Wiring& wiring, std::size_t start) {
    std::vector<int> hops(wiring.switches.size(), -1);
    hops[start] = 0;
    Places reached{start};
    for (std::size_t next = 0; next < reached.size(); ++next) {
        const std::size_t place = reached[next];
        forEachNeighbour(wiring, place, [&](std::size_t other, std::size_t /*link*/) {
            if (hops[other] < 0) {
                hops[other] = hops[place] + 1;
                reached.push_back(other);
            }
        });
    }
    return hops;
}

void addShortestWays(const Wiring& wiring, RailPath& path) {
    const std::vector<int> hops = hopsFrom(wiring, *path.toLeaf);
    if (hops[*path.fromLeaf] < 0)
        return;
    path.switches = hops[*path.fromLeaf] + 1;
    for (std::set<std::size_t> front{*path.fromLeaf}; !front.empty();) {
        std::set<std::size_t> nearer;
        for (const std::size_t place : front)
            forEachNeighbour(wiring, place, [&](std::size_t other, std::size_t link) {
                if (hops[other] == hops[place] - 1) {
                    nearer.insert(other);
                    path.links.insert(link);
                }
            });
        front = std::move(nearer);
    }
}

} // namespace

std::optional<std::size_t> linkOnRail(const Wiring& wiring, std::size_t host, int rail) {
    for (const std::size_t link : wiring.hosts[host].links)
        if (wiring.links[link].rail == rail)
            return link;
    return std::nullopt;
}

std::vector<RailPath> pathsBetween(const Wiring& wiring, std::size_t from, std::size_t to, int rail) {
    std::vector<RailPath> paths;
    for (int each = 0; each < std::ssize(wiring.rails); ++each) {
        if (rail >= 0 && each != rail)
            continue;
        RailPath& path = paths.emplace_back(RailPath{.rail = each});
        for (const auto& [host, leaf] : {std::pair{from, &path.fromLeaf}, {to, &path.toLeaf}}) {
            if (const auto link = linkOnRail(wiring, host, each)) {
                *leaf = wiring.links[*link].upper;
                path.links.insert(*link);
            }
        }
        if (path.fromLeaf && path.toLeaf)
            addShortestWays(wiring, path);
    }
    return paths;
}

std::set<std::size_t> linksOfRail(const Wiring& wiring, int rail) {
    std::set<std::size_t> links;
    std::set<std::size_t> reached;
    for (std::size_t number = 0; number < wiring.links.size(); ++number) {
        if (const WiredLink& link = wiring.links[number]; link.rail == rail) {
            links.insert(number);
            if (const int served = wiring.switches[link.upper].rail; served < 0 || served == rail)
                reached.insert(link.upper);
        }
    }
    for (const Tier tier : {Tier::Leaf, Tier::Spine}) {
        for (std::size_t number = 0; number < wiring.links.size(); ++number) {
            const WiredLink& link = wiring.links[number];
            if (link.lower && wiring.switches[*link.lower].tier == tier && reached.contains(*link.lower)) {
                links.insert(number);
                reached.insert(link.upper);
            }
        }
    }
    return links;
}

} // namespace weft
