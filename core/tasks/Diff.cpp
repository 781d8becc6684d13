#include "tasks/Diff.h"

#include "model/HostRange.h"
#include "model/Json.h"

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

std::string diffText(const std::vector<Difference>& differences, const std::string& before, const std::string& after) {
    using Row = std::array<std::string, 4>;
    const auto cell = [](const std::optional<std::string>& value) { return printable(value.value_or("(absent)")); };
    std::vector<Row> rows{{"Nodes", "What", printable(before), printable(after)}};
    std::map<Row, Names> nodes;
    for (const Difference& difference : differences) {
        const Row row{"", printable(difference.what), cell(difference.before), cell(difference.after)};
        if (nodes[row].empty())
            rows.push_back(row);
        nodes[row].push_back(difference.node);
    }
    constexpr std::size_t widestColumn = 56;
    std::array<std::size_t, 3> widths{};
    for (Row& row : rows) {
        if (row[0].empty())
            row[0] = printable(foldHosts(nodes[row]));
        for (std::size_t column = 0; column < widths.size(); ++column)
            widths[column] = std::clamp(row[column].size(), widths[column], widestColumn);
    }
    std::string text;
    for (const Row& row : rows)
        text += fmt::format("{:<{}}  {:<{}}  {:<{}}  {}\n", row[0], widths[0], row[1], widths[1], row[2], widths[2],
                            row[3]);
    return text;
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
