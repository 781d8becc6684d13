#include "run/JobRun.h"

#include "base/Files.h"
#include "base/Json.h"
#include "base/Write.h"

#include <fmt/chrono.h>

#include <filesystem>

// The keys of these files are released: add, never rename.
namespace weft::run {
namespace {

constexpr int runFileVersion = 1;

template <class T, class Part>
concept PartOfRun = std::same_as<std::remove_const_t<T>, Part>;

void runFields(PartOfRun<Stream> auto& stream, auto&& field) {
    field("origin", stream.origin);
    field("copy", stream.copy);
    field("taken", stream.taken);
    field("mark", stream.mark);
    field("restarts", stream.restarts);
    field("whole", stream.isWhole);
    field("trouble", stream.trouble);
}

void runFields(PartOfRun<Workload> auto& workload, auto&& field) {
    field("resource", workload.resource);
    field("namespace", workload.inNamespace);
    field("uid", workload.uid);
}

void runFields(PartOfRun<JobRun> auto& run, auto&& field) {
    field("id", run.id);
    field("login", run.access.login);
    field("ssh_config", run.access.ssh.configFile);
    field("user", run.access.ssh.user);
    field("identity_files", run.access.ssh.identityFiles);
    field("jump", run.access.ssh.jump);
    field("context", run.access.kube.context);
    field("slurm_cluster", run.slurmCluster);
    field("workloads", run.workloads);
    field("file", run.file);
    field("file_digest", run.fileDigest);
    field("cluster", run.cluster);
    field("submitted_at", run.submittedAt);
    field("phase", run.phase);
    field("state", run.state);
    field("reason", run.reason);
    field("exit_code", run.exitCode);
    field("restarts", run.restarts);
    field("nodes", run.nodes);
    field("node_of_pod", run.nodeOfPod);
    field("planned_output", run.plannedOutput);
    field("streams", run.streams);
    field("summary", run.summary);
}

void runFields(PartOfRun<Bearing::Blame> auto& blame, auto&& field) {
    field("node", blame.node);
    field("rail", blame.rail);
    field("between_nodes", blame.isBetweenNodes);
    field("detail", blame.detail);
}

void runFields(PartOfRun<Bearing::Pass> auto& pass, auto&& field) {
    field("node", pass.node);
    field("rails", pass.rails);
    field("between_nodes", pass.isBetweenNodes);
}

void runFields(PartOfRun<Bearing> auto& bearing, auto&& field) {
    field("id", bearing.id);
    field("from", bearing.from);
    field("to", bearing.to);
    field("blamed", bearing.blames);
    field("passed", bearing.passes);
}

template <class T> constexpr bool isPlainInRun = std::is_constructible_v<Json, T>;

template <class T> Json encodePart(const T& value) {
    Json json;
    if constexpr (std::is_enum_v<T>) {
        json = nameOf(value);
    } else if constexpr (requires { value.has_value(); }) {
        json = value ? Json(*value) : Json();
    } else if constexpr (isPlainInRun<T>) {
        json = value;
    } else if constexpr (requires { value.begin(); }) {
        json = Json::array();
        for (const auto& item : value)
            json.push_back(encodePart(item));
    } else {
        runFields(value, [&json](const char* key, const auto& member) { json[key] = encodePart(member); });
    }
    return json;
}

// Throws at a value of the wrong kind.
template <class T> void decodePart(const Json& json, T& value) {
    if constexpr (std::is_enum_v<T>) {
        value = parseEnum<T>(json.get<std::string>()).value();
    } else if constexpr (requires { value.has_value(); }) {
        value = json.is_null() ? T() : T(json.get<int>());
    } else if constexpr (isPlainInRun<T>) {
        json.get_to(value);
    } else if constexpr (requires { value.begin(); }) {
        for (const Json& item : json)
            decodePart(item, value.emplace_back());
    } else {
        runFields(value, [&json](const char* key, auto& member) {
            if (json.contains(key))
                decodePart(json.at(key), member);
        });
    }
}

template <class T> Result<void> savePart(const T& value, const std::string& path, const char* format) {
    Json json{{"format", format}, {"version", runFileVersion}};
    json.update(encodePart(value));
    return writeRecord(path, jsonText(json));
}

template <class T> Result<T> loadPart(const std::string& path) {
    return readText(path, 64 * mebibyte).and_then([&path](const std::string& text) -> Result<T> {
        try {
            const Json json = Json::parse(text);
            if (json.at("version").get<int>() > runFileVersion)
                return fail("was written by a newer Weft", path);
            T value;
            decodePart(json, value);
            return value.id.empty() ? Result<T>(fail("is damaged: it names no job", path)) : value;
        } catch (const std::exception&) {
            return fail("is damaged", path);
        }
    });
}

} // namespace

std::string JobRun::pathOf(const Stream& stream) const {
    return stream.copy.empty() ? stream.origin : folder + "/" + std::string(baseName(stream.copy));
}

Names JobRun::logs() const {
    Names paths;
    for (const Stream& stream : streams)
        if (std::error_code ignored; std::filesystem::is_regular_file(pathOf(stream), ignored))
            paths.push_back(pathOf(stream));
    return paths;
}

std::string timeNow() { return fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr))); }

Result<void> saveRun(const JobRun& run) { return savePart(run, run.folder + "/" + runFileName, "weft-job-run"); }

Result<JobRun> loadRun(const std::string& folder) {
    auto run = loadPart<JobRun>(folder + "/" + runFileName);
    if (run) {
        run->folder = folder;
        run->scheduler = run->workloads.empty() ? Scheduler::Slurm : Scheduler::Kubernetes;
    }
    return run;
}

Result<void> saveBearing(const Bearing& bearing, const std::string& folder) {
    return savePart(bearing, folder + "/" + bearingFileName, "weft-job-nodes");
}

Result<Bearing> loadBearing(const std::string& folder) { return loadPart<Bearing>(folder + "/" + bearingFileName); }

std::span<const std::string_view> spellings(Phase) {
    static constexpr std::string_view names[] = {"waiting", "stuck",     "running",  "completed",
                                                 "failed",  "cancelled", "forgotten"};
    return names;
}

} // namespace weft::run
