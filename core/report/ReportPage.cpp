#include "base/HostRange.h"
#include "report/BandwidthReport.h"
#include "report/ClusterReport.h"
#include "report/FabricSvg.h"
#include "report/FabricText.h"
#include "report/Html.h"
#include "report/NvlinkReport.h"
#include "report/ReportContent.h"
#include "report/VerdictText.h"
#include "report/VerifyText.h"

#include "verify/RungPlan.h"

#include <fmt/format.h>

#include <unordered_map>

namespace weft {
namespace {

using PageMark = Table::Mark;

std::string asSentence(std::string text) {
    if (!text.empty())
        text.front() = upper(text.substr(0, 1)).front();
    return text.empty() || text.ends_with('.') ? text : text + ".";
}

std::string measuredInWords(const ReportContent& content) {
    Names parts;
    for (const verify::Summary& summary : content.verified)
        parts.push_back(asSentence(summary.headline()));
    if (!content.untestedVariables.empty())
        parts.push_back("That was with other settings than these, in " + quotedList(content.untestedVariables) + ".");
    for (const std::string& line : nodeNoteLines(content.lapsed))
        parts.push_back("That no longer holds for " + line + ".");
    if (content.foreignNodes > 0)
        parts.push_back("The snapshot lacks " + counted(content.foreignNodes, "node") + " of those tested.");
    std::map<JudgedRun::Grade, std::size_t> counts;
    for (const JudgedRun& judged : content.runs)
        ++counts[judged.grade];
    Names grades;
    for (const auto& [grade, count] : counts)
        grades.push_back(fmt::format("{} {}", count, nameOf(grade)));
    if (!grades.empty())
        parts.push_back(fmt::format("{} of nccl-tests: {}.", counted(content.runs.size(), "run"), join(grades, ", ")));
    return parts.empty() ? "Nothing. No traffic was sent; `weft verify` does that." : join(parts, " ");
}

std::string reportOpening(const ReportContent& content) {
    const Cluster& cluster = content.assessment->cluster;
    const std::string oldest = oldestSighting(cluster);
    std::string about = clusterShape(cluster, content.assessment->fabric) + ".";
    if (const std::string families = familySummary(content.assessment->fabric); !families.empty())
        about += " " + families;
    about += oldest.empty() ? "" : " Seen " + timeText(oldest) + ".";
    about += cluster.synthetic ? " A synthetic demo: it describes no real machine." : "";
    about += content.isRedacted ? " Host names, addresses and GUIDs are stand-ins." : "";
    const ReportStanding standing = standingOf(content);
    const std::string onSettings = !content.refusal.empty() ? "None that would work: " + content.refusal + "."
                                   : content.onSettings
                                       ? "From " + content.settingsOrigin + ". " + verdictSummary(*content.onSettings)
                                       : "";
    return html::paragraph(about, "muted") +
           html::element(
               "div", "verdict",
               html::paragraph(standing.headline, "lead " + html::signOf(standing.mark)) +
                   html::terms({{"Nodes", readinessSummary(*content.assessment) + " " + verdictSummary(content.health)},
                                {"Settings", onSettings},
                                {"Measured", measuredInWords(content)}}));
}

std::string reportMatrix(const Assessment& assessment) {
    const RailMatrix& matrix = assessment.matrix;
    Table table{.columns = {{"Nodes"}}};
    for (const RailColumn& column : matrix.columns)
        table.columns.push_back({column.title, Table::Style::Number});
    std::vector<std::vector<PageMark>> marks;
    Names silent;
    for (const RailRow& row : matrix.rows) {
        if (row.unreachable)
            silent.push_back(row.label + " did not answer: " + *row.unreachable);
        if (row.unreachable || matrix.rails.empty())
            continue;
        table.rows.push_back({{row.label}});
        marks.push_back({markOf(row.level)});
        for (std::size_t column = 0; column < matrix.columns.size(); ++column) {
            const Reading reading = readColumn(matrix, row, column).reading;
            table.rows.back().cells.push_back(reading.text);
            marks.back().push_back(markOf(reading));
        }
    }
    return html::paragraph(matrixSummary(assessment.cluster, matrix)) + html::table(table, marks) + html::list(silent);
}

std::string reportBadPorts(const ReportContent& content) {
    Verdict all{.findings = furtherFindings(content)};
    std::optional<Assessment> wider;
    if (!all.findings.empty()) {
        all.findings.insert(all.findings.begin(), content.health.findings.begin(), content.health.findings.end());
        wider.emplace(content.assessment->cluster, std::move(all));
    }
    const Assessment& assessment = wider ? *wider : *content.assessment;
    Table table{.columns = {{"Node"},
                            {"Device", Table::Style::Code},
                            {"Port", Table::Style::Number},
                            {"PCI address", Table::Style::Code},
                            {"Interface", Table::Style::Code},
                            {"Fault"}}};
    for (const NodeNics& node : assessment.fabric.nodes) {
        for (const auto& [label, status] : assessment.faultyPortsOf(node.node->name)) {
            Names faults;
            for (const Finding* finding : status.why)
                faults.push_back(finding->message);
            Names cells{node.node->name, label, "", "not seen", "", joinClauses(faults)};
            if (const auto nic = std::ranges::find(node.nics, label, &Nic::label); nic != node.nics.end()) {
                cells[1] = nic->name;
                cells[2] = nic->port ? std::to_string(nic->port->number) : "";
                cells[3] = nic->pci().value_or(cells[3]);
                cells[4] = nic->netdev ? nic->netdev->name : "";
            }
            table.rows.push_back({std::move(cells), markOf(status.level)});
        }
    }
    std::ranges::stable_sort(table.rows, [](const Table::Row& a, const Table::Row& b) {
        return a.mark != b.mark ? a.mark > b.mark : naturalLess(a.cells.front(), b.cells.front());
    });
    return html::table(table);
}

std::string reportChoices(const ReportContent& content) {
    constexpr std::size_t mostGroups = 8;
    std::string text;
    for (const ChoiceGroup& group : std::span(content.choices).first(std::min(content.choices.size(), mostGroups))) {
        Table table{.columns = {{"Library"}, {"What"}, {"Choice"}, {"Why"}}};
        for (const auto& [library, lines] :
             {std::pair{"NCCL", &group.lines}, {group.ucxTitle.c_str(), &group.ucxLines}})
            for (const ChoiceGroup::Line& line : *lines)
                table.rows.push_back(
                    {{&line == lines->data() ? library : "", line.title, line.value, line.reason}, line.mark});
        text += html::element("h3", "", html::prose("On " + printable(foldHosts(group.nodes)))) + html::table(table);
    }
    if (content.choices.size() > mostGroups)
        text += html::paragraph("`weft predict` lists the other nodes.");
    return text;
}

std::string reportSettings(const ReportContent& content) {
    const bool differ =
        std::ranges::any_of(content.settings, [](const auto& setting) { return !setting.nodes.empty(); });
    Table table{.columns = {{"Variable", Table::Style::Code}, {"Value", Table::Style::Code}, {"Why"}}};
    if (differ)
        table.columns.push_back({"Nodes"});
    for (const ReportedSetting& setting : content.settings) {
        table.rows.push_back({{setting.name, setting.value + setting.remark, setting.reason}});
        if (differ)
            table.rows.back().cells.push_back(setting.nodes.empty() ? "all" : foldHosts(setting.nodes));
    }
    Names notes;
    for (const LeftOut& group : content.leftOut)
        notes.push_back("Left out: " + foldHosts(group.nodes) + " (" + group.why + ").");
    std::ranges::copy_if(content.notes, std::back_inserter(notes), [](const auto& note) { return !note.empty(); });
    return html::paragraph(content.settingsOrigin.empty() ? "" : "From " + content.settingsOrigin + ".") +
           html::paragraph(asSentence(content.refusal), "sign warning") + html::table(table) + html::list(notes) +
           (content.onSettings ? html::verdict(*content.onSettings) : "");
}

std::string reportVerified(const verify::Summary& summary) {
    constexpr std::size_t mostFailures = 200;
    Table rungs{.columns = {{"Test"}, {"Result"}, {"What it showed"}}};
    Table failures{
        .columns = {{"Test"}, {"Nodes"}, {"Rail", Table::Style::Code}, {"Measured", Table::Style::Number}, {"Detail"}}};
    std::size_t failed = 0;
    for (const verify::RungResult& rung : summary.rungs) {
        const std::string title(titleOf(rung.rung));
        Names said{asSentence(rung.summary)};
        for (const std::string& conclusion : rung.conclusions)
            said.push_back(conclusion + "."); // it may start with a node's name, which must keep its case
        rungs.rows.push_back({{title, wordsFor(rung.standing), join(said, " ")}, markOfStanding(rung.standing)});
        for (const verify::Measurement& test : rung.measurements) {
            if (test.standing < verify::Standing::Slow)
                continue;
            ++failed;
            if (failed <= mostFailures)
                failures.rows.push_back(
                    {{title, foldHosts(test.nodes), test.rail,
                      test.value ? fmt::format("{} {}", verify::figureText(*test.value), unitOf(rung.rung)) : "",
                      test.detail}});
        }
    }
    Table experiments{.columns = {{"Change", Table::Style::Code}, {"Outcome"}}};
    for (const verify::Experiment& experiment : summary.experiments)
        experiments.rows.push_back({{experiment.change, experiment.summary}});
    Names notes = summary.notes;
    if (failed > mostFailures)
        notes.push_back(counted(failed - mostFailures, "more failure") + " can be read in the run's folder.");
    if (!summary.exclude.empty())
        notes.push_back("Nodes to exclude: " + quote(summary.excludeList()));
    return html::element("h3", html::signOf(markOfStanding(summary.standing())),
                         html::prose(asSentence(summary.headline()))) +
           html::paragraph(fmt::format("Started {}, via {}, on {}.", timeText(summary.startedAt), summary.via,
                                       foldHosts(summary.nodes)),
                           "muted") +
           html::table(rungs) + html::table(failures) + html::table(experiments) + html::list(notes);
}

std::string reportMeasurements(const ReportContent& content) {
    std::string markup;
    for (const verify::Summary& summary : content.verified)
        markup += reportVerified(summary);
    std::map<std::string, std::vector<JudgedRun>> byShape;
    for (const JudgedRun& judged : content.runs)
        byShape[shapeOf(judged.run)].push_back(judged);
    for (const auto& [shape, runs] : byShape) {
        Names readings;
        for (const JudgedRun& judged : runs)
            if (judged.grade <= JudgedRun::Grade::Good) // the others are findings, below
                readings.push_back(judged.reading);
        markup += html::figure(shape, bandwidthSvg(runs)) + html::table(testRunsTable(runs)) + html::list(readings);
    }
    return markup + html::verdict(content.onRuns);
}

std::string reportSwitches(const ReportContent& content) {
    std::vector<const verify::Summary*> runs;
    for (const verify::Summary& summary : content.verified)
        runs.push_back(&summary);
    const FabricMap map = mapFabric(*content.assessment, runs);
    if (map.wiring.kind == WiringKind::Unseen)
        return "";
    return html::paragraph(fabricVerdict(map) + " " + fabricShape(map)) +
           html::figure("", fabricSvg(layOutFabric(map, {}))) + html::table(cableFaultTable(map));
}

// Nodes that are drawn alike share a picture. The commonest comes first.
std::string reportPictures(const Assessment& assessment) {
    constexpr std::size_t mostPictures = 8;
    struct Kind {
        std::vector<TopologyItem> tree;
        Names nodes;
    };
    std::vector<Kind> kinds;
    std::unordered_map<std::string, std::size_t> kindOf;
    for (const NodeNics& node : assessment.fabric.nodes) {
        auto tree = topologyTree(assessment, node);
        const auto [entry, isNew] = kindOf.try_emplace(tableText(topologyTable(tree)), kinds.size());
        (isNew ? kinds.emplace_back(Kind{std::move(tree)}) : kinds[entry->second]).nodes.push_back(node.node->name);
    }
    std::ranges::stable_sort(kinds, std::greater(), [](const Kind& kind) { return kind.nodes.size(); });
    std::string markup;
    Names undrawn;
    for (std::size_t i = 0; i < kinds.size(); ++i) {
        if (i < mostPictures)
            markup += html::figure(foldHosts(kinds[i].nodes), topologySvg(layOutTopology(kinds[i].tree)));
        else
            undrawn.insert(undrawn.end(), kinds[i].nodes.begin(), kinds[i].nodes.end());
    }
    return markup +
           html::paragraph(undrawn.empty() ? "" : "Different again, and not drawn: " + foldHosts(undrawn) + ".");
}

} // namespace

ReportStanding standingOf(const ReportContent& content) {
    std::size_t errors = 0;
    std::size_t warnings = 0;
    bool understoodAll = true;
    for (const Verdict& verdict : {content.health, content.onRuns, content.onSettings.value_or(Verdict())}) {
        errors += verdict.count(Severity::Error);
        warnings += verdict.count(Severity::Warning);
        understoodAll = understoodAll && verdict.understoodAll();
    }
    PageMark measured = PageMark::None;
    for (const verify::Summary& summary : content.verified)
        measured = std::max(measured, markOfStanding(summary.standing()));
    const std::size_t silent = content.assessment->cluster.unreachable.size();
    if (errors > 0 || measured == PageMark::Error)
        return {PageMark::Error, "Not ready: " + (errors > 0 ? counted(errors, "error") + " must be fixed."
                                                             : "the fabric failed a test.")};
    if (silent > 0)
        return {PageMark::Warning, "Not known to be ready: " + counted(silent, "node") + " did not answer."};
    if (content.assessment->cluster.nodes.empty())
        return {PageMark::Warning, "Not known to be ready: the snapshot holds no node."};
    if (!content.refusal.empty())
        return {PageMark::Warning, "Not known to be ready: no settings could be given."};
    if (!understoodAll)
        return {PageMark::Warning, "Not known to be ready: a part of what was given was not understood."};
    if (warnings > 0 || content.assessment->level() >= Level::Warning || measured == PageMark::Warning)
        return {PageMark::Warning, "No errors, but jobs may be slow or fragile."};
    if (measured == PageMark::Good && content.provenNodes == content.assessment->cluster.nodes.size())
        return {PageMark::Good, "No faults were found, and nccl-tests passed on every node."};
    const bool isUnmeasured =
        content.runs.empty() && std::ranges::all_of(content.verified, [&content](const verify::Summary& summary) {
            return summary.nodes.size() <= content.foreignNodes;
        });
    return {PageMark::Unknown, std::string("No faults were found in what was seen; the fabric was ") +
                                   (isUnmeasured                         ? "not measured."
                                    : !content.untestedVariables.empty() ? "measured with other settings."
                                    : !content.lapsed.empty() ? "measured before the nodes were as they are now."
                                                              : "measured only in part.")};
}

std::string reportHtml(const ReportContent& content) {
    const Assessment& assessment = *content.assessment;
    return html::page(
        content.title + ": fabric report", reportOpening(content),
        {{"status", "Status", html::table(statusTable(assessment))},
         {"rails", "Rails", reportMatrix(assessment)},
         {"nvlink", "NVLink domains",
          html::paragraph(domainSummary(assessment.domains)) + html::table(domainTable(assessment.domains))},
         {"switches", "Switches and cables", reportSwitches(content)},
         {"ports", "Bad ports", reportBadPorts(content)},
         {"findings", "Findings", html::paragraph(verdictSummary(content.health)) + html::verdict(content.health)},
         {"settings", "Settings", reportSettings(content)},
         {"choices", "What the libraries choose", reportChoices(content)},
         {"measurements", "Measurements", reportMeasurements(content)},
         {"topology", "Topology", reportPictures(assessment)}},
        fmt::format("Written by Weft " WEFT_VERSION ". {}`weft explain RULE` says more about each finding.",
                    items(assessment.cluster.switches).empty() ? "No switch was read, so the cabling was not checked. "
                                                               : ""));
}

} // namespace weft
