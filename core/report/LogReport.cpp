#include "report/LogReport.h"

#include "base/HostRange.h"
#include "base/Json.h"
#include "report/BandwidthReport.h"
#include "report/LogTables.h"
#include "report/NetworkUse.h"
#include "report/NotUnderstood.h"
#include "report/VerdictText.h"

#include <fmt/format.h>

namespace weft {
namespace {

std::string logLinesText(const LogFinding& logFinding, const logs::RunLog& log) {
    constexpr std::size_t mostShown = 3;
    constexpr std::size_t longestShown = 260;
    std::string text;
    const auto shown = std::min(logFinding.lines.size(), mostShown);
    for (const logs::Line& line : std::span(logFinding.lines).first(shown)) {
        if (log.files[static_cast<std::size_t>(line.at.file)].name != logFinding.finding.where.file)
            text += fmt::format("   --> {}\n", placeText(line.at, log));
        text += fmt::format("{:>3} | {}{}\n", line.at.number, printable(trim(line.text).substr(0, longestShown)),
                            line.text.size() > longestShown ? "..." : "");
    }
    if (const auto more = logFinding.lineCount - static_cast<std::int64_t>(shown); more > 0)
        text += fmt::format("    | and {} more\n", more);
    return text;
}

std::string followerText(const LogFinding& follower, const Finding& cause) {
    const Finding& finding = follower.finding;
    std::string text = fmt::format("    = leads to [{}]: {}", finding.rule, printable(finding.message));
    Names place;
    if (!finding.nodes.empty())
        place.push_back(foldHosts(finding.nodes));
    if (finding.where)
        place.push_back((finding.where.file == cause.where.file ? "line " : finding.where.file + ":") +
                        std::to_string(finding.where.line));
    text += place.empty() ? "\n" : fmt::format(" ({})\n", printable(join(place, ", ")));
    const bool showsEvidence = !follower.isSymptom || finding.rule == rules::applicationError;
    for (const std::string& evidence : showsEvidence ? finding.evidence : Names())
        text += fmt::format("        {}\n", printable(evidence));
    return text;
}

// As a finding of `weft check`, with the log's lines in place of the file's, and each consequence in full.
std::string clueText(const LogFinding& logFinding, const logs::RunLog& log,
                     const std::map<std::string, std::string>& texts, bool colour) {
    Finding finding = logFinding.finding;
    if (!logFinding.followers.empty())
        finding.consequences.clear();
    std::string text = findingText(finding, texts, colour);
    text.insert(std::min(text.find("\n    = "), text.size() - 1) + 1, logLinesText(logFinding, log));
    for (const LogFinding& follower : logFinding.followers)
        text += followerText(follower, finding);
    return text + "\n";
}

Json logLineJson(const logs::Line& line, const logs::RunLog& log) {
    return {{"file", log.files[static_cast<std::size_t>(line.at.file)].name},
            {"line", line.at.number},
            {"text", line.text}};
}

void setUnlessEmpty(Json& json, const char* key, const std::string& value) {
    if (!value.empty())
        json[key] = value;
}

Json clueJson(const LogFinding& logFinding, const logs::RunLog& log) {
    Json json = verdictJson({.findings = {logFinding.finding}})["findings"][0];
    json["lines"] = Json::array();
    for (const logs::Line& line : logFinding.lines)
        json["lines"].push_back(logLineJson(line, log));
    json["line_count"] = logFinding.lineCount;
    if (logFinding.onset != Onset::Unknown)
        json["onset"] = nameOf(logFinding.onset);
    Json common = Json::object();
    setUnlessEmpty(common, "host", logFinding.commonHost);
    setUnlessEmpty(common, "port", logFinding.commonPort);
    setUnlessEmpty(common, "peer", logFinding.commonPeer);
    if (!common.empty())
        json["common"] = common;
    for (const LogFinding& follower : logFinding.followers)
        json["followers"].push_back(clueJson(follower, log));
    return json;
}

Json usedPortJson(const logs::UsedPort& port, const logs::Process& process) {
    Json json{{"device", port.device},
              {"port", port.number},
              {"link_layer", port.linkLayer == "IB" ? "InfiniBand" : "Ethernet"}};
    if (port.gidIndex)
        json["gid_index"] = *port.gidIndex;
    if (port.gid)
        json["gid"] = port.gid->text();
    if (port.mtu)
        json["mtu"] = *port.mtu;
    if (const auto speed = process.speeds.find(port.device); speed != process.speeds.end())
        json["rate"] = speed->second / 1000.0;
    return json;
}

Json processJson(const logs::Process& process) {
    Json json{{"run", process.job}};
    setUnlessEmpty(json, "host", process.host);
    if (const auto pid = parseNumber<std::int64_t>(process.pid))
        json["pid"] = *pid;
    if (!process.ranks.empty())
        json["ranks"] = process.ranks;
    setUnlessEmpty(json, process.isRccl ? "rccl" : "nccl", process.version);
    setUnlessEmpty(json, "bootstrap", process.bootstrap.name);
    setUnlessEmpty(json, "address", process.bootstrap.address);
    setUnlessEmpty(json, "network", process.network);
    setUnlessEmpty(json, "plugin", process.plugin);
    setUnlessEmpty(json, "provider", process.provider);
    if (process.ports || process.network == "Socket")
        json["ports"] = Json::array();
    for (const logs::UsedPort& port : process.activePorts())
        json["ports"].push_back(usedPortJson(port, process));
    if (const auto direct = process.usesGpuDirect())
        json["gpudirect"] = *direct;
    if (process.completedInit || !process.unfinished.empty())
        json["init_complete"] = process.unfinished.empty();
    json["settings"] = Json::object();
    for (const auto& [name, setting] : process.settings)
        json["settings"][name] = setting.value;
    return json;
}

Json comparisonJson(const Comparison& row) {
    Json json{{"nodes", row.nodes}, {"what", row.what}};
    if (row.predicted != "unknown")
        json["predicted"] = row.predicted;
    if (row.happened)
        json["happened"] = *row.happened;
    if (row.happened && row.predicted != "unknown")
        json["agrees"] = row.agrees;
    return json;
}

std::string soundRunText(const Diagnosis& diagnosis) {
    const NetworkUse use = networkUseOf(*diagnosis.log);
    return use.crossesNodes
               ? fmt::format("No fault in this log: the ranks use {}.", printable(join(use.networks, " and ")))
               : fmt::format("No fault in this log. {} run stayed on one node, so it says nothing of the fabric.",
                             use.runs > 1 ? "Each" : "The");
}

} // namespace

std::string diagnosisHeadline(const Diagnosis& diagnosis) {
    const auto& logFindings = diagnosis.logFindings;
    if (!logFindings.empty() && logFindings.front().finding.severity != Severity::Note) {
        const LogFinding& first = logFindings.front();
        const Names nodes = first.commonHost.empty() ? first.finding.nodes : Names{first.commonHost};
        const std::string range = foldHosts(nodes);
        const Names& ports = first.finding.devices;
        const bool hasOnePort =
            first.portsByHost.size() == 1 && nodes == Names{first.portsByHost.begin()->first} && ports.size() == 1;
        const std::string where =
            nodes.empty() ? ""
                          : fmt::format(" ({}{})", range.size() > 40 ? counted(nodes.size(), "node") : range,
                                        hasOnePort ? ", " + ports.front() : "");
        const char* lead = first.finding.severity == Severity::Warning       ? "Warning:"
                           : !first.isSymptom                                ? "First cause:"
                           : first.finding.rule == rules::unexplainedWarning ? "No cause is shown, only"
                                                                             : "No cause is shown, only that";
        return printable(fmt::format("{} {}{}.", lead, first.finding.message, where));
    }
    const bool hasUnjudgedFigure =
        std::ranges::count(diagnosis.results, JudgedRun::Grade::Unjudged, &JudgedRun::grade) > 0;
    if (const auto parts = notUnderstood(diagnosis.verdict.inputs); !parts.empty() && parts.front().what != wholeRun)
        return fmt::format("The run cannot be called sound: Weft did not understand {}.",
                           notUnderstoodSummary(diagnosis.verdict.inputs));
    if (diagnosis.gaps.empty())
        return soundRunText(diagnosis) + (hasUnjudgedFigure ? " Its bandwidth is not judged." : "");
    const auto isGood = [](const JudgedRun& run) { return run.grade == JudgedRun::Grade::Good; };
    if (!diagnosis.results.empty() && std::ranges::all_of(diagnosis.results, isGood))
        return fmt::format("The bandwidth is good, though {}.", diagnosis.gaps.front());
    if (const auto peak = diagnosis.results.size() == 1 ? diagnosis.results.front().plateau : std::nullopt)
        return fmt::format("The test reached {:.1f} GB/s at {}, and the log shows too little to call it sound.",
                           peak->busBandwidth, sizeText(peak->bytes));
    return fmt::format("The log shows too little: {}.", diagnosis.gaps.front());
}

std::string diagnosisScope(const Diagnosis& diagnosis) {
    const logs::RunLog& log = *diagnosis.log;
    std::size_t lines = 0;
    std::size_t ranks = 0;
    for (const logs::LogFile& file : log.files)
        lines += static_cast<std::size_t>(file.lines);
    for (const logs::Process& process : log.processes)
        ranks += process.isStray ? 0 : std::max<std::size_t>(process.ranks.size(), 1);
    const std::string read = fmt::format("{} in {}", counted(lines, "line"),
                                         log.files.size() == 1 ? printable(baseName(log.files.front().name))
                                                               : counted(log.files.size(), "file"));
    return diagnosis.verdict.judged.empty() ? read
                                            : fmt::format("{} on {}; {}", counted(ranks, "rank"),
                                                          counted(diagnosis.verdict.judged.size(), "host"), read);
}

std::string diagnosisText(const Diagnosis& diagnosis, const std::map<std::string, std::string>& texts, bool colour) {
    constexpr std::size_t mostRowsShown = 40;
    std::string text = fmt::format("{}\nRead {}.\n\n", diagnosisHeadline(diagnosis), diagnosisScope(diagnosis));
    for (const LogFinding& logFinding : diagnosis.logFindings)
        text += clueText(logFinding, *diagnosis.log, texts, colour);
    const auto addTable = [&](const char* title, Table table) {
        const auto hidden = table.rows.size() - std::min(table.rows.size(), mostRowsShown);
        table.rows.resize(table.rows.size() - hidden);
        if (!table.rows.empty())
            text += fmt::format("{}\n{}{}\n", title, tableText(table),
                                hidden > 0 ? fmt::format("  and {} more rows, which --json has\n", hidden) : "");
    };
    addTable("What each rank chose", rankTable(groupRanks(diagnosis)));
    addTable("Predicted, and what happened", comparisonTable(diagnosis));
    if (const auto measured = measuredRuns(diagnosis); !measured.empty())
        text += testRunsText(measured) + "\n";
    addTable("Lines that look alarming and are normal", normalLinesTable(diagnosis));
    Verdict rest = diagnosis.verdict;
    rest.findings.clear();
    const std::string gaps = verdictText(rest, {});
    text += gaps.substr(0, gaps.size() - verdictSummary(rest).size() - 1);
    return text + verdictSummary(diagnosis.verdict) + "\n";
}

Json diagnosisJson(const Diagnosis& diagnosis) {
    const logs::RunLog& log = *diagnosis.log;
    Json json = verdictJson(diagnosis.verdict);
    json["findings"] = Json::array();
    for (const LogFinding& logFinding : diagnosis.logFindings)
        json["findings"].push_back(clueJson(logFinding, log));
    json["summary"] = diagnosisHeadline(diagnosis);
    json["shows_enough"] = diagnosis.showsEnough();
    for (const char* key : {"processes", "normal", "comparison"})
        json[key] = Json::array();
    for (const logs::Process& process : log.processes)
        if (!process.isStray)
            json["processes"].push_back(processJson(process));
    for (const Input& lines : diagnosis.normal()) {
        json["normal"].push_back(logLineJson(diagnosis.firstLineOf(lines), log));
        json["normal"].back().update({{"count", lines.count}, {"why", lines.reason}});
    }
    for (const Comparison& row : diagnosis.comparisons)
        json["comparison"].push_back(comparisonJson(row));
    json["results"] = testRunsJson(diagnosis.results);
    return json;
}

} // namespace weft
