#include "fabric/Interfaces.h"
#include "probe/Readers.h"

#include <fmt/format.h>

#include <bit>
#include <set>

namespace weft::probe {
namespace {

void addAddress(Node& node, std::string_view name, const std::optional<Prefix>& address) {
    if (Netdev* netdev = netdevToFill(node, name); netdev && netdev->addresses && address)
        netdev->addresses->push_back(*address);
}

// With `ip -o`, a backslash stands for each line break, and a multipath route has a "nexthop" after each.
void readIpRoute(std::string_view line, std::vector<Route>& routes) {
    const auto hops = split(line, '\\');
    const auto words = splitWords(hops.front());
    if (words.empty())
        return;
    const bool isV6 = hasText(line, "::") || contains(words, "pref");
    const auto to = Prefix::parse(words[0] != "default" ? words[0] : isV6 ? "::/0" : "0.0.0.0/0");
    const auto table = wordAfter(words, "table");
    if (!to || table == "local" || (!to->address.isV4() && to->address.isLinkLocal()))
        return;
    for (const std::string_view hop : hops) {
        const auto hopWords = splitWords(hop);
        const auto netdev = wordAfter(hopWords, "dev");
        if (!netdev)
            continue;
        Route& route = routes.emplace_back(Route{.to = *to, .netdev = std::string(*netdev)});
        route.via = Address::parse(wordAfter(hopWords, "inet6").value_or(wordAfter(hopWords, "via").value_or("")));
        if (table && table != "main")
            route.table = *table;
    }
}

void readIpRule(const Lines& words, Node& node) {
    if (!node.routingRules)
        node.routingRules.emplace();
    const auto table = wordAfter(words, "lookup");
    if (!table || words[0] == "0:" || words[0] == "32766:" || words[0] == "32767:")
        return;
    RoutingRule rule{.from = Prefix::parse(wordAfter(words, "from").value_or("")), .table = std::string(*table)};
    if (const auto netdev = wordAfter(words, "oif"))
        rule.netdev = *netdev;
    node.routingRules->push_back(std::move(rule));
}

// Addresses, routes and rules come from one run of `ip`. Only routes do not start with a number and a colon.
void readIp(const Section& section, Node& node) {
    node.routes.emplace();
    for (const std::string_view line : section.lines) {
        const auto words = splitWords(line);
        if (!words[0].ends_with(':') || !parseNumber<unsigned>(words[0].substr(0, words[0].size() - 1)))
            readIpRoute(line, *node.routes);
        else if (words.size() > 3 && words[2].starts_with("inet"))
            addAddress(node, words[1].substr(0, words[1].find('@')), Prefix::parse(words[3]));
        else if (contains(words, "from"))
            readIpRule(words, node);
    }
}

std::span<const std::string_view> procLines(const FileSet& files, std::string_view path) {
    const auto found = files.find(path);
    return found == files.end() ? std::span<const std::string_view>() : std::span(found->second);
}

// /proc/net/route prints addresses as little-endian numbers.
std::string dottedQuad(unsigned value) {
    return fmt::format("{}.{}.{}.{}", value & 255U, (value >> 8U) & 255U, (value >> 16U) & 255U, value >> 24U);
}

void readProcRoutes(const FileSet& files, Node& node) {
    node.routes.emplace();
    for (const std::string_view line : procLines(files, "/proc/net/route")) {
        const auto words = splitWords(line);
        if (words.size() < 8)
            continue;
        const auto to = parseNumber<unsigned>(words[1], 16);
        const auto via = parseNumber<unsigned>(words[2], 16);
        const auto mask = parseNumber<unsigned>(words[7], 16);
        if (to && via && mask)
            node.routes->push_back({.to = {*Address::parse(dottedQuad(*to)), std::popcount(*mask)},
                                    .via = *via != 0 ? Address::parse(dottedQuad(*via)) : std::nullopt,
                                    .netdev = std::string(words[0])});
    }
}

std::set<Address> localAddresses(const FileSet& files) {
    std::set<Address> found;
    std::optional<Address> leaf;
    for (const std::string_view line : procLines(files, "/proc/net/fib_trie")) {
        if (const auto words = splitWords(line); words.size() == 2 && words[0] == "|--")
            leaf = Address::parse(words[1]);
        else if (leaf && hasText(line, "/32 host LOCAL"))
            found.insert(*leaf);
    }
    return found;
}

// /proc does not say which interface has an IPv4 address, but the one route to its subnet does.
bool placeAddress(const Address& address, Node& node) {
    if (address.isLoopback()) {
        addAddress(node, "lo", Prefix{address, 8});
        return true;
    }
    const auto leadsThere = [&](const Route& route) {
        return !route.via && route.to.length > 0 && route.to.contains(address);
    };
    if (std::ranges::count_if(*node.routes, leadsThere) != 1)
        return false;
    const Route& route = *std::ranges::find_if(*node.routes, leadsThere);
    addAddress(node, *route.netdev, Prefix{address, route.to.length});
    return true;
}

// Many images have no `ip`.
void readProcNet(const FileSet& files, Node& node) {
    readProcRoutes(files, node);
    bool allPlaced = true;
    for (const Address& address : localAddresses(files))
        allPlaced = placeAddress(address, node) && allPlaced;
    for (Netdev& netdev : *node.netdevs)
        if (!allPlaced && netdev.addresses->empty())
            netdev.addresses.reset();
    if (!allPlaced)
        node.unknown["addrs"] = "`ip` is not installed, and /proc does not show which interface has each address";
    for (const std::string_view line : procLines(files, "/proc/net/if_inet6")) {
        const auto words = splitWords(line);
        if (words.size() != 6 || words[0].size() != 32)
            continue;
        Names groups;
        for (std::size_t at = 0; at < words[0].size(); at += 4)
            groups.emplace_back(words[0].substr(at, 4));
        addAddress(node, words[5],
                   Prefix::parse(fmt::format("{}/{}", join(groups, ":"), parseNumber(words[2], 16).value_or(-1))));
    }
}

} // namespace

void readAddressesAndRoutes(const Capture& capture, Node& node) {
    const FileSet proc = capture.files("proc-net");
    const Section* ip = capture.section("ip");
    if (!node.netdevs || (!ip && !proc.contains("/proc/net/fib_trie"))) {
        node.unknown["addrs"] = node.unknown["routes"] = capture.whyMissing("ip", "ip");
        return;
    }
    for (Netdev& netdev : *node.netdevs)
        netdev.addresses.emplace();
    if (ip)
        readIp(*ip, node);
    else
        readProcNet(proc, node);
    markDefaultRoutes(node);
    if (!node.routingRules)
        node.unknown["routing_rules"] = capture.whyMissing("ip", "ip");
}

} // namespace weft::probe
