#include "verify/RunFolder.h"

#include "base/Json.h"
#include "base/Shell.h"
#include "snapshot/Snapshot.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <filesystem>

namespace weft::verify {
namespace {

namespace fs = std::filesystem;

constexpr const char* keptCluster = "cluster.json";
constexpr const char* keptPlan = "plan.yaml";
constexpr const char* keptRequest = "request.json";

std::string within(const std::string& folder, const char* name) { return (fs::path(folder) / name).string(); }

Result<void> makeEmptyFolder(const std::string& folder) {
    std::error_code error;
    if (fs::exists(folder, error) && !(fs::is_directory(folder, error) && fs::is_empty(folder, error)))
        return fail("exists already; name a new folder, so that no earlier result is lost", folder);
    fs::create_directories(folder, error);
    if (error)
        return fail("cannot make the folder: " + error.message(), folder);
    return {};
}

Result<void> keepRequest(const VerifyRequest& request, const Setup& setup) {
    Json json{{"nccl_tests", request.testsFolder}, {"changes", request.changes},       {"recipe", request.recipe},
              {"repeats", request.repeats},        {"collective", request.collective}, {"rungs", Json::array()}};
    for (const Rung rung : request.rungs)
        json["rungs"].push_back(nameOf(rung));
    if (request.limit)
        json["timeout"] = request.limit->count();
    const std::string& folder = setup.conditions.folder;
    return writeRecord(within(folder, keptRequest), jsonText(json))
        .and_then([&] { return savePlan(setup.plan, within(folder, keptPlan)); })
        .and_then([&](const Written&) {
            return saveCluster(withoutSecretsOfFiles(*setup.tested.cluster), within(folder, keptCluster));
        })
        .map([](const Written&) {});
}

// They are made again from the jobs' own logs, and may then have other numbers.
void removeCopiedLogs(const std::string& folder) {
    std::error_code ignored;
    std::vector<fs::path> copies;
    for (const char* part : {"nccl", "fabric"})
        for (const fs::directory_entry& entry : fs::directory_iterator(within(folder, part), ignored))
            if (matchesPattern(entry.path().filename().string(), "[0-9][0-9][0-9][0-9]-*"))
                copies.push_back(entry.path());
    for (const fs::path& copy : copies)
        fs::remove(copy, ignored);
}

Result<VerifyRun> saveRun(Setup& setup) {
    return writeRecord(within(setup.conditions.folder, summaryFileName), summaryJson(setup.summary)).map([&setup] {
        return VerifyRun{std::move(setup.summary), setup.conditions.folder};
    });
}

} // namespace

Result<VerifyRun> runInFolder(const VerifyRequest& request, Setup setup, const std::stop_token& stop,
                              const VerifyObserver& observer) {
    std::string& folder = setup.conditions.folder;
    folder = folder.empty() ? newVerifyFolder("", request.tunes()) : folder;
    setup.summary.startedAt = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr)));
    if (const auto made = makeEmptyFolder(folder); !made)
        return fail(made.error());
    const auto measured = setup.access.via == Via::Kubectl
                              ? keepRequest(request, setup).and_then([&] { return measureFromJobs(setup); })
                              : measureLive(setup, stop, observer);
    setup.summary.cancelled = stop.stop_requested();
    if (!measured && !setup.summary.cancelled) {
        std::error_code ignored;
        std::filesystem::remove(folder, ignored); // only if it is still empty
        return fail(measured.error());
    }
    return saveRun(setup);
}

Result<VerifyRun> loadRun(const std::string& path) {
    return loadSummary(path).map([&path](Summary summary) {
        std::error_code ignored;
        return VerifyRun{std::move(summary),
                         fs::is_directory(path, ignored) ? path : fs::absolute(path, ignored).parent_path().string()};
    });
}

bool keepsRequest(const std::string& folder) {
    std::error_code ignored;
    return fs::exists(within(folder, keptRequest), ignored);
}

Result<KeptRequest> loadKeptRequest(const std::string& folder) {
    const std::string file = within(folder, keptRequest);
    const auto text = readText(file, mebibyte);
    const auto plan = loadPlan(within(folder, keptPlan));
    if (!text || !plan)
        return fail(text ? plan.error() : text.error());
    try {
        const Json json = Json::parse(*text);
        VerifyRequest request{.plan = *plan,
                              .access = {.via = Via::Kubectl},
                              .testsFolder = json.at("nccl_tests"),
                              .folder = folder,
                              .changes = json.at("changes"),
                              .recipe = json.at("recipe"),
                              .repeats = json.at("repeats"),
                              .collective = json.at("collective")};
        for (const Json& rung : json.at("rungs"))
            request.rungs.push_back(parseEnum<Rung>(rung.get<std::string>()).value());
        if (json.contains("timeout"))
            request.limit = Seconds(json.at("timeout").get<int>());
        return loadCluster(within(folder, keptCluster)).map([&request](Cluster cluster) {
            return KeptRequest{std::move(request), std::move(cluster)};
        });
    } catch (const std::exception&) {
        return fail("is not as Weft wrote it", file);
    }
}

Result<VerifyRun> continueJobs(Setup setup, const Summary& earlier) {
    setup.summary.startedAt = earlier.startedAt;
    removeCopiedLogs(setup.conditions.folder);
    return measureFromJobs(setup).and_then([&setup] { return saveRun(setup); });
}

} // namespace weft::verify
