#include "fabric/Diff.h"
#include "report/ClusterReport.h"

namespace weft {
namespace {

std::string sideOfChange(const std::optional<std::string>& value) { return value ? printable(*value) : "absent"; }

} // namespace

Table changeTable(const Cluster& before, const Cluster& after) {
    Table table{.columns = {{"Node"}, {"What"}, {"Before"}, {"Now"}}};
    for (const auto& change : diffClusters(before, after))
        table.rows.push_back({{printable(change.node), printable(change.what), sideOfChange(change.before),
                               sideOfChange(change.after)}});
    return table;
}

Table peerTable(const Cluster& cluster, const Node& node) {
    Table table{.columns = {{"What"}, {"Here"}, {"On most nodes"}}};
    for (const auto& change : diffFromPeers(cluster, node))
        table.rows.push_back({{printable(change.what), sideOfChange(change.after), sideOfChange(change.before)}});
    return table;
}

} // namespace weft
