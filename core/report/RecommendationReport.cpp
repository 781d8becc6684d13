#include "report/RecommendationReport.h"

#include "base/HostRange.h"
#include "base/Json.h"
#include "base/Shell.h"

#include <fmt/format.h>

#include <set>

namespace weft {
namespace {

// The filters of a design hold whole names, so no pattern has to be matched.
Names nodesOfSetting(const Setting& setting, const Names& all) {
    if (!setting.nodes.only.empty())
        return setting.nodes.only;
    const std::set<std::string> others(setting.nodes.except.begin(), setting.nodes.except.end());
    Names nodes;
    std::ranges::copy_if(all, std::back_inserter(nodes), [&](const auto& name) { return !others.contains(name); });
    return nodes;
}

std::string adviceLine(const Setting& setting) {
    if (setting.operation == Operation::Set)
        return setting.name + "=" + printable(shellWord(*setting.value));
    if (setting.operation == Operation::Unset)
        return "unset " + setting.name;
    if (setting.operation == Operation::Source)
        return "source " + printable(*setting.value);
    return fmt::format("{} in front of {}", printable(*setting.value), setting.name);
}

std::string adviceDetails(const RankedProfile& best) {
    std::string text = fmt::format("\nSettings of {}\n", printable(best.recommendation.profile.id));
    for (const Setting& setting : best.settings) {
        const bool isForAll = setting.nodes == NodeFilter();
        text += fmt::format("  {}{}\n      {}\n", adviceLine(setting),
                            isForAll ? "" : "   on " + printable(foldHosts(nodesOfSetting(setting, best.nodes))),
                            setting.reason);
    }
    if (!best.departures.empty())
        text += "\nUnlike in the usual recipe\n";
    for (const Departure& departure : best.departures)
        text += fmt::format("  {} is {}\n      {}\n", departure.usual, departure.ours.empty() ? "left out" : "changed",
                            departure.why);
    text += "\n";
    for (const LeftOut& group : best.leftOut)
        text += fmt::format("Left out: {} ({})\n", printable(foldHosts(group.nodes)), group.why);
    for (const std::string& note : best.notes)
        text += note + "\n";
    return text;
}

} // namespace

std::string adviceText(const std::vector<RankedProfile>& advice) {
    std::string text = fmt::format("{:<20}{:<7}{}\n", "PROFILE", "FITS", "EVIDENCE");
    for (const RankedProfile& one : advice) {
        const Recommendation& ranked = one.recommendation;
        text += fmt::format("{:<19} {:<7}{}\n", printable(ranked.profile.id), nameOf(ranked.fits),
                            join(ranked.reasons, "\n" + std::string(27, ' ')));
    }
    if (const auto& doubt = advice.front().doubt)
        return fmt::format("{}\nWeft recommends none: {}.\n", text, *doubt);
    return text + adviceDetails(advice.front());
}

Json adviceJson(const std::vector<RankedProfile>& advice) {
    Json profiles = Json::array();
    for (const RankedProfile& one : advice) {
        const Recommendation& ranked = one.recommendation;
        Json settings = Json::array();
        for (const Setting& setting : one.settings) {
            Json entry{{"name", setting.name}, {"op", nameOf(setting.operation)}};
            if (setting.value)
                entry["value"] = *setting.value;
            entry["nodes"] = nodesOfSetting(setting, one.nodes);
            entry["reason"] = setting.reason;
            entry["source"] = setting.source;
            settings.push_back(std::move(entry));
        }
        Json departures = Json::array();
        for (const Departure& departure : one.departures)
            departures.push_back({{"usual", departure.usual}, {"ours", departure.ours}, {"why", departure.why}});
        Json leftOut = Json::array();
        for (const LeftOut& group : one.leftOut)
            leftOut.push_back({{"nodes", group.nodes}, {"why", group.why}});
        profiles.push_back({{"id", ranked.profile.id},
                            {"title", ranked.profile.title},
                            {"fits", nameOf(ranked.fits)},
                            {"reasons", ranked.reasons},
                            {"targets", ranked.profile.targets},
                            {"settings", std::move(settings)},
                            {"departures", std::move(departures)},
                            {"left_out", std::move(leftOut)},
                            {"notes", one.notes}});
    }
    Json json{{"profiles", std::move(profiles)}};
    if (const auto& doubt = advice.front().doubt)
        json["question"] = *doubt;
    return json;
}

} // namespace weft
