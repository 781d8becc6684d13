#include "base/Files.h"
#include "model/JsonRecord.h"
#include "verify/Summary.h"

#include <fmt/format.h>

#include <filesystem>

namespace weft::verify {
namespace {

constexpr const char* summaryFormat = "weft-measurements";
constexpr int summaryVersion = 1;
constexpr std::size_t largestSummary = 256 * mebibyte;

} // namespace

void recordFields(RecordOf<Measurement> auto& one, auto&& key) {
    key("nodes", one.nodes);
    key("rail", one.rail);
    key("crosses_racks", one.crossesRacks);
    key("crosses_leaves", one.crossesLeaves);
    key("status", one.standing);
    key("value", one.value);
    key("expected", one.expected);
    key("detail", one.detail);
    key("log", one.log);
}

void recordFields(RecordOf<RungResult> auto& one, auto&& key) {
    key("rung", one.rung);
    key("status", one.standing);
    key("summary", one.summary);
    key("conclusions", one.conclusions);
    key("measurements", one.measurements);
}

void recordFields(RecordOf<Experiment> auto& one, auto&& key) {
    key("change", one.change);
    key("advice", one.advice);
    key("summary", one.summary);
    key("notes", one.notes);
    key("gain_percent", one.gainPercent);
    key("noise_percent", one.noisePercent);
    key("baseline", one.baseline);
    key("changed", one.changed);
}

void recordFields(RecordOf<NodeNote> auto& one, auto&& key) {
    key("node", one.node);
    key("reason", one.why);
    key("ports", one.ports);
}

void recordFields(RecordOf<NodeState> auto& one, auto&& key) {
    key("node", one.node);
    key("seen_at", one.seenAt);
    key("rdma", one.rdma);
    key("interfaces", one.interfaces);
    key("gpus", one.gpus);
    key("system", one.system);
}

void recordFields(RecordOf<RackNodes> auto& one, auto&& key) {
    key("name", one.name);
    key("nodes", one.nodes);
}

void recordFields(RecordOf<Summary> auto& one, auto&& key) {
    key("started_at", one.startedAt);
    key("via", one.via);
    key("profile", one.profile);
    key("settings", one.settings);
    key("cancelled", one.cancelled);
    key("jobs_to_run", one.jobsToRun);
    key("nodes", one.nodes);
    key("racks", one.racks);
    key("exclude", one.exclude);
    key("unreachable", one.unreachable);
    key("notes", one.notes);
    key("rungs", one.rungs);
    key("experiments", one.experiments);
    key("states", one.states);
}

std::string summaryJson(const Summary& summary) {
    Json json{{"format", summaryFormat},
              {"version", summaryVersion},
              {"status", nameOf(summary.standing())},
              {"headline", summary.headline()}};
    json.update(encodeRecord(summary, Blanks::LeftOut));
    return jsonText(json);
}

Result<Summary> readSummary(std::string_view text, const std::string& file) {
    std::string key = "version";
    try {
        const auto json = nlohmann::json::parse(text);
        if (!json.is_object() || json.value("format", nlohmann::json()) != summaryFormat)
            return fail("is not the summary of a run of `weft verify` or `weft tune`", file);
        if (const int version = json.at("version").get<int>(); version > summaryVersion)
            return fail(fmt::format("has version {}, and this Weft reads up to {}", version, summaryVersion), file);
        Summary summary;
        decodeRecord(json, summary, key);
        return summary;
    } catch (const Json::parse_error& error) {
        return fail("is not valid JSON, or is cut short", file, lineAt(text, std::min(error.byte, text.size())));
    } catch (const std::exception&) {
        return fail(fmt::format("{} is missing, or has a value of the wrong kind", quote(key)), file);
    }
}

Result<Summary> loadSummary(const std::string& path) {
    std::error_code ignored;
    const std::string file =
        std::filesystem::is_directory(path, ignored) ? (std::filesystem::path(path) / summaryFileName).string() : path;
    return readText(file, largestSummary).and_then([&](const std::string& text) { return readSummary(text, file); });
}

} // namespace weft::verify
