#include "report/Comparison.h"

#include "base/HostRange.h"
#include "base/Json.h"
#include "report/ClusterReport.h"

#include <fmt/format.h>

#include <set>

namespace weft {
namespace {

// Nothing unless all nodes were seen in one kind of place.
std::optional<Place> commonPlace(const Cluster& cluster) {
    const auto place = cluster.nodes.empty() ? std::nullopt : cluster.nodes.front().seen.in;
    return std::ranges::all_of(cluster.nodes, [&](const Node& node) { return node.seen.in == place; }) ? place
                                                                                                       : std::nullopt;
}

std::string lastSighting(const Cluster& cluster) {
    std::string latest;
    for (const Node& node : cluster.nodes)
        latest = std::max(latest, node.seen.at.value_or(""));
    return latest;
}

const char* placeTitle(Place place) {
    constexpr std::array titles{"On the host", "In a Slurm step", "In a container", "In a Pod"};
    return titles[static_cast<std::size_t>(place)];
}

std::string sideText(const ComparedSide& side) {
    const std::string at = lastSighting(*side.cluster);
    return quote(side.name) + (at.empty() ? "" : " of " + timeText(at));
}

SideBySide sideBySide(const std::vector<Difference>& differences, const char* left, const char* right) {
    SideBySide comparison = tabulateDifferences(differences, left, right);
    std::set<std::string> nodes;
    for (const Difference& difference : differences)
        nodes.insert(difference.node);
    comparison.mark = differences.empty() ? Table::Mark::Good : Table::Mark::Note;
    comparison.summary = differences.empty() ? "No difference in what was seen."
                                             : fmt::format("{} on {}.", counted(comparison.nodes.size(), "difference"),
                                                           counted(nodes.size(), "node"));
    return comparison;
}

void noteSilentNodes(SideBySide& comparison, std::size_t count) {
    if (count == 0)
        return;
    comparison.summary += fmt::format(" {} did not answer.", counted(count, "node"));
    comparison.mark = std::max(comparison.mark, Table::Mark::Unknown);
}

} // namespace

SideBySide tabulateDifferences(const std::vector<Difference>& differences, const std::string& before,
                               const std::string& after) {
    SideBySide grouped{.table = {.columns = {{"Nodes"}, {"What"}, {before}, {after}}}};
    const auto cell = [](const std::optional<std::string>& value) { return printable(value.value_or("absent")); };
    std::map<Names, std::size_t> rowOf;
    for (const Difference& difference : differences) {
        const Names cells{"", printable(difference.what), cell(difference.before), cell(difference.after)};
        const auto [found, isNew] = rowOf.try_emplace(cells, grouped.nodes.size());
        if (isNew) {
            grouped.table.rows.push_back({cells});
            grouped.nodes.emplace_back();
        }
        grouped.nodes[found->second].push_back(difference.node);
    }
    for (std::size_t row = 0; row < grouped.nodes.size(); ++row)
        grouped.table.rows[row].cells.front() = printable(foldHosts(grouped.nodes[row]));
    return grouped;
}

SideBySide compareSnapshots(ComparedSide first, ComparedSide second) {
    auto left = commonPlace(*first.cluster);
    auto right = commonPlace(*second.cluster);
    const bool placesDiffer = left && right && left != right;
    const std::string secondAt = lastSighting(*second.cluster);
    if (placesDiffer ? right < left : !secondAt.empty() && secondAt < lastSighting(*first.cluster)) {
        std::swap(first, second);
        std::swap(left, right);
    }
    auto differences = diffClusters(*first.cluster, *second.cluster);
    // A job takes only some of the hosts.
    const std::size_t outside = std::erase_if(differences, [placesDiffer](const Difference& difference) {
        return placesDiffer && difference.what == "node" && !difference.after;
    });
    SideBySide comparison = sideBySide(differences, placesDiffer ? placeTitle(*left) : "Before",
                                       placesDiffer ? placeTitle(*right) : "After");
    comparison.basis = fmt::format(
        "{} beside {}. Only facts seen on both sides are compared.{}", sideText(first), sideText(second),
        outside > 0 ? fmt::format(" {} outside the job.", counted(outside, "node") + (outside == 1 ? " is" : " are"))
                    : "");
    noteSilentNodes(comparison, std::max(first.cluster->unreachable.size(), second.cluster->unreachable.size()));
    return comparison;
}

Result<SideBySide> compareWithPeers(const Cluster& cluster) {
    if (cluster.nodes.size() < 2)
        return fail("there is no other node to compare with");
    SideBySide comparison = sideBySide(diffAllFromPeers(cluster), "On most nodes", "Here");
    comparison.basis = "Each node beside most others. What is a node's own, such as its addresses, is left out.";
    noteSilentNodes(comparison, cluster.unreachable.size());
    return comparison;
}

Table differencesOf(const SideBySide& peers, const std::string& node) {
    Table table{.columns = {{"What"}, {"Here"}, {"On most nodes"}}};
    for (std::size_t row = 0; row < peers.nodes.size(); ++row)
        if (const Names& cells = peers.table.rows[row].cells; contains(peers.nodes[row], node))
            table.rows.push_back({{cells[1], cells[3], cells[2]}});
    return table;
}

std::string diffJson(const std::vector<Difference>& differences) {
    const auto side = [](const std::optional<std::string>& value) { return value ? Json(*value) : Json(); };
    Json changes = Json::array();
    for (const Difference& difference : differences)
        changes.push_back({{"node", difference.node},
                           {"what", difference.what},
                           {"old", side(difference.before)},
                           {"new", side(difference.after)}});
    return jsonText({{"changes", changes}});
}

} // namespace weft
