#include "store/SavedCluster.h"

#include "base/Files.h"
#include "verify/RunFolder.h"

#include <fmt/format.h>

// The verify runs of a saved cluster, each in verify/SNAPSHOT-SERIAL.
namespace weft {
namespace {

// Beside the summary of a run that was made elsewhere: the path of its folder.
constexpr const char* originFile = "origin.txt";

std::vector<std::filesystem::path> runFoldersIn(const std::filesystem::path& cluster) {
    std::vector<std::filesystem::path> folders;
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator(cluster / "verify", ignored))
        if (matchesPattern(entry.path().filename().string(), "[0-9]*-[0-9]*"))
            folders.push_back(entry.path());
    std::ranges::sort(folders);
    return folders;
}

std::string originOfRun(const std::filesystem::path& folder) {
    return readFile(folder / originFile, mebibyte).value_or("");
}

} // namespace

std::vector<StoredRun> SavedCluster::runs(Names& troubles) const {
    std::vector<StoredRun> stored;
    for (const std::filesystem::path& folder : runFoldersIn(m_folder)) {
        // It is still running, or was killed.
        if (std::error_code ignored; !std::filesystem::exists(folder / verify::summaryFileName, ignored))
            continue;
        auto run = verify::loadRun(folder);
        if (!run) {
            troubles.push_back(printable(run.error().text()) + "; going on without what that run measured");
            continue;
        }
        // The original has the raw output, and for Kubernetes the results that came later.
        if (const std::string origin = originOfRun(folder); !origin.empty())
            if (auto original = verify::loadRun(origin);
                original && original->summary.startedAt == run->summary.startedAt)
                run = std::move(original);
        stored.push_back({parseNumber(split(folder.filename().string(), '-').front()).value_or(0), std::move(*run)});
    }
    std::ranges::stable_sort(stored, {}, [](const StoredRun& one) { return one.run.summary.startedAt; });
    return stored;
}

Result<std::string> SavedCluster::newRunFolder() const {
    const auto stored = snapshots();
    std::error_code error;
    std::filesystem::create_directory(m_folder / "verify", error);
    for (int serial = 1; !error; ++serial) {
        const auto folder =
            m_folder / fmt::format("verify/{:06}-{:04}", stored.empty() ? 0 : stored.back().number, serial);
        if (std::filesystem::create_directory(folder, error))
            return folder.string();
    }
    return fail("cannot make a folder for the run: " + error.message(), m_folder);
}

Result<void> SavedCluster::keepRun(const VerifyRun& run) const {
    std::error_code ignored;
    const std::string origin =
        std::filesystem::weakly_canonical(std::filesystem::absolute(run.folder, ignored), ignored);
    if (std::filesystem::equivalent(std::filesystem::path(origin).parent_path(), m_folder / "verify", ignored))
        return {};
    return whileLocked([&] {
        const auto folders = runFoldersIn(m_folder);
        const auto same = std::ranges::find_if(folders, [&](const std::filesystem::path& folder) {
            const auto kept = originOfRun(folder) == origin ? verify::loadRun(folder) : fail("another run");
            return kept && kept->summary.startedAt == run.summary.startedAt;
        });
        return (same == folders.end() ? newRunFolder() : same->string()).and_then([&](const std::string& folder) {
            return writeRecord(folder + "/" + originFile, origin).and_then([&] {
                return writeRecord(folder + "/" + verify::summaryFileName, summaryJson(run.summary));
            });
        });
    });
}

} // namespace weft
