#include "tasks/Diff.h"

#include "base/HostRange.h"
#include "base/Json.h"

#include <fmt/format.h>

namespace weft {

Result<std::vector<Difference>> diffSnapshots(const Cluster& first, const Cluster* second, const std::string& node) {
    if (node.empty() && second)
        return diffClusters(first, *second);
    if (!second && first.nodes.size() < 2)
        return fail("a node can be compared with its peers only in a snapshot of several; or give two snapshots");
    if (node.empty())
        return diffAllFromPeers(first);
    const Node* before = first.node(node);
    const Node* after = second ? second->node(node) : before;
    if (!before || !after)
        return fail(fmt::format("the {}snapshot has no node {}", !second ? "" : before ? "new " : "old ", quote(node)));
    return second ? diffNodes(*before, *after) : diffFromPeers(first, *before);
}

DifferenceTable tabulateDifferences(const std::vector<Difference>& differences, const std::string& before,
                                    const std::string& after) {
    DifferenceTable grouped{.table = {.columns = {{"Nodes"}, {"What"}, {before}, {after}}}};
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
