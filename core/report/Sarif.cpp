#include "report/Sarif.h"

#include "base/HostRange.h"
#include "base/Json.h"
#include "catalog/Secrets.h"
#include "report/NotUnderstood.h"
#include "rules/Engine.h"

#include <fmt/format.h>

namespace weft {
namespace {

Json sarifMessage(const std::string& text) { return {{"text", text}}; }

Json sarifArtifact(const std::string& file) {
    std::string uri = file.starts_with('/') ? "file://" : "";
    for (const char c : file) {
        const auto byte = static_cast<unsigned char>(c);
        const bool isPlain = (byte < 0x80 && std::isalnum(byte) != 0) || hasText("/-._~", {&c, 1});
        uri += isPlain ? std::string{c} : fmt::format("%{:02X}", byte);
    }
    return {{"uri", uri}};
}

Json sarifBytes(const Span& span) { return {{"byteOffset", span.offset}, {"byteLength", span.length}}; }

// A fix is uploaded with its text.
bool mayShowFix(const Fix& fix) {
    return std::ranges::all_of(fix.changes, mayShowValueOf, &Change::name) &&
           std::ranges::all_of(fix.edits,
                               [](const Edit& edit) { return withoutSecrets(edit.replacement) == edit.replacement; });
}

Json sarifFix(const Fix& fix) {
    std::map<std::string, Json> replacements;
    for (const Edit& edit : fix.edits)
        replacements[edit.where.file].push_back(
            {{"deletedRegion", sarifBytes(edit.where)}, {"insertedContent", {{"text", edit.replacement}}}});
    Json changes = Json::array();
    for (const auto& [file, ofFile] : replacements)
        changes.push_back({{"artifactLocation", sarifArtifact(file)}, {"replacements", ofFile}});
    return {{"description", sarifMessage(fix.text)}, {"artifactChanges", changes}};
}

Json sarifResult(const Finding& finding, std::size_t ruleIndex, const std::string& jobFile) {
    std::string text = finding.message + (finding.nodes.empty() ? "" : " (on " + foldHosts(finding.nodes) + ")");
    if (!finding.effect.empty())
        text += "\nEffect: " + finding.effect;
    if (finding.fix)
        text += "\nFix: " + finding.fix->text;
    Json result{{"ruleId", finding.rule},
                {"ruleIndex", ruleIndex},
                {"level", nameOf(finding.severity)},
                {"message", sarifMessage(withoutSecrets(text))}};
    // Code scanning services drop a result that has no place.
    if (const std::string& file = finding.where.file.empty() ? jobFile : finding.where.file; !file.empty()) {
        Json region{{"startLine", std::max(finding.where.line, 1)}};
        if (finding.where) {
            region["startColumn"] = finding.where.column;
            region.update(sarifBytes(finding.where));
        }
        result["locations"].push_back(
            {{"physicalLocation", {{"artifactLocation", sarifArtifact(file)}, {"region", region}}}});
    }
    if (finding.fix && !finding.fix->edits.empty() && mayShowFix(*finding.fix))
        result["fixes"].push_back(sarifFix(*finding.fix));
    result["properties"] = {
        {"nodes", finding.nodes}, {"evidence", finding.evidence}, {"consequences", finding.consequences}};
    return result;
}

Json sarifRule(const std::string& id) {
    Json rule{{"id", id}};
    if (const Rule* known = findRule(id)) {
        rule["shortDescription"] = sarifMessage(known->text.summary);
        rule["fullDescription"] = sarifMessage(known->text.explanation);
        rule["help"] = sarifMessage(known->text.explanation);
    }
    return rule;
}

Json sarifInvocation(const Verdict& verdict) {
    Json notes = Json::array();
    const auto add = [&](std::string_view level, const std::string& text) {
        notes.push_back({{"level", level}, {"message", sarifMessage(withoutSecrets(text))}});
    };
    for (const Input& part : notUnderstood(verdict.inputs)) {
        add("warning", fmt::format("not understood: {}: {}", partText(part), part.reason));
        if (part.where)
            notes.back()["locations"].push_back({{"physicalLocation",
                                                  {{"artifactLocation", sarifArtifact(part.where.file)},
                                                   {"region", {{"startLine", part.where.line}}}}}});
    }
    for (const Unchecked& unchecked : verdict.unchecked)
        add("note", fmt::format("{} was not checked: {}", unchecked.rule, unchecked.reason));
    for (const std::string& assumption : verdict.assumptions)
        add("note", "assumed: " + assumption);
    if (!verdict.unreachable.empty())
        add("warning", foldHosts(verdict.unreachable) + " did not answer the probe");
    return {{"executionSuccessful", true}, {"toolExecutionNotifications", notes}};
}

} // namespace

std::string sarifText(const Verdict& verdict, const std::string& jobFile) {
    Names ids;
    Json rules = Json::array();
    Json results = Json::array();
    for (const auto* findings : {&verdict.findings, &verdict.suppressed}) {
        for (const Finding& finding : *findings) {
            const auto index = static_cast<std::size_t>(std::ranges::find(ids, finding.rule) - ids.begin());
            if (index == ids.size()) {
                ids.push_back(finding.rule);
                rules.push_back(sarifRule(finding.rule));
            }
            results.push_back(sarifResult(finding, index, jobFile));
            if (findings == &verdict.suppressed)
                results.back()["suppressions"].push_back({{"kind", "inSource"}});
        }
    }
    const Json run{{"tool", {{"driver", {{"name", "Weft"}, {"version", WEFT_VERSION}, {"rules", rules}}}}},
                   {"columnKind", "unicodeCodePoints"},
                   {"invocations", Json::array({sarifInvocation(verdict)})},
                   {"results", results}};
    return jsonText({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                     {"version", "2.1.0"},
                     {"runs", Json::array({run})}});
}

} // namespace weft
