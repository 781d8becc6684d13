#include "verify/ResultGrid.h"

#include "model/Cluster.h"

#include <map>

namespace weft::verify {
namespace {

auto badnessOf(const Measurement* test) {
    return test ? std::pair(test->standing, -test->value.value_or(0)) : std::pair(Standing::Skipped, 0.0);
}

ResultGrid gridOfRung(const Summary& summary, const RungResult& rung) {
    ResultGrid grid{.unit = unitOf(rung.rung)};
    std::set<std::string> rails;
    for (const Measurement& test : rung.measurements)
        rails.insert(test.rail);
    grid.columns.assign(rails.begin(), rails.end());
    sortUnique(grid.columns);
    std::set<std::string> blamed;
    for (const NodeNote& note : summary.exclude)
        if (blames(note, rung.rung))
            blamed.insert(note.node);
    std::map<std::string_view, std::size_t> rowOf;
    for (const std::string& node : summary.nodes) {
        rowOf[node] = grid.rows.size();
        grid.rows.push_back({node, std::vector<const Measurement*>(grid.columns.size())});
    }
    for (const Measurement& test : rung.measurements) {
        const auto column = static_cast<std::size_t>(std::ranges::find(grid.columns, test.rail) - grid.columns.begin());
        const bool hasCulprit =
            test.standing >= Standing::Slow &&
            std::ranges::any_of(test.nodes, [&](const auto& node) { return blamed.contains(node); });
        for (const std::string& node : test.nodes) {
            if (!rowOf.contains(node) || (hasCulprit && !blamed.contains(node)))
                continue;
            const Measurement*& cell = grid.rows[rowOf.at(node)].cells[column];
            if (!cell || badnessOf(&test) > badnessOf(cell))
                cell = &test;
        }
    }
    std::ranges::stable_sort(grid.rows, std::greater(), [](const ResultGrid::Row& row) {
        Standing worst = Standing::Passed;
        for (const Measurement* cell : row.cells)
            worst = std::max(worst, badnessOf(cell).first);
        return worst;
    });
    return grid;
}

ResultGrid gridOfExperiment(const Experiment& experiment) {
    ResultGrid grid{.columns = {"Baseline", "Changed"}, .unit = unitOf(Rung::NcclAll)};
    for (std::size_t i = 0; i < std::max(experiment.baseline.size(), experiment.changed.size()); ++i) {
        const auto at = [i](const std::vector<Measurement>& runs) { return i < runs.size() ? &runs[i] : nullptr; };
        grid.rows.push_back({"Run " + std::to_string(i + 1), {at(experiment.baseline), at(experiment.changed)}});
    }
    return grid;
}

} // namespace

bool blames(const NodeNote& note, Rung rung) { return note.why.starts_with(std::string(nameOf(rung)) + ": "); }

ResultGrid gridOf(const Summary& summary, std::size_t step) {
    ResultGrid grid = step < summary.rungs.size()
                          ? gridOfRung(summary, summary.rungs[step])
                          : gridOfExperiment(summary.experiments.at(step - summary.rungs.size()));
    for (const ResultGrid::Row& row : grid.rows)
        for (const Measurement* cell : row.cells)
            if (cell)
                grid.scale = std::max({grid.scale, cell->value.value_or(0), cell->expected.value_or(0)});
    return grid;
}

} // namespace weft::verify
