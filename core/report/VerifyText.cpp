#include "report/VerifyText.h"

#include "base/HostRange.h"
#include "base/Json.h"
#include "base/Shell.h"
#include "verify/KubeExecutor.h"
#include "verify/ResultGrid.h"
#include "verify/RungPlan.h"

#include <fmt/format.h>

#include <filesystem>

namespace weft {
namespace {

std::pair<std::string, Table::Mark> adviceWords(verify::Experiment::Conclusion advice) {
    switch (advice) {
    case verify::Experiment::Conclusion::Adopt: return {"adopt it", Table::Mark::Good};
    case verify::Experiment::Conclusion::WithinNoise: return {"no clear gain", Table::Mark::None};
    case verify::Experiment::Conclusion::Slower: return {"slower", Table::Mark::Warning};
    case verify::Experiment::Conclusion::Breaks: return {"breaks", Table::Mark::Error};
    case verify::Experiment::Conclusion::NotMeasured: break;
    }
    return {"not measured", Table::Mark::Unknown};
}

std::string nodeNotesText(std::string_view heading, const Names& lines) {
    return lines.empty() ? "" : fmt::format("\n{}\n  {}\n", heading, join(lines, "\n  "));
}

std::string nextStepText(const VerifyRun& run) {
    return fmt::format("`{}` runs {} and saves the logs; then `weft verify --read {}` judges them", jobsScriptOf(run),
                       counted(static_cast<std::size_t>(run.summary.jobsToRun), "job"),
                       printable(shellWord(run.folder)));
}

std::string faultOfOneNode(const verify::Summary& summary, const verify::NodeNote& note, std::size_t step) {
    const verify::ResultGrid grid = gridOf(summary, step);
    const verify::Measurement* worst = nullptr;
    for (const verify::ResultGrid::Row& row : grid.rows)
        for (const verify::Measurement* cell : row.cells)
            if (row.name == note.node && cell && (!worst || cell->standing > worst->standing))
                worst = cell;
    const std::string who = printable(note.node + (note.ports.size() == 1 ? " " + note.ports[0] : ""));
    if (!worst || worst->standing != verify::Standing::Slow || !worst->value)
        return fmt::format("{} failed a test: {}", who, titleOf(summary.rungs[step].rung));
    return fmt::format("{} is slow: {}{} {}", who, verify::figureText(*worst->value),
                       worst->expected ? " of " + verify::figureText(*worst->expected) : "", grid.unit);
}

} // namespace

bool reachedNoNode(const verify::Summary& summary) {
    std::set<std::string_view> silent;
    for (const verify::NodeNote& note : summary.unreachable)
        silent.insert(note.node);
    return !silent.empty() &&
           std::ranges::all_of(summary.nodes, [&silent](const std::string& node) { return silent.contains(node); });
}

std::string leadOf(const verify::Summary& summary) {
    if (reachedNoNode(summary))
        return "could not test: no node answered";
    std::vector<std::pair<const verify::NodeNote*, std::size_t>> blamed;
    for (const verify::NodeNote& note : summary.exclude)
        for (std::size_t step = 0; step < summary.rungs.size(); ++step)
            if (blames(note, summary.rungs[step].rung))
                blamed.emplace_back(&note, step);
    if (blamed.empty())
        return printable(summary.headline());
    return blamed.size() == 1 ? faultOfOneNode(summary, *blamed[0].first, blamed[0].second)
                              : counted(blamed.size(), "node") + " failed a test or are slow";
}

Table::Mark markOfStanding(verify::Standing standing) {
    using Mark = Table::Mark;
    constexpr Mark marks[] = {Mark::Muted, Mark::Good, Mark::Warning, Mark::Unknown, Mark::Error, Mark::Error};
    return marks[static_cast<std::size_t>(standing)];
}

// A transport names the host in its complaint, which would make one cause look like many.
Names silentNodeLines(const verify::Summary& summary) {
    const auto general = [](const verify::NodeNote& note) { return replaceAll(note.why, note.node, "HOST"); };
    std::map<std::string, int> counts;
    for (const verify::NodeNote& note : summary.unreachable)
        ++counts[general(note)];
    std::vector<verify::NodeNote> notes = summary.unreachable;
    for (verify::NodeNote& note : notes)
        if (counts[general(note)] > 1)
            note.why = general(note);
    return nodeNoteLines(notes);
}

Table resultTable(const verify::Summary& summary) {
    Table table{{{summary.experiments.empty() ? "Rung" : "Change"}, {"Result"}, {"Measured"}}};
    for (const verify::RungResult& rung : summary.rungs)
        table.rows.push_back({{std::string(titleOf(rung.rung)), wordsFor(rung.standing), printable(rung.summary)},
                              markOfStanding(rung.standing)});
    for (const verify::Experiment& experiment : summary.experiments) {
        const auto [words, mark] = adviceWords(experiment.advice);
        table.rows.push_back({{printable(experiment.change), words, printable(experiment.summary)}, mark});
    }
    return table;
}

Names resultRemarks(const verify::Summary& summary, std::size_t row) {
    Names remarks = row < summary.rungs.size() ? summary.rungs[row].conclusions
                                               : summary.experiments[row - summary.rungs.size()].notes;
    std::ranges::transform(remarks, remarks.begin(), printable);
    return remarks;
}

std::vector<verify::Measurement> resultMeasurements(const verify::Summary& summary, std::size_t row) {
    if (row < summary.rungs.size()) {
        std::vector<verify::Measurement> sorted = summary.rungs[row].measurements;
        std::ranges::stable_sort(sorted, std::greater(), &verify::Measurement::standing);
        return sorted;
    }
    const verify::Experiment& experiment = summary.experiments[row - summary.rungs.size()];
    std::vector<verify::Measurement> both = experiment.baseline;
    both.insert(both.end(), experiment.changed.begin(), experiment.changed.end());
    return both;
}

std::string previewText(const VerifyPreview& preview) {
    std::string text = preview.where + "\n";
    if (!preview.allocation.empty())
        text += "  " + preview.allocation + "\n";
    text += "\n";
    for (const verify::StepPreview& step : preview.steps)
        text +=
            fmt::format("{}: {}\n{}", step.title, step.what, step.command.empty() ? "" : "  " + step.command + "\n");
    text += "\nWith the plan's settings:\n";
    for (const std::string_view line : splitLines(preview.settings))
        text += fmt::format("  {}\n", line);
    for (const std::string& note : preview.notes)
        text += fmt::format("note: {}\n", note);
    return text;
}

std::string previewJson(const VerifyPreview& preview) {
    Json json{
        {"where", preview.where}, {"steps", Json::array()}, {"settings", preview.settings}, {"notes", preview.notes}};
    for (const verify::StepPreview& step : preview.steps) {
        json["steps"].push_back({{"title", step.title}, {"what", step.what}});
        if (!step.command.empty())
            json["steps"].back()["command"] = step.command;
    }
    if (!preview.allocation.empty())
        json["allocation"] = preview.allocation;
    if (preview.refusal)
        json["refusal"] = *preview.refusal;
    return jsonText(json);
}

std::string jobsScriptOf(const VerifyRun& run) {
    return printable(shellWord((std::filesystem::path(run.folder) / verify::kubeScriptName).string()));
}

std::string verifyText(const VerifyRun& run) {
    const verify::Summary& summary = run.summary;
    const Table table = resultTable(summary);
    std::string text = table.rows.empty() ? "" : tableText(table);
    for (std::size_t row = 0; row < table.rows.size(); ++row) {
        Names remarks = resultRemarks(summary, row);
        const std::vector<verify::Measurement> measurements = resultMeasurements(summary, row);
        if (const auto worst = std::ranges::max_element(measurements, {}, &verify::Measurement::standing);
            worst != measurements.end() && worst->standing > verify::Standing::Warning && !worst->log.empty())
            remarks.push_back("raw output: " + printable((std::filesystem::path(run.folder) / worst->log).string()));
        if (!remarks.empty())
            text += fmt::format("\n{}\n  {}\n", table.rows[row].cells[0], join(remarks, "\n  "));
    }
    text += nodeNotesText("Did not answer", silentNodeLines(summary));
    text += nodeNotesText("Stay off these nodes: --exclude=" + printable(summary.excludeList()),
                          nodeNoteLines(summary.exclude));
    text += "\n";
    for (const std::string& note : summary.notes)
        text += fmt::format("note: {}\n", printable(note));
    text += summary.jobsToRun > 0 ? nextStepText(run) + "\n"
                                  : fmt::format("The raw output and the summary are in {}\n", printable(run.folder));
    return text + printable(summary.headline()) + "\n";
}

} // namespace weft
