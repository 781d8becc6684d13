#include "report/VerdictText.h"

#include "base/HostRange.h"
#include "base/Json.h"
#include "report/NotUnderstood.h"
#include "report/TrafficText.h"
#include "rules/Rules.h"

#include <fmt/format.h>

#include <span>

namespace weft {
namespace {

std::string painted(std::string_view text, const char* code, bool colour) {
    return colour ? fmt::format("\x1b[{}m{}\x1b[0m", code, text) : std::string(text);
}

const char* colourOf(Severity severity) {
    return severity == Severity::Error ? "1;31" : severity == Severity::Warning ? "1;33" : "1;36";
}

std::string shownSource(std::string_view text) {
    return printable(replaceAll(replaceAll(text, "\xef\xbb\xbf", ""), "\t", "    "));
}

std::size_t shownWidth(std::string_view text) {
    const auto startsCharacter = [](char c) { return (static_cast<unsigned char>(c) & 0xc0U) != 0x80; };
    return static_cast<std::size_t>(std::ranges::count_if(shownSource(text), startsCharacter));
}

// The line of `where`, with carets under it. A very long line is cut to the part around them.
std::string excerpt(const Span& where, std::string_view text, const char* code, bool colour) {
    constexpr std::size_t context = 100;
    if (where.offset > text.size())
        return {};
    auto before = text.substr(0, where.offset);
    before.remove_prefix(before.rfind('\n') + 1);
    auto rest = text.substr(where.offset);
    rest = rest.substr(0, rest.find_first_of("\r\n"));
    const bool isCut = before.size() > context;
    before.remove_prefix(isCut ? before.size() - context : 0);
    const auto shown = rest.substr(0, 2 * context);
    const std::string lead = (isCut ? "..." : "") + std::string(before);
    const std::string number = std::to_string(where.line);
    return fmt::format(
        "{:>3} | {}{}{}\n{:{}} | {:{}}{}\n", number, shownSource(lead), shownSource(shown),
        shown.size() < rest.size() ? "..." : "", "", std::max<std::size_t>(number.size(), 3), "", shownWidth(lead),
        painted(std::string(std::max<std::size_t>(shownWidth(shown.substr(0, where.length)), 1), '^'), code, colour));
}

std::string uncheckedText(const std::vector<Unchecked>& unchecked) {
    constexpr std::size_t mostShown = 20;
    const auto groups = rulesByReason(unchecked);
    std::string text;
    for (const auto& [reason, rules] : std::span(groups).first(std::min(groups.size(), mostShown)))
        text += fmt::format("unchecked[{}]: {}\n", rules.size() > 4 ? counted(rules.size(), "rule") : join(rules, ", "),
                            reason);
    if (groups.size() > mostShown)
        text += fmt::format("unchecked: {}, which --json has\n", counted(groups.size() - mostShown, "more reason"));
    return text;
}

Json spanJson(const Span& where) {
    return {{"file", where.file},
            {"line", where.line},
            {"column", where.column},
            {"offset", where.offset},
            {"length", where.length}};
}

Json inputJson(const Input& input) {
    Json json{{"fate", nameOf(input.fate)}, {"what", input.what}, {"reason", input.reason}, {"count", input.count}};
    if (!input.where.file.empty())
        json["file"] = input.where.file;
    if (input.where)
        json.update({{"line", input.where.line}, {"column", input.where.column}});
    return json;
}

Json findingJson(const Finding& finding, const LabsByRule& labs) {
    Json json{{"rule", finding.rule},        {"severity", nameOf(finding.severity)},
              {"message", finding.message},  {"consequences", finding.consequences},
              {"nodes", finding.nodes},      {"devices", finding.devices},
              {"evidence", finding.evidence}};
    if (!finding.effect.empty())
        json["effect"] = finding.effect;
    if (!finding.where.file.empty())
        json["file"] = finding.where.file;
    if (finding.where)
        json.update({{"line", finding.where.line}, {"column", finding.where.column}});
    if (const auto lab = labs.find(finding.rule); lab != labs.end())
        json["lab"] = lab->second;
    if (finding.fix) {
        Json edits = Json::array();
        for (const Edit& edit : finding.fix->edits) {
            edits.push_back(spanJson(edit.where));
            edits.back()["replacement"] = edit.replacement;
        }
        json["fix"] = {{"text", finding.fix->text}, {"safe", finding.fix->safe}, {"edits", edits}};
    }
    return json;
}

} // namespace

std::vector<std::pair<std::string, Names>> rulesByReason(const std::vector<Unchecked>& unchecked) {
    std::vector<std::pair<std::string, Names>> groups;
    std::map<std::string, std::size_t> indexes;
    for (const Unchecked& entry : unchecked) {
        const auto reason = printable(entry.reason + (entry.nodes.empty() ? "" : " (" + foldHosts(entry.nodes) + ")"));
        const auto [known, isNew] = indexes.try_emplace(reason, groups.size());
        (isNew ? groups.emplace_back(reason, Names()) : groups[known->second]).second.push_back(entry.rule);
    }
    return groups;
}

std::string findingText(const Finding& finding, const std::map<std::string, std::string>& texts, bool colour,
                        const LabsByRule& labs) {
    const char* code = colourOf(finding.severity);
    std::string text =
        fmt::format("{}: {}\n", painted(fmt::format("{}[{}]", nameOf(finding.severity), finding.rule), code, colour),
                    painted(printable(finding.message), "1", colour));
    const Span& where = finding.where;
    if (where)
        text += fmt::format("   --> {}:{}:{}\n", printable(where.file), where.line, where.column);
    else if (texts.size() > 1 && !where.file.empty())
        text += fmt::format("   --> {}\n", printable(where.file));
    if (const auto source = texts.find(where.file); where && source != texts.end())
        text += excerpt(where, source->second, code, colour);
    const auto addLine = [&](const char* label, std::string_view line) {
        if (!line.empty())
            text += fmt::format("    = {}: {}\n", label, printable(line));
    };
    addLine("nodes", foldHosts(finding.nodes));
    for (const std::string& evidence : finding.evidence)
        addLine("seen", evidence);
    addLine("effect", finding.effect);
    addLine("leads to", join(finding.consequences, ", "));
    if (finding.fix)
        addLine(finding.fix->safe || finding.fix->changes.empty() ? "fix" : "fix (review first)", finding.fix->text);
    if (const auto lab = labs.find(finding.rule); lab != labs.end() && finding.severity != Severity::Note)
        addLine("lab", "weft learn start " + lab->second);
    return text;
}

std::string verdictText(const Verdict& verdict, const std::map<std::string, std::string>& texts, bool colour,
                        const LabsByRule& labs) {
    std::string text;
    for (const Finding& finding : verdict.findings)
        text += findingText(finding, texts, colour, labs) + "\n";
    text += notUnderstoodText(verdict.inputs) + uncheckedText(verdict.unchecked);
    for (const std::string& line : trafficLines(verdict))
        text += fmt::format("traffic: {}\n", printable(line));
    for (const std::string& assumption : verdict.assumptions)
        text += fmt::format("assumed: {}\n", printable(assumption));
    if (!verdict.unreachable.empty())
        text += fmt::format("did not answer: {}\n", printable(foldHosts(verdict.unreachable)));
    return text + painted(verdictSummary(verdict), "1", colour) + "\n";
}

std::string verdictSummary(const Verdict& verdict) {
    Names counts;
    for (const Severity severity : {Severity::Error, Severity::Warning, Severity::Note})
        if (const auto count = verdict.count(severity))
            counts.push_back(counted(count, nameOf(severity)));
    Names rules;
    for (const Unchecked& entry : verdict.unchecked)
        rules.push_back(entry.rule);
    sortUnique(rules);

    Names parts{!counts.empty() ? join(counts, ", ") : verdict.understoodAll() ? "No findings" : "Incomplete"};
    parts.front() += verdict.judged.empty() ? ", with no node seen" : " on " + counted(verdict.judged.size(), "node");
    if (!verdict.unreachable.empty())
        parts.push_back(counted(verdict.unreachable.size(), "node") + " did not answer");
    if (!rules.empty())
        parts.push_back(counted(rules.size(), "rule") + " unchecked");
    if (!verdict.suppressed.empty())
        parts.push_back(fmt::format("{} suppressed", verdict.suppressed.size()));
    if (!verdict.understoodAll())
        parts.push_back("not understood: " + notUnderstoodSummary(verdict.inputs));
    return join(parts, "; ") + ".";
}

Json verdictJson(const Verdict& verdict, const LabsByRule& labs) {
    Json json{{"findings", Json::array()}, {"unchecked", Json::array()}, {"suppressed", Json::array()}};
    for (const Finding& finding : verdict.findings)
        json["findings"].push_back(findingJson(finding, labs));
    for (const Input& part : notUnderstood(verdict.inputs))
        json["unchecked"].push_back({{"rule", rules::inputNotUnderstood.id()},
                                     {"reason", partText(part) + ": " + part.reason},
                                     {"nodes", Json::array()}});
    for (const Unchecked& entry : verdict.unchecked)
        json["unchecked"].push_back({{"rule", entry.rule}, {"reason", entry.reason}, {"nodes", entry.nodes}});
    for (const Finding& finding : verdict.suppressed)
        json["suppressed"].push_back(findingJson(finding, labs));
    json["inputs"] = Json::array();
    for (const Input& input : verdict.inputs)
        json["inputs"].push_back(inputJson(input));
    json["traffic"] = Json::array();
    for (const Traffic& traffic : verdict.traffic)
        json["traffic"].push_back(trafficJson(traffic));
    json["assumptions"] = verdict.assumptions;
    json["unreachable"] = verdict.unreachable;
    json["summary"] = verdictSummary(verdict);
    return json;
}

} // namespace weft
