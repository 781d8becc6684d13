#include "assess/WhatIf.h"

#include <fmt/format.h>

#include <unordered_map>

namespace weft {
namespace {

// The cells of one node's row.
class ChoiceRow {
public:
    ChoiceRow(const NodeNics& node, const std::vector<Pick>& picks, std::span<const PickChange> changes)
        : m_node(node), m_picks(picks), m_changes(changes) {}

    std::vector<Reading> readings(std::size_t rails, bool withNvlink) const {
        if (m_picks.empty())
            return {rails + (withNvlink ? 4 : 3), Reading{"left out", Standing::Usual}};
        std::vector<Reading> all;
        for (std::size_t rail = 0; rail < rails; ++rail) {
            const Nic* nic = nicOnRail(m_node, rail);
            all.push_back(nic ? readingOf(Pick::Kind::Nic, nic->label) : missingRailReading(m_node));
        }
        const bool stops = pickOf(Pick::Kind::StartUp, {}).level == Level::Error;
        all.insert(all.end(), {otherNics(), readingOf(stops ? Pick::Kind::StartUp : Pick::Kind::Network, {}),
                               readingOf(Pick::Kind::Bootstrap, {})});
        if (withNvlink)
            all.push_back(readingOf(Pick::Kind::NodeLink, {}));
        return all;
    }

private:
    const Pick& pickOf(Pick::Kind kind, const std::string& what) const {
        return *std::ranges::find_if(
            m_picks, [&](const Pick& pick) { return pick.kind == kind && (what.empty() || pick.what == what); });
    }

    const Pick& earlier(const Pick& pick) const {
        const auto change = std::ranges::find_if(m_changes, [&pick](const PickChange& each) {
            return each.after.kind == pick.kind && each.after.what == pick.what;
        });
        return change == m_changes.end() ? pick : change->before;
    }

    Reading readingOf(Pick::Kind kind, const std::string& what) const {
        const Pick& pick = pickOf(kind, what);
        const Pick& before = earlier(pick);
        return {pick.value, standingAt(pick.level), pick.readsLike(before) ? "" : before.value};
    }

    Reading otherNics() const {
        const auto isUsed = [](const Pick& pick) { return pick.level >= Level::Warning; };
        const auto text = [](std::size_t used) { return used == 0 ? "unused" : fmt::format("{} used", used); };
        std::size_t now = 0;
        std::size_t before = 0;
        for (const Nic& nic : m_node.nics) {
            const Pick& pick = pickOf(Pick::Kind::Nic, nic.label);
            now += nic.role != Role::Compute && isUsed(pick) ? 1U : 0U;
            before += nic.role != Role::Compute && isUsed(earlier(pick)) ? 1U : 0U;
        }
        if (now == 0 && pickOf(Pick::Kind::Network, {}).level == Level::Unchecked)
            return {"unknown", Standing::Unknown};
        return {text(now), now > 0 ? Standing::Odd : Standing::Usual, now == before ? "" : text(before)};
    }

    const NodeNics& m_node;
    const std::vector<Pick>& m_picks;
    std::span<const PickChange> m_changes;
};

} // namespace

RailMatrix WhatIf::matrix() const {
    RailMatrix matrix{.rails = m_fabric.rails};
    matrix.rails.insert(matrix.rails.end(), {"Others", "Network", "Bootstrap"});
    const bool withNvlink =
        std::ranges::any_of(m_prediction.nodes, [](const NodePrediction& node) { return node.nvlink.matters(); });
    if (withNvlink)
        matrix.rails.emplace_back("In domain");
    std::unordered_map<std::string, std::size_t> rowOf;
    for (const NodeOutcome& node : m_outcomes) {
        const auto changes = node.group ? std::span(m_groups[*node.group].changes) : std::span<const PickChange>();
        const auto readings = ChoiceRow(node.nics, node.picks, changes).readings(m_fabric.rails.size(), withNvlink);
        std::string key = node.group ? std::to_string(*node.group) : "";
        for (const Reading& reading : readings)
            key += '\n' + reading.text + std::string(nameOf(reading.standing));
        const auto [found, isNew] = rowOf.try_emplace(std::move(key), matrix.rows.size());
        if (isNew) {
            RailRow& row = matrix.rows.emplace_back(RailRow{.isChanged = node.group.has_value()});
            for (const Reading& reading : readings) {
                row.cells.push_back(uniformCell(reading));
                row.worst = std::max(row.worst, reading.standing);
            }
        }
        matrix.rows[found->second].nodes.push_back(node.nics.node->name);
    }
    arrangeRows(matrix, *m_original, m_fabric);
    return matrix;
}

} // namespace weft
