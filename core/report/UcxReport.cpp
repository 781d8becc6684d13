#include "report/UcxReport.h"

#include "assess/Picks.h"
#include "base/Json.h"
#include "report/StatusText.h"

#include <fmt/format.h>

namespace weft {
namespace {

Names interfacesOfUcx(const UcxChoices& choices) {
    Names names;
    for (const Netdev* netdev : choices.interfaces)
        names.push_back(netdev->name);
    return names;
}

} // namespace

std::string ucxTitle(const UcxChoices& choices) {
    return fmt::format("UCX {}{}", choices.release.text(), choices.isReleaseAssumed ? " (assumed)" : "");
}

std::string ucxSummary(const UcxChoices& choices) {
    const std::string title = ucxTitle(choices);
    const std::string& reason = choices.network.reason;
    if (choices.fails())
        return fmt::format("{} will fail to {}: {}.", title, choices.start.fails() ? "start" : "connect", reason);
    if (!choices.network.chosen())
        return fmt::format("What {} will choose is unknown: {}.", title, reason);
    return choices.usesRdma() ? fmt::format("{} will use RDMA on {}.", title, counted(choices.reachingPorts(), "port"))
                              : fmt::format("{} will use TCP: {}.", title, reason);
}

std::vector<ChoiceGroup::Line> ucxLines(const UcxChoices& choices) {
    const Pick pick = pickOfUcx(choices);
    std::vector<ChoiceGroup::Line> lines{
        {"Network", pick.value, choices.network.reason, pick.level == Level::Good ? Table::Mark::None : markOf(pick)}};
    std::vector<std::pair<const Choice<int>*, Names>> byGid;
    for (const UcxPort& port : choices.ports) {
        const auto alike = std::ranges::find_if(byGid, [&port](const auto& group) {
            return group.first->value == port.gidIndex.value && group.first->reason == port.gidIndex.reason;
        });
        (alike == byGid.end() ? byGid.emplace_back(&port.gidIndex, Names()) : *alike).second.push_back(port.label());
    }
    for (const auto& [index, ports] : byGid)
        lines.push_back(
            {"Ports", quotedList(ports, 32),
             fmt::format("GID {}: {}", index->chosen() ? std::to_string(index->value) : "unknown", index->reason)});
    if (!choices.interfaces.empty())
        lines.push_back({"Interfaces", quotedList(interfacesOfUcx(choices)), "opened for TCP"});
    for (const UcxFlaw& flaw : choices.flaws)
        lines.push_back({"Flaw", flaw.devices.empty() ? quote(flaw.variable) : quotedList(flaw.devices), flaw.what,
                         Table::Mark::Warning});
    if (!choices.transports.empty())
        lines.push_back({"Transports", quotedList(choices.transports), "opened, for data or to set connections up"});
    return lines;
}

Json ucxJson(const UcxChoices& choices) {
    Json json{{"version", choices.release.text()}};
    if (choices.start.outcome == Outcome::Unknown)
        json["unknown"]["starts"] = choices.start.reason;
    else
        json["starts"] = !choices.start.fails();
    if (choices.network.outcome != Outcome::Unknown)
        json["network"] = choices.network.chosen() ? Json(choices.network.value) : Json();
    json[choices.network.outcome == Outcome::Unknown ? "unknown" : "reasons"]["network"] = choices.network.reason;
    for (const UcxFlaw& flaw : choices.flaws)
        json["flaws"].push_back(flaw.what);
    if (!choices.deviceDoubt.empty()) {
        for (const char* key : {"devices", "transports", "ports"})
            json["unknown"][key] = choices.deviceDoubt;
        return json;
    }
    std::vector<UcxPort> ports = choices.ports;
    std::ranges::sort(ports, {},
                      [](const UcxPort& p) { return std::pair(std::string_view(p.hca->name), p.port->number); });
    Names devices = interfacesOfUcx(choices);
    std::ranges::transform(ports, std::back_inserter(devices), &UcxPort::label);
    std::ranges::sort(devices);
    json["devices"] = devices;
    json["transports"] = choices.transports;
    json["ports"] = Json::array();
    for (const UcxPort& port : ports) {
        Json entry{{"device", port.hca->name}, {"port", port.port->number}};
        if (port.gidIndex.chosen()) {
            entry["gid_index"] = port.gidIndex.value;
            json["reasons"]["gid_index"][port.label()] = port.gidIndex.reason;
        } else {
            entry["unknown"]["gid_index"] = port.gidIndex.reason;
        }
        json["ports"].push_back(std::move(entry));
    }
    return json;
}

} // namespace weft
