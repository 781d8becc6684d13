#include "report/FabricJson.h"

#include "base/Json.h"
#include "fabric/WiringPaths.h"
#include "report/FabricText.h"
#include "rules/Rules.h"

namespace weft {
namespace {

Names wiredHostNames(const Wiring& wiring, const Places& hosts) {
    Names names;
    for (const std::size_t host : hosts)
        names.push_back(wiring.hosts[host].name);
    return names;
}

Names wiredSwitchNames(const Wiring& wiring, const Places& switches) {
    Names names;
    for (const std::size_t place : switches)
        names.push_back(wiring.switches[place].name());
    return names;
}

Json wireEndJson(const WireEnd& end) {
    Json json = Json::object();
    if (!end.name.empty())
        json[end.isSwitch ? "switch" : "node"] = end.name;
    if (!end.port.empty())
        json["port"] = end.port;
    return json;
}

Json linkFigureJson(const LinkFigure& figure) {
    Json json{{"standing", nameOf(figure.standing)}};
    if (figure.gigabits)
        json["gbps"] = *figure.gigabits;
    return json;
}

Json wiredSwitchJson(const FabricMap& map, std::size_t place) {
    constexpr const char* tiers[] = {"leaf", "spine", "core"};
    const WiredSwitch& one = map.wiring.switches[place];
    Json json{{"name", one.name()}, {"tier", tiers[static_cast<std::size_t>(one.tier)]}};
    if (one.unit)
        json["unit"] = map.wiring.units[*one.unit].name;
    if (one.rail >= 0)
        json["rail"] = map.wiring.rails[static_cast<std::size_t>(one.rail)];
    for (const auto& [key, rate] : {std::pair{"down_gbps", one.downRate}, {"up_gbps", one.upRate}})
        if (rate > 0)
            json[key] = rate;
    if (const auto leaf = map.measured.find(place); leaf != map.measured.end())
        for (const auto& [key, figure] : {std::pair{"down", leaf->second.down}, {"up", leaf->second.up}})
            if (figure)
                json["measured"][key] = linkFigureJson(*figure);
    return json;
}

Json wiringFaultJson(const Wiring& wiring, const WiringFault& fault) {
    Json json{{"rule", ruleIdOf(fault.kind)},
              {"nodes", wiredHostNames(wiring, fault.hosts)},
              {"switches", wiredSwitchNames(wiring, fault.switches)},
              {"cables", Json::array()}};
    for (const FaultyCable& cable : fault.cables) {
        Json entry{{"from", wireEndJson(cable.from)}, {"to", cable.to ? wireEndJson(*cable.to) : Json()}};
        if (cable.belongs)
            entry["belongs"] = wireEndJson(*cable.belongs);
        json["cables"].push_back(std::move(entry));
    }
    if (!fault.found.empty())
        json["found"] = fault.found;
    if (!fault.expected.empty())
        json["expected"] = fault.expected;
    return json;
}

Json wiredLinkJson(const Wiring& wiring, const WiredLink& link) {
    Json json{{"from", wireEndJson(wiring.lowerEnd(link))}, {"to", wireEndJson(wiring.upperEnd(link))}};
    if (link.rate > 0)
        json["gbps"] = link.rate;
    return json;
}

Json railPathsJson(const Wiring& wiring, const FabricChoice& choice) {
    Json json = Json::array();
    for (const RailPath& path : pathsBetween(wiring, choice.hosts[0], choice.hosts[1], choice.rail)) {
        json.push_back({{"rail", wiring.rails[static_cast<std::size_t>(path.rail)]}});
        if (path.switches)
            json.back()["switches"] = *path.switches;
    }
    return json;
}

} // namespace

std::string fabricJson(const FabricMap& map, const FabricChoice& choice) {
    constexpr const char* designs[] = {"unseen", "single-switch", "rail-optimised", "other", "partial"};
    const Wiring& wiring = map.wiring;
    const Table::Mark mark = fabricMark(map);
    Json json{{"state", mark == Table::Mark::Good     ? "sound"
                        : mark > Table::Mark::Unknown ? "faulty"
                                                      : "unknown"},
              {"summary", fabricVerdict(map) + " " + fabricShape(map)},
              {"design", designs[static_cast<std::size_t>(wiring.kind)]},
              {"rails", wiring.rails},
              {"units", Json::array()},
              {"switches", Json::array()}};
    for (const WiredUnit& unit : wiring.units)
        json["units"].push_back({{"name", unit.name},
                                 {"nodes", wiredHostNames(wiring, unit.hosts)},
                                 {"leaves", wiredSwitchNames(wiring, unit.leaves)}});
    for (std::size_t place = 0; place < wiring.switches.size(); ++place)
        json["switches"].push_back(wiredSwitchJson(map, place));
    if (map.assessment->verdict)
        json["faults"] = Json::array();
    for (const WiringFault& fault : map.faults)
        json["faults"].push_back(wiringFaultJson(wiring, fault));
    if (!choice.hosts.empty() || choice.rail >= 0 || choice.oneSwitch)
        json["cables"] = Json::array();
    for (const std::size_t link : litLinks(map, choice))
        json["cables"].push_back(wiredLinkJson(wiring, wiring.links[link]));
    if (choice.hosts.size() > 1)
        json["paths"] = railPathsJson(wiring, choice);
    return jsonText(json);
}

} // namespace weft
