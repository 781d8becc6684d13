#include "report/FabricMap.h"

#include "fabric/WiringPaths.h"
#include "report/StatusText.h"
#include "rules/Rules.h"

namespace weft {
namespace {

void raiseMark(Table::Mark& mark, Table::Mark to) { mark = std::max(mark, to); }

Table::Mark markOfFault(const Verdict& verdict, WiringFault::Kind kind) {
    const auto worst = std::ranges::find(verdict.findings, ruleIdOf(kind), &Finding::rule);
    const Severity severity = worst == verdict.findings.end() ? Severity::Warning : worst->severity;
    return severity == Severity::Error  ? Table::Mark::Error
           : severity == Severity::Note ? Table::Mark::Note
                                        : Table::Mark::Warning;
}

void markWireEnd(FabricMap& map, const WireEnd& end, Table::Mark mark) {
    const auto oneSwitch = map.switchAt(end);
    const auto host = end.isSwitch ? std::nullopt : map.hostNamed(end.name);
    if (oneSwitch || host)
        raiseMark(oneSwitch ? map.switchMarks[*oneSwitch] : map.hostMarks[*host], mark);
}

void markFaults(FabricMap& map) {
    const Wiring& wiring = map.wiring;
    std::map<WiringFault::Kind, Table::Mark> byKind;
    for (const WiringFault& fault : wiring.faults) {
        if (!byKind.contains(fault.kind))
            byKind[fault.kind] = markOfFault(*map.assessment->verdict, fault.kind);
        const Table::Mark mark = map.faultMarks.emplace_back(byKind[fault.kind]);
        for (const std::size_t place : fault.switches)
            raiseMark(map.switchMarks[place], mark);
        for (const FaultyCable& cable : fault.cables) {
            markWireEnd(map, cable.from, mark);
            if (cable.to)
                markWireEnd(map, *cable.to, mark);
        }
    }
    for (std::size_t unit = 0; unit < wiring.units.size(); ++unit) {
        for (const std::size_t leaf : wiring.units[unit].leaves)
            raiseMark(map.unitMarks[unit], map.switchMarks[leaf]);
        for (const std::size_t host : wiring.units[unit].hosts)
            raiseMark(map.unitMarks[unit], map.hostMarks[host]);
    }
    // A fault between switches has its sign there, and the nodes below it are only tinted.
    const auto isAbove = [](const Finding* finding) { return isOfSwitches(*finding); };
    for (std::size_t host = 0; host < wiring.hosts.size(); ++host) {
        const RosterEntry* node = map.assessment->entry(wiring.hosts[host].name);
        if (!node)
            continue;
        const bool isOnlyBelow =
            !node->silence && node->status->isFaulty() && std::ranges::all_of(node->status->why, isAbove);
        raiseMark(map.hostMarks[host], isOnlyBelow ? Table::Mark::Muted : markOf(node->level()));
    }
}

// A port's best result: a bad one with one partner may be the partner's.
struct PortFigures {
    std::optional<LinkFigure> any;
    std::optional<LinkFigure> across;
    std::string at;
};

using FiguresByLink = std::map<std::size_t, PortFigures>;

void keepBetter(std::optional<LinkFigure>& kept, const LinkFigure& figure) {
    if (!kept || kept->isWorseThan(figure))
        kept = figure;
}

FiguresByLink figuresOfRung(const Wiring& wiring, const verify::RungResult& rung,
                            const std::unordered_map<std::string, std::size_t>& hostOf) {
    FiguresByLink figures;
    for (const verify::Measurement& test : rung.measurements) {
        const auto rail = static_cast<int>(std::ranges::find(wiring.rails, test.rail) - wiring.rails.begin());
        Places links;
        for (const std::string& node : test.nodes)
            if (const auto link = hostOf.contains(node) ? linkOnRail(wiring, hostOf.at(node), rail) : std::nullopt)
                links.push_back(*link);
        if (links.size() != 2 || test.standing == verify::Standing::NotChecked)
            continue;
        for (const std::size_t link : links) {
            keepBetter(figures[link].any, {test.standing, test.value});
            if (wiring.links[links[0]].upper != wiring.links[links[1]].upper)
                keepBetter(figures[link].across, {test.standing, test.value});
        }
    }
    return figures;
}

FiguresByLink newestFigures(const Wiring& wiring, const std::vector<const verify::Summary*>& runs) {
    std::unordered_map<std::string, std::size_t> hostOf;
    for (std::size_t host = 0; host < wiring.hosts.size() && !runs.empty(); ++host)
        if (const Node* node = wiring.hosts[host].node)
            hostOf[node->jobName()] = host;
    FiguresByLink newest;
    for (const verify::Summary* run : runs) {
        const auto rung = std::ranges::find(run->rungs, verify::Rung::Perftest, &verify::RungResult::rung);
        if (rung == run->rungs.end())
            continue;
        for (const auto& [link, fresh] : figuresOfRung(wiring, *rung, hostOf))
            newest[link] = {fresh.any, fresh.across ? fresh.across : newest[link].across, run->startedAt};
    }
    return newest;
}

void enterFigures(FabricMap& map, const std::vector<const verify::Summary*>& runs) {
    for (const auto& [number, port] : newestFigures(map.wiring, runs)) {
        const WiredLink& link = map.wiring.links[number];
        const bool passesHold = map.wiring.hosts[*link.host].node->measured.passedAt.has_value();
        const auto keepWorse = [&, &at = port.at](auto side, const std::optional<LinkFigure>& figure) {
            if (!figure || (figure->standing < verify::Standing::Slow && !passesHold))
                return;
            if (auto& kept = map.measured[link.upper].*side; !kept || figure->isWorseThan(*kept))
                kept = figure;
            map.measuredAt = map.measuredAt.empty() ? at : std::min(map.measuredAt, at);
        };
        keepWorse(&MeasuredLeaf::down, port.any);
        // A port that does badly with everyone says nothing of the uplinks.
        if (port.any->standing < verify::Standing::Slow)
            keepWorse(&MeasuredLeaf::up, port.across);
    }
}

} // namespace

std::optional<std::size_t> FabricMap::switchAt(const WireEnd& end) const {
    const auto found = end.isSwitch ? switchByName.find(end.name) : switchByName.end();
    return found == switchByName.end() ? std::nullopt : std::optional(found->second);
}

std::optional<std::size_t> FabricMap::hostNamed(const std::string& name) const {
    auto found = wiring.hostByName.find(name);
    if (const Node* node = found == wiring.hostByName.end() ? assessment->cluster.node(name) : nullptr)
        found = wiring.hostByName.find(node->name);
    return found == wiring.hostByName.end() ? std::nullopt : std::optional(found->second);
}

FabricMap mapFabric(const Assessment& assessment, const std::vector<const verify::Summary*>& runs) {
    FabricMap map{.assessment = &assessment, .wiring = assessment.wiring};
    for (std::size_t place = 0; place < map.wiring.switches.size(); ++place)
        map.switchByName[map.wiring.switches[place].name()] = place;
    map.switchMarks.resize(map.wiring.switches.size());
    map.hostMarks.resize(map.wiring.hosts.size());
    map.unitMarks.resize(map.wiring.units.size());
    if (assessment.verdict) {
        map.faults = map.wiring.faults;
        markFaults(map);
    }
    enterFigures(map, runs);
    return map;
}

std::set<std::size_t> litLinks(const FabricMap& map, const FabricChoice& choice) {
    const Wiring& wiring = map.wiring;
    std::set<std::size_t> links;
    if (choice.hosts.size() > 1) {
        for (RailPath& path : pathsBetween(wiring, choice.hosts[0], choice.hosts[1], choice.rail))
            links.merge(path.links);
    } else if (!choice.hosts.empty()) {
        for (const std::size_t link : wiring.hosts[choice.hosts[0]].links)
            if (choice.rail < 0 || wiring.links[link].rail == choice.rail)
                links.insert(link);
    } else if (choice.oneSwitch) {
        links.insert(wiring.switches[*choice.oneSwitch].links.begin(), wiring.switches[*choice.oneSwitch].links.end());
    } else if (choice.rail >= 0) {
        links = linksOfRail(wiring, choice.rail);
    }
    return links;
}

Table::Mark markOf(const LinkFigure& figure) {
    return figure.standing == verify::Standing::Failed   ? Table::Mark::Error
           : figure.standing == verify::Standing::Passed ? Table::Mark::Good
                                                         : Table::Mark::Warning;
}

} // namespace weft
