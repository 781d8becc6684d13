#include "import/IpCommand.h"
#include "import/JsonReaders.h"
#include "import/Pattern.h"
#include "import/Readers.h"

namespace weft::paste {
namespace {

bool isBuiltInTable(std::string_view table) { return table == "main" || table == "local" || table == "default"; }

std::optional<Route> routeOf(std::string_view to, std::string_view via, std::string_view netdev, std::string_view table,
                             bool onlyV6) {
    Route route{{}, Address::parse(via), textIfAny(netdev), table == "main" ? std::nullopt : textIfAny(table)};
    const bool isV6 = route.via ? !route.via->isV4() : onlyV6;
    const auto prefix = Prefix::parse(to != "default" ? to : isV6 ? "::/0" : "0.0.0.0/0");
    if (!prefix)
        return std::nullopt;
    route.to = *prefix;
    return route;
}

// A listing replaces what was known of its own tables and families.
void replaceRoutes(std::vector<Route>& known, const std::vector<Route>& routes) {
    const auto scopeOf = [](const Route& route) { return std::pair(route.table, route.to.address.isV4()); };
    std::set<decltype(scopeOf(Route{}))> scopes;
    for (const Route& route : routes)
        scopes.insert(scopeOf(route));
    std::erase_if(known, [&](const Route& route) { return scopes.contains(scopeOf(route)); });
    known.insert(known.end(), routes.begin(), routes.end());
}

bool onlyV6Routes(const Scan& scan) {
    const auto command = ipCommandFor(scan, "route");
    return command && command->pipeline->has("-6");
}

Reading applyRoutes(Scan& scan, std::vector<Route> routes) {
    const auto command = ipCommandFor(scan, "route");
    const std::string* table = command ? command->pipeline->valueOf("table") : nullptr;
    const bool isOtherTable = table && *table != "all" && *table != "main";
    if (isOtherTable)
        for (Route& route : routes)
            route.table = *table;
    std::erase_if(routes, [](const Route& route) { return route.table == "local"; });
    for (const Route& route : routes)
        if (route.to.length == 0 && !route.table && route.netdev)
            scan.draft.netdev(*route.netdev).defaultRoute = true;
    const bool whole =
        !scan.block.elided && !scan.lineMayBeCut() &&
        (!command || (!command->pipeline->isFiltered() && command->selectors.size() == (table ? 2U : 0U)));
    if (!whole)
        return {"ip route", "only the default route, since the list is not whole"};
    replaceRoutes(scan.draft.routes, routes);
    scan.draft.mainRoutesListed = scan.draft.mainRoutesListed || (!isOtherTable && !onlyV6Routes(scan));
    return {"ip route", counted(routes.size(), "route")};
}

Reading applyRules(Scan& scan, std::vector<RoutingRule> rules) {
    std::erase_if(rules, [](const RoutingRule& rule) {
        return rule.table.empty() || (isBuiltInTable(rule.table) && !rule.from && !rule.netdev);
    });
    const auto command = ipCommandFor(scan, "rule");
    const bool onlyV6 = command && command->pipeline->has("-6");
    if (rules.empty() && (scan.block.elided || (command && command->pipeline->isFiltered())))
        return {"ip rule", "it is not the whole list", false};
    SeenList<RoutingRule>& known = scan.draft.node.routingRules;
    const std::string detail = counted(rules.size(), "rule") + " beside the kernel's own";
    for (const RoutingRule& old : items(known))
        if (old.from && old.from->address.isV4() == onlyV6)
            rules.push_back(old);
    known = std::move(rules);
    return {"ip rule", detail};
}

} // namespace

std::optional<Reading> readIpRoute(Scan& scan) {
    static const Pattern row(R"(^(default|[[:xdigit:].:/]+)\s+(via|dev|proto|nhid|metric|from|table)\s)");
    static const Pattern special(R"(^(local|broadcast|multicast|anycast|unreachable|blackhole|prohibit|throw)\s+)"
                                 R"((default|[[:xdigit:]]*[.:]))");
    std::vector<Route> routes;
    const std::size_t start = scan.position();
    for (;; scan.next()) {
        const Words& words = scan.words();
        if (scan.word(0) == "nexthop" && !routes.empty()) {
            if (routes.back().netdev)
                routes.push_back(routes.back());
            routes.back().via = Address::parse(after(words, "via"));
            routes.back().netdev = textIfAny(after(words, "dev"));
        } else if (row.isIn(scan.line())) {
            const auto route =
                routeOf(words[0], after(words, "via"), after(words, "dev"), after(words, "table"), onlyV6Routes(scan));
            if (!route)
                break;
            routes.push_back(*route);
        } else if (!special.isIn(scan.line())) {
            break;
        }
    }
    return scan.position() == start ? std::nullopt : std::optional(applyRoutes(scan, std::move(routes)));
}

Reading readIpRouteJson(Scan& scan, const Json& entries) {
    std::vector<Route> routes;
    for (const Json& entry : elementsOf(entries)) {
        if (entry.contains("type") && member(entry, "type") != "unicast")
            continue;
        for (const Json& hop :
             entry.contains("nexthops") ? elementsOf(member(entry, "nexthops")) : std::span(&entry, 1))
            if (const auto route =
                    routeOf(textOf(member(entry, "dst")), textOf(member(hop, "gateway")), textOf(member(hop, "dev")),
                            textOf(member(entry, "table")), onlyV6Routes(scan)))
                routes.push_back(*route);
    }
    return applyRoutes(scan, std::move(routes));
}

std::optional<Reading> readIpRule(Scan& scan) {
    static const Pattern row(R"(^\d+:\s+(not\s+)?from\s)");
    std::vector<RoutingRule> rules;
    for (; row.isIn(scan.line()); scan.next()) {
        const Words& words = scan.words();
        rules.push_back({Prefix::parse(after(words, "from")), textIfAny(after(words, "oif")),
                         std::string(scan.word(1) == "not" ? "" : after(words, "lookup"))});
    }
    return rules.empty() ? std::nullopt : std::optional(applyRules(scan, std::move(rules)));
}

Reading readIpRuleJson(Scan& scan, const Json& entries) {
    std::vector<RoutingRule> rules;
    for (const Json& entry : elementsOf(entries)) {
        const std::string length = entry.contains("srclen") ? "/" + textOf(member(entry, "srclen")) : "";
        if (!entry.contains("not"))
            rules.push_back({Prefix::parse(textOf(member(entry, "src")) + length),
                             textIfAny(textOf(member(entry, "oif"))), textOf(member(entry, "table"))});
    }
    return applyRules(scan, std::move(rules));
}

} // namespace weft::paste
