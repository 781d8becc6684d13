#include "report/WhatIfReport.h"

#include "base/HostRange.h"
#include "base/Json.h"
#include "report/StatusText.h"

#include <fmt/format.h>

namespace weft {
namespace {

bool isPickOf(const Pick& pick, const TopologyItem& item) {
    if (pick.kind == Pick::Kind::NodeLink)
        return item.kind == TopologyItem::Kind::NvlinkSwitches;
    return pick.kind == Pick::Kind::Gpu ? item.gpu >= 0 && pick.what == item.title
                                        : pick.kind == Pick::Kind::Nic && contains(item.nics, pick.what);
}

void showPicks(std::vector<TopologyItem>& tree, const std::vector<Pick>& picks,
               const std::vector<PickChange>& changes) {
    for (TopologyItem& item : tree) {
        showPicks(item.children, picks, changes);
        const auto isOwn = [&item](const Pick& pick) { return isPickOf(pick, item); };
        const auto own = std::ranges::find_if(picks, isOwn);
        if (own == picks.end())
            continue;
        const auto change = std::ranges::find_if(changes, isOwn, &PickChange::after);
        const Pick& pick = change == changes.end() ? *own : change->after;
        if (item.isOutlet()) {
            if (change != changes.end()) {
                item.details = {fmt::format("{}, was {}", pick.value, change->before.value)};
                item.change = std::max(markOf(pick), Table::Mark::Note);
            }
            continue;
        }
        item.details = {pick.value};
        if (!pick.detail.empty())
            item.details.push_back(pick.detail);
        if (change == changes.end())
            continue;
        const Pick& before = change->before;
        item.details.push_back("was " +
                               (pick.value == before.value && !before.detail.empty() ? before.detail : before.value));
        item.change = std::max(markOf(pick), Table::Mark::Note);
    }
}

} // namespace

Table pickChangeTable(const std::vector<PickChange>& changes) {
    Table table{.columns = {{"What"}, {"Now"}, {"Would be"}, {"Why"}}};
    std::map<Names, std::size_t> rowOf;
    std::vector<Names> subjects;
    for (const auto& [before, after] : changes) {
        // GPUs that end alike share a row, though each had a NIC of its own.
        const Names likeness{after.kind == Pick::Kind::Gpu ? "" : before.text(), after.text(),
                             joinClauses(after.reasons)};
        const auto [found, isNew] = rowOf.try_emplace(likeness, subjects.size());
        if (isNew) {
            table.rows.push_back({{"", before.text(), after.text(), printable(joinClauses(after.reasons))},
                                  std::max(markOf(after), Table::Mark::Note)});
            subjects.emplace_back();
        }
        Names& cells = table.rows[found->second].cells;
        subjects[found->second].push_back(after.what);
        cells[0] = printable(foldHosts(subjects[found->second]));
        if (cells[1] != before.text())
            cells[1] = "various";
    }
    std::map<std::string, std::string> firstWith;
    for (Table::Row& row : table.rows)
        if (const auto [first, isNew] = firstWith.try_emplace(row.cells[3], row.cells[0]); !isNew)
            row.cells[3] = "as for " + first->second;
    return table;
}

std::string changesSummary(const WhatIf& whatIf) {
    const auto& groups = whatIf.groups();
    const std::string all = counted(whatIf.nodeCount(), "node");
    if (groups.empty())
        return fmt::format("Nothing that Weft predicts would change on {}.", all);
    std::size_t changed = 0;
    for (const ChangeGroup& group : groups)
        changed += group.nodes.size();
    const ChangeGroup& worst = *std::ranges::max_element(
        groups, {}, [](const ChangeGroup& group) { return std::max(group.level(), Level::Unchecked); });
    const auto& [before, after] =
        *std::ranges::max_element(worst.changes, {}, [](const PickChange& change) { return markOf(change.after); });
    const bool isAll = worst.changes.size() == 1 && groups.size() == 1;
    const std::string where =
        groups.size() == 1
            ? ""
            : fmt::format("on {}, ", worst.nodes.size() == 1 ? printable(worst.nodes.front())
                                                             : std::to_string(worst.nodes.size()) + " of them");
    return fmt::format("{} of {} would change; {}{}: {} instead of {}{}.", changed, all, where, printable(after.what),
                       after.text(), before.text(), isAll ? "" : ", and more");
}

std::string changesText(const WhatIf& whatIf) {
    std::string text = changesSummary(whatIf) + "\n";
    for (const ChangeGroup& group : whatIf.groups())
        text += fmt::format("\n{}\n{}", printable(foldHosts(group.nodes)), tableText(pickChangeTable(group.changes)));
    return text;
}

Json changesJson(const WhatIf& whatIf) {
    Json json = Json::array();
    for (const ChangeGroup& group : whatIf.groups())
        for (const auto& [before, after] : group.changes)
            json.push_back({{"nodes", group.nodes},
                            {"what", after.what},
                            {"old", before.text()},
                            {"new", after.text()},
                            {"reason", joinClauses(after.reasons)}});
    return json;
}

NodeReport reportSupposedNode(const Assessment& real, const WhatIf& whatIf, const std::string& name) {
    Node copy;
    NodeReport report = reportNode(real, whatIf.supposedNode(name, copy), whatIf.job());
    showPicks(report.tree, whatIf.picksOn(name), whatIf.changesOn(name));
    return report;
}

} // namespace weft
