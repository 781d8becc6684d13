#include "report/Sarif.h"

#include "base/Decode.h"
#include "base/HostRange.h"
#include "base/Json.h"
#include "catalog/Secrets.h"
#include "report/NotUnderstood.h"
#include "repository/Checkout.h"
#include "repository/Project.h"
#include "rules/Engine.h"

#include <fmt/format.h>

#include <bit>

namespace weft {
namespace {

Json sarifMessage(const std::string& text) { return {{"text", text}}; }

Json sarifArtifact(const std::string& file, const SarifSetting& setting) {
    const auto within = setting.repository.empty() ? std::nullopt : pathWithin(setting.repository, wholePath(file));
    const std::string path = within ? *within : setting.repository.empty() ? file : wholePath(file).string();
    std::string uri = path.starts_with('/') ? "file://" : "";
    for (const char c : path) {
        const auto byte = static_cast<unsigned char>(c);
        const bool isPlain = (byte < 0x80 && std::isalnum(byte) != 0) || hasText("/-._~", {&c, 1});
        uri += isPlain ? std::string{c} : fmt::format("%{:02X}", byte);
    }
    return within ? Json{{"uri", uri}, {"uriBaseId", "%SRCROOT%"}} : Json{{"uri", uri}};
}

// In code points, from 1. A byte order mark is no character, and a byte that is not UTF-8 is one.
int sarifColumn(std::string_view text, std::size_t offset) {
    const std::string_view before = text.substr(0, offset);
    const std::size_t start = before.rfind('\n') + 1;
    int column = 1;
    int awaited = 0;
    for (const char c : before.substr(start == 0 && before.starts_with(byteOrderMark) ? byteOrderMark.size() : start)) {
        const int ones = std::countl_one(static_cast<unsigned char>(c));
        const bool continues = ones == 1 && awaited > 0;
        column += continues ? 0 : 1;
        awaited = continues ? awaited - 1 : ones - 1;
    }
    return column;
}

// Null without the file's text.
Json sarifRegion(const Span& span, const SarifSetting& setting) {
    const auto found = setting.texts.find(span.file);
    if (!span || found == setting.texts.end() || span.offset + span.length > found->second.size())
        return {};
    const std::string_view text = found->second;
    return {{"startLine", span.line},
            {"startColumn", sarifColumn(text, span.offset)},
            {"endLine", span.line + std::ranges::count(text.substr(span.offset, span.length), '\n')},
            {"endColumn", sarifColumn(text, span.offset + span.length)}};
}

Json sarifLocation(const Span& span, const SarifSetting& setting) {
    const Json region = sarifRegion(span, setting);
    return {{"physicalLocation",
             {{"artifactLocation", sarifArtifact(span.file.empty() ? setting.firstFile : span.file, setting)},
              {"region", region.is_null() ? Json{{"startLine", std::max(span.line, 1)}} : region}}}};
}

// A fix is uploaded with its text.
bool mayShowFix(const Fix& fix) {
    return std::ranges::all_of(fix.changes, mayShowValueOf, &Change::name) &&
           std::ranges::all_of(fix.edits,
                               [](const Edit& edit) { return withoutSecrets(edit.replacement) == edit.replacement; });
}

Json sarifFix(const Fix& fix, const SarifSetting& setting) {
    std::map<std::string, Json> replacements;
    for (const Edit& edit : fix.edits) {
        Json region = sarifRegion(edit.where, setting);
        region.update({{"byteOffset", edit.where.offset}, {"byteLength", edit.where.length}});
        replacements[edit.where.file].push_back(
            {{"deletedRegion", region}, {"insertedContent", {{"text", edit.replacement}}}});
    }
    Json changes = Json::array();
    for (const auto& [file, ofFile] : replacements)
        changes.push_back({{"artifactLocation", sarifArtifact(file, setting)}, {"replacements", ofFile}});
    return {{"description", sarifMessage(fix.text)}, {"artifactChanges", changes}};
}

Json sarifResult(const Finding& finding, std::size_t ruleIndex, const SarifSetting& setting) {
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
    if (!finding.where.file.empty() || !setting.firstFile.empty())
        result["locations"].push_back(sarifLocation(finding.where, setting));
    if (finding.fix && !finding.fix->edits.empty() && mayShowFix(*finding.fix))
        result["fixes"].push_back(sarifFix(*finding.fix, setting));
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

Json sarifSuppression(const Finding& finding, const SarifSetting& setting) {
    const Waiver* waiver = setting.project ? setting.project->waiverOf(finding) : nullptr;
    if (!waiver)
        return {{"kind", "inSource"}};
    return {{"kind", "external"},
            {"justification", withoutSecrets(waiver->reason)},
            {"location", sarifLocation(waiver->where, setting)}};
}

// Services show results, and hide notifications.
std::vector<Finding> partsAsFindings(const Verdict& verdict) {
    std::vector<Finding> findings;
    for (const Input& part : notUnderstood(verdict.inputs))
        if (!part.where.file.empty())
            findings.push_back({.rule = rules::inputNotUnderstood.id(),
                                .message = fmt::format("not understood: {}: {}", part.what, part.reason),
                                .where = part.where});
    return findings;
}

Json sarifInvocation(const Verdict& verdict, const SarifSetting& setting) {
    Json notes = Json::array();
    const auto add = [&](std::string_view level, const std::string& text) {
        notes.push_back({{"level", level}, {"message", sarifMessage(withoutSecrets(text))}});
    };
    for (const Input& part : notUnderstood(verdict.inputs)) {
        add("warning", fmt::format("not understood: {}: {}", partText(part), part.reason));
        if (part.where)
            notes.back()["locations"].push_back(
                sarifLocation({.file = part.where.file, .line = part.where.line}, {.repository = setting.repository}));
    }
    for (const Unchecked& unchecked : verdict.unchecked)
        add("note", fmt::format("{} was not checked: {}", unchecked.rule, unchecked.reason));
    for (const std::string& assumption : verdict.assumptions)
        add("note", "assumed: " + assumption);
    if (setting.project)
        add("note", "project file: " + setting.project->file);
    if (!verdict.unreachable.empty())
        add("warning", foldHosts(verdict.unreachable) + " did not answer the probe");
    return {{"executionSuccessful", true}, {"toolExecutionNotifications", notes}};
}

} // namespace

std::string sarifText(const Verdict& verdict, const SarifSetting& setting) {
    const std::vector<Finding> parts = partsAsFindings(verdict);
    Names ids;
    Json rules = Json::array();
    Json results = Json::array();
    for (const auto* findings : {&verdict.findings, &parts, &verdict.suppressed}) {
        for (const Finding& finding : *findings) {
            const auto index = static_cast<std::size_t>(std::ranges::find(ids, finding.rule) - ids.begin());
            if (index == ids.size()) {
                ids.push_back(finding.rule);
                rules.push_back(sarifRule(finding.rule));
            }
            results.push_back(sarifResult(finding, index, setting));
            if (findings == &verdict.suppressed)
                results.back()["suppressions"].push_back(sarifSuppression(finding, setting));
        }
    }
    const Json run{{"tool", {{"driver", {{"name", "Weft"}, {"version", WEFT_VERSION}, {"rules", rules}}}}},
                   {"columnKind", "unicodeCodePoints"},
                   {"invocations", Json::array({sarifInvocation(verdict, setting)})},
                   {"results", results}};
    return jsonText({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                     {"version", "2.1.0"},
                     {"runs", Json::array({run})}});
}

} // namespace weft
