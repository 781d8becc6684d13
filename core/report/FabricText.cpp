#include "report/FabricText.h"

#include "base/HostRange.h"
#include "fabric/WiringPaths.h"

#include <fmt/format.h>

namespace weft {
namespace {

std::string countedLeaves(std::size_t count) { return fmt::format("{} {}", count, count == 1 ? "leaf" : "leaves"); }
std::string countedSwitches(std::size_t count) { return fmt::format("{} switch{}", count, count == 1 ? "" : "es"); }

std::string plainEnd(const WireEnd& end) {
    const std::string name = end.name.empty() ? "an adapter" : end.name;
    return printable(end.port.empty() ? name : name + (end.isSwitch ? " port " : " ") + end.port);
}

std::string cableFaultTitle(const WiringFault& fault) {
    using Kind = WiringFault::Kind;
    switch (fault.kind) {
    case Kind::Swapped: return "Swapped cables";
    case Kind::Misplaced: return "Cable in the wrong leaf";
    case Kind::OffPlan: return "Not as planned";
    case Kind::Absent: return "Missing rail";
    case Kind::Degraded: return "Narrow or slow link";
    case Kind::Uplinks: return "Uneven uplinks";
    case Kind::Mtu: return "MTU disagrees";
    case Kind::Pfc: break;
    }
    return "PFC disagrees";
}

std::string cableFaultPlace(const Wiring& wiring, const WiringFault& fault) {
    Names names;
    for (const std::size_t place : fault.switches)
        names.push_back(wiring.switches[place].name());
    for (const FaultyCable& cable : std::span(fault.cables).first(fault.switches.empty() ? fault.cables.size() : 0)) {
        names.push_back(cable.from.name);
        if (cable.to && (cable.from.isSwitch || cable.from.name.empty()))
            names.push_back(cable.to->name);
    }
    std::erase(names, "");
    return names.empty() ? hostRangeIn(wiring, fault.hosts) : printable(foldHosts(names));
}

FabricDetail faultDetail(const FabricMap& map, std::size_t place) {
    const WiringFault& fault = map.faults[place];
    const bool compares = !fault.expected.empty() && fault.found != fault.expected;
    FabricDetail detail{.title = cableFaultTitle(fault) + ": " + cableFaultPlace(map.wiring, fault),
                        .text = compares ? printable(fmt::format("Found {}; expected {}.", fault.found, fault.expected))
                                         : "",
                        .table = {.columns = {{"Cable from"}, {"Other end"}}}};
    for (const FaultyCable& cable : fault.cables) {
        detail.table.rows.push_back({{plainEnd(cable.from), cable.to ? "is in " + plainEnd(*cable.to) : "is missing"}});
        if (cable.belongs)
            detail.table.rows.push_back({{"", "belongs in " + plainEnd(*cable.belongs)}});
    }
    return detail;
}

Table::Mark markOfLink(const FabricMap& map, const WiredLink& link) {
    return link.fault && !map.faults.empty() ? map.faultMarks[*link.fault] : Table::Mark::None;
}

// `own` is the switch whose ports they are, or none for a host's.
Table linkTable(const FabricMap& map, const Places& links, std::optional<std::size_t> own) {
    Table table{.columns = {{"Port"}, {"Gb/s", Table::Style::Number}, {"Leads to"}}};
    for (const std::size_t place : links) {
        const WiredLink& link = map.wiring.links[place];
        const bool isUpper = link.upper == own;
        table.rows.push_back(
            {{printable(isUpper ? link.upperPort : link.lowerPort), link.rate > 0 ? fmt::format("{:g}", link.rate) : "",
              plainEnd(isUpper ? map.wiring.lowerEnd(link) : map.wiring.upperEnd(link))},
             markOfLink(map, link)});
    }
    std::ranges::sort(table.rows, naturalLess, [](const Table::Row& row) -> std::string_view { return row.cells[0]; });
    return table;
}

std::string figureWords(std::string_view side, const std::optional<LinkFigure>& figure) {
    if (!figure)
        return "";
    return fmt::format(" Measured {}: {}{}.", side, wordsFor(figure->standing),
                       figure->gigabits ? ", " + verify::figureText(*figure->gigabits) + " Gb/s at worst" : "");
}

FabricDetail switchDetail(const FabricMap& map, std::size_t place) {
    const Wiring& wiring = map.wiring;
    const WiredSwitch& one = wiring.switches[place];
    std::string text = one.tier == Tier::Leaf ? "A leaf" : one.tier == Tier::Spine ? "A spine" : "A core switch";
    if (one.unit)
        text += " of " + wiring.units[*one.unit].name;
    if (one.rail >= 0)
        text += ", for the rail " + quote(wiring.rails[static_cast<std::size_t>(one.rail)]);
    text +=
        one.downRate > 0 && one.upRate > 0 ? fmt::format(": {:g} Gb/s down, {:g} up.", one.downRate, one.upRate) : ".";
    if (const auto measured = map.measured.find(place); measured != map.measured.end())
        text +=
            figureWords("to its nodes", measured->second.down) + figureWords("to other leaves", measured->second.up);
    return {printable(one.name()), text, linkTable(map, one.links, place)};
}

std::string wayOfPath(const Wiring& wiring, const RailPath& path) {
    if (!path.fromLeaf || !path.toLeaf)
        return "a cable was not seen";
    const auto name = [&wiring](std::size_t place) { return printable(wiring.switches[place].name()); };
    if (path.fromLeaf == path.toLeaf)
        return name(*path.fromLeaf);
    std::set<std::size_t> between;
    for (const std::size_t link : path.links)
        between.insert(wiring.links[link].upper);
    between.erase(*path.fromLeaf);
    between.erase(*path.toLeaf);
    const std::string middle = !path.switches    ? "no way seen, "
                               : between.empty() ? ""
                               : between.size() == 1
                                   ? name(*between.begin()) + ", "
                                   : fmt::format("{} of {}, ", *path.switches - 2, countedSwitches(between.size()));
    return fmt::format("{}, {}{}", name(*path.fromLeaf), middle, name(*path.toLeaf));
}

FabricDetail pathDetail(const FabricMap& map, const FabricChoice& choice) {
    const Wiring& wiring = map.wiring;
    FabricDetail detail{.title =
                            printable(wiring.hosts[choice.hosts[0]].name + " to " + wiring.hosts[choice.hosts[1]].name),
                        .table = {.columns = {{"Rail"}, {"Through"}}}};
    std::map<std::optional<int>, std::size_t> railsByLength;
    for (const RailPath& path : pathsBetween(wiring, choice.hosts[0], choice.hosts[1], choice.rail)) {
        Table::Row row{{printable(wiring.rails[static_cast<std::size_t>(path.rail)]), wayOfPath(wiring, path)},
                       path.switches ? Table::Mark::None : Table::Mark::Unknown};
        for (const std::size_t link : path.links)
            row.mark = std::max(row.mark, markOfLink(map, wiring.links[link]));
        detail.table.rows.push_back(std::move(row));
        ++railsByLength[path.switches];
    }
    Names parts;
    for (const auto& [length, rails] : railsByLength)
        parts.push_back(fmt::format(
            "{} on {}", length ? countedSwitches(static_cast<std::size_t>(*length)) + " apart" : "no way was seen",
            counted(rails, "rail")));
    detail.text = parts.empty() ? "No rail was seen." : "Between them: " + join(parts, "; ") + ".";
    return detail;
}

// The leaves that `admits`, with their cables down and up.
Table leafTable(const FabricMap& map, const auto& admits) {
    const Wiring& wiring = map.wiring;
    Table table{.columns = {{"Leaf"}, {"Nodes", Table::Style::Number}, {"Uplinks", Table::Style::Number}}};
    for (std::size_t place = 0; place < wiring.switches.size(); ++place) {
        const WiredSwitch& leaf = wiring.switches[place];
        if (!admits(leaf))
            continue;
        const auto up =
            std::ranges::count_if(leaf.links, [&](std::size_t link) { return wiring.links[link].lower == place; });
        table.rows.push_back({{printable(leaf.name()), std::to_string(leaf.hosts.size()),
                               wiring.showsUplinks ? std::to_string(up) : "not seen"},
                              map.switchMarks[place]});
    }
    std::ranges::sort(table.rows, naturalLess, [](const Table::Row& row) -> std::string_view { return row.cells[0]; });
    return table;
}

FabricDetail railDetail(const FabricMap& map, int rail) {
    const auto isOnRail = [&](std::size_t link) { return map.wiring.links[link].rail == rail; };
    Table table = leafTable(map, [&](const WiredSwitch& leaf) { return std::ranges::any_of(leaf.links, isOnRail); });
    const std::string text = "Its cables end in " + countedLeaves(table.rows.size()) + ".";
    return {"The rail " + printable(map.wiring.rails[static_cast<std::size_t>(rail)]), text, std::move(table)};
}

bool anyFigureIsBad(const FabricMap& map) {
    const auto isBad = [](const auto& figure) { return figure && figure->standing >= verify::Standing::Slow; };
    return std::ranges::any_of(map.measured,
                               [&](const auto& leaf) { return isBad(leaf.second.down) || isBad(leaf.second.up); });
}

bool lacksDesign(const FabricMap& map) {
    return map.wiring.kind == WiringKind::Other && map.wiring.rails.size() > 1 && !map.assessment->cluster.cablingPlan;
}

std::string cablingPlanWords(const FabricMap& map) {
    const auto& plan = map.assessment->cluster.cablingPlan;
    if (!plan || !map.assessment->verdict)
        return "";
    const std::size_t unjudged = map.wiring.unjudgedPlanRows;
    return fmt::format(" Held to a plan of {}{}.", counted(plan->size(), "cable"),
                       unjudged > 0 ? fmt::format(", {} of them between names that were not seen", unjudged) : "");
}

bool isWhollySeen(const FabricMap& map) {
    const Wiring& wiring = map.wiring;
    const auto isWired = [&wiring](const RosterEntry& node) { return wiring.host(node.name) != nullptr; };
    return !wiring.isPartial && wiring.kind != WiringKind::Partial && wiring.undecidedLeaves.empty() &&
           wiring.unjudgedHosts.empty() && wiring.unjudgedPlanRows == 0 &&
           (wiring.showsUplinks || wiring.kind == WiringKind::SingleSwitch) &&
           std::ranges::all_of(map.assessment->roster, isWired);
}

} // namespace

std::string hostRangeIn(const Wiring& wiring, const Places& hosts) {
    Names names;
    for (const std::size_t host : hosts)
        names.push_back(wiring.hosts[host].name);
    return printable(foldHosts(names));
}

Table::Mark fabricMark(const FabricMap& map) {
    if (!map.assessment->verdict)
        return Table::Mark::None;
    if (!map.faultMarks.empty())
        return std::ranges::max(map.faultMarks);
    if (anyFigureIsBad(map))
        return Table::Mark::Warning;
    return map.wiring.kind != WiringKind::Unseen && isWhollySeen(map) && !lacksDesign(map) ? Table::Mark::Good
                                                                                           : Table::Mark::Unknown;
}

std::string fabricVerdict(const FabricMap& map) {
    if (map.wiring.kind == WiringKind::Unseen)
        return "No switch was seen.";
    if (!map.assessment->verdict)
        return "The cables as they were seen, not judged.";
    if (!map.faults.empty())
        return counted(map.faults.size(), "fault") + " in the cabling.";
    if (anyFigureIsBad(map))
        return "No fault shows in the cabling, but some links did badly in a test.";
    if (lacksDesign(map))
        return "No fault was found, but only a cabling plan can say where these cables belong.";
    return isWhollySeen(map) ? "No fault in the cabling." : "No fault in the part of the cabling that was seen.";
}

std::string fabricShape(const FabricMap& map) {
    const Wiring& wiring = map.wiring;
    const auto inTier = [&wiring](Tier tier) {
        return static_cast<std::size_t>(std::ranges::count(wiring.switches, tier, &WiredSwitch::tier));
    };
    const auto nodes = std::ranges::count_if(wiring.hosts, [](const WiredHost& host) { return host.unit.has_value(); });
    std::string text = wiring.kind == WiringKind::RailOptimised  ? "Rail-optimised"
                       : wiring.kind == WiringKind::SingleSwitch ? "A single switch"
                       : wiring.kind == WiringKind::Other        ? "Not rail-optimised"
                                                                 : "No design shows";
    text += fmt::format(": {} in {}, {}", counted(static_cast<std::size_t>(nodes), "node"),
                        counted(wiring.units.size(), "unit"), countedLeaves(inTier(Tier::Leaf)));
    for (const auto& [tier, noun] : {std::pair{Tier::Spine, "spine"}, {Tier::Core, "core"}})
        text += inTier(tier) > 0 ? ", " + counted(inTier(tier), noun) : "";
    text += wiring.isPartial ? ". The scan was cut short." : ".";
    Names unwired;
    for (const RosterEntry& node : map.assessment->roster)
        if (!wiring.host(node.name))
            unwired.push_back(node.name);
    text += unwired.empty() ? "" : " No cable was seen of " + printable(foldHosts(unwired)) + ".";
    const std::string trouble = scanFailureText(map.assessment->cluster);
    return text + cablingPlanWords(map) + (trouble.empty() ? "" : " " + trouble);
}

std::string scanFailureText(const Cluster& cluster) {
    Names nodes;
    std::string reason;
    for (const Node& node : cluster.nodes) {
        if (const auto why = node.unknown.find("switches"); why != node.unknown.end()) {
            nodes.push_back(node.name);
            reason = reason.empty() ? why->second : reason;
        }
    }
    return nodes.empty() ? "" : printable(fmt::format("A subnet of {} was not scanned: {}.", foldHosts(nodes), reason));
}

Table cableFaultTable(const FabricMap& map) {
    Table table{.columns = {{"Fault"}, {"Where"}}};
    for (const WiringFault& fault : map.faults)
        table.rows.push_back(
            {{cableFaultTitle(fault), cableFaultPlace(map.wiring, fault)}, map.faultMarks[table.rows.size()]});
    return table;
}

Table unitTable(const FabricMap& map) {
    Table table{.columns = {{"Unit"}, {"Leaves", Table::Style::Number}, {"Nodes"}}};
    for (const WiredUnit& unit : map.wiring.units)
        table.rows.push_back({{unit.name, std::to_string(unit.leaves.size()), hostRangeIn(map.wiring, unit.hosts)},
                              map.unitMarks[table.rows.size()]});
    return table;
}

FabricDetail describeChoice(const FabricMap& map, const FabricChoice& choice) {
    const Wiring& wiring = map.wiring;
    if (choice.fault)
        return faultDetail(map, *choice.fault);
    if (choice.hosts.size() > 1)
        return pathDetail(map, choice);
    if (!choice.hosts.empty()) {
        const WiredHost& host = wiring.hosts[choice.hosts[0]];
        return {printable(host.name), host.unit ? "In " + wiring.units[*host.unit].name + "." : "In no unit.",
                linkTable(map, host.links, std::nullopt)};
    }
    if (choice.oneSwitch)
        return switchDetail(map, *choice.oneSwitch);
    if (choice.unit)
        return {wiring.units[*choice.unit].name, hostRangeIn(wiring, wiring.units[*choice.unit].hosts),
                leafTable(map, [&choice](const WiredSwitch& leaf) { return leaf.unit == choice.unit; })};
    return choice.rail >= 0 ? railDetail(map, choice.rail) : FabricDetail();
}

} // namespace weft
