#include "report/BandwidthReport.h"

#include "base/HostRange.h"
#include "base/Json.h"

#include <fmt/format.h>

#include <cmath>

namespace weft {
namespace {

Table::Mark markOfGrade(JudgedRun::Grade grade) {
    using enum Table::Mark;
    return std::array{Unknown, None, Note, Warning, Error}[static_cast<std::size_t>(grade)];
}

std::string curveAsBars(const JudgedRun& judged) {
    constexpr double width = 40;
    constexpr std::size_t mostRows = 8;
    const auto points = judged.run.curve();
    double top = judged.ceiling ? judged.ceiling->ring : 0.01;
    for (const TestPoint& point : points)
        top = std::max(top, point.busBandwidth);
    const auto bar = [top](std::string_view label, double figure, char fill) {
        return fmt::format("  {:>9} {:>7.1f} {}\n", label, figure,
                           std::string(static_cast<std::size_t>(std::lround(width * figure / top)), fill));
    };
    const std::size_t step = points.size() > 2 * mostRows ? 2 : 1;
    std::string text;
    for (std::size_t back = 0; back < points.size() && back < step * mostRows; back += step) {
        const TestPoint& point = points[points.size() - 1 - back];
        text.insert(0, bar(sizeText(point.bytes), point.busBandwidth, '#'));
    }
    if (judged.ceiling && !points.empty())
        text += bar("ceiling", judged.ceiling->ring, '-');
    return points.empty() ? "" : fmt::format("  {:>9} {:>7}\n", "size", "GB/s") + text;
}

Json testRowJson(const TestRow& row) {
    Json timings = Json::array();
    for (const TestTiming& timing : row.timings) {
        timings.push_back(
            {{"time_us", timing.microseconds}, {"algbw", timing.algorithmBandwidth}, {"busbw", timing.busBandwidth}});
        if (timing.wrong)
            timings.back()["wrong"] = *timing.wrong;
    }
    return {{"bytes", row.bytes}, {"timings", std::move(timings)}};
}

Json testRunJson(const JudgedRun& judged) {
    const TestRun& run = judged.run;
    Json json{{"file", run.file}, {"line", run.line}, {"grade", nameOf(judged.grade)}, {"reading", judged.reading}};
    const auto addKnown = [&json](const char* key, bool isKnown, const auto& value) {
        if (isKnown)
            json[key] = value;
    };
    addKnown("collective", !run.collective.empty(), run.collective);
    addKnown("type", !run.rows.empty(), run.rows.empty() ? "" : run.rows.front().type);
    addKnown("nccl", !run.nccl.empty(), run.nccl);
    addKnown("hosts", !run.hosts.empty(), run.hosts);
    addKnown("nodes", run.nodes.has_value(), run.nodes.value_or(0));
    addKnown("ranks", run.ranks.has_value(), run.ranks.value_or(0));
    addKnown("settings", !run.settings.empty(), run.settings);
    addKnown("average_busbw", run.average.has_value(), run.average.value_or(0));
    if (judged.plateau)
        json["plateau"] = {{"bytes", judged.plateau->bytes}, {"busbw", judged.plateau->busBandwidth}};
    if (judged.ceiling)
        json["ceiling"] = {
            {"ring", judged.ceiling->ring}, {"tree", judged.ceiling->tree}, {"reason", judged.ceiling->reason}};
    json["rows"] = Json::array();
    for (const TestRow& row : run.rows)
        json["rows"].push_back(testRowJson(row));
    return json;
}

} // namespace

Table testRunsTable(std::span<const JudgedRun> runs) {
    using enum Table::Style;
    Table table{{{"Test"}, {"Nodes"}, {"At", Number}, {"GB/s", Number}, {"Ceiling", Number}, {"Grade"}, {"File"}}};
    for (const JudgedRun& judged : runs)
        table.rows.push_back({{shapeOf(judged.run), printable(foldHosts(judged.run.hosts)),
                               judged.plateau ? sizeText(judged.plateau->bytes) : "",
                               judged.plateau ? fmt::format("{:.1f}", judged.plateau->busBandwidth) : "",
                               judged.ceiling ? fmt::format("{:.0f}", judged.ceiling->ring) : "unknown",
                               std::string(nameOf(judged.grade)), printable(baseName(judged.run.file))},
                              markOfGrade(judged.grade)});
    if (std::ranges::all_of(runs, [&runs](const JudgedRun& one) { return one.run.file == runs.front().run.file; })) {
        table.columns.pop_back();
        for (Table::Row& row : table.rows)
            row.cells.pop_back();
    }
    return table;
}

std::string testRunsText(std::span<const JudgedRun> runs) {
    if (runs.size() > 3)
        return "Bus bandwidth\n" + tableText(testRunsTable(runs));
    std::string text;
    for (const JudgedRun& judged : runs) {
        const TestRun& run = judged.run;
        text += fmt::format("{}Bus bandwidth of {}{} ({}:{})\n{}  {}{}\n", text.empty() ? "" : "\n", shapeOf(run),
                            run.hosts.empty() ? "" : " on " + printable(foldHosts(run.hosts)), printable(run.file),
                            run.line, curveAsBars(judged),
                            judged.grade == JudgedRun::Grade::Unjudged ? "" : std::string(nameOf(judged.grade)) + ": ",
                            judged.reading);
        for (const auto& [name, value] : run.settings)
            text += fmt::format("  with {}={}\n", name, printable(value));
    }
    return text;
}

Json testRunsJson(std::span<const JudgedRun> runs) {
    Json list = Json::array();
    for (const JudgedRun& judged : runs)
        list.push_back(testRunJson(judged));
    return list;
}

} // namespace weft
