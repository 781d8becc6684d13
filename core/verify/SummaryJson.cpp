#include "base/Files.h"
#include "base/Json.h"
#include "model/Cluster.h"
#include "snapshot/Fields.h"
#include "verify/Summary.h"

#include <fmt/format.h>

#include <filesystem>

namespace weft::verify {
namespace {

constexpr const char* summaryFormat = "weft-measurements";
constexpr int summaryVersion = 1;
constexpr std::size_t largestSummary = 256 * mebibyte;

using snapshot::Is;

// Each type's keys, for both the reader and the writer.
void eachKey(Is<Measurement> auto& one, auto&& key) {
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

void eachKey(Is<RungResult> auto& one, auto&& key) {
    key("rung", one.rung);
    key("status", one.standing);
    key("summary", one.summary);
    key("conclusions", one.conclusions);
    key("measurements", one.measurements);
}

void eachKey(Is<Experiment> auto& one, auto&& key) {
    key("change", one.change);
    key("advice", one.advice);
    key("summary", one.summary);
    key("notes", one.notes);
    key("gain_percent", one.gainPercent);
    key("noise_percent", one.noisePercent);
    key("baseline", one.baseline);
    key("changed", one.changed);
}

void eachKey(Is<NodeNote> auto& one, auto&& key) {
    key("node", one.node);
    key("reason", one.why);
    key("ports", one.ports);
}

void eachKey(Is<NodeState> auto& one, auto&& key) {
    key("node", one.node);
    key("seen_at", one.seenAt);
    key("rdma", one.rdma);
    key("interfaces", one.interfaces);
    key("gpus", one.gpus);
    key("system", one.system);
}

void eachKey(Is<RackNodes> auto& one, auto&& key) {
    key("name", one.name);
    key("nodes", one.nodes);
}

void eachKey(Is<Summary> auto& one, auto&& key) {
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

// Null for what is unknown or has no text, which is then left out.
template <class T> Json valueAsJson(const T& value) {
    if constexpr (std::is_enum_v<T>) {
        return nameOf(value);
    } else if constexpr (std::is_arithmetic_v<T>) {
        return value;
    } else if constexpr (std::same_as<T, std::string>) {
        return value.empty() ? Json() : Json(value);
    } else if constexpr (std::same_as<T, std::optional<double>>) {
        return value ? Json(*value) : Json();
    } else if constexpr (std::ranges::range<T>) {
        Json list = Json::array();
        for (const auto& item : value)
            list.push_back(valueAsJson(item));
        return list;
    } else {
        Json object = Json::object();
        eachKey(value, [&object](const char* name, const auto& member) {
            if (Json json = valueAsJson(member); !json.is_null())
                object[name] = std::move(json);
        });
        return object;
    }
}

// Throws what nlohmann does for a wrong type. `key` names the last one entered.
template <class T> void valueFromJson(const Json& json, T& value, std::string& key) {
    if constexpr (std::is_enum_v<T>) {
        const auto parsed = parseEnum<T>(json.get<std::string>());
        if (!parsed)
            throw std::invalid_argument(key);
        value = *parsed;
    } else if constexpr (std::is_arithmetic_v<T> || std::same_as<T, std::string>) {
        value = json.get<T>();
    } else if constexpr (std::same_as<T, std::optional<double>>) {
        value = json.get<double>();
    } else if constexpr (std::ranges::range<T>) {
        for (const Json& item : json.get_ref<const Json::array_t&>())
            valueFromJson(item, value.emplace_back(), key);
    } else {
        if (!json.is_object())
            throw std::invalid_argument(key);
        eachKey(value, [&](const char* name, auto& member) {
            key = name;
            if (const auto found = json.find(name); found != json.end() && !found->is_null())
                valueFromJson(*found, member, key);
        });
    }
}

} // namespace

std::string summaryJson(const Summary& summary) {
    Json json{{"format", summaryFormat},
              {"version", summaryVersion},
              {"status", nameOf(summary.standing())},
              {"headline", summary.headline()}};
    json.update(valueAsJson(summary));
    return jsonText(json);
}

Result<Summary> readSummary(std::string_view text, const std::string& file) {
    std::string key = "version";
    try {
        const Json json = Json::parse(text);
        if (!json.is_object() || json.value("format", Json()) != summaryFormat)
            return fail("is not the summary of a run of `weft verify` or `weft tune`", file);
        if (const int version = json.at("version").get<int>(); version > summaryVersion)
            return fail(fmt::format("has version {}, and this Weft reads up to {}", version, summaryVersion), file);
        Summary summary;
        valueFromJson(json, summary, key);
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
