#include "assess/WhatIf.h"

#include <fmt/format.h>

#include <unordered_map>

namespace weft {
namespace {

// The columns after the rails, the other NICs, the network and the bootstrap interface.
using MoreColumns = std::vector<Pick::Kind>;

const char* titleOfColumn(Pick::Kind kind) {
    return kind == Pick::Kind::Ucx        ? "UCX"
           : kind == Pick::Kind::NodeLink ? "In domain"
           : kind == Pick::Kind::Gpu      ? "GPU to NIC"
                                          : "GPU to GPU";
}

// "PIX, GDR" for a GPU, and "NVLink" for pairs that all have it.
std::string gistOf(const Pick& pick) {
    if (!pick.detail.empty())
        return pick.detail;
    return hasText(pick.value, ", ") ? pick.value : pick.value.substr(0, pick.value.find(" for "));
}

// The cells of one node's row.
class ChoiceRow {
public:
    ChoiceRow(const NodeNics& node, const std::vector<Pick>& picks, std::span<const PickChange> changes)
        : m_node(node), m_picks(picks), m_changes(changes) {}

    std::vector<Reading> readings(std::size_t rails, const MoreColumns& more) const {
        if (m_picks.empty())
            return {rails + 3 + more.size(), Reading{"left out", Standing::Usual}};
        std::vector<Reading> all;
        for (std::size_t rail = 0; rail < rails; ++rail) {
            const Nic* nic = nicOnRail(m_node, rail);
            all.push_back(nic ? readingOf(Pick::Kind::Nic, nic->label) : missingRailReading(m_node));
        }
        all.insert(all.end(), {otherNics(), network(), readingOf(Pick::Kind::Bootstrap, {})});
        for (const Pick::Kind kind : more)
            all.push_back(kind == Pick::Kind::NodeLink ? readingOf(kind, {}) : worstChangeOf(kind));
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

    Reading network() const {
        const Pick& startUp = pickOf(Pick::Kind::StartUp, {});
        Reading reading = readingOf(startUp.level == Level::Error ? Pick::Kind::StartUp : Pick::Kind::Network, {});
        if (earlier(startUp).level > startUp.level)
            reading.was = earlier(startUp).value;
        return reading;
    }

    Reading worstChangeOf(Pick::Kind kind) const {
        const PickChange* worst = nullptr;
        for (const PickChange& change : m_changes)
            if (change.after.kind == kind && (!worst || change.after.level > worst->after.level))
                worst = &change;
        if (!worst)
            return {"as before", Standing::Usual};
        const auto& [before, after] = *worst;
        const bool gistDiffers =
            gistOf(before) != gistOf(after) && (kind != Pick::Kind::Ucx || before.value == after.value);
        return {gistDiffers ? gistOf(after) : after.value, standingAt(after.level),
                gistDiffers ? gistOf(before) : before.value};
    }

    Reading otherNics() const {
        const auto isUsed = [](const Pick& pick) { return pick.level >= Level::Warning; };
        const auto text = [](std::size_t used) { return used == 0 ? "unused" : fmt::format("{} used", used); };
        std::size_t now = 0;
        std::size_t before = 0;
        std::vector<const Pick*> changed;
        for (const Nic& nic : m_node.nics) {
            const Pick& pick = pickOf(Pick::Kind::Nic, nic.label);
            if (nic.rail < 0 && !pick.readsLike(earlier(pick)))
                changed.push_back(&pick);
            now += nic.role != Role::Compute && isUsed(pick) ? 1U : 0U;
            before += nic.role != Role::Compute && isUsed(earlier(pick)) ? 1U : 0U;
        }
        if (now == 0 && pickOf(Pick::Kind::Network, {}).level == Level::Unchecked)
            return {"unknown", Standing::Unknown};
        const Standing standing = now > 0 ? Standing::Odd : Standing::Usual;
        if (now == before && !changed.empty())
            return {fmt::format("{} x {}", changed.size(), changed[0]->value), standing, earlier(*changed[0]).value};
        return {text(now), standing, now == before ? "" : text(before)};
    }

    const NodeNics& m_node;
    const std::vector<Pick>& m_picks;
    std::span<const PickChange> m_changes;
};

} // namespace

RailMatrix WhatIf::matrix() const {
    const Fabric& fabric = *m_base->fabric;
    MoreColumns more;
    if (std::ranges::any_of(m_base->memberships, [](const Membership& each) { return NvlinkUse{each}.matters(); }))
        more.push_back(Pick::Kind::NodeLink);
    for (const Pick::Kind kind : {Pick::Kind::Ucx, Pick::Kind::GpuPairs, Pick::Kind::Gpu}) {
        const auto isOfKind = [kind](const PickChange& change) { return change.after.kind == kind; };
        if (std::ranges::any_of(m_groups,
                                [&](const auto& group) { return std::ranges::any_of(group.changes, isOfKind); }))
            more.push_back(kind);
    }
    RailMatrix matrix{.rails = fabric.rails};
    matrix.rails.insert(matrix.rails.end(), {"Others", "Network", "Bootstrap"});
    std::ranges::transform(more, std::back_inserter(matrix.rails), titleOfColumn);

    std::unordered_map<std::string, std::size_t> rowOf;
    const auto rowFor = [&](const NodeNics& nics, const NodeOutcome& node) {
        const auto changes = node.group ? std::span(m_groups[*node.group].changes) : std::span<const PickChange>();
        const auto readings = ChoiceRow(nics, *node.picks, changes).readings(fabric.rails.size(), more);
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
        return found->second;
    };
    std::map<std::pair<SharedPicks, std::optional<std::size_t>>, std::size_t> rowOfAlike;
    for (std::size_t place = 0; place < m_outcomes.size(); ++place) {
        const NodeOutcome& node = m_outcomes[place];
        const auto [known, isNew] = rowOfAlike.try_emplace({node.picks, node.group});
        if (isNew)
            known->second = rowFor(fabric.nodes[place], node);
        matrix.rows[known->second].nodes.push_back(fabric.nodes[place].node->name);
    }
    arrangeRows(matrix, m_base->cluster, fabric);
    return matrix;
}

} // namespace weft
