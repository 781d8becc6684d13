#include "run/JobRun.h"

#include "base/Files.h"
#include "base/Write.h"
#include "model/JsonRecord.h"

#include <fmt/chrono.h>

#include <filesystem>

// The keys of these files are released: add, never rename.
namespace weft::run {

void recordFields(RecordOf<Stream> auto& stream, auto&& field) {
    field("origin", stream.origin);
    field("copy", stream.copy);
    field("taken", stream.taken);
    field("mark", stream.mark);
    field("restarts", stream.restarts);
    field("whole", stream.isWhole);
    field("trouble", stream.trouble);
}

void recordFields(RecordOf<Workload> auto& workload, auto&& field) {
    field("resource", workload.resource);
    field("namespace", workload.inNamespace);
    field("uid", workload.uid);
}

void recordFields(RecordOf<JobRun> auto& run, auto&& field) {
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

void recordFields(RecordOf<Bearing::Blame> auto& blame, auto&& field) {
    field("node", blame.node);
    field("rail", blame.rail);
    field("between_nodes", blame.isBetweenNodes);
    field("detail", blame.detail);
}

void recordFields(RecordOf<Bearing::Pass> auto& pass, auto&& field) {
    field("node", pass.node);
    field("rails", pass.rails);
    field("between_nodes", pass.isBetweenNodes);
}

void recordFields(RecordOf<Bearing> auto& bearing, auto&& field) {
    field("id", bearing.id);
    field("from", bearing.from);
    field("to", bearing.to);
    field("blamed", bearing.blames);
    field("passed", bearing.passes);
}

namespace {

constexpr int runFileVersion = 1;

template <class T> Result<void> savePart(const T& value, const std::string& path, const char* format) {
    Json json{{"format", format}, {"version", runFileVersion}};
    json.update(encodeRecord(value));
    return writeRecord(path, jsonText(json));
}

template <class T> Result<T> loadPart(const std::string& path) {
    return readText(path, 64 * mebibyte).and_then([&path](const std::string& text) -> Result<T> {
        try {
            const auto json = nlohmann::json::parse(text);
            if (json.at("version").get<int>() > runFileVersion)
                return fail("was written by a newer Weft", path);
            const T value = decodedRecord<T>(json);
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

Names Bearing::blamedNodes() const {
    Names nodes;
    for (const Blame& blame : blames)
        nodes.push_back(blame.node);
    sortUnique(nodes);
    return nodes;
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
